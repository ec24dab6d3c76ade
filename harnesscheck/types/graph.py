"""The producer/consumer graph, as reports show it."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["entry", "function", "class", "file", "field", "config", "flag", "env", "process", "model"]
Relation = Literal["calls", "starts", "writes", "reads", "contains"]


@dataclass(frozen=True, slots=True)
class Node:
    """Ids are what users type: `gate.py::admit`, `state/suite.json#tasks`, `env:MODEL`, `flag:run.py:--split`."""

    id: str
    kind: Kind
    path: str = ""  # where code is defined; empty for state
    line: int = 0
    end_line: int = 0
    guard: bool = False  # a function that decides whether something passes


@dataclass(frozen=True, slots=True, order=True)
class Edge:
    """The source acts on the target: a function reads a field, a file contains it."""

    source: str
    target: str
    relation: Relation
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Graph:
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
