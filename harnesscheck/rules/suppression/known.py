"""Tells new findings from those in a baseline or at an earlier commit."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import replace
from itertools import count

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.statements import statement_at
from harnesscheck.rules.suppression.places import led_by, places
from harnesscheck.sources.baseline import Fingerprint
from harnesscheck.types.findings import Evidence, Finding, Level
from harnesscheck.types.report import Report
from harnesscheck.types.suppressed import Suppressed


def fingerprints(program: Program, findings: Sequence[Finding]) -> list[Fingerprint]:
    """One for each place of each finding."""
    return [_fingerprint(program, finding, step) for finding in findings for step in places(finding)]


def without_known(report: Report, in_baseline: Container[int], at_base: Container[int]) -> Report:
    """Suppresses each finding whose places are all known. They are given as positions among its `fingerprints`."""
    kept, suppressed, positions = [], list(report.suppressed), count()
    for finding in report.findings:
        steps = {next(positions): step for step in places(finding)}
        if new := [step for at, step in steps.items() if at not in in_baseline and at not in at_base]:
            kept.append(led_by(finding, new))
        else:
            suppressed.append(Suppressed(finding, "baseline" if min(steps) in in_baseline else "since"))
    return replace(report, findings=tuple(kept), suppressed=tuple(suppressed))


def match_known(program: Program, found: Sequence[Fingerprint], known: Sequence[Fingerprint]) -> dict[int, int]:
    """Pairs positions in `found` with positions in `known`. One entry covers one place, so a copy is new."""
    lost_file = [old for old in known if old.path not in program.snapshot]
    lost_function = [old for old in known if old.scope and not program.symbol(f"{old.path}::{old.scope}")]
    likenesses: list[tuple[Callable[[Fingerprint], Hashable], Sequence[Fingerprint]]] = [
        (lambda each: (each.path, each.scope, each.code, each.message), known),
        (lambda each: (each.path, each.scope, each.code), known),  # the rule's wording changed
        (lambda each: (each.path, each.scope, each.message), known),  # the statement was edited; the fault stays
        (lambda each: (each.scope, each.code), lost_file),  # the file was renamed
        (lambda each: (each.path, each.code, _unnamed(each)), lost_function),  # the function was renamed
    ]
    pairs: dict[int, int] = {}
    for likeness, entries in likenesses:
        eligible = set(entries)
        taken = set(pairs.values())
        free = defaultdict(list)
        for index, old in enumerate(known):
            if index not in taken and old in eligible:
                free[old.rule, likeness(old)].append(index)
        for index, new in enumerate(found):
            candidates = [] if index in pairs else free[new.rule, likeness(new)]
            # A limit that has become a blocker is new.
            if fitting := [old for old in candidates if known[old].level in (new.level, Level.BLOCKER)]:
                pairs[index] = fitting[0]
                candidates.remove(fitting[0])
    return pairs


def _unnamed(entry: Fingerprint) -> str:
    """The message without the names of its own function and class."""
    own = entry.scope.split(".")
    return re.sub(r"\w+", lambda word: "" if word[0] in own else word[0], entry.message)


def _fingerprint(program: Program, finding: Finding, step: Evidence) -> Fingerprint:
    statement = statement_at(program, step)
    digest = hashlib.sha256(_storable(" ".join(statement.words)).encode()).hexdigest()[:16]
    message = re.sub(r"(?<=\w:)\d+(-\d+)?|(?<=\bline )\d+", "N", _storable(finding.message))
    return Fingerprint(_storable(step.path), statement.scope, finding.rule, finding.level, digest, message)


def _storable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
