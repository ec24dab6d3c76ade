"""One finding for a fault that was copied to several places."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from operator import attrgetter

from harnesscheck.types.findings import Finding, blockers_first

_MOST_LISTED = 6


def merge_copies(
    findings: Iterable[Finding], cause: Callable[[Finding], object] = attrgetter("message")
) -> Iterator[Finding]:
    """Findings with one cause become the worst of them, which lists where the others begin."""
    groups: dict[object, dict[tuple[str, int], Finding]] = {}
    for finding in blockers_first(findings):
        start = finding.evidence[0]
        groups.setdefault(cause(finding), {}).setdefault((start.path, start.line), finding)
    for first, *others in (group.values() for group in groups.values()):
        note = "the same again" if len(others) <= _MOST_LISTED else f"the same again: {len(others) + 1} places in all"
        places = [each.evidence[0].again(note) for each in others[:_MOST_LISTED]]
        yield replace(first, evidence=(*first.evidence, *places))
