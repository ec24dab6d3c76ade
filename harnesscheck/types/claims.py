"""How a declared claim ended."""

from dataclasses import dataclass
from enum import StrEnum

from harnesscheck.types.findings import Evidence


class ClaimStatus(StrEnum):
    SUPPORTED = "supported"
    REFUTED = "refuted"
    UNDETERMINED = "undetermined"


@dataclass(frozen=True, slots=True)
class Ruling:
    """What a predicate found."""

    status: ClaimStatus
    reason: str
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True)
class ClaimResult:
    claim: str  # the predicate, in one line
    status: ClaimStatus
    reason: str
    evidence: tuple[Evidence, ...] = ()
    record: str = ""
    says: Evidence | None = None  # the sentence that the claim is bound to
