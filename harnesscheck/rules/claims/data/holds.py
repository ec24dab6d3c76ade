"""holds"""

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

import msgspec

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.queries import Queries, UndecidedError, find_key, shown
from harnesscheck.rules.claims.data.selection import Selection, identity, predicate, select
from harnesscheck.rules.claims.rulings import refuted, supported
from harnesscheck.sources.transcripts import stored_turns
from harnesscheck.types.claims import Ruling
from harnesscheck.types.findings import Evidence

Faults = Iterator[tuple[int, str]]  # a row's position, and what is wrong with it


class Order(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """No step matches `then` before one matches `first`. A step is a tool's name, or `user: what was said`."""

    first: str
    then: str


class Holds(Selection, forbid_unknown_fields=True, kw_only=True):
    """Each selected row or episode satisfies `every`, has the `fields`, has a `unique` value and keeps the `order`.

    `every` and `unique` are JMESPath on one row.
    """

    every: str | None = None
    fields: list[str] = msgspec.field(default_factory=list)
    unique: str | None = None
    order: Order | None = None

    def __post_init__(self) -> None:
        if not (self.every or self.fields or self.unique or self.order):
            raise ValueError("`holds` needs `every`, `fields`, `unique` or `order`")


@predicate
def holds(program: Program, claim: Holds, says: Evidence | None) -> Ruling:
    selected, stored = select(program, claim)
    is_one_trace = claim.order and stored_turns(selected, 1)
    rows = selected if isinstance(selected, list) and not is_one_trace else [selected]
    if not rows:
        raise UndecidedError(f"no rows of {claim.file} are selected, so nothing was checked")
    faults: dict[int, str] = {}
    doubts: list[str] = []
    for check in (_every, _fields, _unique, _order):
        faults = dict(check(claim, rows, doubts)) | faults
    if faults:
        first = sorted(faults.items())[:5]
        reason = f"it fails for {len(faults)} of {len(rows)} rows; in row {first[0][0] + 1}, {first[0][1]}"
        return refuted(reason, *(stored.at(rows[position], fault) for position, fault in first))
    if doubts:
        raise UndecidedError(doubts[0])
    return supported(f"it holds for all {len(rows)} rows", stored.at(rows[0], f"the first of {len(rows)}"))


def _every(claim: Holds, rows: list[Any], doubts: list[str]) -> Faults:
    if not claim.every:
        return
    queries, failed = Queries(), []
    for position, row in enumerate(rows):
        try:
            verdict = queries.run(claim.every, row)
        except UndecidedError as error:
            doubts.append(f"in row {position + 1}, {error}")
            continue
        if queries.unordered or not isinstance(verdict, bool):
            problem = queries.unordered or f"it gives {shown(verdict)}, not true or false"
            doubts.append(f"`{claim.every}` cannot be decided for row {position + 1}: {problem}")
        elif not verdict:
            failed.append((position, f"`{claim.every}` is false{queries.compared}"))
    queries.check_names()
    yield from failed


def _fields(claim: Holds, rows: list[Any], doubts: list[str]) -> Faults:
    for position, row in enumerate(rows):
        if absent := [name for name in claim.fields if find_key(row, name) is None]:
            yield position, f"there is no {' and no '.join(f'`{name}`' for name in absent)}"


def _unique(claim: Holds, rows: list[Any], doubts: list[str]) -> Faults:
    """Rows without the value, such as episodes that made no request, are left out."""
    if not claim.unique:
        return
    queries = Queries()
    values = [queries.run(claim.unique, row) for row in rows]
    queries.check_names()
    seen: dict[str, int] = {}
    for position, value in enumerate(values):
        key = json.dumps(value, default=str) if isinstance(value, dict | list) else identity(value)
        if value is not None and seen.setdefault(key, position) != position:
            yield position, f"`{claim.unique}` is {shown(value)}, as in row {seen[key] + 1}"
    if not seen:
        doubts.append(f"no row has a value for `{claim.unique}`")


def _order(claim: Holds, rows: list[Any], doubts: list[str]) -> Faults:
    if not claim.order:
        return
    first, then = claim.order.first, claim.order.then
    occurs = False
    for position, row in enumerate(rows):
        steps = [turn.text if turn.role == "call" else f"{turn.role}: {turn.text}" for turn in stored_turns(row, 1)]
        if isinstance(row, list) and all(isinstance(step, str) for step in row):
            steps = row
        elif not steps:
            doubts.append(f"row {position + 1} has no messages or tool calls")
        at = next((index for index, step in enumerate(steps) if _matches(step, then)), None)
        occurs |= at is not None
        if at is not None and not any(_matches(step, first) for step in steps[:at]):
            yield position, f"{shown(steps[at])} has no `{first}` before it"
    if not occurs:
        doubts.append(f"no step of any row matches `{then}`, so the order was never tested")


def _matches(step: str, pattern: str) -> bool:
    """A pattern for a tool never matches talk about that tool."""
    return (": " in step) == (":" in pattern) and fnmatchcase(step.lower(), pattern.lower())
