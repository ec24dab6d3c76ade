"""What a test says is missing or broken: a None, an empty value, an error, a file that is not there."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Condition, Value
from harnesscheck.analyzer.vocabulary.scores import BROKE, FINISHED, UNFINISHED
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms

# What a malformed record raises, as against a run that broke.
MALFORMED = terms(
    "JSONDecodeError KeyError ValueError TypeError IndexError AttributeError SyntaxError ZeroDivisionError"
)
NULL_TESTS = {"isnan": True, "isna": True, "isnull": True, "isfinite": False, "notna": False, "notnull": False}
_EXISTS = ("exists", "isfile", "is_file")
_RESULT_TYPES = frozenset({"dict", "float", "int"})
_STATUS = terms("status state reason outcome")
_JUDGED = terms("judgment judgement verdict grade result label winner")  # "failed" is an ordinary value of these
_OPPOSITES = {"is not": "is", "!=": "==", "not in": "in", ">": "<=", ">=": "<"}


class Absence(NamedTuple):
    kind: Literal["error", "none", "key", "empty", "zero", "negative", "file"]
    subject: Value  # for a "key", the collection that lacks it
    key: str = ""


def absences_under(condition: Condition) -> list[Absence]:
    is_arm = condition.kind in ("if", "unless")
    return absences(condition.test, condition.kind == "if") if is_arm and condition.test else []


def absences(test: Value, holds: bool) -> list[Absence]:
    """Each absence that is enough to give the test that result."""
    inner = test.bare
    if inner.op == "not" or (inner.op == "unary" and inner.name == "~"):
        return absences(inner.args[0], not holds)
    if inner.op in ("and", "or") and not any(each.op in ("const", "dict", "list") for each in inner.args):
        found = [absences(operand, holds) for operand in inner.args]
        is_enough = (inner.op == "or") == holds or all(found)
        return [absence for each in found for absence in each] if is_enough else []
    if inner.op == "compare":
        return _compared(inner, holds)
    if inner.op == "call" and inner.name == "isinstance" and len(inner.args) == 3:
        types = {each.name for each in inner.args[2].ancestors() if each.name}
        if holds:
            return [Absence("error", inner.args[1])] if any(mentions(each, BROKE) for each in types) else []
        return [Absence("none", inner.args[1])] if types and types <= _RESULT_TYPES else []
    if inner.op == "call" and inner.name in _EXISTS:
        return [] if holds else [Absence("file", inner.args[-1])]
    if inner.op == "call" and inner.name in NULL_TESTS:
        return _none(inner.args[-1], holds == NULL_TESTS[inner.name])
    if _names_error(test):
        return [Absence("error", test)] if holds else []
    has_finished = inner.lookup is not None and name_of(inner) in (
        "ok",
        "success",
        "succeeded",
        "completed",
        "finished",
    )
    return [] if holds else [Absence("error" if has_finished else "empty", test)]


def caught_by(handler: Condition) -> set[str]:
    """The names of the exceptions; none for a bare `except`."""
    types = handler.test.args if handler.test and handler.test.op == "tuple" else [handler.test]
    return {each.name for each in types if each}


def is_failure_arm(condition: Condition) -> bool:
    """A handler, or the arm taken on an error or a missing file."""
    return condition.kind == "except" or any(each.kind in ("error", "file") for each in absences_under(condition))


def _none(subject: Value, is_none: bool) -> list[Absence]:
    if _names_error(subject) and name_of(subject) != "returncode":
        return [] if is_none else [Absence("error", subject)]
    return [Absence("none", subject)] if is_none else []


def _names_error(value: Value) -> bool:
    names = [name_of(value), name_of(value.bare)]
    return any(last_word(name) in BROKE or name in ("timed_out", "returncode") for name in names)


def _compared(test: Value, holds: bool) -> list[Absence]:
    (left, right), symbol = test.args, _OPPOSITES.get(test.name, test.name)
    holds = holds != (test.name in _OPPOSITES)
    if symbol == "in" and left.op == "const" and mentions(left.name, BROKE):
        return [Absence("error", test)] if holds else []
    if right.op == "const" and right.const is None:
        return _none(left, holds)
    if right.op == "const" and type(right.const) in (int, float):
        if last_word(name_of(left)) in ("returncode", "code") and right.const == 0 and symbol == "==":
            return [] if holds else [Absence("error", left)]
        if name_of(left) in ("status_code", "status") and right.const == 200 and symbol == "==":
            return [] if holds else [Absence("error", left)]
        if not holds or right.const not in ((0, -1) if symbol == "==" else (0,)):
            return []
        is_length = left.bare.op == "call" and left.bare.name == "len"
        if is_length:
            return [Absence("empty", left.bare.args[-1])]
        return [Absence("negative" if symbol == "<" or right.const else "zero", left)]
    labels = [each.name for each in (right.bare.args if right.bare.op in ("tuple", "list", "set") else [right])]
    if labels and mentions(name_of(left), _STATUS | (_JUDGED if {*map(str.lower, labels)} <= BROKE else set())):
        broke, finished = (any(mentions(label, words) for label in labels) for words in (UNFINISHED, FINISHED))
        return [Absence("error", left)] if broke != finished and broke == holds else []
    return [Absence("key", right, left.name if left.op == "const" else "")] if symbol == "in" and not holds else []


def lookups(value: Value) -> Iterator[Value]:
    """Each link of a chain such as `a.b["c"].get("d")`, last first."""
    while lookup := value.lookup:
        yield value
        value = lookup[0]


def names_along(value: Value) -> list[str]:
    """The names that a value and what it was picked out of go by, its own first."""
    names = []
    for _ in range(8):
        names.append(name_of(value))
        if lookup := value.lookup:
            value = lookup[0]
        elif value.op in ("bind", "element", "part") or (value.receiver and len(value.args) == 1):
            value = value.args[0]
        else:
            break
    return [name for name in names if name]
