"""What can be known of a value without running it, and the operations on that knowledge.

A known value is a Python constant, a tuple for any sequence or set, a `Record`, a `Symbol`, or a `Vague`.
"""

import math
import operator
from collections.abc import Callable
from enum import Enum
from typing import Any

from msgspec import Struct

Known = Any


class Vague(Enum):
    UNKNOWN = "unknown"
    TRUTHY = "truthy"
    FALSY = "falsy"  # None or empty
    RAISES = "an exception"  # computing it fails


UNKNOWN, TRUTHY, FALSY, RAISES = Vague.UNKNOWN, Vague.TRUTHY, Vague.FALSY, Vague.RAISES


class Record(Struct, frozen=True):
    """A dictionary or an object."""

    entries: tuple[tuple[str, Known], ...] = ()
    closed: bool = True  # it has no other keys

    def get(self, key: Known, absent: Known) -> Known:
        for name, item in reversed(self.entries):
            if name == key:
                return item
        return absent if self.closed and (not self.entries or is_definite(key)) else UNKNOWN


class Symbol(Struct, frozen=True):
    """An enum's member."""

    name: str


def is_definite(known: Known) -> bool:
    return not isinstance(known, Vague)


def is_number(known: Known) -> bool:
    return isinstance(known, int | float)


def truth(known: Known) -> bool | None:
    if isinstance(known, Vague):
        return {TRUTHY: True, FALSY: False}.get(known)
    if isinstance(known, Record):
        return True if known.entries else False if known.closed else None
    return bool(known)


def is_empty(known: Known) -> bool:
    return truth(known) is False and not is_number(known)


def join(options: list[Known]) -> Known:
    """What all of them have in common."""
    first = options[0] if options else UNKNOWN
    if all(type(each) is type(first) and (each is first or each == first) for each in options):
        return first
    truths = {truth(each) for each in options}
    return TRUTHY if truths == {True} else FALSY if truths == {False} else UNKNOWN


def show(known: Known) -> str:
    if isinstance(known, Vague):
        return known.value
    if isinstance(known, Symbol):
        return known.name
    if isinstance(known, Record):
        return "{" + ", ".join(f"{key}: {show(item)}" for key, item in known.entries if is_definite(item)) + "}"
    if isinstance(known, tuple):
        return "[" + ", ".join(show(item) if is_definite(item) else "..." for item in known) + "]"
    return f'"{known[:40]}"' if isinstance(known, str) and known.isprintable() else repr(known)[:44]


_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
}
_NEGATIONS = {"!=": "==", "is not": "is", "not in": "in"}


def compare(symbol: str, left: Known, right: Known) -> Known:
    if symbol in _NEGATIONS:
        result = compare(_NEGATIONS[symbol], left, right)
        return not result if isinstance(result, bool) else result
    if symbol == "in":
        return _contains(right, left)
    if symbol == "<=" and left == ():  # a subset of anything
        return True
    if symbol in _ORDERINGS:
        if left is None or right is None:
            return RAISES
        if any(is_number(side) and side != side for side in (left, right)):  # NaN
            return False
        return _ORDERINGS[symbol](left, right) if is_number(left) and is_number(right) else UNKNOWN
    if None not in (truth(left), truth(right)) and truth(left) != truth(right):
        return False
    comparable = all(
        is_definite(side) and not (isinstance(side, tuple | Record) and truth(side)) for side in (left, right)
    )
    if not comparable or (isinstance(left, Symbol) != isinstance(right, Symbol) and None not in (left, right)):
        return UNKNOWN
    return left == right and (symbol == "==" or type(left) is type(right))


def _contains(container: Known, item: Known) -> Known:
    if container is None:
        return RAISES
    if is_empty(container):
        return item == "" and container == ""
    if isinstance(container, str) and isinstance(item, str):
        return item in container
    if isinstance(container, tuple):
        results = [compare("==", item, each) for each in container]
        return True if True in results else UNKNOWN if UNKNOWN in results else False
    if isinstance(container, Record) and is_definite(item):
        return True if item in dict(container.entries) else False if container.closed else UNKNOWN
    return UNKNOWN


def calculate(symbol: str, left: Known, right: Known) -> Known:
    if left is None or right is None:
        return UNKNOWN if symbol in ("%", "|") else RAISES
    if symbol in ("/", "//", "%") and is_number(right) and right == 0 and not isinstance(left, str):
        return RAISES
    if is_number(left) and is_number(right) and symbol in _ARITHMETIC:
        too_large = any(isinstance(side, int) and side.bit_length() > 64 for side in (left, right))
        return UNKNOWN if too_large else _ARITHMETIC[symbol](left, right)
    if symbol in ("+", "|") and type(left) is type(right) and isinstance(left, tuple | str):
        return left + right if len(left) + len(right) < 200 else TRUTHY
    if (symbol in ("-", "&") and is_empty(left)) or (symbol == "&" and is_empty(right)):
        return ()
    if symbol in ("+", "|") and any(isinstance(side, tuple | str) and side for side in (left, right)):
        return TRUTHY
    if symbol in ("*", "/") and is_number(left) and left == 0:
        return left
    return UNKNOWN


