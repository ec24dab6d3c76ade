"""One renderer a format, loaded when it is asked for."""

from pkgutil import resolve_name

from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.report import Report

FORMATS = {
    "terminal": "terminal:render",
    "json": "as_json:render",
    "markdown": "markdown:render",
    "html": "page.html:render",
    "sarif": "sarif:render",
    "github": "github:render",
}
GRAPH_FORMATS = {
    "terminal": "terminal:render",
    "json": "as_json:render_graph",
    "dot": "maps.dot:render",
    "mermaid": "maps.mermaid:render",
    "markdown": "markdown:render",
    "html": "page.html:render",
}


def render(report: Report, form: str = "terminal", *, colour: bool = False) -> str:
    """The report in one of the formats of `--format`. Only the terminal's has colour."""
    formats = GRAPH_FORMATS if report.command == "graph" else FORMATS
    if form not in formats:
        raise HarnesscheckError(f"there is no format `{form}`. The formats are: {', '.join(formats)}.")
    name = "verification:render" if form == "markdown" and report.verification else formats[form]
    renderer = resolve_name(f"harnesscheck.reports.{name}")
    text: str = renderer(report, colour) if form == "terminal" else renderer(report)
    return text
