"""The ways in which code carries on without something that it wanted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from harnesscheck.analyzer.effects import is_announcement
from harnesscheck.analyzer.flow.constants import UNKNOWN, show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, what_if, what_if_taken, what_if_test
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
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


@once_each
def fallbacks_in(program: Program, scope: Scope) -> list[Fallback]:
    found = [each for handler in scope.conditions if handler.kind == "except" for each in _handled(program, handler)]
    return [*found, *_failed_processes(program, scope), *_missing(program, scope), *_defaults(program, scope)]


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
    main = next((call for call in attempted if call.name not in _INCIDENTAL), attempted[0] if attempted else None)
    when = f"`{spell(main, 0).partition('(')[0]}` raises" if main else "an exception is raised"
    ends = [end.when for end in handler.body if end.op == "return" and end.when and end.when is not handler]
    for condition in dict.fromkeys([handler, *ends]):
        yield Fallback(
            "error", when, handler.at("the error is caught"), handler, partial(what_if_taken, program, condition)
        )


_INCIDENTAL = (
    "str",
    "len",
    "strip",
    "lower",
    "get",
    "isinstance",
    "Path",
    "startswith",
    "endswith",
    "split",
    "rsplit",
    "rstrip",
    "format",
    "join",
    "append",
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
    tested = (
        test.args[0]
        for test in scope.find("compare", "is", "is not")
        if test.args[1].op == "const" and test.args[1].const is None
    )
    for value in {each.bare: each for each in tested}.values():
        if value.bare.name not in _MATCHES:
            place = value.at(f"`{spell(value)}` can be None")
            yield Fallback("none", f"`{spell(value)}` is None", place, value, partial(what_if, program, value, None))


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
