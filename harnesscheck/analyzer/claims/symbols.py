"""Turns the ids that a user typed into code."""

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.types.suggestions import did_you_mean


class GoneError(Exception):
    """A claim names something that the source does not have. Negating the claim does not excuse that."""


class UnknownError(Exception):
    """A claim names something in a file that could not be read."""


def tidy(text: str) -> str:
    return text.strip().replace("\\", "/").removeprefix("./").removesuffix("()")


def is_symbol(text: str) -> bool:
    return "::" in text or text.endswith(".py")


def find_symbol(program: Program, text: str) -> Scope | None:
    """Also a name that the file imports or the class inherits, so that moving code keeps a claim true."""
    path, _, name = tidy(text).partition("::")
    if found := program.symbol(tidy(text)):
        return found
    module = program.symbol(path)
    if module is None and path.endswith(".py") and path in program.snapshot:
        raise UnknownError(f"`{path}` could not be read: {program.unread.get(path, 'it does not parse')}")
    outer, _, last = name.rpartition(".")
    if outer and (cls := find_symbol(program, f"{path}::{outer}")):
        return program.links.method(cls, last) if cls.kind == "class" else None
    definitions = program.links.definitions(name, module) if module and name else []
    targets = (target for each in definitions for target in program.links.denotes(each))
    return next((target for target in targets if isinstance(target, Scope)), None)


def symbol(program: Program, text: str) -> Scope:
    if found := find_symbol(program, text):
        return found
    raise GoneError(f"the source has no `{text}`.{symbol_hint(program, text)}")


def symbol_hint(program: Program, text: str) -> str:
    path, _, name = tidy(text).rpartition("::")
    moved = [scope.id for scope in program.scopes if name in (scope.qualified_name, scope.name)]
    if moved:
        return did_you_mean(name, moved)
    if path and (module := program.symbol(path)):
        hint = did_you_mean(name, [scope.qualified_name for scope in module.module.scopes[1:]])
        return hint.replace(" `", f" `{path}::")
    return did_you_mean(path or name, program.code.python_paths)


def code_in(scope: Scope) -> list[Scope]:
    """A function alone, a class with its methods, or a file with everything that it defines."""
    if scope.kind == "function":
        return [scope]
    return [each for each in scope.module.scopes if scope.line <= each.line <= scope.end_line or not scope.parent]


def parameter(program: Program, text: str) -> Value | None:
    """`runner.py::Runner.dataset` is a parameter or field of `Runner`."""
    owner, _, name = text.rpartition(".")
    scope = find_symbol(program, owner) if "::" in owner else None
    return next((each for each in parameters(program, scope) if each.name == name), None) if scope else None


def parameters(program: Program, scope: Scope) -> list[Value]:
    if scope.kind != "class":
        return scope.parameters
    initialiser = program.links.method(scope, "__init__")
    return initialiser.parameters if initialiser else program.links.fields(scope)
