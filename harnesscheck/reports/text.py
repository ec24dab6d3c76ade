"""Keeps the target's text as text, whatever the format."""

import re
from textwrap import dedent

from harnesscheck.types.findings import Evidence

# Controls, line separators, marks that reorder or hide text, and the surrogates that stand for undecodable bytes.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_NAME = re.compile(r"(?<![\w`])`([^`]+)`(?!`)")
_LANGUAGES = {"py": "python", "sh": "sh", "json": "json", "yml": "yaml", "yaml": "yaml"}
_MOST_LINES = 10
_LONGEST_LINE = 240


def printable(text: str) -> str:
    """One line, with each character that a terminal would act on written as its escape."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def names_apart(message: str) -> list[tuple[str, bool]]:
    """A message in pieces, each with whether the rule set it in backticks as a name from the code."""
    return [(piece, bool(index % 2)) for index, piece in enumerate(_NAME.split(printable(message))) if piece]


def source_lines(step: Evidence) -> list[tuple[int | None, str]]:
    """The excerpt by line number, dedented and cut to a readable size. The number None marks lines left out."""
    if not step.excerpt.strip():
        return []
    texts = dedent(step.excerpt.replace("\r\n", "\n").expandtabs(4)).rstrip().split("\n")
    lines: list[tuple[int | None, str]] = [
        (number, printable(text[:_LONGEST_LINE].rstrip()) + "..." * (len(text) > _LONGEST_LINE))
        for number, text in enumerate(texts, step.line)
    ]
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 4], (None, "..."), *lines[-3:]]


def language_of(path: str) -> str:
    return _LANGUAGES.get(path.rpartition(".")[2], "text")


def place(step: Evidence) -> str:
    lines = f":{step.line}" * (step.line > 0) + f"-{step.end_line}" * (step.end_line > step.line)
    return printable(step.path) + lines


def sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
