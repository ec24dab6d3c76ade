"""Paths, variables and flags that a consumer asks for under one name, and its producer offers under another."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from posixpath import basename, dirname, splitext

from harnesscheck.analyzer.effects import processes
from harnesscheck.analyzer.entries import command_line, started_script
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.fields import entries_of
from harnesscheck.analyzer.flow.files import Access, accesses, written
from harnesscheck.analyzer.flow.settings import flags, variable_uses
from harnesscheck.analyzer.flow.texts import HOLE, texts
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.exchanges import is_shipped
from harnesscheck.analyzer.roles.handoffs import Mismatch
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.verdicts import is_check
from harnesscheck.analyzer.vocabulary.handoffs import is_akin, is_respelling

_EFFORT = 300


def variable_mismatches(program: Program) -> Iterator[Mismatch]:
    """A variable that is set and never read, beside a like one that is read and never set."""
    uses = variable_uses(program)
    given = {process: _environment(program, process) for process in processes(program) if "env" in process.labels}
    offers = {use.name: use.value for use in uses if use.writes}
    offers |= {name: value for each in given.values() for name, value in each.items()}
    read = {use.name for use in uses if not use.writes}
    unread = [name for name in offers if name not in read]
    for use in (use for use in uses if unread and use.name not in offers):
        # A script's own launcher need only give a like name. Any other variable may be meant for a library.
        handed = (
            name
            for process, names in given.items()
            for name in names
            if name in unread and is_akin(name, use.name)
            if started_script(program, process) is use.value.scope.module.top
        )
        if offered := next((name for name in unread if is_respelling(name, use.name)), None) or next(handed, None):
            yield Mismatch(use.value, use.name, offered, offers[offered].at(f"sets `{offered}`"), "")


def _environment(program: Program, process: Value) -> dict[str, Value]:
    entries, _ = entries_of(program, process.keywords["env"])
    own = {use.name: use.value for use in variable_uses(program) if use.writes and use.value.scope is process.scope}
    return own | {name: step.value for name, step in entries}


def flag_mismatches(program: Program) -> Iterator[Mismatch]:
    """A flag that a started script is given and does not declare, beside a respelling that it does."""
    for process in processes(program):
        line = command_line(program, process)
        script = started_script(program, process) if any(word.startswith("--") for word in line) else None
        own = (flag for flag in flags(program) if script and flag.declaration.scope.module is script.module)
        declared = {spelling: flag.declaration for flag in own for spelling in flag.spellings}
        given = {word.partition("=")[0] for word in line if word.startswith("--") and HOLE not in word}
        for word in sorted(given):
            if not any(each.startswith(word) for each in declared):  # argparse takes any prefix
                for twin in [each for each in declared if each not in given and is_respelling(each, word)][:1]:
                    yield Mismatch(declared[twin], twin, word, process.at(f"passes `{word}`"), "")


def respelled_paths(program: Program) -> Iterator[Mismatch]:
    """A file that nothing writes or ships, beside a respelling that is written and never read."""
    readers = {each.file: each for each in accesses(program) if each.mode == "reads" and _is_named(each.file)}
    writers = {each.file: each for each in accesses(program) if each.mode == "writes" and _is_named(each.file)}
    unread: dict[tuple[str, ...], list[tuple[str, Access]]] = {}
    for writer in (each for file, each in writers.items() if file not in readers):
        for rest, part in _each_part(writer.file):
            unread.setdefault(rest, []).append((part, writer))
    for reader in (each for file, each in readers.items() if file not in writers):
        alike = (
            writer
            for rest, part in _each_part(reader.file)
            for other, writer in unread.get(rest, ())
            if not fnmatchcase(other, part) and not fnmatchcase(part, other)
            if is_respelling(part, other) and part.count(HOLE) == other.count(HOLE) and _share_a_folder(reader, writer)
        )
        twin = next((each for each in alike if not _may_be_among(each.file, reader.file, readers)), None)
        if twin and not _may_be_among(reader.file, twin.file, writers) and not _is_input(program, reader, twin):
            yield Mismatch(reader.site, reader.file, twin.file, twin.site.at(f"writes {twin.file}"), "")


def _is_named(file: str) -> bool:
    return bool(splitext(basename(file))[0].strip(f"{HOLE}._- "))


def _share_a_folder(reader: Access, writer: Access) -> bool:
    """Two folders whose names are not known are taken for one only within a file."""
    return reader.site.scope.module is writer.site.scope.module or basename(dirname(reader.file)) != HOLE


def _each_part(file: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The path with one part left blank, and that part."""
    parts = file.split("/")
    return (((*parts[:at], "", *parts[at + 1 :]), part) for at, part in enumerate(parts))


def _may_be_among(file: str, twin: str, files: Iterable[str]) -> bool:
    """By name alone: one folder can be reached in many ways."""
    return any(fnmatchcase(basename(file), basename(each)) for each in files if each != twin)


def _is_input(program: Program, reader: Access, writer: Access) -> bool:
    """It is shipped, or the other file is made from it."""
    is_copied = reader.call.name in ("copytree", "move")  # their sources are folders, which have no writer
    if (
        is_copied
        or is_shipped(program, reader.file)
        or (reader.site.scope is writer.site.scope and reader.site.index < writer.site.index)
    ):
        return True
    data = {each for _, each in written(program, writer.call)}
    return any(step.value in data for step in downstream(program, reader.call, calls=reader.calls, effort=_EFFORT))


def path_mismatches(program: Program) -> Iterator[Mismatch]:
    """A checker reads one exact path, and that file is only ever written in folders below it."""
    by_name: dict[str, list[Access]] = {}
    for access in accesses(program):
        by_name.setdefault(basename(access.file), []).append(access)
    for reader in (each for each in accesses(program) if each.mode == "reads" and dirname(each.file)):
        if HOLE in reader.file or not is_check(reader.site.scope) or is_shipped(program, reader.file):
            continue
        others = [each for each in by_name[basename(reader.file)] if each.file != reader.file or each.mode == "writes"]
        if others and all(_writes_below(program, each, dirname(reader.file)) for each in others):
            yield Mismatch(reader.site, reader.file, others[0].file, others[0].site.at(f"writes {others[0].file}"), "")


def _writes_below(program: Program, access: Access, folder: str) -> bool:
    """The writer spells the folder itself. A helper that hands one over may have walked up from it."""
    parts = list(access.path.ancestors())
    is_typed = any(each.op == "const" and basename(folder) in each.name.split("/") for each in parts)
    if (
        access.mode != "writes"
        or not is_typed
        or any(each.op == "call" and program.links.outgoing(each) for each in parts)
    ):
        return False
    return all(dirname(each.lstrip("/")).startswith(f"{folder}/") for each in texts(program, access.path, access.calls))
