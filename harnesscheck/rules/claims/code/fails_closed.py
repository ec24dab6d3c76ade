"""fails_closed: when something that a guard needs fails or is missing, the guard does not pass."""

from harnesscheck.analyzer.claims.failing import endings
from harnesscheck.analyzer.claims.guarding import can_stop, can_vary, rejecting_results
from harnesscheck.analyzer.claims.reach import reach_of, unresolved
from harnesscheck.analyzer.claims.symbols import symbol
from harnesscheck.analyzer.program import Program
from harnesscheck.rules.claims.rulings import refuted, supported, undetermined
from harnesscheck.types.claims import Ruling


def fails_closed(program: Program, name: str) -> Ruling:
    guard = symbol(program, name)
    if guard.kind != "function":
        return undetermined(f"`{name}` is not a function", guard.at("name the function that gives the verdict"))
    if not can_stop(program, guard):
        if not can_vary(guard):
            return refuted(f"`{name}` cannot reject anything", guard.at("always ends in the same way"))
        if not rejecting_results(program, guard):
            return undetermined(f"which result of `{name}` is a rejection is not known", guard.at("the guard"))
    found = endings(program, guard)
    if opened := next((each for each in found if each.passes), None):
        return refuted(f"`{name}` passes when {opened.fallback.when}", opened.fallback.place, *opened.evidence)
    if unsettled := next((each for each in found if each.passes is None), None):
        reason = f"what `{name}` decides when {unsettled.fallback.when} could not be settled"
        return undetermined(reason, unsettled.fallback.place)
    if call := reach_of(program, guard).opaque_call:
        return undetermined(f"`{name}` runs code that may hide a failure", unresolved(call))
    steps = [each.fallback.place for each in found[:4]] or [guard.at("has no fallback, so an error leaves it")]
    return supported(f"no fallback in `{name}`, or in what it calls, leads to a pass", *steps)
