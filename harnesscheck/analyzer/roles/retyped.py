"""Constants that a checker types out again, and only in part."""

from collections.abc import Iterator
from posixpath import basename

from msgspec import Struct

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.verdicts import is_check
from harnesscheck.analyzer.vocabulary.handoffs import CHECKING
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, terms, words

_EXEMPTING = terms("exclude excluded skip skipped ignore ignored")


class Retyped(Struct, frozen=True, eq=False):
    copy: Value
    original: Value
    use: Value
    missing: list[str]


def retyped_constants(program: Program) -> Iterator[Retyped]:
    """The two are named for the same thing, and the checker's file has the other members nowhere."""
    by_noun: dict[str, list[tuple[Value, set[str]]]] = {}
    for bind in (bind for module in program.modules for bind in module.top.find("bind")):
        if bind.name.isupper() and (members := _members(bind)):
            by_noun.setdefault(last_word(bind.name).removesuffix("s"), []).append((bind, members))
    for group in by_noun.values():
        for copy, part in (each for each in group if mentions(each[0].scope.path, CHECKING)):
            known = copy.scope.module.index.get("const", {})
            wholes = [(each, whole) for each, whole in group if part <= whole and each.scope is not copy.scope]
            if len(wholes) != 1:
                continue
            original, whole = wholes[0]
            is_same = words(copy.name) == words(original.name) or copy.bare.op == "const"
            # A shorter list of exemptions checks more, and a file of the same name is a frozen copy.
            is_apart = mentions(copy.name, _EXEMPTING) or basename(copy.scope.path) == basename(original.scope.path)
            is_shared = is_same and not is_apart and not original.name.startswith("_")
            if is_shared and part < whole and known.keys().isdisjoint(whole - part) and (use := _test(program, copy)):
                yield Retyped(copy, original, use, sorted(whole - part))


def _members(constant: Value) -> set[str]:
    value = constant.bare
    if value.op == "call" and value.name in ("frozenset", "set", "tuple") and value.positional:
        value = value.args[1]
    items = value.args if value.op in ("list", "tuple", "set", "dict") else (value,)
    return {each.name for each in items} if all(each.op == "const" and each.name for each in items) else set()


def _test(program: Program, constant: Value) -> Value | None:
    for read in program.links.readers(constant):
        for user in read.users:
            tests = user.users if user.op == "call" and user.receiver is read else [user]
            searches = next((each for each in tests if each.op == "compare" and each.name in ("in", "not in")), None)
            if searches and (is_check(read.scope) or read.scope.module is constant.scope.module):
                return searches
    return None
