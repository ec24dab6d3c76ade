"""vacuous-pass: nothing checked counts as success."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.vacuity import Vacuity, vacuities
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, distinct, limit


@rule("vacuous-pass")
def vacuous_pass(program: Program) -> Iterator[Finding]:
    """A check passes, or gives full marks, when there is nothing to check."""
    alike: dict[tuple[str, str], list[Vacuity]] = {}
    one_a_function = {each.scope: each for each in sorted(vacuities(program), key=lambda each: -each.steps[0].line)}
    for vacuity in reversed(one_a_function.values()):
        alike.setdefault((vacuity.scope.path, vacuity.when), []).append(vacuity)
    for first, *others in alike.values():
        name = f"`{first.scope.qualified_name or first.scope.path}`"
        repeats = [replace(each.steps[0], note=f"the same when {each.when}") for each in others]
        found = limit(
            f"{name} checks nothing when {first.when}, and {first.says}",
            *distinct([*first.steps, *repeats]),
            withhold=f"that a pass from {name} means that anything was checked.",
            holds="its result when there is something to check.",
        )
        yield replace(found, subjects=(first.scope.id,))
