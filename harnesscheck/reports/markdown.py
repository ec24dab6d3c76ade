"""The report as Markdown to paste into a pull request, with links pinned to the commit."""

from collections.abc import Iterator

from harnesscheck.reports import summary
from harnesscheck.reports.maps import mermaid
from harnesscheck.reports.markup import code, escape, fence, permalink, prose, table
from harnesscheck.reports.tables import Name, Status, Table, tables
from harnesscheck.reports.text import language_of, place, source_lines
from harnesscheck.types.findings import Evidence, Finding
from harnesscheck.types.report import Report, Subject

# A comment on GitHub holds 65,536 characters. Findings lose their source past one size, and end at the next.
_QUOTING_ROOM = 30_000
_FINDINGS_ROOM = 45_000


def render(report: Report) -> str:
    blocks = [*_opening(report), *_findings(report)]
    for each in tables(report):
        blocks += [] if each.detail else _table(each, report.subject)
    unread = [f"**Unread:** {code(each.path)}: {prose(each.reason)}" for each in report.coverage.skipped]
    if gaps := [*summary.shortened(unread), *map(prose, summary.shortened(summary.not_examined(report)))]:
        blocks += ["## Not examined", "\n".join(f"- {gap}" for gap in gaps)]
    return "\n\n".join([*blocks, f"*{summary.CAVEAT}*"]) + "\n"


def _opening(report: Report) -> Iterator[str]:
    yield f"# harnesscheck {report.command}: {escape(summary.title(report))}"
    if warning := summary.warning(report):
        yield f"> **{escape(warning)}**"
    yield " ".join([f"**{summary.verdict(report)}.**", *map(escape, summary.examined(report))])
    if chart := mermaid.opening(report):
        yield "## Map"
        yield "Writers, the state that they write, and its readers. Hexagons are gates, and numbers are findings."
        yield fence(chart, "mermaid")


def _findings(report: Report) -> Iterator[str]:
    level, used = None, 0
    for number, finding in enumerate(report.findings, 1):
        if used > _FINDINGS_ROOM:
            yield f"**And {len(report.findings) - number + 1:,} more findings, which the other formats list.**"
            return
        if finding.level is not level:
            level = finding.level
            yield f"## {level.title()}s"
        blocks = [
            f"### {number}. {prose(finding.message)}",
            f"{level.title()}: {code(finding.rule)}",
            "\n".join(_evidence(finding, report.subject, quoted=used < _QUOTING_ROOM)),
            *(f"**{label}:** {prose(text)}" for label, text in summary.remarks(finding)),
        ]
        used += sum(map(len, blocks))
        yield from blocks


def _evidence(finding: Finding, subject: Subject, *, quoted: bool) -> Iterator[str]:
    for step in finding.evidence:
        yield f"- {_piece(step, subject)}"
        if quoted and (lines := source_lines(step)):
            yield from (
                f"  {line}" for line in fence("\n".join(text for _, text in lines), language_of(step.path)).split("\n")
            )


def _table(listing: Table, subject: Subject) -> list[str]:
    rows = listing.rows[: listing.most]
    cells = ([("<br>".join(_piece(piece, subject) for piece in cell)) for cell in row] for row in rows)
    left_out = len(listing.rows) - len(rows)
    rest = f"And {left_out:,} more, which the HTML and JSON reports list." * bool(left_out)
    return list(filter(None, [f"## {escape(listing.title)}", prose(listing.lead), table(listing.header, cells), rest]))


def _piece(piece: str | Evidence, subject: Subject) -> str:
    if isinstance(piece, Evidence):
        address = permalink(subject, piece)
        link = f"[{code(place(piece))}]({address})" if address else code(place(piece))
        return f"{link} {prose(piece.note)}".rstrip()
    if isinstance(piece, Status):
        return f"**{piece}**" if piece.tone == "bad" else str(piece)
    return code(piece) if isinstance(piece, Name) else prose(piece)
