"""Reviews someone else's harness."""

from collections.abc import Iterable
from dataclasses import replace

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.coverage import coverage_of, require_something_to_analyse
from harnesscheck.analyzer.excerpts import with_excerpts
from harnesscheck.analyzer.graph import graph_of
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.comparison import arm_comparisons
from harnesscheck.analyzer.results.promises import with_promises
from harnesscheck.analyzer.workers import analysing
from harnesscheck.rules.registry import Rule, built_in
from harnesscheck.rules.running import run_rules
from harnesscheck.sources.target import Target, open_target
from harnesscheck.types.report import Report


def review(
    path: Target,
    rev: str | None = None,
    *,
    rules: Iterable[Rule] | None = None,
    cache: bool = True,
    with_graph: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Runs every rule on a directory, a git repository or a git URL. The target's own settings have no force."""
    with open_target(path, rev) as snapshot:
        require_something_to_analyse(snapshot)
        return review_program(Program(snapshot, cache=cache, progress=progress), rules, with_graph=with_graph)


def review_program(program: Program, rules: Iterable[Rule] | None = None, *, with_graph: bool = False) -> Report:
    with analysing():
        found = run_rules(program, built_in().values() if rules is None else rules)
        findings = tuple(replace(each, evidence=with_excerpts(program, each.evidence)) for each in found)
        graph = graph_of(program) if with_graph else None
        comparisons = arm_comparisons(program)
        report = Report("review", program.snapshot.subject, coverage_of(program), findings, graph=graph)
        return with_promises(program, replace(report, comparisons=comparisons))
