"""record-form: the set is not written as its format requires."""

from collections.abc import Iterator

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.rules.records import form_boundary, form_records
from harnesscheck.types.findings import Finding


def record_form(audit: Audit) -> Iterator[Finding]:
    yield from form_boundary.manifest(audit)
    yield from form_boundary.front_matter(audit)
    yield from form_boundary.register(audit)
    yield from form_records.declarations(audit)
    yield from form_records.containment(audit)
    yield from form_records.supersessions(audit)
    yield from form_records.strengths(audit)
    if audit.records.dialect == "linked":  # the earlier dialects did not require these
        yield from form_boundary.coverage_table(audit)
        yield from form_records.annotations(audit)
        yield from form_records.route_fields(audit)
        yield from form_records.statuses(audit)
        yield from form_records.ledger(audit)
        yield from form_records.line_numbers(audit)
