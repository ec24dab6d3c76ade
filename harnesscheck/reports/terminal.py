"""The report for a terminal: annotated source, the worst first, and the summary last."""

from collections.abc import Iterable, Iterator, Sequence

from harnesscheck.reports import summary
from harnesscheck.reports.maps import listing
from harnesscheck.reports.styled import PYTHON, WIDTH, Line, columns, join, wrapped
from harnesscheck.reports.tables import Cell, Status, Table, short_tables
from harnesscheck.reports.text import place, source_lines
from harnesscheck.types.findings import Evidence, Finding, Level
from harnesscheck.types.report import Report

_GUTTER = "bold blue"
_LEVELS = {Level.BLOCKER: "bold red", Level.LIMIT: "bold yellow"}
_TONES = {"good": "green", "bad": "red", "unsure": "yellow", "neutral": ""}


def render(report: Report, colour: bool = False) -> str:
    sections = [
        _warning(report),
        *(_headed(title, lines) for title, lines in _graph(report)),
        *(list(_finding(finding)) for finding in report.findings),
        *(_headed(table.title, list(_table(table))) for table in short_tables(report)),
        _headed("Not examined", list(_not_examined(report))),
        list(_summary(report)),
    ]
    return "\n".join(join(section, colour) for section in sections if section)


def _warning(report: Report) -> list[Line]:
    text = summary.warning(report)
    return wrapped([("warning: ", "bold yellow")], text, "bold") if text else []


def _graph(report: Report) -> Iterable[tuple[str, list[Line]]]:
    return listing.sections(report.graph) if report.command == "graph" and report.graph else ()


def _finding(finding: Finding) -> Iterator[Line]:
    style = _LEVELS[finding.level]
    yield from wrapped([(f"{finding.level}[{finding.rule}]: ", style)], finding.message, "bold", [("    ", "")])
    margin = " " * max([3, *(len(str(step.end_line)) for step in finding.evidence)])
    for index, step in enumerate(finding.evidence):
        yield from _step(step, margin, *(("-", _GUTTER) if index else ("^", style)))
    for label, text in summary.remarks(finding):
        yield from wrapped([(f"{margin} = ", _GUTTER), (f"{label}: ", "bold")], text, "", [(f"{margin}   ", "")])


def _step(step: Evidence, margin: str, mark: str, style: str) -> Iterator[Line]:
    yield [(f"{margin}--> ", _GUTTER), (place(step), "")]
    lines = source_lines(step)
    bar = (f"{margin} | ", _GUTTER)
    language = PYTHON if step.path.endswith(".py") else ""
    for index, (number, text) in enumerate(lines):
        brace = "" if len(lines) == 1 else "| " if index else "/ "
        yield [(f"{number or '':>{len(margin)}} | ", _GUTTER), (brace, style), (text, language)]
    underline = "" if not lines else mark * len(lines[0][1]) if len(lines) == 1 else f"|__{mark}"
    if step.note and len(underline) > 40 and len(margin) + len(underline) + len(step.note) + 4 > WIDTH:
        yield [bar, (underline, style)]
        underline = ""
    if underline or step.note:
        pointer = f"{underline} " if underline else ""
        yield from wrapped([bar, (pointer, style)], step.note, style, [bar, (" " * len(pointer), "")])


def _table(table: Table) -> Iterator[Line]:
    if table.lead:
        yield from wrapped([("  ", "")], table.lead)
    rows = table.rows[: table.most]
    aligned = columns([[(name, "dim") for name in table.header], *([_cell(cell) for cell in row] for row in rows)])
    if sum(len(text) for text, _ in aligned[0]) <= WIDTH:
        yield from aligned
    else:  # too wide for columns: a paragraph a row
        width = max(len(_cell(row[0])[0]) for row in rows) + 2
        for first, second, *others in rows:
            text, style = _cell(first)
            yield from wrapped([("  ", ""), (text.ljust(width), style)], _cell(second)[0], "bold")
            for piece in (piece for cell in others for piece in cell):
                yield from wrapped([(" " * width + "  - ", _GUTTER)], _cell((piece,))[0])
    if len(table.rows) > len(rows):
        yield [(f"  ... and {len(table.rows) - len(rows):,} more, which the HTML and JSON reports list.", "dim")]


def _cell(cell: Cell) -> tuple[str, str]:
    texts = [f"{place(each)} {each.note}".rstrip() if isinstance(each, Evidence) else each for each in cell]
    return "; ".join(texts), _TONES[cell[0].tone] if cell and isinstance(cell[0], Status) else ""


def _not_examined(report: Report) -> Iterator[Line]:
    for text in summary.shortened([f"{each.path}: {each.reason}" for each in report.coverage.skipped]):
        yield from wrapped([("  unread: ", "bold yellow")], text)
    for sentence in summary.shortened(summary.not_examined(report)):
        yield from wrapped([("  - ", _GUTTER)], sentence)


def _summary(report: Report) -> Iterator[Line]:
    yield [(f"{report.command} of ", ""), (summary.title(report), "bold")]
    for sentence in summary.examined(report):
        yield from wrapped([], sentence)
    if report.findings:
        yield [(f"`harnesscheck explain {report.findings[0].rule}` says what a rule means and how to fix it.", "dim")]
    yield [
        (
            f"{summary.verdict(report)}.",
            "bold red" if report.blockers else "bold yellow" if summary.is_doubtful(report) else "bold",
        )
    ]


def _headed(heading: str, lines: Sequence[Line]) -> list[Line]:
    return [[(heading, "bold underline")], *lines] if lines else []
