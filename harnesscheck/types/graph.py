"""The producer/consumer graph, as reports show it."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["entry", "function", "class", "file", "field", "config", "flag", "env", "process", "model"]
Relation = Literal["calls", "starts", "writes", "reads", "contains"]


@dataclass(frozen=True, slots=True, order=True)
class Decision:
    """A comparison or ranking of scores whose result picks, keeps or rejects a candidate."""

    line: int
    test: str  # close to the source text


@dataclass(frozen=True, slots=True)
class Node:
    """Ids are what users type: `gate.py::admit`, `state/suite.json#tasks`, `env:MODEL`, `flag:run.py:--split`."""

    id: str
    kind: Kind
    path: str = ""  # where code is defined; empty for state
    line: int = 0
    end_line: int = 0
    guard: bool = False  # a function that decides whether something passes
    decisions: tuple[Decision, ...] = ()

    @property
    def is_gate(self) -> bool:
        return self.guard or bool(self.decisions)


@dataclass(frozen=True, slots=True, order=True)
class Edge:
    """The source acts on the target: a function reads a field, a file contains it."""

    source: str
    target: str
    relation: Relation
    path: str
    line: int


@dataclass(frozen=True, slots=True, order=True)
class Unmapped:
    """A read or a write with no edge, because nothing is known of its path."""

    source: str
    relation: Relation
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    unmapped: tuple[Unmapped, ...] = ()
