"""One finding for a fault that was copied to several places."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from harnesscheck.types.findings import Finding, Level

_MOST_LISTED = 6


def merge_copies(findings: Iterable[Finding]) -> Iterator[Finding]:
    """Findings with one message become the worst of them, which lists where the others begin."""
    groups: dict[str, dict[tuple[str, int], Finding]] = {}
    for finding in sorted(findings, key=lambda each: each.level is not Level.BLOCKER):
        start = finding.evidence[0]
        groups.setdefault(finding.message, {}).setdefault((start.path, start.line), finding)
    for first, *others in (group.values() for group in groups.values()):
        note = "the same again" if len(others) <= _MOST_LISTED else f"the same again: {len(others) + 1} places in all"
        places = [replace(each.evidence[0], note=note) for each in others[:_MOST_LISTED]]
        yield replace(first, evidence=(*first.evidence, *places))
