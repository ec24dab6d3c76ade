"""Reads the effects of a what-if as verdicts: does something pass then, or is it rejected?"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec import Struct

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.constants import RAISES, TRUTHY, UNKNOWN, Known, Record, is_definite, show, truth
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, arms_of, what_if
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.roles.scores import score_reached
from harnesscheck.analyzer.spelling import name_of, names_given, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import (
    gives_rulings,
    is_check,
    is_conclusive,
    is_guard,
    is_plain_check,
    is_predicate,
    is_scorer,
    polarity,
    reads_both_ways,
    verdict_returned,
    verdict_under,
    verdict_within,
)
from harnesscheck.analyzer.vocabulary.scores import is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    ASKS_OTHERWISE,
    DISTANCE,
    FAILURE_COUNTS,
    FLOOR,
    HARM,
    MACHINERY,
    REFUSALS,
    VOUCHING,
)
from harnesscheck.analyzer.vocabulary.words import mentions, words
from harnesscheck.types.findings import Evidence


class Outcome(Struct, frozen=True, eq=False):
    passes: bool
    effect: Effect
    says: str  # completes "so ...": "`passed` is True"
    name: str = ""  # what the verdict is called
    skipped: Value | None = None  # the rejection that is not reached, if that is how it passes

    def evidence(self) -> list[Evidence]:
        """Each place where it enters another function, and the verdict."""
        trail = self.effect.trail()
        hops = [now for before, now in pairwise(trail) if now.value.scope is not before.value.scope]
        steps = [
            hop.value.at(f"`{spell(hop.value)}` is then {show_briefly(hop.result)}")
            for hop in hops
            if hop.value.op != "param" and is_definite(hop.result)
        ]
        last = self.effect.value
        if last.op in ("merge", "choice") and last.name:  # no line of its own: show where it was set
            literals = (each for each in last.alternatives() if each.op == "const")
            earlier = (step.value for step in reversed(trail) if step.value.op not in ("merge", "choice"))
            last = next((each for each in literals if each.const is self.effect.result), next(earlier, last))
        if self.skipped and self.skipped is not last:
            last = self.skipped
        return [*steps, last.at(self.says)]

    @property
    def verdict(self) -> Known:
        """The part of the result that says pass or fail."""
        result = self.effect.result
        return result.get(self.name, result) if isinstance(result, Record) else _answer(result)


def show_briefly(known: Known) -> str:
    """Of a result with several parts, only the one that says pass or fail."""
    if isinstance(known, Record) and (within := verdict_within(known)):
        return f"a result whose `{within[0]}` is {show(known.get(within[0], UNKNOWN))}"
    return show(_answer(known) if isinstance(_answer(known), bool) else known)


def _answer(known: Known) -> Known:
    return known[0] if isinstance(known, tuple) and known else known


def outcomes(program: Program, effects: list[Effect]) -> list[Outcome]:
    return [outcome for effect in effects for outcome in _outcomes(program, effect)]


def passes(program: Program, effects: list[Effect]) -> list[Outcome]:
    """The passes that nothing on their way rejects, in the order reached."""
    found = outcomes(program, effects)
    rejecting = {outcome.effect.scenario for outcome in found if not outcome.passes}
    return [
        each for each in found if each.passes and rejecting.isdisjoint(step.scenario for step in each.effect.trail())
    ]


def decides(program: Program, outcome: Outcome) -> bool:
    """Whether it is a guard's verdict, and not just any `ok` or `errors`."""
    value = outcome.effect.value
    if polarity(outcome.name) is False and not outcome.skipped and outcome.name != value.scope.name:
        # That nothing is listed against it concludes something only at the end of a check.
        is_result = value.op == "return" or is_conclusive(outcome.name)
        return is_result and (
            is_guard(program, value.scope) or is_plain_check(value.scope) or outcome.effect.result == ()
        )
    if is_guard(program, value.scope) or (_is_the_answer(outcome) and vouches(program, value.scope)):
        return True
    if value.op == "return" and outcome.name == value.scope.name and gives_rulings(value.scope):
        return True
    is_near = len({step.value.scope for step in outcome.effect.trail()}) <= _NEAR
    return is_conclusive(outcome.name) and (is_check(value.scope) or (is_near and not outcome.skipped))


_NEAR = 3  # functions; further than that, a name alone is too little to go on


def _is_the_answer(outcome: Outcome) -> bool:
    return (outcome.skipped or outcome.effect.value).op == "return"


@once_each
def vouches(program: Program, function: Scope) -> bool:
    """Whether its yes is a pass: by its name, or because a no is rejected or costs marks where it is called."""
    if mentions(function.name, MACHINERY) or polarity(function.name) is False or not is_predicate(function):
        return False
    return mentions(function.name, VOUCHING) or is_relied_on(program, function)


