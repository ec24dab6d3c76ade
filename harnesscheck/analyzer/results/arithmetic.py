"""The numbers of a table that should follow from its other numbers, and do not."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, permutations

from msgspec import Struct

from harnesscheck.sources.numbers import Printed, agree, combine, mean, number, ratio, total
from harnesscheck.sources.tables import AVERAGE, BLANK, TOTAL, Row, Table

_MEASURE = re.compile(r"time|dur|latency|\b(m?s|secs?|seconds|min|minutes|hours|[kmg]i?b)\b|size|cost|[%$]|share", re.I)
_NOT_ADDITIVE = re.compile(r"avg|mean|average|median|rate|acc|score|max|min\b|p\d\d|unique|distinct|per\b|wall", re.I)
_DIFFERENCE = re.compile(r"δ|∆|\b(delta|diff|difference|gain|change|improvement|lift|uplift)\b", re.I)
_RATE = re.compile(r"\b(rate|accuracy|percent|percentage)\b|%", re.I)
_SIDE = re.compile(r"\b(before|after|initial|final|baseline|old|new|with|without|ours|optimi[sz]ed|evolved)\b", re.I)
_WIDEST = 24  # columns, beyond which a formula could fit by chance
_SAMPLE = 20  # rows that choose a formula
_MOST_SUMMARIES = 20  # more are rows of data that happen to be called "mean" or "total"

Values = Sequence[Printed | None]
Formula = Callable[[Values], Printed]


class Slip(Struct, frozen=True):
    row: Row
    column: int
    stated: Printed
    expected: Printed
    how: str  # completes "but ..."


def slips(table: Table) -> list[Slip]:
    """One for a row: a wrong cell also upsets the cells that are derived from it."""
    found: dict[int, Slip] = {}
    for slip in (*_in_summary_rows(table), *_in_derived_columns(table)):
        found.setdefault(slip.row.line, slip)
    return list(found.values())


def fits(stated: Printed, expected: Printed) -> bool:
    """Percentages are often printed without their sign."""
    scaled = (combine(operator.mul, expected, scale) for scale in (100, 0.01))
    return agree(stated, expected) or (stated.percent != expected.percent and any(agree(stated, x) for x in scaled))


def _figure(cell: str, *, rounded: bool) -> Printed | None:
    """A large count that ends in zeros may have been rounded to them."""
    value = number(cell, rounded=rounded)
    zeros = len(digits := cell.replace(",", "")) - len(digits.rstrip("0"))
    return Printed(value, 10**zeros / 2, cell) if value and digits.isdigit() and value > 1000 and zeros > 1 else value


def _in_summary_rows(table: Table) -> Iterator[Slip]:
    summaries = [row for row in table.rows if row.summarises]
    for row in summaries if len(summaries) <= _MOST_SUMMARIES else ():
        position = table.rows.index(row)
        if 0 < position < len(table.rows) - 1 and not table.rows[position + 1].summarises and len(summaries) == 1:
            continue  # one of several measures, such as "mean" between "min" and "max"
        body = [each for each in table.rows[: position or None] if not each.summarises]
        is_total = any(TOTAL.fullmatch(cell) for cell in row.cells)
        checked = [each for column in range(len(row.cells)) for each in _columns(table, body, row, column, is_total)]
        right = sum(fit for fit, _ in checked)
        for fit, slip in checked:
            if not fit and (is_total or right > len(checked) / 2):
                yield slip


def _columns(table: Table, body: list[Row], row: Row, column: int, is_total: bool) -> Iterator[tuple[bool, Slip]]:
    """Whether the summary cell follows from the cells above it, where that can be told."""
    cells = [each.cells[column] for each in (*body, row) if each.cells[column] not in BLANK]
    if len(cells) < 3 or row.cells[column] in BLANK:
        return
    counted = [each for each in map(ratio, cells) if each]
    series = [[Printed(each[part]) for each in counted] for part in (0, 1)] if len(counted) == len(cells) else []
    title = table.header.cells[column]
    plain = [_figure(cell, rounded=not is_total or bool(_MEASURE.search(title))) for cell in cells]
    if None not in plain:
        series = [[each for each in plain if each is not None]]
    for *parts, stated in series:
        if not is_total:
            yield agree(stated, mean(parts)), Slip(row, column, stated, mean(parts), "the rows above average")
            continue
        # A table may have several sections, each with its own total, or unlabelled subtotals that double the sum.
        sections = sum(each.summarises for each in table.rows) > 1
        sums = accumulate(reversed(parts), lambda a, b: total([a, b])) if sections else [total(parts)]
        fit = any(agree(stated, each) for each in (*sums, total(parts) / 2))
        pooled = min(parts) <= stated <= max(parts) or _NOT_ADDITIVE.search(title) or _DIFFERENCE.search(title)
        if fit or not pooled:
            yield fit, Slip(row, column, stated, total(parts), "the rows above add up to")


def _in_derived_columns(table: Table) -> Iterator[Slip]:
    """A column's formula is the one that most rows follow."""
    names = table.header.cells
    is_derived = table.columns(_DIFFERENCE) or table.columns(_RATE) or any(map(TOTAL.fullmatch, names))
    if len(names) > _WIDEST or not (is_derived or any(map(AVERAGE.fullmatch, names))):
        return
    rounded = [bool(_MEASURE.search(title) or _NOT_ADDITIVE.search(title)) for title in names]
    grid = [(row, [_figure(x, rounded=rounded[at]) for at, x in enumerate(row.cells)]) for row in table.rows]
    numeric = [column for column in range(len(table.header.cells)) if any(x[column] is not None for _, x in grid)]
    for column in numeric:
        others = [other for other in numeric if other != column]
        formulas = list(_formulas(table, column, others))
        outcomes = [_tried(grid[:_SAMPLE], column, *formula) for formula in formulas]
        fitting = [(len(wrong), -right, index) for index, (right, wrong) in enumerate(outcomes) if right]
        only_pair = len(others) == 2 and others == table.columns(_SIDE) and column in table.columns(_DIFFERENCE)
        if fitting:
            right, wrong = _tried(grid, column, *formulas[min(fitting)[2]])
            yield from wrong if right >= max(2 * len(wrong), 1 if only_pair else 2) else ()
        elif only_pair and len(grid) <= 2:  # too few rows to vote, and no reading of a difference fits
            yield from (slip for slip in outcomes[0][1] if slip.stated.text[0] in "+-−")


