"""Checks one's own repository, under its settings, suppression comments and baseline."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.coverage import require_something_to_analyse
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.workers import analysing
from harnesscheck.api.baseline import Baseline
from harnesscheck.api.claims import ClaimsFile, own_claims
from harnesscheck.api.record_sets import with_drift
from harnesscheck.api.review import review_program
from harnesscheck.reports.text import counted
from harnesscheck.rules.registry import Rule
from harnesscheck.rules.suppression.known import fingerprints, match_known, without_known
from harnesscheck.rules.suppression.policy import Policy
from harnesscheck.sources.baseline import Fingerprint
from harnesscheck.sources.history import before_change
from harnesscheck.sources.settings import read_settings
from harnesscheck.sources.target import Target, open_target
from harnesscheck.types.declared import CLAIMS_FILE
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.report import Report


@analysing()
def check(
    path: Target = ".",
    rev: str | None = None,
    *,
    since: str | None = None,
    baseline: str | os.PathLike[str] | None = None,
    update_baseline: bool = False,
    select: Collection[str] | None = None,
    extra_rules: Iterable[Rule] = (),
    claims: ClaimsFile = None,
    cache: bool = True,
    with_graph: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Reviews the project as `[tool.harnesscheck]` says, and checks its record sets for drift.

    A finding that is in the baseline, or was there before the change that followed `since`, is suppressed and
    counted. `update_baseline` first records the present findings there. `select` replaces the setting of that name.
    """
    with open_target(path, rev) as snapshot:
        require_something_to_analyse(snapshot)
        policy = Policy(read_settings(snapshot), select, extra_rules)
        accepted = Baseline(snapshot, baseline, may_create=update_baseline)
        base = None if since is None else before_change(snapshot, since)
        if unread := [each.reason for each in snapshot.passed_over if each.path == CLAIMS_FILE]:
            raise HarnesscheckError(f"{CLAIMS_FILE} is {unread[0]}, so its claims would go unchecked")
        declared = own_claims(snapshot, claims)
        program = Program(snapshot, cache=cache, progress=progress, include=declared.cited, roles=declared.roles)
        report = review_program(program, policy.rules, declared, with_graph=with_graph)
        report = policy.apply(program, with_drift(report, snapshot, policy.settings.records, cache=cache))
        found = fingerprints(program, report.findings)

        def was_looked_for(entry: Fingerprint) -> bool:
            return entry.rule in policy.ran(program) and entry.path not in program.unread

        notes = []
        if update_baseline:
            accepted.save([*found, *(entry for entry in accepted.entries if not was_looked_for(entry))])
        in_baseline = match_known(program, found, accepted.entries)
        if gone := sum(map(was_looked_for, accepted.entries)) - len(in_baseline):
            notes.append(f"{counted(gone, 'finding')} in the baseline no longer found: prune with `--update-baseline`.")
        at_base = {}
        if base:
            earlier = Program(base, cache=cache, progress=progress, include=declared.cited, roles=declared.roles)
            before = policy.apply(earlier, review_program(earlier, policy.rules)).findings
            at_base = match_known(program, found, fingerprints(earlier, before))
            notes.append(f"Findings that commit {base.subject.revision} already had are suppressed.")

    return replace(without_known(report, in_baseline, at_base), command="check").noting(*notes)