@once_each
def is_relied_on(program: Program, function: Scope) -> bool:
    """Whether its no is rejected, or costs marks, where it is called."""
    if mentions(function.name, ASKS_OTHERWISE):
        return False
    if words(function.name)[-2:] in (("run", "tests"), ("run", "test"), ("run", "checks")):
        return True
    for call in (link.call for link in program.links.incoming(function)[:_MOST_CALLERS]):
        nearby = (
            each for each in what_if(program, call, False) if len({step.value.scope for step in each.trail()}) < _NEAR
        )
        score = score_reached(program, call)
        if (score and score[1].value.scope is call.scope) or any(
            _is_a_verdict_against(program, each) for each in nearby
        ):
            return True
    return False


_MOST_CALLERS = 4


def passes_on_true(program: Program, function: Scope) -> bool:
    """It ends by holding a score to a mark or an output to what is expected, or its no is acted on."""
    last = function.returns[-1].args[0].bare if function.returns else None
    if last and last.op == "compare":
        left, right = map(name_of, last.args)
        if (last.name in (">", ">=") and is_score_name(left)) or (last.name == "==" and "expected" in words(right)):
            return True
    return is_relied_on(program, function)


def _is_a_verdict_against(program: Program, effect: Effect) -> bool:
    value = effect.value
    if value.op == "exit":
        return truth(effect.result) is True
    if value.op == "raise":
        return value.name in REFUSALS
    if value.op == "return":
        return is_guard(program, value.scope) and verdict_returned(value.scope, effect.result) is False
    if value.op == "update":
        return _adds_a_problem(value) and is_conclusive(value.name)
    return (
        value.op in ("bind", "setattr", "setitem")
        and is_conclusive(value.name)
        and verdict_under(value.name, effect.result) is False
    )


def swallowed(program: Program, handler: Condition) -> Outcome | None:
    """A guard's handler carries on past a rejection that its `try` would have made."""
    attempt, function = handler.twin, handler.scope
    if attempt is None or handler.ending or not is_guard(program, function):
        return None
    if not all(map(only_reports, handler.body)):
        return None
    if any(each.op in ("return", "bind") and _literal_verdict(program, each) for each in attempt.body):
        return None  # it was one way of passing, and the function goes on to try another
    objections = (each for each in rejections(program, attempt.body) if each.op == "return")
    objection = next((each for each in objections if each.when is not attempt), None)
    if objection is None or not _literal_verdict(program, function.returns[-1]):
        return None
    effect = Effect(objection, UNKNOWN, None, Scenario(program, function))
    return Outcome(True, effect, f"the rejection at line {objection.line} is not reached", function.name, objection)


def only_reports(value: Value) -> bool:
    return value.op not in ("update", "setattr", "setitem", "raise", "exit", "return", "yield") and (
        (value.op != "bind" or value.args[0].op == "caught")
        and (value.op != "call" or bool(value.users) or is_logging(value))
    )


def _outcomes(program: Program, effect: Effect) -> Iterator[Outcome]:
    value, result = effect.value, effect.result
    function = value.scope
    if result is RAISES or value.op == "raise":
        yield Outcome(False, effect, "it raises")
    elif value.op == "exit":
        yield Outcome(truth(result) is False, effect, f"it exits with {show(result)}")
    elif value.op == "update":
        if _adds_a_problem(value):
            yield Outcome(False, effect, f"`{value.name}` gets an entry", value.name)
    elif value.op == "test":
        yield from _branches(program, effect)
    elif value.op in ("dict", "call", "return") and (within := verdict_within(result)):
        if value.op == "return" or not (effect.cause and isinstance(effect.cause.result, Record)):
            yield Outcome(within[1], effect, f"`{within[0]}` is {show(result.get(within[0], UNKNOWN))}", within[0])
    elif value.op == "return" and (name := _marks_within(result)):
        yield Outcome(True, effect, f"`{name}` is 1.0", name)
    elif value.op == "return":
        if (verdict := _returned(program, function, result)) is not None:
            name = "score" if type(result) is float else function.name
            yield Outcome(verdict, effect, f"`{function.name}` returns {show(_answer(result))}", name)
    elif value.op in ("bind", "choice", "merge", "setattr", "setitem"):
        is_final = not any(user.op in ("update", "merge", "choice") and user.name == value.name for user in value.users)
        verdict = _is_full_marks(value.name, result) or verdict_under(value.name, result)
        if is_final and verdict is not None:
            yield Outcome(
                verdict, effect, f"`{value.name}` is {show(True if result is TRUTHY else result)}", value.name
            )
    elif value.op == "compare" and result is True and _is_within_tolerance(effect):
        yield Outcome(True, effect, f"`{spell(value)}` holds", next(iter(names_given(value)), function.name))
    elif value.op == "or" and result is True and _admits_everything(effect):
        yield Outcome(True, effect, f"`{spell(value)}` admits everything", "admitted")


