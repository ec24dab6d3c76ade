"""One renderer a format. Each is the function `render` of its module, loaded when it is asked for."""

from importlib import import_module

from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.report import Report

FORMATS = {"terminal": "terminal", "json": "as_json", "markdown": "markdown", "sarif": "sarif", "github": "github"}


def render(report: Report, form: str = "terminal", *, colour: bool = False) -> str:
    """The report in one of the formats of `--format`. Only the terminal's has colour."""
    if form not in FORMATS:
        raise HarnesscheckError(f"there is no format `{form}`. The formats are: {', '.join(FORMATS)}.")
    renderer = import_module(f"harnesscheck.reports.{FORMATS[form]}").render
    text: str = renderer(report, colour) if form == "terminal" else renderer(report)
    return text
