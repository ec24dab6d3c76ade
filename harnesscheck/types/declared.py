"""What a user declares in `harnesscheck.yaml`."""

from dataclasses import dataclass, field
from typing import Any

from harnesscheck.types.claims import Roles
from harnesscheck.types.findings import Evidence

CLAIMS_FILE = "harnesscheck.yaml"
FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Claim:
    predicate: str
    arguments: Any  # in the predicate's own form
    negated: bool
    text: str  # the predicate, in one line
    at: Evidence  # in the claims file
    record: str = ""
    says: tuple[str, str] | None = None  # a file, and a sentence in it


@dataclass(frozen=True, slots=True)
class Acknowledgement:
    rule: str
    where: str  # a file or a symbol
    reason: str
    at: Evidence


@dataclass(frozen=True, slots=True)
class Declared:
    claims: tuple[Claim, ...] = ()
    roles: Roles = field(default_factory=Roles)
    acknowledged: tuple[Acknowledgement, ...] = ()
    cited: frozenset[str] = frozenset()  # the Python files that it names, which are analysed wherever they live
    named_in_roles: tuple[tuple[str, Evidence], ...] = ()
    texts: tuple[str, ...] = ()  # of the files that it was read from

    def __bool__(self) -> bool:
        return bool(self.claims or self.acknowledged or self.named_in_roles)

    def __or__(self, other: "Declared") -> "Declared":
        ours, theirs = self.roles, other.roles
        return Declared(
            (*self.claims, *other.claims),
            Roles(ours.held_out + theirs.held_out, ours.agent_visible + theirs.agent_visible),
            (*self.acknowledged, *other.acknowledged),
            self.cited | other.cited,
            (*self.named_in_roles, *other.named_in_roles),
            (*self.texts, *other.texts),
        )
