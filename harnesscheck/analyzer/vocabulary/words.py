"""Splits names into words."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(maxsize=200_000)
def words(name: str) -> tuple[str, ...]:
    """`parseLLMVerdict_v2` gives parse, llm, verdict, v, 2."""
    return tuple([word.lower() for word in _WORD.findall(name)])


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def last_word(name: str) -> str:
    return next(reversed(words(name)), "")


def terms(text: str) -> frozenset[str]:
    return frozenset(text.split())
