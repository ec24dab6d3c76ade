"""Reads the effects of a what-if as verdicts: does something pass then, or is it rejected?"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from harnesscheck.analyzer.flow.constants import RAISES, UNKNOWN, Record, is_number, show, truth
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, arms_of
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import names_given, spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.verdicts import (
    is_check,
    is_conclusive,
    is_guard,
    polarity,
    verdict_returned,
    verdict_under,
    verdict_within,
)
from harnesscheck.types.findings import Evidence


@dataclass(frozen=True, eq=False)
class Outcome:
    passes: bool
    effect: Effect
    says: str  # completes "so ...": "`passed` is True"
    name: str = ""  # what the verdict is called
    skipped: Value | None = None  # the rejection that is not reached, if that is how it passes

    def evidence(self) -> list[Evidence]:
        """Each place where it enters another function, and the verdict."""
        trail = self.effect.trail()
        hops = [now for before, now in pairwise(trail) if now.value.scope is not before.value.scope]
        steps = [hop.value.at(f"`{spell(hop.value)}` is then {show(hop.result)}") for hop in hops]
        return [*steps, self.effect.value.at(self.says)]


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
    return is_conclusive(outcome.name) or is_guard(program, outcome.effect.value.scope)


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
    elif value.op == "return":
        if (verdict := verdict_returned(function, result)) is not None:
            yield Outcome(verdict, effect, f"`{function.name}` returns {show(result)}", function.name)
    elif value.op in ("bind", "setattr", "setitem"):
        if (verdict := verdict_under(value.name, result)) is not None:
            yield Outcome(verdict, effect, f"`{value.name}` is {show(result)}", value.name)
    elif value.op == "compare" and result is True and _is_within_tolerance(effect):
        yield Outcome(True, effect, f"`{spell(value)}` holds", next(iter(names_given(value)), function.name))


def _is_within_tolerance(effect: Effect) -> bool:
    compare = effect.value
    small, large = compare.args if compare.name in ("<", "<=") else compare.args[::-1]
    known = effect.scenario.value(small)
    return compare.name[0] in "<>" and small in effect.scenario.touched and is_number(known) and large.op != "const"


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
    for value in values:
        if value.op == "raise" or (value.op == "update" and _adds_a_problem(value)):
            yield value
        elif value.op in ("return", "exit", "bind", "setattr", "setitem") and _literal_verdict(program, value) is False:
            yield value


def _literal_verdict(program: Program, value: Value) -> bool | None:
    if value.op in ("bind", "setattr", "setitem") and value.args[-1].op != "const":
        return None
    known = Scenario(program, value.scope).value(value)
    if value.op == "exit":
        return truth(known) is False
    if value.op != "return":
        return verdict_under(value.name, known)
    if type(known) is int and (is_check(value.scope) or value.scope.name == "main"):
        return known == 0
    return verdict_returned(value.scope, known)


def _adds_a_problem(update: Value) -> bool:
    return polarity(update.name) is False and update.args[1].name in ("append", "add", "extend")
