"""The graph for Graphviz. Arrows follow the data."""

from harnesscheck.reports.text import printable
from harnesscheck.types.graph import Graph
from harnesscheck.types.report import Report

_SHAPES = {"entry": "cds", "function": "ellipse", "class": "ellipse", "file": "cylinder", "process": "box3d"}


def render(report: Report) -> str:
    graph = report.graph or Graph()
    lines = ["rankdir=LR"]
    for node in graph.nodes:
        shape = "hexagon" if node.is_gate else _SHAPES.get(node.kind, "box")
        label = _quoted(node.id.replace("&", "&amp;"))  # Graphviz reads entities in a label
        lines.append(f"{_quoted(node.id)} [label={label}, shape={shape}]")
    for source, target, relation in dict.fromkeys((edge.source, edge.target, edge.relation) for edge in graph.edges):
        if relation == "reads":
            lines.append(f'{_quoted(target)} -> {_quoted(source)} [label="read by"]')
        else:
            style = ", style=dotted, arrowhead=none" * (relation == "contains")
            lines.append(f'{_quoted(source)} -> {_quoted(target)} [label="{relation}"{style}]')
    return "digraph harness {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _quoted(text: str) -> str:
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
