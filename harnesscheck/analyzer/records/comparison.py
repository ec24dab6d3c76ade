"""One record set beside two revisions of its source."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from harnesscheck.analyzer.quotes import Placement, locate
from harnesscheck.analyzer.quotes_follow import follow
from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.outline import Unit
from harnesscheck.analyzer.records.renames import Renames
from harnesscheck.analyzer.records.stored import acting_on, file_of, stored_files
from harnesscheck.analyzer.records.touch import identity, resting_on
from harnesscheck.types.findings import Evidence
from harnesscheck.types.graph import Edge, Graph, Node
from harnesscheck.types.records import Quote


class Comparison:
    """When the earlier revision cannot be had, `before` has no source, and only the later one is asked."""

    def __init__(self, before: Audit, after: Audit) -> None:
        self.before, self.after = before, after
        self.records = before.records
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
        for file in sorted(stored_files(identity(record, self.before), self.before.graph)):
            fields = [f"{file}#{span.text}" for span in self.before.footings[record].spans[1:2]]
            is_part = (
                self.records.records[record].parents and fields and acting_on(fields[0], "writes", self.before.graph)
            )
            target = fields[0] if is_part else file
            known = set(map(self._now_called, acting_on(target, "writes", self.before.graph)))
            for writer, edge in sorted(acting_on(target, "writes", self.after.graph).items()):
                if not _only_through(writer, known, self.after.graph):
                    yield edge

    def ways_round(self) -> Iterator[tuple[Node, list[str], Edge]]:
        """Each recorded guard, its records, and a new step to something that only its callers used to reach."""
        old, new = self.before.graph, self.after.graph
        for guard in (node for node in old.nodes if node.guard):
            records = resting_on(Evidence(guard.path, guard.line, guard.line), self.before)
            if not records or self._now_called(guard.id) not in {node.id for node in new.nodes}:
                continue
            was, now = _asking(guard.id, old), _asking(self._now_called(guard.id), new)
            writers = {edge.source for edge in old.edges if edge.relation in ("writes", "starts")}
            effects = {
                (file_of(edge.target), edge.relation)
                for edge in old.edges
                if edge.source in was and edge.target not in (guard.id, *was)
                if edge.relation == "writes" or (edge.relation == "calls" and edge.target in writers)
            }
            for target, relation in sorted(effects):
                if all(_only_through(user, was | {guard.id}, old) for user in acting_on(target, relation, old)):
                    users = acting_on(self._now_called(target), relation, new)
                    guarded = now | {self._now_called(guard.id)}
                    yield from (
                        (guard, records, users[user]) for user in sorted(users) if not _only_through(user, guarded, new)
                    )

    def _now_called(self, node: str) -> str:
        path, joint, name = node.partition("::")
        units = [unit for unit in self.before.units_named(path, name) if unit.name == name] if joint else []
        found = self.renames.unit(path, units[0]) if units else None
        if found:
            return f"{found[0]}::{found[1].name}"
        return f"{(path in self.before.files.snapshot and self.renames.path(path)) or path}{joint}{name}"

    def _follow(self, quote: Quote, was: Placement) -> Placement:
        if was.is_live:
            return follow(quote, was, self.renames)
        if self.after.is_ours(replace(quote.cited, version=self.records.pin.revision)) and not self.after.is_ours(
            quote.cited
        ):
            return locate(quote.text, quote.cited, self.after.files, loosely=True)  # cited at a commit of its own
        return self.after.placements[quote]


def _asking(guard: str, graph: Graph) -> set[str]:
    """The functions that call the guard, directly or through a wrapper that does nothing else."""
    direct = set(acting_on(guard, "calls", graph))
    acting = {edge.source for edge in graph.edges if edge.relation in ("writes", "starts")}
    return direct | {caller for wrapper in direct - acting for caller in acting_on(wrapper, "calls", graph)}


def _only_through(function: str, gates: set[str], graph: Graph) -> bool:
    """Whether every chain of calls that reaches the function passes through one of these."""
    pending, seen = [function], {function}
    for name in pending:
        if name not in gates:
            callers = acting_on(name, "calls", graph)
            if not callers.keys() - {name}:
                return False
            pending += sorted(callers.keys() - seen)
            seen.update(callers)
    return True
