"""Which fallbacks let something through a guard, and are not simply the guard finding nothing wrong."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import starts_process
from harnesscheck.analyzer.fallbacks import FILE_TESTS, FINDERS, STATUSES, Fallback, Kind, is_announced
from harnesscheck.analyzer.flow.constants import is_definite, show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, what_if
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.outcomes import Outcome, decides, is_distance, passes, swallowed, vouches
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Condition, Op, Scope, Value
from harnesscheck.analyzer.verdicts import (
    is_check,
    is_conclusive,
    is_guard,
    is_plain_check,
    is_predicate,
    near_verdicts,
    polarity,
    verdict_under,
    word_verdict,
)
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.scores import is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import CHECKER, DISTANCE, MACHINERY, OPT_OUT, RULING, VOUCHING
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words
from harnesscheck.types.findings import Evidence


@dataclass(frozen=True, eq=False)
class Opening:
    fallback: Fallback
    outcome: Outcome
    announced: bool
    is_silent_and_certain: bool

    def fallback_result(self) -> list[Evidence]:
        """Where the function that falls back returns, if the guard is another."""
        ends = (step for step in self.outcome.effect.trail()[:-1] if step.value.op == "return")
        return [step.value.at(f"`{step.value.scope.name}` returns {show(step.result)}") for step in ends][:1]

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
        for fallback in (each for scope in _scopes_for(program, kind) for each in FINDERS[kind](program, scope)):
            if is_suspect(program, fallback):
                found = passes(program, fallback.effects())
                outcome = next((each for each in found if counts(program, fallback, each)), None)
                if outcome is None and kind == "error" and isinstance(fallback.subject, Condition):
                    outcome = swallowed(program, fallback.subject)
                if outcome:
                    yield _opening(program, fallback, outcome)


def _scopes_for(program: Program, kind: Kind) -> list[Scope]:
    """Where a fallback of this kind could matter, mostly from the index."""

    def near(scopes: list[Scope]) -> list[Scope]:
        return [scope for scope in scopes if scope in near_verdicts(program) or is_predicate(scope)]

    def naming(op: Op, is_telling: Callable[[str], object]) -> list[Scope]:
        names = [name for name in program.names(op) if len(name) < _LONGEST_WORD and is_telling(name)]
        return program.scopes_with(op, *names) if names else []

    match kind:
        case "error":
            return near(program.scopes_with("condition", "except"))
        case "failed process":
            return near(program.scopes_with("attr", *STATUSES))
        case "no match":
            return near(program.scopes_with("call", "group", "groups"))
        case "unrecognised":
            return near(naming("const", word_verdict))
        case "unknown kind":
            return [scope for scope in near(program.scopes_with("compare", "==")) if len(scope.returns) > 2]
        case "unmeasured":
            return near(program.scopes_with("continue"))
        case "no file":
            return [*filter(is_check, program.scopes_with("call", *FILE_TESTS)), *program.scopes_with("call", "which")]
        case "no key":
            return naming("const", lambda key: polarity(key) or key in EXIT_STATUS_FIELDS or last_word(key) in _KEYS)
    named = (scope for op in _NAMING for scope in naming(op, _is_checker))
    allowing = (scope for scope in program.scopes if mentions(scope.name, _ALLOWING))
    tested = set(program.scopes_with("compare", "is", "is not"))
    return [
        each for each in dict.fromkeys([*named, *allowing, *program.scopes_with("raise", *_REFUSALS)]) if each in tested
    ]


_NAMING: tuple[Op, ...] = ("bind", "param", "attr", "call")
_LONGEST_WORD = 40
_KEYS = DISTANCE | RULING
_ALLOWING = terms("allow allowed allowlist whitelist permitted")


def _is_checker(name: str) -> bool:
    return mentions(name, CHECKER)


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
    effects = what_if(program, status, 0 if status.name in EXIT_STATUS_FIELDS else 200)
    own = (each.effect for each in passes(program, effects) if each.effect.value.scope is status.scope)
    return not any(each.value.op == "return" and each.cause and each.cause.value.op == "test" for each in own)


def _decides_after_failure(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    value, function = outcome.effect.value, outcome.effect.value.scope
    if value.op == "compare":
        return decides(program, outcome) or is_score_name(outcome.name) or is_score_name(function.name)
    if outcome.skipped:  # the whole check has nothing to look at
        checks = is_guard(program, function) or (is_plain_check(function) and _runs_a_process(program, fallback))
        return value.name == "for" and function is not fallback.scope and checks
    is_stated = outcome.effect.cause is None or outcome.effect.cause.cause is None  # by the fallback itself
    if is_stated and (is_score_name(outcome.name) or (mentions(outcome.name, VOUCHING) and outcome.name != "ok")):
        return not mentions(function.name, MACHINERY)
    return decides(program, outcome) or (
        is_plain_check(function) and value.op == "return" and outcome.name == function.name
    )


def _runs_a_process(program: Program, fallback: Fallback) -> bool:
    calls = fallback.scope.find("call")
    return fallback.kind == "failed process" or any(starts_process(program, call) for call in calls)


def _skips_a_rejection(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    function = outcome.effect.value.scope
    return bool(outcome.skipped) and (decides(program, outcome) or is_plain_check(function))


def _is_an_assumed_verdict(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    """No match is what most checks hope for. It is a fault where the match was to give the verdict."""
    worded = any(word_verdict(step.result) for step in outcome.effect.trail())
    is_parser = mentions(fallback.scope.name, CHECKER) or isinstance(fallback.subject, Condition)
    is_read = isinstance(fallback.subject, Condition) or any(
        user.name in ("group", "groups") for bind in fallback.subject.users for user in bind.users
    )
    return is_read and (worded or is_parser) and not outcome.skipped and decides(program, outcome)


def _is_in_a_guard(program: Program, fallback: Fallback) -> bool:
    return is_guard(program, fallback.scope) or _subject(fallback).name == "which"


def _passes_outright(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
    value = outcome.effect.value
    return value.op == "return" and not outcome.skipped and (decides(program, outcome) or is_plain_check(value.scope))


def _defaults_to_a_pass(program: Program, fallback: Fallback) -> bool:
    lookup = _subject(fallback)
    assert lookup.lookup and lookup.default
    (owner, key), known = lookup.lookup, Scenario(program, lookup.scope).value(lookup.default)
    if mentions(name_of(owner), CONFIG):
        return False
    is_zero = known == 0 and not isinstance(known, bool)
    if is_zero:
        return key in EXIT_STATUS_FIELDS or mentions(key, DISTANCE)
    return bool(known) and bool(verdict_under(key, known))


def _decides_by_default(program: Program, fallback: Fallback, outcome: Outcome) -> bool:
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
    return _is_checker(name_of(subject)) or (subject.bare.op == "call" and _is_checker(subject.bare.name))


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
        return bool(outcome.skipped and outcome.skipped.name in _REFUSALS)
    # A checker that the caller may leave out is an opt-out, unless there is a flag for that beside it.
    is_optional = all(each.op in ("param", "attr", "name") for each in subject.alternatives())
    beside = (operand for step in outcome.effect.trail() if step.value.op == "or" for operand in step.value.args)
    has_opt_out = any(mentions(name_of(operand), OPT_OUT) for operand in beside)
    return not outcome.skipped and decides(program, outcome) and (has_opt_out or not is_optional)


_REFUSALS = ("PermissionError", "Forbidden", "Unauthorized", "AuthorizationError", "AccessDenied")


def _is_a_wildcard(effect: Effect) -> bool:
    return any(
        step.value.op == "compare" and step.value.name in ("in", "==") and step.result is True
        for step in effect.trail()
    )


# For each kind: whether a fallback is worth following, and whether a pass that it leads to is a fault.
_POLICY: dict[Kind, tuple[Callable[[Program, Fallback], bool], Callable[[Program, Fallback, Outcome], bool]]] = {
    "error": (_is_a_failure, _decides_after_failure),
    "failed process": (_matters, _decides_after_failure),
    "no match": (_always, _is_an_assumed_verdict),
    "unrecognised": (_always, _is_an_assumed_verdict),
    "unknown kind": (_always, _passes_outright),
    "unmeasured": (_always, _skips_a_rejection),
    "no file": (_is_in_a_guard, _passes_outright),
    "no key": (_defaults_to_a_pass, _decides_by_default),
    "none": (_is_needed_to_check, _passes_without_it),
}
