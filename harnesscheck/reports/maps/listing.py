"""The graph for a terminal: a table of who produces and who consumes each piece of state."""

from collections import defaultdict
from collections.abc import Iterator

from harnesscheck.reports.maps.wiring import CODE
from harnesscheck.reports.styled import Line, wrapped
from harnesscheck.types.graph import Graph, Node

_SECTIONS = {
    "Files and their fields": ("file", "field", "config"),
    "Flags and environment variables": ("flag", "env"),
    "Processes and model calls": ("process", "model"),
}
_PASSIVE = {"writes": "written by", "reads": "read by", "starts": "started by", "calls": "called by"}
_STYLES = {"written by": "green", "read by": "cyan"}
_NAME_WIDTH = 36
_MOST_CODE = 40  # past this many functions, their calls would bury the state: ask for the graph around one


def sections(graph: Graph) -> Iterator[tuple[str, list[Line]]]:
    users: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    container = {}
    for edge in graph.edges:
        users[edge.target, edge.relation][edge.source] = None
        if edge.relation == "contains":
            container[edge.target] = edge.source

    def rows(node: Node) -> Iterator[Line]:
        is_part = node.kind in ("field", "config") and node.id in container
        name = f"    {node.id.removeprefix(container[node.id])}" if is_part else f"  {node.id}"
        relations = {label: users[node.id, relation] for relation, label in _PASSIVE.items()}
        if len(name) >= _NAME_WIDTH or not any(relations.values()):
            yield [(name, "bold")]
            name = ""
        for label, sources in relations.items():
            if sources:
                lead = [(name.ljust(_NAME_WIDTH), "bold"), (f"{label:<12}", _STYLES.get(label, "magenta"))]
                yield from wrapped(lead, ", ".join(sources))
                name = ""

    nodes = sorted(graph.nodes, key=lambda node: node.id.split("#"))
    yield "Entry points", [[("  ", ""), (node.id, "bold")] for node in nodes if node.kind == "entry"]
    yield "Gates", [[("  ", ""), (node.id, "bold")] for node in nodes if node.is_gate]
    for title, kinds in _SECTIONS.items():
        yield title, [line for node in nodes if node.kind in kinds for line in rows(node)]
    code = [node for node in nodes if node.kind in CODE]
    relations = ("calls", "starts") if len(code) <= _MOST_CODE else ("starts",)
    yield "Code", [line for node in code if any(users[node.id, each] for each in relations) for line in rows(node)]
