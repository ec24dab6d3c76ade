"""Markdown as blocks that know their lines. Inline markup is parsed only for the blocks that are asked for it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

Kind = Literal["heading", "paragraph", "code", "html", "row"]
DEEPEST_MARKDOWN = 60  # a quotation counts one and a list two
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)


class Block(Struct, frozen=True):
    """Lines are 1-based and inclusive. `text` is the source, without list, quote, heading or fence marks."""

    kind: Kind
    line: int
    end_line: int
    text: str
    headings: tuple[str, ...] = ()  # those above it, outermost first; a heading's own is last
    level: int = 0  # of a heading
    info: str = ""  # what follows a fence's opening marks
    fenced: bool = False  # if so, the text starts on the line after `line`
    cells: tuple[str, ...] = ()  # of a table's row
    header: bool = False  # the first row of a table
    list_depth: int = 0
    opens_item: bool = False  # the first block of a list item
    quote_depth: int = 0


class Span(Struct, frozen=True):
    """A piece of a block's text. `offset` is the number of lines before it in the block."""

    kind: Literal["text", "code", "html", "image"]
    text: str
    offset: int
    link: str | None = None  # the destination, for an image and for what is inside a link
    strong: bool = False


class Markdown:
    def __init__(self, text: str) -> None:
        text = unix_lines(text)
        front = _FRONT_MATTER.match(text)
        self.front_matter = front[1] if front else ""  # YAML, which starts on line 2
        if front:
            text = "\n" * front[0].count("\n") + text[front.end() :]
        self._references: dict[str, Any] = {}
        self.blocks = tuple(_blocks(_parser(inline=False).parse(text, self._references)))

    def spans(self, text: str) -> list[Span]:
        """The pieces of a block's or a cell's text, with this document's link definitions applied."""
        found: list[Span] = []
        offset, link, strong = 0, None, False
        swallowed = 0  # line ends inside code spans, which the next break makes up for
        for token in _parser(inline=True).parseInline(text, self._references)[0].children or ():
            match token.type:
                case "text" | "code_inline" | "html_inline" if token.content:
                    kind: Any = token.type.removesuffix("_inline")
                    found.append(Span(kind, token.content, offset, link, strong))
                    offset += token.content.count("\n") + token.meta.get("breaks", 0)
                    swallowed += token.meta.get("breaks", 0)
                case "softbreak" | "hardbreak":
                    found.append(Span("text", "\n" * (1 + swallowed), offset, link, strong))
                    offset, swallowed = offset + 1, 0
                case "image":
                    found.append(Span("image", token.content, offset, str(token.attrs["src"])))
                case "link_open" | "link_close":
                    link = str(token.attrs["href"]) if token.attrs else None
                case "strong_open" | "strong_close":
                    strong = token.nesting > 0
        return found

    def plain(self, text: str) -> str:
        """The text as a reader sees it, with its line breaks."""
        if set(text).isdisjoint("*_`[<&\\~"):
            return text
        return "".join(span.text for span in self.spans(text) if span.kind in ("text", "code"))

    def anchors(self) -> set[str]:
        """The fragments that GitHub gives the headings."""
        found: set[str] = set()
        for block in self.blocks:
            if block.kind == "heading":
                name = base = re.sub(r"[^\w\- ]", _if_accent, self.plain(block.text).lower()).replace(" ", "-")
                repeats = 0
                while name in found:
                    repeats += 1
                    name = f"{base}-{repeats}"
                found.add(name)
        return found


def _if_accent(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0]).startswith("M") else ""


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


@cache
def _parser(*, inline: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import paragraph

    parser = MarkdownIt().enable(["table", "strikethrough"])
    if inline:
        parser.inline.ruler.at("backticks", _code_span)
        return parser
    # Past `maxNesting` the parser drops the rest of the document, so what lies near that depth is read as prose.
    parser.options["maxNesting"] = DEEPEST_MARKDOWN + 3
    parser.block.ruler.before(
        "table", "deep", lambda state, *at: state.level >= DEEPEST_MARKDOWN and paragraph(state, *at)
    )
    return parser.disable(["inline", "text_join"])


def _code_span(state: "StateInline", silent: bool) -> bool:
    """CommonMark turns the line ends in a code span into spaces, so they are counted here."""
    if state.src[state.pos] != "`":
        return False
    from markdown_it.rules_inline import backtick

    start, tokens = state.pos, len(state.tokens)
    matched = backtick(state, silent)
    if len(state.tokens) > tokens:
        state.tokens[-1].meta["breaks"] = state.src.count("\n", start, state.pos)
    return matched


def _blocks(tokens: "list[Token]") -> Iterator[Block]:
    outline: list[tuple[int, str]] = []
    headings: tuple[str, ...] = ()
    depth = {"list_item": 0, "blockquote": 0, "thead": 0}
    for index, token in enumerate(tokens):
        container = token.type.rpartition("_")[0]
        if container in depth:
            depth[container] += token.nesting
        details: dict[str, Any]
        match token.type:
            case "heading_open":
                level, text = int(token.tag[1]), tokens[index + 1].content
                outline = [*(entry for entry in outline if entry[0] < level), (level, text)]
                headings = tuple(title for _, title in outline)
                details = {"kind": "heading", "text": text, "level": level}
            case "paragraph_open":
                details = {"kind": "paragraph", "text": tokens[index + 1].content}
            case "fence" | "code_block":
                details = {"kind": "code", "text": token.content, "info": token.info.strip()}
                details["fenced"] = token.type == "fence"
            case "html_block":
                details = {"kind": "html", "text": token.content}
            case "tr_open":
                end = next(at for at in range(index, len(tokens)) if tokens[at].type == "tr_close")
                cells = tuple(cell.content for cell in tokens[index:end] if cell.type == "inline")
                details = {"kind": "row", "text": " | ".join(cells), "cells": cells, "header": depth["thead"] > 0}
            case _:
                continue
        assert token.map
        yield Block(
            line=token.map[0] + 1,
            end_line=token.map[1],
            headings=headings,
            list_depth=depth["list_item"],
            opens_item=tokens[index - 1].type == "list_item_open",
            quote_depth=depth["blockquote"],
            **details,
        )
