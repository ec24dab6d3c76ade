"""Tests of whether one text occurs anywhere in another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.values import Scope, Value

_WORD_PATTERN = re.compile(r"(?:\(\?i\))?(?:\\b)?(\w+)(?:\\b)?")


@dataclass(frozen=True, eq=False)
class Search:
    test: Value
    needle: Value
    text: Value

    @property
    def when_found(self) -> bool:
        """What the test gives when the needle is there."""
        return self.test.name != "not in"

    @property
    def words(self) -> list[str]:
        """The literals that are looked for: one, or each of those that a loop goes through."""
        needle = self.needle.bare
        if self.test.op == "call":
            word = _WORD_PATTERN.fullmatch(needle.name) if needle.op == "const" else None
            return [word[1]] if word else []
        listed = needle.args[0].bare if needle.op == "element" else needle
        literals = listed.args if listed is not needle and listed.op in ("tuple", "list", "set") else [needle]
        return [each.name for each in literals if each.op == "const" and each.name]

    @property
    def is_of_whole_word(self) -> bool:
        return self.test.op == "call" and "\\b" in self.needle.bare.name


def searches(scope: Scope) -> Iterator[Search]:
    for test in scope.find("compare", "in", "not in"):
        if test.args[1].bare.op not in ("tuple", "list", "set", "dict", "comp"):
            yield Search(test, *test.args)
    for call in scope.find("call", "search"):
        if call.receiver and call.receiver.name == "re" and len(call.positional) > 1:
            yield Search(call, *call.positional[:2])


def tidied(text: Value) -> Iterator[Value]:
    """The text, and each earlier form of it behind variables, changes of case and one-argument helpers."""
    for _ in range(10):
        yield text
        if text.op == "bind" or (text.op == "or" and len(text.args) == 2):
            text = text.args[0]
        elif (
            text.op == "call"
            and not text.lookup
            and (inner := kept(text) or (len(text.positional) == 1 and not text.const and text.args[1]))
        ):
            text = inner
        else:
            return
