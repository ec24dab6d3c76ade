"""Reviews someone else's harness."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.coverage import coverage_of, require_something_to_analyse
from harnesscheck.analyzer.excerpts import with_excerpts
from harnesscheck.analyzer.graph import graph_of
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.comparison import arm_comparisons
from harnesscheck.analyzer.results.library import our_reports
from harnesscheck.analyzer.results.promises import with_promises
from harnesscheck.analyzer.workers import analysing
from harnesscheck.api.claims import ClaimsFile, given_claims, with_claims
from harnesscheck.reports.text import counted
from harnesscheck.rules.registry import Rule, built_in
from harnesscheck.rules.running import run_rules
from harnesscheck.rules.suppression.without_force import without_force
from harnesscheck.sources.target import Target, open_target
from harnesscheck.types.declared import Declared
from harnesscheck.types.report import Report


@analysing()
def review(
    path: Target,
    rev: str | None = None,
    *,
    rules: Iterable[Rule] | None = None,
    claims: ClaimsFile = None,
    cache: bool = True,
    with_graph: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Runs every rule on a directory, a git repository or a git URL. The target's own settings have no force."""
    with open_target(path, rev) as snapshot:
        require_something_to_analyse(snapshot)
        declared = given_claims(claims)
        program = Program(snapshot, cache=cache, progress=progress, include=declared.cited, roles=declared.roles)
        return review_program(program, rules, declared, with_graph=with_graph).noting(*without_force(program))


def review_program(
    program: Program,
    rules: Iterable[Rule] | None = None,
    declared: Declared | None = None,
    *,
    with_graph: bool = False,
    meanwhile: Callable[[], object] = tuple,
) -> Report:
    chosen = list(built_in().values() if rules is None else rules)
    found = run_rules(program, chosen, lambda: (with_graph and graph_of(program), meanwhile()))
    findings = tuple(replace(each, evidence=with_excerpts(program, each.evidence)) for each in found)
    graph = graph_of(program) if with_graph else None
    comparisons = arm_comparisons(program)
    report = Report("review", program.snapshot.subject, coverage_of(program, mapped=with_graph), findings, graph=graph)
    if lookalikes := our_reports(program):
        note = f"{counted(len(lookalikes), 'page')} with the heading of our own report went unchecked: "
        report = report.noting(note + ", ".join(f"`{path}`" for path in lookalikes) + ".")
    if declared:
        report = with_claims(program, report, declared, {each.id for each in chosen})
    return with_promises(program, replace(report, comparisons=comparisons))
