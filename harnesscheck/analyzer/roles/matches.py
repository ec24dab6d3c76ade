"""Tests of whether one text occurs anywhere in another."""

import re
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Scope, Value

_WORD_PATTERN = re.compile(r"(?:\(\?i\))?(?:\\b)?(?:\((?:\?:)?)?([\w|]+|\[A-[B-J]\]|\[AB[C-J]+\])\)?(?:\\b)?")
_DECLARED = re.compile(r"\b(substring|containment)\b", re.IGNORECASE)


class Search(Struct, frozen=True, eq=False):
    test: Value
    needle: Value
    text: Value
    words: list[str]  # the literals that are looked for: one, or each of those that a loop or a pattern goes through
    when_found: bool  # what the test gives when the needle is there

    @property
    def is_of_whole_word(self) -> bool:
        return self.test.name == "search" and "\\b" in self.needle.bare.name


def _search(program: Program, test: Value, needle: Value, text: Value, when_found: bool = True) -> Search:
    sought = _defined(program, needle)
    if test.name == "search":
        found = _WORD_PATTERN.fullmatch(sought.name) if sought.op == "const" else None
        return Search(test, sought, text, found[1].split("|") if found else [], when_found)
    listed = _defined(program, sought.args[0].default or sought.args[0]) if sought.op == "element" else sought
    if listed is not sought and listed.op == "const":  # a loop over a string goes through its letters
        return Search(test, needle, text, list(listed.name), when_found)
    literals = listed.args if listed is not sought and listed.op in ("tuple", "list", "set") else [sought]
    return Search(test, needle, text, [each.name for each in literals if each.op == "const" and each.name], when_found)


def _defined(program: Program, value: Value) -> Value:
    """What it is, behind variables and a module's constants."""
    definitions = program.links.exported(value.bare) if value.bare.op in ("name", "import") else []
    return definitions[0].bare if len(definitions) == 1 else value.bare


def searches(program: Program, scope: Scope) -> Iterator[Search]:
    for test in scope.find("compare", "in", "not in"):
        if test.args[1].bare.op not in ("tuple", "list", "set", "dict", "comp"):
            yield _search(program, test, test.args[0], test.args[1], test.name == "in")
    for call in (each for each in scope.find("call", "search", "find", "count", "endswith") if each.receiver):
        owner, *given = call.args[0], *call.positional
        if call.name == "search" and owner.name == "re" and len(given) > 1:
            yield _search(program, call, given[0], given[1])
        elif call.name == "search" and given and (pattern := _defined(program, owner)).name == "compile":
            yield from (_search(program, call, each, given[0]) for each in pattern.positional[:1])
        elif call.name == "endswith" and given:
            yield _search(program, call, given[0], owner)
        elif call.name != "search" and given:
            tests = (each for each in call.users if each.op == "compare" and each.args[1].op == "const")
            yield from (_search(program, each, given[0], owner, each.name in ("!=", ">", ">=")) for each in tests)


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


def declares_containment(program: Program, search: Search) -> bool:
    """Whether its function's docstring or comments say that a substring is what is meant to count."""
    scope = search.test.scope
    lines = program.snapshot.text(scope.path).split("\n")[scope.line - 1 : search.test.line]
    return any(map(_DECLARED.search, lines))
