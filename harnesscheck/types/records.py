"""A record set as it was written, and what became of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from harnesscheck.types.findings import Evidence

# "linked" cites records by link, "bare" has `#### ID — Label` headings, and "plain" is any other Markdown.
Dialect = Literal["linked", "bare", "plain"]
RecordStatus = Literal["holds", "moved", "changed", "broken", "unverified"]
QuoteStatus = Literal["found", "moved", "ambiguous", "missing", "unverified", "inert"]
Ranges = tuple[tuple[int, int], ...]  # of lines, 1-based and inclusive

MANIFEST = "ARTIFACT.yaml"
ANALYSTS = {"RT": "runtime.md", "MEM": "memory.md", "EPI": "epistemic.md", "WF": "workflow.md"}
DERIVED = frozenset(
    f"{name}.md"
    for name in (
        *("overview", "synthesis", "memory-profile"),
        *(f"{stage}-verification" for stage in ("report", "record", "profile", "synthesis")),
    )
)
MEMBERS = frozenset({"boundary.md", "reconciliation.md", *ANALYSTS.values(), *DERIVED})
# The format's own terms for comparing memory systems. In a code span they name nothing in the source.
PROFILE_AXES = frozenset({
    *("storage_substrate", "representational_form", "lineage", "behavioral_authority", "write_agency"),
    *("curation_operations", "read_back_direction", "read_back_signal", "trace_learning", "trace_source"),
})  # fmt: skip
VERIFICATION_MARK = "Digests, which `harnesscheck verify --check` compares:"  # tells our own documents apart


@dataclass(frozen=True, slots=True)
class Place:
    """A line of a member, and the record that it declares or annotates, if any."""

    member: str
    line: int
    record: str


@dataclass(frozen=True, slots=True)
class Citation:
    """A place in the source."""

    path: str
    ranges: Ranges = ()
    version: str = ""
    repository: str = ""  # the address, when it is cited by URL


@dataclass(frozen=True, slots=True)
class Quote(Place):
    """`line` is that of the attribution. In plain Markdown a pinned link is a quote too, with no text."""

    text: str | None
    cited: Citation


@dataclass(frozen=True, slots=True)
class Line(Place):
    """A line of prose, a heading or a table's row. `text` has no markup but the backticks of code spans."""

    text: str
    raw: str
    section: str  # the level-two heading above it
    level: int = 0  # of a heading
    opens: bool = False  # the first line of its block
    cells: tuple[str, ...] = ()
    header: bool = False


@dataclass(frozen=True, slots=True)
class Mention(Place):
    """A code span, with the rest of its sentence."""

    text: str
    before: str
    after: str
    source: str  # the `SRC-n` that it follows, which makes a path a firm anchor


@dataclass(frozen=True, slots=True)
class Link(Place):
    label: str
    target: str
    cited: Citation | None  # for a GitHub link at a commit


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    kind: str  # CMP, OBJ, RTE, CLM, ABS or BAP; empty in plain Markdown, where each cited file stands for a record
    member: str
    line: int
    end_line: int
    lines: tuple[Line, ...] = ()  # of the declaration, its heading first
    statuses: tuple[tuple[Line, str, str], ...] = ()  # each with its layer and its value
    parents: tuple[str, ...] = ()

    @property
    def place(self) -> Place:
        return Place(self.member, self.line, self.id)

    def declares(self, place: Place) -> bool:
        return place.member == self.member and self.line <= place.line <= self.end_line


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    data: bytes
    raw: tuple[str, ...]  # its lines
    front: Mapping[str, str]  # a nested key is dotted: `source.kind`
    front_error: str
    fragments: frozenset[str]
    lines: tuple[Line, ...]
    records: tuple[Record, ...]
    quotes: tuple[Quote, ...]
    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]


@dataclass(frozen=True, slots=True)
class Pin:
    """The source that the records describe. A directory's revision is a digest of its files."""

    kind: str = ""  # git, directory or capture; empty when there is no pin
    identity: str = ""
    revision: str = ""
    sha256: str = ""  # of a capture


@dataclass(frozen=True)
class RecordSet:
    dialect: Dialect
    pin: Pin
    members: Mapping[str, Member]
    records: Mapping[str, Record]  # the first declaration of each id
    quotes: tuple[Quote, ...]
    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]
    register: tuple[Line, ...]  # the rows that declare a `SRC-n`
    manifest: Mapping[str, str] = field(default_factory=dict)  # member -> SHA-256
    manifest_error: str = ""
    unread: Mapping[str, str] = field(default_factory=dict)  # member -> reason

    @property
    def boundary(self) -> Member | None:
        """The member that holds the pin and the register, which was the overview in the earlier dialects."""
        return self.members.get("boundary.md") or (self.members.get("overview.md") if self.register else None)

    @property
    def lines(self) -> list[Line]:
        return [line for member in self.members.values() for line in member.lines]


@dataclass(frozen=True, slots=True)
class RecordEvidence(Evidence):
    """A step that lies in the records and not in the source."""


@dataclass(frozen=True, slots=True)
class RecordResult:
    id: str
    status: RecordStatus
    member: str = ""
    basis: str = ""  # what was checked: "2 quotations, 3 paths"


@dataclass(frozen=True, slots=True)
class QuoteResult:
    member: str
    line: int
    path: str
    status: QuoteStatus
    now: str = ""  # where it is, when it has moved


@dataclass(frozen=True, slots=True)
class Verification:
    """What a verification document says about its inputs."""

    system: str
    run_id: str
    revision: str  # the pin, unless --rev replaced it
    dialect: Dialect
    members: tuple[str, ...]
    digests: tuple[tuple[str, str], ...]  # of the source, the records and the verifier
    checked: tuple[str, ...]  # the questions that were asked, a sentence each
    quotable: tuple[tuple[str, int, int], ...] = ()  # the steps whose excerpt occurs once within its lines
