"""record-status: a conclusion status claims more than the source or the registered evidence gives."""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.bearing import resting_on
from harnesscheck.analyzer.records.searches import hits, searches
from harnesscheck.rules.records.form_records import ledger_entries
from harnesscheck.rules.records.wording import fault
from harnesscheck.sources.records import syntax
from harnesscheck.types.findings import Finding
from harnesscheck.types.records import DERIVED

_NEEDS = {"observed": ("observed run", "causal experiment"), "causally supported": ("causal experiment",)}
_ADMITS = re.compile(
    r"(Import|ModuleNotFound|Type|Name|Attribute)Error|\b(cannot|can't|does not|fails? to|would not) (run|import|start)"
    r"|\b(broken|incompatib\w+|mismatch\w*|undefined|unresolved import|unsupported (keyword|argument))\b"
    r"|\b(omits?|missing|lacks?|without)\b[^.]{0,60}\b(argument|parameter|import|module)s?\b",
    re.IGNORECASE,
)


def record_status(audit: Audit) -> Iterator[Finding]:
    yield from _without_evidence(audit)
    yield from _wired_but_broken(audit)
    for search in searches(audit) if audit.has_tree else ():
        if search.found_nothing and (found := hits(search, audit.files)):
            message = f"The search for `{search.query.text}` is said to find nothing, and it has matches"
            yield fault(audit, search.query, message, *found[:3])


def _without_evidence(audit: Audit) -> Iterator[Finding]:
    layers = " ".join(cell for row in audit.records.register for cell in row.cells[4:5]).lower()
    stated = [(line, status[1]) for line in audit.records.lines if (status := syntax.conclusion_status(line.text))]
    stated += [(line, value.partition(",")[0]) for line, _, value in ledger_entries(audit)]
    for line, value in stated if layers else ():
        if value in _NEEDS and line.member not in DERIVED and not any(layer in layers for layer in _NEEDS[value]):
            message = f"The status is `{value}`, but no registered source has the layer `{_NEEDS[value][0]}`"
            yield fault(audit, line, message, audit.at(audit.records.register[0], "the register"))


def _wired_but_broken(audit: Audit) -> Iterator[Finding]:
    for finding in audit.source_findings:
        if finding.rule != "broken-call":
            continue
        step = finding.evidence[0]
        unit = audit.files.unit_at(step.path, step.line)
        # An import that fails takes the whole file with it.
        in_file = [name for name, each in audit.footings.items() if any(q.path == step.path for q in each.quoted)]
        for name in in_file if unit and unit.is_import else resting_on(step, audit):
            record = audit.records.records.get(name)
            wired = [line for line, _, value in record.statuses if value == "wired"] if record else []
            if wired and not any(_ADMITS.search(line.text) for line in audit.records.lines if line.record == name):
                message = f"`{name}` is `wired`, but its code cannot run. {finding.message}"
                yield fault(audit, wired[0], message, *finding.evidence)
