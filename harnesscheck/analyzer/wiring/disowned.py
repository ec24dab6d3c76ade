"""Whether the source says that a setting is ignored on purpose."""

import re
from collections.abc import Iterator

from harnesscheck.analyzer.excerpts import with_excerpts
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import DISOWNED, DISOWNING_PHRASES
from harnesscheck.analyzer.vocabulary.words import mentions, words
from harnesscheck.types.findings import Evidence


def is_disowned(program: Program, name: str, *places: Value) -> bool:
    """It may say so in a comment, a docstring, the help, a message or the function's name."""
    said = " ".join(words(" ".join(text for place in places for text in _said_at(program, name, place))))
    return mentions(said, DISOWNED) or any(f" {phrase} " in f" {said} " for phrase in DISOWNING_PHRASES)


def _said_at(program: Program, name: str, place: Value) -> Iterator[str]:
    scope = place.scope
    spans = place.at(""), Evidence(scope.path, max(scope.line, 1), scope.end_line, "")
    own, around = (each.excerpt for each in with_excerpts(program, spans))
    yield from (scope.name, own)
    lines = around.split("\n")
    yield from (line for line in lines[: place.line - spans[1].line][-1:] if line.lstrip().startswith("#"))
    named = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    yield from filter(named.search, lines)
