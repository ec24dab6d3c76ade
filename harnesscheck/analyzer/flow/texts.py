"""What a string or a path can be, as templates in which `*` stands for what is not known."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import chain, islice, pairwise, product, repeat, takewhile, zip_longest

from harnesscheck.analyzer.flow.settings import Flag, flags, flags_read
from harnesscheck.analyzer.flow.steps import ANY, Calls, Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.values import Value

HOLE = "*"
_MOST = 12
_MOST_FOLDERS = 5
_DEEPEST = 6
_EFFORT = 60
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\(?\w*\)?[.\d]*[sdrf]")
_OF_A_PATH = ("parent", "name", "stem")


def texts(program: Program, value: Value, calls: Calls = ()) -> list[str]:
    """Never empty. A bare `*` is given only when nothing better is known."""
    return _speller(program).texts(value, calls, 0)


def paths(program: Program, value: Value, calls: Calls = ()) -> list[str]:
    """The files that a path can name, as node ids. Empty when not even a part of the name is known."""
    spelt = (tidied(text).removesuffix(".tmp") for text in texts(program, value, calls))
    return [path for path in distinct_files(spelt) if is_telling(posixpath.basename(path))]


def tidied(path: str) -> str:
    return re.sub(r"(?<![^/])(\*/)+", "*/", posixpath.normpath(re.sub(r"\*+", HOLE, path))).lstrip("/")


def is_telling(text: str) -> bool:
    return bool(text.strip("*._-/ "))


def distinct_files(spellings: Iterable[str]) -> list[str]:
    """One id for each file among the spellings of one path."""
    groups = _by_name(_without_options([path for path in spellings if path.isprintable()])).values()
    return [_generalised(alike) for group in groups for alike in _by_folder(group)]


class Speller:
    """Spells the start of a text itself, and asks `parts` for what follows."""

    effort = _EFFORT

    def __init__(self, program: Program, parts: "Speller | None" = None) -> None:
        self.program, self.parts = program, parts or self
        self._known: dict[tuple[Value, Calls, int], list[str]] = {}

    def texts(self, value: Value, calls: Calls, depth: int) -> list[str]:
        return [text for text in self.possible(value, calls, depth) if text != HOLE] or [HOLE]

    def possible(self, value: Value, calls: Calls, depth: int) -> list[str]:
        """With a bare `*` last, if it can also be something that is not known."""
        if value.op == "const":
            return [str(value.const)] if isinstance(value.const, str | int) else [HOLE]
        if (value, calls, depth) not in self._known:
            walk = upstream(self.program, value, calls=calls, derived=False, stop=self.stops, effort=self.effort)
            ends = walk.finish() if depth < _DEEPEST else []
            given = [end for end in ends if end.value.op != "const" or end.value.const is not None][:_MOST]
            found = [[text for text in self.spelt(end, depth + 1) if text.strip(HOLE)] for end in given]
            is_open = not (found and all(found) and walk.complete)
            self._known[value, calls, depth] = _varied(chain(*found)) + [HOLE] * is_open
        return self._known[value, calls, depth]

    def stops(self, step: Step) -> bool:
        """At a path that is made from another, which the walk would take for a copy or a lookup."""
        value = step.value
        return not step.keys and (
            (value.op == "attr" and value.name in _OF_A_PATH and not value.args[0].is_self)
            or (value.op == "call" and value.name == "Path" and len(value.args) > 2)
            or (value.op == "item" and value.args[0].name == "parents")
        )

    def spelt(self, end: Step, depth: int) -> Iterable[str]:
        """What the value at which a walk ended can be."""
        if read := flags_read(self.program, end):
            given = (value for flag in read for value in (flag.default, *_passed_to(self.program, flag)) if value)
            return [text for value in given for text in self.texts(value, (), depth)]
        if end.keys:
            return self._listed(end, depth) if end.value.op == "call" else ()
        return self._composed(end.value, end.calls, depth)

    def _composed(self, value: Value, calls: Calls, depth: int) -> Iterable[str]:
        def each(operand: Value) -> list[str]:
            return self.texts(operand, calls, depth)

        def part(operand: Value) -> list[str]:
            return self.parts.texts(operand, calls, depth)

        match value.op, value.name:
            case "const", _:
                return each(value)
            case "name", "__file__":
                return [f"/{value.scope.path}"]
            case ("template", _) | ("binary", "+"):
                return self._joined("", value.args, calls, depth)
            case ("binary", "/") | ("call", "joinpath"):
                return self._as_path(value.args, calls, depth)
            case ("binary", "%") | ("call", "format"):
                return [_PLACEHOLDER.sub(HOLE, text) for text in each(value.args[0])]
            case "call", "join" | "Path" if len(value.positional) > 1:
                return self._as_path(value.positional, calls, depth)
            case "call", "join" if value.receiver and value.positional and value.args[1].bare.op in ("list", "tuple"):
                return self._joined(part(value.receiver)[0], value.args[1].bare.args, calls, depth)
            case ("attr", "parent") | ("call", "dirname"):
                return [posixpath.dirname(text) or HOLE for text in each(value.args[-1])]
            case "item", _ if (
                value.args[0].name == "parents" and value.args[0].args and type(value.args[1].const) is int
            ):
                return [text.rsplit("/", value.args[1].const + 1)[0] or "/" for text in each(value.args[0].args[0])]
            case "call", "replace" if len(value.args) == 3 and value.args[1].name.startswith("."):
                return [old.replace(value.args[1].name, part(value.args[2])[0]) for old in each(value.args[0])]
            case "call", "with_name" if value.positional:
                folders = (posixpath.dirname(old) or HOLE for old in each(value.args[0]))
                return [posixpath.join(folder, new) for folder in folders for new in part(value.args[1])]
            case "call", "with_suffix" if value.positional:
                suffix = part(value.args[1])[0]
                return [old if "tmp" in suffix else posixpath.splitext(old)[0] + suffix for old in each(value.args[0])]
        return ()

    def _joined(self, separator: str, operands: Sequence[Value], calls: Calls, depth: int) -> Iterable[str]:
        pieces = (
            [HOLE] if _counts(speller.possible(operand, calls, depth)) else speller.texts(operand, calls, depth)
            for speller, operand in zip(chain([self], repeat(self.parts)), operands, strict=False)
        )
        return map(separator.join, islice(product(*pieces), _MOST))

    def _as_path(self, operands: Sequence[Value], calls: Calls, depth: int) -> Iterable[str]:
        """A folder's name that is only sometimes known is a variable, and not the values that happen to show."""
        below = (_as_variable(self.parts.possible(operand, calls, depth)) for operand in operands[1:])
        parts = [self.texts(operands[0], calls, depth), *below]
        return (posixpath.join(*path) for path in islice(product(*parts), _MOST * _MOST))

    def _listed(self, end: Step, depth: int) -> Iterable[str]:
        """An entry of a folder, or a key of a dictionary."""
        call, calls = end.value, end.calls
        if end.keys == (ANY, "0") and call.name == "items":
            return self._keys(call.args[0], calls, depth)
        if end.keys != (ANY,):
            return ()
        if call.name == "iterdir":
            return [f"{folder}/{HOLE}" for folder in self.texts(call.args[0], calls, depth)]
        if call.name not in ("glob", "rglob", "iglob") or not call.positional:
            return ()
        if self.program.links.library_name(call).startswith("glob."):
            return self.texts(call.args[1], calls, depth)
        below = f"/{HOLE}/" if call.name == "rglob" else "/"
        folders, patterns = self.texts(call.args[0], calls, depth), self.parts.texts(call.args[1], calls, depth)
        return map(below.join, product(folders, patterns))

    def _keys(self, dictionary: Value, calls: Calls, depth: int) -> list[str]:
        keys: list[str] = []
        pending = [(dictionary, calls)]
        for value, context in islice(pending, _MOST):
            for step in upstream(self.program, value, calls=context, derived=False, effort=_EFFORT):
                source = step.value
                if source.op == "dict" and not step.keys:
                    keys += source.labels
                    pending += [(spread, step.calls) for spread in source.labelled("**")]
                elif source.op == "update" and source.args[1].op == "setitem" and not step.keys:
                    keys += self.texts(source.args[1].args[1], step.calls, depth)
        return keys


