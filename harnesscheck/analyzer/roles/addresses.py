"""Paths, variables and flags that a consumer asks for under one name, and its producer offers under another."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from posixpath import basename, dirname, split, splitext

from harnesscheck.analyzer.effects import processes
from harnesscheck.analyzer.entries import command_line, started_script
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.fields import accesses_of, entries_of
from harnesscheck.analyzer.flow.files import Access, accesses, written
from harnesscheck.analyzer.flow.settings import flags, variable_uses
from harnesscheck.analyzer.flow.texts import HOLE, texts
from harnesscheck.analyzer.flow.timing import runs_before
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.exchanges import is_shipped
from harnesscheck.analyzer.roles.handoffs import Mismatch
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.handoffs import FORMATS, is_akin, is_near, is_respelling
from harnesscheck.analyzer.vocabulary.words import words

_MOVES = ("move", "copytree")  # their sources are staged, or are folders
_split = cache(split)


def variable_mismatches(program: Program) -> Iterator[Mismatch]:
    """A variable that is set and never read, beside a like one that is read and never set."""
    uses = variable_uses(program)
    given = {process: _environment(program, process) for process in processes(program) if "env" in process.labels}
    offers = {use.name: use.value for use in uses if use.writes}
    offers |= {name: value for each in given.values() for name, value in each.items()}
    read = {use.name for use in uses if not use.writes}
    unread = [name for name in offers if name not in read]
    for use in (use for use in uses if unread and use.name not in offers):
        # A script's own launcher need only end the name alike. Any other variable may be meant for a library.
        handed = (
            name
            for process, names in given.items()
            for name in names
            if name in unread and _ends_alike(name, use.name)
            if started_script(program, process) is use.value.scope.module.top
        )
        if offered := next((name for name in unread if is_respelling(name, use.name)), None) or next(handed, None):
            yield Mismatch(use.value, use.name, offered, offers[offered].at(f"sets `{offered}`"), "")


def _environment(program: Program, process: Value) -> dict[str, Value]:
    entries, _ = entries_of(program, process.keywords["env"])
    own = {use.name: use.value for use in variable_uses(program) if use.writes and use.value.scope is process.scope}
    return own | {name: step.value for name, step in entries}


def _ends_alike(first: str, second: str) -> bool:
    one, other = words(first), words(second)
    return is_akin(first, second) or (one[-1:] == other[-1:] and one[-1:] not in (("key",), ("token",), ("url",)))


def flag_mismatches(program: Program) -> Iterator[Mismatch]:
    """A flag that a started script is given and does not declare, beside a near one that it does."""
    for process in processes(program):
        line = command_line(program, process)
        script = started_script(program, process) if any(word.startswith("--") for word in line) else None
        own = (flag for flag in flags(program) if script and flag.declaration.scope.module is script.module)
        declared = {spelling: flag.declaration for flag in own for spelling in flag.spellings}
        given = {word.partition("=")[0] for word in line if word.startswith("--") and HOLE not in word}
        for word in sorted(given):
            if not any(each.startswith(word) for each in declared):  # argparse takes any prefix
                for twin in [each for each in declared if each not in given and is_near(each, word)][:1]:
                    yield Mismatch(declared[twin], twin, word, process.at(f"passes `{word}`"), "")


def path_mismatches(program: Program) -> Iterator[Mismatch]:
    """A file that nothing writes or ships, beside a like one that is written and never read."""
    read = [each for each in accesses(program) if each.file and each.mode == "reads"]
    offered: dict[str, list[Access]] = {}
    for writer in (each for each in accesses(program) if each.file and each.mode == "writes"):
        offered.setdefault(writer.file, []).append(writer)
    patterns = {each.file for each in read}
    like = {one: [file for file in offered if _may_be(file, one)] for one in patterns if not is_shipped(program, one)}
    for reader in (each for each in read if each.call.name not in _MOVES and each.file in like):
        writers = [each for file in like[reader.file] for each in offered[file]]
        if writers:
            twins = writers if all(_writes_elsewhere(program, each, reader) for each in writers) else []
        else:
            near = (each for file in offered if _resembles(file, reader.file) for each in offered[file])
            alike = (each for each in near if _is_meant(program, each, reader))
            unread = (each for each in alike if not any(_may_be(each.file, other) for other in patterns))
            twins = [each for each in unread if not _feeds(program, reader, each)]
        for twin in twins[:1]:
            yield Mismatch(reader.site, reader.file, twin.file, twin.site.at(f"writes {twin.file}"), "")


def _may_be(first: str, second: str) -> bool:
    """By name alone, unless one is as open as `*.json`."""
    (here, one), (there, other) = _split(first), _split(second)
    is_placed = here == there or (_has_name(one) and _has_name(other))
    return is_placed and (
        one == other or (HOLE in one + other and (fnmatchcase(one, other) or fnmatchcase(other, one)))
    )


@cache
def _has_name(file: str) -> bool:
    return bool(splitext(file)[0].strip("*._- "))


def _writes_elsewhere(program: Program, writer: Access, reader: Access) -> bool:
    """In a folder under the reader's, or in one that is named like it. Code that also reads it there knows of both."""
    here, there = dirname(reader.file), dirname(writer.file)
    if not here.strip(HOLE) or any(
        each.mode == "reads" and each.file != reader.file for each in accesses_of(program, writer.file)
    ):
        return False
    if dirname(here) == dirname(there) and is_akin(basename(here), basename(there)):
        return all(each.mode == "writes" for each in accesses_of(program, writer.file)) and not _feeds(
            program, reader, writer
        )
    spellings = texts(program, writer.path, writer.calls)
    return HOLE not in reader.file and all(dirname(each.lstrip("/")).startswith(f"{here}/") for each in spellings)


def _resembles(first: str, second: str) -> bool:
    """In one folder, and in another format or under a like name."""
    if _split(first)[0] != _split(second)[0]:
        return False
    (one, suffix), (other, other_suffix) = _parts(first), _parts(second)
    if one == other:
        return any({suffix, other_suffix} <= each for each in FORMATS)
    return suffix == other_suffix and is_akin(one, other)


def _is_meant(program: Program, writer: Access, reader: Access) -> bool:
    one, other = _parts(writer.file)[0], _parts(reader.file)[0]
    is_plain = (
        _has_name(one) or _has_name(basename(dirname(reader.file))) if one == other else is_respelling(one, other)
    )
    return is_plain or runs_before(program, writer.site, reader.site)


@cache
def _parts(file: str) -> tuple[str, str]:
    return splitext(basename(file))


def _feeds(program: Program, reader: Access, writer: Access) -> bool:
    """The one file is made from the other, so it is an output and no misnamed input."""
    data = {each for _, each in written(program, writer.call)}
    if reader.site.scope is writer.site.scope and runs_before(program, reader.site, writer.site):
        return True
    return any(step.value in data for step in downstream(program, reader.call, calls=reader.calls, effort=300))
