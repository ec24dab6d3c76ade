"""Which writes a read of a file gets its content from."""

from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename, dirname

from harnesscheck.analyzer.flow.fields import FieldUse, accesses_of, fields
from harnesscheck.analyzer.flow.files import Access, accesses
from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.flow.texts import HOLE, same_file
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Scope, Value

_EFFORT = 60


@dataclass(frozen=True, eq=False)
class Exchange:
    reads: list[tuple[str, Value]]
    writes: dict[str, FieldUse]  # every field that the file can have
    file: str  # in words, if its name is not known
    certain: bool  # the path links them, and not only the fields that they share


@once
def exchanges(program: Program) -> list[Exchange]:
    return [*_by_path(program), *_by_shape(program)]


def _by_path(program: Program) -> Iterator[Exchange]:
    """The two name one file, or take its path from one place."""
    for reader in (each for each in accesses(program) if each.mode == "reads" and not is_shipped(program, each.file)):
        same = accesses_of(program, reader.file)
        writers = [each for each in same if each.mode == "writes" and not _is_kept_apart(reader, each)]
        if not writers and (source := _path_source(program, reader)):
            writers = _writers_by_source(program, reader.file).get(source, [])
        if writes := _all_fields(program, writers):
            reads = [(use.field, use.value) for use in fields(program, reader).uses]
            yield Exchange(reads, writes, reader.file or "the stored file", True)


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


def _by_shape(program: Program) -> Iterator[Exchange]:
    """The user hands the path over. Most of the fields that are read are those of one written record."""
    sites = {(each.site, each.call): each for each in accesses(program) if each.mode == "writes"}
    records = [(each, _all_fields(program, [each])) for each in sites.values()]
    records = [each for each in records if each[1]]
    for owner, reads in keyed_reads(program).items() if records else ():
        asked = {key for key, _ in reads}
        shared = [(len(asked & writes.keys()), writer, writes) for writer, writes in records if len(asked) > 1]
        most, writer, writes = max(shared, key=lambda each: each[0], default=(0, None, {}))
        if writer and most * 2 >= len(asked) and (most > 1 or writer.site.scope.module is owner.scope.module):
            found = origins(program, owner, derived=False, effort=_EFFORT)
            if any(each.kind == "stored" for each in found) and not any(each.source or each.key for each in found):
                yield Exchange(reads, writes, "the stored file", False)


@once
def keyed_reads(program: Program) -> dict[Value, list[tuple[str, Value]]]:
    """Each dictionary that is read by a literal key, with those keys and reads."""
    by_owner: dict[Value, list[tuple[str, Value]]] = {}
    scopes: list[Scope] = [*program.scopes_with("item"), *program.scopes_with("call", "get")]
    for scope in dict.fromkeys(scopes):
        for read in (*scope.find("item"), *scope.find("call", "get")):
            if (lookup := read.lookup) and lookup[1]:
                by_owner.setdefault(lookup[0], []).append((lookup[1], read))
    return by_owner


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
