"""What separates the arms of each experiment, and what each arm cost."""

from fractions import Fraction
from statistics import fmean
from typing import Any

from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.results.experiments import Experiment, Run, experiments
from harnesscheck.types.results import Arm, ArmComparison, AssertionResult, Tally

_ORDER = ("separates", "fails in all", "same rate", "not exercised", "passes in all")


@once
def arm_comparisons(program: Program) -> tuple[ArmComparison, ...]:
    """The latest first."""
    return tuple(compare(each, arms) for each in reversed(experiments(program)) for arms in each.rivals())


def compare(experiment: Experiment, names: list[str]) -> ArmComparison:
    verdicts: dict[tuple[str, str], list[list[bool]]] = {}
    for index, name in enumerate(names):
        for run in experiment.arms[name]:
            for each in run.assertions:
                by_arm = verdicts.setdefault((run.place.eval, each.text), [[] for _ in names])
                by_arm[index] += [] if each.passed is None else [each.passed]
    results = [_result(*key, by_arm) for key, by_arm in verdicts.items()]
    results.sort(key=lambda result: _ORDER.index(result.outcome))
    arms = tuple(_arm(name, experiment.arms[name]) for name in names)
    return ArmComparison(
        experiment.folder.rstrip("/") or ".", arms, tuple(results), _summary(experiment, arms, results)
    )


def _result(eval_name: str, text: str, by_arm: list[list[bool]]) -> AssertionResult:
    rates = [Fraction(sum(verdicts), len(verdicts)) for verdicts in by_arm if verdicts]
    outcome: Any = "not exercised"
    if len(rates) > 1:
        same = "passes in all" if rates[0] == 1 else "same rate" if rates[0] else "fails in all"
        outcome = "separates" if len(set(rates)) > 1 else same
    return AssertionResult(eval_name, text, outcome, tuple(Tally(sum(each), len(each)) for each in by_arm))


def _arm(name: str, runs: list[Run]) -> Arm:
    tokens = [count for run in runs if (count := run.tokens)]
    passed, graded = sum(run.passed for run in runs), sum(run.graded for run in runs)
    evals = len({run.place.eval for run in runs})
    return Arm(name, evals, len(runs), passed, graded, round(fmean(tokens)) if tokens else None, len(tokens))


def _summary(experiment: Experiment, arms: tuple[Arm, ...], results: list[AssertionResult]) -> str:
    first, last = arms[0], arms[-1]
    rates = [
        f"{arm.passed} of {arm.graded}" + (f" ({arm.passed / arm.graded:.0%})" if arm.graded else "") for arm in arms
    ]
    cost = "; tokens were not recorded"
    if first.tokens and last.tokens:
        cost = f", on {first.tokens / last.tokens:.1f} times the tokens"
    sizes = sorted({len(runs) for arm in arms for runs in experiment.cells(arm.name).values()})
    n = str(sizes[0]) if len(sizes) == 1 else f"{sizes[0]} to {sizes[-1]}"
    separating = sum(result.outcome == "separates" for result in results)
    unread = f" Gradings that could not be read are left out: {len(experiment.unread)}." if experiment.unread else ""
    return (
        f"{first.name} passes {rates[0]} against {rates[-1]} for {last.name}{cost}. "
        f"{separating} of {len(results)} assertions separate the arms, with n = {n} a cell.{unread}"
    )
