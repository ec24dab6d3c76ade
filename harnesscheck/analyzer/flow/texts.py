"""What a string or a path can be, as templates in which `*` stands for what is not known."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import chain, islice, pairwise, product, takewhile, zip_longest

from harnesscheck.analyzer.flow.settings import Flag, flags, flags_read
from harnesscheck.analyzer.flow.steps import ANY, Calls, Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.values import Value

HOLE = "*"
_MOST = 12
_MOST_FOLDERS = 5
_DEEPEST = 6
_EFFORT = 60
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\(?\w*\)?[.\d]*[sdrf]")
_OF_A_PATH = ("parent", "name", "stem")


def texts(program: Program, value: Value, calls: Calls = (), depth: int = 0) -> list[str]:
    """Never empty. A bare `*` is given only when nothing better is known."""
    return [text for text in _possible(program, value, calls, depth) if text != HOLE] or [HOLE]


def _possible(program: Program, value: Value, calls: Calls, depth: int) -> list[str]:
    """With a bare `*` last, if it can also be something that is not known."""
    if value.op == "const":
        return [str(value.const)] if isinstance(value.const, str | int) else [HOLE]
    known: dict[tuple[Value, Calls, int], list[str]] = program.answers.setdefault(texts, {})
    if (value, calls, depth) not in known:
        walk = upstream(program, value, calls=calls, derived=False, stop=_is_composed, effort=_EFFORT)
        ends = walk.finish() if depth < _DEEPEST else []
        given = [end for end in ends if end.value.op != "const" or end.value.const is not None][:_MOST]
        found = [[text for text in _of(program, end, depth + 1) if text.strip(HOLE)] for end in given]
        is_open = not (found and all(found) and walk.complete)
        known[value, calls, depth] = _varied(chain(*found)) + [HOLE] * is_open
    return known[value, calls, depth]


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


def paths(program: Program, value: Value, calls: Calls = ()) -> list[str]:
    """The files that a path can name, as node ids. Empty when not even a part of the name is known."""
    tidy = (
        posixpath.normpath(re.sub(r"\*+", HOLE, text)).removesuffix(".tmp") for text in texts(program, value, calls)
    )
    named = (re.sub(r"(?<![^/])(\*/)+", "*/", path).lstrip("/") for path in tidy if path.isprintable())
    groups = (group for name, group in _by_name(_without_options(list(named))).items() if name.strip("*._- "))
    return [_generalised(spellings) for group in groups for spellings in _by_folder(group)]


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
        pieces = ([HOLE] if _counts(_possible(program, one, end.calls, depth)) else each(one) for one in operands)
        return map(separator.join, islice(product(*pieces), _MOST))

    def as_path(operands: Sequence[Value]) -> Iterable[str]:
        """A folder's name that is only sometimes known is a variable, and not the values that happen to show."""
        below = (_as_variable(_possible(program, operand, end.calls, depth)) for operand in operands[1:])
        parts = [each(operands[0]), *below]
        return (posixpath.join(*path) for path in islice(product(*parts), _MOST * _MOST))

    if read := flags_read(program, end):
        given = (value for flag in read for value in (flag.default, *_passed_to(program, flag)) if value)
        return [text for value in given for text in texts(program, value, (), depth)]
    if end.keys and value.op == "call":
        return _listed(program, end, each)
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
            return as_path(value.args)
        case ("binary", "%") | ("call", "format"):
            return [_PLACEHOLDER.sub(HOLE, text) for text in each(value.args[0])]
        case "call", "join" | "Path" if len(value.positional) > 1:
            return as_path(value.positional)
        case "call", "join" if value.receiver and value.positional and value.args[1].bare.op in ("list", "tuple"):
            return joined(each(value.receiver)[0], value.args[1].bare.args)
        case ("attr", "parent") | ("call", "dirname"):
            return [posixpath.dirname(text) or HOLE for text in each(value.args[-1])]
        case "item", _ if value.args[0].name == "parents" and value.args[0].args and type(value.args[1].const) is int:
            above = [text.rsplit("/", value.args[1].const + 1)[0] for text in each(value.args[0].args[0])]
            return [text or "/" for text in above]
        case "call", "replace" if len(value.args) == 3 and value.args[1].name.startswith("."):
            return [old.replace(value.args[1].name, each(value.args[2])[0]) for old in each(value.args[0])]
        case "call", "with_name" if value.positional:
            return [
                posixpath.join(posixpath.dirname(old) or HOLE, new)
                for old in each(value.args[0])
                for new in each(value.args[1])
            ]
        case "call", "with_suffix" if value.positional:
            suffix = each(value.args[1])[0]
            return [text if "tmp" in suffix else posixpath.splitext(text)[0] + suffix for text in each(value.args[0])]
    return ()


def _counts(possible: list[str]) -> bool:
    """A counter is known only at its start."""
    return any(HOLE in text for text in possible) and all(not text.strip("*0123456789") for text in possible)


def _as_variable(names: list[str]) -> list[str]:
    files = [name for name in names if "." in name or "/" in name]
    return files or ([HOLE] if len(names) > 1 and any(HOLE in name for name in names) else names)


def _listed(program: Program, end: Step, each: Callable[[Value], list[str]]) -> Iterable[str]:
    """An entry of a folder, or a key of a dictionary."""
    call = end.value
    if end.keys == (ANY, "0") and call.name == "items":
        return _keys(program, call.args[0], end.calls)
    if end.keys != (ANY,):
        return ()
    if call.name == "iterdir":
        return [f"{folder}/{HOLE}" for folder in each(call.args[0])]
    if call.name not in ("glob", "rglob", "iglob") or not call.positional:
        return ()
    if program.links.library_name(call).startswith("glob."):
        return each(call.args[1])
    below = f"/{HOLE}/" if call.name == "rglob" else "/"
    return map(below.join, product(*map(each, call.args[:2])))


def _keys(program: Program, dictionary: Value, calls: Calls) -> list[str]:
    keys: list[str] = []
    pending = [(dictionary, calls)]
    for value, context in islice(pending, _MOST):
        for step in upstream(program, value, calls=context, derived=False, effort=_EFFORT):
            source = step.value
            if source.op == "dict" and not step.keys:
                keys += source.labels
                pending += [(spread, step.calls) for spread in source.labelled("**")]
            elif source.op == "update" and source.args[1].op == "setitem" and not step.keys:
                keys.append(source.args[1].name)
    return keys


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
