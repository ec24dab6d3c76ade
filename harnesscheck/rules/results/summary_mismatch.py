"""summary-mismatch"""

from collections.abc import Iterable, Iterator
from itertools import groupby

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.experiments import Experiment, experiments
from harnesscheck.analyzer.results.summaries import Figure, declared_runs, experiment_figures, results_figures
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, blocker, limit


@rule("summary-mismatch")
def summary_mismatch(program: Program) -> Iterator[Finding]:
    """A stored summary disagrees with the stored rows or runs."""
    for experiment in experiments(program):
        yield from _disagreement(experiment_figures(experiment))
        yield from _missing_runs(experiment)
    for _, figures in groupby(results_figures(program), lambda figure: figure.file.path):
        yield from _disagreement(figures)


def _disagreement(figures: Iterable[Figure]) -> Iterator[Finding]:
    wrong = [figure for figure in figures if not figure.fits]
    # The figures that rest on the most runs come first, and a count before the rate that follows from it.
    wrong.sort(key=lambda figure: (-figure.runs, not isinstance(figure.formulas[0], int)))
    if wrong:
        first = wrong[0]
        yield (limit if all(figure.keys[-1] == "stddev" for figure in wrong) else blocker)(
            f"`{first.name}` is {first.stated:g}, but {_given(first)}",
            *(figure.file.at(figure.keys, _given(figure)) for figure in wrong[:4]),
            first.rows_at(f"the first of {first.of}"),
            withhold="the summary's figures, until it is computed again from what is stored.",
        )


def _given(figure: Figure) -> str:
    return f"{figure.of} give {round(figure.formulas[0], 4):g}"


def _missing_runs(experiment: Experiment) -> Iterator[Finding]:
    if declared := declared_runs(experiment):
        count, where = declared
        cells = [runs for arm in experiment.arms if experiment.is_whole(arm) for runs in experiment.cells(arm).values()]
        if short := [runs for runs in cells if len(runs) < count]:
            fewest = min(short, key=len)
            yield limit(
                f"The summary declares {count} runs for each configuration, "
                f"but {len(short)} of {len(cells)} have fewer stored, as few as {len(fewest)}",
                where,
                fewest[0].grading.at((), f"{fewest[0].place.eval} has {len(fewest)} for {fewest[0].place.arm}"),
                withhold=f"that each figure rests on {count} runs, or that its spread is between repeated runs.",
            )
