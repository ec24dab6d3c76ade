"""What stored gradings show about the arms of an evaluation, and what the docs promise."""

from dataclasses import dataclass
from typing import Literal

from harnesscheck.types.findings import Evidence


@dataclass(frozen=True, slots=True)
class Arm:
    name: str
    evals: int
    runs: int
    passed: int  # of the assertions exercised in all its runs
    graded: int
    tokens: int | None = None  # the mean of the runs that record it
    token_runs: int = 0  # how many runs record it


@dataclass(frozen=True, slots=True)
class Tally:
    """One assertion in one arm: it passed in `passed` of the `n` runs that exercised it."""

    passed: int
    n: int


@dataclass(frozen=True, slots=True)
class AssertionResult:
    eval: str
    text: str
    outcome: Literal["separates", "passes in all", "fails in all", "same rate", "not exercised"]
    tallies: tuple[Tally, ...]  # in the order of the comparison's arms


@dataclass(frozen=True, slots=True)
class ArmComparison:
    """One folder of gradings. An assertion that fewer than two arms exercised is `not exercised`."""

    path: str
    arms: tuple[Arm, ...]  # baselines last
    assertions: tuple[AssertionResult, ...]  # those that separate the arms first
    summary: str  # the gain and what it cost, in a sentence or two


@dataclass(frozen=True, slots=True)
class Promise:
    """A sentence of the docs. Only a claim can support or refute it; a finding on its subject questions it."""

    text: str
    at: Evidence
    kind: Literal["guarantee", "gain"]
    status: Literal["refuted", "questioned", "supported", "not checked"] = "not checked"
    because: str = ""  # the claim's reason, or the finding's message
    rule: str = ""  # of that finding
