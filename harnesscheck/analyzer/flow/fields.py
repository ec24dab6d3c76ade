"""The fields and columns of stored files: who writes each, and who reads it."""

import posixpath
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer import libraries
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.files import Access, Mode, accesses, written
from harnesscheck.analyzer.flow.steps import ANY, Calls, Keys, Step, insertion
from harnesscheck.analyzer.flow.texts import same_file, texts
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.words import mentions

_DELIMITERS = {".tsv": "\t", ".csv": ","}
_READ_EFFORT = 3000


class FieldUse(Struct, frozen=True, eq=False):
    access: Access
    field: str
    value: Value  # the lookup that reads it, or what is put in it
    calls: Calls  # the context of `value`
    put: Value | None = None  # for a write, the dictionary, store or call that puts it there

    @property
    def id(self) -> str:
        return f"{self.access.file}#{self.field}"


def field_of(keys: Keys) -> str:
    """The top-level field of a document, or of each of its rows."""
    return next((key for key in keys[:3] if key != ANY and not key.isdigit()), "")


@once_each
def accesses_of(program: Program, file: str) -> list[Access]:
    """Every access that may be to the same file."""
    return [each for each in _by_name(program).get(posixpath.basename(file), ()) if same_file(file, each.file)]


def is_config(program: Program, file: str) -> bool:
    """A file of settings that the user writes, as opposed to state or data."""
    named_so = file.endswith(libraries.CONFIG_SUFFIXES) or mentions(posixpath.basename(file), CONFIG)
    return named_so and all(each.mode == "reads" for each in accesses_of(program, file))


@once
def _by_name(program: Program) -> dict[str, list[Access]]:
    by_name: dict[str, list[Access]] = {}
    for access in accesses(program):
        if access.file:
            by_name.setdefault(posixpath.basename(access.file), []).append(access)
    return by_name


class Fields(Struct, frozen=True):
    uses: list[FieldUse]
    closed: bool  # there are no others: nothing is computed, unresolved or handed to a library whole
    defaults: tuple[FieldUse, ...] = ()  # what a loader gives in place of a missing file, and may be saved later


@once_each
def fields(program: Program, access: Access) -> Fields:
    return _fields_read(program, access) if access.mode == "reads" else _fields_written(program, access)


def field_uses(program: Program, file: str, mode: Mode) -> list[FieldUse]:
    """Every read, or every write, of any field of the file."""
    return [use for each in accesses_of(program, file) if each.mode == mode for use in fields(program, each).uses]


def _fields_read(program: Program, access: Access) -> Fields:
    uses, closed = {}, True
    walk = downstream(program, access.call, calls=access.calls, stop=_has_arrived, effort=_READ_EFFORT)
    for step in walk:
        value = step.value
        if not step.exact:
            if value.op == "compare" and value.name in ("in", "not in") and value.args[0].op == "const":
                uses[value] = FieldUse(access, value.args[0].name, value, step.calls)
            closed &= value.op in ("compare", "not", "choice", "and") or value.name in ("isinstance", "len")
        elif field := field_of(step.taken):
            uses[value] = FieldUse(access, field, value, step.calls)
        elif value.lookup and step.taken[-1:] == (ANY,) and value.args[-1].bare.op != "const":
            closed = False
    return Fields(list(uses.values()), closed and walk.complete)


def _has_arrived(step: Step) -> bool:
    return not step.exact or bool(field_of(step.taken)) or len(step.taken) > 2


def _fields_written(program: Program, access: Access) -> Fields:
    uses: list[FieldUse] = []
    writes = written(program, access.call)
    closed = bool(writes)
    for call, data in writes:
        if cells := _cells(program, access, data):
            columns = _columns(program, access.file)
            uses += [
                FieldUse(access, name, each, access.calls, call)
                for name, cell in zip(columns, cells, strict=False)
                for each in cell
            ]
            closed &= len(columns) == len(cells)
            continue
        content, keys = _serialised(data)
        rows = (ANY,) if call.name in ("writerows", "writelines") else keys
        entries, whole = entries_of(program, content, access.calls, rows)
        uses += [FieldUse(access, name, step.value, step.calls, step.trail()[-2].value) for name, step in entries]
        closed &= whole
    defaults = tuple(use for use in uses if _is_default(program, use))
    return Fields([use for use in uses if use not in defaults], closed, defaults)


def _is_default(program: Program, write: FieldUse) -> bool:
    """In a literal that the file's loader returns instead of what it reads."""
    put, access = write.put, write.access
    if not put or put.op != "dict" or put.scope is access.site.scope:
        return False
    loads = (each for each in accesses_of(program, access.file) if each.mode == "reads")
    is_returned = any(put in end.args[0].alternatives() for end in put.scope.returns)
    is_fixed = all(each.op in ("const", "name", "list", "dict") for each in put.args)
    return is_returned and is_fixed and any(put.scope in (each.site.scope, each.call.scope) for each in loads)


