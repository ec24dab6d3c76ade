"""Folders of stored gradings, each read as arms that ran evals."""

import re
from functools import cached_property
from typing import Any

from msgspec import Struct

from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.results.library import JsonFile, own_files, read_json
from harnesscheck.sources.gradings import ARM, Assertion, Place, assertions_of, place_of
from harnesscheck.types.errors import UnreadableError

_BASELINE = re.compile(r"(without|no|old)_skills?$|baseline$")


class Run(Struct, frozen=True, dict=True):
    place: Place
    grading: JsonFile
    assertions: list[Assertion]
    details: JsonFile | None  # its timing or its configuration

    @cached_property
    def passed(self) -> int:
        return sum(each.passed is True for each in self.assertions)

    @cached_property
    def graded(self) -> int:
        return sum(each.passed is not None for each in self.assertions)

    def detail(self, name: str) -> Any:
        return self.details.value.get(name) if self.details and isinstance(self.details.value, dict) else None

    @property
    def tokens(self) -> int | None:
        for names in (["total_tokens"], ["tokens"], ["input_tokens", "output_tokens"]):
            counts = [self.detail(name) for name in names]
            if all(isinstance(count, int | float) and 0 < count < 1e15 for count in counts):
                return int(sum(counts))
        return None


class Experiment(Struct):
    folder: str
    summary: JsonFile | None = None
    arms: dict[str, list[Run]] = {}  # baselines last
    unread: list[Place] = []

    def cells(self, arm: str) -> dict[str, list[Run]]:
        """An arm's runs by eval."""
        found: dict[str, list[Run]] = {}
        for run in self.arms[arm]:
            found.setdefault(run.place.eval, []).append(run)
        return found

    def is_whole(self, arm: str) -> bool:
        return all(place.arm != arm for place in self.unread)

    def rivals(self) -> list[list[str]]:
        """The arms that are compared with each other: those named after the same model, or else all."""
        families: dict[str, list[str]] = {}
        for arm in self.arms:
            named = ARM.fullmatch(arm)
            families.setdefault((named and named["family"]) or "", []).append(arm)
        return [arms for arms in families.values() if len(arms) > 1] or [list(self.arms)] * (len(self.arms) > 1)


@once
def experiments(program: Program) -> list[Experiment]:
    """In the order of their folders' numbers. A run that is stored in two layouts counts once."""
    found: dict[str, Experiment] = {}
    seen: set[Place] = set()
    places = [(place, path) for path in own_files(program, ".json") if (place := place_of(path))]
    for place, path in sorted(places, key=lambda entry: _order(entry[0])):
        experiment = found.setdefault(place.folder, Experiment(place.folder))
        run = _run(program, place, path)
        if not run:
            experiment.unread.append(place)
        elif place not in seen:
            seen.add(place)
            experiment.arms.setdefault(place.arm, []).append(run)
    for experiment in found.values():
        _drop_copies(experiment)
        if (path := f"{experiment.folder}benchmark.json") in program.snapshot:
            experiment.summary = read_json(program, path)
    return list(found.values())


def _order(place: Place) -> tuple[object, ...]:
    def natural(name: str) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)

    return natural(place.folder), bool(_BASELINE.search(place.arm)), place.arm, natural(place.eval), natural(place.run)


def _run(program: Program, place: Place, path: str) -> Run | None:
    grading = read_json(program, path)
    if not grading:
        return None
    try:
        assertions = assertions_of(grading.value)
    except UnreadableError as error:
        program.unread[path] = str(error)
        return None
    beside = (path[: -len("grading.json")] + name for name in ("timing.json", "config.json"))
    details = next((each for each in beside if each in program.snapshot), None)
    return Run(place, grading, assertions, read_json(program, details) if details else None)


def _drop_copies(experiment: Experiment) -> None:
    """The second layout may name an eval where the first numbers it; the grading's content gives the copy away."""
    for arm, runs in experiment.arms.items():
        first: dict[tuple[str, str], Run] = {}
        kept = []
        for run in runs:
            original = first.setdefault((run.place.run, run.grading.text), run)
            if _layout(original) == _layout(run):
                kept.append(run)
        experiment.arms[arm] = kept


def _layout(run: Run) -> tuple[int, bool]:
    return run.grading.path.count("/"), run.place.eval.removeprefix("eval-").isdigit()
