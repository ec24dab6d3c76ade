"""What a fault in the source means for the records that cite it."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.bearing import records_touched, resting_on
from harnesscheck.sources.records.syntax import guarantee_strengths
from harnesscheck.types.findings import Evidence, Finding, Level

# The faults that let something past a guard.
BREACHES = ("fail-open", "vacuous-pass", "ignored-verdict", "guard-bypass", "non-finite")
_LONGEST_CALL = 10  # lines


def source_faults(audit: Audit) -> Iterator[Finding]:
    """Each is a limit on the records that it touches, and a blocker only where one asserts the opposite."""
    for finding in audit.source_findings:
        records = records_touched(finding, audit)
        if not records and not any(step.path in audit.cited_files for step in finding.evidence[:1]):
            continue
        breached = resting_on(finding.evidence[0], audit) if finding.rule in BREACHES and finding.evidence else []
        asserted = [
            audit.at(line, "calls the guarantee an invariant")
            for name in breached
            for line in audit.records.records[name].lines
            if "invariant" in guarantee_strengths(line.text)
        ]
        level = Level.BLOCKER if asserted else Level.LIMIT
        steps = (*finding.evidence[:1], *(_in_its_call(step, audit) for step in finding.evidence[1:]), *asserted)
        yield replace(finding, level=level, records=records, evidence=steps)


def _in_its_call(step: Evidence, audit: Audit) -> Evidence:
    """A keyword argument on a line of its own does not say what it is passed to."""
    unit = audit.files.unit_at(step.path, step.line)
    call = unit.call_taking(step.line) if unit else None
    return audit.files.evidence(step.path, *call, step.note) if call and call[1] - call[0] < _LONGEST_CALL else step
