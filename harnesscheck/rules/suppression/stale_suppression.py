"""Applies suppression comments, and reports those that do nothing."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.statements import statement_at
from harnesscheck.rules.suppression.places import places
from harnesscheck.sources.comments import Suppression, may_have_comments, suppressions_in
from harnesscheck.sources.layout import standing
from harnesscheck.types.findings import Evidence, Finding, limit
from harnesscheck.types.suggestions import did_you_mean

RULE = "stale-suppression"


@once
def suppressions(program: Program) -> list[Suppression]:
    commented = filter(may_have_comments, program.snapshot.paths)
    paths = [path for path in commented if standing(path) == "own" or path in program.code.admitted]
    return [comment for path in paths for comment in suppressions_in(program.snapshot, path)]


def comment_for(program: Program, finding: Finding, place: Evidence) -> Suppression | None:
    """The comment that names the rule and gives a reason, on or above a place or a step that follows from it.

    Only steps in the place's own function count: one at a shared consumer would silence faults not yet written.
    """
    onward = [step for step in finding.evidence if step.path == place.path and step not in places(finding)]
    for comment in suppressions(program):
        if comment.path == place.path and finding.rule in comment.rules and comment.reason:
            for step in (place, *onward):
                statement = statement_at(program, step)
                covered = min(statement.line, step.line) <= comment.target <= max(statement.end_line, step.end_line)
                if covered and statement.scope == statement_at(program, place).scope:
                    return comment
    return None


def stale_suppressions(
    program: Program, findings: Sequence[Finding], ran: Collection[str], known: Collection[str]
) -> Iterator[Finding]:
    """Nothing is said of a rule that did not run, or of a file that was not read."""
    used = {(comment_for(program, each, place), each.rule) for each in findings for place in places(each)}
    for comment in suppressions(program):
        if comment.path in program.unread:
            continue
        idle = [rule for rule in comment.rules if rule in ran and (comment, rule) not in used]
        unknown = [rule for rule in comment.rules if rule not in known]
        if not (comment.rules and comment.reason):
            problem = "needs a rule and a reason: write `harnesscheck: ignore[RULE] why it is safe`"
        elif unknown:
            problem = f"names `{unknown[0]}`, which is not a rule.{did_you_mean(unknown[0], known)}".rstrip(".")
        elif idle:
            problem = f"is stale: `{idle[0]}` reports nothing here"
        else:
            continue
        step = Evidence(comment.path, comment.line, comment.line, excerpt=comment.text)
        yield replace(limit(f"This suppression {problem}", step), rule=RULE)
