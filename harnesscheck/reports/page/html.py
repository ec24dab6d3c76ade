"""Fills the page's template. Jinja escapes all of the target's text, and the script only ever sets it as text."""

import base64
import hashlib
from functools import partial
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from harnesscheck.reports import summary
from harnesscheck.reports.catalogue import pages_of
from harnesscheck.reports.maps.overview import overview
from harnesscheck.reports.maps.wiring import Wiring
from harnesscheck.reports.markup import permalink
from harnesscheck.reports.tables import Name, Status, tables
from harnesscheck.reports.text import language_of, names_apart, place, printable, source_lines
from harnesscheck.types.findings import Evidence
from harnesscheck.types.graph import Graph
from harnesscheck.types.report import Report
from harnesscheck.types.version import VERSION

_ROWS = 32


def render(report: Report) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"prose": _prose, "place": place, "printable": printable, "highlighted": _highlighted}
    environment.filters["breakable"] = _breakable
    environment.filters["permalink"] = partial(permalink, report.subject)
    environment.filters["kind"] = lambda piece: {Name: "name", Status: "status", Evidence: "place"}.get(type(piece))
    script = _asset("map.js") + _asset("page.js")
    return environment.from_string(_asset("report.html")).render(
        report=report,
        summary=summary,
        tables=tables(report),
        pages=pages_of(finding.rule for finding in report.findings),
        map=_map(report),
        version=VERSION,
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files("harnesscheck.reports.page").joinpath(name).read_text("utf-8")


def _prose(message: str) -> Markup:
    pieces = (Markup("<code>{}</code>").format(piece) if is_name else piece for piece, is_name in names_apart(message))
    return Markup().join(pieces)


def _breakable(path: str) -> Markup:
    return Markup("/<wbr>").join(path.split("/"))


def _highlighted(step: Evidence) -> list[tuple[int | None, Markup]]:
    lines = source_lines(step)
    lexer = get_lexer_by_name(language_of(step.path), stripnl=False)
    coloured = highlight("\n".join(text for _, text in lines), lexer, HtmlFormatter(nowrap=True))
    return [(number, Markup(html)) for (number, _), html in zip(lines, coloured.split("\n"), strict=False)]


def _map(report: Report) -> dict[str, Any]:
    """What the script draws from. Nodes and links refer to nodes by position, which keeps a large map small."""
    wiring = Wiring(report.graph or Graph(), report.findings)
    view = overview(wiring, _ROWS)
    shown = [
        node
        for node in wiring.nodes.values()
        if node.kind not in ("function", "class")
        or node.is_gate
        or node.id in wiring.marks
        or wiring.after(node.id)
        or wiring.before(node.id, "reads")
    ]
    position = {node.id: index for index, node in enumerate(shown)}
    return {
        "nodes": [
            {
                "id": printable(node.id),
                "kind": node.kind,
                "gate": node.is_gate,
                "decides": [[printable(each.test), each.line] for each in node.decisions],
                "card": printable(wiring.card(node)),
                "label": printable(wiring.label(node)),
                "at": [printable(node.path), node.line],
                "findings": wiring.marks.get(node.id, []),
            }
            for node in shown
        ],
        "links": [
            [position[link.source], position[link.target], link.kind, printable(link.path), link.line]
            for link in wiring.links
            if link.source in position and link.target in position
        ],
        "opening": [[position[node_id] for node_id in column] for column in view],
        "source": permalink(report.subject, Evidence("", 0, 0)),
    }
