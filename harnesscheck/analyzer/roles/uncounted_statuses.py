"""Statuses that count as neither a pass nor a failure."""

from collections.abc import Iterator

from harnesscheck.analyzer.flow.what_if import what_if
from harnesscheck.analyzer.outcomes import Outcome, decides, passes
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.vacuity import Vacuity, is_final_verdict
from harnesscheck.analyzer.spelling import place
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.verdicts import polarity, word_verdict
from harnesscheck.analyzer.vocabulary.verdicts import FAILURE_COUNTS
from harnesscheck.analyzer.vocabulary.words import mentions

_FAILURES = FAILURE_COUNTS | {"failure"}


def statuses_in_neither_list(program: Program) -> Iterator[Vacuity]:
    """Items are sorted into passes and failures with no `else`, and having no failures is a pass."""
    names = program.names_with("bind", _FAILURES)
    for scope in program.scopes_with("bind", *names) if names else ():
        for arm in scope.conditions:
            failures = _failures_recorded(arm)
            if failures is None or not _is_one_of_two_statuses(arm):
                continue
            if outcome := _pass_with_none(program, failures):
                steps = [arm.at("any other status is neither a pass nor a failure"), *outcome.evidence()]
                yield Vacuity(scope, "a status is in neither list", outcome.says, steps)


def _pass_with_none(program: Program, failures: Value) -> Outcome | None:
    final = failures.scope.find("merge", failures.name)[-1:]
    found = passes(program, what_if(program, final[0], () if failures.op == "update" else 0)) if final else []
    stated = (each for each in found if polarity(each.name) is not False and not each.skipped)
    return next((each for each in stated if decides(program, each) or is_final_verdict(program, each)), None)


def _failures_recorded(arm: Condition) -> Value | None:
    if arm.kind != "if" or _status_compared(arm) is None:
        return None
    changes = (each for each in arm.body if each.op in ("update", "bind") and each.when is arm)
    return next((each for each in changes if mentions(each.name, _FAILURES)), None)


def _status_compared(arm: Condition) -> Value | None:
    """The `status` of `status == "FAILED"` or `status in (...)`."""
    test = arm.test
    return test.args[0] if test and test.op == "compare" and test.name in ("==", "in") else None


def _is_one_of_two_statuses(failing: Condition) -> bool:
    """It is the last arm of a chain whose earlier arm takes the passes."""
    earlier = failing.parent
    if earlier is None or earlier.kind != "unless" or earlier.test is None or _has_an_else(failing):
        return False
    first, second = _status_compared(earlier), _status_compared(failing)
    if first is None or second is None or place(first) != place(second):
        return False
    return any(word_verdict(each.name) for each in earlier.test.args[1].ancestors())


def _has_an_else(arm: Condition) -> bool:
    return arm.twin is not None and any(each.op != "merge" for each in arm.twin.body)
