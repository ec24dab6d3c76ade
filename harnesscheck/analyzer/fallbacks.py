"""The ways in which code carries on without something that it wanted."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Literal

from msgspec import Struct

from harnesscheck.analyzer.effects import asks_model, is_announcement, is_logging, starts_process
from harnesscheck.analyzer.flow.constants import FALSY, UNKNOWN, Known, show
from harnesscheck.analyzer.flow.scenario import Scenario
from harnesscheck.analyzer.flow.what_if import Effect, arms_of, what_if, what_if_taken, what_if_test
from harnesscheck.analyzer.libraries import EXIT_STATUS_FIELDS
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.verdicts import polarity, word_verdict
from harnesscheck.analyzer.vocabulary.scores import ASKED, BROKE, is_score_name
from harnesscheck.analyzer.vocabulary.verdicts import CHECKER, CHECKLIST, NEEDED, REQUIREMENTS
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words
from harnesscheck.types.findings import Evidence

Kind = Literal[
    "error",
    "gathered error",
    "failed process",
    "no match",
    "unrecognised",
    "unknown kind",
    "no file",
    "no key",
    "unmeasured",
    "unavailable",
    "none",
]
MATCHES = ("search", "match", "fullmatch")
STATUSES = (*EXIT_STATUS_FIELDS, "status_code", "ok")
FILE_TESTS = ("exists", "isfile", "is_file", "isdir", "is_dir", "which")
_INCIDENTAL = terms(
    "abs bool str len strip lower get isinstance Path startswith endswith split rsplit rstrip format join append"
)


class Fallback(Struct, frozen=True, eq=False):
    kind: Kind
    when: str  # completes "When ...": "`git` fails"
    place: Evidence
    subject: Value | Condition  # what is missing, or the branch that is taken
    effects: Callable[[], list[Effect]]

    @property
    def scope(self) -> Scope:
        return self.subject.scope

    @property
    def missing(self) -> Value:
        """The subject, for the kinds that are not branches."""
        assert isinstance(self.subject, Value)
        return self.subject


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
            when, place = _what_raises(program, handler, handler.twin), handler.at("the error is caught")
            ends = [end.when for end in scope.returns if end.when and _falls_through_to(handler, end)]
            for branch in dict.fromkeys([handler, *ends]):
                yield Fallback("error", when, place, handler, _if_taken(program, branch))
            for read, known in _attributes_left(handler):
                yield Fallback("error", when, place, handler, _if_it_is(program, read, known))


def _attributes_left(handler: Condition) -> Iterator[tuple[Value, Known]]:
    """After `self.score = 0.0` in a handler, the next read of it outside the handler."""
    for store in handler.body if not handler.ending else ():
        if store.op == "setattr" and store.args[0].is_self and store.args[1].op == "const":
            reads = (each for each in handler.scope.find("attr", store.name) if each.index > store.index)
            if read := next((each for each in reads if each.when is handler.parent), None):
                yield read, store.args[1].const


def _gathered_errors(program: Program, scope: Scope) -> Iterator[Fallback]:
    """`isinstance(result, Exception)`, as after `gather(..., return_exceptions=True)`."""
    for test in scope.find("call", "isinstance"):
        arms = [arm for arm in scope.conditions if arm.kind == "if" and arm.test is test]
        is_kept = any(
            each.op in ("bind", "update") and test.args[1] in each.ancestors()
            for arm in arms
            if arm.ending == "continue"
            for each in arm.body
        )
        if test.args[-1].name in ("Exception", "BaseException") and not is_kept:
            place = test.at("the error is a value here")
            yield Fallback(
                "gathered error", f"`{spell(test.args[1])}` is an exception", place, test, _if_tested(program, test)
            )


def caught_by(handler: Condition) -> list[str]:
    caught = handler.test
    return [each.name for each in (caught.args if caught.op == "tuple" else [caught])] if caught else ["Exception"]


def catches_everything(handler: Condition) -> bool:
    return not {"Exception", "BaseException"}.isdisjoint(caught_by(handler))


def _what_raises(program: Program, handler: Condition, attempt: Condition) -> str:
    """Names a call only where it is sure to be one whose failure is caught."""
    calls = [call for call in attempt.body if call.op == "call" and not is_logging(call)]
    calls = [call for call in calls if call.name not in _INCIDENTAL]
    if len(calls) > 1 and catches_everything(handler):
        calls = [call for call in calls if asks_model(program, call) or starts_process(program, call)][:1]
    if len(calls) == 1:
        return f"`{_callee(calls[0])}` raises"
    return "any exception is raised" if catches_everything(handler) else f"`{caught_by(handler)[0]}` is raised"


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
            known: Known
            if status.name in EXIT_STATUS_FIELDS:
                # Where 1 is an answer, as it is from grep and pytest, 2 is the failure.
                known, what = 2 if any(each.args[-1].const == 1 for each in tests) else 1, "the process"
            elif status.name == "status_code" or last_word(name_of(status.args[0])) in ("r", "resp", "response"):
                known, what = FALSY if status.name == "ok" else 500, "the request"
            else:
                continue
            place = status.at(f"{what} has failed")
            yield Fallback("failed process", f"{what} fails", place, status, _if_it_is(program, status, known))


def _no_matches(program: Program, scope: Scope) -> Iterator[Fallback]:
    for call in scope.find("call", *MATCHES):
        if call.receiver and call.positional:
            when = f"`{_callee(call)}` finds nothing"
            yield Fallback("no match", when, call.at("there is no match"), call, _if_it_is(program, call, None))


def _unrecognised(program: Program, scope: Scope) -> Iterator[Fallback]:
    """What is left when a reply has been searched for a failing word, or for both that and a passing one."""
    when = "the reply has none of the expected words"
    arms = (arm for arm in scope.conditions if arm.kind == "unless")
    sought = {arm: verdicts for arm in arms if arm.test and (verdicts := _verdict_words(arm.test) - {None})}
    for arm, verdicts in sought.items():
        is_last = not any(other.parent is arm for other in sought)
        earlier = sought.get(arm.parent, set()) if arm.parent else set()
        seeks_both = bool(earlier) and len(verdicts | earlier) == 2
        if is_last and seeks_both:
            yield Fallback(
                "unrecognised", when, arm.at("the last word that is recognised"), arm, _if_taken(program, arm)
            )
    for test in filter(_searches_a_reply, scope.find("compare", "in", "not in")):
        place = test.at("only the failing word is looked for")
        yield Fallback("unrecognised", when, place, test, _if_tested(program, test, test.name == "not in"))


def _searches_a_reply(test: Value) -> bool:
    """`"FAIL" in reply`, of a model's reply or in a function that reads a verdict."""
    word, reply = test.args
    if word_verdict(word.const) is not False or mentions(word.name, BROKE) or reply.bare.op in ("list", "set", "comp"):
        return False
    if any(word_verdict(each.args[0].const) for each in test.scope.find("compare", "in")):
        return False  # the passing word is looked for too
    calls = (each for each in reply.ancestors() if each.op == "call")
    return mentions(test.scope.name, CHECKER) or any(mentions(_callee(call), ASKED) for call in calls)


