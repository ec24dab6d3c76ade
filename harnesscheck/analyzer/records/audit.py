"""A record set beside one revision of its source. The record rules ask their questions of this."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

from msgspec import Struct

from harnesscheck.analyzer.quotes.locate import Placement, elsewhere, locate
from harnesscheck.analyzer.records.files import Files
from harnesscheck.analyzer.records.names import symbol_in
from harnesscheck.analyzer.records.outline import Unit
from harnesscheck.analyzer.records.wiring import Wiring
from harnesscheck.sources.records.pin import Source
from harnesscheck.sources.records.syntax import same_commit, same_repository
from harnesscheck.sources.snapshot import MemorySnapshot
from harnesscheck.types.findings import Evidence, Finding
from harnesscheck.types.graph import Graph
from harnesscheck.types.records import DERIVED, Citation, Mention, Place, Quote, RecordEvidence, RecordSet


class Footing(Struct):
    """What one record rests on, its annotations included."""

    quoted: list[Placement] = []
    paths: dict[str, Place] = {}  # files and folders of the source that it names
    symbols: dict[tuple[str, str], Mention] = {}  # by file and qualified name
    spans: list[Mention] = []


class Audit:
    def __init__(self, records: RecordSet, source: Source | None, *, at_pin: bool = True) -> None:
        self.records = records
        self.has_source = source is not None
        self.files = Files(source or MemorySnapshot({}))
        self.at_pin = at_pin
        self.folder = source.records_folder if source else ""
        # What the review of the source found, once it has run.
        self.source_findings: tuple[Finding, ...] = ()
        self.wiring = Wiring(Graph())

    @property
    def has_tree(self) -> bool:
        return self.has_source and self.records.pin.kind != "capture"

    @cached_property
    def placements(self) -> dict[Quote, Placement]:
        return {quote: self._place(quote) for quote in self.records.quotes}

    @cached_property
    def mentions(self) -> list[Mention]:
        """The code spans of the members that make claims of their own."""
        return [mention for mention in self.records.mentions if mention.member not in DERIVED]

    @cached_property
    def footings(self) -> dict[str, Footing]:
        """By record. What is cited outside any record is under the empty id."""
        footings: dict[str, Footing] = defaultdict(Footing, {name: Footing() for name in ("", *self.records.records)})
        for quote, placed in self.placements.items():
            if placed.is_live and quote.member not in DERIVED:
                footings[quote.record].quoted += [placed] if placed.line else []
                footings[quote.record].paths.setdefault(placed.path, quote)
        linked = [(link, link.cited.path) for link in self.records.links if link.cited and self.is_ours(link.cited)]
        named = [(mention, mention.text.partition("::")[0]) for mention in self.mentions]
        for place, text in (*named, *linked):
            found = self.files.resolve(text)
            if len(found) == 1 and place.member not in DERIVED and ("/" in text or not found[0].endswith("/")):
                footings[place.record].paths.setdefault(found[0], place)
        for mention in self.mentions:
            footing = footings[mention.record]
            footing.spans.append(mention)
            name = symbol_in(mention.text.rpartition("::")[2])
            homes = [(path, unit.name) for path in footing.paths if name for unit in self.units_named(path, name)]
            if len(homes) == 1:
                footing.symbols.setdefault(homes[0], mention)
        return dict(footings)

    @cached_property
    def cited_files(self) -> list[str]:
        """Those that the records rest on. A boundary also lists files in order to exclude them."""
        boundary = self.records.boundary.name if self.records.boundary else ""
        return sorted(
            {
                path
                for footing in self.footings.values()
                for path, place in footing.paths.items()
                if path in self.files.snapshot and (isinstance(place, Quote) or place.member != boundary)
            }
        )

    def units_named(self, path: str, name: str) -> list[Unit]:
        outline = self.files.outline(path)
        return outline.named(name) if outline else []

    def is_ours(self, cited: Citation) -> bool:
        """Whether it cites the pinned source, and not another repository or revision."""
        pin = self.records.pin
        if cited.repository and pin.identity and not same_repository(cited.repository, pin.identity):
            return False
        if cited.repository and not cited.version:
            return pin.kind == "capture"
        return not cited.version or same_commit(cited.version, pin.revision) or cited.version == f"sha256:{pin.sha256}"

    def at(self, place: Place, note: str = "") -> Evidence:
        """A step in the records. A quotation is shown whole."""
        member = self.records.members.get(place.member)
        first = place.line - len(place.text.split("\n")) if isinstance(place, Quote) and place.text else place.line
        excerpt = "\n".join(member.raw[first - 1 : place.line]) if member else ""
        return RecordEvidence(self.folder + place.member, first, place.line, note, excerpt)

    def _place(self, quote: Quote) -> Placement:
        cited = quote.cited
        if not cited.path:
            return Placement("missing", "", reason="has an attribution that names no source")
        if quote.text is not None and not quote.text.strip():
            return Placement("missing", cited.path, reason="is empty")
        if not self.has_source:
            return Placement("unverified", cited.path, reason="has no source to be checked against")
        if not self.is_ours(cited):
            return Placement("unverified", cited.path, reason="cites another repository or revision")
        if self.records.pin.kind == "capture":
            return locate(quote.text, replace(cited, path="capture"), self.files)
        placed = locate(quote.text, cited, self.files, loosely=not self.at_pin)
        if quote.text and placed.status == "missing" and cited.path not in self.files.snapshot:
            return elsewhere(quote.text, self.files) or placed
        return placed
