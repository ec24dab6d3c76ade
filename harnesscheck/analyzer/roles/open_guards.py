"""Which fallbacks let something through a guard, and are not simply the guard finding nothing wrong."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import starts_process
from harnesscheck.analyzer.fallbacks import FINDERS, Fallback, Kind, is_announced
from harnesscheck.analyzer.flow.constants import is_definite, show
from harnesscheck.analyzer.flow.what_if import Effect, what_if
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.outcomes import Outcome, decides, outcomes, passes, swallowed, vouches
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.guard_sites import scopes_for
from harnesscheck.analyzer.roles.open_defaults import (
    decides_by_default,
    default_returned,
    defaults_to_a_pass,
    is_needed_to_check,
    passes_without_it,
)
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.verdicts import (
    is_conclusive,
    is_guard,
    is_plain_check,
    polarity,
    word_verdict,
)
from harnesscheck.analyzer.vocabulary.scores import SCORE, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    ASSERTIONS,
    CHECKER,
    MACHINERY,
    VOUCHING,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words
from harnesscheck.types.findings import Evidence


@dataclass(frozen=True, eq=False)
class Opening:
    fallback: Fallback
    outcome: Outcome
    announced: bool
    is_silent_and_certain: bool

    def fallback_result(self) -> list[Evidence]:
        """Where the fallback sets a variable, and where its function returns, if the guard is another."""
        trail = self.outcome.effect.trail()[:-1]
        stores = (step for step in trail if step.value.op == "bind" and step.value.args[0].op == "const")
        ends = (step for step in trail if step.value.op == "return")
        return [
            *[step.value.at(f"`{step.value.name}` is set to {show(step.result)}") for step in stores][:1],
            *[step.value.at(f"`{step.value.scope.name}` returns {show(step.result)}") for step in ends][:1],
        ]

    def wildcard(self) -> list[Evidence]:
        """The test that gives a substituted literal its meaning."""
        tests = (
            step.value
            for step in self.outcome.effect.trail()
            if step.value.op == "compare" and step.value.name in ("in", "==")
        )
        return [test.at("which matches here") for test in tests if test.scope is not self.fallback.scope][-1:]


def openings(program: Program) -> Iterator[Opening]:
    for kind, (is_suspect, counts) in _POLICY.items():
        for fallback in (each for scope in scopes_for(program, kind) for each in FINDERS[kind](program, scope)):
            if is_suspect(program, fallback):
                found = passes(program, fallback.effects())
                outcome = next((each for each in found if counts(program, fallback, each)), None)
                if outcome is None and kind == "error" and isinstance(fallback.subject, Condition):
                    outcome = swallowed(program, fallback.subject)
                if outcome is None and kind == "no key":
                    outcome = default_returned(program, fallback)
                if outcome:
                    yield _opening(program, fallback, outcome)


def _opening(program: Program, fallback: Fallback, outcome: Outcome) -> Opening:
    trail = outcome.effect.trail()
    announced = is_announced(fallback, trail)
    guard = outcome.effect.value.scope
    is_unconditional = all(step.scenario.reached(step.value.when) for step in trail)
    is_a_check = is_guard(program, guard) or (is_plain_check(guard) and vouches(program, guard))
    certain = (
        fallback.kind in ("error", "failed process")
        and is_a_check
        and is_unconditional
        and (polarity(guard.name) is not False or is_conclusive(guard.name))
        and is_definite(outcome.effect.result)
    )
    # A reason given beside the verdict announces the fallback as a warning does.
    explained = any(
        each.op in ("caught", "template") for each in outcome.effect.value.ancestors() if each.when is fallback.subject
    )
    return Opening(fallback, outcome, announced, certain and not (announced or explained or outcome.skipped))


def _always(program: Program, fallback: Fallback) -> bool:
    return True


def _is_a_failure(program: Program, fallback: Fallback) -> bool:
    """Some exceptions are answers: the optional package is not installed, the key or the process is not there."""
    assert isinstance(fallback.subject, Condition)
    if words(fallback.scope.name)[:1] == ("is",) and last_word(fallback.scope.name) in _PRESENCE:
        return False
    caught = fallback.subject.test
    names = {each.name for each in (caught.args if caught.op == "tuple" else [caught])} if caught else {"Exception"}
    failures = [name for name in names - _ANSWERS if "NotFound" not in name or name == "FileNotFoundError"]
    return bool(failures) or (bool(names & _NOT_INSTALLED) and is_guard(program, fallback.scope))


_NOT_INSTALLED = terms("ImportError ModuleNotFoundError")
_ANSWERS = _NOT_INSTALLED | terms(
    "KeyError IndexError LookupError AttributeError StopIteration StopAsyncIteration NotImplementedError Empty "
    "ProcessLookupError FileExistsError PermissionError AssertionError KeyboardInterrupt CancelledError"
)


def _matters(program: Program, fallback: Fallback) -> bool:
    """A step whose success also passes outright is not the check."""
    status = fallback.missing
    if status.name in EXIT_STATUS_FIELDS and any(
        not each.passes for each in outcomes(program, what_if(program, status, 1))
    ):
        return True  # one way of failing is rejected, so it is
    effects = what_if(program, status, 0 if status.name in EXIT_STATUS_FIELDS else 200)
    own = (each.effect for each in passes(program, effects) if each.effect.value.scope is status.scope)
    return not any(each.value.op == "return" and each.cause and each.cause.value.op == "test" for each in own)


def _decides_after_failure(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    value, function = outcome.effect.value, outcome.effect.value.scope
    if value.op == "compare":
        return decides(program, outcome) or is_score_name(outcome.name) or is_score_name(function.name)
    if outcome.skipped and value.name == "if":
        return is_guard(program, function) and (
            _is_under_a_ceiling(outcome.effect) or _detects_nothing(fallback, outcome.effect)
        )
    if polarity(outcome.name) and function is fallback.scope and _is_under_a_ceiling(outcome.effect):
        return True
    if outcome.skipped:  # the whole check has nothing to look at
        checks = is_guard(program, function) or (is_plain_check(function) and _runs_a_process(program, fallback))
        return value.name == "for" and function is not fallback.scope and checks
    trail = outcome.effect.trail()
    is_stated = len(trail) <= 2 or (
        trail[-2].value.op == "test" and function is fallback.scope
    )  # by the fallback itself
    if is_stated and (
        is_score_name(outcome.name)
        or outcome.name == "flagged"
        or (mentions(outcome.name, VOUCHING) and outcome.name != "ok")
    ):
        return not mentions(function.name, MACHINERY)
    return decides(program, outcome) or (
        is_plain_check(function) and value.op == "return" and outcome.name == function.name
    )


def _detects_nothing(fallback: Fallback, effect: Effect) -> bool:
    """The test is a call to a yes-or-no detector, whose own handler answers no."""
    answer = effect.trail()[0]
    is_direct = effect.value.args[0].bare.name == fallback.scope.name and answer.value.op == "return"
    return is_direct and answer.result is False and not mentions(fallback.scope.name, MACHINERY | _PRESENCE)


_PRESENCE = terms("file dir exists link symlink running alive available")


def _is_under_a_ceiling(effect: Effect) -> bool:
    """It follows straight from a zero's being compared with a limit that is not a literal zero."""
    if effect.cause is None or effect.cause.cause is None:
        return False
    test, measure = effect.cause.value, effect.cause.cause
    is_ordering = test.op == "compare" and test.name[0] in "<>" and test.args[1].const != 0
    return is_ordering and measure.result == 0 and measure.value is test.args[0] and measure.value.name != "len"