def _unknown_kinds(program: Program, scope: Scope) -> Iterator[Fallback]:
    """What is left when a check has looked for each kind of assertion that it knows."""
    for last in filter(_names_a_kind, scope.conditions):
        arms = list(takewhile(_names_a_kind, last.chain()))
        tested = {spell(arm.test.args[0]) for arm in arms if arm.test}
        is_last = not any(other.parent is last and _names_a_kind(other) for other in scope.conditions)
        if is_last and len(arms) > 1 and len(tested) == 1 and all(map(_computes_its_result, arms)):
            when = f"`{tested.pop()}` is none of the known kinds"
            yield Fallback("unknown kind", when, last.at("the last known kind"), last, _if_taken(program, last))


def _names_a_kind(arm: Condition) -> bool:
    test = arm.test
    return bool(arm.kind == "unless" and test and test.op == "compare" and test.name == "==" and test.args[1].name)


def _computes_its_result(arm: Condition) -> bool:
    results = (each for each in arm.twin.body if each.op in ("return", "bind")) if arm.twin else ()
    return any(each.args[0].op != "const" and (each.op == "return" or polarity(each.name)) for each in results)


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
        if (default := default_of(call)) and (lookup := call.lookup):
            known = Scenario(program, scope).value(default)
            if known not in (UNKNOWN, None):
                when = f"`{name_of(call) or spell(call.args[-2])}` is missing from `{spell(lookup[0])}`"
                place = call.at(f"the default is {show(known)}")
                yield Fallback("no key", when, place, call, _if_it_is(program, call, known))


