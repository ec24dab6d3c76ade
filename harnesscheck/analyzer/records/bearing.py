"""Which records a finding in the source bears on."""

from harnesscheck.analyzer.records.audit import Audit, Footing
from harnesscheck.types.findings import Evidence, Finding

_SHARED = 2  # a file that is the subject of more routes than this singles out none of them


def records_touched(finding: Finding, audit: Audit) -> tuple[str, ...]:
    """For each step, the records that stand closest to it; failing any, those that cite the file to be fixed."""
    found = [name for step in finding.evidence for name in resting_on(step, audit) or _routes_about(step.path, audit)]
    found += [name for name in audit.records.records if identity(name, audit) in finding.subjects]
    if not found and finding.evidence:
        citing = [name for name, footing in _footings(audit) if finding.evidence[0].path in footing.paths]
        found = [name for name in citing if audit.records.records[name].kind == "RTE"] or citing
    return tuple(dict.fromkeys(found))


def resting_on(step: Evidence, audit: Audit) -> list[str]:
    """The records that quote or name the function that holds the step."""
    unit = audit.files.unit_at(step.path, step.line)
    first, last = (unit.line, unit.end_line) if unit else (step.line, step.end_line)
    return [
        name
        for name, footing in _footings(audit)
        if (unit and (step.path, unit.name) in footing.symbols)
        or any(each.path == step.path and each.line <= last and first <= each.end_line for each in footing.quoted)
    ]


def identity(name: str, audit: Audit) -> str:
    """What an object's record is about: the first thing that it names."""
    record = audit.records.records[name]
    spans = (span.text for span in audit.footings[name].spans if record.declares(span) and not span.source)
    return next(spans, "") if record.kind == "OBJ" else ""


def _routes_about(path: str, audit: Audit) -> list[str]:
    """The routes that name the file in their account, and not only as a source."""
    routes = [
        name
        for name, footing in _footings(audit)
        if (record := audit.records.records[name]).kind == "RTE"
        and any(
            record.declares(span) and not span.source and audit.files.resolve(span.text) == [path]
            for span in footing.spans
        )
    ]
    return routes if len(routes) <= _SHARED else []


def _footings(audit: Audit) -> list[tuple[str, Footing]]:
    return [(name, audit.footings[name]) for name in audit.records.records]
