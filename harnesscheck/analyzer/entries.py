"""Entry points, and the scripts and programs that processes start."""

import posixpath
import re
import shlex
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import PurePosixPath

from harnesscheck.analyzer.flow.settings import flags
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.texts import HOLE, texts
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.types.errors import UnreadableError

_ROUTES = ("get", "post", "put", "patch", "delete", "route", "websocket")
_SCRIPT_TABLES = (("tool", "poetry", "scripts"), ("project", "scripts"))
_SCRIPT = re.compile(r"([\w-]+) *= *([\w.]+:\w+)")


@once
def entry_points(program: Program) -> list[Scope]:
    """Scripts, console commands and HTTP routes."""
    guarded = [scope for scope in program.scopes_with("const", "__main__") if scope.kind == "module"]
    parsing = [scope for scope in program.scopes_with("call", "parse_args") if scope.kind == "module"]
    mains = [module.top for module in program.modules if module.path.endswith("__main__.py")]
    commands = [flag.parameter.scope for flag in flags(program) if flag.parameter]
    served = [scope for scope in program.scopes if scope.decorators and scope.decorated("command", *_ROUTES)]
    return list(dict.fromkeys([*guarded, *parsing, *mains, *console_scripts(program).values(), *commands, *served]))


@once
def console_scripts(program: Program) -> dict[str, Scope]:
    """The function behind each command that a `pyproject.toml` or a `setup.py` installs."""
    found = {}
    for path in (path for path in program.snapshot.paths if path.endswith(("pyproject.toml", "setup.py"))):
        for command, reference in _declared_scripts(program, path):
            dotted, _, name = reference.partition(":")
            if module := _module_named(program, dotted, posixpath.dirname(path)):
                targets = (t for each in program.links.definitions(name, module) for t in program.links.denotes(each))
                found[command] = next((target for target in targets if isinstance(target, Scope)), module)
    return found


def _declared_scripts(program: Program, path: str) -> Iterator[tuple[str, str]]:
    if posixpath.basename(path) == "setup.py" and (setup := program.symbol(path)):
        entries = (_SCRIPT.fullmatch(str(each.const)) for each in setup.find("const"))
        yield from ((entry[1], entry[2]) for entry in entries if entry)
    for keys in _SCRIPT_TABLES if posixpath.basename(path) == "pyproject.toml" else ():
        # One that does not parse is usually a template.
        with suppress(UnreadableError, tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError):
            table = reduce(getitem, keys, tomllib.loads(program.snapshot.text(path)))
            yield from ((command, str(reference)) for command, reference in table.items())


def command_line(program: Program, process: Value) -> list[str]:
    """The words that a process is started with, with `*` for what is not known."""
    first = process.argument(0, "args", "cmd", "command")
    if first is None:
        return [HOLE]
    if process.name == "create_subprocess_exec" and first.op != "star":
        return [_word(program, each) for each in process.positional]
    for step in [*map(Step, first.alternatives()), *upstream(program, first, derived=False, effort=100)]:
        value = step.value.args[0].bare if step.value.op == "binary" else step.value
        is_line = value.op in ("list", "tuple") and value.args and not step.keys
        if is_line and not value.args[0].name.startswith("-"):  # options are what a line is extended with
            return [_word(program, each) for each in value.args]
    try:
        return shlex.split(texts(program, first)[0]) or [HOLE]
    except ValueError:
        return texts(program, first)[0].split() or [HOLE]


def started_script(program: Program, process: Value) -> Scope | None:
    """The first-party script or module that a process runs."""
    line, here = command_line(program, process), posixpath.dirname(process.scope.path)
    for before, word in zip(["", *line], line, strict=False):
        if before == "-m":
            return _module_named(program, f"{word}.__main__", here) or _module_named(program, word, here)
        if word.endswith(".py"):
            name = posixpath.normpath(word).rpartition("*/")[2].removeprefix("/")
            path = next((each for each in (posixpath.join(here, name), name) if each in program.snapshot), None)
            return program.symbol(path) if path else None
    return console_scripts(program).get(line[0])


def _word(program: Program, value: Value) -> str:
    if value.name == "executable" and program.links.library_name(value) == "sys.executable":
        return "python"
    return HOLE if value.op == "star" else texts(program, value)[0]


def _module_named(program: Program, dotted: str, folder: str) -> Scope | None:
    above = [folder, *map(str, PurePosixPath(folder).parents[:-1]), ""]
    roots = (root for each in above for root in (each, posixpath.join(each, "src")))
    modules = (program.links.module_at(posixpath.join(root, *dotted.split("."))) for root in roots)
    return next(filter(None, modules), None)