def default_of(lookup: Value) -> Value | None:
    """The `x` of `get(key, x)` or of `get(key) or x`."""
    instead = (user.args[-1] for user in lookup.users if user.op == "or" and user.args[0] is lookup)
    return lookup.default or next(instead, None)


def _absent_results(program: Program, scope: Scope) -> Iterator[Fallback]:
    """`statuses.get(test) == "FAILED"`, which a test that never ran is not."""
    for test in scope.find("compare", "==", "in"):
        found = test.args[0].bare
        is_item = found.name == "get" and len(found.positional) == 1 and found.args[1].bare.op == "element"
        if is_item and _verdict_words(test.args[1]) == {False}:
            when = f"`{spell(found.args[1])}` is missing from `{spell(found.args[0])}`"
            yield Fallback(
                "unmeasured", when, test.at("only a reported failure counts"), found, _if_it_is(program, found, None)
            )


def _unmeasured(program: Program, scope: Scope) -> Iterator[Fallback]:
    yield from _unmet_requirements(program, scope)
    yield from _absent_results(program, scope)


def _unmet_requirements(program: Program, scope: Scope) -> Iterator[Fallback]:
    """A loop over what is required passes over one for which it has no measurement."""
    for test in scope.find("compare", "in", "not in", "is", "is not"):
        loop = next((each for each in test.conditions if each.kind == "for"), None)
        if loop and loop.test and (item := _item_sought(test, loop)):
            names = (name_of(each) for each in (loop.test, *loop.test.args[:1]))
            if any(last_word(name) in REQUIREMENTS | CHECKLIST for name in names):
                effects = _if_tested(program, test, test.name in ("not in", "is"))
                when = f"nothing is found for `{spell(item)}`"
                yield Fallback("unmeasured", when, test.at("the requirement is passed over"), test, effects)


def _if_tested(program: Program, test: Value, holds: bool = True) -> Callable[[], list[Effect]]:
    return lambda: what_if_test(program, test, holds)


def _item_sought(test: Value, loop: Condition) -> Value | None:
    """The loop's item, or its field, where the test asks whether it is among some others or was found there."""
    found = test.args[0]
    if test.name in ("is", "is not"):
        if found.bare.name != "get" or len(found.bare.positional) != 1:
            return None
        found = found.bare.args[1]
    elif test.args[1].bare.op not in ("param", "attr", "call", "name") or test.args[1].name.isupper():
        return None
    root = found.bare
    while root.lookup:
        root = root.lookup[0].bare
    return found if root.op in ("element", "part") and root.when is loop else None


def _unavailable(program: Program, scope: Scope) -> Iterator[Fallback]:
    """Something that the check needs was asked for, and did not come."""
    tests = [each for each in scope.find("compare", "is", "is not") if each.args[1].op == "const"]
    for value, test in {each.args[0]: each for each in (*scope.find("not"), *tests)}.items():
        if _is_needed(program, value):
            name, known = f"`{spell(value)}`", FALSY if test.op == "not" else None
            place = test.at(f"{name} can be missing")
            yield Fallback("unavailable", f"{name} is missing", place, value, _if_it_is(program, value, known))


def _is_needed(program: Program, value: Value) -> bool:
    """A package, a credential, a model's reply, a score that is fetched here, or a function that is looked up."""
    found, names = value.bare, (value.name, name_of(value.bare))
    if found.op == "name":
        definitions = program.links.definitions(found.name, found.scope)
        return any(
            arm.kind == "except" for each in definitions for option in each.alternatives() for arm in option.conditions
        )
    if any({"api", "key"} <= set(words(name)) for name in names):
        return True
    if value.op != "bind":
        return False
    if any(asks_model(program, each) for each in (found, *found.args[:1])):
        return True
    is_called = found.lookup is not None and any(
        user.op == "call" and not user.const and user.args[0] is value for user in value.users
    )
    return found.op == "call" and (is_called or any(is_score_name(name) or last_word(name) in NEEDED for name in names))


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
    "gathered error": _gathered_errors,
    "failed process": _failed_processes,
    "no match": _no_matches,
    "unrecognised": _unrecognised,
    "unknown kind": _unknown_kinds,
    "unmeasured": _unmeasured,
    "no file": _missing_files,
    "no key": _missing_keys,
    "unavailable": _unavailable,
    "none": _nones,
}
