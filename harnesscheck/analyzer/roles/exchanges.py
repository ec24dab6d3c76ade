"""Which writes a read of a file gets its content from."""

from posixpath import basename, dirname

from msgspec import Struct

from harnesscheck.analyzer.flow.fields import FieldUse, accesses_of, fields
from harnesscheck.analyzer.flow.files import Access, accesses
from harnesscheck.analyzer.flow.texts import HOLE, same_file
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once, once_each

_EFFORT = 60


class Exchange(Struct, frozen=True, eq=False):
    reads: list[FieldUse]
    writes: dict[str, FieldUse]  # every field that the file can have
    file: str  # in words, if its name is not known


@once
def exchanges(program: Program) -> list[Exchange]:
    """The two name one file, or take its path from one place."""
    found = []
    for reader in (each for each in accesses(program) if each.mode == "reads" and not is_shipped(program, each.file)):
        same = accesses_of(program, reader.file)
        writers = [each for each in same if each.mode == "writes" and not _is_kept_apart(reader, each)]
        if not writers and (source := _path_source(program, reader)):
            writers = _writers_by_source(program, reader.file).get(source, [])
        if writes := _all_fields(program, writers):
            found.append(Exchange(fields(program, reader).uses, writes, reader.file or "the stored file"))
    return found


def _is_kept_apart(reader: Access, writer: Access) -> bool:
    """The reader keeps the file in its own folder, and a program elsewhere only uses the same name."""
    home = f"{dirname(reader.site.scope.path)}/"
    return (
        reader.file.startswith(home)
        and not writer.file.startswith(home)
        and not writer.site.scope.path.startswith(home)
    )


@once_each
def _writers_by_source(program: Program, file: str) -> dict[frozenset[object], list[Access]]:
    by_source: dict[frozenset[object], list[Access]] = {}
    for writer in (each for each in accesses(program) if each.mode == "writes" and each.file == file):
        by_source.setdefault(_path_source(program, writer), []).append(writer)
    return by_source


def _path_source(program: Program, access: Access) -> frozenset[object]:
    walk = upstream(program, access.path, calls=access.calls, derived=False, effort=_EFFORT)
    ends = walk.finish()
    return frozenset((end.value, end.keys) for end in ends) if walk.complete else frozenset()


def _all_fields(program: Program, writers: list[Access]) -> dict[str, FieldUse]:
    if not all(fields(program, each).closed for each in writers):
        return {}
    found = [fields(program, each) for each in writers]
    return {use.field: use for each in found for use in (*each.defaults, *each.uses)}


def is_shipped(program: Program, file: str) -> bool:
    return HOLE not in basename(file) and any(
        same_file(file, path) for path in _shipped_by_name(program).get(basename(file), ())
    )


@once
def _shipped_by_name(program: Program) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for path in program.snapshot.paths:
        by_name.setdefault(basename(path), []).append(path)
    return by_name
