"""What some code runs, and what else it might run through the calls that are not resolved."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain

from harnesscheck.analyzer.claims.dynamic import (
    can_run_anything,
    choosing_calls,
    is_dynamic,
    is_of_a_loaded_module,
    loads_a_module,
    looked_up,
)
from harnesscheck.analyzer.claims.symbols import code_in
from harnesscheck.analyzer.effects import processes, starts_process
from harnesscheck.analyzer.entries import entry_points, started_script
from harnesscheck.analyzer.link.names import Bound, is_property
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.types.findings import Evidence

_LITERALS = ("const", "list", "dict", "set", "tuple", "template", "comp")
_PLAIN_DECORATORS = ("staticmethod", "classmethod", "property", "abstractmethod", "dataclass", "cached_property")


class Reach:
    def __init__(self, program: Program, start: Scope) -> None:
        self.program = program
        self.roots = code_in(start)
        self.via: dict[Scope, Value | None] = dict.fromkeys(self.roots)  # how each scope is first got to
        pending = list(self.roots)
        for scope in pending:
            for value, callee in runs(program, scope):
                if callee not in self.via:
                    self.via[callee] = value
                    pending.append(callee)

    def __contains__(self, value: Value) -> bool:
        return value.scope in self.via or (value.scope.kind == "module" and value in self._behind_globals)

    def way_to(self, scope: Scope) -> list[Evidence]:
        call = self.via.get(scope)
        return [*self.way_to(call.scope), call.at(f"runs `{scope.qualified_name or scope.path}`")] if call else []

    def loose_way_to(self, scopes: Iterable[Scope]) -> Value | None:
        """An unresolved step after which one of those scopes might run."""
        return next((self._loosely.get(each) or self.runs_anything for each in scopes if self.might_run(each)), None)

    def might_run(self, scope: Scope) -> bool:
        return scope in self._loosely or self.runs_anything is not None

    def calls(self, *, loosely: bool = False) -> Iterator[Value]:
        scopes = (*self.via, *self._loosely) if loosely else self.via
        return (call for scope in scopes for call in scope.find("call"))

    @cached_property
    def runs_anything(self) -> Value | None:
        return next((call for call in self.calls() if can_run_anything(self.program, call)), None)

    @cached_property
    def opaque_call(self) -> Value | None:
        return next((call for call in self.calls() if is_unresolved(self.program, call)), None)

    @cached_property
    def foreign_call(self) -> Value | None:
        """One that could run anyone's code, though the source does not ask for any in particular."""
        handed_in = (call for call in self.calls() if not call.receiver and is_unresolved(self.program, call))
        dynamic = (call for call in self.calls(loosely=True) if is_dynamic(self.program, call))
        return next(chain(handed_in, dynamic), None)

    @cached_property
    def _loosely(self) -> dict[Scope, Value]:
        found: dict[Scope, Value] = {}
        pending, opened = list(self.via), set()
        for scope in pending:
            steps = [*runs(self.program, scope), *_might_run(self.program, scope)]
            for value, everything in _widest_steps(self.program, scope):
                if everything not in opened:
                    opened.add(everything)
                    steps += [(value, each) for each in everything(self.program)]
            for value, other in steps:
                if other not in self.via and other not in found:
                    found[other] = found.get(scope, value)
                    pending.append(other)
        return found

    @cached_property
    def _behind_globals(self) -> set[Value]:
        """What the module-level variables that it uses were computed from."""
        used = (name for scope in self.via for op in ("name", "import") for name in scope.find(op))
        pending = [name for name in used if name.users]
        found: set[Value] = set()
        for name in pending:
            fresh = {
                each for definition in self.program.links.exported(name) for each in definition.ancestors()
            } - found
            found |= fresh
            pending += [each for each in fresh if each.op == "import"]
        return found


@once_each
def reach_of(program: Program, start: Scope) -> Reach:
    return Reach(program, start)


