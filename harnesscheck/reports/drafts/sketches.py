"""What a draft is made of, before it is Markdown."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from harnesscheck.analyzer.vocabulary.words import words
from harnesscheck.reports.markup import code
from harnesscheck.types.records import ANALYSTS

_MOST_LISTED = 6
Candidates = list[list[dict[str, Any]]]  # of each group of claims, the first that is supported is kept


class Sketch(Struct):
    """One record. Its text is Markdown already."""

    id: str
    label: str
    text: str
    places: list[tuple[str, int]]  # the lines to quote
    claims: Candidates = []
    fields: dict[str, str] = {}  # a route's answers
    parent: str = ""
    function: str = ""  # a route's function in the ledger

    @property
    def member(self) -> str:
        return ANALYSTS[self.id.partition("-")[0]]


class Ids:
    """Gives each record an id of its own, from the names in the source."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def new(self, prefix: str, name: str) -> str:
        parts = [word for word in words(name) if word.isalpha() and word != "py"][-3:] or ["unnamed"]
        stem = f"{prefix}-{'-'.join(parts)}"
        found = next(each for n in range(1, len(self.taken) + 2) if (each := stem + str(n) * (n > 1)) not in self.taken)
        self.taken.add(found)
        return found


def link(record: str) -> str:
    return f"[{record}]({ANALYSTS[record.partition('-')[0]]}#{record.lower()})"


def listed(names: Iterable[str]) -> str:
    every = list(dict.fromkeys(names))
    shown = [*map(code, every[:_MOST_LISTED]), *[f"{len(every) - _MOST_LISTED} more"] * (len(every) > _MOST_LISTED)]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def uninspected(reason: str) -> str:
    return f"uninspected — {reason}."
