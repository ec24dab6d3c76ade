"""One finding for a fault that was copied to several places."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from harnesscheck.types.findings import Finding, blockers_first

_MOST_LISTED = 6


def merge_copies(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Findings with one message become the worst of them, which lists where the others begin."""
    groups: dict[str, dict[tuple[str, int], Finding]] = {}
    for finding in blockers_first(findings):
        start = finding.evidence[0]
        groups.setdefault(finding.message, {}).setdefault((start.path, start.line), finding)
    for first, *others in (group.values() for group in groups.values()):
        note = "the same again" if len(others) <= _MOST_LISTED else f"the same again: {len(others) + 1} places in all"
        places = [each.evidence[0].again(note) for each in others[:_MOST_LISTED]]
        yield replace(first, evidence=(*first.evidence, *places))