@once_each
def runs(program: Program, scope: Scope) -> list[tuple[Value, Scope]]:
    """Its resolved calls, the scripts that it starts and the properties that it reads."""
    links, found = program.links, []
    for call in scope.find("call"):
        found += [(call, callee) for callee in links.callees(call)]
        if starts_process(program, call) and (script := started_script(program, call)):
            found.append((call, script))
    for read in scope.find("attr"):
        if any(map(is_property, _by_name(program).get(read.name, ()))):
            methods = (links.method(cls, read.name) for cls in links.classes(read.args[0]))
            found += [(read, method) for method in methods if method and is_property(method)]
    return found


def callers(program: Program, scope: Scope) -> list[Value]:
    """The inverse of `runs`, with a class standing for its construction."""
    links = program.links
    if scope.kind == "module":
        return [process for process in processes(program) if started_script(program, process) is scope]
    if scope.owner and is_property(scope):
        return links.attribute_reads(scope.owner, scope.name)
    initialiser = links.method(scope, "__init__") if scope.kind == "class" else None
    calls = [link.call for link in links.incoming(initialiser or scope)]
    if initialiser and initialiser.owner is not scope:  # it is inherited, and other classes share it
        return [call for call in calls if any(scope in links.lineage(cls) for cls in links.classes(call))]
    return list(dict.fromkeys([*calls, *_aliased_calls(program).get(scope, ())]))


def dispatches(program: Program, scope: Scope) -> Iterator[Value]:
    """Each `args.run(args)` that runs it as a subcommand, after `set_defaults(run=...)` in the same file."""
    for registration in program.find("call", "set_defaults"):
        keys = [key for key, value in registration.keywords.items() if scope in _functions(program, value)]
        for call in program.find("call", *keys) if keys else ():
            is_parsed = call.receiver and any(each.name == "parse_args" for each in call.receiver.ancestors())
            if is_parsed and call.scope.module is registration.scope.module:
                yield call


def loose_callers(program: Program, scope: Scope) -> list[Value]:
    """Unresolved calls that have its name or may look it up, and places that hand it on as a value."""
    named = [call for call in program.find("call", scope.name) if is_unresolved(program, call)]
    return [*named, *_mentions(program).get(scope, ()), *choosing_calls(program).get(scope, ())]


def is_unresolved(program: Program, call: Value) -> bool:
    """Whether it might run first-party code that the links do not show."""
    if program.links.outgoing(call) or (call.receiver and call.receiver.name == "super"):
        return False
    library = [each for each in program.links.called(call) if isinstance(each, str) and not is_of_a_loaded_module(each)]
    if not call.receiver:
        return not library or library[0].endswith(")")
    if call.name not in _by_name(program) and not _is_stored_function(program, call):
        return False
    is_literal = all(each.op in _LITERALS for each in call.receiver.alternatives())
    return not is_literal and (not library or library[0].startswith(("typing.", "object")))


def unresolved(call: Value) -> Evidence:
    return call.at(f"`{spell(call, 1)}` is not resolved" if call.op == "call" else "this may run code indirectly")


def _is_stored_function(program: Program, call: Value) -> bool:
    return bool(program.links.classes(call.args[0])) or call.name in program.names("setattr")


@once_each
def _might_run(program: Program, scope: Scope) -> list[tuple[Value, Scope]]:
    found = list(_mentioned(program, scope))
    opaque = [call for call in scope.find("call") if is_unresolved(program, call)]
    for call in opaque:
        names = {
            call.name,
            *(each.lookup[1] for each in call.args[0].alternatives() if each.lookup and not call.receiver),
        }
        found += [(call, each) for name in sorted(names) for each in _by_name(program).get(name, ())]
    for call in scope.find("call"):
        built = program.links.classes(call) if program.links.outgoing(call) else ()
        special = (each for cls in built for base in program.links.lineage(cls) for each in code_in(base))
        found += [(call, each) for each in special if each.name.startswith("__") and each.name != "__init__"]
    for read in scope.find("attr"):
        properties = [each for each in _by_name(program).get(read.name, ()) if is_property(each)]
        found += [(read, each) for each in properties if not program.links.denotes(read.args[0])]
    found += [(scope.definition, each) for each in wrappers_of(program, scope) if scope.definition]
    found += [(call, each) for call in scope.find("call") for each in looked_up(program, call)]
    return [(value, each) for value, target in found for each in code_in(target)]


