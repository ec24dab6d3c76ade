"""The options that name a run, in its log, its records and its file names, and are applied to nothing."""

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.configuration import declaration_of
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Module, Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.settings import RECORDS
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.analyzer.wiring.exposure import namespace_readers, possible_reads


def only_labels(value: Value, depth: int = 5) -> bool:
    """Whether it goes nowhere but into the log, a record or the name of a file."""
    if value.op in ("param", "bind") and (value.name in value.scope.captured or value.scope.find("call", "locals")):
        return False
    is_shared = value.op == "bind" and value.scope.kind != "function" and value.scope.module.find("name", value.name)
    return bool(depth) and not is_shared and all(_is_label(value, user, depth) for user in value.users)


def _is_label(value: Value, user: Value, depth: int) -> bool:
    if user.op in ("bind", "template", "dict", "tuple") or (user.op, user.name) == ("binary", "/"):
        return only_labels(user, depth - 1)
    if user.op == "return":
        return value.bare.op == "dict" and not mentions(value.scope.name, _BUILDS_ARGUMENTS)
    is_written = value.bare.op in ("dict", "template") and user.op == "call" and mentions(user.name, RECORDS)
    return is_written or is_logging(user)


_BUILDS_ARGUMENTS = frozenset({"kwargs", "params", "args", "payload", "request", "body", "options"})


def unapplied(program: Program, scope: Scope, name: str) -> Value | None:
    """The declaration of such an option, where the function or its object has one of that name."""
    if own := scope.find("param", name):
        return own[0] if only_labels(own[0]) else None
    for read in labelling_reads(program, (scope.module, name)):
        is_near = read.scope is scope or (scope.owner and read.scope.owner is scope.owner)
        is_held = read.args[0].is_self or mentions(name_of(read.args[0]), CONFIG)
        declaration = declaration_of(program, read.args[0], name) if is_near and is_held else None
        if declaration and _is_never_applied(program, declaration, name):
            return declaration
    return None


@once_each
def labelling_reads(_: Program, place: tuple[Module, str]) -> list[Value]:
    """A module's reads of an attribute, if all of them are labels."""
    module, name = place
    readers = (module.scopes[at] for at in module.index.get("attr", {}).get(name, ()))
    is_applied = any(not only_labels(read) for scope in readers for read in scope.find("attr", name))
    return [] if is_applied else module.find("attr", name)


def _is_never_applied(program: Program, declaration: Value, name: str) -> bool:
    scope = declaration.scope
    if declaration.op == "call":
        modules = namespace_readers(program, scope)
        return modules is not None and all(only_labels(read) for each in modules for read in each.find("attr", name))
    is_only_stored = all(user.op == "setattr" or _is_label(declaration, user, 3) for user in declaration.users)
    reads = possible_reads(program, scope.owner or scope, name)
    return is_only_stored and all(each.op == "attr" and only_labels(each) for each in reads)