@once
def _speller(program: Program) -> Speller:
    return Speller(program)


def _varied(found: Iterable[str]) -> list[str]:
    """The first few, taking every file name once before any is taken twice."""
    by_name = _by_name(dict.fromkeys(found))
    for name, group in by_name.items():
        if len(group) > _MOST_FOLDERS:
            by_name[name] = [_generalised(each) for each in _by_folder(group)]
    return [text for row in zip_longest(*by_name.values()) for text in row if text is not None][:_MOST]


def _by_name(found: Iterable[str]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for path in found:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    return by_name


def _without_options(spellings: list[str]) -> list[str]:
    """`*-run.json` and `*-run-shard*.json` are one name with an optional part."""
    stems, suffixes = ({posixpath.splitext(path)[side] for path in spellings} for side in (0, 1))
    shared = posixpath.commonprefix(sorted(stems))
    is_template = len(stems) > 1 and len(suffixes) == 1 and HOLE in posixpath.basename(shared)
    if is_template and (shared in stems or len(stems) > 2) and posixpath.basename(shared).strip("*._- "):
        return [shared.rstrip("*_-") + HOLE + suffixes.pop()]
    return spellings


def _by_folder(spellings: list[str]) -> list[list[str]]:
    """`train/result.json` and `test/result.json` are two files. Past a few, the folder is a variable."""
    folders = _by_name(posixpath.dirname(path) for path in spellings)
    if len(folders) > _MOST_FOLDERS or any(HOLE in name for name in folders):
        return [spellings]
    return [[path for path in spellings if posixpath.dirname(path) in folder] for folder in folders.values()]


def _generalised(spellings: list[str]) -> str:
    """One id for a file whose folder varies: the parts that every spelling has, with holes between them."""
    shared = spellings[0].split("/")
    for other in (each.split("/") for each in spellings[1:]):
        changes = SequenceMatcher(None, shared[::-1], other[::-1], autojunk=False).get_opcodes()
        kept = (shared[::-1][start:end] if tag == "equal" else [HOLE] for tag, start, end, _, _ in changes)
        shared = list(chain(*kept))[::-1]
    return re.sub(r"(?<![^/])(\*/)+", "*/", "/".join(shared))


def same_file(first: str, second: str) -> bool:
    """Whether two ids can name one file. They must share a literal file name: `*.json` is too little to go on."""
    if first == second:
        return bool(posixpath.splitext(posixpath.basename(first))[0].strip("*._- ")) or first[0] != HOLE
    if posixpath.basename(first) != posixpath.basename(second) or not same_file(
        *[f"*/{posixpath.basename(first)}"] * 2
    ):
        return False
    pairs = zip(first.split("/")[::-1], second.split("/")[::-1], strict=False)
    known = takewhile(lambda pair: HOLE not in pair, pairs)  # a bare hole stands for any number of folders
    return all(one == other or HOLE in one + other for one, other in known)


def _counts(possible: list[str]) -> bool:
    """A counter is known only at its start."""
    return any(HOLE in text for text in possible) and all(not text.strip("*0123456789") for text in possible)


def _as_variable(names: list[str]) -> list[str]:
    files = [name for name in names if "." in name or "/" in name]
    return files or ([HOLE] if len(names) > 1 and any(HOLE in name for name in names) else names)


@once_each
def _passed_to(program: Program, flag: Flag) -> list[Value]:
    """What follows the flag in the command lines that the harness builds for its script."""
    spelling, script = flag.spellings[0], posixpath.basename(flag.declaration.scope.path).removesuffix(".py")
    is_unique = sum(spelling in other.spellings for other in flags(program)) == 1
    passed = []
    for typed in program.find("const", spelling) if spelling.startswith("--") else ():
        named = (word for each in typed.scope.find("const") for word in re.split(r"[./]", each.name))
        if is_unique or script in named:
            lines = (user.args for user in typed.users if user.op in ("list", "tuple"))
            passed += [after for line in lines for before, after in pairwise(line) if before is typed]
    return passed
