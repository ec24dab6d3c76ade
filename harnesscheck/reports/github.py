"""The report as GitHub's workflow commands. A step shows ten annotations, so the worst come first."""

from harnesscheck.reports import summary
from harnesscheck.reports.text import place, printable
from harnesscheck.types.findings import Finding
from harnesscheck.types.report import Report


def render(report: Report) -> str:
    folder = report.subject.folder
    commands = [_annotation(finding, "error", folder) for finding in report.blockers]
    for each in report.coverage.skipped:
        commands.append(_command("error", [f"{each.path}: {each.reason}"], file=folder + each.path, title="Not read"))
    if warning := summary.warning(report):
        commands.append(_command("warning", [warning], title="Not analysed"))
    commands += [_annotation(finding, "warning", folder) for finding in report.limits]
    closing = [f"{summary.verdict(report)}.", *summary.examined(report), *summary.not_examined(report)]
    return "".join([*commands, _command("notice", closing, title=f"harnesscheck {report.command}")])


def _annotation(finding: Finding, severity: str, folder: str) -> str:
    lines = [
        finding.message,
        *(f"{place(step)}  {step.note}".rstrip() for step in finding.evidence),
        *(f"{label}: {text}" for label, text in summary.remarks(finding)),
    ]
    where: dict[str, str] = {}
    for step in finding.evidence[:1]:
        where["file"] = folder + step.path
        if step.line > 0:
            where |= {"line": str(step.line), "endLine": str(max(step.line, step.end_line))}
    return _command(severity, lines, **where, title=f"{finding.level}[{finding.rule}]")


def _command(name: str, lines: list[str], **properties: str) -> str:
    pairs = (f"{key}={_data(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::{name} {','.join(pairs)}::{'%0A'.join(map(_data, lines))}\n"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")
