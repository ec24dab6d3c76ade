"""The harness's own gates, where a script or a workflow runs one and discards its failure."""

import posixpath
from collections.abc import Iterator

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.vocabulary.verdicts import FIRST_WORD_OF_A_CHECK, GATE_COMMAND
from harnesscheck.analyzer.vocabulary.words import terms, words
from harnesscheck.sources.layout import standing
from harnesscheck.sources.shell import MAY_MASK, Masked, masked_in_script, masked_in_workflow
from harnesscheck.types.errors import UnreadableError

_LAUNCHERS = ("python", "bash", "sh", "uv", "poetry", "pdm", "run", "exec", "time", "env", "timeout", "node")
_GATES = terms("gate gates gating")
_ABOUT_A_GATE = terms("plot report summary summarize summarise render setup install cleanup")
_NOT_A_RUN = terms("--help --version --dry-run")


def masked_gates(program: Program) -> Iterator[tuple[str, str, Masked]]:
    """The file, the gate as it is written there, and the command."""
    snapshot = program.snapshot
    for path in snapshot.paths:
        is_workflow = path.startswith(".github/workflows/") and path.endswith((".yml", ".yaml"))
        if not (is_workflow or path.endswith((".sh", ".bash", "Makefile"))) or standing(path) != "own":
            continue
        try:
            text = snapshot.text(path) if MAY_MASK.search(snapshot.read(path)) else ""
            commands = [*masked_in_workflow(text)] if is_workflow and text else [*masked_in_script(text)]
        except UnreadableError as error:
            program.unread[path] = str(error)
            continue
        yield from ((path, gate, command) for command in commands if (gate := _gate(program, command.words)))


def _gate(program: Program, command: tuple[str, ...]) -> str:
    """The script or module that the command runs, if it is named as a gate."""
    launching = (
        word
        for word in command
        if not (word.lstrip("@").startswith(_LAUNCHERS) and "." not in word.rstrip("0123456789."))
    )
    run = next(
        (
            word
            for word in launching
            if word[:1] not in "-0123456789" and "=" not in word and ("$" not in word or "/" in word)
        ),
        "",
    )
    is_module = "-m" in command and command[command.index("-m") + 1 :][:1] == (run,)
    name = f"{run.rpartition('.')[2]}.py" if is_module else posixpath.basename(run)
    stem, suffix = posixpath.splitext(name)
    is_script = suffix in (".py", ".sh") or any(posixpath.basename(path) == name for path in program.snapshot.paths)
    return run if is_script and _names_a_gate(stem) and _NOT_A_RUN.isdisjoint(command) else ""


def _names_a_gate(stem: str) -> bool:
    """`score_gate` and `check_regression`, but neither `plot_gate` nor a bare `verify`, which may write its result."""
    parts = set(words(stem))
    is_checked = not parts.isdisjoint(FIRST_WORD_OF_A_CHECK) and not parts.isdisjoint(GATE_COMMAND - {"verify"})
    return (is_checked or not parts.isdisjoint(_GATES)) and parts.isdisjoint(_ABOUT_A_GATE)
