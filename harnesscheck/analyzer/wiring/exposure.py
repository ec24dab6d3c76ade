"""What could read an attribute, a flag or a parameter without the linker seeing it. Each answer errs towards yes."""

from collections.abc import Iterator
from itertools import chain

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.settings import PARSES, has_dest
from harnesscheck.analyzer.flow.steps import ANY
from harnesscheck.analyzer.link.calls import Links
from harnesscheck.analyzer.link.names import Instance, enclosing_class
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Module, Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.words import mentions

_PLAIN_BASES = {"object", "abc.ABC", "typing.Generic"}
_RECORD_BASES = {"pydantic.BaseModel", "pydantic_settings.BaseSettings", "pydantic.BaseSettings", "typing.NamedTuple"}
_TAKES_WHOLE = (
    *("vars", "asdict", "astuple", "_asdict", "model_dump", "model_dump_json", "dict", "json", "fields", "getattr"),
    *("structured", "render"),
)


def has_foreign_base(links: Links, cls: Scope, known: set[str] = _PLAIN_BASES) -> bool:
    return any(not isinstance(base, Scope) and base not in known for base in links.bases(cls))


@once_each
def _family(program: Program, cls: Scope) -> set[Scope]:
    links = program.links
    return {each for one in (cls, *links.subclasses(cls)) for each in links.lineage(one)}


def possible_reads(program: Program, cls: Scope, name: str) -> Iterator[Value]:
    """Each read of that attribute except by an unrelated class of its own, and each use of its name as text."""
    for read in chain(program.find("attr", name), (call for call in program.find("call", name) if call.receiver)):
        owner = enclosing_class(read.scope) if read.args[0].is_self else None
        if owner in (None, cls) or owner in _family(program, cls):
            yield read
    for text in program.find("const", name):
        yield from (user for user in text.users if user.op not in ("item", "setitem") and user.name != "get")


@once_each
def is_read_whole(program: Program, cls: Scope) -> bool:
    """Whether a library base, serialisation or a computed name may read any attribute of the class."""
    family = _family(program, cls)
    if any(has_foreign_base(program.links, each, _PLAIN_BASES | _RECORD_BASES) for each in family):
        return True
    # Any one place settles it, and the likeliest are those that know the class.
    knowing = [*family, *program.scopes_with("import", *(each.name for each in family))]
    serialising = program.scopes_with("call", "asdict", "model_dump", "model_dump_json")
    modules = dict.fromkeys([*(each.module for each in (*knowing, *serialising)), *program.modules])
    return any(not family.isdisjoint(_taken_whole(program, module)) for module in modules)


@once_each
def _taken_whole(program: Program, module: Module) -> set[Scope]:
    links, pending = program.links, []
    for read in chain(module.find("attr", "__dict__"), *(module.find("call", name) for name in _TAKES_WHOLE)):
        if not (read.op == "call" and read.lookup and read.lookup[1]):
            for operand in read.args[:2]:
                pending += links.classes(operand) or _configurations_near(program, operand)
    found: set[Scope] = set()
    while pending:  # a record is serialised with the records in its fields
        if (cls := pending.pop()) not in found:
            found.add(cls)
            held = (each for field in links.fields(cls) for each in links.annotated(field.const, field.scope))
            inner = (getattr(each, "each", each) for each in held)
            pending += [each.cls for each in inner if isinstance(each, Instance)]
    return found


def _configurations_near(program: Program, operand: Value) -> list[Scope]:
    """An untyped `config` may be of any such class that its module knows."""
    if not mentions(name_of(operand), CONFIG) or program.links.denotes(operand):
        return []
    known = (value for name, value in operand.scope.module.top.exports.items() if mentions(name, CONFIG))
    targets = (target for value in known for target in program.links.denotes(value))
    return [target for target in targets if isinstance(target, Scope) and target.kind == "class"]


@once_each
def answers_to_interface(program: Program, function: Scope) -> bool:
    """Whether something other than its own needs may dictate its parameters: a base, a table or a framework."""
    name = function.name
    if function.decorators and not function.decorated("staticmethod", "classmethod", "command"):
        return True
    if name in ("__init__", "main"):
        return False
    if not function.find("call") or function.find("raise", "NotImplementedError"):
        return True
    if len(program.scopes_with("def", name)) > 1 or program.scopes_with("attr", name):
        return True
    mentioned = (*program.find("name", name), *program.find("bind", name))
    handed_on = any(user.op != "call" or user.args[0] is not each for each in mentioned for user in each.users)
    return handed_on or bool(function.owner and is_read_whole(program, function.owner))


@once_each
def namespace_readers(program: Program, builder: Scope) -> list[Module] | None:
    """The modules that can see what a function's parser parses; None if any flag may be read without being named."""
    links = program.links
    modules = dict.fromkeys([builder.module, *(link.call.scope.module for link in links.incoming(builder))])
    parses = [call for module in modules for name in PARSES for call in module.find("call", name)]
    for parse in parses:
        walk = downstream(program, parse, derived=False, stop=has_dest, effort=2000)
        for step in walk:
            value = step.value
            if {"__dict__", ANY} & set(step.taken) or (not has_dest(step) and _escapes(program, value)):
                return None
            modules[value.scope.module] = None
            if value.op == "setattr":
                modules |= dict.fromkeys(scope.module for scope in program.scopes_with("attr", value.name))
        if not walk.complete:
            return None
    return list(modules) if parses else None


def _escapes(program: Program, namespace: Value) -> bool:
    links = program.links
    if namespace.op in ("dict", "list", "setitem") or (
        namespace.op == "return" and not links.incoming(namespace.scope)
    ):
        return True
    for call in (user for user in namespace.users if user.op == "call"):
        outgoing = links.outgoing(call)
        if not (outgoing or is_logging(call) or call.name == "hasattr" or (call.lookup and call.lookup[1])):
            return True
        if len(outgoing) > 1 and not call.receiver:  # a table of commands, of which the linker follows a few
            return True
        for link in outgoing:
            named = (links.arguments(link).get(each.name) for each in links.signature(link) if each.op == "param")
            if namespace not in named:
                return True
    return False
