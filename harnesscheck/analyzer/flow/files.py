"""Where files are read and written, and with what."""

from collections.abc import Iterator
from itertools import dropwhile
from typing import Literal

from msgspec import Struct

from harnesscheck.analyzer import libraries
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.steps import Calls
from harnesscheck.analyzer.flow.texts import HOLE, paths
from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Value

Mode = Literal["reads", "writes"]
_DEEPEST_WRAPPER = 3
_MOST_IMPLEMENTATIONS = 4
_GIVE_PATHS = ("", "pathlib", "argparse")
_MOVES = frozenset(name.rpartition(".")[2] for name in libraries.COPIERS | libraries.RENAMERS)
_SAVES = frozenset(name.rpartition(".")[2] for name in libraries.SAVERS)
_NAMES = frozenset(
    {"open", "load", *_SAVES, *libraries.PATH_METHODS, *libraries.TABLE_READERS, *libraries.TABLE_WRITERS, *_MOVES}
)


class Access(Struct, frozen=True, eq=False):
    """One call's reading or writing of one file. A helper such as `save(path, data)` has one for each caller."""

    mode: Mode
    file: str  # a node id, such as `state/suite.json` or `*/result.json`; "" when the name is unknown
    path: Value
    call: Value  # for a read, its result stands for the file's content
    calls: Calls  # the way down from the code that names the file to `call`

    @property
    def site(self) -> Value:
        """The call in the code that names the file."""
        return self.calls[0].call if self.calls else self.call


@once
def accesses(program: Program) -> list[Access]:
    return [
        access
        for call in program.find("call", *_NAMES)
        for mode, path in touches(program, call)
        for access in accesses_by(program, call, mode, path)
    ]


def accesses_by(program: Program, call: Value, mode: Mode, path: Value) -> list[Access]:
    return [
        Access(mode, file, path, call, _from_first_fork(program, calls))
        for calls in _contexts(program, path, ())
        for file in fitting(call, paths(program, path, calls)) or [""]
    ]


def _from_first_fork(program: Program, calls: Calls) -> Calls:
    """A function with one caller is no shared helper: the file is its own."""
    return tuple(dropwhile(lambda link: len(program.links.incoming(link.callee)) == 1, calls))


def fitting(call: Value, files: list[str]) -> list[str]:
    """Under `if name.endswith(".json")`, a name that ends otherwise is not opened."""
    tests = (each.test for each in call.conditions if each.kind == "if" and each.test)
    endings = (test.args[1] for test in tests if test.op == "call" and test.name == "endswith" and test.positional)
    suffixes = tuple(each.name for ending in endings for each in ending.args or (ending,) if each.op == "const")
    return [file for file in files if not suffixes or file.endswith((*suffixes, HOLE))]


def touches(program: Program, call: Value) -> list[tuple[Mode, Value]]:
    """What the call does to which path, if it is a library's file operation."""
    name = call.name
    if call.op != "call" or name not in _NAMES or program.links.outgoing(call):
        return []
    library, first, receiver = program.links.library_name(call), call.argument(0, "file", "src"), call.receiver
    found: list[tuple[Mode, Value | None]] = []
    first = first or call.argument(None, "path", "name", "filepath_or_buffer", "path_or_buf")
    if name == "open" and (library in libraries.OPENERS or not receiver):
        found = _opened(first, call.argument(1, "mode"))
    elif name == "open" and _opens_its_receiver(call, library):
        found = _opened(receiver, call.argument(0, "mode"))
    elif name in libraries.PATH_METHODS:
        found = [("reads" if libraries.PATH_METHODS[name] == "reads" else "writes", receiver)]
    elif name in libraries.TABLE_READERS or library in libraries.LOADERS:
        found = [("reads", first)]
    elif name in libraries.TABLE_WRITERS:
        found = [("writes", first)]
    elif library in libraries.SAVERS:
        found = [("writes", call.argument(libraries.SAVERS[library], "filename", "f"))]
    elif library in libraries.COPIERS:
        found = [("reads", first), ("writes", call.argument(1, "dst"))]
    elif library in libraries.RENAMERS or (
        name in ("replace", "rename") and len(call.args) == 2 and "pandas" not in library
    ):
        found = [("writes", call.args[-1])] if not call.labels else []
    return [(mode, path) for mode, path in found if path]