def _runs_a_process(program: Program, fallback: Fallback) -> bool:
    calls = fallback.scope.find("call")
    return fallback.kind == "failed process" or any(starts_process(program, call) for call in calls)


def _skips_a_rejection(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    function = outcome.effect.value.scope
    return bool(outcome.skipped) and (decides(program, outcome) or is_plain_check(function))


def _passes_unmeasured(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    is_passed_over = any(skip.when and skip.when.test is fallback.subject for skip in fallback.scope.find("continue"))
    if outcome.skipped and outcome.skipped.op == "raise" and not is_passed_over:
        return False  # an optional field is validated where it is given
    asserted = (key for end in fallback.scope.returns for key in end.args[0].bare.keywords)
    if outcome.skipped and outcome.skipped.op == "update" and any(last_word(key) in ASSERTIONS for key in asserted):
        return True
    return _skips_a_rejection(program, fallback, outcome) or _is_asserted_here(fallback, outcome)


def _is_asserted_here(fallback: Fallback, outcome: Outcome) -> bool:
    return (
        outcome.effect.value.scope is fallback.scope and last_word(outcome.name) in ASSERTIONS and not outcome.skipped
    )


def _is_an_assumed_verdict(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    """No match is what most checks hope for. It is a fault where the match was to give the verdict."""
    worded = any(word_verdict(step.result) for step in outcome.effect.trail())
    is_parser = fallback.kind == "unrecognised" or mentions(fallback.scope.name, CHECKER | SCORE)
    is_read = fallback.kind == "unrecognised" or any(
        user.name in ("group", "groups") for bind in fallback.missing.users for user in bind.users
    )
    concludes = decides(program, outcome) or (
        is_score_name(outcome.name) and outcome.effect.value.scope is fallback.scope
    )
    return is_read and (worded or is_parser) and not outcome.skipped and concludes


def _is_needed_by_a_guard(program: Program, fallback: Fallback) -> bool:
    test = fallback.missing
    return is_guard(program, fallback.scope) or test.name == "which" or _chooses_a_default(test)


def _chooses_a_default(test: Value) -> bool:
    """`read(path) if path.exists() else 0`."""
    return any(user.op == "choice" and user.args[2].bare.op == "const" for user in test.users)


def _passes_without_the_file(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    if is_guard(program, fallback.scope) or fallback.missing.name == "which":
        return _passes_outright(program, fallback, outcome)
    return _is_asserted_here(fallback, outcome)


def _passes_regardless(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    return _skips_a_rejection(program, fallback, outcome) or _decides_after_failure(program, fallback, outcome)


def _passes_outright(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    value = outcome.effect.value
    return value.op == "return" and not outcome.skipped and (decides(program, outcome) or is_plain_check(value.scope))


def _is_the_result(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    value = outcome.effect.value
    return (
        value.scope is fallback.scope
        and value.op in ("return", "dict", "call")
        and not outcome.skipped
        and outcome.effect.result != ()
    )


def _passes_unchecked(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    if outcome.effect.value.scope is not fallback.scope or (outcome.skipped and outcome.skipped.op == "raise"):
        return False
    if outcome.skipped:  # `score is not None and score < floor`
        return is_guard(program, fallback.scope) and outcome.effect.trail()[-2].value.op == "and"
    is_vouched = mentions(outcome.name, VOUCHING) and outcome.name not in ("ok", fallback.scope.name)
    return (is_vouched or _passes_outright(program, fallback, outcome)) and _is_the_result(program, fallback, outcome)


# For each kind: whether a fallback is worth following, and whether a pass that it leads to is a fault.
_POLICY: dict[Kind, tuple[Callable[[Program, Fallback], bool], Callable[[Program, Fallback, Outcome], bool]]] = {
    "error": (_is_a_failure, _decides_after_failure),
    "gathered error": (_always, _passes_regardless),
    "failed process": (_matters, _decides_after_failure),
    "no match": (_always, _is_an_assumed_verdict),
    "unrecognised": (_always, _is_an_assumed_verdict),
    "unknown kind": (_always, _is_the_result),
    "unmeasured": (_always, _passes_unmeasured),
    "unavailable": (_always, _passes_unchecked),
    "no file": (_is_needed_by_a_guard, _passes_without_the_file),
    "no key": (defaults_to_a_pass, decides_by_default),
    "none": (is_needed_to_check, passes_without_it),
}
