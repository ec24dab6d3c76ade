"""The report for a terminal: annotated source, the worst first, and the summary last."""

from collections.abc import Iterator, Sequence

from harnesscheck.reports import summary
from harnesscheck.reports.styled import PYTHON, WIDTH, Line, columns, join, wrapped
from harnesscheck.reports.text import place, source_lines
from harnesscheck.types.findings import Evidence, Finding, Level
from harnesscheck.types.report import Report

_GUTTER = "bold blue"
_LEVELS = {Level.BLOCKER: "bold red", Level.LIMIT: "bold yellow"}
_STATUSES = {
    **dict.fromkeys(("holds", "found", "supported"), "green"),
    **dict.fromkeys(("broken", "missing", "inert", "refuted"), "red"),
}


def render(report: Report, colour: bool = False) -> str:
    sections = [
        _warning(report),
        *(list(_finding(finding)) for finding in report.findings),
        _headed("Records", columns([[_status(each.status), (each.id, "")] for each in report.records])),
        _headed("Quotes not found as stated", _quotes(report)),
        _headed("Claims", list(_claims(report))),
        _headed("Not examined", list(_not_examined(report))),
        list(_summary(report)),
    ]
    return "\n".join(join(section, colour) for section in sections if section)


def _warning(report: Report) -> list[Line]:
    text = summary.warning(report)
    return wrapped([("warning: ", "bold yellow")], text, "bold") if text else []


def _finding(finding: Finding) -> Iterator[Line]:
    style = _LEVELS[finding.level]
    yield from wrapped([(f"{finding.level}[{finding.rule}]: ", style)], finding.message, "bold", [("    ", "")])
    margin = " " * max([3, *(len(str(step.end_line)) for step in finding.evidence)])
    for index, step in enumerate(finding.evidence):
        yield from _step(step, margin, *(("-", _GUTTER) if index else ("^", style)))
    remarks = {"Records": ", ".join(finding.records), "Withhold": finding.withhold, "Still holds": finding.holds}
    for label, text in remarks.items():
        if text:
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


def _quotes(report: Report) -> list[Line]:
    astray = [quote for quote in report.quotes if quote.status != "found"]
    return columns([[_status(each.status), (f"{each.member}:{each.line}", ""), (each.path, "")] for each in astray])


def _claims(report: Report) -> Iterator[Line]:
    for claim in report.claims:
        status, style = _status(claim.status)
        bound = claim.record or (place(claim.says) if claim.says else "")
        yield from wrapped([(f"  {status:<14}", style)], claim.claim + f" ({bound})" * bool(bound), "bold")
        for text in (claim.reason, *(f"{place(step)}  {step.note}" for step in claim.evidence)):
            yield from wrapped([(" " * 16 + "- ", _GUTTER)], text)


def _not_examined(report: Report) -> Iterator[Line]:
    for skipped in report.coverage.skipped:
        yield from wrapped([("  unread: ", "bold yellow")], f"{skipped.path}: {skipped.reason}")
    for sentence in summary.not_examined(report):
        yield from wrapped([("  - ", _GUTTER)], sentence)


def _summary(report: Report) -> Iterator[Line]:
    yield [(f"{report.command} of ", ""), (summary.title(report), "bold")]
    for sentence in summary.examined(report):
        yield from wrapped([], sentence)
    if report.findings:
        yield [(f"`harnesscheck explain {report.findings[0].rule}` says what a rule means and how to fix it.", "dim")]
    doubtful = report.limits or report.coverage.skipped or summary.warning(report)
    yield [(f"{summary.verdict(report)}.", "bold red" if report.blockers else "bold yellow" if doubtful else "bold")]


def _headed(heading: str, lines: Sequence[Line]) -> list[Line]:
    return [[(heading, "bold underline")], *lines] if lines else []


def _status(status: str) -> tuple[str, str]:
    return status, _STATUSES.get(status, "yellow")