def _returned(program: Program, function: Scope, known: Known) -> bool | None:
    verdict = verdict_returned(function, known)
    answer = _answer(known)
    if isinstance(answer, bool) and reads_both_ways(function) and passes_on_true(program, function):
        return answer
    if verdict is None and (isinstance(answer, bool) or answer is TRUTHY) and vouches(program, function):
        return truth(answer)
    return (
        True
        if verdict is None and _is_full_marks("score" if is_scorer(function) else function.name, known)
        else verdict
    )


def _is_full_marks(name: str, known: Known) -> bool:
    return type(known) is float and known == 1 and is_score_name(name) and not mentions(name, DISTANCE | HARM)


def _marks_within(known: Known) -> str:
    """The field of a result object that holds full marks."""
    entries = known.entries if isinstance(known, Record) else ()
    return next((key for key, item in entries if _is_full_marks("score" if key == "value" else key, item)), "").replace(
        "value", "score"
    )


def _is_within_tolerance(effect: Effect) -> bool:
    """A distance, or the mark to beat, that has become zero, below something that is not a literal zero."""
    compare = effect.value
    small, large = compare.args if compare.name in ("<", "<=") else compare.args[::-1]
    if compare.name[0] not in "<>" or effect.scenario.value(small) != 0 or large.const == 0:
        return False
    return small in effect.scenario.touched and is_distance(effect)


def is_distance(effect: Effect) -> bool:
    names = (name_of(step.value) for step in effect.trail())
    return any(mentions(name, DISTANCE | FLOOR | HARM) for name in names)


def _admits_everything(effect: Effect) -> bool:
    """`not allowed or item in allowed`, with `allowed` empty."""
    if any(step.value.scope is not effect.value.scope for step in effect.trail()):
        return False  # a filter in another function may mean "no restriction" by it
    tests = (operand.bare for operand in effect.value.args)
    return any(each.op == "compare" and each.name == "in" and each.args[1] in effect.scenario.touched for each in tests)


def _branches(program: Program, effect: Effect) -> Iterator[Outcome]:
    scenario = effect.scenario
    if truth(effect.result) is None or effect.value.name == "with":
        return
    arms = {arm: scenario.holds(arm) for arm in arms_of(effect.value) if arm.kind != "finished"}
    if any(holds and rejection_in(program, arm, directly=True) for arm, holds in arms.items() if arm.kind == "if"):
        yield Outcome(False, effect, "it is rejected")
        return
    for arm, holds in arms.items():
        if holds is False and (rejection := rejection_in(program, arm)):
            name = rejection.name if rejection.op == "update" else rejection.scope.name
            yield Outcome(True, effect, f"the rejection at line {rejection.line} is not reached", name, rejection)


def rejection_in(program: Program, arm: Condition, *, directly: bool = False) -> Value | None:
    """The first thing under a condition that fails a check."""
    return next(rejections(program, (value for value in arm.body if value.when is arm or not directly)), None)


def rejections(program: Program, values: Iterable[Value]) -> Iterator[Value]:
    return (value for value in values if _rejects(program, value))


def _rejects(program: Program, value: Value) -> bool:
    if value.op in ("return", "exit", "bind", "setattr", "setitem") and not counts_a_failure(value):
        return _literal_verdict(program, value) is False
    return value.op == "raise" or counts_a_failure(value) or (value.op == "update" and _adds_a_problem(value))


def counts_a_failure(value: Value) -> bool:
    """`failed += 1`."""
    is_increment = value.op == "bind" and value.args[0].op == "binary" and value.args[0].args[1].const == 1
    return is_increment and mentions(value.name, FAILURE_COUNTS)


def _literal_verdict(program: Program, value: Value) -> bool | None:
    if value.op in ("bind", "setattr", "setitem") and value.args[-1].op != "const":
        return None
    known = Scenario(program, value.scope).value(value)
    if value.op == "exit":
        return truth(known) is False
    if value.op != "return":
        return verdict_under(value.name, known)
    return _returned(program, value.scope, known)


def _adds_a_problem(update: Value) -> bool:
    if update.args[1].name not in ("append", "add", "extend"):
        return False
    # Whatever a check adds to a list that it was handed is a complaint.
    handed = is_plain_check(update.scope)
    return polarity(update.name) is False or (handed and any(each.op == "param" for each in update.alternatives()))
