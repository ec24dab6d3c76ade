"""Passes and full marks that are given for a total of zero."""

from collections.abc import Iterator
from itertools import takewhile

from harnesscheck.analyzer.effects import is_announcement
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import what_if_taken, what_if_test
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.outcomes import Outcome, decides, passes
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.emptiness import is_never_empty, population, why_empty
from harnesscheck.analyzer.roles.scores import score_reached
from harnesscheck.analyzer.roles.vacuity import Vacuity, is_evidence, is_one_part
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.verdicts import polarity
from harnesscheck.analyzer.vocabulary.scores import SCORE, SUCCESS, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import CHECKLIST, FAILURE_COUNTS, OBSERVED, RUN_COUNTS
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms


def full_marks(program: Program) -> Iterator[Vacuity]:
    """`passed / total if total else 1.0`, and `1 - failed / max(total, 1)`."""
    for ratio in program.find("binary", "/"):
        counted, divisor = ratio.args
        total = _total(divisor)
        marks = _marks_instead(program, ratio, total) if total is population(divisor) else _complement(ratio)
        if marks is None or is_never_empty(total):
            continue
        cause = why_empty(program, total)
        why = cause.why if cause else None
        successes = any(mentions(name_of(each), SUCCESS) for each in (counted, population(counted)))
        was_lost = (why in ("failure", "listing") or _skips_unmarked(total)) and (
            is_score_name(ratio.scope.name) or score_reached(program, marks)
        )
        # The mean of some scores may be an error rate, of which 1 is the worst.
        is_share = successes or not is_score_name(name_of(total))
        if why != "never" and (was_lost or (is_share and _counts_what_ran(total))):
            steps = [marks.at("full marks for nothing"), ratio.at("otherwise it is this share")]
            when = f"`{spell(total)}` is {'zero' if total.bare.op == 'binary' else 'empty'}"
            yield Vacuity(ratio.scope, when, f"it scores {marks.const}", [*steps, *([cause.place] if cause else [])])


def _skips_unmarked(total: Value) -> bool:
    """A running total that leaves out each item whose mark is None, or that raises."""
    additions = [each for each in total.scope.find("bind", total.name) if each.args[0].name == "+"]
    arms = (arm for each in additions for arm in takewhile(lambda arm: arm.kind != "for", each.conditions))
    return total.op == "merge" and any(
        arm.kind in ("try", "succeeded")
        or (
            arm.test is not None
            and arm.test.name in ("is", "is not")
            and arm.test.args[0].bare.op == "call"
            and not arm.test.args[0].bare.lookup
        )
        for arm in arms
    )


def _total(divisor: Value) -> Value:
    """What is counted, behind any `max(total, 1)` or `total or 1`."""
    bare = divisor.bare
    options = bare.positional if bare.op == "call" and bare.name == "max" else bare.args if bare.op == "or" else ()
    counts = [each for each in options if each.op != "const"]
    return population(counts[0] if len(counts) == 1 else divisor)


def _complement(ratio: Value) -> Value | None:
    """The 1 of `1 - ratio`."""
    differences = (user for user in ratio.users if user.op == "binary" and user.name == "-")
    return next((each.args[0] for each in differences if each.args[0].const == 1), None)


def _marks_instead(program: Program, ratio: Value, total: Value) -> Value | None:
    """The 1 or 100 that takes the ratio's place when the total is zero."""
    for guard in ratio.conditions:
        if guard.twin and guard.test and place(_measured(guard.test)) == place(total):
            marks = next((each for each in guard.twin.body if each.when is guard.twin and _is_top(each)), None)
            if marks is None:
                return None
            scenario = Scenario(program, ratio.scope)
            scenario.assume(total, 0 if total is ratio.args[1] else ())
            return marks if scenario.reached(marks.when) is not False and scenario.holds(guard) is False else None
    return None


def _measured(test: Value) -> Value:
    """The `items` of `not items` or of `len(items) == 0`."""
    return population(test.args[0] if test.op in ("not", "compare") else test)


def _is_top(value: Value) -> bool:
    if value.op != "const" or type(value.const) not in (int, float) or value.const not in (1, 100):
        return False
    return any(user.op in ("return", "bind", "choice", "dict", "setitem") or user.name == "max" for user in value.users)


def _counts_what_ran(total: Value) -> bool:
    """A total of passes and failures, or of checks. A total of what the task asks for may fairly be zero."""
    parts = [population(each) for each in total.bare.args] if total.bare.op == "binary" else []
    return is_evidence(total) or any(polarity(name_of(each)) is False for each in parts)


def early_passes(program: Program) -> Iterator[Vacuity]:
    """`if not results: return True`, in silence."""
    holding: set[object] = set()
    for op in ("bind", "param", "attr"):
        if names := [name for name in program.names(op) if last_word(name) in CHECKLIST | OBSERVED]:
            holding.update(program.scopes_with(op, *names))
    for scope in (each for each in program.scopes if each in holding):
        for arm in filter(_leaves_on_no_evidence, scope.conditions):
            assert arm.test
            items = _measured(arm.test)
            found = passes(program, what_if_taken(program, arm))
            outcome = next(
                (each for each in found if each.effect.cause is None and _claims_a_pass(program, each)), None
            )
            cause = why_empty(program, items) if outcome else None
            if outcome and not (cause and cause.why == "never") and not is_one_part(items, outcome, cause):
                steps = [arm.at("there is nothing to check"), *outcome.evidence(), *([cause.place] if cause else [])]
                yield Vacuity(scope, f"`{spell(items)}` is empty", outcome.says, steps)


