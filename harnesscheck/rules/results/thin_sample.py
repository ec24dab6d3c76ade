"""thin-sample"""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.candidates import BASELINE
from harnesscheck.analyzer.results.experiments import Experiment, experiments
from harnesscheck.analyzer.results.library import RESULTS, pages
from harnesscheck.analyzer.results.summaries import declared_runs
from harnesscheck.rules.registry import rule
from harnesscheck.sources.numbers import RATIO
from harnesscheck.sources.pages import Page
from harnesscheck.types.findings import Finding, limit

_SAYS_ONE_RUN = re.compile(r"\bn ?= ?1\b|\b(one|single|1)[ -](run|trial|sample|seed)\b", re.IGNORECASE)
_GIVES_N = re.compile(
    rf"{_SAYS_ONE_RUN.pattern}|{RATIO}|\bn ?[=:|<]|±|\+/-|std|confidence|arxiv|\bsample size"
    r"|\b(\d[\d,]*k?|two|three|four|five|ten)\W+(\w+\W+){0,2}"
    r"(tasks?|runs?|trials?|seeds?|samples?|examples?|items|evals|questions|problems|instances|cases|episodes)\b",
    re.IGNORECASE,
)
_WITHHOLD = "that the difference would recur in another run."


@rule("thin-sample")
def thin_sample(program: Program) -> Iterator[Finding]:
    """Rates are compared on one run a cell, or with no n given."""
    # A series of experiments shares one protocol, and so one cause.
    series: dict[str, list[Experiment]] = {}
    for experiment in filter(lambda each: _is_silently_single(program, each), experiments(program)):
        series.setdefault(experiment.folder.rstrip("/").rpartition("/")[0], []).append(experiment)
    for *earlier, latest in series.values():
        assert latest.summary
        run = next(iter(latest.arms.values()))[0]
        yield limit(
            "The summary compares pass rates on one run of each eval, and does not say so"
            + (f" (as do {len(earlier)} earlier ones)" if earlier else ""),
            latest.summary.at(("delta",)),
            run.grading.at((), f"the only run of {run.place.eval} for {run.place.arm}"),
            withhold=_WITHHOLD,
        )
    for page in pages(program):
        yield from _rates_without_n(page)


def _is_silently_single(program: Program, experiment: Experiment) -> bool:
    if not experiment.summary or not experiment.rivals() or experiment.unread or declared_runs(experiment):
        return False
    if any(len(runs) > 1 for arm in experiment.arms for runs in experiment.cells(arm).values()):
        return False
    beside = [page.text for page in pages(program) if page.path.rpartition("/")[0] == experiment.folder.rstrip("/")]
    return not any(map(_SAYS_ONE_RUN.search, (experiment.summary.text, *beside)))


def _rates_without_n(page: Page) -> Iterator[Finding]:
    if not RESULTS.search(page.path) or "%" not in page.text or not BASELINE.search(page.text):
        return
    for table in () if _GIVES_N.search(page.text) else page.tables:
        arms = (*table.header.cells, *(row.cells[0] for row in table.rows))
        rates = sum(cell.endswith("%") for row in table.rows for cell in row.cells)
        if rates > 1 and any(map(BASELINE.search, arms)):
            message = "The table compares rates with a baseline, and the page gives no number of items or runs"
            yield limit(message, table.at(table.header), withhold=_WITHHOLD)
            return
