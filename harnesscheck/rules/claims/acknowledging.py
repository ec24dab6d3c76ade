"""Moves the findings that an analyst has accepted, with a reason, into the account of what was checked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from harnesscheck.analyzer.claims.symbols import UnknownError, find_symbol, symbol_hint, tidy
from harnesscheck.analyzer.program import Program
from harnesscheck.types.declared import Acknowledgement
from harnesscheck.types.findings import Finding, limit
from harnesscheck.types.suppressed import Suppressed


def acknowledge(
    program: Program, findings: Iterable[Finding], entries: Sequence[Acknowledgement]
) -> tuple[list[Finding], list[Suppressed]]:
    kept, accepted = [], []
    for finding in findings:
        if entry := next((each for each in entries if _covers(program, each, finding)), None):
            accepted.append(Suppressed(finding, "acknowledgement", entry.reason))
        else:
            kept.append(finding)
    return kept, accepted


def stale(program: Program, findings: Sequence[Finding], entries: Iterable[Acknowledgement]) -> list[Finding]:
    """One that matches nothing would hide the next finding there."""
    found = []
    for entry in entries:
        if not any(_covers(program, entry, finding) for finding in findings):
            hint = (
                ""
                if _span(program, entry.where)
                else f", which the source does not have.{symbol_hint(program, entry.where)}"
            )
            message = f"There is no `{entry.rule}` finding to acknowledge at `{entry.where}`{hint}".removesuffix(".")
            found.append(replace(limit(message, replace(entry.at, note="remove or correct this")), rule="claim"))
    return found


def _covers(program: Program, entry: Acknowledgement, finding: Finding) -> bool:
    span = _span(program, entry.where) if entry.rule == finding.rule else None
    return bool(span and any(step.path == span[0] and step.line in span[1] for step in finding.evidence[:1]))


def _span(program: Program, where: str) -> tuple[str, range] | None:
    if tidy(where) in program.snapshot:
        return tidy(where), range(2**31)
    try:
        scope = find_symbol(program, where)
    except UnknownError:
        return None
    return (scope.path, range(scope.line, scope.end_line + 1)) if scope else None
