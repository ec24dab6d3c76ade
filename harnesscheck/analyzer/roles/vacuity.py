"""The places where having nothing to check gives a pass or full marks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import is_announcement
from harnesscheck.analyzer.flow.constants import show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import arms_of, what_if, what_if_taken
from harnesscheck.analyzer.outcomes import Outcome, decides, passes, rejection_in
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.emptiness import Emptiness, population, sources, why_empty
from harnesscheck.analyzer.roles.scores import score_reached
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import is_guard, is_plain_check, polarity, verdict_within
from harnesscheck.analyzer.vocabulary.scores import SUCCESS
from harnesscheck.analyzer.vocabulary.verdicts import (
    ASSERTIONS,
    CHECKLIST,
    CONCLUSIVE,
    FAVOURABLE,
    FIRST_WORD_OF_A_CHECK,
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
    for call in program.find("call", "all"):
        yield from _all_of_nothing(program, call)
    for ratio in program.find("binary", "/"):
        yield from _full_marks(program, ratio)
    asserting = {scope for op in ("bind", "label") for scope in program.scopes_with(op, *_asserted(program.names(op)))}
    for scope in program.scopes:
        is_a_check = is_guard(program, scope) or is_plain_check(scope)
        for test in scope.find("test", "for") if is_a_check or scope in asserting else ():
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
    return Vacuity(
        items.scope,
        f"`{spell(items)}` is {'zero' if items.bare.op == 'binary' else 'empty'}",
        says,
        [*steps, *([cause.place] if cause else [])],
    )


def _is_checklist(items: Value) -> bool:
    found = sources(items)
    is_fixed = any(each.bare.op in ("list", "tuple", "dict") and each.bare.args for each in found)
    is_fixed |= any(
        each.op == "update" and not any(c.kind in ("for", "if") for c in each.conditions)
        for each in items.ancestors()
        if each.name == items.name
    )
    return not is_fixed and any(last_word(name_of(each)) in CHECKLIST and not each.name.isupper() for each in found)


def _all_of_nothing(program: Program, call: Value) -> Iterator[Vacuity]:
    if call.const or len(call.args) != 2 or call.args[1].bare.op in ("list", "tuple"):
        return
    items = population(call.args[1])
    if not (
        _is_checklist(items)
        or any(mentions(name_of(each), SUCCESS) or polarity(name_of(each)) for each in _element(call))
    ):
        return
    for outcome in passes(program, what_if(program, items, ())):
        if (
            not outcome.skipped
            and decides(program, outcome)
            and any(step.value is call for step in outcome.effect.trail())
        ):
            cause = why_empty(program, items)
            if cause or _is_checklist(items):
                yield _vacuity(items, outcome.says, [call.at("`all` of nothing is true"), *outcome.evidence()], cause)
            return


def _element(call: Value) -> list[Value]:
    """What `all` tests of each item, with the constants that it compares them to."""
    tested = call.args[1].bare
    element = tested.args[0] if tested.op == "comp" else call.args[1]
    return [element, *element.args, *sources(population(tested))]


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
    if not (cause and (cause.why == "failure" or _is_checklist(items))):
        cause = _expectation_of(loop)
    if cause:
        steps = [test.at("it can only fail inside this loop"), end.at(f"`{verdict}` is then true")]
        yield _vacuity(items, f"`{verdict}` is true", steps, cause)


def _positive_verdict(program: Program, end: Value) -> str:
    """The name of a returned verdict that asserts something, as `ready` does and an empty `errors` does not."""
    returned = end.args[0].bare
    first = end.args[0].args[0] if end.args[0].op == "tuple" and end.args[0].args else end.args[0]
    names = [*returned.keywords, first.name] if returned.op in ("call", "dict") else [first.name]
    if first.op == "const" and first.const is True and is_guard(program, end.scope):
        return end.scope.name
    within = verdict_within(Scenario(program, end.scope).value(returned))
    return "" if within and not within[1] else next((name for name in names if last_word(name) in ASSERTIONS), "")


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