def _leaves_on_no_evidence(arm: Condition) -> bool:
    if arm.kind != "if" or arm.ending != "return" or arm.test is None or not _is_zero_test(arm.test):
        return False
    return last_word(name_of(_measured(arm.test))) in CHECKLIST | OBSERVED and not any(map(is_announcement, arm.body))


def _is_zero_test(test: Value) -> bool:
    return test.op == "not" or (test.op == "compare" and test.name == "==" and test.args[1].const == 0)


def _claims_a_pass(program: Program, outcome: Outcome) -> bool:
    if outcome.skipped or outcome.effect.result == ():
        return False
    return decides(program, outcome) or mentions(outcome.name, SUCCESS | SCORE | {"ok", "exit"})


def empty_reports(program: Program) -> Iterator[Vacuity]:
    """`failed == 0` or `passed == total`, of counts read from a report, with no test that anything ran."""
    keys = [name for name in program.names("const") if len(name) < _LONGEST_KEY and mentions(name, _COUNTS)]
    counting = [*(program.scopes_with("const", *keys) if keys else ()), *program.scopes_with("attr", *_COUNTS)]
    for scope in dict.fromkeys(
        [*counting, *program.scopes_with("call", "wasSuccessful"), *program.scopes_with("attr", *EXIT_STATUS_FIELDS)]
    ):
        tests = [
            *filter(_holds_of_an_empty_report, scope.find("compare", "==", "not in")),
            *scope.find("call", "wasSuccessful"),
        ]
        unasked = [test for test in tests if not _asks_whether_it_ran(test)]
        for test in (*unasked, *filter(_accepts_no_tests, scope.find("compare", "in"))):
            found = passes(program, what_if_test(program, _whole_test(test), True))
            if outcome := next((each for each in found if _claims_a_pass(program, each)), None):
                steps = [test.at("this holds when nothing ran"), *outcome.evidence()]
                yield Vacuity(scope, "the report counts no tests", outcome.says, steps)


_LONGEST_KEY = 40
_LOGS = terms("log logs output stdout stderr")
_COUNTS = FAILURE_COUNTS | {"total"}
_READS_A_COUNT = ("int", "len", "findall", "count", "get", "group", "search")


def _accepts_no_tests(test: Value) -> bool:
    """`returncode in (0, 5)`: pytest exits with 5 when it collects nothing."""
    status, accepted = test.args
    return status.name in EXIT_STATUS_FIELDS and [each.const for each in accepted.args] == [0, 5]


def _whole_test(test: Value) -> Value:
    """All of `failures == 0 and errors == 0`."""
    for both in (user for user in test.users if user.op == "and"):
        if all(each.name == "not in" or (each.name == "==" and each.args[1].const == 0) for each in both.args):
            return both
    return test


def _holds_of_an_empty_report(test: Value) -> bool:
    left, right = test.args
    if test.name == "not in":
        is_log = any(mentions(name_of(each), _LOGS) for each in (right, *right.args[:1]))
        return left.op == "const" and mentions(left.name, FAILURE_COUNTS) and is_log
    if right.op == "const":
        return right.const == 0 and any(mentions(key, FAILURE_COUNTS) for key in _keys_read(left))
    if left.op == right.op == "attr" and place(left.args[0]) == place(right.args[0]):
        return mentions(left.name, SUCCESS) and mentions(right.name, RUN_COUNTS - SUCCESS)
    is_passes = any(mentions(key, SUCCESS) for key in _keys_read(left))
    return is_passes and any(mentions(key, RUN_COUNTS) for key in _keys_read(right))


def _keys_read(count: Value, depth: int = 4) -> list[str]:
    """The keys or patterns by which a number is taken from a report."""
    keys = []
    for value in count.alternatives() if depth else ():
        if value.op == "binary" or (value.op == "call" and value.name in _READS_A_COUNT):
            keys += [key for operand in value.args for key in _keys_read(operand, depth - 1)]
        elif value.op in ("item", "const") or (value.op == "attr" and _is_a_test_report(value.args[0])):
            keys.append(value.name)
    return keys


def _is_a_test_report(owner: Value) -> bool:
    name = owner.scope.owner.name if owner.is_self and owner.scope.owner else name_of(owner)
    return mentions(name, _TESTS)


_TESTS = terms("test tests pytest junit suite")


def _asks_whether_it_ran(test: Value) -> bool:
    """Whether its scope has another test, of how many ran or of how the process ended."""
    scope = test.scope
    tested = [each.args[0] for op in ("test", "not") for each in scope.find(op)]
    tested += [side for op in ("compare", "and") for each in scope.find(op) if each is not test for side in each.args]
    names = (name_of(population(each)) for each in tested if each.bare is not test)
    sought = (part.name for each in tested for part in (each, *each.bare.args) if part.op == "const")
    return any(mentions(name, RUN_COUNTS | SUCCESS) or name in EXIT_STATUS_FIELDS for name in (*names, *sought))
