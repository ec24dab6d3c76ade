"""The node that each read and write of a file goes to."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import chain
from typing import NamedTuple

from harnesscheck.analyzer import libraries
from harnesscheck.analyzer.flow.files import Access, Mode, accesses, accesses_by, fitting
from harnesscheck.analyzer.flow.texts import HOLE, same_file, texts
from harnesscheck.analyzer.mapping.names import fits, spellings
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Value
from harnesscheck.types.graph import Unmapped

_OTHERS = libraries.CREATORS | libraries.DATABASES | libraries.TEMPORARY_FILES


class FileUse(NamedTuple):
    access: Access
    file: str  # "" when nothing is known of the path


@once
def file_uses(program: Program) -> list[FileUse]:
    uses = list(_as_spelt(program))
    by_name: dict[str, list[FileUse]] = defaultdict(list)
    for use in (each for each in uses if each.file):
        by_name[posixpath.basename(use.file)].append(use)
    ids = {file: node for namesakes in by_name.values() for file, node in _node_ids(program, namesakes).items()}
    return [FileUse(access, ids.get(file, "")) for access, file in uses]


@once
def unmapped(program: Program) -> tuple[Unmapped, ...]:
    unknown = (use.access for use in file_uses(program) if not use.file)
    return tuple(
        sorted({Unmapped(each.site.scope.id, each.mode, each.site.scope.path, each.site.line) for each in unknown})
    )


def _as_spelt(program: Program) -> Iterator[FileUse]:
    by_call: dict[object, list[Access]] = defaultdict(list)
    for access in chain(accesses(program), _other_accesses(program)):
        by_call[access.mode, access.path, access.call, access.calls].append(access)
    for first, *others in by_call.values():
        below = f"/{HOLE}" if first.call.name == "copytree" else ""
        found = [file.partition("?mode=")[0] for file in spellings(program, first.path, first.calls, below)]
        for file in fitting(first.call, found) or [each.file for each in (first, *others)]:
            yield FileUse(next((each for each in others if same_file(each.file, file)), first), file)


def _other_accesses(program: Program) -> Iterator[Access]:
    """Files whose content no rule follows."""
    for call in program.find("call", *(name.rpartition(".")[2] for name in _OTHERS)):
        library = program.links.library_name(call)
        path = call if library in libraries.TEMPORARY_FILES else call.argument(0, "database", "filename")
        if path and library in _OTHERS and texts(program, path) != [":memory:"]:
            for mode in _database_modes(call) if library in libraries.DATABASES else ("writes",):
                yield from accesses_by(program, call, mode, path)


def _database_modes(call: Value) -> tuple[Mode, ...]:
    is_read_only = any("mode=ro" in each.name for each in call.ancestors() if each.op == "const")
    statements = (str(each.const) for scope in call.scope.module.scopes for each in scope.find("const"))
    is_changed = not is_read_only and any(map(libraries.CHANGES_DATABASE.match, statements))
    return ("reads", "writes") if is_changed else ("reads",)


def _node_ids(program: Program, namesakes: list[FileUse]) -> dict[str, str]:
    """One node for the spellings of one file."""
    apart = {file: _told_apart(file, namesakes) for file in {use.file for use in namesakes}}
    joined: dict[str, list[str]] = defaultdict(list)
    for file in sorted(apart):
        joined[_joins(program, file, apart)].append(file)
    written = {use.file for use in namesakes if use.access.mode == "writes"}
    return {file: _node_id(fullest, files, written) for fullest, files in joined.items() for file in files}


def _joins(program: Program, file: str, apart: dict[str, set[str]]) -> str:
    """The spelling that says most about the same file."""
    spelt = [each for each in sorted(apart) if (each == file or _may_be_one(file, each)) and each not in apart[file]]
    copies = {copy for each in spelt for copy in apart[each] if _spells_out(copy, each) and _spells_out(each, file)}
    # The source's own `README.md` is not the one in some run's folder, and `*/README.md` may be either.
    name = posixpath.basename(file)
    bare = {name, f"{HOLE}/{name}"}
    if file in bare and name in program.snapshot and not bare.issuperset(spelt):
        return file
    return _fullest(file, [each for each in spelt if each not in copies])


def _node_id(fullest: str, files: list[str], written: set[str]) -> str:
    """Where one spelling names a folder that another leaves open, it stays open."""
    as_written = [each for each in files if each in written]
    if as_written and fullest not in written and fullest.startswith((HOLE, "~")):
        return min(as_written, key=_known)  # and not where one reader happens to look
    alike = (each for each in files if each.count("/") == fullest.count("/") and each[0] == fullest[0])
    return min(alike, key=_known, default=fullest)


def _may_be_one(file: str, other: str) -> bool:
    """A source is no folder that another path leaves open."""
    is_known = not (file.startswith("<") or other.startswith("<"))
    return is_known and (same_file(file, other) or fits(file, other) or fits(other, file))


def _told_apart(file: str, uses: list[FileUse]) -> set[str]:
    """A function that builds two paths, to read one and write the other, means two files."""
    own = [use.access for use in uses if use.file == file]
    acts = {(each.site.scope, each.mode) for each in own}
    built = {each.path for each in own}
    alternatives = {use.file for use in uses if use.access.path in built}
    opposite = {"reads": "writes", "writes": "reads"}
    return {use.file for use in uses if (use.access.site.scope, opposite[use.access.mode]) in acts} - alternatives


def _fullest(file: str, spelt: list[str]) -> str:
    """The file's own spelling, if that fits several others."""
    if file.startswith(f"{HOLE}/") and file[2:] in spelt and "/" in file[2:]:
        file = file[2:]
    fuller = [each for each in spelt if _spells_out(each, file)]
    fullest = [each for each in fuller if not any(_spells_out(other, each) for other in fuller)]
    return fullest[0] if len(fullest) == 1 else file


def _spells_out(full: str, brief: str) -> bool:
    """Whether it says more, and has every folder that the brief spelling names, in order."""
    parts = iter(full.split("/"))
    is_implied = all(any(fnmatchcase(each, part) for each in parts) for part in brief.split("/") if part != HOLE)
    return is_implied and _known(full) > _known(brief)


def _known(file: str) -> tuple[int, int]:
    return len(file.replace(f"{HOLE}/", "").replace(HOLE, "")), -file.count(HOLE)
