"""What the predicates over data share: choosing the data, and ending undetermined when it cannot answer."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import msgspec

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.queries import Queries, UndecidedError, shown
from harnesscheck.analyzer.results.stored import Stored
from harnesscheck.rules.claims.rulings import undetermined
from harnesscheck.sources.numbers import as_number
from harnesscheck.types.claims import Ruling
from harnesscheck.types.findings import Evidence

T = TypeVar("T")
Predicate = Callable[[Program, T, Evidence | None], Ruling]


class Selection(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """Data from `file`, or from each file that a pattern matches.

    `table` picks a page's table by its heading or its position from 1. `query` is JMESPath.
    """

    file: str
    table: str | int | None = None
    query: str | None = None


def select(program: Program, selection: Selection) -> tuple[Any, Stored]:
    words = (str(value) for name, value in msgspec.structs.asdict(selection).items() if value and name != "file")
    stored = Stored(program, selection.file, selection.table, " ".join(words))
    queries = Queries()
    value = queries.run(selection.query or "@", stored.value)
    queries.check_names()
    if queries.unordered:
        raise UndecidedError(f"`{selection.query}` cannot be evaluated: {queries.unordered}")
    if value is None:
        raise UndecidedError(f"`{selection.query or '@'}` selects nothing in {selection.file}")
    return value, stored


def members(program: Program, source: Selection | list[str | int]) -> tuple[list[str], list[Evidence]]:
    """The distinct names or numbers that are listed or selected, and where they are."""
    value, stored = select(program, source) if isinstance(source, Selection) else (source, None)
    if not isinstance(value, list) or any(isinstance(each, dict | list) for each in value):
        raise UndecidedError(f"a list of names or numbers is needed, and the query gives {shown(value)}")
    return list(dict.fromkeys(identity(each) for each in value if each is not None)), [stored.at()] if stored else []


def identity(value: Any) -> str:
    """The same for 5, 5.0 and "5", since each format keeps numbers in its own way."""
    if isinstance(value, float) and as_number(value) is not None and value.is_integer():
        return str(int(value))
    return value.strip() if isinstance(value, str) else shown(value) if isinstance(value, float) else repr(value)


def predicate(decide: Predicate[T]) -> Predicate[T]:
    @wraps(decide)
    def ruled(program: Program, claim: T, says: Evidence | None) -> Ruling:
        try:
            return decide(program, claim, says)
        except UndecidedError as error:
            return undetermined(str(error))

    return ruled
