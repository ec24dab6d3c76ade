"""Verifies records against the source at their pinned revision."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.quotes.locate import locate
from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.workers import analysing
from harnesscheck.api.audits import audited_claims, basis, in_order, quote_results, review_source, with_unread
from harnesscheck.api.claims import ClaimsFile, own_claims
from harnesscheck.reports.text import counted
from harnesscheck.rules.records.checks import CHECKS
from harnesscheck.rules.records.source_faults import source_faults
from harnesscheck.sources.records.folder import read_records
from harnesscheck.sources.records.pin import digest, is_at, open_pinned, tree_digest
from harnesscheck.sources.target import Target
from harnesscheck.types.declared import CLAIMS_FILE, Declared
from harnesscheck.types.findings import Finding, Level
from harnesscheck.types.records import MANIFEST, Citation, RecordResult, RecordStatus, Verification
from harnesscheck.types.report import Coverage, Report, Subject
from harnesscheck.types.version import VERSION


@analysing()
def verify(
    records: str | os.PathLike[str],
    source: Target | None = None,
    rev: str | None = None,
    *,
    claims: ClaimsFile = None,
    cache: bool = True,
    with_graph: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Checks a record set, or any Markdown that cites code. `rev` replaces the records' pin."""
    location = Path(records)
    found = read_records(location)
    with open_pinned(found.pin, source, rev, location) as snapshot:
        audit = Audit(found, snapshot, at_pin=snapshot is None or is_at(snapshot, found.pin))
        declared = own_claims(audit.files.snapshot, claims, location, audit.folder)
        program, coverage, graph = None, Coverage(), None
        if audit.has_tree:
            program, review = review_source(audit, declared, cache=cache, with_graph=with_graph, progress=progress)
            coverage, graph = review.coverage, review.graph if with_graph else None
        faults = list(source_faults(audit))
        findings = [*faults, *(each for check in CHECKS if check.applies(audit) for each in check.run(audit))]
        results, findings, acknowledged = audited_claims(program, declared, audit, findings)
        return Report(
            "verify",
            snapshot.subject if snapshot else Subject(location.resolve().name),
            with_unread(coverage, audit, audit.placements, _notes(audit, len(audit.source_findings) - len(faults))),
            in_order(findings),
            records=tuple(
                RecordResult(name, _status(name, audit, findings), record.member, basis(name, audit))
                for name, record in found.records.items()
            ),
            quotes=quote_results(audit.placements),
            claims=results,
            suppressed=acknowledged,
            graph=graph,
            verification=_verification(audit, declared, findings),
        )


def _status(name: str, audit: Audit, findings: Sequence[Finding]) -> RecordStatus:
    quotes = {placed.status for quote, placed in audit.placements.items() if quote.record == name}
    if any(finding.level is Level.BLOCKER and name in finding.records for finding in findings):
        return "broken"
    if "ambiguous" in quotes:
        return "changed"
    if "unverified" in quotes or not basis(name, audit):
        return "unverified"
    return "moved" if "moved" in quotes else "holds"


def _notes(audit: Audit, untouched: int) -> Iterator[str]:
    pin, read = audit.records.pin, audit.files.snapshot.subject.revision or "the working tree"
    if audit.has_tree and not pin.revision:
        yield f"The records pin no revision, so they were checked against {read}."
    elif not audit.at_pin:
        yield f"--rev replaced the records' pin, {pin.revision}, with {read}. Nothing was checked at the pin."
    if untouched:
        yield f"{counted(untouched, 'finding')} in code that the records do not cite: `harnesscheck review` lists them."


def _verification(audit: Audit, declared: Declared, findings: Sequence[Finding]) -> Verification:
    records, source = audit.records, audit.files.snapshot
    fronts = [member.front for member in (records.boundary, *records.members.values()) if member]
    package = Path(__file__).parent.parent
    code = ((file.relative_to(package).as_posix(), file.read_bytes()) for file in package.rglob("*.py"))
    written = [(name, member.data) for name, member in records.members.items()]
    written += [(MANIFEST, repr(sorted(records.manifest.items())).encode())]
    written += [(CLAIMS_FILE, text.encode()) for text in declared.texts]
    # A directory's pinned content is the same whether it is read from the folder or from a commit.
    tree = records.pin.revision if records.pin.kind == "directory" and audit.at_pin else source.subject.revision
    read = (tree or tree_digest(source)) if audit.has_source else "not supplied"
    return Verification(
        system=records.pin.identity.removesuffix("/").removesuffix(".git").rpartition("/")[2] or source.subject.name,
        run_id=next((front["run-id"] for front in fronts if front.get("run-id")), ""),
        revision=records.pin.revision if audit.at_pin else read,
        dialect=records.dialect,
        members=tuple(records.members),
        digests=(
            ("source", read),
            ("records", digest(written)),
            ("verifier", f"{VERSION} {digest(code)[:23]}"),
        ),
        checked=tuple(check.question for check in CHECKS if check.applies(audit)),
        quotable=tuple(
            (step.path, step.line, step.end_line)
            for step in dict.fromkeys(step for finding in findings for step in finding.evidence)
            if locate(step.excerpt, Citation(step.path, ((step.line, step.end_line),)), audit.files).status == "found"
        ),
    )
