"""The parts of the graph that the records pass over, the most connected first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.wiring import can_mean, file_of
from harnesscheck.sources.layout import standing
from harnesscheck.types.graph import Edge, Node

_EXCLUDED = re.compile(r"(\w+ly )?(excluded|out of scope|outside|not included)\b", re.IGNORECASE)


class Covered:
    def __init__(self, audit: Audit) -> None:
        self.audit, self.wiring = audit, audit.wiring
        self.degree = Counter(file_of(end) for edge in self.wiring.edges for end in (edge.source, edge.target))
        self.cited = set(audit.cited_files)
        boundary = audit.records.boundary
        self.whole_system = not boundary or boundary.front.get("boundary-kind", "whole-system") == "whole-system"
        rows = {(line.member, line.line) for line in (boundary.lines if boundary else ()) if _is_exclusion(line.cells)}
        spans = [
            span for span in audit.records.mentions if (span.member, span.line) in rows and " | " not in span.before
        ]
        self.excluded = tuple(path for span in spans for path in audit.files.resolve(span.text))
        self.spans = {span.text for span in audit.mentions if not boundary or span.member != boundary.name}
        self.quoted = "\n".join(quote.text or "" for quote in audit.records.quotes)

    def missed_entries(self) -> list[Node]:
        """Those that store something, start something or ask a model, in files that the records never name."""
        acting = {
            edge.source
            for edge in self.wiring.edges
            if edge.relation in ("writes", "starts") or self.wiring.nodes[edge.target].kind == "model"
        }
        entries = [node for node in self._in_scope("entry") if node.path not in self.cited]
        return self._ranked(
            node for node in entries if acting.intersection(self.wiring.reached_from([node.id], "calls"))
        )

    def missed_guards(self) -> list[Node]:
        """Those in no file that the records rest on, and that nothing there calls."""
        cited = (node.id for node in self.wiring.nodes.values() if node.path in self.cited)
        covered = set(self.wiring.reached_from(cited, "calls"))
        nested = {edge.target for edge in self.wiring.edges if self._is_a_closure(edge)}
        guards = (node for node in self._in_scope("function") if node.guard)
        return self._ranked(node for node in guards if node.id not in covered and node.id not in nested)

    def missed_state(self) -> list[Edge]:
        """A write of each file that the harness both writes and reads back, and that no record names or quotes."""
        read = {file_of(edge.target) for edge in self.wiring.edges if edge.relation == "reads"}
        files = set(self.wiring.files) & read
        writes: dict[str, list[Edge]] = defaultdict(list)
        for edge in self.wiring.edges:
            if edge.relation == "writes" and file_of(edge.target) in files and self._is_inside(edge.path):
                writes[file_of(edge.target)].append(edge)
        missed = [
            file for file, edges in writes.items() if not self._is_named(file) and not any(map(self._is_quoted, edges))
        ]
        return [min(writes[file]) for file in sorted(missed, key=lambda file: (-self.degree[file], file))]

    def _is_a_closure(self, edge: Edge) -> bool:
        return edge.relation == "contains" and self.wiring.nodes[edge.source].kind == "function"

    def _is_named(self, file: str) -> bool:
        name = file.rpartition("/")[2]
        folders = (span for span in self.spans if span.endswith("/"))
        return (
            not can_mean(file, file)  # its name is unknown, so no record could be seen to give it
            or name in self.quoted
            or name.endswith(tuple(span for span in self.spans if span.startswith(("_", "-"))))  # `_scores.json`
            or any(can_mean(span, file) for span in self.spans)
            or any(f"/{folder}" in f"/{file}" and not self.audit.files.resolve(folder) for folder in folders)
        )

    def _is_quoted(self, edge: Edge) -> bool:
        quoted = (each for footing in self.audit.footings.values() for each in footing.quoted)
        return any(each.path == edge.path and each.line <= edge.line <= each.end_line for each in quoted)

    def _is_inside(self, path: str) -> bool:
        """Citing a test as evidence does not make what it does part of the system."""
        is_claimed = path in self.cited or (self.whole_system and not path.startswith(self.excluded))
        return is_claimed and standing(path) != "tests"

    def _in_scope(self, kind: str) -> list[Node]:
        return [node for node in self.wiring.nodes.values() if node.kind == kind and self._is_inside(node.path)]

    def _ranked(self, nodes: Iterable[Node]) -> list[Node]:
        return sorted(nodes, key=lambda node: (-self.degree[node.id], node.id))


def _is_exclusion(cells: tuple[str, ...]) -> bool:
    return any(_EXCLUDED.match(cell) for cell in cells[1:])
