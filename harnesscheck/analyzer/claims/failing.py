"""How a guard ends after each fallback in it, or in what it calls."""

from typing import NamedTuple

from harnesscheck.analyzer.claims.guarding import can_stop, gives_verdict, rejecting_results
from harnesscheck.analyzer.claims.reach import reach_of
from harnesscheck.analyzer.fallbacks import Fallback, fallbacks_in
from harnesscheck.analyzer.flow.constants import show, truth
from harnesscheck.analyzer.flow.what_if import Effect
from harnesscheck.analyzer.outcomes import outcomes, passes, rejections
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.roles.open_guards import Opening, openings
from harnesscheck.analyzer.values import Scope
from harnesscheck.analyzer.verdicts import verdict_returned
from harnesscheck.types.findings import Evidence


class Ending(NamedTuple):
    fallback: Fallback
    passes: bool | None
    evidence: tuple[Evidence, ...] = ()


def endings(program: Program, guard: Scope) -> list[Ending]:
    reached = reach_of(program, guard).via
    found = []
    for fallback in (each for scope in reached for each in fallbacks_in(program, scope)):
        effects = [effect for effect in fallback.effects() if effect.value.scope in reached]
        ending = _ending(program, guard, fallback, effects)
        if fallback.kind == "none":  # None is as often a success, as in "no reason to stop"
            leaves = _leaves_by(fallback, guard)
            found += [ending] if ending.passes and "return" in leaves else []
            found += [Ending(fallback, None)] if "continue" in leaves and ending.passes is not False else []
        elif fallback.kind in ("error", "failed process") or ending.passes is not None:
            found.append(ending)
    # What `fail-open` finds, where the fallback may lie in code that prepares the guard's inputs.
    for opening in _openings(program):
        fallback, outcome = opening.fallback, opening.outcome
        if outcome.effect.value.scope in reached:
            is_the_guards = any(step.value.scope is guard for step in outcome.effect.trail())
            if is_the_guards or fallback.scope not in reached:
                found.append(Ending(fallback, is_the_guards or None, tuple(outcome.evidence())))
    return found


@once
def _openings(program: Program) -> list[Opening]:
    return list(openings(program))


def _leaves_by(fallback: Fallback, guard: Scope) -> set[str]:
    arms = guard.conditions if fallback.scope is guard else ()
    return {arm.ending for arm in arms if arm.kind == "if" and arm.line == fallback.place.line}


def _ending(program: Program, guard: Scope, fallback: Fallback, effects: list[Effect]) -> Ending:
    own = [effect for effect in effects if effect.value.scope is guard]
    for effect in own:
        is_certain = effect.scenario.reached(effect.value.when)
        if effect.value.op == "return" and not effect.stops and _is_a_pass(program, guard, effect):
            return Ending(fallback, True, (effect.value.at(f"it returns {show(effect.result)}"),))
        if is_certain and (effect.stops or effect.value.op == "return") and not _is_a_pass(program, guard, effect):
            return Ending(fallback, False)
    for outcome in passes(program, effects):
        if outcome.effect.value.scope is guard and (outcome.skipped is None or fallback.kind != "none"):
            return Ending(fallback, True, tuple(outcome.evidence()))
    if any(not each.passes for each in outcomes(program, effects)):
        return Ending(fallback, False)
    attempted = getattr(fallback.subject, "twin", None)
    if attempted and attempted.scope is guard and (skipped := next(rejections(program, attempted.body), None)):
        return Ending(fallback, True, (skipped.at("this rejection is then not reached"),))
    return Ending(fallback, None)


def _is_a_pass(program: Program, guard: Scope, returned: Effect) -> bool:
    if returned.stops:
        return False
    if (verdict := verdict_returned(guard, returned.result)) is not None:
        return verdict
    if not gives_verdict(program, guard):
        return can_stop(program, guard)  # it rejects by raising, so any return is a pass
    rejecting = {truth(each) for each in rejecting_results(program, guard)}
    return truth(returned.result) is not None and rejecting == {not truth(returned.result)}
