"""Where the source defines what an id or a bare name stands for. Comments and stray strings define nothing."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from harnesscheck.analyzer.claims.actions import CALLED, MODES, accesses_to, acting_on, calling
from harnesscheck.analyzer.claims.symbols import GoneError, find_symbol, parameter, symbol_hint, tidy
from harnesscheck.analyzer.flow.settings import Flag, flags, variable_uses
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.types.findings import Evidence
from harnesscheck.types.suggestions import did_you_mean


class Definition(NamedTuple):
    name: str  # as it is written there; empty for a whole file
    at: Evidence
    value: Value | None = None  # where a use is all that defines it, as with a stored field


def definitions(program: Program, text: str) -> list[Definition]:
    text = tidy(text)
    if text.startswith("flag:"):
        return [found for name, found in _flag_names(program) if name == text]
    if text.startswith(CALLED):
        return _used(calling(program, text).sites)
    if "::" in text:
        return _symbols(program, text)
    if text in program.snapshot or any(path.startswith(text.rstrip("/") + "/") for path in _paths_under(program, text)):
        return [Definition("", Evidence(text, 1, 1, "is in the source"))]
    if text.startswith("env:") or "#" in text:
        try:
            return _used(acting_on(program, text, MODES).sites)
        except GoneError:
            return []
    if "/" in text or "." in text:
        stored = [path for path in program.snapshot.paths if fnmatchcase(path, text)]
        found = [Definition("", Evidence(path, 1, 1, "is in the source")) for path in stored]
        return found + _used([access.site for access in accesses_to(program, text, ("writes",))])
    return [each for name, found in _bare_names(program).items() if fnmatchcase(name, text) for each in found]


def hint(program: Program, text: str) -> str:
    if text.startswith("flag:"):
        return did_you_mean(text, [name for name, _ in _flag_names(program)])
    if "::" in text:
        return symbol_hint(program, text)
    return did_you_mean(text, program.snapshot.paths if "/" in text or "." in text else _bare_names(program))


def _paths_under(program: Program, text: str) -> tuple[str, ...]:
    return program.snapshot.paths if "/" in text else ()  # a bare name is not a folder


def _used(sites: list[Value]) -> list[Definition]:
    return [Definition("", site.at("uses it"), site) for site in sites]


def _symbols(program: Program, text: str) -> list[Definition]:
    if scope := find_symbol(program, text):
        return [_of_scope(scope)]
    path, _, name = text.partition("::")
    outer, _, last = name.rpartition(".")
    owner = find_symbol(program, f"{path}::{outer}" if outer else path)
    found = [parameter(program, text)]
    if owner and owner.kind == "class":
        found += [program.links.member(owner, last), *program.links.assignments(owner, last)]
    elif owner and owner.kind == "module":
        found += owner.find("bind", last)
    return [Definition(last, each.at("defines it")) for each in found if each]


def _of_scope(scope: Scope) -> Definition:
    return Definition(scope.name, scope.at(f"defines `{scope.qualified_name}`"))


def _flag_names(program: Program) -> Iterator[tuple[str, Definition]]:
    for flag in flags(program):
        for spelling in flag.spellings:
            name = f"flag:{flag.declaration.scope.path}:{spelling}"
            # Typer makes a flag of a parameter's name, unless a string gives it one.
            spelt = next(
                (each for each in flag.declaration.ancestors() if each.op == "const" and each.name == spelling),
                flag.declaration,
            )
            yield name, Definition(spelt.name if spelt.op == "param" else spelling, spelt.at(f"declares `{spelling}`"))
            for choice in _choices(program, flag):
                yield f"{name}={choice.name}", Definition(choice.name, choice.at(f"is a choice of `{spelling}`"))


def _choices(program: Program, flag: Flag) -> list[Value]:
    given = flag.declaration.keywords if flag.declaration.op == "call" else {}
    listed = given.get("choices") or (
        given["type"].argument(0) if "type" in given and given["type"].op == "call" else None
    )
    ends = upstream(program, listed, keys=("*",), derived=False).finish() if listed else []
    return [end.value for end in ends if end.value.op == "const" and end.value.name]


@once
def _bare_names(program: Program) -> dict[str, list[Definition]]:
    """Functions, classes, fields, constants, flags and their choices, variables, and keys that are looked up."""
    found: list[tuple[str, Definition]] = []
    for scope in program.scopes:
        found += [(scope.name, _of_scope(scope))] if scope.parent else []
        own = scope.find("bind") if scope.kind != "function" else []
        stated = [each for each in own if each.bare.op not in ("def", "class", "import")]
        found += [(each.name, Definition(each.name, each.at("defines it"))) for each in stated]
        for lookup in (*scope.find("item"), *scope.find("call", "get", "pop")):
            if key := lookup.lookup and lookup.lookup[1]:
                found.append((key, Definition(key, lookup.at("looks it up"))))
    found += [(name.rpartition("=" if "=" in name else ":")[2], each) for name, each in _flag_names(program)]
    found += [(use.name, Definition(use.name, use.value.at("uses it"))) for use in variable_uses(program)]
    names: dict[str, list[Definition]] = {}
    for name, definition in found:
        names.setdefault(name, []).append(definition)
    return names
