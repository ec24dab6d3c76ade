"""The figures that stored summaries state, each with what the usual formulas give for it."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean, pstdev, stdev
from typing import Any

from msgspec import Struct

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.experiments import Experiment, Run
from harnesscheck.analyzer.results.library import RESULTS, JsonFile, own_files, read_json
from harnesscheck.sources.data import Keys
from harnesscheck.sources.gradings import arm_name, eval_name
from harnesscheck.sources.numbers import as_number, slack
from harnesscheck.types.findings import Evidence

_PASSED = ("passed", "pass_count", "total_passed", "num_passed", "n_passed", "correct", "num_correct", "n_correct")
_TOTAL = ("total", "total_count", "total_assertions", "num_total", "n_total")
_RATE = ("pass_rate", "overall_pass_rate", "accuracy", "success_rate")
_VERDICT = ("passed", "pass", "success", "correct", "is_correct")
_SUMMARY_SIGN = re.compile(rf'"({"|".join(_RATE)})"')

Counts = Sequence[tuple[int, int, int]]  # for each run: passed, graded, and listed, which includes the unexercised


class Figure(Struct, frozen=True):
    file: JsonFile
    keys: Keys
    stated: float
    formulas: Sequence[float]  # the most usual first
    source: tuple[JsonFile, Keys]  # where the rows start
    of: str  # what the rows are
    runs: int

    @property
    def name(self) -> str:
        return ".".join(map(str, self.keys))

    @property
    def fits(self) -> bool:
        """Within the last printed digit, which allows for truncation and for rounding twice."""
        digits = len(f"{self.stated:.10f}".rstrip("0").partition(".")[2])
        is_count = isinstance(self.formulas[0], int)
        step = 0 if is_count else 10.0 ** -max(min(digits, 4), 2 if abs(self.stated) <= 1 else 0)
        return any(abs(self.stated - value) <= max(step * 0.999, slack(self.stated)) for value in self.formulas)

    def rows_at(self, note: str) -> Evidence:
        return self.source[0].at(self.source[1], note)


def experiment_figures(experiment: Experiment) -> Iterator[Figure]:
    summary = experiment.summary
    for arm, runs in experiment.arms.items():
        if summary and experiment.is_whole(arm):
            for keys in ((), ("run_summary",), ("summary",)):
                for key in _object(summary.value, keys):
                    if arm_name(key) == arm:
                        yield from _run_figures(summary, (*keys, key), runs)
            yield from _listed_runs(summary, arm, experiment.cells(arm))
        for run in runs:
            for keys in ((), ("summary",)):
                yield from _run_figures(run.grading, keys, [run])


def declared_runs(experiment: Experiment) -> tuple[int, Evidence] | None:
    for keys in (("metadata",), ()):
        if experiment.summary:
            count = _object(experiment.summary.value, keys).get("runs_per_configuration")
            if isinstance(count, int):
                return count, experiment.summary.at((*keys, "runs_per_configuration"), f"declares {count}")
    return None


def results_figures(program: Program) -> Iterator[Figure]:
    """Those of results files that hold one list of graded rows and a summary of it."""
    for path in own_files(program, ".json"):
        if RESULTS.search(path.rpartition("/")[2]) and (file := read_json(program, path, _SUMMARY_SIGN)):
            lists = [(key, counts) for key, rows in _object(file.value, ()).items() if (counts := _row_counts(rows))]
            for key, counts in lists if len(lists) == 1 else ():
                for keys in ((), ("summary",), ("metrics",)):
                    yield from _figures(file, keys, [counts], (file, (key,)), f"the {counts[2]} rows of `{key}`")


def _row_counts(rows: Any) -> tuple[int, int, int] | None:
    if isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows):
        for name in _VERDICT:
            verdicts = [row.get(name) for row in rows]
            if any(isinstance(each, bool) for each in verdicts) and all(x in (True, False, None) for x in verdicts):
                graded = [row[name] for row in rows if row.get(name) is not None]
                sound = sum(not row.get("error") for row in rows)
                return verdicts.count(True), min(len(graded), sound) or len(graded), len(rows)
    return None


def _listed_runs(summary: JsonFile, arm: str, cells: dict[str, list[Run]]) -> Iterator[Figure]:
    """A summary's copy of each run's counts, in `runs` or in an arm's `evals`."""
    for keys in (("runs",), (arm, "evals")):
        entries = _object(summary.value, keys[:-1]).get(keys[-1])
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            if isinstance(entry, dict) and arm_name(str(entry.get("configuration", keys[0]))) == arm:
                runs = cells.get(eval_name(entry.get("eval_id")), [])
                runs = [run for run in runs if str(entry.get("run_number", run.place.run)) == run.place.run]
                inner = ("result",) if "result" in entry else ()
                yield from _run_figures(summary, (*keys, index, *inner), runs) if len(runs) == 1 else ()


def _run_figures(file: JsonFile, keys: Keys, runs: list[Run]) -> Iterator[Figure]:
    if _object(file.value, keys).keys() & {*_PASSED, *_TOTAL, *_RATE}:
        counts = [(run.passed, run.graded, len(run.assertions)) for run in runs]
        source = runs[0].grading, runs[0].assertions[0].keys if runs[0].assertions else ()
        yield from _figures(file, keys, counts, source, f"the {len(runs)} gradings" if runs[1:] else "the verdicts")


def _figures(file: JsonFile, keys: Keys, counts: Counts, source: tuple[JsonFile, Keys], of: str) -> Iterator[Figure]:
    passed, graded, listed = map(sum, zip(*counts, strict=True))
    rates = [[each[0] / each[part] for each in counts if each[part]] for part in (1, 2)]
    means = [*(passed / whole for whole in (graded, listed) if whole), *(fmean(each) for each in rates if each)]
    rounded = [fmean(round(rate, 2) for rate in each) for each in rates if each]
    spreads = [spread(each) for each in rates if len(each) > 1 for spread in (stdev, pstdev)]
    expected: dict[tuple[str, ...], Sequence[float]] = {(name,): [passed] for name in _PASSED}
    expected |= {(name,): [listed, graded] for name in _TOTAL}
    expected[("failed",)] = [graded - passed, listed - passed]
    for name in _RATE:
        expected[(name,)] = expected[name, "mean"] = [*means, *rounded]
        if len(counts) > 1 and _object(file.value, (*keys, name)).get("stddev"):
            expected[name, "stddev"] = spreads and [*spreads, *(x + d for x in spreads for d in (-0.004, 0.004))]
    for names, formulas in expected.items():
        stated: Any = _object(file.value, (*keys, *names[:-1])).get(names[-1])
        if formulas and (stated := as_number(stated)) is not None:
            scale = 100 if names[0] in _RATE and stated > 1 else 1
            yield Figure(file, (*keys, *names), stated, [value * scale for value in formulas], source, of, len(counts))


def _object(value: Any, keys: Keys) -> dict[str, Any]:
    for key in keys:
        value = value[key] if isinstance(key, int) else value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
