"""precedes and guards."""

import msgspec

from harnesscheck.analyzer.claims.actions import Action, step_named
from harnesscheck.analyzer.claims.flowing import sources
from harnesscheck.analyzer.claims.guarding import Guarded, decorated_with, may_stop
from harnesscheck.analyzer.claims.order import IsCovered, Preceded, Survey, survey
from harnesscheck.analyzer.claims.reach import loose_callers, reach_of
from harnesscheck.analyzer.claims.symbols import GoneError, symbol
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value
from harnesscheck.rules.claims.rulings import refuted, supported, undetermined, unless_unread
from harnesscheck.sources.claims import Form, Text
from harnesscheck.types.claims import Ruling
from harnesscheck.types.findings import Evidence


class Precedes(Form):
    """Every path to the step `then` has taken the step `first`. Paths start at `in`, or anywhere."""

    first: Text
    then: Text
    within: Text | None = msgspec.field(name="in", default=None)


class Guards(Form):
    """Every path to the step `effect` has called `guard`, and stops if it rejects. `unless` may switch it off."""

    guard: Text
    effect: Text
    within: Text | None = msgspec.field(name="in", default=None)
    unless: Text | None = None


def precedes(program: Program, claim: Precedes) -> Ruling:
    first = step_named(program, claim.first)
    found = _survey(program, claim.then, claim.within, Preceded(program, first))
    if found.open_ways and first.unclear:
        lenient = Preceded(program, Action([*first.sites, *first.unclear]))
        if not _survey(program, claim.then, claim.within, lenient).open_ways:
            site, why = next(iter(first.unclear.items()))
            return undetermined(f"`{claim.first}` may come first, but {why}", site.at(why))
    return _ruling(program, found, claim.then, claim.first, "taking", first.sites)


def guards(program: Program, claim: Guards) -> Ruling:
    guard = symbol(program, claim.guard)
    switches = sources(program, claim.unless) if claim.unless else []
    opt_outs = [step.value for value, calls in switches for step in downstream(program, value, calls=calls)]
    guarded = Guarded(program, guard, opt_outs)
    found = _survey(program, claim.effect, claim.within, guarded)
    if found.open_ways:
        raising = may_stop(program, guard)
        hopeful = Guarded(program, guard, opt_outs, assume_stops=bool(raising))
        loose = Preceded(program, Action(loose_callers(program, guard)))

        def might_be_guarded(point: Value) -> bool:
            return point.scope is guard or hopeful(point) or loose(point) or decorated_with(program, point.scope, guard)

        if not _survey(program, claim.effect, claim.within, might_be_guarded).open_ways:
            why = [raising.at("this may raise")] if raising else []
            reason = f"`{claim.guard}` may come before `{claim.effect}`, but the source does not show it stopping that"
            return undetermined(reason, *why, *_steps(found.open_ways[0], claim.effect))
    return _ruling(program, found, claim.effect, claim.guard, "passing", sorted(guarded.calls, key=_position))


def _survey(program: Program, step: str, within: str | None, is_covered: IsCovered) -> Survey:
    reach = reach_of(program, symbol(program, within)) if within else None
    found = survey(program, step_named(program, step), reach, is_covered)
    if not (found.covered or found.open_ways or found.unclear_ways):
        raise GoneError(f"nothing {f'that `{within}` runs' if within else 'in the source'} takes the step `{step}`")
    return found


def _ruling(program: Program, found: Survey, step: str, before: str, verb: str, places: list[Value]) -> Ruling:
    if found.open_ways:
        starts = ", ".join(dict.fromkeys(f"`{way[0].scope.id}`" for way in found.open_ways[:3]))
        evidence = [each for way in found.open_ways[:3] for each in _steps(way, step)]
        return refuted(f"from {starts}, `{step}` is reached without {verb} `{before}`", *dict.fromkeys(evidence))
    if found.unclear_ways:
        reason = f"an unresolved way may reach `{step}` without {verb} `{before}`"
        return undetermined(reason, *_steps(found.unclear_ways[0], step))
    scopes = {point.scope for point in found.covered}
    first = [each.at(f"`{before}`") for each in places if each.scope in scopes] or [places[0].at(f"`{before}`")] * bool(
        places
    )
    then = [point.at(f"leads to `{step}`") for point in found.covered]
    return unless_unread(program, supported(f"`{step}` is reached only after {verb} `{before}`", *first[:3], *then[:3]))


def _steps(way: list[Value], step: str) -> list[Evidence]:
    return [way[-1].at(f"`{step}`"), *(call.at("is reached from here") for call in way[-2::-1])]


def _position(value: Value) -> tuple[str, int]:
    return value.scope.path, value.line
