"""Values that are computed and never read, each with the near-twin that is used in its place."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.spelling import name_of, place
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.scores import REFINED, is_attempt_name
from harnesscheck.analyzer.vocabulary.words import words


class Twin(Struct, frozen=True, eq=False):
    kind: Literal["misfiled", "unrefined", "overwritten"]
    dropped: Value  # the assignment that nothing reads
    used: Value
    user: Value


def twins(function: Scope) -> Iterator[Twin]:
    if function.kind != "function" or function.find("call", "locals", "vars", "eval", "exec"):
        return
    for bind in function.find("bind"):
        is_private = bind.name.startswith("_") or bind.labels or bind.name in function.captured
        if not bind.users and not is_private and bind.args[0].users == [bind] and bind.args[0].op not in _NOT_COMPUTED:
            yield from [*_misfiled(bind), *_overwritten(bind), *_unrefined(bind)][:1]


_NOT_COMPUTED = ("const", "element", "part", "caught", "import", "def", "class", "unknown")


def _misfiled(dropped: Value) -> Iterator[Twin]:
    """The key of its name is given another variable."""
    for user in (*dropped.scope.find("dict"), *dropped.scope.find("call")):
        for used in user.labelled(dropped.name) if user.index > dropped.index else ():
            is_variable = used.op in ("bind", "merge", "choice", "update") and used.name not in ("", dropped.name)
            if is_variable and place(used) != place(dropped) and _follows(user, dropped):
                yield Twin("misfiled", dropped, used, user)


def _overwritten(dropped: Value) -> Iterator[Twin]:
    """An `if` stands where an `elif` was meant, so that its `else` undoes the arm before."""
    arm = dropped.when
    if not arm or arm.kind != "if" or not arm.test or not arm.twin or arm.twin.body:
        return
    for later in dropped.scope.find("bind", dropped.name):
        otherwise = later.when
        if later.index > dropped.index and otherwise and otherwise.kind == "unless" and otherwise.test:
            first = list(otherwise.chain())[-len(list(arm.chain())) :][0]
            if first.parent is arm.parent and first is not arm and _compared(arm.test) & _compared(otherwise.test):
                yield Twin("overwritten", dropped, later, later)


def _compared(test: Value) -> set[tuple[object, ...]]:
    return {place(each.args[0]) for each in test.ancestors() if each.op == "compare" and each.line >= test.line}


def _unrefined(dropped: Value) -> Iterator[Twin]:
    """It is a cleaned or extended form of something, and that something is used afterwards as it was."""
    later = dropped.scope.values[dropped.index + 1 :]
    is_redone = any(each.op == "bind" and each.name == dropped.name for each in later)
    if is_redone or dropped.bare.op not in ("call", "comp", "binary", "template"):
        return
    stem = [word for word in words(dropped.name) if word not in REFINED]
    raw = {place(each) for each in dropped.ancestors() if _is_raw_form(each, dropped, stem)}
    for user in later if raw else ():
        if user.op in ("call", "compare") and not is_logging(user) and user.name != "len" and _follows(user, dropped):
            yield from (Twin("unrefined", dropped, each, user) for each in user.args if place(each) in raw)


def _is_raw_form(value: Value, dropped: Value, stem: list[str]) -> bool:
    is_another = value.lookup is not None or (
        value.op in ("bind", "param", "merge", "update") and value.name != dropped.name
    )
    own = name_of(value)
    is_extracted = is_attempt_name(own) and set(stem) <= {"answer", "pred", "prediction", "choice"}
    return is_another and (is_extracted or (bool(stem) and [word for word in words(own) if word != "raw"] == stem))


def _follows(later: Value, earlier: Value) -> bool:
    """Whether they are not in two arms of one `if`."""
    arms = set(earlier.conditions)
    return not any(each.twin in arms for each in later.conditions if each.kind in ("if", "unless"))
