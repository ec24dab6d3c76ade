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
from harnesscheck.analyzer.vocabulary.verdicts import REQUIREMENTS
from harnesscheck.analyzer.vocabulary.words import last_word, terms
from harnesscheck.types.findings import Evidence

Kind = Literal[
    "error", "failed process", "no match", "unrecognised", "unknown kind", "no file", "no key", "unmeasured", "none"
]
MATCHES = ("search", "match", "fullmatch")
STATUSES = (*EXIT_STATUS_FIELDS, "status_code")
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
    # Building a client seldom fails; asking it does.
    used = [call for call in calls if call.users and not any(user.receiver is call for user in call.users)]
    main = next((call for call in used if not call.name[:1].isupper()), calls[0] if calls else None)
    return f"`{_callee(main)}` raises" if main else "an exception is raised"


def _callee(call: Value) -> str:
    owner = name_of(call.receiver) if call.receiver and call.receiver.op != "call" else ""
    return f"{owner}.{call.name}" if owner else call.name or "a call"


def _falls_through_to(handler: Condition, end: Value) -> bool:
    """A return under a test of the handler's own is a second check. The one after all such tests is a fallback."""
    inside = takewhile(lambda each: each is not handler, end.conditions)
    return handler in end.conditions and all(each.kind == "unless" for each in inside)


def _failed_processes(program: Program, scope: Scope) -> Iterator[Fallback]:
    for status in scope.find("attr", *STATUSES):
        if tests := [user for user in status.users if user.op in ("compare", "test", "not", "choice")]:
            if status.name in EXIT_STATUS_FIELDS:
                # Where 1 is an answer, as it is from grep and pytest, 2 is the failure.
                known, what = 2 if any(each.args[-1].const == 1 for each in tests) else 1, "the process"
            else:
                known, what = 500, "the request"
            place = status.at(f"{what} has failed")
            yield Fallback("failed process", f"{what} fails", place, status, _if_it_is(program, status, known))


def _no_matches(program: Program, scope: Scope) -> Iterator[Fallback]:
    for call in scope.find("call", *MATCHES):
        if call.receiver and call.positional:
            when = f"`{_callee(call)}` finds nothing"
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


def _unknown_kinds(program: Program, scope: Scope) -> Iterator[Fallback]:
    """What is left when a check has looked for each kind of assertion that it knows."""
    for end in scope.returns:
        arms = list(takewhile(lambda arm: arm.kind == "unless" and _names_a_kind(arm), end.conditions))
        tested = {spell(arm.test.args[0]) for arm in arms if arm.test}
        if len(arms) > 1 and len(tested) == 1 and all(_computes_its_result(arm) for arm in arms):
            when = f"`{tested.pop()}` is none of the known kinds"
            yield Fallback(
                "unknown kind", when, arms[0].at("the last known kind"), arms[0], _if_taken(program, arms[0])
            )


def _names_a_kind(arm: Condition) -> bool:
    test = arm.test
    return bool(test and test.op == "compare" and test.name == "==" and test.args[1].name)


def _computes_its_result(arm: Condition) -> bool:
    return any(end.when is arm.twin and end.args[0].op != "const" for end in arm.scope.returns)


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


def _unmet_requirements(program: Program, scope: Scope) -> Iterator[Fallback]:
    """A loop over what is required passes over one for which it has no measurement."""
    for skip in scope.find("continue"):
        arm = skip.when
        loop = arm.parent if arm and arm.kind == "if" else None
        if arm and arm.test and loop and loop.kind == "for" and loop.test and _is_absence(arm.test, loop):
            names = (name_of(each) for each in (loop.test, *loop.test.args[:1]))
            if any(last_word(name) in REQUIREMENTS for name in names):
                when = f"`{spell(arm.test)}`"
                yield Fallback(
                    "unmeasured", when, arm.at("the requirement is passed over"), arm, _if_tested(program, arm.test)
                )


def _if_tested(program: Program, test: Value) -> Callable[[], list[Effect]]:
    return lambda: what_if_test(program, test, True)


def _is_absence(test: Value, loop: Condition) -> bool:
    """The loop's item is not among some others, or looking it up there gave None."""
    if test.op != "compare" or test.name not in ("not in", "is"):
        return False
    found = test.args[0].bare
    key = found if test.name == "not in" else found.args[1].bare if found.name == "get" and found.positional else None
    return key is not None and key.op in ("element", "part") and key.when is loop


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
    "unknown kind": _unknown_kinds,
    "unmeasured": _unmet_requirements,
    "no file": _missing_files,
    "no key": _missing_keys,
    "none": _nones,
}
