"""The keys of a shipped configuration file that its loader never asks for."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.steps import ANY, Keys, Step
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.roles.shipped_settings import settings_files
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import shapes_results
from harnesscheck.sources.yaml_keys import Key, keys_shown
from harnesscheck.types.errors import UnreadableError

_EFFORT = 3000
_OTHER_READERS = (".sh", ".bash", "Makefile", ".j2", ".jinja", ".jinja2", ".js", ".ts", ".ipynb")


class UnreadKey(NamedTuple):
    path: str
    key: Key
    beside: list[Value]  # where the keys next to it are read


def unread_keys(program: Program) -> Iterator[UnreadKey]:
    for load in program.find("call", "safe_load", "full_load", "load"):
        if program.links.library_name(load).startswith(("yaml.", "ruamel.yaml.")) and _with_strangers(program):
            reads, whole = _uses(program, load)
            asked = {keys[0] for keys in reads}
            for path, names in _with_strangers(program).items():
                if len(asked & settings_files(program)[path]) > 1 or load.scope.module.find("const", path):
                    yield from _unasked(program, path, names, reads, whole)


@once
def _with_strangers(program: Program) -> dict[str, set[str]]:
    """The keys of each file that promise an effect on results, and that no Python has as a name of any kind."""
    known = [program.names(op) for op in ("const", "attr", "param", "bind", "label")]
    strangers = {
        path: {name for name in names if shapes_results(name) and not any(name in each for each in known)}
        for path, names in settings_files(program).items()
    }
    return {path: names for path, names in strangers.items() if names}


def _uses(program: Program, load: Value) -> tuple[dict[Keys, Value], set[Keys]]:
    """The keys that are looked up, and the sections that are used whole."""
    reads: dict[Keys, Value] = {}
    whole: set[Keys] = set()
    walk = downstream(program, load, stop=lambda step: not step.exact or ANY in step.taken, effort=_EFFORT)
    for step in walk:
        before = step.previous.taken if step.previous else ()
        if _takes_whole(step):
            whole.add(before)
        elif step.exact and step.taken != before:
            reads.setdefault(step.taken, step.value)
    return reads, whole if walk.complete else {()}


def _takes_whole(step: Step) -> bool:
    value = step.value
    if step.exact:
        return ANY in step.taken or (value.op == "call" and value.name.startswith(("dump", "safe_dump")))
    return not (value.op in ("compare", "not", "choice", "and") or value.name == "isinstance" or is_logging(value))


def _unasked(
    program: Program, path: str, names: set[str], reads: dict[Keys, Value], whole: set[Keys]
) -> Iterator[UnreadKey]:
    text = program.snapshot.text(path)
    try:
        lines = text.splitlines()
        keys = [key for key in keys_shown(text) if not lines[key.line - 1].lstrip().startswith("#")]
    except UnreadableError:
        return  # a template, usually
    for key in (each for each in keys if each.path[-1] in names):
        section, name = key.path[:-1], key.path[-1]
        siblings = [each.path for each in keys if each.path[:-1] == section]
        beside = [reads[each] for each in siblings if each in reads]
        is_loaders = len(beside) * 2 >= len(siblings)
        is_taken = any(section[:depth] in whole for depth in range(len(section) + 1))
        is_anchor = "&" in lines[key.line - 1] or f"{name}}}" in text
        if is_loaders and not (is_taken or is_anchor or _is_read_elsewhere(program, name)):
            yield UnreadKey(path, key, beside)


def _is_read_elsewhere(program: Program, name: str) -> bool:
    scripts = (path for path in program.snapshot.paths if path.endswith(_OTHER_READERS))
    try:
        return any(name.encode() in program.snapshot.read(path) for path in scripts)
    except UnreadableError:
        return True
