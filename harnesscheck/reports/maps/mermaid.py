"""Mermaid flowcharts. Arrows follow the data."""

import re
from collections import defaultdict
from collections.abc import Iterator

from harnesscheck.reports.maps.overview import overview
from harnesscheck.reports.maps.wiring import Wiring
from harnesscheck.reports.text import printable
from harnesscheck.types.graph import Graph, Node
from harnesscheck.types.report import Report

_ROWS = 20
_SHAPES = {"entry": "([{}])", "function": "({})", "class": "({})", "file": "[({})]", "process": "[[{}]]"}
_CLASSES = {"blocker": "stroke:#d1242f,stroke-width:3px", "limit": "stroke:#bf8700,stroke-width:3px"}


def render(report: Report) -> str:
    graph = report.graph or Graph()
    names = {node.id: f"n{index}" for index, node in enumerate(graph.nodes)}
    lines = [_node(names[node.id], node, node.id) for node in graph.nodes]
    for source, target, relation in dict.fromkeys((edge.source, edge.target, edge.relation) for edge in graph.edges):
        if relation == "reads":
            lines.append(f"{names[target]} -->|read by| {names[source]}")
        else:
            lines.append(f"{names[source]} {'-.-' if relation == 'contains' else '-->'}|{relation}| {names[target]}")
    return _chart(lines)


def opening(report: Report) -> str:
    """The part that matters, with each finding's number on its nodes. Empty if there is nothing to draw."""
    wiring = Wiring(report.graph or Graph(), report.findings)
    view = overview(wiring, _ROWS)
    shown = dict.fromkeys((*view.writers, *view.state, *view.readers))
    with_fields = {wiring.card(wiring.nodes[each]) for each in shown if wiring.nodes[each].kind in ("field", "config")}
    kept = {each for each in shown if each not in with_fields or each in wiring.marks}
    # Each rank makes the chart wider and its text smaller, so an entry point is drawn only if a finding is in it.
    links = [link for link in wiring.links if {link.source, link.target} <= kept]
    links = [
        link for link in links if link.kind != "runs" or (link.source in wiring.marks and link.target in view.writers)
    ]
    drawn = {
        *wiring.marks,
        *(node.id for node in wiring.deciders),
        *(link.source for link in links),
        *(link.target for link in links),
    }
    names = {node_id: f"n{index}" for index, node_id in enumerate(shown) if node_id in drawn}
    lines = list(_cards(wiring, names, report))
    for link in links:
        lines.append(f"{names[link.source]} {'-.->' if link.kind in ('runs', 'feeds') else '-->'} {names[link.target]}")
    return _chart([*lines, *(f"classDef {name} {style}" for name, style in _CLASSES.items())]) if lines else ""


def _cards(wiring: Wiring, names: dict[str, str], report: Report) -> Iterator[str]:
    cards = defaultdict(list)
    for node_id in names:
        cards[node_id if wiring.is_code(node_id) else wiring.card(wiring.nodes[node_id])].append(wiring.nodes[node_id])
    for card, nodes in cards.items():
        boxed = len(nodes) > 1
        yield from [f"subgraph g{names[nodes[0].id]}[{_quoted(card)}]"] * boxed
        for node in nodes:
            numbers = wiring.marks.get(node.id, [])
            listed = ", ".join(map(str, numbers[:3])) + ", ..." * (len(numbers) > 3)
            text = (wiring.label(node) if boxed else node.id) + f" ({listed})" * bool(numbers)
            level = f":::{report.findings[numbers[0] - 1].level}" if numbers else ""
            yield "  " * boxed + _node(names[node.id], node, text) + level
        yield from ["end"] * boxed


def _node(name: str, node: Node, text: str) -> str:
    shape = "{{{{{}}}}}" if node.is_gate else _SHAPES.get(node.kind, "[{}]")
    return name + shape.format(_quoted(text))


def _quoted(text: str) -> str:
    # Mermaid reads HTML, Markdown, directives and `fa:` icons in a label, so most punctuation goes as an entity.
    active = r"[^\w ./,():#-]|:(?=/|fa-)|s(?=tyle)|c(?=lassDef)|(?<![^\W_])_|_(?![^\W_])"
    return '"' + re.sub(active, lambda found: f"#{ord(found[0])};", printable(text)) + '"'


def _chart(lines: list[str]) -> str:
    return "flowchart LR\n" + "".join(f"  {line}\n" for line in lines)