def _opens_its_receiver(call: Value, library: str) -> bool:
    """`x.open("w")` shows by its mode that `x` is a path, whichever library it came from."""
    if mode := call.argument(0, "mode"):
        given = [each.name for each in mode.alternatives() if each.op == "const"]
        if given and all(map(libraries.FILE_MODE.fullmatch, given)):
            return True
    is_bare = not call.positional or call.positional[0].op == "const"
    return is_bare and not call.argument(None, "file", "path", "name") and library.partition(".")[0] in _GIVE_PATHS


def _opened(path: Value | None, mode: Value | None) -> list[tuple[Mode, Value | None]]:
    letters = (
        "".join(each.name.partition(":")[0] for each in mode.alternatives() if each.op == "const") if mode else "r"
    )
    modes: list[Mode] = ["reads"] if "r" in letters or not letters else []
    return [(each, path) for each in ([*modes, "writes"] if set(letters) & set("wax+") else modes)]


def _contexts(program: Program, path: Value, calls: Calls) -> Iterator[Calls]:
    parameter = _naming_parameter(path)
    callers = program.links.incoming(parameter.scope) if parameter and len(calls) < _DEEPEST_WRAPPER else []
    # Thirty back ends of one interface would each repeat the files of all its callers.
    sites = [link for link in callers if link in program.links.outgoing(link.call)[:_MOST_IMPLEMENTATIONS]]
    for link in sites:
        argument = program.links.arguments(link).get(parameter.name) if parameter else None
        yield from _contexts(program, argument, (link, *calls)) if argument else [(link, *calls)]
    if not sites or len(sites) < len(callers):
        yield calls


def _naming_parameter(path: Value) -> Value | None:
    """The parameter that gives the path its last part."""
    pending, seen = path.alternatives(), set()
    while pending:
        value = pending.pop()
        if value.op == "param" and not value.is_self:
            return value
        inner = None
        if value.op == "call":
            inner = (
                value.args[-1]
                if value.name == "join"
                else value.receiver
                if value.name == "with_suffix"
                else kept(value)
            )
        elif value.op == "binary":
            inner = value.args[value.name == "/"]
        if inner and inner not in seen:
            seen.add(inner)
            pending += inner.alternatives()
    return None


@once_each
def written(program: Program, call: Value) -> list[tuple[Value, Value]]:
    """What goes into the file that a call opens or writes: each writing call, and its data."""
    if call.name in libraries.PATH_METHODS:
        return [(call, data) for data in call.args[1:2]]
    if call.name in _SAVES:
        return []
    if call.name in libraries.TABLE_WRITERS:
        return [(call, call.args[0])]
    if call.name in ("replace", "rename"):  # an atomic write: the data went to a temporary file just before
        return [(each, data) for each in call.scope.find("call") if each.index < call.index and (data := _data(each))]
    found, handles = [], [call]
    for handle in handles:
        for step in downstream(program, handle, derived=False, effort=40):
            for user in step.value.users if not (step.keys or step.taken) else ():
                if user.op == "call" and user.name in ("writer", "DictWriter") and user not in handles:
                    handles.append(user)
                elif user.op == "call" and (data := _data(user)) and data is not step.value:
                    found.append((user, data))
    return list(dict.fromkeys(found))


def _data(call: Value) -> Value | None:
    is_dump = call.name in ("dump", "safe_dump") and len(call.args) > 2
    is_write = call.name in ("write", "writelines", "writerow", "writerows", "write_text", "write_bytes")
    return call.argument(0) if is_dump or is_write or (call.name == "print" and "file" in call.labels) else None
