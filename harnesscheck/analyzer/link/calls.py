"""Who calls what, with which arguments, and who reads what another scope defines."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from harnesscheck.analyzer.codebase import Codebase
from harnesscheck.analyzer.libraries import CALLS_BACK
from harnesscheck.analyzer.link.imports import Importer
from harnesscheck.analyzer.link.names import Bound, Instance, Names, Package, Target, is_property
from harnesscheck.analyzer.values import Op, Scope, Value


class Link(NamedTuple):
    """One call reaching one function. A class is reached at its `__init__`, or at its body if that lists its fields."""

    call: Value
    callee: Scope
    bound: bool  # `self` is supplied
    positional: tuple[Value, ...]
    direct: bool  # not through an override or a callback


class Links(Names):
    def __init__(self, code: Codebase, importer: Importer, *, from_callers: bool = True) -> None:
        super().__init__(code, importer)
        # A parameter's class comes from callers that resolve without that help, so neither chases the other.
        self._plain = Links(code, importer, from_callers=False) if from_callers else None
        self._by_name: dict[str, dict[Scope, list[Link]]] = {}
        self._outgoing: dict[Value, list[Link]] = {}
        self._incoming: dict[Scope, list[Link]] = {}
        self._arguments: dict[Link, dict[str, Value]] = {}
        self._readers: dict[Value, list[Value]] = {}
        self._accesses: dict[tuple[Op, str], dict[Target, list[Value]]] = {}

    def outgoing(self, call: Value) -> list[Link]:
        """Everything first-party that the call may run. Empty when it is unresolved or a library's."""
        links = self._outgoing.get(call)
        if links is None:
            links = self._outgoing[call] = list(dict.fromkeys(self._find_outgoing(call)))
        return links

    def callees(self, call: Value) -> list[Scope]:
        return [link.callee for link in self.outgoing(call)]

    def callee(self, call: Value) -> Link | None:
        """The one function that the call names, leaving overrides aside."""
        direct = [link for link in self.outgoing(call) if link.direct]
        return direct[0] if len(direct) == 1 else None

    def incoming(self, function: Scope) -> list[Link]:
        """The calls that may run a function, or construct a class."""
        if function not in self._incoming:
            groups = map(self._calls_named, self._spellings(function))
            self._incoming[function] = [link for group in groups for link in group.get(function, ())]
        return self._incoming[function]

    def signature(self, link: Link) -> list[Value]:
        """The parameters that the call has to fill. For a class without `__init__`, the binds of its fields."""
        return self.fields(link.callee) if link.callee.kind == "class" else link.callee.parameters[link.bound :]

    def fields(self, cls: Scope) -> list[Value]:
        """The annotated names of a dataclass, a model or their like, inherited ones first."""
        binds = (bind for each in reversed(self.lineage(cls)) for bind in each.find("bind"))
        return list({bind.name: bind for bind in binds if bind.const and "ClassVar" not in bind.const}.values())

    def arguments(self, link: Link) -> dict[str, Value]:
        """What the call gives each parameter. A keyword that no parameter has, and `**`, keep their own label."""
        if link not in self._arguments:
            ordered = (each for each in self.signature(link) if each.op == "bind" or each.const[0] in _BY_POSITION)
            given = {}
            for parameter, argument in zip(ordered, link.positional, strict=False):
                if argument.op == "star":
                    break
                given[parameter.name] = argument
            self._arguments[link] = given | link.call.keywords
        return self._arguments[link]

    def passed(self, parameter: Value) -> list[Value]:
        """What some callers give the parameter."""
        sites = self._plain.incoming(parameter.scope)[:_MOST_CALLERS] if self._plain else []
        given = (self.arguments(link).get(parameter.name) for link in sites)
        return [argument for argument in given if argument]

    def overrides(self, method: Scope) -> list[Scope]:
        below = self.subclasses(method.owner) if method.owner else []
        members = (cls.exports[method.name].bare for cls in below if method.name in cls.exports)
        return [member.defined for member in members if member.op == "def"]

    def overridden(self, method: Scope) -> list[Scope]:
        above = self.lineage(method.owner)[1:] if method.owner else []
        members = (cls.exports[method.name].bare for cls in above if method.name in cls.exports)
        return [member.defined for member in members if member.op == "def"]

    def attribute_reads(self, cls: Scope, name: str) -> list[Value]:
        """Each `x.name` where `x` is resolved to that class, an ancestor or a descendant."""
        return self._attribute_accesses("attr", cls, name)

    def attribute_writes(self, cls: Scope, name: str) -> list[Value]:
        return self._attribute_accesses("setattr", cls, name)

    def readers(self, definition: Value) -> list[Value]:
        """The "name", "import" and "attr" values through which other scopes read a variable."""
        if definition not in self._readers:
            self._readers[definition] = list(self._find_readers(definition))
        return self._readers[definition]

    def exported(self, value: Value) -> list[Value]:
        """The module-level definitions that a "name", an "import" or a module's "attr" stands for."""
        if value.op == "name":
            return self.definitions(value.name, value.scope)
        if value.op == "import":
            locations = [self.importer.locate(value.const, value.scope.path)] if value.name else []
        else:
            locations = [each.location for each in self._static(value.args[0]) if isinstance(each, Package)]
        modules = (self.module_at(location) for location in locations if location is not None)
        return [each for module in modules if module for each in self.definitions(value.name, module)]

    def _static(self, owner: Value) -> tuple[Target, ...]:
        root = owner
        while root.op == "attr":
            root = root.args[0]
        return self.denotes(owner) if root.bare.op in ("name", "import") and not root.is_self else ()

    def _find_readers(self, definition: Value) -> Iterator[Value]:
        scope, name = definition.scope, definition.name
        if scope.kind == "class":
            yield from self.attribute_reads(scope, name) if scope.exports.get(name) is definition else ()
            return
        is_global = scope.kind == "module" or (definition.op == "bind" and bool(definition.labels))
        if is_global or name in scope.captured:
            nearby = scope.module.find("name", name)
            far = [*self._find("import", name), *self._find("attr", name)] if is_global else []
            yield from (value for value in (*nearby, *far) if definition in self.exported(value))

    def _attribute_accesses(self, op: Op, cls: Scope, name: str) -> list[Value]:
        if (op, name) not in self._accesses:
            by_class = self._accesses[op, name] = {}
            for access in self._find(op, name):
                for target in self.denotes(access.args[0]):
                    by_class.setdefault(target.cls if isinstance(target, Instance) else target, []).append(access)
        found = self._accesses[op, name]
        family = (*self.lineage(cls), *self.subclasses(cls)) if found else ()
        return list(dict.fromkeys(access for each in family for access in found.get(each, ())))

    def _find(self, op: Op, name: str) -> list[Value]:
        return [value for scope in self.code.index(op).get(name, ()) for value in scope.find(op, name)]

    def _spellings(self, function: Scope) -> list[str]:
        """The names that a call of it can have. `table[key]()` has none."""
        cls = function if function.kind == "class" else function.owner if function.name == "__init__" else None
        names = [each.name for each in (cls, *self.subclasses(cls))] if cls else [function.name]
        renaming = ((scope, name) for name in names for scope in self.code.index("renamed").get(name, ()))
        aliases = [user.name for scope, name in renaming for each in scope.find("import", name) for user in each.users]
        return list(dict.fromkeys([*names, *aliases, "", *(["cls", "__init__"] if cls else [])]))

    def _calls_named(self, name: str) -> dict[Scope, list[Link]]:
        if name not in self._by_name:
            by_callee: dict[Scope, list[Link]] = {}
            for call in (*self._find("call", name), *self._callbacks.get(name, ())):
                for link in self.outgoing(call):
                    by_callee.setdefault(link.callee, []).append(link)
            self._by_name[name] = by_callee
        return self._by_name[name]

    @cached_property
    def _callbacks(self) -> dict[str, list[Value]]:
        by_name: dict[str, list[Value]] = {}
        for call in (call for name in CALLS_BACK for call in self._find("call", name)):
            if function := _handed_over(call):
                by_name.setdefault(function.name, []).append(call)
        return by_name

    def _find_outgoing(self, call: Value) -> Iterator[Link]:
        resolved = False
        for target in self.called(call):
            for link in self._links(call, target, call.positional, True):
                resolved = True
                yield link
        if not resolved and call.name in CALLS_BACK and (function := _handed_over(call)):
            position, passes_rest = CALLS_BACK[call.name]
            packed = call.keywords.get("args")
            rest = packed.bare.args if packed and packed.bare.op == "tuple" else call.positional[position + 1 :]
            for target in self.denotes(function):
                yield from self._links(call, target, rest if passes_rest else (), False)

    def _links(self, call: Value, target: Target, positional: tuple[Value, ...], direct: bool) -> Iterator[Link]:
        if isinstance(target, Instance) and (method := self.method(target.cls, "__call__")):
            target = Bound(method, target)
        if isinstance(target, Bound):
            yield Link(call, target.method, True, positional, direct)
            if not target.on.exact:
                below = set(self.subclasses(target.on.cls))
                for override in self.overrides(target.method) if below else ():
                    if override.owner in below and not is_property(override):
                        yield Link(call, override, not override.decorated("staticmethod"), positional, False)
        elif isinstance(target, Scope) and target.kind == "class":
            initialiser = self.method(target, "__init__")
            yield Link(call, initialiser or target, initialiser is not None, positional, direct)
        elif isinstance(target, Scope):
            yield Link(call, target, False, positional, direct)


_BY_POSITION = ("positional", "either")
_MOST_CALLERS = 8  # enough to learn a parameter's class


def _handed_over(call: Value) -> Value | None:
    function = call.argument(CALLS_BACK[call.name][0], "target", "func", "fn")
    return function if function and function.op in ("name", "attr", "bind") else None
