"""The calls that do not fit the function that they name."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.link.calls import Link, Links
from harnesscheck.analyzer.link.names import Bound, Instance
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.wiring.exposure import has_foreign_base

_KEEP_SIGNATURE = {"staticmethod", "classmethod", "override", "final", "cache", "lru_cache", "contextmanager"}
_BUILTIN_METHODS = frozenset(name for each in (str, list, dict, set) for name in dir(each)) - {"__init__"}


class Signature(NamedTuple):
    ordered: tuple[str, ...]  # what can be given by position
    named: frozenset[str]  # what can be given by keyword
    required: tuple[str, ...]
    takes_more: bool  # *args
    takes_any: bool  # **kwargs


class Misfit(NamedTuple):
    link: Link
    problem: str  # completes "The call ..."


def misfits(program: Program) -> Iterator[Misfit]:
    """A call is resolved only if it does not fit some function of its name."""
    calling = program.code.index("call")
    for name, signatures in _signatures_by_name(program).items():
        fits: dict[object, bool] = {}
        for call in (each for scope in calling[name] for each in scope.find("call", name)):
            if name in _BUILTIN_METHODS and call.receiver and not call.receiver.is_self:
                continue
            shape = len(call.args), call.labels
            if shape not in fits:
                fits[shape] = not any(_problem(call, each) for each in signatures)
            if not fits[shape] and (misfit := _misfit(program, call)):
                yield misfit


def _signatures_by_name(program: Program) -> dict[str, list[Signature]]:
    called, by_name = set(program.names("call")), dict[str, list[Signature]]()
    for scope in program.scopes:
        if scope.name in called and scope.kind != "module":
            is_class = scope.kind == "class"
            function = (program.links.method(scope, "__init__") if is_class else None) or scope
            bound = is_class or bool(scope.owner and not scope.decorated("staticmethod"))
            if signature := _signature(program.links, function, bound):
                by_name.setdefault(scope.name, []).append(signature)
    return by_name


def refuses(links: Links, call: Value, keyword: str) -> bool:
    """Whether nothing that the call may run has a parameter of that name."""
    signatures = _signatures_of(links, call)
    return bool(signatures) and not any(each.takes_any or keyword in each.named for each in signatures)


def _misfit(program: Program, call: Value) -> Misfit | None:
    """Every function that the call may run has to refuse it."""
    if any(map(_is_opaque, call.args[0].alternatives())):
        return None
    problems = [_problem(call, each) for each in _signatures_of(program.links, call)]
    if problems and all(problems) and _is_certain(program, call.args[0]):
        return Misfit(program.links.outgoing(call)[0], problems[0])
    return None


def _is_opaque(value: Value) -> bool:
    """What can never be certain is not worth resolving."""
    if value.op == "param":
        return not (value.is_self or value.annotation)
    return value.op not in ("const", "def", "class", "import", "name", "attr", "call")


def _signatures_of(links: Links, call: Value) -> list[Signature]:
    """One for each function that the call may run, or none if the source does not settle them all."""
    outgoing = links.outgoing(call)
    signatures = [each for link in outgoing if (each := _signature(links, link.callee, link.bound))]
    if not (outgoing and outgoing[0].direct and len(signatures) == len(outgoing)):
        return []
    is_plain = all(isinstance(each, Scope | Bound) and _is_as_written(links, each) for each in links.called(call))
    return signatures if is_plain else []


def _is_certain(program: Program, value: Value, depth: int = 0) -> bool:
    """Whether everything that the callee or receiver can be is known, and not just some of it."""
    links = program.links
    for each in value.alternatives():
        if depth > 6 or (each.op != "const" and not links.denotes(each)):
            return False
        if each.is_self or each.op in ("def", "class", "const") or (each.op == "import" and not each.name):
            continue
        sources = links.exported(each) if each.op in ("name", "import", "attr") else []
        if each.op == "attr" and not sources:
            classes = links.classes(each.args[0])
            sources = [store.args[1] for cls in classes for store in links.attribute_writes(cls, each.name)]
        if each.op == "param":
            declared = links.annotated(each.annotation, each.scope)  # `Any` says nothing of other callers
            known = bool(declared) and not any(isinstance(one, str) for one in declared)
        elif each.op == "call":
            known = each.name == "super" or (
                _is_certain(program, each.args[0], depth + 1)
                and any(
                    link.callee.kind == "class" or link.callee.name == "__init__" or link.callee.return_annotation
                    for link in links.outgoing(each)
                )
            )
        else:
            known = all(_is_certain(program, one, depth + 1) for one in sources) and (
                bool(sources) or each.op == "import"
            )
        if not known:
            return False
    return True


def _is_as_written(links: Links, target: Scope | Bound) -> bool:
    """Whether no library base, `__new__`, `__init_subclass__` or assignment can stand in front of the definition."""
    if isinstance(target, Bound):
        cls, method = target.on.cls, target.method
        if links.attribute_writes(cls, method.name) or not method.owner or links.member(cls, "__init_subclass__"):
            return False
        in_front = links.lineage(cls)
        in_front = in_front[: in_front.index(method.owner)] if method.owner in in_front else in_front
        # `super()` in a mixin goes wherever the class that mixes it in says.
        mixed = method.owner is not cls and any(len(links.bases(each)) > 1 for each in links.subclasses(cls))
        return not (mixed or any(has_foreign_base(links, each) for each in in_front))
    if target.kind != "class":
        return True
    initialiser = links.method(target, "__init__")
    if links.member(target, "__new__") or not all(_is_dataclass(each) for each in [target] if each.decorators):
        return False
    if initialiser is None or initialiser.owner is target:
        return True
    generated = any(each.decorators for each in links.lineage(target))
    return not generated and _is_as_written(links, Bound(initialiser, Instance(target, True)))


def _is_dataclass(cls: Scope) -> bool:
    return cls.decorators in (("dataclass",), ("dataclasses.dataclass",))


def _signature(links: Links, callee: Scope, bound: bool) -> Signature | None:
    """None where a decorator, a library or an implementation decides it."""
    if callee.kind == "class":
        return _fields_signature(links, callee)
    if any(name.rpartition(".")[2] not in _KEEP_SIGNATURE for name in callee.decorators):
        return None
    if callee.owner and _is_interface(links, callee.owner):
        return None
    parameters = callee.parameters
    kinds = {each.const[0] for each in parameters}
    listed = [each for each in parameters[bound:] if each.const[0] not in "**"]
    return Signature(
        tuple(each.name for each in listed if each.const[0] != "keyword"),
        frozenset(each.name for each in listed if each.const[0] != "positional"),
        tuple(each.name for each in listed if each.default is None),
        "*" in kinds,
        "**" in kinds,
    )


def _is_interface(links: Links, cls: Scope) -> bool:
    """Whatever fits a protocol may accept more than it declares."""
    return any(isinstance(base, str) and base.endswith(".Protocol") for base in links.bases(cls))


def _fields_signature(links: Links, cls: Scope) -> Signature | None:
    if not all(_is_dataclass(each) and not has_foreign_base(links, each) for each in links.lineage(cls)):
        return None
    if cls.definition and any("dataclasses" not in links.library_name(each) for each in cls.definition.labelled("@")):
        return None
    fields = [each for each in links.fields(cls) if not each.const.endswith("KW_ONLY")]
    names = tuple(each.name for each in fields)
    # A bare annotation keeps the default that an ancestor gave the name.
    valued = {each.name for one in links.lineage(cls) for each in one.find("bind") if each.args[0].op != "unknown"}
    return Signature(names, frozenset(names), tuple(name for name in names if name not in valued), False, False)


def _problem(call: Value, signature: Signature) -> str:
    positional, keywords = call.positional, [label for label in call.labels if label]
    spreads = any(each.op == "star" for each in positional)
    filled = () if spreads else signature.ordered[: len(positional)]
    unknown = [name for name in keywords if name != "**" and name not in signature.named]
    if unknown and not signature.takes_any:
        return f"passes {_listed(unknown)}, which it does not accept"
    if not (spreads or signature.takes_more) and len(positional) > len(signature.ordered):
        return f"passes {len(positional)} by position where it takes {len(signature.ordered)}"
    if twice := [name for name in filled if name in keywords and name in signature.named]:
        return f"passes {_listed(twice)} twice"
    missing = [name for name in signature.required if name not in filled and name not in keywords]
    if not missing or spreads or "**" in keywords:
        return ""
    # Variables that are named after the parameters show which one was skipped.
    spelt = [name_of(each) for each in positional]
    if spelt != list(filled) and spelt == [name for name in signature.ordered if name in spelt]:
        skipped = [name for name in signature.required if name not in spelt and name not in keywords]
        return f"omits the required {_listed(skipped)}, which shifts its other arguments"
    return f"omits the required {_listed(missing)}"


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names[:4]) + (" and more" if len(names) > 4 else "")
