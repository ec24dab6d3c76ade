"""Keys, paths and variables that a consumer asks for under one name, and its producer offers under another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from posixpath import basename, dirname, splitext

from harnesscheck.analyzer.effects import processes
from harnesscheck.analyzer.entries import command_line, started_script
from harnesscheck.analyzer.flow.fields import accesses_of, entries_of, fields
from harnesscheck.analyzer.flow.files import Access, accesses
from harnesscheck.analyzer.flow.settings import flags, variable_uses
from harnesscheck.analyzer.flow.texts import HOLE, same_file, texts
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.handoffs import is_near, is_respelling
from harnesscheck.types.findings import Evidence

_LITERALS = ("dict", "const")
_NEARBY = 40  # steps


@dataclass(frozen=True, eq=False)
class Mismatch:
    read: Value
    wanted: str
    offered: str
    offer: Evidence
    holder: str  # the file or dictionary that they are in; "" for a path, a flag or a variable


def stored_key_mismatches(program: Program) -> Iterator[Mismatch]:
    """A field that is read from a file which this code writes, and that no writer puts there."""
    for file in dict.fromkeys(each.file for each in accesses(program) if each.file and each.mode == "reads"):
        writers = [each for each in accesses_of(program, file) if each.mode == "writes"]
        is_ours = writers and HOLE not in basename(file) and not _is_shipped(program, file)
        if not is_ours or not all(fields(program, each).closed for each in writers):
            continue
        offers = {
            use.field: _entry(use.value, use.put)
            for each in writers
            for use in (*fields(program, each).uses, *fields(program, each).defaults)
        }
        for reader in (each for each in accesses_of(program, file) if each.mode == "reads" and each.file == file):
            uses = fields(program, reader).uses
            yield from _unmatched(program, [(use.field, use.value) for use in uses], offers, file)


def passed_key_mismatches(program: Program) -> Iterator[Mismatch]:
    """A key that is read from a dictionary which another function builds, and builds without it."""
    for scope in dict.fromkeys([*program.scopes_with("item"), *program.scopes_with("call", "get")]):
        for owner, reads in _keys_read(scope).items():
            # Most owners are settled by a short walk: they come from a file, a library or an unknown caller.
            if _is_handed_over(program, owner) and _is_built(program, owner):
                entries, whole = entries_of(program, owner)
                offers = {key: _entry(step.value, step.trail()[-2].value) for key, step in entries}
                yield from _unmatched(program, reads, offers, f"`{spell(owner)}`") if whole else ()


def _entry(item: Value, holder: Value | None) -> Value:
    """Where the key is typed. A variable's own line is where it was assigned."""
    return holder if holder and not holder.line <= item.line <= holder.end_line else item


def _is_built(program: Program, owner: Value) -> bool:
    walk = upstream(program, owner, derived=False, effort=_NEARBY)
    for _ in walk:
        if walk.ends and walk.ends[-1].value.op not in _LITERALS:
            return False
    return walk.complete and all(end.value.op in _LITERALS for end in walk.ends)


def _keys_read(scope: Scope) -> dict[Value, list[tuple[str, Value]]]:
    by_owner: dict[Value, list[tuple[str, Value]]] = {}
    for read in (*scope.find("item"), *scope.find("call", "get")):
        if (lookup := read.lookup) and lookup[1]:
            by_owner.setdefault(lookup[0], []).append((lookup[1], read))
    return by_owner


def _is_handed_over(program: Program, owner: Value) -> bool:
    source = owner.bare
    while source.op in ("element", "part"):
        source = source.args[0].bare
    return source.op == "param" or (source.op == "call" and bool(program.links.outgoing(source)))


def _unmatched(
    program: Program, reads: list[tuple[str, Value]], offers: dict[str, Value], holder: str
) -> Iterator[Mismatch]:
    """A consumer that asks for both names is allowing for either. One that subscripts is sure to fail."""
    asked = {key for key, _ in reads}
    for key, read in (each for each in reads if each[0] not in offers and each[1].op != "compare"):
        is_required = read.op == "item" and not read.when
        for twin in (each for each in offers if each not in asked):
            if stands_for(program, twin, key) or (is_required and is_near(twin, key)):
                yield Mismatch(read, key, twin, offers[twin].at(f"is given as `{twin}`"), holder)
                break


def stands_for(program: Program, offered: str, wanted: str) -> bool:
    """A name with a word more or less is another thing's name, if any code looks it up."""
    if not is_near(offered, wanted):
        return False
    uses = (user for text in program.find("const", offered) for user in text.users)
    return is_respelling(offered, wanted) or not any(use.op not in ("dict", "setitem") for use in uses)


def variable_mismatches(program: Program) -> Iterator[Mismatch]:
    """A variable that is set and never read, beside a respelling that is read and never set."""
    uses = variable_uses(program)
    written, read = ({use.name: use.value for use in uses if use.writes is writes} for writes in (True, False))
    for wanted in (name for name in read if name not in written):
        for offered in (name for name in written if name not in read and is_respelling(name, wanted)):
            yield Mismatch(read[wanted], wanted, offered, written[offered].at(f"sets `{offered}`"), "")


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
    """A file that nothing writes or ships, beside one that is written further down, or respelt and never read."""
    named = [each for each in accesses(program) if dirname(each.file).strip(HOLE) and HOLE not in basename(each.file)]
    for reader in (each for each in named if each.mode == "reads" and not _is_shipped(program, each.file)):
        writers = [each for each in accesses_of(program, reader.file) if each.mode == "writes"]
        if writers and all(_writes_below(program, each, reader.file) for each in writers):
            twins = writers
        else:
            twins = [] if writers else [each for each in named if _is_unread_twin(program, each, reader.file)]
        for twin in twins[:1]:
            yield Mismatch(reader.site, reader.file, twin.file, twin.site.at(f"writes {twin.file}"), "")


def _writes_below(program: Program, writer: Access, file: str) -> bool:
    """In a folder under the file's own. Code that also reads it there knows of both."""
    spellings = texts(program, writer.path, writer.calls)
    is_below = all(dirname(each.lstrip("/")).startswith(f"{dirname(file)}/") for each in spellings)
    readers = (each for each in accesses_of(program, file) if each.mode == "reads")
    return is_below and HOLE not in file and all(each.file == file for each in readers)


def _is_unread_twin(program: Program, writer: Access, file: str) -> bool:
    is_beside = dirname(writer.file) == dirname(file) and splitext(writer.file)[1][:5] == splitext(file)[1][:5]
    if not is_beside or not is_respelling(basename(writer.file), basename(file)):
        return False
    return all(each.mode == "writes" for each in accesses_of(program, writer.file))


def _is_shipped(program: Program, file: str) -> bool:
    shipped: Iterable[str] = _shipped_by_name(program).get(basename(file), ())
    return any(same_file(file, path) for path in shipped)


@once
def _shipped_by_name(program: Program) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for path in program.snapshot.paths:
        by_name.setdefault(basename(path), []).append(path)
    return by_name
