"""The parts of a report that are lists, as tables that the terminal, Markdown and HTML each draw in their way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from harnesscheck.reports.maps.wiring import deciders
from harnesscheck.reports.summary import SUPPRESSED_BY
from harnesscheck.types.findings import Evidence
from harnesscheck.types.report import Report
from harnesscheck.types.results import Arm, ArmComparison

_TONES = {
    "bad": ("broken", "missing", "inert", "refuted", "blocker"),
    "unsure": ("changed", "moved", "ambiguous", "unverified", "undetermined", "questioned", "limit"),
    "good": ("holds", "found", "supported", "separates"),
}
_BRIEF = 8


class Name(str):
    """An id or a path, set as code. A plain string is a sentence."""


class Status(str):
    @property
    def tone(self) -> str:
        return next((tone for tone, statuses in _TONES.items() if self in statuses), "neutral")


Cell = tuple[str | Evidence, ...]


@dataclass(frozen=True)
class Table:
    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[Cell, ...]]
    lead: str = ""
    most: int | None = None  # how many rows a short format shows
    detail: bool = False  # a short format leaves the table out
    counted: bool = False  # a short format leaves out the good rows, which the summary counts
    tab: str = ""  # its name in the page's navigation


def tables(report: Report) -> list[Table]:
    found = [_records(report), _quotes(report), _claims(report), *_comparisons(report), _promises(report)]
    return [_without_empty_columns(table) for table in (_decisions(report), *found, *_suppressed(report)) if table.rows]


def short_tables(report: Report) -> list[Table]:
    """For a terminal, where a long list of what is well would push the findings off the screen."""
    shown = (each for each in tables(report) if not each.detail)
    found = (
        replace(each, rows=[row for row in each.rows if not (each.counted and row[0][0] in _TONES["good"])])
        for each in shown
    )
    return [each for each in found if each.rows]


def _without_empty_columns(table: Table) -> Table:
    used = [any(column) or index < 2 for index, column in enumerate(zip(*table.rows, strict=True))]
    rows = [tuple(compress(row, used)) for row in table.rows]
    return replace(table, header=tuple(compress(table.header, used)), rows=rows)


def _row(*cells: str | Evidence | Cell | None) -> tuple[Cell, ...]:
    return tuple(tuple(filter(None, cell if isinstance(cell, tuple) else (cell,))) for cell in cells)


def _worst_first(rows: Sequence[tuple[Cell, ...]]) -> list[tuple[Cell, ...]]:
    order = [status for statuses in _TONES.values() for status in statuses]
    return sorted(rows, key=lambda row: order.index(str(row[0][0])) if row[0][0] in order else 0)


def _decisions(report: Report) -> Table:
    rows = [
        _row(
            Name(node.id),
            tuple(Name(each.test) for each in node.decisions),
            tuple(Evidence(node.path, each.line, each.line) for each in node.decisions),
        )
        for node in deciders(report.graph.nodes if report.graph else ())
    ]
    lead = "Tests of scores that pick, keep or reject one. Scores are known by their names, so there may be more."
    return Table("Where a candidate is accepted", ("Function", "Test", "Where"), rows, lead, _BRIEF, tab="Acceptance")


def _records(report: Report) -> Table:
    rows = [_row(Status(record.status), Name(record.id), record.basis) for record in report.records]
    return Table("Records", ("Status", "Record", "Rests on"), _worst_first(rows), counted=True, tab="Records")


def _quotes(report: Report) -> Table:
    astray = [quote for quote in report.quotes if quote.status != "found"]
    rows = [
        _row(Status(quote.status), Name(f"{quote.member}:{quote.line}"), Name(quote.path), Name(quote.now))
        for quote in astray
    ]
    return Table("Quotes not found as stated", ("Status", "Quoted at", "From", "Now at"), _worst_first(rows))


def _claims(report: Report) -> Table:
    rows = [
        _row(Status(each.status), Name(each.claim), Name(each.record) or each.says, (each.reason, *each.evidence))
        for each in report.claims
    ]
    header = ("Status", "Claim", "Bound to", "Why")
    return Table("Claims", header, _worst_first(rows), counted=bool(report.records), tab="Claims")


def _comparisons(report: Report) -> Iterator[Table]:
    for latest in report.comparisons[:1]:
        header = ("Arm", "Evals", "Runs", "Assertions passed", "Mean tokens")
        yield Table(f"Arms in {latest.path}", header, [_arm(arm) for arm in latest.arms], latest.summary, tab="Arms")
        yield _assertions(latest)
    earlier = [_row(Name(comparison.path), comparison.summary) for comparison in report.comparisons[1:]]
    yield Table("Other stored comparisons", ("Folder", "Result"), earlier, most=_BRIEF)


def _arm(arm: Arm) -> tuple[Cell, ...]:
    passed = f"{arm.passed:,}/{arm.graded:,}" + (f" ({arm.passed / arm.graded:.0%})" if arm.graded else "")
    partial = f" (in {arm.token_runs:,} of the runs)" * (arm.token_runs < arm.runs)
    tokens = "not recorded" if arm.tokens is None else f"{arm.tokens:,}{partial}"
    return _row(Name(arm.name), f"{arm.evals:,}", f"{arm.runs:,}", passed, tokens)


def _assertions(comparison: ArmComparison) -> Table:
    rows = []
    for each in comparison.assertions:
        tallies = zip(comparison.arms, each.tallies, strict=True)
        counts = ", ".join(f"{arm.name} {tally.passed}/{tally.n}" for arm, tally in tallies)
        rows.append(_row(Status(each.outcome), each.text, f"{each.eval}: {counts}"))
    return Table(f"Assertions in {comparison.path}", ("Outcome", "Assertion", "Runs passed"), rows, most=_BRIEF)


def _promises(report: Report) -> Table:
    rows = [
        _row(
            Status(each.status), each.text, replace(each.at, note=""), f"{each.rule}: " * bool(each.rule) + each.because
        )
        for each in report.promises
    ]
    lead = "Only a declared claim can support a sentence. A finding on the same subject questions it."
    header = ("Status", "Sentence", "Where", "Why")
    is_routine = report.command == "check"  # a maintainer need not reread the README on every commit
    return Table("What the docs promise", header, rows, lead, _BRIEF, detail=is_routine, tab="Promises")


def _suppressed(report: Report) -> Iterator[Table]:
    rows = [
        _row(
            Status(each.finding.level),
            f"{each.finding.rule}: {each.finding.message}",
            tuple(replace(step, note="") for step in each.finding.evidence[:1]),
            SUPPRESSED_BY[each.by] + f": {each.reason}" * bool(each.reason),
        )
        for each in report.suppressed
    ]
    yield Table("Suppressed", ("Level", "Finding", "Where", "Why"), rows, detail=True)
