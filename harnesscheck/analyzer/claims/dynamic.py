"""Calls whose target is named only at run time, and how far that narrows what they can run."""

from harnesscheck.analyzer.claims.symbols import code_in
from harnesscheck.analyzer.link.names import Instance
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Scope, Value

_RUNS_TEXT = ("eval", "exec")
_RUNS_A_SCRIPT = ("run_path", "run_module")
_LOADS = ("__import__", "import_module", "module_from_spec", "exec_module")
_LOOKS_UP = ("getattr", "globals", "locals", "vars")


def can_run_anything(program: Program, call: Value) -> bool:
    if call.name in _RUNS_A_SCRIPT:
        return not program.links.outgoing(call)
    return any(_members(program, lookup) is None for lookup in _lookups(call))


def looked_up(program: Program, call: Value) -> list[Scope]:
    """What `getattr(self, name)()`, `globals()[name]()` or `eval(text)` chooses from."""
    if _runs_text(program, call):
        has_its_own_names = len(call.positional) > 1 and call.positional[1].bare.name != "globals"
        return [] if has_its_own_names else _globals(program, call)
    return [each for lookup in _lookups(call) for each in _members(program, lookup) or ()]


@once
def choosing_calls(program: Program) -> dict[Scope, list[Value]]:
    """The inverse of `looked_up`."""
    found: dict[Scope, list[Value]] = {}
    for scope in program.scopes_with("call", *_LOOKS_UP, *_RUNS_TEXT):
        for call in scope.find("call"):
            for each in looked_up(program, call):
                found.setdefault(each, []).append(call)
    return found


def loads_a_module(program: Program, call: Value) -> bool:
    return call.name in _LOADS and not program.links.outgoing(call)


def is_dynamic(program: Program, call: Value) -> bool:
    return loads_a_module(program, call) or _runs_text(program, call) or can_run_anything(program, call)


def is_of_a_loaded_module(library_name: str) -> bool:
    """`import_module(name).run` looks like a library's function, and may be anyone's."""
    return any(f"{loader}()" in library_name for loader in _LOADS)


def _runs_text(program: Program, call: Value) -> bool:
    return call.name in _RUNS_TEXT and not call.receiver and not program.links.outgoing(call)


def _globals(program: Program, call: Value) -> list[Scope]:
    module = call.scope.module
    imported = (each for value in module.top.find("import") for each in program.links.denotes(value))
    return [*module.scopes[1:], *(each for each in imported if isinstance(each, Scope))]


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
        return _globals(program, lookup)
    owners = links.denotes(lookup.positional[0]) if lookup.name == "getattr" and lookup.positional else ()
    if owners and all(isinstance(each, str) and "(" not in each for each in owners):  # a library's module
        return []
    if owners and all(isinstance(each, Instance) for each in owners):
        classes = [each.cls for each in owners if isinstance(each, Instance)]
        family = [each for cls in classes for each in (*links.lineage(cls), *links.subclasses(cls))]
        return [method for cls in family for method in code_in(cls) if method.kind == "function"]
    return None
