"""Verdicts that are reached, and then lost on the way to the outcome."""

import re
from collections.abc import Collection, Iterator
from posixpath import basename

from msgspec import Struct

from harnesscheck.analyzer.effects import FORMATTING, is_logging, is_only_shown
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.checks import returning_checks
from harnesscheck.analyzer.roles.statuses import is_discarded
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.verdicts import VERDICT_WORDS, is_check, polarity
from harnesscheck.analyzer.vocabulary.guarding import ADOPTING, GOING_ON
from harnesscheck.analyzer.vocabulary.verdicts import GATE_COMMAND
from harnesscheck.analyzer.vocabulary.words import mentions, words

_EXCEPTION = re.compile(r"[A-Z]\w*(Error|Exception)|SystemExit|Exception")


class Lost(Struct, frozen=True, eq=False):
    place: Value
    note: str
    how: str  # the end of a sentence that starts with the function's name
    sequel: Value | None = None  # what runs regardless


def lost_verdicts(program: Program) -> Iterator[Lost]:
    for find in (_overwritten, _first_round_only, _only_logged, _never_raised):
        yield from find(program)


def _verdict_variables(program: Program, also: Collection[str] = ()) -> Iterator[Value]:
    names = [
        name
        for name in program.names_with("bind", {*VERDICT_WORDS, *also})
        if polarity(name) is not None or name in also
    ]
    return (each for each in program.find("bind", *names) if names and not each.labels and each.scope.kind != "class")


def _overwritten(program: Program) -> Iterator[Lost]:
    """Each round of a loop replaces the verdict, and nothing looks at it until the loop is over."""
    for bind in _verdict_variables(program, ("score", "reward")):
        loop = bind.when
        if (
            not loop
            or loop.kind != "for"
            or not loop.test
            or bind.bare.op not in ("compare", "call", "not", "and", "part")
        ):
            continue
        after = [each for each in bind.users if each.op == "merge" and each.users]
        inside = [use for each in (bind, *after) for use in each.users if use.op != "merge" and loop in use.conditions]
        is_shown = all(is_logging(use) or (use.op in FORMATTING and is_only_shown(use)) for use in inside)
        per_item = any(each.op == "element" and each.args[0] is loop.test for each in bind.ancestors())
        # A score that starts at a number was meant to accumulate. One that starts afresh is the final round's.
        per_item &= polarity(bind.name) is not None or any(
            type(start.bare.const) in (int, float) and start.bare.op == "const" for each in after for start in each.args
        )
        leaves = any(each.op in ("break", "return") for each in loop.body)
        if after and is_shown and per_item and not leaves and not all(map(is_only_shown, after)):
            yield Lost(bind, "replaces the earlier rounds' verdict", f"keeps `{bind.name}` of the last item alone")


def _first_round_only(program: Program) -> Iterator[Lost]:
    """Every way through a check's loop returns, and one of them passes."""
    for function in (each for each in program.scopes_with("condition", "for") if is_check(each) or polarity(each.name)):
        for loop in (each for each in function.conditions if each.kind == "for" and each.ending == "return"):
            ends = [each for each in loop.body if each.op == "return"]
            verdicts = (end for end in ends if end.args[0].const is True or end.args[0].bare.op == "compare")
            if not any(each.op in ("continue", "break") for each in loop.body) and (end := next(verdicts, None)):
                yield Lost(end, "returns in the first round", "judges the first item alone")


def _only_logged(program: Program) -> Iterator[Lost]:
    """A check's verdict is printed at most, and the change is adopted all the same."""
    calls = (link.call for check in returning_checks(program) for link in program.links.incoming(check))
    tests = (each.args[0] for each in _verdict_variables(program) if each.args[0].op == "compare")
    for verdict in (each for each in dict.fromkeys([*calls, *tests]) if each.scope.kind == "function"):
        flags = [bind for each in verdict.users if each.op == "part" and each.const == 0 for bind in each.users]
        if any(polarity(each.name) is not None and is_discarded(program, each.args[0]) for each in flags):
            yield Lost(
                verdict, f"`{flags[0].name}` is never read", f"takes the verdict of `{verdict.name}` and drops it"
            )
            continue
        is_idle = not is_discarded(program, verdict) and _changes_nothing(flags[0] if flags else verdict)
        if is_idle and (sequel := _adoption_after(verdict) or _success_after(verdict)):
            how = f"goes on to `{spell(sequel)}` whatever `{spell(verdict)}` gives"
            yield Lost(verdict, "decides nothing", how, sequel)


def _changes_nothing(value: Value) -> bool:
    for user in value.users:
        if user.op == "test":
            arms = (each for each in value.scope.conditions if each.test is value)
            if user.name != "if" or not all(map(_only_speaks, arms)) or _goes_on_anyway(value):
                return False
        elif not is_logging(user) and (user.op not in FORMATTING or not _changes_nothing(user)):
            return False
    return value.name not in value.scope.captured


def _only_speaks(arm: Condition) -> bool:
    acts = ("bind", "setattr", "setitem", "update", "yield", "return", "raise", "exit", "continue", "break")
    return not any(
        each.op in acts or (each.op == "call" and not each.users and not is_logging(each)) for each in arm.body
    )


def _goes_on_anyway(test: Value) -> bool:
    arms = (each for each in test.scope.conditions if each.test is test and each.kind == "if")
    return any(each.op == "const" and GOING_ON.search(str(each.const)) for arm in arms for each in arm.body)


def _adoption_after(value: Value) -> Value | None:
    """A later call, under no further test, that puts a change in place."""
    around = set(value.conditions)
    later = (each for each in value.scope.find("call") if each.index > value.index and not exclusive(each, value))
    plain = (each for each in later if all(when in around or when.kind == "try" for when in each.conditions))
    return next((each for each in plain if not each.users and _adopts(each)), None)


def _adopts(call: Value) -> bool:
    return not ADOPTING.isdisjoint(words(call.name)[:1]) or (call.name in ("copy", "replace") and len(call.args) == 3)


def _success_after(test: Value) -> Value | None:
    """A check's `return True`, or a gate script's status 0, under no further test."""
    function = test.scope
    ends = [
        each
        for each in (*function.returns, *function.find("exit"))
        if each.index > test.index and each.when is test.when and each.args
    ]
    if function.name == "main" and mentions(basename(function.path), GATE_COMMAND):
        return next((each for each in ends if type(each.args[0].const) is int and each.args[0].const == 0), None)
    judges = is_check(function) or polarity(function.name) or mentions(function.name, ADOPTING)
    return next((each for each in ends if judges and each.args[0].const is True), None)


def _never_raised(program: Program) -> Iterator[Lost]:
    """An exception without its `raise`, or a check's comparison without its `assert`."""
    names = [name for name in program.names_with("call", ("error", "exception", "exit")) if _EXCEPTION.fullmatch(name)]
    for call in program.find("call", *names) if names else ():
        if not call.users and call.when and call.when.kind in ("if", "unless"):
            yield Lost(call, "is not raised", f"makes a `{call.name}` and does not raise it")
    for function in (each for each in program.scopes_with("compare") if is_check(each)):
        for compare in function.find("compare"):
            is_tested = any(each.test is compare for each in function.conditions)
            if not is_tested and all(user.op == "tuple" and not user.users for user in compare.users):
                yield Lost(compare, "nothing uses the result", f"computes `{spell(compare)}` and drops it")
