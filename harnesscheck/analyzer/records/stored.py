"""Matches the paths that records write with the stored files of the graph."""

import re
from functools import cache

from harnesscheck.types.graph import Edge, Graph

_HOLE = re.compile(r"\{[^{}]*\}|<[^<>]*>|\*+")


def stored_files(text: str, graph: Graph) -> set[str]:
    """The graph's files that a code span can mean. Either side may have placeholders or leave out leading folders."""
    return {node.id for node in graph.nodes if node.kind == "file" and same_file(text, node.id)}


def same_file(one: str, other: str) -> bool:
    pairs = list(zip(reversed(_segments(one)), reversed(_segments(other)), strict=False))
    return bool(pairs) and pairs[0][0] == pairs[0][1] != "*" and all(a == b or "*" in a + b for a, b in pairs)


def acting_on(target: str, relation: str, graph: Graph) -> dict[str, Edge]:
    """Who reads or writes a file or field, with the first place where each does. A file includes its fields."""
    edges = (
        edge for edge in graph.edges if edge.relation == relation and target in (edge.target, file_of(edge.target))
    )
    return {edge.source: edge for edge in sorted(edges, key=lambda edge: (edge.path, edge.line), reverse=True)}


def file_of(node: str) -> str:
    return node.partition("#")[0]


@cache
def _segments(path: str) -> list[str]:
    return [part for part in _HOLE.sub("*", path).split("/") if part not in ("", ".")]