def _serialised(data: Value) -> tuple[Value, Keys]:
    """`row` in `json.dumps(row) + "\\n"`, or each of `lines` in `"\\n".join(lines)`."""
    text = data.bare
    parts = [each for each in text.args if each.op != "const"]
    if len(parts) == 1 and text.op in ("binary", "template"):
        return _serialised(parts[0])
    return (parts[0], (ANY,)) if len(parts) == 1 and (text.op, text.name) == ("call", "join") else (data, ())


def entries_of(
    program: Program, value: Value, calls: Calls = (), keys: Keys = ()
) -> tuple[list[tuple[str, Step]], bool]:
    """The keys that a dictionary or record is given, each with its value, and whether that is all of them."""
    entries: list[tuple[str, Step]] = []
    starts, whole, seen = [Step(value, keys, calls)], True, {value}
    for start in starts:
        walk = upstream(program, start.value, keys=start.keys, calls=start.calls, derived=False, effort=200)
        for step in walk:
            for name, item in _entries(program, step) if not step.keys else ():
                if name not in ("**", "[]"):
                    entries += [(name, step.to(item))] if name != ANY else []
                    whole &= name != ANY
                elif item not in seen and len(starts) < 12:
                    seen.add(item)
                    starts.append(step.to(item))
                else:
                    whole &= item in seen
        built = ("dict", "list", "comp", "const")
        whole &= walk.complete and all(
            (end.value.op == "list" and not end.value.args)
            or (not end.keys and (end.value.op in built or _is_record(program, end.value)))
            for end in walk.ends
        )
    return entries, whole


def _is_record(program: Program, value: Value) -> bool:
    if value.op != "call":
        return False
    link = program.links.callee(value)
    return link.callee.kind == "class" if link else value.name == "dict" and not value.positional


def _entries(program: Program, step: Step) -> Iterator[tuple[str, Value]]:
    """`**` marks another dictionary's entries, and `[]` one of a list's rows."""
    value = step.value
    if value.op == "dict":
        yield from ((label or ANY, item) for label, item in zip(value.labels, value.args, strict=True))
    elif value.op in ("list", "comp"):
        items = value.args[:1] if value.op == "comp" else value.args
        yield from ((ANY if item.op == "pair" else "[]", item) for item in items)
    elif value.op == "update" and value.args[1].name == "update" and value.args[1].receiver is value.args[0]:
        yield from (*value.args[1].keywords.items(), *(("**", each) for each in value.args[1].positional))
    elif value.op == "update" and (inserted := insertion(value.args[1])):
        change, (_, keys, item) = value.args[1], inserted
        is_row = change.op == "call" and change.name == "append" and keys == (ANY,)
        yield ("[]" if is_row else keys[0] if keys else "**"), item
    elif value.op == "call" and (link := program.links.callee(value)) and link.callee.kind == "class":
        given = program.links.arguments(link)
        yield from ((each.name, given.get(each.name, each)) for each in program.links.signature(link))
    elif value.op == "call" and value.name == "dict":
        yield from value.keywords.items()


def _cells(program: Program, access: Access, data: Value) -> list[list[Value]]:
    """The values in each cell of a delimited line or a row. Empty when the data is neither."""
    delimiter = _DELIMITERS.get(posixpath.splitext(access.file)[1])
    line = data.bare
    if delimiter and line.op == "binary" and line.name == "+":
        line = line.args[0].bare
    if delimiter and line.op == "call" and line.name == "join" and line.positional:
        line = line.args[1].bare
    if not delimiter or line.op not in ("const", "template", "list", "tuple"):
        return []
    if line.op in ("list", "tuple"):
        return [[item] for item in line.args]
    cells: list[list[Value]] = [[]]
    for piece in line.args or (line,):
        if piece.op != "const":
            cells[-1].append(piece)
            continue
        first, *others = str(piece.const).split(delimiter)
        cells[-1] += [piece] if first.strip() else []
        cells += [[piece] if text.strip() else [] for text in others]
    return cells


@once_each
def _columns(program: Program, file: str) -> list[str]:
    """From the header that some code writes."""
    delimiter = _DELIMITERS[posixpath.splitext(file)[1]]
    for access in accesses_of(program, file):
        for _, data in written(program, access.call) if access.mode == "writes" else ():
            row = upstream(program, data, derived=False, effort=10).finish()[:1]
            items = row[0].value.args if row and row[0].value.op in ("list", "tuple") else (data,)
            header = delimiter.join(texts(program, item, access.calls)[0] for item in items).strip()
            if ANY not in header and delimiter in header:
                return [name.strip() for name in header.split(delimiter)]
    return []
