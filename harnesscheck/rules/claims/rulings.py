"""The ways in which a predicate ends."""

from dataclasses import dataclass

from harnesscheck.analyzer.claims.unread import unread_python
from harnesscheck.analyzer.program import Program
from harnesscheck.types.claims import ClaimStatus, Ruling
from harnesscheck.types.findings import Evidence


@dataclass(frozen=True, slots=True)
class NotInSource(Ruling):
    """The source does not do it, which refutes the claim. It could still happen, so the denial is not supported."""

    left_open: tuple[Evidence, ...] = ()


def not_in_source(reason: str, at: tuple[Evidence, ...], left_open: list[Evidence]) -> Ruling:
    return NotInSource(ClaimStatus.REFUTED, reason, at, tuple(left_open[:3]))


def supported(reason: str, *evidence: Evidence) -> Ruling:
    return Ruling(ClaimStatus.SUPPORTED, reason, evidence)


def refuted(reason: str, *evidence: Evidence) -> Ruling:
    return Ruling(ClaimStatus.REFUTED, reason, evidence)


def undetermined(reason: str, *evidence: Evidence) -> Ruling:
    return Ruling(ClaimStatus.UNDETERMINED, reason, evidence)


def unless_unread(program: Program, ruling: Ruling) -> Ruling:
    """For a ruling that rests on having seen all the code."""
    unread = unread_python(program)
    return undetermined(f"{ruling.reason}, but `{unread[0]}` could not be read", *ruling.evidence) if unread else ruling
