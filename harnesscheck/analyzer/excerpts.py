"""Puts the source text into evidence."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.sources.markdown import unix_lines
from harnesscheck.types.errors import TooLargeError, UnreadableError
from harnesscheck.types.findings import Evidence

_LONGEST_LINE = 400


def with_excerpts(program: Program, evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
    return tuple(step if step.excerpt else replace(step, excerpt=_excerpt(program, step)) for step in evidence)


def _excerpt(program: Program, step: Evidence) -> str:
    lines = _lines(program, step.path)
    with suppress(UnreadableError):
        source = program.snapshot.lines(step.path) if lines is None else lines
        chosen = islice(source, step.line - 1, step.end_line) if step.line > 0 else ()
        return "\n".join(line[:_LONGEST_LINE].removesuffix("\n") for line in chosen)
    return ""


@once_each
def _lines(program: Program, path: str) -> list[str] | None:
    """None for a file that is too large to hold."""
    try:
        text = program.snapshot.text(path)
    except TooLargeError:
        return None
    except UnreadableError:
        return []
    return unix_lines(text).split("\n")
