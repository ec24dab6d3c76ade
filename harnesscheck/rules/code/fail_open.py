"""fail-open: a guard, judge or gate passes because its check could not run."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.open_guards import Opening, openings
from harnesscheck.analyzer.roles.shell_gates import masked_gates
from harnesscheck.analyzer.values import Value
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Evidence, Finding, blocker, distinct, limit


@rule("fail-open")
def fail_open(program: Program) -> Iterator[Finding]:
    """A guard passes when its check cannot run."""
    # One finding for each cause: fallbacks that end at one verdict, or that go from one function to one guard.
    found = sorted(openings(program), key=lambda each: each.fallback.scope is not each.outcome.effect.value.scope)
    by_route: dict[tuple[str, str], list[Opening]] = {}
    by_verdict: dict[Value, list[Opening]] = {}
    for opening in found:
        verdict = opening.outcome.effect.value
        route = (opening.fallback.scope.name, verdict.scope.name)
        alike = by_verdict.get(verdict) or by_route.setdefault(route, [])
        alike.append(opening)
        by_verdict[verdict] = alike
    for first, *others in by_route.values():
        yield _report(first, others)
    for path, gate, command in masked_gates(program):
        step = Evidence(path, command.line, command.end_line, "its exit status is discarded")
        masked = limit(
            f"`{gate}` runs under `{command.by}`, so it cannot fail", step, withhold=f"that `{gate}` passed."
        )
        yield replace(masked, subjects=(gate,))


def _report(opening: Opening, others: list[Opening]) -> Finding:
    fallback, outcome = opening.fallback, opening.outcome
    guard = outcome.effect.value.scope
    name = f"`{guard.qualified_name or guard.path}`"
    where = "" if fallback.scope is guard else f" in `{fallback.scope.name or fallback.scope.path}`"
    *hops, verdict = outcome.evidence()
    steps = [fallback.place, *opening.fallback_result(), *hops, *opening.wildcard(), verdict]
    steps += [other.fallback.place.again(f"the same when {other.fallback.when}") for other in others]
    found = (blocker if opening.is_silent_and_certain else limit)(
        f"{name} passes when {fallback.when}{where}: {outcome.says.replace(f'`{guard.name}` returns', 'it returns')}",
        *distinct(steps),
        withhold=f"that a pass from {name} means that its check ran.",
        holds="the code warns when this happens." if opening.announced else "its verdict when the check does run.",
    )
    return replace(found, subjects=(guard.id,))
