"""Any file that a claim can name, as one value to query, with the place that each row came from."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from typing import Any, NoReturn

from pathspec import GitIgnoreSpec

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.queries import UndecidedError, folded
from harnesscheck.sources.data import Keys, json_line, json_lines, parse_json, parse_yaml, yaml_line
from harnesscheck.sources.pages import HTML, MARKDOWN, Page, embedded_json
from harnesscheck.sources.streams import Lines, bounded, whole_or_streamed
from harnesscheck.sources.tables import Table, delimited_table, streamed_table
from harnesscheck.sources.transcripts import Episode, page_episodes
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence


class _PartOfRow(dict[str, Any]):
    """The fields that a claim names, of a row of a large file. To take it for the whole row would mislead."""

    __slots__ = ()

    def _refuse(self, *_: object) -> NoReturn:
        raise UndecidedError("the file is too large to look at whole rows: name the fields that matter")

    values = items = __eq__ = __ne__ = __repr__ = _refuse


class Stored:
    """A file, or the list of the files that a pattern matches. Of a large file, only the fields named in `words`."""

    def __init__(self, program: Program, pattern: str, table: str | int | None = None, words: str = "") -> None:
        self._words = folded(words)
        self._snapshot = program.snapshot
        self._places: dict[int, tuple[str, int]] = {}  # by the identity of a row
        self._trees: dict[str, Any] = {}  # JSON and YAML, whose lines are found only when they are wanted
        self.paths = matching(program, pattern)
        values = [self._load(path, table) for path in self.paths]
        self.value = values[0] if self.paths == [pattern.removeprefix("./")] else values

    def at(self, row: Any = None, note: str = "") -> Evidence:
        start = next(iter(self._places.values()), (self.paths[0], 1))
        path, line = self._places.get(id(row)) or next(self._in_trees(row), start)
        return Evidence(path, line, line, note)

    def _in_trees(self, row: Any) -> Iterator[tuple[str, int]]:
        for path, tree in self._trees.items() if isinstance(row, dict | list) else ():
            pending: list[tuple[Keys, Any]] = [((), tree)]
            while pending:
                keys, value = pending.pop()
                if value is row:
                    locate = json_line if path.lower().endswith(".json") else yaml_line
                    yield path, locate(self._snapshot.text(path), keys)
                children = value.items() if isinstance(value, dict) else enumerate(value)
                pending += [((*keys, key), each) for key, each in children if isinstance(each, dict | list)]

    def _load(self, path: str, table: str | int | None) -> Any:
        try:
            stream = partial(self._large, path) if table is None else None
            value = whole_or_streamed(self._snapshot, path, partial(self._parse, path, table=table), stream)
        except UnreadableError as error:
            raise UndecidedError(f"{path} cannot be read: {error}") from error
        if value is None or value == []:
            raise UndecidedError(f"{path} has no data")
        return value

    def _parse(self, path: str, text: str, table: str | int | None) -> Any:
        extension = path[path.rfind(".") :].lower()
        if extension in (*MARKDOWN, *HTML):
            page = Page(path, text)
            return self._page(page) if table is None else self._rows(_chosen(page, table))
        if table is not None:
            raise UndecidedError(f"`table` chooses among the tables of a Markdown or HTML page, and {path} is not one")
        match extension:
            case ".json" | ".yaml" | ".yml":
                value = parse_json(text) if extension == ".json" else parse_yaml(text)
                self._trees[path] = value if isinstance(value, dict | list) else []
                return value
            case ".jsonl" | ".ndjson":
                return [self._placed(row, path, line) for line, row in json_lines(text)]
            case ".csv" | ".tsv":
                return self._rows(delimited_table(path, text))
            case ".txt":
                return [line.strip() for line in text.splitlines() if line.strip()]
        raise UndecidedError(f"{path} is not JSON, JSON Lines, YAML, CSV, TSV, Markdown, HTML or a .txt list")

    def _large(self, path: str, lines: Lines) -> list[Any]:
        rows = json_lines(lines())
        if path.lower().endswith((".csv", ".tsv")):
            opening, body = streamed_table(path, lines)
            rows = opening.records(body)
        is_named = cache(lambda key: folded(key) in self._words)

        def named(row: Any) -> Any:
            if not isinstance(row, dict):
                return row
            return {key: x for key, x in row.items() if is_named(key)} or dict.fromkeys(islice(row, 1))

        # The first row stays whole, to say which fields there are when a claim misspells one.
        first = [self._placed(row, path, line) for line, row in islice(rows, 1)]
        rest = bounded((line, named(row)) for line, row in rows)
        return first + [self._placed(_PartOfRow(x) if isinstance(x, dict) else x, path, line) for line, x in rest]

    def _page(self, page: Page) -> dict[str, Any]:
        blocks = [(each.line, value) for each in page.passages() if (value := embedded_json(each)) is not None]
        return {
            "tables": [self._rows(table) for table in page.tables],
            "json": [self._placed(value, page.path, line) for line, value in blocks],
            "episodes": [self._episode(episode) for episode in page_episodes(page)],
        }

    def _episode(self, episode: Episode) -> Any:
        data = {name: self._placed(x, episode.path, episode.data_lines[name]) for name, x in episode.data.items()}
        turns = [
            {"type": "tool_call", "name": turn.text} if turn.role == "call" else {"role": turn.role, "text": turn.text}
            for turn in episode.turns
        ]
        calls = [turn.text for turn in episode.said("call")]
        return self._placed(
            {**data, "title": episode.title, "turns": turns, "calls": calls}, episode.path, episode.line
        )

    def _rows(self, table: Table) -> list[Any]:
        return [self._placed(row, table.path, line) for line, row in table.records()]

    def _placed(self, row: Any, path: str, line: int) -> Any:
        if isinstance(row, dict | list):
            self._places[id(row)] = path, line
        return row


def matching(program: Program, pattern: str) -> list[str]:
    pattern = pattern.removeprefix("./")
    paths = [pattern] if pattern in program.snapshot else []
    if not paths and any(mark in pattern for mark in "*?["):
        paths = [path for path in program.snapshot.paths if covers([pattern], path)]
    if not paths:
        raise UndecidedError(f"the source has no file {pattern}")
    return paths


def covers(patterns: list[str], path: str) -> bool:
    """Patterns are anchored at the root. `*` stays in one folder, `**` does not, and a folder covers its files."""
    return not path.startswith(("/", "../")) and _spec(tuple(patterns)).match_file(path)


@cache
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(f"/{pattern.removeprefix('./').lstrip('/')}" for pattern in patterns)
    except (ValueError, re.error) as error:
        raise UndecidedError(f"not a valid pattern: {', '.join(patterns)}") from error


def _chosen(page: Page, wanted: str | int) -> Table:
    """By its position from 1, or by the heading above it."""
    titles = [page.markdown.plain(table.headings[-1]) if table.headings else "" for table in page.tables]
    found = [
        table
        for position, (table, title) in enumerate(zip(page.tables, titles, strict=True), 1)
        if wanted == position or folded(title) == (folded(wanted) if isinstance(wanted, str) else None)
    ]
    if len(found) != 1:
        listed = "; ".join(f"{position}: {title}" for position, title in enumerate(titles, 1)) or "none"
        raise UndecidedError(f"{page.path} has {len(found) or 'no'} tables `{wanted}`. Its tables are {listed}")
    return found[0]
