"""The steps that `verify` and `drift` share."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.quotes.locate import Placement
from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.wiring import Wiring
from harnesscheck.api.review import review_program
from harnesscheck.reports.text import counted
from harnesscheck.rules.claims.acknowledging import acknowledge, stale
from harnesscheck.rules.claims.claim import claim_findings, decide, undecided, unknown_roles
from harnesscheck.types.claims import ClaimResult
from harnesscheck.types.declared import Declared
from harnesscheck.types.findings import Finding, Level, blockers_first
from harnesscheck.types.graph import Graph
from harnesscheck.types.records import DERIVED, Quote, QuoteResult, RecordEvidence
from harnesscheck.types.report import Coverage, Report, Skipped
from harnesscheck.types.suppressed import Suppressed


def review_source(
    audit: Audit, declared: Declared, *, cache: bool, with_graph: bool = False, progress: Progress | None = None
) -> tuple[Program, Report]:
    """Analyses the source, with all the code that the records cite, and leaves the answers on the audit."""
    cited = [*audit.cited_files, *declared.cited]
    program = Program(audit.files.snapshot, cache=cache, progress=progress, include=cited, roles=declared.roles)
    review = review_program(
        program,
        with_graph=with_graph or audit.records.dialect != "plain",
        # The program keeps what the claims ask of it, so they are decided at once when their turn comes.
        meanwhile=lambda: [decide(program, claim, audit.records.records) for claim in declared.claims],
    )
    audit.wiring = Wiring(review.graph if review.graph and audit.records.dialect != "plain" else Graph())
    audit.source_findings = review.findings
    return program, review


def audited_claims(
    program: Program | None, declared: Declared, audit: Audit, findings: list[Finding]
) -> tuple[tuple[ClaimResult, ...], list[Finding], tuple[Suppressed, ...]]:
    """Decides the claims. A finding that contradicts a record is a blocker whoever acknowledges it."""
    if not declared:
        return (), findings, ()

    if program is None:
        results = tuple(undecided(claim, "there is no source to decide it on") for claim in declared.claims)
        return results, [*findings, *claim_findings(declared.claims, results)], ()
    results = tuple(decide(program, claim, audit.records.records) for claim in declared.claims)
    limits, accepted = acknowledge(
        program, (each for each in findings if each.level is Level.LIMIT), declared.acknowledged
    )
    blockers = [each for each in findings if each.level is Level.BLOCKER]
    unused = [*stale(program, audit.source_findings, declared.acknowledged), *unknown_roles(program, declared)]
    return results, [*blockers, *claim_findings(declared.claims, results), *limits, *unused], tuple(accepted)


def with_unread(
    coverage: Coverage, audit: Audit, placements: Mapping[Quote, Placement], notes: Iterable[str]
) -> Coverage:
    """Adds what the records needed and did not get."""
    unread = {audit.folder + name: reason for name, reason in audit.records.unread.items()}
    unverified = {quote: placed for quote, placed in placements.items() if placed.status == "unverified"}
    ours = {placed.path: placed.reason for quote, placed in unverified.items() if audit.is_ours(quote.cited)}
    unread |= {path: f"what is cited there {reason}" for path, reason in ours.items() if audit.has_source}
    if not audit.has_source:
        unread[audit.records.pin.identity or "the source"] = "not supplied: name it with --source"
    # Quotations and names are checked in any language, and the report opens by saying that the code was not.
    skipped = {
        each.path: each.reason for each in coverage.skipped if each.path != "./" or not coverage.other_languages
    } | unread
    foreign = sum(not audit.is_ours(quote.cited) for quote in unverified)
    remark = f"{counted(foreign, 'citation')} of another repository or revision went unchecked."
    notes = (*notes, *([remark] if foreign else []), *coverage.notes)
    return replace(coverage, skipped=tuple(Skipped(*entry) for entry in sorted(skipped.items())), notes=notes)


def in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Blockers first, and within a level what is wrong in the source before what is wrong in derived views."""

    def is_derived(finding: Finding) -> bool:
        return any(isinstance(step, RecordEvidence) and step.path in DERIVED for step in finding.evidence[:1])

    return blockers_first(sorted(findings, key=is_derived))


def basis(name: str, audit: Audit) -> str:
    """What of a record could be checked against the source. Empty if nothing could."""
    footing = audit.footings[name]
    quotes = [quote for quote, placed in audit.placements.items() if quote.record == name and quote.text is not None]
    counts = {"quotation": len(quotes), "path": len(footing.paths), "symbol": len(footing.symbols)}
    return ", ".join(counted(count, noun) for noun, count in counts.items() if count) if audit.has_source else ""


def quote_results(placements: Mapping[Quote, Placement]) -> tuple[QuoteResult, ...]:
    return tuple(
        QuoteResult(
            quote.member, quote.line, quote.cited.path, placed.status, placed.where * (placed.status == "moved")
        )
        for quote, placed in placements.items()
    )
