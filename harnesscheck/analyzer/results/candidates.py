"""Tables that compare candidates: who is compared, in which groups, on which scores, and what was decided."""

import re

from msgspec import Struct

from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.results.library import tables
from harnesscheck.sources.numbers import Printed
from harnesscheck.sources.tables import Row, Table, cell_number

BASELINE = re.compile(r"\b(baseline|vanilla|(without|no)[ _-]skills?)\b", re.IGNORECASE)
HELD_OUT = re.compile(r"\b(test|hold-?out|held[ -]?out)\b", re.IGNORECASE)
SELECTION = re.compile(r"\b(dev|val|validation|selection|search|train)\b", re.IGNORECASE)
_NAMES = "candidate|variant|arm|genome|harness|iteration|iter|generation"
_CANDIDATE = re.compile(rf"^(\w+ )?({_NAMES})( id| name)?$", re.IGNORECASE)
_SCORE = re.compile(
    rf"\b(score|acc|accuracy|reward|fitness|f1|(pass|success|win) rate)\b|{HELD_OUT.pattern}|{SELECTION.pattern}",
    re.IGNORECASE,
)
_NOT_A_SCORE = re.compile(r"\b(regression|sanity|smoke|size|n|count|items|tasks|time|cost|tokens|split)\b", re.I)
_DECISION = re.compile(r"^(decision|status|verdict|gate|outcome|accepted|selected|winner)$", re.IGNORECASE)
_GROUP = re.compile(r"\b(task|run|seed|dataset|benchmark|domain|suite|model|eval|environment)\b", re.IGNORECASE)


class Contest(Struct, frozen=True):
    table: Table
    candidate: int  # columns
    scores: tuple[int, ...]
    decision: int | None
    groups: tuple[tuple[Row, ...], ...]  # the rows that compete with each other, two or more in each
    grouped_by: tuple[str, ...]

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group]

    def scored(self, row: Row) -> tuple[Printed | None, ...]:
        return tuple(cell_number(row.cells[column]) for column in self.scores)

    def decided(self, row: Row) -> str:
        return "" if self.decision is None else row.cells[self.decision].lower()


@once
def contests(program: Program) -> list[Contest]:
    sign = re.compile(rf"({_NAMES})([ _]id|[ _]name)?[ *]*(\||</)")
    return [contest for table in tables(program, sign) if (contest := _contest(table))]


def _contest(table: Table) -> Contest | None:
    rows = [row for row in table.rows if not row.summarises]
    candidate = next(iter(table.columns(_CANDIDATE)), None)
    scores = tuple(
        column
        for column in table.columns(_SCORE)
        if column not in (candidate, *table.columns(_NOT_A_SCORE))
        and all(cell_number(row.cells[column]) is not None for row in rows)
    )
    if candidate is None or not scores:
        return None
    grouping = [column for column in table.columns(_GROUP) if column not in (candidate, *scores)]
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row.cells[column] for column in grouping), []).append(row)
    rivals = tuple(tuple(group) for group in groups.values() if len({row.cells[candidate] for row in group}) > 1)
    names = tuple(table.header.cells[column] for column in grouping)
    decision = next(iter(table.columns(_DECISION)), None)
    return Contest(table, candidate, scores, decision, rivals, names) if rivals else None
