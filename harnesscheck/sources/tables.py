"""A table, whatever it was written in, and the reader of CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from msgspec import Struct

from harnesscheck.sources.numbers import Printed, number, ratio
from harnesscheck.sources.snapshot import LARGEST_FILE
from harnesscheck.sources.streams import Lines
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

BLANK = frozenset(("", "-", "--", "–", "—", "n/a", "N/A", "NA"))
TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|sum)( \(.*\))?:?|合计|总计", re.IGNORECASE)
AVERAGE = re.compile(r"(average|avg\.?|mean)( score)?:?|平均", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|[\d.\s]+,(\d{1,2}|\d{4,}))\s?%?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_QUOTED_COMMA = re.compile(r'"[-+]?[\d.]+,\d+\s?%?"')
_OPENING_ROWS = 50  # of a large file, among which its header is looked for
_COMMA_NUMBER = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([.\s]\d{3})+)(,\d+)?\s?%?")


class Row(Struct, frozen=True):
    line: int
    cells: tuple[str, ...]  # as a reader sees them, without markup or the small print under a label

    @property
    def summarises(self) -> bool:
        label = next((cell for cell in self.cells if cell), "")
        return bool(TOTAL.fullmatch(label) or AVERAGE.fullmatch(label))


class Table(Struct, frozen=True):
    path: str
    header: Row
    rows: tuple[Row, ...]  # each as wide as the header
    headings: tuple[str, ...] = ()

    def at(self, row: Row, note: str = "") -> Evidence:
        return Evidence(self.path, row.line, row.line, note)

    def columns(self, name: re.Pattern[str]) -> list[int]:
        return [index for index, title in enumerate(self.header.cells) if name.search(title.replace("_", " "))]

    def records(self, rows: Iterable[Row] | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each row but the totals, by column name, with its line."""
        names: list[str] = []
        for index, title in enumerate(self.header.cells, 1):
            names.append(title if title and title not in names else f"{title or 'column'} {index}")
        for row in self.rows if rows is None else rows:
            if not (row.summarises or _is_numbered_total(row)):
                yield row.line, dict(zip(names, map(cell_value, row.cells), strict=True))


def _is_numbered_total(row: Row) -> bool:
    """A total whose label follows a number, such as the index that pandas writes. In lower case it is often data."""
    return not {"Total", "TOTAL"}.isdisjoint(row.cells) and sum(isinstance(cell_value(x), str) for x in row.cells) == 1


def _is_filled(cells: tuple[str, ...]) -> bool:
    return any(cell.strip("-–—") for cell in cells)


def cell_value(text: str) -> Any:
    if text in BLANK:
        return None
    value = cell_number(text)
    return {"true": True, "false": False}.get(text.lower(), text) if value is None else value


@lru_cache(4096)
def cell_number(text: str) -> Printed | None:
    """A number, or the rate that `k/n` is."""
    counted = ratio(text)
    if counted and 0 < counted[1] >= counted[0]:
        return Printed(counted[0] / counted[1], 0.0, text)
    return number(text)


def table_of(path: str, rows: Iterable[Row], headings: tuple[str, ...] = ()) -> Table | None:
    """Drops blank or dashed rows, titles above the header, repeats of the header and empty columns at the right."""
    filled = [row for row in rows if _is_filled(row.cells)]
    if not filled:
        return None
    counts = [sum(map(bool, row.cells)) for row in filled]
    usual = Counter(counts).most_common(1)[0][0]
    titles = next(index for index, count in enumerate(counts) if count >= usual - 1 and count >= min(usual, 2))
    if counts[titles] == 1 and len(filled[titles].cells) == 2 and not filled[0].cells[0]:
        titles = 0
    header, *body = filled[titles:]
    width = max(index for row in filled[titles:] for index, cell in enumerate(row.cells, 1) if cell)
    header, *body = (Row(row.line, (*row.cells, *[""] * width)[:width]) for row in (header, *body))
    return Table(path, header, tuple(row for row in body if row.cells != header.cells), headings)


def delimited_table(path: str, text: str) -> Table:
    return _checked_table(path, list(_delimited_rows(lambda: io.StringIO(text, newline=None))))


def streamed_table(path: str, lines: Lines) -> tuple[Table, Iterator[Row]]:
    """The table of the opening rows, and all the rows as they are asked for."""
    rows = _delimited_rows(lines)
    table = _checked_table(path, list(islice(rows, _OPENING_ROWS)))
    width = len(table.header.cells)

    def rest() -> Iterator[Row]:
        for row in rows:
            _check_width(row, table.header, width)
            cells = (*row.cells, *[""] * width)[:width]
            if _is_filled(cells) and cells != table.header.cells:
                yield Row(row.line, cells)

    return table, chain(table.rows, rest())


def _checked_table(path: str, rows: list[Row]) -> Table:
    table = table_of(path, rows)
    if table is None:
        raise UnreadableError("it has no rows")
    width = next(len(row.cells) for row in rows if row.line == table.header.line)
    for row in table.rows:
        _check_width(row, table.header, width)
    return table


def _check_width(row: Row, header: Row, width: int) -> None:
    if any(row.cells[width:]):
        raise UnreadableError(f"line {row.line} has more cells than the header on line {header.line}")


def _delimited_rows(lines: Lines) -> Iterator[Row]:
    """Rows split at commas, semicolons, tabs or bars, with decimal commas turned into points."""
    opening = _opening(lines())
    delimiter = max("\t;,|", key=lambda each: _regularity(opening, each))
    rows = _split(lines(), delimiter)
    if delimiter == "," and not any(map(_QUOTED_COMMA.search, lines())):
        return rows
    decimal_comma = any(_DECIMAL_COMMA.fullmatch(cell) for row in _split(lines(), delimiter) for cell in row.cells)

    def pointed(cell: str, line: int) -> str:
        if decimal_comma and _COMMA_NUMBER.fullmatch(cell):
            return re.sub(r"[.\s]", "", cell).replace(",", ".")
        if delimiter == ";" and _GROUPED.fullmatch(cell):
            raise UnreadableError(f"`{cell}` on line {line} may be a decimal or thousands; write it without a comma")
        return cell

    return (Row(row.line, tuple(pointed(cell, row.line) for cell in row.cells)) for row in rows)


def _opening(lines: Iterable[str]) -> list[str]:
    found, room = [], 2**18
    for line in lines:
        found.append(line[:room])
        if (room := room - len(line)) <= 0:
            break
    return found


def _split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_FILE))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")
    line = 1
    try:
        for cells in reader:
            if not "".join(cells[:1]).startswith(("```", "sep=") if line == 1 else "```"):
                yield Row(line, tuple(cell.strip() for cell in cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(f"not a valid table: {error} (line {line})") from error


def _regularity(lines: list[str], delimiter: str) -> tuple[int, bool]:
    """How many of the first rows split into the same number of cells. A comma wins where nothing splits."""
    widths = Counter(len(row.cells) for row in islice(_split(lines, delimiter), 50) if len(row.cells) > 1)
    return max(widths.values(), default=0), not widths and delimiter == ","
