"""vacuous-pass: nothing checked counts as success."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.empty_totals import early_passes, full_marks
from harnesscheck.analyzer.roles.uncounted_statuses import statuses_in_neither_list
from harnesscheck.analyzer.roles.unjudged import (
    empty_answers,
    every_item_skipped,
    expectations_with_no_items,
    floors_skipped,
    unpaired_expectations,
)
from harnesscheck.analyzer.roles.vacuity import Vacuity, passes_on_no_items
from harnesscheck.analyzer.values import Scope
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, distinct, limit

# Where several forms fit one function, the first of them is reported.
_FORMS = (
    statuses_in_neither_list,
    full_marks,
    early_passes,
    passes_on_no_items,
    every_item_skipped,
    floors_skipped,
    unpaired_expectations,
    empty_answers,
    expectations_with_no_items,
)


@rule("vacuous-pass")
def vacuous_pass(program: Program) -> Iterator[Finding]:
    """A check passes, or gives full marks, when there is nothing to check."""
    one_a_function: dict[Scope, Vacuity] = {}
    for form in _FORMS:
        for vacuity in form(program):
            one_a_function.setdefault(vacuity.scope, vacuity)
    alike: dict[tuple[str, str], list[Vacuity]] = {}
    for vacuity in sorted(one_a_function.values(), key=lambda each: each.steps[0].line):
        alike.setdefault((vacuity.scope.path, vacuity.when), []).append(vacuity)
    for first, *others in alike.values():
        name = f"`{first.scope.qualified_name or first.scope.path}`"
        repeats = [each.steps[0].again(f"the same when {each.when}") for each in others]
        found = limit(
            f"{name} checks nothing when {first.when}, and {first.says}",
            *distinct([*first.steps, *repeats]),
            withhold=f"that a pass from {name} means that anything was checked.",
            holds="its result when there is something to check.",
        )
        yield replace(found, subjects=(first.scope.id,))
