"""The rules that `verify` runs, each with the sentence that tells a reader what was asked."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from msgspec import Struct

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.rules.records.record_anchor import record_anchor
from harnesscheck.rules.records.record_citation import record_citation
from harnesscheck.rules.records.record_form import record_form
from harnesscheck.rules.records.record_omission import record_omission
from harnesscheck.rules.records.record_quote import record_quote
from harnesscheck.rules.records.record_status import record_status
from harnesscheck.types.findings import Finding


class Check(Struct, frozen=True):
    id: str
    ask: Callable[[Audit], Iterable[Finding]]
    question: str
    needs_source: bool = False
    needs_records: bool = False  # plain Markdown declares none

    def applies(self, audit: Audit) -> bool:
        plain = audit.records.dialect == "plain"
        return (audit.has_tree or not self.needs_source) and not (plain and self.needs_records)

    def run(self, audit: Audit) -> list[Finding]:
        return [replace(finding, rule=self.id) for finding in self.ask(audit)]


CHECKS = (
    Check(
        "record-form",
        record_form,
        "Are the manifest, register, declarations, relations, fields and vocabularies as the format requires?",
        needs_records=True,
    ),
    Check("record-citation", record_citation, "Is each cited record, source and heading declared?", needs_records=True),
    Check("record-quote", record_quote, "Does each quotation occur once, where stated, and is quoted code still code?"),
    Check(
        "record-anchor",
        record_anchor,
        "Does the source have, or produce, each path, symbol, flag and key that is named?",
        needs_source=True,
    ),
    Check(
        "record-status",
        record_status,
        "Can `wired` code run, is there evidence for `observed`, and does a search said to find nothing do so?",
        needs_records=True,
    ),
    Check(
        "record-omission",
        record_omission,
        "Is any entry point, guard or stored file left out, and does any record lump fields with different writers?",
        needs_source=True,
        needs_records=True,
    ),
)
