"""Projects the program into the producer/consumer graph."""

import posixpath
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from harnesscheck.analyzer.effects import model_calls, processes
from harnesscheck.analyzer.entries import command_line, entry_points, started_script
from harnesscheck.analyzer.flow.fields import accesses_of, fields, is_config
from harnesscheck.analyzer.flow.files import accesses
from harnesscheck.analyzer.flow.settings import flag_reads, flags, variable_uses
from harnesscheck.analyzer.flow.texts import HOLE
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import is_guard
from harnesscheck.types.graph import Edge, Graph, Kind, Node, Relation

if TYPE_CHECKING:
    import networkx


@once
def graph_of(program: Program) -> Graph:
    builder = _Builder(program)
    for add in (builder.add_code, builder.add_files, builder.add_settings, builder.add_processes):
        add()
    return Graph(tuple(node for _, node in sorted(builder.nodes.items())), tuple(sorted(builder.edges)))


@once
def network_of(program: Program) -> "networkx.MultiDiGraph[str]":
    """The same graph for reachability and paths. Each edge carries its `Edge` as `edge`."""
    import networkx

    network: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    network.add_nodes_from(node.id for node in graph_of(program).nodes)
    network.add_edges_from((edge.source, edge.target, {"edge": edge}) for edge in graph_of(program).edges)
    return network


@once_each
def file_id(program: Program, file: str) -> str:
    """One node for the spellings of one file. Where one names a folder that another leaves open, it stays open."""
    spellings = sorted({file, *(each.file for each in accesses_of(program, file))})
    # The source's own `README.md` is not the one in some run's folder, and `*/README.md` may be either.
    name = posixpath.basename(file)
    bare = {name, f"{HOLE}/{name}"}
    if file in bare and name in program.snapshot and not bare.issuperset(spellings):
        return file
    fullest = _fullest(file, spellings)
    alike = (each for each in spellings if each.count("/") == fullest.count("/") and each[0] == fullest[0])
    return min((each for each in alike if _fullest(each, spellings) == fullest), key=_known, default=fullest)


def _fullest(file: str, spellings: list[str]) -> str:
    """The file's own spelling, if that fits several others."""
    if file.startswith(f"{HOLE}/") and file[2:] in spellings and "/" in file[2:]:
        file = file[2:]
    fuller = [each for each in spellings if _spells_out(each, file)]
    fullest = [each for each in fuller if not any(_spells_out(other, each) for other in fuller)]
    return fullest[0] if len(fullest) == 1 else file


def _spells_out(full: str, brief: str) -> bool:
    """Whether it says more, and has every folder that the brief spelling names, in order."""
    parts = iter(full.split("/"))
    is_implied = all(any(fnmatchcase(each, part) for each in parts) for part in brief.split("/") if part != HOLE)
    return is_implied and _known(full) > _known(brief)


def _known(file: str) -> tuple[int, int]:
    return len(file.replace(f"{HOLE}/", "").replace(HOLE, "")), -file.count(HOLE)


class _Builder:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.entries = set(entry_points(program))
        self.nodes: dict[str, Node] = {}
        self.edges: set[Edge] = set()

    def code(self, scope: Scope) -> str:
        if scope.id not in self.nodes:
            kind: Kind = "entry" if scope in self.entries else "class" if scope.kind == "class" else "function"
            guard = is_guard(self.program, scope)
            self.nodes[scope.id] = Node(scope.id, kind, scope.path, scope.line, scope.end_line, guard)
        return scope.id

    def state(self, node_id: str, kind: Kind) -> str:
        return self.nodes.setdefault(node_id, Node(node_id, kind)).id

    def act(self, value: Value, relation: Relation, target: str) -> None:
        self.edges.add(Edge(self.code(value.scope), target, relation, value.scope.path, value.line))

    def add_code(self) -> None:
        for scope in self.program.scopes:
            if scope.parent or scope in self.entries:
                self.code(scope)
            if scope.parent and scope.parent.parent:
                self.edges.add(Edge(self.code(scope.parent), scope.id, "contains", scope.path, scope.line))
            for call in scope.find("call"):
                for callee in self.program.links.callees(call):
                    self.act(call, "calls", self.code(callee))

    def add_files(self) -> None:
        for access in (each for each in accesses(self.program) if each.file):
            config = is_config(self.program, access.file)
            file = self.state(file_id(self.program, access.file), "file")
            self.act(access.site, access.mode, file)
            for use in fields(self.program, access).uses if not file.endswith((".py", ".md")) else ():
                field = f"{file}#{use.field}"
                if field not in self.nodes:
                    self.edges.add(Edge(file, field, "contains", use.value.scope.path, use.value.line))
                self.state(field, "config" if config else "field")
                self.act(use.put or use.value, access.mode, field)

    def add_settings(self) -> None:
        for flag in flags(self.program):
            self.act(flag.declaration, "contains", self.state(flag.id, "flag"))
        for flag, read in flag_reads(self.program):
            self.act(read, "reads", flag.id)
        for use in variable_uses(self.program):
            self.act(use.value, "writes" if use.writes else "reads", self.state(f"env:{use.name}", "env"))

    def add_processes(self) -> None:
        for process in processes(self.program):
            script = started_script(self.program, process)
            name = posixpath.basename(command_line(self.program, process)[0])
            self.act(process, "starts", self.code(script) if script else self.state(f"process:{name}", "process"))
        for call in model_calls(self.program):
            self.act(call, "calls", self.state(f"model:{call.scope.id}", "model"))
