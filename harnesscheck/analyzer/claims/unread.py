"""The Python files that could not be read, and whether they could change an answer."""

import re
from collections.abc import Iterable

from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.types.errors import UnreadableError


def unread_python(program: Program) -> list[str]:
    own = (path for path in program.code.python_paths if path in program.unread)
    return [*own, *(each.path for each in program.snapshot.passed_over if each.path.endswith(".py"))]


def call_into_unread(program: Program, calls: Iterable[Value]) -> tuple[Value, str] | None:
    """A call with no link, and an unread file that may define something of its name."""
    unread = unread_python(program)
    for call in calls if unread else ():
        if not (program.links.outgoing(call) or program.links.library_name(call)):
            imported = program.links.definitions(call.name, call.scope)  # perhaps under another name
            names = {call.name, call.args[0].bare.name, *(each.bare.name for each in imported)}
            for path in unread:
                defined = _defined_in(program, path)
                if defined is None or names & defined:
                    return call, path
    return None


def is_imported(path: str, scopes: Iterable[Scope]) -> bool:
    """By name alone, since the file has no links."""
    name = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
    modules = {scope.module for scope in scopes}
    imports = (each for module in modules for scope in module.scopes for each in scope.find("import"))
    return any(name in (each.name, *each.labels[0].split(".")) for each in imports)


@once_each
def _defined_in(program: Program, path: str) -> set[str] | None:
    """From its text, since it does not parse. None when there is no text either."""
    try:
        return set(re.findall(r"(?:\b(?:def|class)\s+|^(?=\w+ *=))(\w+)", program.snapshot.text(path), re.MULTILINE))
    except UnreadableError:
        return None
