"""unmatched-arms"""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.candidates import BASELINE
from harnesscheck.analyzer.results.experiments import Experiment, experiments
from harnesscheck.analyzer.results.library import tables
from harnesscheck.rules.registry import rule
from harnesscheck.sources.numbers import ratio
from harnesscheck.sources.tables import Table
from harnesscheck.types.findings import Finding, limit

_CONDITIONS = ("dataset", "split", "model", "max_tokens", "max_turns", "max_steps", "budget", "timeout", "attempts")
_SIZE = re.compile(r"^(n|#? ?(tasks|items|examples|evals|samples|instances)|budget|attempts)$", re.IGNORECASE)
_WITHHOLD = "that the difference between the arms is the effect of the change."


@rule("unmatched-arms")
def unmatched_arms(program: Program) -> Iterator[Finding]:
    """A comparison spans different items, datasets or budgets."""
    for experiment in experiments(program):
        for *arms, baseline in experiment.rivals():
            for arm in arms:
                yield from _different_evals(experiment, arm, baseline)
                yield from _different_conditions(experiment, arm, baseline)
    for table in tables(program, BASELINE):
        yield from _different_sizes(table)


def _different_evals(experiment: Experiment, *arms: str) -> Iterator[Finding]:
    """Only a stored summary compares whole arms; without one, a baseline may have been run on a few evals."""
    evals = {arm: {*experiment.cells(arm), *(p.eval for p in experiment.unread if p.arm == arm)} for arm in arms}
    fewer, more = sorted(arms, key=lambda arm: len(evals[arm]))
    alone = [runs[0] for name, runs in experiment.cells(more).items() if name not in evals[fewer]]
    if alone and experiment.summary:
        names = ", ".join(run.place.eval for run in alone[:6]) + (", ..." if alone[6:] else "")
        keys = ("run_summary", fewer) if "run_summary" in experiment.summary.text else (fewer,)
        yield limit(
            f"The summary compares {len(evals[more])} evals of {more} with {len(evals[fewer])} of {fewer}",
            experiment.summary.at(keys, f"{fewer} lacks {names}"),
            alone[0].grading.at((), f"counted for {more} only"),
            withhold=_WITHHOLD,
            holds=f"a comparison on the {len(evals[more] & evals[fewer])} evals that both arms ran.",
        )


def _different_conditions(experiment: Experiment, *arms: str) -> Iterator[Finding]:
    for name in _CONDITIONS:
        first, second = ({str(run.detail(name)): run for run in experiment.arms[arm]} for arm in arms)
        if "None" not in (*first, *second) and first.keys().isdisjoint(second):
            pairs = [next(iter(each.items())) for each in (first, second)]
            yield limit(
                f"{arms[0]} ran with `{name}` {pairs[0][0]} and {arms[1]} with {pairs[1][0]}",
                *(run.details.at((name,), run.place.arm) for _, run in pairs if run.details),
                withhold=_WITHHOLD,
            )


def _different_sizes(table: Table) -> Iterator[Finding]:
    """The arms are the rows, one of which is the baseline, or the columns."""
    rows = [row for row in table.rows if not row.summarises]
    baselines = [row for row in rows if BASELINE.search(row.cells[0])]
    pairs = []
    if len(baselines) == 1:
        pairs = [(row, at, baselines[0], at) for row in rows for at in range(1, len(row.cells)) if row != baselines[0]]
    elif len(columns := table.columns(BASELINE)) == 1:
        pairs = [(row, at, row, columns[0]) for row in rows for at in range(1, len(row.cells)) if at != columns[0]]
    sizes = table.columns(_SIZE) if baselines else []
    for row, column, base_row, base_column in pairs:
        cell, base = row.cells[column], base_row.cells[base_column]
        ours, theirs = ratio(cell), ratio(base)
        counted = column in sizes and cell.isdigit() and base.isdigit() and cell != base
        if counted or (ours and theirs and ours[1] != theirs[1]):
            name = row.cells[0] if baselines else table.header.cells[column]
            yield limit(
                f"The table compares {name} ({cell}) with the baseline ({base}), which was measured on other numbers",
                *dict.fromkeys((table.at(row), table.at(base_row), table.at(table.header))),
                withhold=_WITHHOLD,
            )
            return
