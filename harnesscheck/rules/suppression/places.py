"""One finding can gather the same fault from several places. Accepting one of them must not hide another."""

from collections.abc import Sequence
from dataclasses import replace

from harnesscheck.types.findings import Evidence, Finding


def places(finding: Finding) -> list[Evidence]:
    """The first step, and each later one that is marked as a repeat or has the same note."""
    first, *rest = finding.evidence or (Evidence("", 0, 0),)
    return [first, *(step for step in rest if step.repeats or step.note == first.note)]


def led_by(finding: Finding, new: Sequence[Evidence]) -> Finding:
    """The finding with the places that a change added first, since those are the ones to fix."""
    if len(new) == len(places(finding)):
        return finding
    added = (replace(step, note=f"new: {finding.evidence[0].note}") for step in new)
    return replace(finding, evidence=(*added, *(step for step in finding.evidence if step not in new)))
