"""Paths as the graph spells them. One with no name of its own is named for where it comes from: `<--frontier>`."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import pairwise

from harnesscheck.analyzer import libraries
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.settings import Flag, flags, flags_read, variable_read
from harnesscheck.analyzer.flow.steps import ANY, Calls, Step
from harnesscheck.analyzer.flow.texts import HOLE, Speller, distinct_files, is_telling, paths, tidied
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Scope, Value

# Look-alikes that path operations leave alone, for a source's name and for the root of an absolute path.
_ACTIVE, _INERT = "/.*", "\u2215\u2024\u2217"
_HIDE, _SHOW = str.maketrans(_ACTIVE, _INERT), str.maketrans(_INERT, _ACTIVE)
_SOURCE = re.compile(r"^<[^/]*>")
_SPLITS = ("split", "rsplit", "partition", "rpartition")
_MOST_ROWS = 3  # a name taken from a longer table of records is a variable


def spellings(program: Program, path: Value, calls: Calls, below: str = "") -> list[str]:
    """The files that a path can name, with `below` added to it. Empty when nothing at all is known."""
    spelt = [_tidied(text + below) for text in _roots(program).texts(path, calls, 0)]
    # A setting and its default are one file.
    has_default = any(_has_a_name(each) and not _SOURCE.match(each) for each in spelt)
    kept = [each for each in spelt if not (has_default and _SOURCE.fullmatch(each))]
    named = [_without_needless_source(each) for each in kept if is_telling(each)]
    general = (each for each in named if not any(_is_a_case_of(each, other) for other in named))
    return [each.translate(_SHOW) for each in distinct_files(general) if is_telling(each)]


def _tidied(path: str) -> str:
    path = re.sub(r"\*([-_]*\*)+", HOLE, tidied(path))
    return re.sub(r"(?<!\*)\.tmp$", "", re.sub(r"(/\*)+$", "/*", path))


def _has_a_name(path: str) -> bool:
    """More than a source and an extension."""
    return is_telling(re.sub(r"(?<=\*)\.\w+$", "", _SOURCE.sub(HOLE, path)))


def _without_needless_source(path: str) -> str:
    """One script's `<--out>/scores.json` is another's `<--run>/scores.json`."""
    return tidied(_SOURCE.sub(HOLE, path)) if _has_a_name(path) else path


def _is_a_case_of(path: str, general: str) -> bool:
    return HOLE in posixpath.basename(path) and fits(path, general) and not fits(general, path)


def fits(path: str, general: str) -> bool:
    """Whether the general one differs only in leaving more of some names open: `runs/b-*/*.json`, `runs/*/*.json`."""
    is_alike = path.count("/") == general.count("/") and posixpath.splitext(path)[1] == posixpath.splitext(general)[1]
    return is_alike and _has_a_name(general) and fnmatchcase(path, general)


@once
def _roots(program: Program) -> Speller:
    return _Roots(program, _Parts(program))


class _Parts(Speller):
    """What follows a path's start. A word that is only a default does not stand for the value."""

    def possible(self, value: Value, calls: Calls, depth: int) -> list[str]:
        found = super().possible(value, calls, depth)
        return [HOLE] if value.bare.op == "attr" and len(found) > _MOST_ROWS and all(map(_is_a_word, found)) else found

    def spelt(self, end: Step, depth: int) -> Iterable[str]:
        value = end.value
        if not end.keys and (value.op, value.name) in (("attr", "name"), ("call", "basename")):
            whole = self.texts(value.args[-1], end.calls, depth)
            return [posixpath.basename(text) for text in whole if not _is_a_word(text)]
        is_default = flags_read(self.program, end) or _is_a_fallback(self.program, end)
        return [text for text in super().spelt(end, depth) if not (is_default and _is_a_word(text))]