@once_each
def _widest_steps(program: Program, scope: Scope) -> list[tuple[Value, Callable[[Program], list[Scope]]]]:
    """Calls that might run a large part of the program. That part is the same for all, so a search adds it once."""
    calls = scope.find("call")
    opaque = (call for call in calls if is_unresolved(program, call))
    unnamed = [call for call in opaque if call.name not in _by_name(program) or not call.receiver]
    loading = [call for call in calls if loads_a_module(program, call)]
    return [*((call, _handed_on) for call in unnamed[:1]), *((call, _importable) for call in loading[:1])]


@once
def _importable(program: Program) -> list[Scope]:
    return [each.top for each in program.modules if each.top not in entry_points(program)]


def wrappers_of(program: Program, scope: Scope) -> list[Scope]:
    """Its first-party decorators, with the functions inside them."""
    decorators = scope.definition.labelled("@") if scope.definition else []
    outer = [function for each in decorators for function in _functions(program, each)]
    return [each for one in outer for each in one.module.scopes[1:] if one.line <= each.line <= one.end_line]


def _functions(program: Program, value: Value) -> list[Scope]:
    targets = program.links.called(value) if value.op == "call" else program.links.denotes(value)
    return [each.method if isinstance(each, Bound) else each for each in targets if isinstance(each, Bound | Scope)]


@once_each
def _mentioned(program: Program, scope: Scope) -> list[tuple[Value, Scope]]:
    """The functions and classes that it puts somewhere or passes on, where no link shows them being called."""
    names = _by_name(program)
    values = (value for op in ("name", "attr", "bind") for value in scope.find(op) if value.name in names)
    return [
        (user, each) for value in values for user in _keepers(program, value) for each in _functions(program, value)
    ]


def _keepers(program: Program, value: Value) -> Iterator[Value]:
    for user in value.users:
        if user.op == "call":
            is_argument = value in user.args[1:] and user.name not in ("isinstance", "issubclass")
            if is_argument and all(link.direct for link in program.links.outgoing(user)):
                yield user
        elif user.op not in ("attr", "bind", "def", "class", "compare", "raise", "caught"):
            yield user


@once
def _mentions(program: Program) -> dict[Scope, list[Value]]:
    found: dict[Scope, list[Value]] = {}
    for scope in program.scopes:
        for value, function in _mentioned(program, scope):
            found.setdefault(function, []).append(value)
    return found


@once
def _aliased_calls(program: Program) -> dict[Scope, list[Value]]:
    """Calls through a variable or a parameter, which do not have the function's name."""
    found: dict[Scope, list[Value]] = {}
    names = [name for name in program.names("call") if name in program.names("bind") or name in program.names("param")]
    for call in program.find("call", *(name for name in names if name not in _by_name(program)), ""):
        for callee in program.links.callees(call):
            found.setdefault(callee, []).append(call)
    return found


@once
def _handed_on(program: Program) -> list[Scope]:
    registered = (each for each in program.scopes if each.decorators and not each.decorated(*_PLAIN_DECORATORS))
    handed_on = (*_mentions(program), *registered, *_by_name(program).get("__call__", ()))
    return [each for scope in handed_on for each in code_in(scope)]


@once
def _by_name(program: Program) -> dict[str, list[Scope]]:
    found: dict[str, list[Scope]] = {}
    for scope in program.scopes:
        if scope.parent:
            found.setdefault(scope.name, []).append(scope)
    return found
