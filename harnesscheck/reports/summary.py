"""The sentences that every format uses for the verdict and the coverage."""

from collections import Counter
from collections.abc import Iterable, Sequence

from harnesscheck.reports.text import counted, sentence
from harnesscheck.types.findings import Finding
from harnesscheck.types.report import Report

CAVEAT = "Source shows wiring, not behaviour: nothing was run, and this report grants no approval."
SUPPRESSED_BY = {
    "comment": "by a comment",
    "exclude": "in an excluded path",
    "baseline": "in the baseline",
    "acknowledgement": "acknowledged",
    "since": "there before the change",
}
_MOST_LISTED = 25


def title(report: Report) -> str:
    revision = report.subject.revision
    return f"{report.subject.name} at {revision[:12]}" if revision else f"{report.subject.name} (working tree)"


def verdict(report: Report) -> str:
    parts = [
        counted(len(report.blockers), "blocker") if report.blockers else "No blocker",
        counted(len(report.limits), "limit") if report.limits else "no limit",
    ]
    if report.command == "graph":
        parts = ["A map only: no rule was run"]
    if report.coverage.skipped:
        parts.append(f"{counted(len(report.coverage.skipped), 'file')} unread")
    if report.suppressed:
        parts.append(f"{len(report.suppressed):,} suppressed")
    return ", ".join(parts)


def is_doubtful(report: Report) -> bool:
    """Whether a report without a blocker should still catch the eye."""
    return bool(report.limits or report.coverage.skipped or warning(report))


def remarks(finding: Finding) -> list[tuple[str, str]]:
    """What follows a finding's evidence, by label."""
    return [*[("Records", ", ".join(finding.records))] * bool(finding.records), *consequences(finding)]


def consequences(finding: Finding) -> list[tuple[str, str]]:
    labelled = {"Withhold": finding.withhold, "Still holds": finding.holds}
    return [(label, sentence(text)) for label, text in labelled.items() if text]


def warning(report: Report) -> str:
    """What must come first, lest a short report be taken for a clean one."""
    languages = report.coverage.other_languages
    if sum(count for _, count in languages) <= report.coverage.python_files:
        return ""
    share = "Most source files were" if report.coverage.python_files else "The code was"
    return f"{share} not analysed: only Python is read, and this has {_by_kind(languages)}."


def examined(report: Report) -> list[str]:
    coverage = report.coverage
    lines = [f"Analysed {counted(coverage.python_files, 'Python file')}, {counted(coverage.python_lines, 'line')}."]
    for noun, results in (("record", report.records), ("quote", report.quotes), ("claim", report.claims)):
        if results:
            lines.append(f"{counted(len(results), noun)}: {_tally(result.status for result in results)}.")
    if report.suppressed:
        lines.append(f"Suppressed: {_tally(SUPPRESSED_BY[each.by] for each in report.suppressed)}.")
    return lines


def not_examined(report: Report) -> list[str]:
    """Everything but the unread files, which each format lists in its own way."""
    coverage = report.coverage
    lines = []
    if coverage.set_aside:
        lines.append(f"Python that the rules do not report on: {_by_kind(coverage.set_aside)}.")
    if coverage.other_languages:
        lines.append(f"Other languages, which are not analysed: {_by_kind(coverage.other_languages)}.")
    return [*lines, *coverage.notes]


def shortened(sentences: Sequence[str]) -> list[str]:
    """A list as a short format shows it."""
    rest = len(sentences) - _MOST_LISTED
    return [*sentences[:_MOST_LISTED], *[f"and {rest:,} more, which the HTML and JSON reports list."] * (rest > 0)]


def gaps_in_brief(report: Report) -> str:
    coverage = report.coverage
    counts = {
        "unread": len(coverage.skipped),
        "of tests, vendored or retired code": sum(count for _, count in coverage.set_aside),
        "in other languages": sum(count for _, count in coverage.other_languages),
    }
    gaps = [f"{counted(count, 'file')} {kind}" for kind, count in counts.items() if count] or ["No file unread"]
    return ", ".join(gaps + [counted(len(coverage.notes), "note")] * bool(coverage.notes))


def _tally(statuses: Iterable[str]) -> str:
    counts = Counter(statuses).most_common()
    return ", ".join(f"{count:,} {'hold' if status == 'holds' and count > 1 else status}" for status, count in counts)


def _by_kind(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{kind} ({counted(count, 'file')})" for kind, count in counts)
