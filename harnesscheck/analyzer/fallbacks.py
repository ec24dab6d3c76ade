"""The ways in which code carries on without something that it wanted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from harnesscheck.analyzer.effects import is_announcement, is_logging
from harnesscheck.analyzer.flow.constants import UNKNOWN, Known, show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, arms_of, what_if, what_if_taken, what_if_test
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import word_verdict
from harnesscheck.analyzer.vocabulary.words import terms
from harnesscheck.types.findings import Evidence

Kind = Literal["error", "failed process", "no match", "unrecognised", "no file", "no key", "none"]
MATCHES = ("search", "match", "fullmatch")
FILE_TESTS = ("exists", "isfile", "is_file", "isdir", "is_dir", "which")
_INCIDENTAL = terms(
    "str len strip lower get isinstance Path startswith endswith split rsplit rstrip format join append"
)


@dataclass(frozen=True, eq=False)
class Fallback:
    kind: Kind
    when: str  # completes "When ...": "`git` fails"
    place: Evidence
    subject: Value | Condition  # what is missing, or the branch that is taken
    effects: Callable[[], list[Effect]]

    @property
    def scope(self) -> Scope:
        return self.subject.scope


def fallbacks_in(program: Program, scope: Scope) -> list[Fallback]:
    return [each for find in FINDERS.values() for each in find(program, scope)]


def is_announced(fallback: Fallback, effects: list[Effect]) -> bool:
    """Whether the user is told, on the way from the fallback to its last effect."""
    arms = [fallback.subject] if isinstance(fallback.subject, Condition) else []
    for effect in effects:
        taken = filter(effect.scenario.holds, arms_of(effect.value)) if effect.value.op == "test" else ()
        arms += [arm for arm in taken if arm.kind == "if" or not (arm.twin and arm.twin.ending)]
    return any(is_announcement(value) for arm in arms for value in arm.body)


def _if_taken(program: Program, branch: Condition) -> Callable[[], list[Effect]]:
    return lambda: what_if_taken(program, branch)


def _if_it_is(program: Program, value: Value, known: Known) -> Callable[[], list[Effect]]:
    return lambda: what_if_test(program, value, False) if known is False else what_if(program, value, known)


def _errors(program: Program, scope: Scope) -> Iterator[Fallback]:
    for handler in scope.conditions:
        if handler.kind == "except" and handler.ending != "raise" and handler.twin:
            when, place = _what_raises(handler.twin), handler.at("the error is caught")
            ends = [end.when for end in scope.returns if end.when and _falls_through_to(handler, end)]
            for branch in dict.fromkeys([handler, *ends]):
                yield Fallback("error", when, place, handler, _if_taken(program, branch))


def _what_raises(attempt: Condition) -> str:
    attempted = [call for call in attempt.body if call.op == "call" and not is_logging(call)]
    calls = [call for call in attempted if call.name not in _INCIDENTAL] or attempted
    main = next((call for call in calls if call.users), calls[0] if calls else None)
    return f"`{spell(main, 0).partition('(')[0]}` raises" if main else "an exception is raised"


def _falls_through_to(handler: Condition, end: Value) -> bool:
    """A return under a test of the handler's own is a second check. The one after all such tests is a fallback."""
    inside = takewhile(lambda each: each is not handler, end.conditions)
    return handler in end.conditions and all(each.kind == "unless" for each in inside)


def _failed_processes(program: Program, scope: Scope) -> Iterator[Fallback]:
    for status in scope.find("attr", *EXIT_STATUS_FIELDS):
        if any(user.op in ("compare", "test", "not", "choice") for user in status.users):
            place = status.at("the process has failed")
            yield Fallback("failed process", "the process fails", place, status, _if_it_is(program, status, 1))


def _no_matches(program: Program, scope: Scope) -> Iterator[Fallback]:
    for call in scope.find("call", *MATCHES):
        if call.receiver and call.positional:
            when = f"`{spell(call, 0).partition('(')[0]}` finds nothing"
            yield Fallback("no match", when, call.at("there is no match"), call, _if_it_is(program, call, None))


def _unrecognised(program: Program, scope: Scope) -> Iterator[Fallback]:
    """What is left when a reply has been searched for both a passing and a failing word."""
    arms = (arm for arm in scope.conditions if arm.kind == "unless")
    sought = {arm: verdicts for arm in arms if arm.test and (verdicts := _verdict_words(arm.test) - {None})}
    for arm, verdicts in sought.items():
        is_last = not any(other.parent is arm for other in sought)
        if arm.parent in sought and arm.parent and len(verdicts | sought[arm.parent]) == 2 and is_last:
            place = arm.at("the last word that is recognised")
            yield Fallback(
                "unrecognised", "the reply has none of the expected words", place, arm, _if_taken(program, arm)
            )


def _verdict_words(test: Value) -> set[bool | None]:
    if test.op in ("compare", "call", "and", "or", "tuple", "list", "set"):
        return {verdict for operand in test.args for verdict in _verdict_words(operand)}
    return {word_verdict(test.const)} if test.op == "const" else set()


def _missing_files(program: Program, scope: Scope) -> Iterator[Fallback]:
    for call in scope.find("call", *FILE_TESTS):
        when = f"`{spell(call.args[-1])}` is not there"
        yield Fallback("no file", when, call.at("it is not there"), call, _if_it_is(program, call, False))


def _missing_keys(program: Program, scope: Scope) -> Iterator[Fallback]:
    for call in scope.find("call", "get", "getattr", "pop"):
        if (default := call.default) and (lookup := call.lookup):
            known = Scenario(program, scope).value(default)
            if known not in (UNKNOWN, None):
                when = f"`{name_of(call) or spell(call.args[-2])}` is missing from `{spell(lookup[0])}`"
                place = call.at(f"the default is {show(known)}")
                yield Fallback("no key", when, place, call, _if_it_is(program, call, known))


def _nones(program: Program, scope: Scope) -> Iterator[Fallback]:
    tests = (each for each in scope.find("compare", "is", "is not") if each.args[1].op == "const")
    for test in {each.args[0].bare: each for each in tests if each.args[1].const is None}.values():
        if (value := test.args[0]).bare.name not in MATCHES:
            name = f"`{spell(value)}`"
            yield Fallback(
                "none", f"{name} is None", test.at(f"{name} can be None"), value, _if_it_is(program, value, None)
            )


FINDERS: dict[Kind, Callable[[Program, Scope], Iterator[Fallback]]] = {
    "error": _errors,
    "failed process": _failed_processes,
    "no match": _no_matches,
    "unrecognised": _unrecognised,
    "no file": _missing_files,
    "no key": _missing_keys,
    "none": _nones,
}
