"""The one result that every command gives and every format shows."""

from dataclasses import dataclass, replace

from harnesscheck.types.claims import Calibration, ClaimResult
from harnesscheck.types.findings import Finding, Level
from harnesscheck.types.graph import Graph
from harnesscheck.types.records import QuoteResult, RecordResult, Verification
from harnesscheck.types.results import ArmComparison, Promise
from harnesscheck.types.suppressed import Suppressed


@dataclass(frozen=True, slots=True)
class Subject:
    """What was read."""

    name: str
    revision: str | None = None  # None for a working tree
    url: str | None = None  # the repository's web address, if it has one
    folder: str = ""  # where the target is in its repository: "" or "sub/folder/"


@dataclass(frozen=True, slots=True, order=True)
class Skipped:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Coverage:
    python_files: int = 0
    python_lines: int = 0
    skipped: tuple[Skipped, ...] = ()  # should have been read and was not: the exit status is never 0
    set_aside: tuple[tuple[str, int], ...] = ()  # Python files not reported on, by kind: tests, vendored
    other_languages: tuple[tuple[str, int], ...] = ()  # source files that are not analysed, by language
    notes: tuple[str, ...] = ()  # anything else that was not resolved or checked, a sentence each


@dataclass(frozen=True, slots=True)
class Report:
    command: str
    subject: Subject
    coverage: Coverage
    findings: tuple[Finding, ...] = ()  # worst first
    records: tuple[RecordResult, ...] = ()
    quotes: tuple[QuoteResult, ...] = ()
    claims: tuple[ClaimResult, ...] = ()
    calibrations: tuple[Calibration, ...] = ()  # of `calibrate`, one for each claim
    verification: Verification | None = None  # of `verify`
    graph: Graph | None = None  # present when the caller asked for the map
    comparisons: tuple[ArmComparison, ...] = ()  # latest first
    promises: tuple[Promise, ...] = ()  # refuted and questioned first
    suppressed: tuple[Suppressed, ...] = ()
    fail_on: Level = Level.BLOCKER  # what the project's settings ask for

    @property
    def blockers(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.level is Level.BLOCKER)

    @property
    def limits(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.level is Level.LIMIT)

    def noting(self, *notes: str) -> "Report":
        """The report with further sentences in its coverage."""
        return replace(self, coverage=replace(self.coverage, notes=(*self.coverage.notes, *notes)))

    def exit_status(self, fail_on: Level | None = None) -> int:
        if self.blockers or ((fail_on or self.fail_on) is Level.LIMIT and self.limits):
            return 1
        return 3 if self.coverage.skipped else 0
