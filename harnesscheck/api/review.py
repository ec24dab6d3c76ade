"""Reviews someone else's harness."""

from collections.abc import Iterable

from harnesscheck.analyzer.program import Program
from harnesscheck.rules.registry import Rule, built_in
from harnesscheck.sources.target import Target, open_target
from harnesscheck.types.report import Coverage, Report, Skipped


def review(path: Target, rev: str | None = None, *, rules: Iterable[Rule] | None = None, cache: bool = True) -> Report:
    """Runs every rule on a directory, a git repository or a git URL. The target's own settings have no force."""
    with open_target(path, rev) as snapshot:
        return review_program(Program(snapshot, cache=cache), rules)


def review_program(program: Program, rules: Iterable[Rule] | None = None) -> Report:
    chosen = built_in().values() if rules is None else rules
    findings = tuple(finding for each in chosen for finding in each.run(program))
    skipped = tuple(Skipped(*entry) for entry in sorted(program.unread.items()))
    return Report("review", program.snapshot.subject, Coverage(skipped=skipped), findings)
