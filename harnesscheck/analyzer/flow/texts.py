"""What a string or a path can be, as templates in which `*` stands for what is not known."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import islice, product, takewhile

from harnesscheck.analyzer.flow.settings import flags_read
from harnesscheck.analyzer.flow.steps import ANY, Calls, Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value

HOLE = "*"
_MOST = 6
_DEEPEST = 6
_EFFORT = 60
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\(?\w*\)?[.\d]*[sdrf]")
_OF_A_PATH = ("parent", "name", "stem")


def texts(program: Program, value: Value, calls: Calls = (), depth: int = 0) -> list[str]:
    """Never empty. A bare `*` is given only when nothing better is known."""
    if value.op == "const":
        return [str(value.const)] if isinstance(value.const, str | int) else [HOLE]
    known: dict[tuple[Value, Calls, int], list[str]] = program.answers.setdefault(texts, {})
    if (value, calls, depth) not in known:
        ends = []
        if depth < _DEEPEST:
            ends = upstream(program, value, calls=calls, derived=False, stop=_is_composed, effort=_EFFORT).finish()
        found = dict.fromkeys(text for end in ends[: 2 * _MOST] for text in _of(program, end, depth + 1))
        known[value, calls, depth] = [text for text in found if text.strip(HOLE)][:_MOST] or [HOLE]
    return known[value, calls, depth]


def paths(program: Program, value: Value, calls: Calls = ()) -> list[str]:
    """The files that a path can name, as node ids. Empty when not even a part of the name is known."""
    tidy = (
        posixpath.normpath(re.sub(r"\*+", HOLE, text)).removesuffix(".tmp") for text in texts(program, value, calls)
    )
    named = (re.sub(r"^(\*/)+", "*/", path).lstrip("/") for path in tidy if path.isprintable())
    by_name: dict[str, list[str]] = {}
    for path in named:
        by_name.setdefault(posixpath.basename(path), []).append(path)
    return [_generalised(group) for name, group in by_name.items() if name.strip("*._- ")]


def _generalised(spellings: list[str]) -> str:
    """One id for a file whose folder varies: what the spellings share at each end."""
    parts = [path.split("/") for path in spellings]
    start = [each[0] for each in takewhile(lambda each: len(set(each)) == 1, zip(*parts, strict=False))]
    if all(each == start for each in parts):
        return spellings[0]
    rest = [each[len(start) :][::-1] for each in parts]
    end = [each[0] for each in takewhile(lambda each: len(set(each)) == 1, zip(*rest, strict=False))]
    return re.sub(r"(\*/)+", "*/", "/".join([*start, HOLE, *reversed(end)]))


def same_file(first: str, second: str) -> bool:
    """Whether two ids can name one file. They must share a literal file name: `*.json` is too little to go on."""
    if first == second:
        return bool(posixpath.splitext(posixpath.basename(first))[0].strip("*._- ")) or first[0] != HOLE
    if posixpath.basename(first) != posixpath.basename(second) or not same_file(
        *[f"*/{posixpath.basename(first)}"] * 2
    ):
        return False
    if first.partition("/")[0] == second.partition("/")[0] != HOLE and first.count("/") != second.count("/"):
        return fnmatchcase(first, second) or fnmatchcase(second, first)  # they start from one folder
    pairs = zip(first.split("/")[::-1], second.split("/")[::-1], strict=False)
    known = takewhile(lambda pair: HOLE not in pair, pairs)  # a bare hole stands for any number of folders
    return all(one == other or HOLE in one + other for one, other in known)


def _is_composed(step: Step) -> bool:
    value = step.value
    if step.keys:
        return False
    return (
        (value.op == "attr" and value.name in _OF_A_PATH and not value.args[0].is_self)
        or (value.op == "call" and value.name == "Path" and len(value.args) > 2)
        or (value.op == "item" and value.args[0].name == "parents")
    )


def _of(program: Program, end: Step, depth: int) -> Iterable[str]:
    value = end.value

    def each(operand: Value) -> list[str]:
        return texts(program, operand, end.calls, depth)

    def joined(separator: str, operands: Iterable[Value]) -> Iterable[str]:
        return map(separator.join, islice(product(*map(each, operands)), _MOST))

    if flags := flags_read(program, end):
        return [text for flag in flags if flag.default for text in texts(program, flag.default, (), depth)]
    if end.keys == (ANY,) and value.op == "call" and value.name in ("glob", "rglob", "iglob") and value.positional:
        is_module = program.links.library_name(value).startswith("glob.")
        return each(value.args[1]) if is_module else joined("/", value.args[:2])
    if end.keys:
        return ()
    match value.op, value.name:
        case "const", _:
            return each(value)
        case "name", "__file__":
            return [f"/{value.scope.path}"]
        case ("template", _) | ("binary", "+"):
            return joined("", value.args)
        case ("binary", "/") | ("call", "joinpath"):
            return joined("/", value.args)
        case ("binary", "%") | ("call", "format"):
            return [_PLACEHOLDER.sub(HOLE, text) for text in each(value.args[0])]
        case "call", "join" | "Path" if len(value.positional) > 1:
            return joined("/", value.positional)
        case "call", "join" if value.receiver and value.positional and value.args[1].bare.op in ("list", "tuple"):
            return joined(each(value.receiver)[0], value.args[1].bare.args)
        case ("attr", "parent") | ("call", "dirname"):
            return [posixpath.dirname(text) or HOLE for text in each(value.args[-1])]
        case "item", _ if value.args[0].name == "parents" and value.args[0].args and type(value.args[1].const) is int:
            above = [text.rsplit("/", value.args[1].const + 1)[0] for text in each(value.args[0].args[0])]
            return [text or "/" for text in above]
        case "call", "with_name" if value.positional:
            return [
                f"{posixpath.dirname(old) or HOLE}/{new}" for old in each(value.args[0]) for new in each(value.args[1])
            ]
        case "call", "with_suffix" if value.positional:
            suffix = each(value.args[1])[0]
            return [text if "tmp" in suffix else posixpath.splitext(text)[0] + suffix for text in each(value.args[0])]
    return ()
