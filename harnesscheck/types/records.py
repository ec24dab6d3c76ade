"""What became of a record set."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class RecordResult:
    id: str
    status: Literal["holds", "moved", "changed", "broken", "unverified"]


@dataclass(frozen=True, slots=True)
class QuoteResult:
    member: str
    line: int
    path: str
    status: Literal["found", "moved", "ambiguous", "missing", "unverified", "inert"]
