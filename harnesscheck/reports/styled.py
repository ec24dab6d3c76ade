"""Lines of styled text for a terminal. Plain output is the same text, and loads nothing to style it."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from harnesscheck.reports.text import printable

Line = Sequence[tuple[str, str]]  # pieces of text, each with a rich style or PYTHON
PYTHON = "python"
WIDTH = 110  # fixed, so that the bytes do not depend on the window


def wrapped(lead: Line, text: str, style: str = "", indent: Line | None = None) -> list[Line]:
    """A paragraph after `lead`. Later lines start with `indent`, by default as many spaces."""
    used = sum(len(piece) for piece, _ in lead)
    glued = re.sub(r"\s(?=\s*::)", "\0", printable(text))  # a CI runner obeys a line that starts with `::`
    rows = textwrap.wrap(glued, max(WIDTH - used, 40), break_long_words=False, break_on_hyphens=False) or [""]
    later = [(" " * used, "")] if indent is None else indent
    return [[*(later if index else lead), (row.replace("\0", " "), style)] for index, row in enumerate(rows)]


def columns(rows: Sequence[Line], indent: str = "  ") -> list[Line]:
    """Rows of cells, aligned."""
    widths = [max(len(printable(text)) for text, _ in column) for column in zip(*rows, strict=True)]
    return [
        [(indent, ""), *((printable(text).ljust(width + 2), style) for (text, style), width in cells)]
        for cells in (zip(row, widths, strict=True) for row in rows)
    ]


def join(lines: Iterable[Line], colour: bool) -> str:
    safe = ([(_inert(text), style) for text, style in line] for line in lines)
    if colour:
        return _coloured(safe)
    return "".join("".join(text for text, _ in line).rstrip() + "\n" for line in safe)


def _inert(text: str) -> str:
    return printable(text).replace("##[", "##\\x5b")  # CI runners obey this older form anywhere in a line


def _coloured(lines: Iterable[Line]) -> str:
    from rich.console import Console
    from rich.syntax import Syntax
    from rich.text import Text

    syntax = Syntax("", "python", theme="ansi_dark", background_color="default")
    console = Console(force_terminal=True, color_system="standard", no_color=False, soft_wrap=True)
    with console.capture() as captured:
        for line in lines:
            row = Text()
            for text, style in line:
                row.append(syntax.highlight(text)[: len(text)] if style == PYTHON else Text(text, style))
            row.rstrip()
            console.print(row)
    return captured.get()
