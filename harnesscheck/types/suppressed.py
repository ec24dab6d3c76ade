"""A finding that `check` keeps out of the verdict, and still counts."""

from dataclasses import dataclass
from typing import Literal

from harnesscheck.types.findings import Finding


@dataclass(frozen=True, slots=True)
class Suppressed:
    finding: Finding
    by: Literal["comment", "exclude", "baseline", "since", "acknowledgement"]
    reason: str = ""  # a comment's own, or an acknowledgement's
