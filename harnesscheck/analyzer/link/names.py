"""What a value denotes: a function, a class, an instance, a module, or something of a library's."""

import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from harnesscheck.analyzer.codebase import Codebase
from harnesscheck.analyzer.link.annotations import named_classes
from harnesscheck.analyzer.link.imports import Importer
from harnesscheck.analyzer.values import Scope, Value


class Instance(NamedTuple):
    cls: Scope
    exact: bool  # constructed here, so not of a subclass


class Bound(NamedTuple):
    """A method that has its `self`."""

    method: Scope
    on: Instance


class Package(NamedTuple):
    """A first-party module or package."""

    location: str


class Items(NamedTuple):
    """A collection of something."""

    each: "Target"
    marker: None = None  # keeps it unequal to a Package of the same text


# A string is a library's dotted name, with `()` for each call: `subprocess.run`, `openai.OpenAI().chat`.
Target = Scope | Instance | Bound | Package | Items | str

_DEEPEST = 40
_MOST_TARGETS = 12
_LONGEST_NAME = 120
_SAME_ITEMS = {"list", "sorted", "reversed", "tuple", "set", "values", "copy", "deepcopy", "tqdm"}


class Names(ABC):
    def __init__(self, code: Codebase, importer: Importer) -> None:
        self.code = code
        self.importer = importer
        self._denoted: dict[Value, tuple[Target, ...]] = {}
        self._provisional: dict[Value, tuple[Target, ...]] = {}
        self._depth = 0
        self._partial = False
        self._definitions: dict[tuple[Scope, str], list[Value]] = {}
        self._lineages: dict[Scope, list[Scope]] = {}
        self._assignments: dict[tuple[Scope, str], list[Value]] = {}

    @abstractmethod
    def passed(self, parameter: Value) -> list[Value]: ...

    def denotes(self, value: Value) -> tuple[Target, ...]:
        """Empty when unresolved."""
        known = self._denoted.get(value)
        if known is not None:
            return known
        if value in self._provisional or self._depth > _DEEPEST:
            self._partial = True
            return self._provisional.get(value, ())
        # An answer that met a cycle depends on where the question began, so it lasts only as long as that question.
        partial, self._partial = self._partial, False
        self._provisional[value] = ()
        self._depth += 1
        targets = tuple(dict.fromkeys(self._targets(value)))[:_MOST_TARGETS]
        self._depth -= 1
        (self._provisional if self._partial else self._denoted)[value] = targets
        self._partial |= partial
        if not self._depth:
            self._provisional.clear()
            self._partial = False
        return targets

    def library_name(self, value: Value) -> str:
        """`subprocess.run` for a call of it or a mention of it, however it was imported; "" if not a library's."""
        name = next((target for target in self.denotes(value) if isinstance(target, str)), "")
        return name.removesuffix("()") if value.op == "call" else name

    def classes(self, value: Value) -> list[Scope]:
        """The first-party classes that the value may be an instance of."""
        return list(dict.fromkeys(target.cls for target in self.denotes(value) if isinstance(target, Instance)))

    def definitions(self, name: str, scope: Scope) -> list[Value]:
        """What binds a name that the scope does not define itself: in an enclosing function, or in the module."""
        if (scope, name) not in self._definitions:
            self._definitions[scope, name] = []  # star imports can form a cycle
            self._definitions[scope, name] = self._find_definitions(name, scope)
        return self._definitions[scope, name]

    def _find_definitions(self, name: str, scope: Scope) -> list[Value]:
        if scope.parent is not None:
            outer = scope.parent
            if outer.kind == "function":
                bound = [*outer.find("param", name), *outer.find("bind", name), *outer.find("update", name)]
                if bound:
                    return bound + [value for value in scope.find("bind", name) if value.labels]
            return self.definitions(name, outer)
        found = [value for value in scope.module.find("bind", name) if value.labels]
        if name in scope.exports:
            return [scope.exports[name], *found]
        for star in scope.find("import", "*"):
            location = self.importer.locate(star.const, scope.path)
            if location is not None and (module := self.module_at(location)):
                found += self.definitions(name, module)
        return found

    def module_at(self, location: str) -> Scope | None:
        path = self.importer.file(location)
        module = self.code.module(path) if path else None
        return module.top if module else None

    def bases(self, cls: Scope) -> list[Target]:
        """One for each base; "" where it is unresolved."""
        declared = cls.definition.labelled("base") if cls.definition else []
        plain = [base.args[0] if base.op == "item" else base for base in declared]
        return [next(iter(self.denotes(base)), "") for base in plain]

    def lineage(self, cls: Scope) -> list[Scope]:
        """The class and its first-party ancestors, in the order that attributes are looked up."""
        if cls not in self._lineages:
            self._lineages[cls] = [cls]
            state = self._depth, self._partial, self._provisional
            self._depth, self._partial, self._provisional = 0, False, {}  # the same answer from any question
            parents = [base for base in self.bases(cls) if isinstance(base, Scope) and base.kind == "class"]
            self._depth, self._partial, self._provisional = state
            order = [each for parent in parents for each in self.lineage(parent) if each is not cls]
            self._lineages[cls] = [cls, *reversed(dict.fromkeys(reversed(order)))]
        return self._lineages[cls]

    def subclasses(self, cls: Scope) -> list[Scope]:
        return self._descendants.get(cls, [])

    @cached_property
    def _descendants(self) -> dict[Scope, list[Scope]]:
        descendants: dict[Scope, list[Scope]] = {}
        for cls in (scope for module in self.code.modules for scope in module.scopes if scope.kind == "class"):
            for ancestor in self.lineage(cls)[1:]:
                descendants.setdefault(ancestor, []).append(cls)
        return descendants

    def member(self, cls: Scope, name: str) -> Value | None:
        """What the class body, or an ancestor's, binds the name to."""
        return next((each.exports[name] for each in self.lineage(cls) if name in each.exports), None)

    def method(self, cls: Scope, name: str) -> Scope | None:
        member = self.member(cls, name)
        return member.bare.defined if member and member.bare.op == "def" else None

    def assignments(self, cls: Scope, name: str) -> list[Value]:
        """Each `self.name = ...` in the methods of this one class."""
        if (cls, name) not in self._assignments:
            stores = cls.module.find("setattr", name)
            self._assignments[cls, name] = [s for s in stores if s.args[0].is_self and enclosing_class(s.scope) is cls]
        return self._assignments[cls, name]

    def _targets(self, value: Value) -> Iterable[Target]:
        match value.op:
            case "bind":
                declared = self.annotated(value.const, value.scope) if value.const else []
                return declared if any(map(_first_party, declared)) else [*self.denotes(value.args[0]), *declared]
            case "name":
                definitions = self.definitions(value.name, value.scope)
                return self._union(definitions) if definitions else (value.name,)
            case "attr":
                return self._attributes(value.args[0], value.name)
            case "call":
                return self._results(value)
            case "param":
                return self._parameter(value)
            case "import":
                return self._imported(value)
            case "def" | "class":
                return (value.defined,)
            case "update" | "choice" | "merge":
                return self._union(value.alternatives())
            case "or":
                return self._union(value.args)
            case "element" | "item":
                return [target.each for target in self.denotes(value.args[0]) if isinstance(target, Items)]
            case "part" if value.args[0].op == "call":
                returned = (end.args[0].bare for callee in self._functions(value.args[0]) for end in callee.returns)
                at = value.const
                return self._union(
                    r.args[at] for r in returned if r.op == "tuple" and at is not None and at < len(r.args)
                )
            case "list" | "tuple" | "dict" | "comp":
                items = value.args[: 1 if value.op == "comp" else _MOST_TARGETS]
                return [Items(each) for each in self._union(items) if isinstance(each, Scope | Instance | Bound)]
            case "binary" if value.name == "/":
                return [each for each in self.denotes(value.args[0]) if str(each).startswith("pathlib.")]
        return ()

    def _union(self, values: Iterable[Value]) -> list[Target]:
        return [target for value in values if value.op != "const" for target in self.denotes(value)]

    def _imported(self, value: Value) -> Iterable[Target]:
        location = self.importer.locate(value.labels[0], value.scope.path)
        if location is None:
            return (f"{value.const}.{value.name}" if value.name else value.const,)
        if value.name:
            found = self._of_package(Package(location), value.name, value.scope)
            return found if found or self.importer.file(location) else (f"{value.const}.{value.name}",)
        for _ in range(value.labels[0].count(".") - value.const.count(".")):  # `import a.b` binds `a`
            location = posixpath.dirname(location)
        return (Package(location),)

    def _of_package(self, package: Package, name: str, asker: Scope | None = None) -> list[Target]:
        module, inner = self.module_at(package.location), posixpath.join(package.location, name)
        found = self._union(self.definitions(name, module)) if module and module is not asker else []
        return found or ([Package(inner)] if self.importer.exists(inner) else [])

    def _attributes(self, owner: Value, name: str) -> list[Target]:
        if owner.op == "call" and owner.name == "super" and (cls := enclosing_class(owner.scope)):
            inherited = next((each.exports[name] for each in self.lineage(cls)[1:] if name in each.exports), None)
            return self._as_member(inherited, Instance(cls, True)) if inherited else []
        return [found for target in self.denotes(owner) for found in self._attribute(target, name)]

    def _attribute(self, target: Target, name: str) -> list[Target]:
        if isinstance(target, str):
            return [f"{target}.{name}"] if len(target) < _LONGEST_NAME else []
        if isinstance(target, Package):
            return self._of_package(target, name)
        if isinstance(target, Instance):
            member = self.member(target.cls, name)
            found = self._as_member(member, target) if member else []
            if not (member and member.bare.op == "def"):
                for store in (store for cls in self.lineage(target.cls) for store in self.assignments(cls, name)):
                    found += self.annotated(store.const, store.scope) if store.const else []
                    found += self.denotes(store.args[1])
            return found
        if isinstance(target, Scope) and target.kind == "class" and (member := self.member(target, name)):
            return [
                Bound(each, Instance(target, True))
                if isinstance(each, Scope) and each.decorated("classmethod")
                else each
                for each in self.denotes(member)
            ]
        return []

    def _as_member(self, member: Value, instance: Instance) -> list[Target]:
        found: list[Target] = []
        for each in self.denotes(member):
            if not isinstance(each, Scope) or each.kind == "class" or each.decorated("staticmethod"):
                found.append(each)
            elif is_property(each):
                found += self._returned(each)
            else:
                found.append(Bound(each, instance))
        return found

    def called(self, call: Value) -> Iterable[Target]:
        """What the expression before the parentheses denotes."""
        return self._attributes(call.args[0], call.name) if call.const else self.denotes(call.args[0])

    def _functions(self, call: Value) -> Iterator[Scope]:
        for target in self.called(call):
            if isinstance(target, Bound | Scope):
                yield target.method if isinstance(target, Bound) else target

    def _results(self, call: Value) -> Iterator[Target]:
        for target in self.called(call):
            if isinstance(target, str):
                yield f"{target}()"
            elif isinstance(target, Bound):
                yield from [target.on] if target.method.return_annotation == "Self" else self._returned(target.method)
            elif isinstance(target, Scope):
                yield from (
                    [Instance(target, not call.args[0].is_self)] if target.kind == "class" else self._returned(target)
                )
        if call.name in _SAME_ITEMS or call.name == "get":
            held = (each for operand in call.args[:2] for each in self.denotes(operand) if isinstance(each, Items))
            yield from (each.each if call.name == "get" else each for each in held)

    def _returned(self, function: Scope) -> list[Target]:
        annotation = function.return_annotation
        declared = self.annotated(annotation, function) if annotation else []
        return declared if declared or annotation == "None" else self._union(end.args[0] for end in function.returns)

    def _parameter(self, parameter: Value) -> Iterable[Target]:
        function = parameter.scope
        if function.owner and parameter is function.parameters[0] and not function.decorated("staticmethod"):
            return (function.owner if function.decorated("classmethod") else Instance(function.owner, False),)
        declared = self.annotated(parameter.annotation, function) if parameter.const[0] not in "**" else ["tuple()"]
        return declared or self._union([*self.passed(parameter), *parameter.labelled("default")])

    def annotated(self, annotation: str, scope: Scope) -> list[Target]:
        """What a value with that annotation denotes."""
        found: list[Target] = []
        for form, dotted in named_classes(annotation):
            first, *rest = dotted.split(".")
            local = (
                [scope.exports[first]]
                if scope.kind == "class" and first[:1].isupper() and first in scope.exports
                else []
            )
            definitions = local or self.definitions(first, scope)
            targets = self._union(definitions) if definitions else [first]
            for name in rest:
                targets = [each for target in targets for each in self._attribute(target, name)]
            for target in targets:
                if isinstance(target, Scope) and target.kind == "class":
                    instance = Instance(target, False)
                    found.append(target if form == "class" else Items(instance) if form == "items" else instance)
                elif isinstance(target, str) and form == "instance" and not target.endswith(")"):
                    found.append(f"{target}()")
        return found


def enclosing_class(scope: Scope) -> Scope | None:
    outer = scope.parent
    while outer and outer.kind != "class":
        outer = outer.parent
    return outer


def is_property(function: Scope) -> bool:
    return function.decorated("property", "cached_property", "setter")


def _first_party(target: Target) -> bool:
    return not isinstance(target, str)