def look_up(owner: Known, key: Known, absent: Known) -> Known:
    """`absent` is what a missing key gives: the default, or RAISES."""
    if owner is None:
        return RAISES
    if isinstance(owner, Record):
        return owner.get(key, absent)
    if isinstance(owner, tuple) and type(key) is int:
        return owner[key] if -len(owner) <= key < len(owner) else absent
    if isinstance(owner, Symbol) and key in ("value", "name"):
        return owner
    return absent if is_empty(owner) else UNKNOWN


_EMPTY_STAYS_EMPTY = frozenset({
    *("list", "tuple", "set", "frozenset", "sorted", "reversed", "enumerate", "zip", "iter", "tqdm"),
    *("items", "values", "keys", "splitlines", "difference", "intersection", "finditer", "findall"),
})  # fmt: skip
_NUMERIC: dict[str, Callable[[float], Known]] = {
    "float": float,
    "int": int,
    "abs": abs,
    "round": float,
    "isnan": math.isnan,
    "isfinite": math.isfinite,
}
_TEXT_METHODS = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "casefold"})


def call(name: str, receiver: Known, arguments: list[Known], is_method: bool) -> Known:
    """A builtin, or a method of a builtin type."""
    if is_method and receiver is None:
        return RAISES
    subject = receiver if is_method and receiver is not UNKNOWN else arguments[0] if arguments else UNKNOWN
    if name in ("search", "match", "fullmatch", "findall", "finditer") and arguments:
        subject = arguments[-1]
        return (() if name.startswith("find") else None) if subject == "" else UNKNOWN
    if not is_method and not arguments and name in ("list", "set", "tuple", "dict", "frozenset"):
        return Record() if name == "dict" else ()
    if name in _EMPTY_STAYS_EMPTY or name in ("copy", "deepcopy", "dict"):
        return RAISES if subject is None else _rearranged(name, subject)
    if name == "issubset" and is_empty(receiver):
        return True
    if is_method and (isinstance(receiver, str) or receiver is FALSY):
        return _of_text(name, receiver if isinstance(receiver, str) else "", arguments)
    return _builtin(name, subject, arguments)


def _rearranged(name: str, subject: Known) -> Known:
    if name in ("copy", "deepcopy") or (name == "dict" and isinstance(subject, Record)):
        return subject
    if is_empty(subject):
        return ()
    return subject if name in ("list", "tuple", "set", "frozenset") and isinstance(subject, tuple) else UNKNOWN


def _of_text(name: str, text: str, arguments: list[Known]) -> Known:
    if name in _TEXT_METHODS and not arguments:
        return getattr(text, name)()
    if name in ("startswith", "endswith") and len(arguments) == 1 and isinstance(arguments[0], str):
        return getattr(text, name)(arguments[0])
    if text:
        return UNKNOWN
    if name == "split":
        return ("",) if arguments else ()
    return "" if name in (*_TEXT_METHODS, "decode", "replace") else UNKNOWN


def _builtin(name: str, subject: Known, arguments: list[Known]) -> Known:
    if name == "bool":
        return UNKNOWN if truth(subject) is None else truth(subject)
    if name == "str":
        return subject if isinstance(subject, str | Symbol) else str(subject) if subject is None else UNKNOWN
    if name in ("run", "wait_for") and is_definite(subject) and not isinstance(subject, str | tuple):
        return subject  # `asyncio.run(check())`
    if name in _NUMERIC:
        return _of_number(name, subject)
    if name == "loads":
        return RAISES if subject in ("", None) else UNKNOWN
    if name in ("max", "min") and (len(arguments) > 1 or (isinstance(subject, tuple) and subject)):
        among = arguments if len(arguments) > 1 else subject
        return (max if name == "max" else min)(among) if all(map(is_number, among)) else UNKNOWN
    if subject is None and name in ("len", "sum", "any", "all", "max", "min"):
        return RAISES
    if is_empty(subject):
        return {"len": 0, "sum": 0, "any": False, "all": True, "max": RAISES, "min": RAISES}.get(name, UNKNOWN)
    if name in ("any", "all") and isinstance(subject, tuple):
        truths = [truth(each) for each in subject]
        decisive = name == "any"
        return decisive if decisive in truths else UNKNOWN if None in truths else not decisive
    return len(subject) if name == "len" and isinstance(subject, tuple | str) else UNKNOWN


def _of_number(name: str, subject: Known) -> Known:
    if subject is None:
        return RAISES
    if not isinstance(subject, int | float | str):
        return UNKNOWN
    try:
        return _NUMERIC[name](float(subject))
    except (ValueError, OverflowError):
        return RAISES
