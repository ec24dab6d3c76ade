"""Commands whose failure a shell script or a workflow throws away."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harnesscheck.sources.data import parse_yaml, yaml_line

MAY_MASK = re.compile(rb"\|\|\s*(true|:|exit 0|echo)|continue-on-error|allow_failure")
_MASKED_RUN = re.compile(
    r"(?<![\w.-])(pytest|unittest|tox|make|python3?|npm|cargo|go test|mvn|ruff|mypy|git apply|\w+\.sh)\b[^|;\n]*"
    r"(\|\|?|;)\s*(?P<last>tee|tail|head|cat|true|echo)\b[^|;&\n]*$"
)
_SEPARATORS = (";", "&&", "|", "||", "then", "do")


@dataclass(frozen=True)
class Masked:
    words: tuple[str, ...]
    by: str  # `|| true`, `continue-on-error`
    line: int
    end_line: int


def masked_in_script(text: str, first_line: int = 1) -> Iterator[Masked]:
    for words, line, end_line in _commands(text, first_line):
        for at in (at for at, word in enumerate(words) if word == "||"):
            after = words[at + 1 :]
            if (
                after[:1] in (["true"], [":"])
                or after[:2] == ["exit", "0"]
                or (after[:1] == ["echo"] and not {*after} & {*_SEPARATORS, ">", ">>"})
            ):
                start = max(
                    (before + 1 for before in range(at) if words[before] in (";", "&&", "then", "do")), default=0
                )
                if not any(
                    "$(" in word or word in ("(", "`") for word in words[:at]
                ):  # there its output is what counts
                    yield Masked(
                        tuple(words[start:at]), "|| exit 0" if after[0] == "exit" else f"|| {after[0]}", line, end_line
                    )


def masking_stage(line: str) -> str:
    """`tee` in `pytest | tee log`: the stage whose status stands in for that of a test or a build."""
    masked = _MASKED_RUN.search(line.strip())
    return masked["last"] if masked and not re.search(r"pipefail|PIPESTATUS|set -\w*e|\$\?", line) else ""


def masked_in_workflow(text: str) -> Iterator[Masked]:
    """A step whose outcome a later step looks at is not masked."""
    for name, job in _mapping(_mapping(parse_yaml(text)).get("jobs")).items():
        steps = _mapping(job).get("steps")
        for number, step in enumerate(map(_mapping, steps if isinstance(steps, list) else ())):
            script = step.get("run")
            if not isinstance(script, str):
                continue
            line = yaml_line(text, ("jobs", name, "steps", number, "run"))
            is_block = text.splitlines()[line - 1].rstrip("-+ ").endswith(("|", ">"))
            yield from masked_in_script(script, line + is_block)
            tolerated = True in (step.get("continue-on-error"), job.get("continue-on-error"))
            if tolerated and not re.search(
                rf"steps\.{re.escape(str(step.get('id')))}\.(outcome|outputs)|needs\.{re.escape(str(name))}\.", text
            ):
                yield from (
                    Masked(tuple(words), "continue-on-error", *at) for words, *at in _commands(script, line + is_block)
                )


def _mapping(value: Any) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def _commands(text: str, first_line: int) -> Iterator[tuple[list[str], int, int]]:
    pending: list[str] = []
    for number, line in enumerate(text.splitlines(), first_line):
        pending.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            lexer = shlex.shlex(" ".join(pending), posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            try:
                yield list(lexer), number - len(pending) + 1, number
            except ValueError:  # part of a string that spans lines
                yield [], number, number
            pending = []
