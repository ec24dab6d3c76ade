"""The ways in which code carries on without something that it wanted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Literal

from harnesscheck.analyzer.effects import is_announcement, is_logging
from harnesscheck.analyzer.flow.constants import UNKNOWN, show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, what_if, what_if_taken, what_if_test
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import word_verdict
from harnesscheck.analyzer.vocabulary.words import terms
from harnesscheck.types.findings import Evidence

Kind = Literal["error", "failed process", "no match", "no file", "no key", "none"]
_MATCHES = ("search", "match", "fullmatch")
_FILE_TESTS = ("exists", "isfile", "is_file", "isdir", "is_dir", "which")


@dataclass(frozen=True, eq=False)
class Fallback:
    kind: Kind
    when: str  # completes "When ...": "`git` fails"
    place: Evidence
    subject: Value | Condition  # what is missing, or the handler
    effects: Callable[[], list[Effect]]

    @property
    def scope(self) -> Scope:
        return self.subject.scope


@once_each
def fallbacks_in(program: Program, scope: Scope) -> list[Fallback]:
    found = [each for handler in scope.conditions if handler.kind == "except" for each in _handled(program, handler)]
    others = (_failed_processes, _missing, _unrecognised, _defaults)
    return found + [each for find in others for each in find(program, scope)]


def is_announced(fallback: Fallback, effects: list[Effect]) -> bool:
    """Whether the user is told, on the way from the fallback to its last effect."""
    arms = [fallback.subject] if isinstance(fallback.subject, Condition) else []
    for effect in effects:
        if effect.value.op == "test":
            tested = (each for each in effect.value.scope.conditions if each.test is effect.value.args[0])
            arms += [
                arm
                for arm in tested
                if effect.scenario.holds(arm) and (arm.kind == "if" or not arm.twin or not arm.twin.ending)
            ]
    return any(is_announcement(value) for arm in arms for value in arm.body)


def _handled(program: Program, handler: Condition) -> Iterator[Fallback]:
    if handler.ending == "raise":
        return
    attempted = [call for call in handler.twin.body if call.op == "call"] if handler.twin else []
    calls = [call for call in attempted if call.name not in _INCIDENTAL and not is_logging(call)] or attempted
    main = next((call for call in calls if call.users), calls[0] if calls else None)
    when = f"`{spell(main, 0).partition('(')[0]}` raises" if main else "an exception is raised"
    # A return under a test of the handler's own is a second check. The one that all its tests fall through to is not.
    returns = (end for end in handler.body if end.op == "return")
    ends = [
        end.when
        for end in returns
        if end.when
        and all(each.kind == "unless" for each in takewhile(lambda each: each is not handler, end.conditions))
    ]
    for condition in dict.fromkeys([handler, *ends]):
        yield Fallback(
            "error", when, handler.at("the error is caught"), handler, partial(what_if_taken, program, condition)
        )


_INCIDENTAL = terms(
    "str len strip lower get isinstance Path startswith endswith split rsplit rstrip format join append"
)


def _failed_processes(program: Program, scope: Scope) -> Iterator[Fallback]:
    for status in scope.find("attr", *EXIT_STATUS_FIELDS):
        if any(user.op in ("compare", "test", "not", "choice") for user in status.users):
            place = status.at("the process has failed")
            yield Fallback("failed process", "the process fails", place, status, partial(what_if, program, status, 1))


def _missing(program: Program, scope: Scope) -> Iterator[Fallback]:
    for call in scope.find("call", *_MATCHES):
        if call.receiver and call.positional:
            yield Fallback(
                "no match",
                f"`{spell(call, 0)}` finds nothing",
                call.at("no match"),
                call,
                partial(what_if, program, call, None),
            )
    for call in scope.find("call", *_FILE_TESTS):
        file = spell(call.args[-1])
        yield Fallback(
            "no file",
            f"`{file}` is not there",
            call.at("it is not there"),
            call,
            partial(what_if_test, program, call, False),
        )
    tests = (
        each
        for each in scope.find("compare", "is", "is not")
        if each.args[1].op == "const" and each.args[1].const is None
    )
    for test in {each.args[0].bare: each for each in tests}.values():
        if (value := test.args[0]).bare.name not in _MATCHES:
            place = test.at(f"`{spell(value)}` can be None")
            yield Fallback("none", f"`{spell(value)}` is None", place, value, partial(what_if, program, value, None))


def _unrecognised(program: Program, scope: Scope) -> Iterator[Fallback]:
    """What is left when a reply has been searched for both a passing and a failing word."""
    sought = {}
    for arm in scope.conditions:
        if arm.kind == "unless" and arm.test:
            texts = (each.const for each in arm.test.ancestors() if each.op == "const" and each.line >= arm.line)
            sought[arm] = {word_verdict(text) for text in texts} - {None}
    for arm, verdicts in sought.items():
        before = sought.get(arm.parent, set()) if arm.parent else set()
        is_last = not any(other.parent is arm and words for other, words in sought.items())
        if verdicts and before and len(verdicts | before) == 2 and is_last:
            place = arm.at("the last word that is recognised")
            yield Fallback(
                "no match", "the verdict is none of those expected", place, arm, partial(what_if_taken, program, arm)
            )


def _defaults(program: Program, scope: Scope) -> Iterator[Fallback]:
    for call in scope.find("call", "get", "getattr", "pop"):
        if (
            call.default
            and call.lookup
            and (known := Scenario(program, scope).value(call.default)) not in (UNKNOWN, None)
        ):
            when = f"`{name_of(call) or spell(call.args[-2])}` is missing from `{spell(call.lookup[0])}`"
            yield Fallback(
                "no key", when, call.at(f"the default is {show(known)}"), call, partial(what_if, program, call, known)
            )
