"""What was analysed, and what was not."""

from collections import Counter
from collections.abc import Iterator

from harnesscheck.analyzer.mapping.stored import file_uses, unmapped
from harnesscheck.analyzer.program import Program
from harnesscheck.sources.layout import standing
from harnesscheck.sources.snapshot import LINK, SUBMODULE, Snapshot
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.report import Coverage, Skipped

_LISTED = 3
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
_UNREAD = {
    ".ipynb": "notebooks are not analysed",
    **dict.fromkeys((".py", ".pyw"), "Python is analysed only under the suffix `.py`, in lower case"),
}

_CHECKABLE = (
    ".py",
    ".pyw",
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
    paths = (*snapshot.paths, *(each.path for each in snapshot.passed_over if each.reason != LINK))
    if not any(path.lower().endswith(_CHECKABLE) for path in paths):
        raise HarnesscheckError(f"{snapshot.subject.name} has no source, docs or stored results to analyse")


def coverage_of(program: Program, *, mapped: bool = False) -> Coverage:
    """Ask after the rules have run, since they add to what went unread. `mapped` is for a report with the graph."""
    snapshot, modules = program.snapshot, program.modules
    unread = dict(program.unread)
    known = {*unread, *(module.path for module in modules)}
    for entry in snapshot.passed_over:
        is_known = entry.reason == LINK and entry.path.endswith(".py") and snapshot.linked_file(entry.path) in known
        if entry.path.lower().endswith((".py", ".ipynb", "/")) and standing(entry.path) == "own" and not is_known:
            unread[entry.path] = entry.reason
    aside = Counter(standing(path) for path in program.code.python_paths if path not in program.code.admitted)
    languages = Counter(language for path in snapshot.paths if (language := other_language(path)))
    for path in snapshot.paths:
        if not path.endswith(".py") and (reason := _UNREAD.get(_suffix(path))) and standing(path) == "own":
            unread[path] = reason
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


def other_language(path: str) -> str | None:
    return _LANGUAGES.get(_suffix(path))


def _suffix(path: str) -> str:
    return path[path.rfind(".") :].lower()


def _notes(program: Program) -> list[str]:
    notes = list(program.snapshot.notes)
    for reason in (SUBMODULE, LINK):
        if paths := [entry.path for entry in program.snapshot.passed_over if entry.reason == reason]:
            notes.append(f"Not followed, as {reason}: {_some(paths)}.")
    if program.cut_short:
        notes.append(f"Values were followed only as far as the effort limit from: {_some(sorted(program.cut_short))}.")
    return notes


def _unmapped(program: Program) -> Iterator[str]:
    """Without this, a file with no reader on the map would look as if nothing read it."""
    for mode in ("reads", "writes"):
        if places := [f"{each.path}:{each.line}" for each in unmapped(program) if each.relation == mode]:
            rest = " The graph's JSON lists them all, under `unmapped`." * (len(places) > _LISTED)
            yield f"The graph lacks {mode} of files whose path is not known, at: {_some(places)}.{rest}"
    files = sorted({use.file for use in file_uses(program) if use.file.startswith("<") or use.file.endswith("/*")})
    if nameless := _some([f"`{file}`" for file in files]):
        yield f"These files have no name in the code, so each may be one that another node stands for: {nameless}."


def _some(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
