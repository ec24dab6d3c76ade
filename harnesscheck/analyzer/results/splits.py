"""Data that is divided into splits, and what identifies each example."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from msgspec import Struct

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.library import own_files, read, read_json
from harnesscheck.sources.data import Keys, json_line, json_lines, parse_json
from harnesscheck.sources.streams import Lines, abridged, bounded
from harnesscheck.sources.tables import delimited_table, streamed_table
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

ROLES = ("train", "validation", "test")
_NAMES = dict.fromkeys(("train", "training", "search"), "train")
_NAMES |= dict.fromkeys(("val", "valid", "validation", "dev"), "validation")
_NAMES |= dict.fromkeys(("test", "holdout", "heldout", "held_out"), "test")
_SPLIT = re.compile(rf"(?<![^/_.-])({'|'.join(_NAMES)})(?=[/_.-])", re.IGNORECASE)
_MANIFEST_KEY = re.compile(rf"({'|'.join(_NAMES)})(_(ids|tasks|task_ids))?", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"(.*[_ ])?(id|idx|index|uuid|split|subset)|", re.IGNORECASE)
_TASK_ID = re.compile(r"(task|instance|problem|question)[_ ]?id", re.IGNORECASE)
_SHORTEST_EXAMPLE = 16  # characters; a shorter row is a label or a few numbers, which repeat by chance


class Split(Struct):
    """A row is at a line, or at the end of a way into a JSON file. Only the hashes of its fields are kept."""

    path: str
    name: str
    role: str
    rows: list[tuple[int | Keys, tuple[str, ...], bytes]] = []  # place, columns, hashes
    ids: dict[str, int | Keys] = {}
    columns: set[str] = set()
    texts: set[str] = set()  # the columns that hold free text

    def examples(self, other: "Split") -> dict[int, int | Keys]:
        """By the columns that both have. Rows that are mostly alike are labels or settings, not examples."""
        columns = sorted(self.columns & other.columns) if self.texts & other.texts else []
        found: dict[int, int | Keys] = {}
        for where, names, hashes in self.rows if columns else ():
            fields = dict(zip(names, array("q", hashes), strict=True))
            found.setdefault(hash(tuple(map(fields.get, columns))), where)
        return found if columns and 2 * len(found) > len(self.rows) else {}

    def at(self, program: Program, where: int | Keys, note: str) -> Evidence:
        line = where if isinstance(where, int) else json_line(program.snapshot.text(self.path), where)
        return Evidence(self.path, line, line, note)


def divided_data(program: Program) -> Iterator[list[Split]]:
    """The splits of each data set: files whose paths differ only in the split's name, or a manifest's lists."""
    families: dict[str, list[tuple[str, str]]] = {}
    for path in own_files(program, ".json", ".jsonl", ".csv", ".tsv", ".txt") + _in_test_folders(program):
        names = list(_SPLIT.finditer(path))
        if "requirements" not in path and names:
            family = _SPLIT.sub(lambda found: "*" if found[0] == names[-1][0] else found[0], path)  # noqa: B023
            families.setdefault(family.lower(), []).append((path, names[-1][0].lower()))
        if "split" in path.rpartition("/")[2].lower() and path.lower().endswith(".json"):
            yield _manifest(program, path)
    for members in families.values():
        if len({_NAMES[name] for _, name in members}) > 1:
            found = (
                read(program, path, partial(_file_split, path, name), partial(_large_split, path, name))
                for path, name in sorted(set(members))
            )
            yield [split for split in found if split]


def _in_test_folders(program: Program) -> list[str]:
    """A `test/` folder beside a `train/` or `val/` one is a split, not a test suite."""
    paths = own_files(program, ".json", ".jsonl", ".csv", ".tsv")
    twins = {re.sub(r"(?<![^/])(train|val|valid|validation|dev)/(?=[^/]*$)", "test/", path) for path in paths}
    return sorted(path for path in twins.difference(paths) if path in program.snapshot)


def _manifest(program: Program, path: str) -> list[Split]:
    file = read_json(program, path)
    if not file or not isinstance(file.value, dict):
        return []
    keys = ("splits",) if isinstance(file.value.get("splits"), dict) else ()
    return [
        _split(path, named[1].lower(), (((*keys, key, index), row) for index, row in enumerate(rows)))
        for key, rows in (file.value["splits"] if keys else file.value).items()
        if (named := _MANIFEST_KEY.fullmatch(key)) and isinstance(rows, list)
    ]


def _file_split(path: str, name: str, text: str) -> Split:
    rows: Iterable[tuple[int | Keys, Any]]
    match path.lower().rpartition(".")[2]:
        case _ if text.startswith("version https://git-lfs"):
            raise UnreadableError("a Git LFS pointer: fetch its content with `git lfs pull`")
        case "txt":
            rows = ((number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip())
        case "csv" | "tsv":
            table = delimited_table(path, text)
            rows = ((row.line, dict(zip(table.header.cells, row.cells, strict=True))) for row in table.rows)
        case "json" if not re.match(r"\s*\{.*\}\s*\n\{", text):
            rows = _listed(parse_json(text))
        case _:
            rows = json_lines(text)
    return _split(path, name, rows)


def _large_split(path: str, name: str, lines: Lines) -> Split:
    rows = json_lines(lines())
    if path.lower().endswith((".csv", ".tsv")):
        table, body = streamed_table(path, lines)
        rows = ((row.line, dict(zip(table.header.cells, row.cells, strict=True))) for row in body)
    return _split(path, name, bounded(rows, lambda row: 8 * len(row[1]) if isinstance(row[1], dict) else 8))


def _listed(value: Any) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, list):
        yield from (((index,), row) for index, row in enumerate(value))
    for key in ("data", "examples", "items", "tasks", "rows", "samples") if isinstance(value, dict) else ():
        yield from (((key, *keys), row) for keys, row in _listed(value.get(key)))


def _split(path: str, name: str, rows: Iterable[tuple[int | Keys, Any]]) -> Split:
    split = Split(path, name, _NAMES[name])
    shapes: dict[tuple[str, ...], tuple[str, ...]] = {}  # so that rows share their columns
    for where, row in rows:
        fields = {key.lower(): _text(value) for key, value in row.items()} if isinstance(row, dict) else {}
        content = {key: text for key, text in fields.items() if not _BOOKKEEPING.fullmatch(key)}
        columns = shapes.setdefault(tuple(content), tuple(content))
        split.rows.append((where, columns, array("q", map(hash, content.values())).tobytes()))
        split.columns.update(content)
        split.texts.update(key for key, text in content.items() if _is_free_text(text))
        named = [text for key, text in fields.items() if _TASK_ID.fullmatch(key) or (key == "id" and not content)]
        if task := _text(row) if isinstance(row, str | int) else next(iter(named), ""):
            split.ids.setdefault(abridged(task), where)
    return split


def _text(value: Any) -> str:
    """The same however it is spaced, and whether a number is stored as one or as text."""
    text = json.dumps(value, sort_keys=True) if isinstance(value, dict | list) else "" if value is None else str(value)
    return " ".join(text.split())


def _is_free_text(text: str) -> bool:
    return len(text) >= _SHORTEST_EXAMPLE and not (text.isascii() and text.replace(".", "_").isidentifier())
