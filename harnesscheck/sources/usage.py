"""What a page tells its reader to type: commands, the options listed under them, and examples of Python."""

import ast
import re
import shlex
import textwrap
import warnings
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.sources.markdown import Block, Markdown

_SHELLS = ("", "bash", "sh", "shell", "console", "zsh", "shell-session")
_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*")
_STATED_DEFAULT = re.compile(
    r"\bdefaults?(?: is| to|:| ?=)? ?`(?P<after>[^`]+)`(?! ?(or|if|for|when|unless|on|in)\b)"
    r"|\bdefault: (?P<bare>[\w./-]+)\)|`(?P<before>[^`]+)` \( ?default\b(?!s| ?[:=`]| is)",
    re.IGNORECASE,
)


class Command(Struct, frozen=True):
    words: tuple[str, ...]
    line: int
    source: str  # with its continuation lines

    def line_of(self, word: str) -> int:
        return self.line + self.source.count("\n", 0, max(self.source.find(word), 0))


class Option(Struct, frozen=True):
    """A list item or table row that opens with a flag or a setting's name."""

    names: tuple[str, ...]
    default: str
    line: int


def language(block: Block) -> str:
    found = re.match(r"[{. ]*([\w-]*)", block.info.lower())
    return found[1] if found else ""


def rough_blocks(text: str) -> Iterator[Block]:
    """The text cut at its fences. Only a sign of whether to parse it."""
    line = 1
    for index, piece in enumerate(re.sub(r"`{4,}", "```", text).split("```")):
        info, _, code = piece.partition("\n")
        if index % 2:
            yield Block("code", line, line, code.rstrip(" "), info=info, fenced=True)
        else:
            yield Block("paragraph", line, line, piece)
        line += piece.count("\n")


def commands(block: Block, sign: re.Pattern[str]) -> Iterator[Command]:
    """Those of a block of shell, or of a paragraph's code spans, that have the sign."""
    if block.kind == "code" and language(block) in _SHELLS:
        pieces = re.finditer(r"(?:[^\n]*\\[ \t]*\n)*[^\n]+", block.text)
    elif block.kind == "paragraph":
        pieces = re.finditer(r"(?<=`)[\w.][^`\s]* [^`\n]*(?=`)", block.text)
    else:
        return
    for piece in (each for each in pieces if sign.search(each[0])):
        line = block.line + block.fenced + block.text.count("\n", 0, piece.start())
        for words in _simple_commands(re.sub(r"\\[ \t]*\n", " ", piece[0]).strip().removeprefix("$ ")):
            yield Command(words, line, piece[0])


def option(block: Block, default_column: int | None) -> Option | None:
    text = " ".join(block.text.split())
    lead = re.match(r"(?:(?:\*\*|`)+[\w-][^`*]*(?:\*\*|`)+(?:, | / | or )?)+", text)
    if not lead or not (block.opens_item or block.kind == "row"):
        return None
    title = lead[0].strip("*`")
    names = _FLAG.findall(title) if title.startswith("-") else re.findall(r"^\w+$", title)
    stated = [found["after"] or found["bare"] or found["before"] for found in _STATED_DEFAULT.finditer(text)]
    if default_column is not None and block.kind == "row":
        stated = re.findall(r"^`([^`]+)`$|^([\d.]+)$", block.cells[default_column])
        stated = ["".join(each) for each in stated]
    return Option(tuple(names), stated[0].strip("\"'") if len(stated) == 1 else "", block.line) if names else None


def python_source(blocks: list[Block]) -> str:
    """The examples that parse, as one module in which each keeps its lines."""
    lines: list[str] = []
    for block in blocks:
        text = textwrap.dedent(block.text)
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        lines += [""] * (block.line - len(lines)) + text.split("\n")[:-1]
    return "\n".join(lines)


def links(markdown: Markdown, block: Block) -> Iterator[tuple[int, str]]:
    if block.kind in ("paragraph", "row", "heading"):
        yield from ((block.line + span.offset, span.link) for span in markdown.spans(block.text) if span.link)


def _simple_commands(text: str) -> Iterator[tuple[str, ...]]:
    lexer = shlex.shlex(re.sub(r"(^|\s)#.*|\$\(.*\)", " ", text), posix=True, punctuation_chars=";&|")
    lexer.whitespace_split, lexer.commenters = True, ""
    words: list[str] = []
    try:
        for word in (*lexer, ";"):
            if word.strip(";&|") or not word:
                words += [word] if words or not re.match(r"\w+=", word) else []
            elif words:
                yield tuple(words)
                words = []
    except ValueError:  # a quotation that runs on to the next line
        return
