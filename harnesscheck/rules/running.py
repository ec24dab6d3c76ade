"""Runs rules, and orders what they find: one finding for one cause, the worst first."""

import os
import traceback
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.workers import from_both_ends, worker_count
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import Rule
from harnesscheck.types.findings import Finding, Level

# By consequence: a gate that lets things through, then a score that misleads, then wiring. Other rules follow.
_RANKED = (
    *("fail-open", "split-leak", "vacuous-pass", "unverified-score", "guard-bypass", "ignored-verdict"),
    *("dropped-denominator", "unforwarded-setting", "error-as-score", "non-finite", "loose-match", "stale-result"),
    *("wrong-value", "broken-handoff", "broken-call", "unseeded-split", "dead-setting"),
)
# Rules that ask the same questions are neighbours here, so that two processes repeat little of each other's work.
# A rule that is not listed runs first, in this process.
_BY_QUESTION = (
    *("broken-handoff", "unverified-score", "split-leak", "stale-result", "unseeded-split", "dropped-denominator"),
    *("error-as-score", "loose-match", "non-finite", "wrong-value", "guard-bypass", "ignored-verdict", "vacuous-pass"),
    *("fail-open", "unforwarded-setting", "dead-setting", "broken-call"),
)
_LINES_WORTH_A_FORK = 15_000


def run_rules(program: Program, rules: Iterable[Rule], meanwhile: Callable[[], object] = tuple) -> list[Finding]:
    """`meanwhile` is other work for this process, which a second one need not wait for."""
    chosen = sorted(rules, key=lambda each: _BY_QUESTION.index(each.id) if each.id in _BY_QUESTION else -1)
    own, here = sum(each.id not in _BY_QUESTION for each in chosen), os.getpid()

    def run(rule: Rule) -> tuple[list[Finding], dict[str, str], set[str]]:
        if program.progress and os.getpid() == here:
            program.progress("Checking", chosen.index(rule), len(chosen))
        return _run(program, rule), program.unread, program.cut_short

    def run_own() -> list[tuple[list[Finding], dict[str, str], set[str]]]:
        meanwhile()
        return [run(each) for each in chosen[:own]]

    forks = worker_count() > 1 and sum(module.lines for module in program.modules) > _LINES_WORTH_A_FORK
    findings: list[Finding] = []
    for found, unread, cut_short in from_both_ends(run, chosen[own:], run_own, forks=forks):
        findings += found
        program.unread.update(unread)
        program.cut_short.update(cut_short)
    return _one_for_each_cause(sorted(findings, key=_rank), {each.id for each in chosen if each.is_about_code})


def _rank(finding: Finding) -> tuple[object, ...]:
    position = _RANKED.index(finding.rule) if finding.rule in _RANKED else len(_RANKED)
    where = [(step.path, step.line) for step in finding.evidence]
    return finding.level is not Level.BLOCKER, position, finding.rule, where, finding.message


def _run(program: Program, rule: Rule) -> list[Finding]:
    try:
        found = rule.run(program)
        return _without_snapshots(program, found) if rule.is_about_code else found
    except Exception as error:  # the other rules' results still stand, and the coverage owns up to this one
        frame = traceback.extract_tb(error.__traceback__)[-1]
        program.unread[f"rule:{rule.id}"] = f"the rule crashed: {error!r} ({Path(frame.filename).name}:{frame.lineno})"
        return []


def _without_snapshots(program: Program, findings: list[Finding]) -> list[Finding]:
    """A harness that stores a copy of its code with every run has each fault once."""

    starts = Counter((each.evidence[0].path, each.evidence[0].line) for each in findings)

    def cause(finding: Finding) -> object:
        start = finding.evidence[0]
        is_alone = starts[start.path, start.line] == 1 and start.path in program.snapshot
        return (program.snapshot.blob_id(start.path), start.line) if is_alone else finding

    return list(merge_copies(sorted(findings, key=lambda each: each.evidence[0].path.count("/")), cause))


def _one_for_each_cause(findings: list[Finding], code_rules: set[str]) -> list[Finding]:
    """Two code rules that begin at the same lines have found the same fault."""
    first: dict[tuple[str, int, int], str] = {}
    kept = []
    for finding in dict.fromkeys(findings):
        if finding.rule in code_rules:
            start = finding.evidence[0]
            if first.setdefault((start.path, start.line, start.end_line), finding.rule) != finding.rule:
                continue
        kept.append(finding)
    return kept