class _Roots(Speller):
    """A path's start."""

    effort = 200

    def possible(self, value: Value, calls: Calls, depth: int) -> list[str]:
        if value.op == "const" and value.name.startswith("/"):
            return [f"/{'/'.translate(_HIDE)}{value.name[1:]}"]
        return (
            [HOLE] if isinstance(value.const, bool) and value.op == "const" else super().possible(value, calls, depth)
        )

    def stops(self, step: Step) -> bool:
        is_given = not step.keys and _has_no_caller(self.program, step.value)
        return is_given or bool(variable_read(self.program, step)) or super().stops(step)

    def spelt(self, end: Step, depth: int) -> Iterable[str]:
        value = end.value
        if not end.keys and (value.op, value.name) == ("attr", "name"):  # of an open temporary file
            made = upstream(self.program, value.args[0], calls=end.calls, derived=False, effort=self.effort).finish()
            return [text for each in made for text in self._temporary(each, depth)]
        if value.op == "call" and value.name == "home" and not end.keys:
            return ["~"]
        if value.op == "call" and value.name == "as_uri":
            return self.texts(value.args[0], end.calls, depth)
        if value.op == "call" and value.name == "walk" and end.keys == (ANY, "0"):
            top = value.argument(0, "top") or value.args[0]
            return [f"{folder}/{HOLE}" for folder in self.texts(top, end.calls, depth)]
        if value.receiver and value.name in _SPLITS and end.keys:  # `--source FILE:NAME`
            return [text for text in self.texts(value.receiver, end.calls, depth) if _SOURCE.fullmatch(text)]
        found = [*super().spelt(end, depth), *self._temporary(end, depth)]
        found += self.texts(value.default, end.calls, depth) if value.default and not end.keys else []
        return [text for text in found if is_telling(text) or text in (".", "/", "..")] or [
            _source(each) for each in _sources(self.program, end)
        ]

    def _temporary(self, end: Step, depth: int) -> list[str]:
        call = end.value
        if call.op != "call" or self.program.links.library_name(call) not in libraries.TEMPORARIES:
            return []
        given = call.keywords
        prefix, suffix = (
            self.parts.texts(given[key], end.calls, depth)[0] if key in given else "" for key in ("prefix", "suffix")
        )
        if not is_telling(prefix) or _is_a_fallback(self.program, end):
            return [_source(f"temporary in {_function(self.program, call.scope)}") + suffix]
        folders = self.texts(given["dir"], end.calls, depth) if "dir" in given else [HOLE]
        return [posixpath.join(folder, prefix + HOLE + suffix) for folder in folders]


def _source(name: str) -> str:
    return f"<{name.translate(_HIDE)}>"


def _sources(program: Program, end: Step) -> list[str]:
    """The flag, variable, stored key or parameter at which a walk ended."""
    value, keys = end.value, [key for key in end.keys if key != ANY and not key.isdigit()]
    if read := flags_read(program, end) or _dispatched(program, end):
        # Subcommands may spell one destination in several ways.
        return [_flag(program, min(read, key=lambda flag: flag.spellings[0]))]
    if (variable := variable_read(program, end)) not in ("", ANY):
        return [f"${variable}"]
    if value.op == "call" and value.name == "getoption" and value.positional and value.args[1].op == "const":
        return [value.args[1].name]
    if value.op == "import" and "argv" in (value.name, *keys):
        position = "".join(f"[{key}]" for key in end.keys if key.isdigit())
        return [f"{value.scope.path} argv{position}"]
    if _has_no_caller(program, value):
        return [f"{_function(program, value.scope)}: {'.'.join([value.name, *keys])}"]
    if keys and value.is_self and value.scope.owner:
        return [f"{_function(program, value.scope.owner)}: {'.'.join(keys)}"]
    stored = [path for mode, path in touches(program, value) if mode == "reads" and keys]
    holders = (file for path in stored for file in paths(program, path, end.calls) or [_function(program, value.scope)])
    return [f"{holder}: {'.'.join(keys)}" for holder in holders]


def _dispatched(program: Program, end: Step) -> list[Flag]:
    """A subcommand's function gets its `args` through `set_defaults`, which shows no caller."""
    if end.value.name != "args" or not end.keys or not _has_no_caller(program, end.value):
        return []
    return [
        each
        for each in flags(program)
        if each.dest == end.keys[0] and each.declaration.scope.module is end.value.scope.module
    ]


def _is_a_fallback(program: Program, end: Step) -> bool:
    """After an `or`, or the default of a lookup or of a parameter that no caller fills."""
    return any(
        (value.op == "or" and onward is value.args[-1])
        or (value.default is onward and (value.op == "call" or _has_no_caller(program, value)))
        for value, onward in pairwise(step.value for step in end.trail())
    )


def _has_no_caller(program: Program, value: Value) -> bool:
    return value.op == "param" and not value.is_self and not program.links.incoming(value.scope)


def _is_a_word(text: str) -> bool:
    return "." not in text and "/" not in text


def _flag(program: Program, flag: Flag) -> str:
    """With its script, unless it is an option that no other script has."""
    spelling, script = flag.spellings[0], flag.declaration.scope.path
    scripts = {other.declaration.scope.path for other in flags(program) if other.spellings[0] == spelling}
    return spelling if len(scripts) == 1 and spelling.startswith("-") else f"{script} {spelling}"


def _function(program: Program, scope: Scope) -> str:
    return scope.qualified_name if scope.parent and _namesakes(program)[scope.qualified_name] == 1 else scope.id


@once
def _namesakes(program: Program) -> Counter[str]:
    return Counter(scope.qualified_name for scope in program.scopes)
