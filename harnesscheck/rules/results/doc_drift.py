"""doc-drift"""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.examples import config_drift, example_drift
from harnesscheck.analyzer.results.instructions import command_drift
from harnesscheck.analyzer.results.manual import manual
from harnesscheck.analyzer.results.mentions import Drift, link_drift
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit

_MOST_STEPS = 10


@rule("doc-drift")
def doc_drift(program: Program) -> Iterator[Finding]:
    """A documented command, flag, script, link, config key, keyword or default is not what the source has."""
    # A page's faults of one kind are one finding, which takes in their repeats on other pages.
    first_page: dict[str, str] = {}
    groups: dict[tuple[str, str], list[Drift]] = {}
    for page in manual(program):
        for check in (command_drift, example_drift, config_drift, link_drift):
            for drift in check(program, page):
                groups.setdefault((first_page.setdefault(drift.cause, page.path), drift.kind), []).append(drift)
    return map(_finding, groups.values())


def _finding(drifts: list[Drift]) -> Finding:
    first, causes = drifts[0], len({drift.cause for drift in drifts})
    more = f" ({causes} {first.kind} in all are out of date)" if causes > 1 else ""
    places = {drift.at: replace(drift.at, note=drift.text) for drift in reversed(drifts[:_MOST_STEPS])}
    finding = limit(
        f"The page {first.text}{more}",
        *reversed(places.values()),
        *filter(None, [first.source]),
        withhold="that the harness works as this page says.",
    )
    return replace(finding, subjects=tuple(dict.fromkeys(drift.subject for drift in drifts if drift.subject)))
