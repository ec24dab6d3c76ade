"""What was analysed, and what was not."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from harnesscheck.analyzer.flow.files import accesses
from harnesscheck.analyzer.program import Program
from harnesscheck.sources.layout import standing
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.report import Coverage, Skipped

_LANGUAGES = {
    **dict.fromkeys((".ts", ".tsx", ".mts"), "TypeScript"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "JavaScript"),
    **dict.fromkeys((".c", ".cc", ".cpp"), "C and C++"),
    ".go": "Go",
    ".rs": "Rust",
    ".java": "Java",
    ".kt": "Kotlin",
    ".rb": "Ruby",
    ".cs": "C#",
    ".swift": "Swift",
    ".jl": "Julia",
    ".scala": "Scala",
    ".php": "PHP",
}


_CHECKABLE = (
    ".py",
    ".ipynb",
    ".md",
    ".html",
    ".htm",
    ".json",
    ".jsonl",
    ".csv",
    ".tsv",
    ".sh",
    ".yml",
    ".yaml",
    *_LANGUAGES,
)


def require_something_to_analyse(snapshot: Snapshot) -> None:
    if not any(path.lower().endswith(_CHECKABLE) for path in snapshot.paths):
        raise HarnesscheckError(f"{snapshot.subject.name} has no source, docs or stored results to analyse")


def coverage_of(program: Program, *, mapped: bool = False) -> Coverage:
    """Ask after the rules have run, since they add to what went unread. `mapped` is for a report with the graph."""
    snapshot, modules = program.snapshot, program.modules
    unread = dict(program.unread)
    for entry in snapshot.passed_over:
        if entry.path.endswith((".py", "/")) and standing(entry.path) == "own":
            unread[entry.path] = entry.reason
    aside = Counter(standing(path) for path in program.code.python_paths if path not in program.include)
    suffixes = (posixpath.splitext(path)[1] for path in snapshot.paths)
    languages = Counter(_LANGUAGES[suffix] for suffix in suffixes if suffix in _LANGUAGES)
    notebooks = (path for path in snapshot.paths if path.endswith(".ipynb") and standing(path) == "own")
    unread |= dict.fromkeys(notebooks, "notebooks are not analysed")
    if languages and not modules:
        unread["./"] = f"its code is {' and '.join(sorted(languages))}, and only Python is analysed"
    return Coverage(
        python_files=len(modules),
        python_lines=sum(module.lines for module in modules),
        skipped=tuple(Skipped(*entry) for entry in sorted(unread.items())),
        set_aside=tuple(sorted((kind, count) for kind, count in aside.items() if kind != "own")),
        other_languages=tuple(sorted(languages.items(), key=lambda each: (-each[1], each[0]))),
        notes=(*_notes(program), *(_unmapped(program) if mapped else ())),
    )


def _notes(program: Program) -> list[str]:
    notes = []
    for reason in ("a submodule", "a symbolic link"):
        if paths := [entry.path for entry in program.snapshot.passed_over if entry.reason == reason]:
            notes.append(f"Not followed, as {reason}: {_some(paths)}.")
    if program.cut_short:
        notes.append(f"Values were followed only as far as the effort limit from: {_some(sorted(program.cut_short))}.")
    return notes


def _unmapped(program: Program) -> Iterator[str]:
    """Without this, a file with no reader on the map would look as if nothing read it."""
    for mode in ("reads", "writes"):
        unknown = (each.call for each in accesses(program) if each.mode == mode and not each.file)
        if places := [f"{path}:{line}" for path, line in sorted({(call.scope.path, call.line) for call in unknown})]:
            yield f"The graph lacks {mode} of files whose path is not known, at: {_some(places)}."


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
