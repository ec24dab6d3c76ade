"""The target's pages, tables and data files. Each is parsed only when a cheap sign says that it matters."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from harnesscheck.analyzer.program import Program, once
from harnesscheck.sources.data import Keys, json_line, parse_json
from harnesscheck.sources.layout import standing
from harnesscheck.sources.pages import HTML, MARKDOWN, Page
from harnesscheck.sources.streams import Lines, abridged, bounded, whole_or_streamed
from harnesscheck.sources.tables import Row, Table, delimited_table, streamed_table
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

T = TypeVar("T")
_DATA = (".json", ".jsonl", ".csv", ".tsv", ".txt")
RESULTS = re.compile(r"result|report|summary|benchmark|leaderboard|scores|metrics", re.IGNORECASE)
# What a model wrote, what a task shows it and what a template will become are not the harness's statements.
_OUR_REPORT = re.compile(r'\A# harnesscheck \w+: |<meta name="generator" content="harnesscheck">')
_NOT_STATEMENTS = re.compile(
    r"(^|/)(outputs?|_?templates?|prompts?|static|assets|public|_?site|_?build|dist|_extensions|environment|seeds?)/|samples?/"
    r"|[_.-](output|response|template|prompt)\.\w+$|^(?!docs?/)(.*/)?tasks/(?!.*readme)",
    re.IGNORECASE,
)
_NUMERIC_CELL = re.compile(r"[|>][ *$+−-]*\.?\d[\d,./ ]*[%*|<(]")
_HISTORY = re.compile(
    r"change[_-]?log|changes|history|release|news|roadmap|todo|migrat|upgrad|proposal|archive|legacy|deprecat"
    r"|success-criteria|future|next-steps"
    r"|(^|[/_-])(plans?|planning|designs?|specs?|rfcs?|adrs?|decisions|drafts?|blog|posts|notes|issues)([/_.-]|$)",
    re.IGNORECASE,
)


class JsonFile(Struct, frozen=True):
    path: str
    text: str
    value: Any

    def at(self, keys: Keys, note: str = "") -> Evidence:
        line = json_line(self.text, keys)
        return Evidence(self.path, line, line, note)


def own_files(program: Program, *extensions: str) -> list[str]:
    return sorted(path for extension in extensions for path in _by_extension(program).get(extension, ()))


@once
def _by_extension(program: Program) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {extension: [] for extension in (*MARKDOWN, *HTML, *_DATA)}
    for path in program.snapshot.paths:
        if (extension := path[path.rfind(".") :].lower()) in found and standing(path) == "own":
            found[extension].append(path)
    return found


def read(
    program: Program, path: str, parse: Callable[[str], T], stream: Callable[[Lines], T] | None = None
) -> T | None:
    """Parses a file that a rule needs, by `stream` if it is large. An unreadable one is listed with the reason."""
    try:
        return whole_or_streamed(program.snapshot, path, parse, stream)
    except UnreadableError as error:
        program.unread[path] = str(error)
        return None


def read_json(program: Program, path: str, sign: re.Pattern[str] | None = None) -> JsonFile | None:
    def parse(text: str) -> JsonFile | None:
        return JsonFile(path, text, parse_json(text)) if not sign or sign.search(text) else None

    return read(program, path, parse)


@once
def pages(program: Program) -> list[Page]:
    """Every Markdown page, and the HTML pages that are reports rather than parts of an application."""
    return [page for page in _all_pages(program) if not _OUR_REPORT.search(page.text, 0, 600)]


def our_reports(program: Program) -> list[str]:
    """The pages that are left out because they open as a report of ours does. Anyone can write that heading."""
    return [page.path for page in _all_pages(program) if _OUR_REPORT.search(page.text, 0, 600)]


@once
def _all_pages(program: Program) -> list[Page]:
    paths = own_files(program, *MARKDOWN)
    paths += [path for path in own_files(program, *HTML) if RESULTS.search(path) or path.count("/") < 2]
    found = (read(program, path, partial(Page, path)) for path in sorted(paths) if not _NOT_STATEMENTS.search(path))
    return [page for page in found if page]


def describes_present(name: str) -> bool:
    """Whether a path or a heading is about the harness as it is, and not as it was or may be."""
    return not _HISTORY.search(name.replace(" ", "-"))


def is_shelved(path: str) -> bool:
    """In a folder of plans or of archived pages, whose figures nobody will go back to correct."""
    return not describes_present(path.rpartition("/")[0])


def tables(program: Program, sign: re.Pattern[str]) -> Iterator[Table]:
    """The tables of the pages and results files that have the sign, in lower case, in something like a row."""
    for page, rows in _tabular_text(program):
        if sign.search(rows):
            yield from page.tables
    yield from _results_tables(program)


@once
def _tabular_text(program: Program) -> list[tuple[Page, str]]:
    def rows(text: str) -> str:
        runs = groupby(text.split("\n"), lambda line: "|" in line) if "|" in text else ()
        found = [text] if "<table" in text else ["\n".join(("", *lines)) for is_row, lines in runs if is_row]
        return "".join(each for each in found if _NUMERIC_CELL.search(each)).lower()

    return [(page, text) for page in pages(program) if (text := rows(page.text))]


@once
def _results_tables(program: Program) -> list[Table]:
    paths = (path for path in own_files(program, ".csv", ".tsv") if RESULTS.search(path.rpartition("/")[2]))
    found = (read(program, path, partial(_table_if_any, path), partial(_abridged_table, path)) for path in paths)
    return [table for table in found if table]


def _table_if_any(path: str, text: str) -> Table | None:
    return delimited_table(path, text) if text.strip() else None


def _abridged_table(path: str, lines: Lines) -> Table | None:
    table, rows = streamed_table(path, lines)
    return replace(table, rows=tuple(bounded(Row(row.line, tuple(map(abridged, row.cells))) for row in rows)))
