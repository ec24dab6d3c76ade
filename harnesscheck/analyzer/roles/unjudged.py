"""Things that are there to be judged, and go round the test that would judge them."""

from collections.abc import Iterator

from harnesscheck.analyzer.flow.constants import show
from harnesscheck.analyzer.flow.what_if import what_if, what_if_test
from harnesscheck.analyzer.outcomes import Outcome, decides, outcomes, passes, rejection_in
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.emptiness import is_never_empty, population
from harnesscheck.analyzer.roles.vacuity import Vacuity, conclusions
from harnesscheck.analyzer.spelling import place, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import is_check, is_guard, is_plain_check, polarity
from harnesscheck.analyzer.vocabulary.scores import ATTEMPT, REFERENCE, SCORING
from harnesscheck.analyzer.vocabulary.verdicts import (
    ASSERTIONS,
    CONCLUSIVE,
    FAVOURABLE,
    FIRST_WORD_OF_A_CHECK,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

_JUDGING = CONCLUSIVE | FAVOURABLE | FIRST_WORD_OF_A_CHECK


def every_item_skipped(program: Program) -> Iterator[Vacuity]:
    """A function that promises "all" objects inside a loop, and passes over the items that it cannot judge."""
    for scope in program.scopes_with("continue"):
        if "all" not in words(scope.name) or not mentions(scope.name, _JUDGING):
            continue
        for arm in (skip.when for skip in scope.find("continue") if skip.when):
            loop = arm.parent
            if loop and loop.kind == "for" and loop.test and _tests_usability(arm) and _objects_only_in(loop):
                end = scope.returns[-1]
                steps = [arm.at("such an item is passed over"), end.at("reached with nothing checked")]
                when = f"every item of `{spell(loop.test)}` is skipped"
                yield Vacuity(scope, when, f"it returns `{spell(end)}`", steps)


def _tests_usability(arm: Condition) -> bool:
    return arm.test is not None and any(each.name in ("isinstance", "is") for each in (arm.test, *arm.test.args))


def _objects_only_in(loop: Condition) -> bool:
    if len(loop.scope.returns) < 2:
        return False
    *inner, end = loop.scope.returns
    objects = all(loop in each.conditions and each.args[0].op == "const" and not each.args[0].const for each in inner)
    return objects and end.args[0].const is not False and not end.name and end.when is None


def floors_skipped(program: Program) -> Iterator[Vacuity]:
    """A minimum that is tested only when the value is truthy, although nothing at all is below it."""
    for scope in program.scopes_with("compare", "<", ">"):
        if not (is_guard(program, scope) or is_check(scope)):
            continue
        for floor, gate, tested in _gated_floors(scope):
            if last_word(tested.name) in ("limit", "cap", "budget") or words(tested.name)[:1] == ("max",):
                continue  # zero means no limit
            nothing = next((each for each in ("", 0) if _would_have_failed(program, tested, each, floor)), None)
            if nothing is not None:
                steps = [gate.at(f"an empty `{tested.name}` goes round the test"), floor.at("which it would fail")]
                yield Vacuity(scope, f"`{tested.name}` is {show(nothing)}", f"`{spell(floor)}` is not tested", steps)


def _gated_floors(scope: Scope) -> Iterator[tuple[Value, Condition, Value]]:
    """Each comparison, with an `if` around it and the variable of its smaller side that the `if` tests."""
    for floor in scope.find("compare", "<", ">"):
        measure = floor.args[0] if floor.name == "<" else floor.args[1]
        for gate in floor.conditions:
            if gate.kind == "if" and gate.test:
                for tested in gate.test.args if gate.test.op == "and" else (gate.test,):
                    if tested.op in ("param", "bind") and tested in measure.ancestors():
                        yield floor, gate, tested


def _would_have_failed(program: Program, tested: Value, nothing: str | int, floor: Value) -> bool:
    effects = what_if(program, tested, nothing)
    if not effects:
        return False
    scenario = effects[0].scenario
    scenario.touched.update(floor.args)
    arms = (arm for arm in floor.scope.conditions if arm.kind == "if")
    guarded = (arm for arm in arms if arm.test and floor in (arm.test, *arm.test.args))
    rejects = any(rejection_in(program, arm, directly=True) for arm in guarded)
    return rejects and scenario.value(floor) is True and any(each.skipped for each in passes(program, effects))


def unpaired_expectations(program: Program) -> Iterator[Vacuity]:
    """`zip` stops at the shorter side, so an output with no items matches whatever is expected."""
    for pairs in program.find("call", "zip"):
        if pairs.labels or len(pairs.positional) != 2 or not (sides := _output_and_expected(pairs)):
            continue
        output, expected = sides
        if any(_is_measured(each) for each in sides):
            continue
        found = conclusions(program, what_if(program, pairs, ()))
        if outcome := next((each for each in found if _claims_a_match(program, each)), None):
            steps = [pairs.at(f"what is left of `{spell(expected)}` is not compared"), *outcome.evidence()]
            yield Vacuity(pairs.scope, f"`{spell(output)}` is empty", outcome.says, steps)


def _output_and_expected(pairs: Value) -> tuple[Value, Value] | None:
    for output, expected in (pairs.positional, pairs.positional[::-1]):
        if _is_output(output) and mentions(spell(expected), REFERENCE):
            return output, expected
    return None


def _is_measured(side: Value) -> bool:
    """Whether its scope compares its length with anything."""
    lengths = (each for each in side.scope.find("call", "len") if spell(each.args[-1]) == spell(side))
    return any(user.op in ("compare", "bind") for length in lengths for user in length.users)


def _claims_a_match(program: Program, outcome: Outcome) -> bool:
    function = outcome.effect.value.scope
    return outcome.effect.result is True and (
        decides(program, outcome) or is_plain_check(function) or polarity(function.name) is True
    )


def empty_answers(program: Program) -> Iterator[Vacuity]:
    """`answer in gold.lower()`: the empty text is in every other."""
    for scope in filter(_is_a_marker, program.scopes_with("compare", "in")):
        for test in scope.find("compare", "in"):
            part = test.args[0]
            if not _is_a_search_for_nothing(test) or _is_tested(part):
                continue
            found = passes(program, what_if_test(program, test, True))
            if outcome := next((each for each in found if each.effect.value.scope is scope and not each.skipped), None):
                steps = [test.at("the empty text is in any other"), *outcome.evidence()]
                yield Vacuity(scope, f"`{spell(part)}` is empty", outcome.says, steps)


def _is_a_marker(scope: Scope) -> bool:
    return mentions(scope.name, SCORING | _JUDGING)


def _is_a_search_for_nothing(test: Value) -> bool:
    """The model's output is sought in the reference."""
    part, whole = test.args
    return whole.bare.name in ("lower", "casefold", "strip") and _is_output(part) and mentions(spell(whole), REFERENCE)


def _is_output(value: Value) -> bool:
    return mentions(spell(value), ATTEMPT | {"actual", "got"})


def _is_tested(text: Value) -> bool:
    """Whether its scope asks if it, or what it is made from, is empty or how long it is."""
    users = (user for each in text.ancestors() if each.op in ("bind", "param") for user in each.users)
    return any(
        user.op in ("not", "and", "test")
        or user.name in ("len", "bool")
        or (user.op == "compare" and spell(user.args[1]) == '""')
        for user in users
    )


def expectations_with_no_items(program: Program) -> Iterator[Vacuity]:
    """An expectation is declared, and is compared only with each thing observed."""
    names = [name for name in program.names_with("label", ASSERTIONS) if last_word(name) in ASSERTIONS]
    for scope in program.scopes_with("label", *names) if names else ():
        end = scope.returns[-1] if scope.returns else None
        verdict = next((key for key in end.args[0].bare.keywords if key in names), "") if end else ""
        for loop in scope.conditions if verdict else ():
            if (
                end
                and loop.test
                and loop.parent
                and (expected := _expectation_of(loop))
                and rejection_in(program, loop)
            ):
                items = population(loop.test)
                if not is_never_empty(items) and not _is_required(program, items, loop):
                    steps = [
                        loop.at("it can only fail inside this loop"),
                        loop.parent.at(f"`{spell(expected)}` is declared, and no item is required"),
                        end.at(f"`{verdict}` can then be true"),
                    ]
                    yield Vacuity(scope, f"`{spell(items)}` is empty", f"`{verdict}` can be true", steps)


def _expectation_of(loop: Condition) -> Value | None:
    """The `x` of an `if x is not None` around a loop that compares its items with `x`."""
    declared = loop.parent
    if not (
        loop.kind == "for" and declared and declared.kind == "if" and declared.test and declared.test.name == "is not"
    ):
        return None
    expected = declared.test.args[0]
    tests = (each for each in loop.body if each.op == "compare" and each.name in ("!=", "<", ">"))
    return expected if any(place(expected) in map(place, test.args) for test in tests) else None


def _is_required(program: Program, items: Value, loop: Condition) -> bool:
    """Whether having no items is rejected, on no condition that the loop is not also under."""
    against = (each.effect.value for each in outcomes(program, what_if(program, items, ())) if not each.passes)
    return any(test.op == "test" and test.when in (None, *loop.chain()) for test in against)
