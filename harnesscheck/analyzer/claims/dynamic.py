"""Calls whose target is named only at run time, and how far that narrows what they can run."""

from harnesscheck.analyzer.claims.symbols import code_in
from harnesscheck.analyzer.link.names import Instance
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Scope, Value

_RUNS_TEXT = ("eval", "exec")
_RUNS_A_SCRIPT = ("run_path", "run_module")
_LOADS = ("__import__", "import_module", "module_from_spec", "exec_module")
_LOOKS_UP = ("getattr", "globals", "locals", "vars")


def can_run_anything(program: Program, call: Value) -> bool:
    if call.name in _RUNS_A_SCRIPT or (call.name in _RUNS_TEXT and not call.receiver):
        return not program.links.outgoing(call)
    return any(_members(program, lookup) is None for lookup in _lookups(call))


def looked_up(program: Program, call: Value) -> list[Scope]:
    """What `getattr(self, name)()` or `globals()[name]()` chooses from."""
    return [each for lookup in _lookups(call) for each in _members(program, lookup) or ()]


def loads_a_module(program: Program, call: Value) -> bool:
    return call.name in _LOADS and not program.links.outgoing(call)


def is_of_a_loaded_module(library_name: str) -> bool:
    """`import_module(name).run` looks like a library's function, and may be anyone's."""
    return any(f"{loader}()" in library_name for loader in _LOADS)


def _lookups(call: Value) -> list[Value]:
    if call.receiver or call.args[0].op == "name":
        return []
    found = (each.lookup[0].bare if each.op == "item" and each.lookup else each for each in call.args[0].alternatives())
    return [
        each for each in found if each.op == "call" and each.name in _LOOKS_UP and not (each.lookup and each.lookup[1])
    ]


def _members(program: Program, lookup: Value) -> list[Scope] | None:
    """None when what it looks in is not known."""
    links = program.links
    if lookup.name == "globals":
        imported = (each for value in lookup.scope.module.top.find("import") for each in links.denotes(value))
        return [*lookup.scope.module.scopes[1:], *(each for each in imported if isinstance(each, Scope))]
    owners = links.denotes(lookup.positional[0]) if lookup.name == "getattr" and lookup.positional else ()
    if owners and all(isinstance(each, str) and "(" not in each for each in owners):  # a library's module
        return []
    if owners and all(isinstance(each, Instance) for each in owners):
        classes = [each.cls for each in owners if isinstance(each, Instance)]
        family = [each for cls in classes for each in (*links.lineage(cls), *links.subclasses(cls))]
        return [method for cls in family for method in code_in(cls) if method.kind == "function"]
    return None
