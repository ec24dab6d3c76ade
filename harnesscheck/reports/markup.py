"""Writes Markdown in which any text stays text, on GitHub too."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from harnesscheck.reports.text import names_apart, printable
from harnesscheck.types.declared import CLAIMS_FILE
from harnesscheck.types.findings import Evidence
from harnesscheck.types.records import RecordEvidence
from harnesscheck.types.report import Subject

_ACTIVE = re.compile(
    r"[\\`*\[\]<>|~&$#]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word is inert
    r"|^[-+=]"  # a list, or the line under a heading
    r"|:(?=//)|(?<=www)\."  # bare addresses become links
)
_NUMBERED = re.compile(r"^( *\d+)([.)])(?= |$)")
_MENTION = re.compile(r"@(?=\w)")


def escape(text: str) -> str:
    """Text for one line of a paragraph, a heading, a list item or a table's cell."""
    escaped = _ACTIVE.sub(r"\\\g<0>", printable(text))
    return _MENTION.sub("@\u2060", _NUMBERED.sub(r"\1\\\2", escaped))  # a pasted report must not notify anyone


def code(text: str) -> str:
    """A code span."""
    text = printable(text)
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " * (not text or text[0] in "` " or text[-1] in "` ")
    return f"{ticks}{padding}{text}{padding}{ticks}"


def prose(message: str) -> str:
    """A finding's message or note: its `names` become code spans and the rest is escaped."""
    return "".join(code(piece) if is_name else escape(piece) for piece, is_name in names_apart(message))


def fence(text: str, language: str = "") -> str:
    """A code block that its content cannot close."""
    ticks = "`" * max(3, _longest_run(text) + 1)
    lines = (printable(line.expandtabs(4)) for line in text.rstrip("\n").split("\n"))
    return "\n".join([ticks + language, *lines, ticks])


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are Markdown already, from `escape`, `code` or `prose`."""

    def line(cells: Sequence[str]) -> str:
        # A table takes one backslash off each pipe before it reads the cell, in code spans too.
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def permalink(subject: Subject, step: Evidence) -> str | None:
    """The lines at the commit that was read. A working tree has no address, and records and claims come later."""
    is_outside = isinstance(step, RecordEvidence) or step.path.rpartition("/")[2] == CLAIMS_FILE
    if not (subject.url and subject.revision) or is_outside:
        return None
    lines = f"#L{step.line}" * (step.line > 0) + f"-L{step.end_line}" * (step.end_line > step.line)
    path = quote(subject.folder + step.path, errors="surrogateescape")
    return f"{quote(subject.url, safe=':/', errors='replace')}/blob/{subject.revision}/{path}{lines}"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
