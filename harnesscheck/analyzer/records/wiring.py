"""The graph, indexed for the questions that records put to it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from harnesscheck.types.graph import Edge, Graph

_HOLE = re.compile(r"\{[^{}]*\}|<[^<>]*>|\*+")


class Wiring:
    def __init__(self, graph: Graph) -> None:
        self.nodes = {node.id: node for node in graph.nodes}
        self.edges = graph.edges
        self.files = [node.id for node in graph.nodes if node.kind == "file"]
        self._actors: dict[tuple[str, str], dict[str, Edge]] = defaultdict(dict)
        self._into: dict[str, list[Edge]] = defaultdict(list)
        self._out_of: dict[str, list[Edge]] = defaultdict(list)
        for edge in sorted(graph.edges, key=lambda edge: (edge.path, edge.line)):
            self._out_of[edge.source].append(edge)
            self._into[edge.target].append(edge)
            for target in (edge.target, file_of(edge.target)):
                self._actors[target, edge.relation].setdefault(edge.source, edge)

    def stored_files(self, text: str) -> set[str]:
        """The files that a code span can mean."""
        return {file for file in self.files if can_mean(text, file)}

    def acting_on(self, target: str, relation: str) -> dict[str, Edge]:
        """Who reads, writes or calls it, with the first place where each does. A file includes its fields."""
        return self._actors.get((target, relation), {})

    def done_by(self, source: str, *relations: str) -> list[Edge]:
        """In the order of the source. With no relations, all of them."""
        return [edge for edge in self._out_of.get(source, ()) if edge.relation in relations or not relations]

    def done_to(self, target: str, *relations: str) -> list[Edge]:
        return [edge for edge in self._into.get(target, ()) if edge.relation in relations or not relations]

    def reached_from(self, starts: Iterable[str], *relations: str) -> list[str]:
        """The starts themselves, and then the nearest first."""
        reached = list(dict.fromkeys(starts))
        seen = set(reached)
        for name in reached:
            fresh = dict.fromkeys(edge.target for edge in self.done_by(name, *relations) if edge.target not in seen)
            seen.update(fresh)
            reached += fresh
        return reached

    def only_through(self, function: str, gates: set[str]) -> bool:
        """Whether every chain of calls that reaches the function passes through one of these."""
        pending, seen = [function], {function}
        for name in pending:
            if name not in gates:
                callers = self.acting_on(name, "calls").keys()
                if not callers - {name}:
                    return False
                pending += callers - seen
                seen.update(callers)
        return True


def can_mean(one: str, other: str) -> bool:
    """Either may have placeholders or leave out its leading folders. A name that is all placeholder matches nothing."""
    pairs = list(zip(reversed(_segments(one)), reversed(_segments(other)), strict=False))
    return bool(pairs) and pairs[0][0] == pairs[0][1] != "*" and all(a == b or "*" in a + b for a, b in pairs)


def file_of(node: str) -> str:
    return node.partition("#")[0]


@cache
def _segments(path: str) -> list[str]:
    return [part for part in _HOLE.sub("*", path).split("/") if part not in ("", ".")]
