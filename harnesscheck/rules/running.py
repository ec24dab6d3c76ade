"""Runs rules, and orders what they find: one finding for one cause, the worst first."""

import traceback
from collections.abc import Iterable
from pathlib import Path

from harnesscheck.analyzer.program import Program
from harnesscheck.rules.registry import Rule
from harnesscheck.types.findings import Finding, Level

# By consequence: a gate that lets things through, then a score that misleads, then wiring. Other rules follow.
_RANKED = (
    *("fail-open", "split-leak", "vacuous-pass", "unverified-score", "guard-bypass", "ignored-verdict"),
    *("dropped-denominator", "unforwarded-setting", "error-as-score", "non-finite", "loose-match", "stale-result"),
    *("wrong-value", "broken-handoff", "broken-call", "unseeded-split", "dead-setting"),
)


def run_rules(program: Program, rules: Iterable[Rule]) -> list[Finding]:
    chosen = list(rules)
    findings: list[Finding] = []
    for done, each in enumerate(chosen):
        if program.progress:
            program.progress("Checking", done, len(chosen))
        findings += _run(program, each)
    return _one_for_each_cause(sorted(findings, key=rank))


def rank(finding: Finding) -> tuple[object, ...]:
    position = _RANKED.index(finding.rule) if finding.rule in _RANKED else len(_RANKED)
    where = [(step.path, step.line) for step in finding.evidence]
    return finding.level is not Level.BLOCKER, position, finding.rule, where, finding.message


def _run(program: Program, rule: Rule) -> list[Finding]:
    try:
        return rule.run(program)
    except Exception as error:  # the other rules' results still stand, and the coverage owns up to this one
        frame = traceback.extract_tb(error.__traceback__)[-1]
        program.unread[f"rule:{rule.id}"] = f"the rule crashed: {error!r} ({Path(frame.filename).name}:{frame.lineno})"
        return []


def _one_for_each_cause(findings: list[Finding]) -> list[Finding]:
    """Two code rules that begin at the same lines have found the same fault."""
    first: dict[tuple[str, int, int], str] = {}
    kept = []
    for finding in dict.fromkeys(findings):
        if finding.rule in _RANKED:
            start = finding.evidence[0]
            if first.setdefault((start.path, start.line, start.end_line), finding.rule) != finding.rule:
                continue
        kept.append(finding)
    return kept
