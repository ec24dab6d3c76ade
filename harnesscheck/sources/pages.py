"""A page of Markdown, HTML or plain text as a reader meets it: passages, tables and embedded JSON."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import Any, Literal

from msgspec import Struct

from harnesscheck.sources.data import parse_json
from harnesscheck.sources.html import INLINE, Element, parse_html, table_rows
from harnesscheck.sources.markdown import Block, Markdown, unix_lines
from harnesscheck.sources.tables import Row, Table, table_of
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

MARKDOWN = (".md", ".mdx", ".qmd", ".markdown")
HTML = (".html", ".htm")
_BOX = re.compile(r'^(!!!|\?\?\?\+?|===) ["\w]', re.MULTILINE)


class Passage(Struct, frozen=True):
    kind: Literal["heading", "prose", "row", "code"]
    line: int  # of the text's start
    text: str  # without markup, and with the source's line breaks
    headings: tuple[str, ...] = ()
    level: int = 0  # of a heading
    classes: str = ""  # of the HTML element

    def line_at(self, position: int) -> int:
        return self.line + self.text.count("\n", 0, position)


class Page:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = unix_lines(text)
        self.is_html = path.lower().endswith(HTML)

    def at(self, line: int, note: str = "") -> Evidence:
        return Evidence(self.path, line, line, note)

    @cached_property
    def markdown(self) -> Markdown:
        return Markdown("" if self.is_html else _without_boxes(self.text))

    def passages(self, sign: re.Pattern[str] | None = None) -> list[Passage]:
        """In order. With a sign, only those whose source has it, which spares parsing the rest."""
        if sign and not sign.search(self.text):
            return []
        found = [each for each in self._html[0] if not sign or sign.search(each.text)]
        for block in self.markdown.blocks:
            if block.kind != "html" and (not sign or sign.search(block.text)):
                found.append(self._passage(block))
        return sorted(found, key=lambda passage: passage.line)

    @cached_property
    def tables(self) -> list[Table]:
        groups: list[list[Block]] = []
        for block in self.markdown.blocks:
            if block.header:
                groups.append([])
            if block.kind == "row":
                groups[-1].append(block)
        found = list(self._html[1])
        for group in groups:
            rows = [Row(block.line, tuple(map(self._cell, block.cells))) for block in group]
            if table := table_of(self.path, rows, group[0].headings):
                found.append(table)
        return sorted(found, key=lambda table: table.header.line)

    def _cell(self, text: str) -> str:
        if "<" in text and (label := re.split(r"<(?:small|sup|br)\b", text, maxsplit=1, flags=re.IGNORECASE)[0]):
            text = label
        return self.markdown.plain(text).strip()

    def _passage(self, block: Block) -> Passage:
        if block.kind == "code":
            return Passage("code", block.line + block.fenced, block.text, block.headings)
        kind: Any = "prose" if block.kind == "paragraph" else block.kind
        return Passage(kind, block.line, self.markdown.plain(block.text), block.headings, block.level)

    @cached_property
    def _html(self) -> tuple[list[Passage], list[Table]]:
        text = self.text
        if not self.is_html:  # its HTML blocks alone, each on its own lines
            lines = [""] * (text.count("\n") + 1)
            for block in self.markdown.blocks:
                if block.kind == "html":
                    lines[block.line - 1 : block.end_line] = block.text.removesuffix("\n").split("\n")
            text = "\n".join(lines)
        reader = _HtmlReader(self.path, [block for block in self.markdown.blocks if block.kind == "heading"])
        return list(reader.read(parse_html(text))), reader.tables


def _without_boxes(text: str) -> str:
    """MkDocs indents the content of its notes and tabs, which CommonMark would take for code."""
    if not _BOX.search(text):
        return text
    lines, depth = [], 0
    for line in text.split("\n"):
        if line.strip():
            depth = min(depth, (len(line) - len(line.lstrip(" "))) // 4)
        lines.append(line[4 * depth :])
        depth += bool(_BOX.match(lines[-1]))
    return "\n".join(lines)


def embedded_json(passage: Passage) -> Any:
    """The object or list that a block of code is, or None. Pages also show JSON with gaps and comments."""
    if passage.kind == "code" and passage.text.lstrip().startswith(("{", "[")):
        with suppress(UnreadableError):
            return parse_json(passage.text)
    return None


class _HtmlReader:
    def __init__(self, path: str, markdown_headings: list[Block]) -> None:
        self.path = path
        self.tables: list[Table] = []
        self._outline: list[tuple[int, str]] = []
        self._coming = markdown_headings[::-1]

    def read(self, element: Element) -> Iterator[Passage]:
        tag = element.tag
        if tag == "table" and (table := table_of(self.path, table_rows(element), self._headings(element.line))):
            self.tables.append(table)
        if tag == "pre" or (tag == "script" and "json" in element.attributes.get("type", "")):
            yield Passage("code", element.line, element.text(), self._headings(element.line))
        elif re.fullmatch("h[1-6]", tag):
            self._headings(element.line)
            self._enter(int(tag[1]), title := " ".join(element.text().split()))
            yield Passage("heading", element.line, title, self._headings(element.line), int(tag[1]))
        elif tag == "tr" and not any(element.find("table", "pre")):
            text = " | ".join(cell.text() for cell in element.find("td", "th"))
            yield Passage("row", element.line, text, self._headings(element.line))
        elif tag not in ("script", "style", "nav", "svg", "title"):
            for is_text, run in groupby(element.children, lambda child: not child.tag or child.tag in INLINE):
                if is_text:
                    yield from self._prose(list(run), element.attributes.get("class", ""))
                else:
                    for child in run:
                        yield from self.read(child)

    def _prose(self, run: list[Element], classes: str) -> Iterator[Passage]:
        # A bold label is often set apart from its text by style alone.
        text = "".join(each.text() + " " * (each.tag in ("b", "strong") and each is run[0]) for each in run)
        if text.strip():
            line = run[0].line + text[: len(text) - len(text.lstrip())].count("\n")
            first = next(each for each in run if each.text().strip())
            classes += " labelled" * (first.tag in ("b", "strong", "span"))
            yield Passage("prose", line, text.strip(), self._headings(line), classes=classes)

    def _headings(self, line: int) -> tuple[str, ...]:
        while self._coming and self._coming[-1].line < line:
            block = self._coming.pop()
            self._enter(block.level, block.text)
        return tuple(title for _, title in self._outline)

    def _enter(self, level: int, title: str) -> None:
        self._outline = [*(entry for entry in self._outline if entry[0] < level), (level, title)]
