"""Which fallbacks let something through a guard, and are not simply the guard finding nothing wrong."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import starts_process
from harnesscheck.analyzer.fallbacks import FINDERS, Fallback, Kind, default_of, is_announced
from harnesscheck.analyzer.flow.constants import Known, is_definite, show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, what_if
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.outcomes import Outcome, decides, is_distance, outcomes, passes, swallowed, vouches
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.guard_sites import REFUSALS, is_checker, scopes_for
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.verdicts import (
    is_check,
    is_conclusive,
    is_guard,
    is_plain_check,
    polarity,
    verdict_under,
    word_verdict,
)
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.scores import SCORE, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import (
    ASSERTIONS,
    CHECKER,
    DISTANCE,
    FLOOR,
    MACHINERY,
    OPT_OUT,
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
                    outcome = _default_returned(program, fallback)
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


def _subject(fallback: Fallback) -> Value:
    assert isinstance(fallback.subject, Value)
    return fallback.subject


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
    status = _subject(fallback)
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
        user.name in ("group", "groups") for bind in _subject(fallback).users for user in bind.users
    )
    concludes = decides(program, outcome) or (
        is_score_name(outcome.name) and outcome.effect.value.scope is fallback.scope
    )
    return is_read and (worded or is_parser) and not outcome.skipped and concludes


def _is_needed_by_a_guard(program: Program, fallback: Fallback) -> bool:
    test = _subject(fallback)
    return is_guard(program, fallback.scope) or test.name == "which" or _chooses_a_default(test)


def _chooses_a_default(test: Value) -> bool:
    """`read(path) if path.exists() else 0`."""
    return any(user.op == "choice" and user.args[2].bare.op == "const" for user in test.users)


def _passes_without_the_file(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    if is_guard(program, fallback.scope) or _subject(fallback).name == "which":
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


def _defaults_to_a_pass(program: Program, fallback: Fallback) -> bool:
    lookup = _subject(fallback)
    assert lookup.lookup
    (owner, key), known = lookup.lookup, _default(program, lookup)
    if mentions(name_of(owner), CONFIG):
        return False
    if _is_parsed(owner):
        if known is False and polarity(key) is False:
            return True
        if is_score_name(key) and known in (1, 100):
            return True
    is_zero = known == 0 and not isinstance(known, bool)
    if is_zero:
        return key in EXIT_STATUS_FIELDS or mentions(key, DISTANCE) or _is_the_mark_to_beat(program, lookup)
    return bool(known) and bool(verdict_under(key, known))


def _default(program: Program, lookup: Value) -> Known:
    default = default_of(lookup)
    return Scenario(program, lookup.scope).value(default) if default else None


def _is_the_mark_to_beat(program: Program, lookup: Value) -> bool:
    return mentions(name_of(lookup.args[0]), FLOOR) and is_guard(program, lookup.scope)


def _default_returned(program: Program, fallback: Fallback) -> Outcome | None:
    """`return reply.get("approved", True)` gives a verdict, whatever the function is called."""
    lookup = _subject(fallback)
    key = name_of(lookup)
    if not (lookup.lookup and _is_parsed(lookup.lookup[0]) and (polarity(key) is not None or is_score_name(key))):
        return None
    for effect in fallback.effects():
        if effect.value.op == "return" and effect.value.scope is fallback.scope and is_check(fallback.scope):
            return Outcome(True, effect, f"`{key}` is taken to be {show(_default(program, lookup))}", key)
    return None


def _is_parsed(owner: Value) -> bool:
    """A reply or a report that was decoded here, so that nothing ensures its keys."""
    return any(
        each.op == "call" and (each.name == "loads" or mentions(each.name, _DECODING)) for each in owner.alternatives()
    )


_DECODING = terms("json parse")


def _decides_by_default(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    if _is_the_mark_to_beat(program, _subject(fallback)):
        return outcome.effect.value.scope is fallback.scope
    if outcome.effect.value.op == "compare":
        return is_distance(outcome.effect) and "tolerance" in (
            *words(outcome.name),
            *words(name_of(outcome.effect.value.args[1])),
        )
    key = name_of(_subject(fallback))
    return decides(program, outcome) and not mentions(key, DISTANCE) and (is_conclusive(key) or not outcome.skipped)


def _is_needed_to_check(program: Program, fallback: Fallback) -> bool:
    subject = _subject(fallback)
    return _names_a_checker(subject) or _is_looked_up(subject) or _is_replaced_by_text(subject)


def _names_a_checker(subject: Value) -> bool:
    return is_checker(name_of(subject)) or (subject.bare.op == "call" and is_checker(subject.bare.name))


def _is_looked_up(subject: Value) -> bool:
    """The "found and bad" form: `entry is not None and entry.role == ...`."""
    found = subject.bare
    if found.op != "call" or found.name not in ("get", "next"):
        return False
    tests = (user for user in subject.users if user.op == "compare" and user.name == "is not")
    return any(both.op == "and" for test in tests for both in test.users) and any(user.lookup for user in subject.users)


def _is_replaced_by_text(subject: Value) -> bool:
    """A rejected input becomes a literal, which may mean something to whoever gets it."""
    if subject.bare.op != "call" or subject.bare.lookup:
        return False
    ends = (end for end in subject.scope.returns if end.args[0].op == "const" and end.args[0].name and end.when)
    return any(end.when and end.when.test and subject in end.when.test.args for end in ends)


def _passes_without_it(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    subject = _subject(fallback)
    if _is_replaced_by_text(subject):
        return (
            outcome.effect.value.op == "return"
            and polarity(outcome.name) is True
            and outcome.effect.result is True
            and _is_a_wildcard(outcome.effect)
        )
    if _is_looked_up(subject):
        return bool(outcome.skipped and outcome.skipped.name in REFUSALS)
    # A checker that the caller may leave out is an opt-out, unless there is a flag for that beside it.
    is_optional = all(each.op in ("param", "attr", "name") for each in subject.alternatives())
    beside = (operand for step in outcome.effect.trail() if step.value.op == "or" for operand in step.value.args)
    has_opt_out = any(mentions(name_of(operand), OPT_OUT) for operand in beside)
    return not outcome.skipped and decides(program, outcome) and (has_opt_out or not is_optional)


def _is_a_wildcard(effect: Effect) -> bool:
    return any(
        step.value.op == "compare" and step.value.name in ("in", "==") and step.result is True
        for step in effect.trail()
    )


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
    "no key": (_defaults_to_a_pass, _decides_by_default),
    "none": (_is_needed_to_check, _passes_without_it),
}
