"""One record set beside two revisions of its source."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from harnesscheck.analyzer.quotes.follow import follow
from harnesscheck.analyzer.quotes.locate import Placement, locate
from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.bearing import identity, resting_on
from harnesscheck.analyzer.records.outline import Unit
from harnesscheck.analyzer.records.renames import Renames
from harnesscheck.analyzer.records.wiring import Wiring, file_of
from harnesscheck.analyzer.verdicts import polarity
from harnesscheck.analyzer.vocabulary.verdicts import CHECK
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.types.findings import Evidence
from harnesscheck.types.graph import Edge, Node
from harnesscheck.types.records import Quote


class Comparison:
    """When the earlier revision cannot be had, `before` has no source, and only the later one is asked."""

    def __init__(self, before: Audit, after: Audit) -> None:
        self.before, self.after = before, after
        self.records = before.records
        self.known = before if before.has_source else after  # where what the records rest on can be seen
        self.renames = Renames(before.files, after.files)

    @cached_property
    def placements(self) -> dict[Quote, Placement]:
        return {quote: self._follow(quote, was) for quote, was in self.before.placements.items()}

    def is_edited(self, path: str) -> bool:
        """Whether a file that is still there differs in more than its layout."""
        home = self.renames.path(path)
        if home is None or path not in self.before.files.snapshot or self.renames.is_unchanged(path):
            return False
        old, new = self.before.files.outline(path), self.after.files.outline(home)
        if old and new:
            pairs = zip(old.units, new.units, strict=False)
            return len(old.units) != len(new.units) or any(self.renames.renaming(*pair) is None for pair in pairs)
        was, now = self.before.files.text(path), self.after.files.text(home)
        return (was is None and home == path) or (was or "").split() != (now or "").split()

    def edited_unit(self, path: str, old: Unit, now: Placement) -> Unit | None:
        """The function that holds a quotation now, if it is not the one that did."""
        new = self.after.files.unit_at(now.path, now.line)
        unchanged = self.renames.is_unchanged(path) or new is None or self.renames.renaming(old, new) is not None
        return None if unchanged else new

    def new_writers(self, record: str) -> Iterator[Edge]:
        """Of the stored file that the record is about, or of its field. A helper of the old writers is not new."""
        old, new = self.before.wiring, self.after.wiring
        for file in sorted(old.stored_files(identity(record, self.before))):
            fields = [f"{file}#{span.text}" for span in self.before.footings[record].spans[1:2]]
            is_part = self.records.records[record].parents and fields and fields[0] in old.nodes
            target = fields[0] if is_part else file
            known = set(map(self._now_called, old.acting_on(target, "writes")))
            writers = new.acting_on(target, "writes")
            yield from (edge for writer, edge in writers.items() if not new.only_through(writer, known))

    def ways_round(self) -> Iterator[tuple[Node, list[str], Edge]]:
        """Each recorded guard, its records, and a new step to an effect that only its callers used to reach."""
        old, new = self.before.wiring, self.after.wiring
        for guard in (node for node in old.nodes.values() if node.kind == "function" and _decides(node)):
            records = resting_on(Evidence(guard.path, guard.line, guard.line), self.before)
            if not records or (successor := self._now_called(guard.id)) not in new.nodes:
                continue
            was, now = _asking(guard.id, old), _asking(successor, new)
            effects = {
                (file_of(edge.target), edge.relation)
                for function in was - {guard.id}
                for edge in old.done_by(function, "writes", "calls")
                if edge.target not in was
                and (edge.relation == "writes" or old.done_by(edge.target, "writes", "starts"))
            }
            for target, relation in sorted(effects):
                if all(old.only_through(user, was) for user in old.acting_on(target, relation)):
                    users = new.acting_on(self._now_called(target), relation)
                    yield from ((guard, records, users[user]) for user in users if not new.only_through(user, now))

    def _now_called(self, node: str) -> str:
        path, joint, name = node.partition("::")
        if path not in self.before.files.snapshot:
            return node
        units = [unit for unit in self.before.units_named(path, name) if unit.name == name]
        found = self.renames.unit(path, units[0]) if units else None
        return f"{found[0]}::{found[1].name}" if found else f"{self.renames.path(path) or path}{joint}{name}"

    def _follow(self, quote: Quote, was: Placement) -> Placement:
        if was.is_live:
            return follow(quote, was, self.renames)
        if self.after.is_ours(replace(quote.cited, version=self.records.pin.revision)) and not self.after.is_ours(
            quote.cited
        ):
            return locate(quote.text, quote.cited, self.after.files, loosely=True)  # cited at a commit of its own
        return self.after.placements[quote]


def _decides(node: Node) -> bool:
    """That a record singles a function out is evidence enough, if its name is a verdict's or a check's."""
    name = node.id.rpartition("::")[2].rpartition(".")[2]
    return node.guard or polarity(name) is not None or mentions(name, CHECK)


def _asking(guard: str, wiring: Wiring) -> set[str]:
    """The guard, and the functions that call it, directly or through a wrapper that has no effect of its own."""
    direct = set(wiring.acting_on(guard, "calls"))
    wrappers = (
        name for name in direct if _decides(wiring.nodes[name]) and not wiring.done_by(name, "writes", "starts")
    )
    return {guard, *direct, *(caller for wrapper in wrappers for caller in wiring.acting_on(wrapper, "calls"))}
