"""The places where having nothing to check gives a pass or full marks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import is_announcement
from harnesscheck.analyzer.flow.constants import show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import arms_of, what_if, what_if_taken
from harnesscheck.analyzer.outcomes import Outcome, decides, passes, rejection_in, vouches
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.emptiness import Emptiness, population, sources, why_empty
from harnesscheck.analyzer.roles.scores import score_reached
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import is_guard, is_plain_check, polarity, verdict_within
from harnesscheck.analyzer.vocabulary.scores import SUCCESS, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    ASSERTIONS,
    CHECKLIST,
    CONCLUSIVE,
    FAVOURABLE,
    FIRST_WORD_OF_A_CHECK,
    VOUCHING,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words
from harnesscheck.types.findings import Evidence


@dataclass(frozen=True, eq=False)
class Vacuity:
    scope: Scope
    when: str  # completes "when ..."
    says: str
    steps: list[Evidence]


def vacuities(program: Program) -> Iterator[Vacuity]:
    for ratio in program.find("binary", "/"):
        yield from _full_marks(program, ratio)
    asserting = {scope for op in ("bind", "label") for scope in program.scopes_with(op, *_asserted(program.names(op)))}
    asserting.update(program.scopes_with("call", "all", "issubset"))
    for scope in program.scopes:
        is_a_check = is_guard(program, scope) or is_plain_check(scope)
        if is_a_check or scope in asserting or scope.return_annotation == "bool" or is_score_name(scope.name):
            for items, use in _examined(scope).items():
                yield from _nothing_examined(program, items, use)
            for test in scope.find("test", "for"):
                yield from _loop_over_nothing(program, test)
        if is_a_check:
            yield from _floors_skipped(program, scope)
            yield from _early_passes(program, scope)
        if "all" in words(scope.name) and mentions(scope.name, _JUDGING):
            yield from _every_item_skipped(program, scope)


_JUDGING = CONCLUSIVE | FAVOURABLE | FIRST_WORD_OF_A_CHECK


def _asserted(names: Iterable[str]) -> list[str]:
    return ["passed", *(name for name in names if last_word(name) in ASSERTIONS)]


def _vacuity(items: Value, says: str, steps: list[Evidence], cause: Emptiness | None) -> Vacuity:
    when = f"`{spell(items)}` is {'zero' if items.bare.op == 'binary' and items.bare.name == '+' else 'empty'}"
    return Vacuity(items.scope, when, says, [*steps, *([cause.place] if cause else [])])


def _is_checklist(items: Value) -> bool:
    found = sources(items)
    return not _is_never_empty(items) and any(
        last_word(name_of(each)) in CHECKLIST and not each.name.isupper() for each in found
    )


def _is_never_empty(items: Value) -> bool:
    additions = (each for each in items.ancestors() if each.op == "update" and each.name == items.name)
    is_filled = any(all(condition.kind == "unless" for condition in each.conditions) for each in additions)
    return is_filled or any(each.bare.op in ("list", "tuple", "dict") and each.bare.args for each in sources(items))


def _examined(scope: Scope) -> dict[Value, Value]:
    """The collections whose items it tests one by one or counts, each with the first place that does so."""
    uses = [(call.args[1], call) for call in scope.find("call", "all") if not call.const and len(call.args) == 2]
    uses += [(call.args[0], call) for call in scope.find("call", "issubset") if call.const]
    uses += [(comp.args[1], comp) for comp in scope.find("comp") if "if" in comp.labels]
    uses += [(call.args[1], call) for call in scope.find("call", "max") if "default" in call.labels and call.positional]
    uses += [
        (side, test)
        for test in scope.find("compare", "==")
        for side in test.args
        if side.bare.name == "len" and all(each.op != "const" for each in test.args)
    ]
    return {population(items): use for items, use in reversed(uses) if not _is_never_empty(population(items))}


def _nothing_examined(program: Program, items: Value, use: Value) -> Iterator[Vacuity]:
    for outcome in passes(program, what_if(program, items, ())):
        value, trail = outcome.effect.value, outcome.effect.trail()
        is_positive = polarity(outcome.name) is not False and outcome.effect.result != () and value.op != "exit"
        decided = decides(program, outcome) or is_score_name(outcome.name)
        if (
            is_positive
            and decided
            and not outcome.skipped
            and any(use in (step.value, *step.value.args) for step in trail)
        ):
            cause = why_empty(program, items)
            if (cause and _is_telling(cause, use)) or (
                _is_checklist(items) and (cause or not is_score_name(outcome.name))
            ):
                yield _vacuity(items, outcome.says, [use.at("nothing is examined here"), *outcome.evidence()], cause)
            return


def _is_telling(cause: Emptiness, use: Value) -> bool:
    """Items that were left out on purpose, or never given, are a fault only where they were to be results."""
    if cause.why in ("failure", "listing"):
        return True
    element = use.args[1].bare.args[0] if use.name == "all" and use.args[1].bare.op == "comp" else use
    named = (name_of(each) or each.name for each in (element, *element.args, *sources(population(use.args[-1]))))
    return any(mentions(name, SUCCESS) or polarity(name) for name in named)


def _full_marks(program: Program, ratio: Value) -> Iterator[Vacuity]:
    counted, divisor = ratio.args
    items = population(divisor)
    guard = next((each for each in ratio.conditions if each.twin and each.test and _sizes(each.test, items)), None)
    marks = next(filter(_is_top, guard.twin.body), None) if guard and guard.twin else None
    if marks is None or guard is None or marks.when is not guard.twin:
        return
    scenario = Scenario(program, ratio.scope)
    scenario.assume(items, () if items is not divisor else 0)
    if scenario.reached(marks.when) is False or scenario.holds(guard) is not False:
        return
    cause = why_empty(program, items)
    successes = any(mentions(name_of(each), SUCCESS) for each in (counted, population(counted)))
    if (successes and _counts_what_ran(items)) or (cause and cause.why == "failure" and score_reached(program, marks)):
        steps = [marks.at("full marks for nothing"), ratio.at("otherwise it is this share")]
        yield _vacuity(items, f"it scores {marks.const}", steps, cause)


def _sizes(test: Value, items: Value) -> bool:
    tested = test.args[0] if test.op in ("not", "compare") else test
    return place(population(tested)) == place(items)


def _is_top(value: Value) -> bool:
    is_kept = any(
        user.op in ("return", "bind", "choice", "dict", "setitem") or user.name == "max" for user in value.users
    )
    return value.op == "const" and type(value.const) in (int, float) and value.const in (1, 100) and is_kept


def _counts_what_ran(total: Value) -> bool:
    """A total of passes and failures, or of checks. A total of what the task asks for may fairly be zero."""
    parts = [population(each) for each in total.bare.args] if total.bare.op == "binary" else []
    return (
        any(polarity(name_of(each)) is False for each in parts)
        or _is_checklist(total)
        or _is_checklist(population(total.bare))
    )


def _loop_over_nothing(program: Program, test: Value) -> Iterator[Vacuity]:
    loop = next(arm for arm in arms_of(test) if arm.kind == "for")
    end = test.scope.returns[-1] if test.scope.returns else None
    if end is None or not (verdict := _positive_verdict(program, end)) or not rejection_in(program, loop):
        return
    items = population(test.args[0])
    skips = [each for each in passes(program, what_if(program, items, ())) if each.effect.value is test]
    if not skips or skips[0].effect.scenario.reached(end.when) is False:
        return
    cause = why_empty(program, items)
    if not (cause and (cause.why in ("failure", "listing") or _is_checklist(items))):
        cause = _expectation_of(loop)
    if cause:
        steps = [test.at("it can only fail inside this loop"), end.at(f"`{verdict}` is then true")]
        yield _vacuity(items, f"`{verdict}` is true", steps, cause)


def _positive_verdict(program: Program, end: Value) -> str:
    """The name of a returned verdict that asserts something, as `ready` does and an empty `errors` does not."""
    returned = end.args[0].bare
    first = end.args[0].args[0] if end.args[0].op == "tuple" and end.args[0].args else end.args[0]
    names = [*returned.keywords, first.name] if returned.op in ("call", "dict") else [first.name]
    if (
        first.op == "const"
        and first.const is True
        and (is_guard(program, end.scope) or (mentions(end.scope.name, VOUCHING) and vouches(program, end.scope)))
    ):
        return end.scope.name
    within = verdict_within(Scenario(program, end.scope).value(returned))
    return (
        ""
        if within and not within[1]
        else next((name for name in names if last_word(name) in ASSERTIONS and polarity(name)), "")
    )


def _expectation_of(loop: Condition) -> Emptiness | None:
    """An expectation that is declared, and compared only with each thing observed."""
    declared = loop.parent
    test = declared.test if declared and declared.kind == "if" else None
    if test is None or declared is None or test.op != "compare" or test.name != "is not":
        return None
    expected = place(test.args[0])
    if any(
        each.op == "compare" and each.name in ("!=", "<", ">") and expected in map(place, each.args)
        for each in loop.body
    ):
        return Emptiness(
            "missing", declared.at(f"`{spell(test.args[0])}` is declared, and nothing requires an item to compare")
        )
    return None


def _every_item_skipped(program: Program, scope: Scope) -> Iterator[Vacuity]:
    """A function that promises "all" objects inside a loop, and passes over the items that it cannot judge."""
    for skip in scope.find("continue"):
        loop = next((each for each in skip.conditions if each.kind == "for"), None)
        if (
            loop is None
            or loop.test is None
            or skip.when is None
            or skip.when.parent is not loop
            or len(scope.returns) < 2
        ):
            continue
        *inner, end = scope.returns
        objects = all(
            loop in each.conditions and each.args[0].op == "const" and not each.args[0].const for each in inner
        )
        is_unusable = skip.when.test is not None and any(
            each.name in ("isinstance", "is") for each in (skip.when.test, *skip.when.test.args)
        )
        if objects and is_unusable and end.args[0].const is not False and not end.name and end.when is None:
            steps = [skip.when.at("such an item is passed over"), end.at("reached with nothing checked")]
            yield Vacuity(scope, f"every item of `{spell(loop.test)}` is skipped", f"it returns `{spell(end)}`", steps)


def _early_passes(program: Program, scope: Scope) -> Iterator[Vacuity]:
    """`if not results: return True`, in silence, where the results can be lost."""
    for arm in scope.conditions:
        if arm.kind != "if" or arm.ending != "return" or arm.test is None or arm.test.op != "not":
            continue
        items = arm.test.args[0]
        if last_word(name_of(items)) in (*CHECKLIST, "results", "scores") and not any(map(is_announcement, arm.body)):
            outcome = next(
                (each for each in passes(program, what_if_taken(program, arm)) if _asserts(program, each)), None
            )
            if outcome and ((cause := why_empty(program, items)) or not _is_checklist(items)):
                yield _vacuity(items, outcome.says, [arm.at("there is nothing to check"), *outcome.evidence()], cause)


def _asserts(program: Program, outcome: Outcome) -> bool:
    return (
        not outcome.skipped
        and outcome.effect.cause is None
        and outcome.effect.result != ()
        and decides(program, outcome)
    )


def _floors_skipped(program: Program, scope: Scope) -> Iterator[Vacuity]:
    """A minimum that is tested only when the value is truthy, although nothing at all is below it."""
    for floor in scope.find("compare", "<", ">"):
        measure = floor.args[floor.name == ">"]
        for gate in (each for each in floor.conditions if each.kind == "if" and each.test):
            assert gate.test
            for tested in gate.test.args if gate.test.op == "and" else (gate.test,):
                if tested.op in ("param", "bind") and tested in measure.ancestors():
                    for nothing in ("", 0):
                        if _would_have_failed(program, tested, nothing, floor):
                            steps = [
                                gate.at(f"an empty `{tested.name}` goes round the test"),
                                floor.at("which it would fail"),
                            ]
                            yield Vacuity(
                                scope, f"`{tested.name}` is {show(nothing)}", f"`{spell(floor)}` is not tested", steps
                            )
                            break


def _would_have_failed(program: Program, tested: Value, nothing: str | int, floor: Value) -> bool:
    effects = what_if(program, tested, nothing)
    scenario = effects[0].scenario
    scenario.touched.update(floor.args)
    guarded = (
        each
        for each in floor.scope.conditions
        if each.kind == "if" and each.test and floor in (each.test, *each.test.args)
    )
    rejects = any(rejection_in(program, arm, directly=True) for arm in guarded)
    return rejects and scenario.value(floor) is True and any(each.skipped for each in passes(program, effects))
