"""Declared roles, and how a declared claim ended."""

from dataclasses import dataclass
from enum import StrEnum

from harnesscheck.types.findings import Evidence


@dataclass(frozen=True, slots=True)
class Roles:
    """What a user declares because the analysis cannot infer it. Each entry is a node id or a folder's prefix."""

    held_out: tuple[str, ...] = ()
    agent_visible: tuple[str, ...] = ()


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


@dataclass(frozen=True, slots=True)
class Calibration:
    """How a claim ended on each rewriting of the source. None throughout if it could not be tried."""

    claim: str
    broken: ClaimStatus | None = None
    decoy: ClaimStatus | None = None
    refactored: ClaimStatus | None = None
    discriminates: bool = False  # it is supported after the refactoring, and refuted after both of the others
