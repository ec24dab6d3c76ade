"""Puts the source text into evidence."""

from dataclasses import replace

from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.sources.python import decode
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence

_LONGEST_LINE = 400


def with_excerpts(program: Program, evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
    return tuple(step if step.excerpt else replace(step, excerpt=_excerpt(program, step)) for step in evidence)


def _excerpt(program: Program, step: Evidence) -> str:
    return "\n".join(line[:_LONGEST_LINE] for line in _lines(program, step.path)[step.line - 1 : step.end_line])


@once_each
def _lines(program: Program, path: str) -> list[str]:
    snapshot = program.snapshot
    try:
        text = decode(snapshot.read(path)) if path.endswith(".py") else snapshot.text(path)
    except UnreadableError:
        return []
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
