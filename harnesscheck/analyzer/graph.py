"""Projects the program into the producer/consumer graph."""

import posixpath

from harnesscheck.analyzer.effects import model_calls, processes
from harnesscheck.analyzer.entries import command_line, entry_points, started_script
from harnesscheck.analyzer.flow.fields import fields, is_config
from harnesscheck.analyzer.flow.files import Access
from harnesscheck.analyzer.flow.settings import flag_reads, flags, variable_uses
from harnesscheck.analyzer.mapping.decisions import decisions
from harnesscheck.analyzer.mapping.stored import file_uses, unmapped
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import is_guard
from harnesscheck.types.graph import Edge, Graph, Kind, Node, Relation


@once
def graph_of(program: Program) -> Graph:
    builder = _Builder(program)
    for add in (builder.add_code, builder.add_settings, builder.add_processes, builder.add_files):
        add()
    nodes = tuple(node for _, node in sorted(builder.nodes.items()))
    return Graph(nodes, tuple(sorted(builder.edges)), unmapped(program))


class _Builder:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.entries = set(entry_points(program))
        self.nodes: dict[str, Node] = {}
        self.edges: set[Edge] = set()

    def code(self, scope: Scope) -> str:
        if scope.id not in self.nodes:
            kind: Kind = "entry" if scope in self.entries else "class" if scope.kind == "class" else "function"
            guard, decided = is_guard(self.program, scope), decisions(self.program, scope)
            self.nodes[scope.id] = Node(scope.id, kind, scope.path, scope.line, scope.end_line, guard, decided)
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
        """Last, since a script that is also read as a file keeps its id, and the file takes another."""
        uses = file_uses(self.program)
        code = {*self.nodes, *(self.code(use.access.site.scope) for use in uses if use.file)}
        modes = {(use.file, use.access.mode) for use in uses}
        for access, name in (use for use in uses if use.file):
            file = self.state(f"./{name}" if name in code else name, "file")
            self.act(access.site, access.mode, file)
            # Following what is read is slow, so a file with no name has fields only if it is handed on.
            is_handed_on = (name, "reads") in modes and (name, "writes") in modes
            if (access.file or is_handed_on) and not file.endswith((".py", ".md")):
                self.add_fields(access, file)

    def add_fields(self, access: Access, file: str) -> None:
        config = is_config(self.program, access.file)
        for use in fields(self.program, access).uses:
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
