"""A project's settings and suppression comments, as they bear on a report."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from harnesscheck.analyzer.coverage import other_language
from harnesscheck.analyzer.program import Program
from harnesscheck.rules.pages import page_files
from harnesscheck.rules.registry import Rule, built_in
from harnesscheck.rules.selection import require_known
from harnesscheck.rules.suppression import stale_suppression
from harnesscheck.rules.suppression.places import places
from harnesscheck.sources.settings import WHERE, Settings
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.report import Report
from harnesscheck.types.suppressed import Suppressed


class Policy:
    def __init__(self, settings: Settings, select: Collection[str] | None, extra_rules: Iterable[Rule]) -> None:
        self.settings = settings
        self._excluded = settings.excluder()
        available = built_in() | {rule.id: rule for rule in extra_rules}
        self._known = {*available, *page_files()}
        require_known(select or (), self._known)
        try:
            require_known((*(settings.select or ()), *settings.ignore), self._known)
        except HarnesscheckError as error:
            raise HarnesscheckError(f"{WHERE}: {error}") from error
        chosen = settings.select if select is None else select
        # Records and claims are checked because the project has them, so only `ignore` turns their rules off.
        unselected = set() if chosen is None else available.keys() - chosen
        self.rules_off = {*unselected, *settings.ignore} - {*(select or ())}
        self.rules = [rule for rule in available.values() if rule.id not in self.rules_off]

    def ran(self, program: Program) -> set[str]:
        """The rules whose silence means something: not those that are off, nor any that crashed."""
        return {rule for rule in self._known - self.rules_off if f"rule:{rule}" not in program.unread}

    def _excuses(self, program: Program, unread: str) -> bool:
        if unread == "./":  # stands for all the code, when none of it is Python
            foreign = [path for path in program.snapshot.paths if other_language(path)]
            return bool(foreign) and all(map(self._excluded, foreign))
        return not unread.startswith("rule:") and self._excluded(unread)

    def apply(self, program: Program, report: Report) -> Report:
        """Moves what the project has silenced from the findings to the suppressed."""
        stale = stale_suppression.stale_suppressions(program, report.findings, self.ran(program), self._known)
        kept, suppressed = [], list(report.suppressed)
        for finding in (*report.findings, *stale):
            if finding.rule in self.rules_off:
                continue
            live = [place for place in places(finding) if not self._excluded(place.path)]
            comments = [stale_suppression.comment_for(program, finding, place) for place in live]
            if not live:
                suppressed.append(Suppressed(finding, "exclude"))
            elif comments[0] and all(comments):
                suppressed.append(Suppressed(finding, "comment", comments[0].reason))
            else:
                kept.append(finding)
        coverage = report.coverage
        notes = [f"Rules turned off: {', '.join(sorted(self.rules_off))}."] if self.rules_off else []
        unread = tuple(each for each in coverage.skipped if not self._excuses(program, each.path))
        if excused := len(coverage.skipped) - len(unread):
            notes.append(f"Unread files in excluded paths, which do not affect the exit status: {excused:,}.")
        coverage = replace(coverage, skipped=unread, notes=(*coverage.notes, *notes))
        return replace(
            report, findings=tuple(kept), suppressed=tuple(suppressed), coverage=coverage, fail_on=self.settings.fail_on
        )