def _tried(grid: list[tuple[Row, list[Printed | None]]], column: int, how: str, f: Formula) -> tuple[int, list[Slip]]:
    right, wrong = set(), []
    for row, values in grid:
        with suppress(ZeroDivisionError, LookupError):
            if (stated := values[column]) is None or any(AVERAGE.fullmatch(cell) for cell in row.cells):
                continue
            expected = f(values)
            if fits(stated, expected):
                if stated:  # nearly any formula gives zero somewhere, and a repeated row shows nothing more
                    right.add(tuple(values))
            elif not _other_reading(stated, expected, how):
                wrong.append(Slip(row, column, stated, expected, how))
    return len(right), wrong


def _other_reading(stated: Printed, expected: Printed, how: str) -> bool:
    """Where less is better a fall is a gain, and a row in other units may show its change as a share."""
    opposite = fits(stated, combine(operator.mul, expected, -1))
    return " minus " in how and (opposite or (stated.percent and not expected.percent and abs(expected) > 100))


def _formulas(table: Table, column: int, others: list[int]) -> Iterator[tuple[str, Formula]]:
    names = table.header.cells
    title = names[column]

    def of(operation: Callable[[list[Printed]], Printed], columns: Sequence[int]) -> Formula:
        def apply(values: Values) -> Printed:
            parts = [value for each in columns if (value := values[each]) is not None]
            if len(parts) < len(columns):
                raise LookupError
            result = operation(parts)
            shown = f"{result * 100:.4g}%" if all(part.percent for part in parts) else ""
            return Printed(result, result.slack, shown)

        return apply

    def pair(operation: Callable[[float, float], float], first: int, second: int) -> Formula:
        return of(lambda parts: combine(operation, *parts), (first, second))

    if _DIFFERENCE.search(title):
        for old, new in permutations(others, 2):
            yield f"{names[new]} minus {names[old]} is", pair(operator.sub, new, old)
            yield f"the change from {names[old]} to {names[new]} is", pair(lambda a, b: a / b - 1, new, old)
            yield f"{names[new]} over {names[old]} is", pair(operator.truediv, new, old)
    elif TOTAL.fullmatch(title) or AVERAGE.fullmatch(title):
        operation, verb = (total, "add up to") if TOTAL.fullmatch(title) else (mean, "average")
        for start in range(len(others)):
            for end in range(start + 2, len(others) + 1):
                yield f"{names[others[start]]} to {names[others[end - 1]]} {verb}", of(operation, others[start:end])
    elif _RATE.search(title.replace("_", " ")):
        counts = [each for each in others if all(row.cells[each].replace(",", "").isdigit() for row in table.rows)]
        for part, whole in permutations(counts, 2):
            yield f"{names[part]} over {names[whole]} is", pair(operator.truediv, part, whole)
