"""Passes and full marks that are given for a total of zero."""

from collections.abc import Iterator
from itertools import takewhile

from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import what_if_taken
from harnesscheck.analyzer.outcomes import passes
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.emptiness import is_never_empty, population, why_empty
from harnesscheck.analyzer.roles.scores import score_reached
from harnesscheck.analyzer.roles.vacuity import Vacuity, is_evidence, is_final_verdict, is_run_or_suite, may_be_empty
from harnesscheck.analyzer.spelling import name_of, names_given, place, spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.verdicts import is_scorer, polarity
from harnesscheck.analyzer.vocabulary.scores import SUCCESS, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import GUARD, OBSERVED, ONE_BY_CONVENTION, SUITE
from harnesscheck.analyzer.vocabulary.words import last_word, mentions


def full_marks(program: Program) -> Iterator[Vacuity]:
    """`passed / total if total else 1.0`, and `1 - failed / max(total, 1)`."""
    for ratio in program.find("binary", "/"):
        divisor = ratio.args[1]
        total = _total(divisor)
        marks = _marks_instead(program, ratio, total) if total is population(divisor) else _complement(ratio)
        if marks is None or is_never_empty(total):
            continue
        if any(last_word(name) in ONE_BY_CONVENTION for each in (marks, *marks.users) for name in names_given(each)):
            continue
        cause = why_empty(program, total)
        was_lost = cause.why in ("failure", "dropped") if cause else _skips_unmarked(total)
        is_a_mark = is_scorer(ratio.scope) or is_score_name(ratio.scope.name)
        is_a_pass_rate = is_a_mark and cause is None and _is_the_share_passed(ratio, total)
        if is_a_pass_rate or (was_lost and (is_a_mark or score_reached(program, marks))):
            steps = [marks.at("full marks for nothing"), ratio.at("otherwise it is this share")]
            when = f"`{spell(total)}` is {'zero' if total.bare.op == 'binary' else 'empty'}"
            yield Vacuity(ratio.scope, when, f"it scores {marks.const}", [*steps, *([cause.place] if cause else [])])


def _is_the_share_passed(ratio: Value, total: Value) -> bool:
    """Passes, out of the checks or out of passes and failures. A total of what a task asks for may fairly be zero."""
    parts = [population(each) for each in total.bare.args] if total.bare.name == "+" else []
    if any(polarity(name_of(each)) is False and not each.lookup for each in parts):
        return polarity(name_of(population(ratio.args[0]))) is not False
    counts_passes = any(mentions(name_of(each), SUCCESS) for each in ratio.args[0].ancestors())
    return counts_passes and (is_evidence(total) or (total.op == "param" and total.name == "total"))


def early_passes(program: Program) -> Iterator[Vacuity]:
    """`if not results: return True`, in a gate that says nothing of it."""
    nouns = OBSERVED | SUITE
    names = [name for op in ("bind", "param") for name in program.names_with(op, nouns) if last_word(name) in nouns]
    holding = (scope for op in ("bind", "param") if names for scope in program.scopes_with(op, *names))
    for scope in dict.fromkeys(holding):
        if not (mentions(scope.name, GUARD) or polarity(scope.name)):
            continue
        for arm in scope.conditions:
            if (items := _missed_in_silence(arm)) is None:
                continue
            found = (each for each in passes(program, what_if_taken(program, arm)) if each.verdict is True)
            outcome = next((each for each in found if each.effect.value.when is arm), None)
            if outcome and is_final_verdict(program, outcome) and may_be_empty(program, items):
                steps = [arm.at("there is nothing to check"), *outcome.evidence()]
                yield Vacuity(scope, f"`{spell(items)}` is empty", outcome.says, steps)


def _missed_in_silence(arm: Condition) -> Value | None:
    """The `results` of an `if not results` that does nothing but return True."""
    test = arm.test
    if arm.kind != "if" or test is None or [each.const for each in arm.body if each.op != "return"] != [True]:
        return None
    is_zero_test = test.op == "not" or (test.name == "==" and test.args[1].const == 0)
    return _measured(test) if is_zero_test and is_run_or_suite(_measured(test)) else None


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
