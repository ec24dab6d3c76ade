"""Follows a value forward to what is made from it, through calls, containers and attributes."""

from collections.abc import Callable, Iterator

from harnesscheck.analyzer.flow.steps import ANY, EFFORT, Calls, Keys, Step, Walk, insertion, key_of, matches
from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.libraries import PICKS_ELEMENT
from harnesscheck.analyzer.link.calls import Link, Links
from harnesscheck.analyzer.link.names import is_property
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value

_VARIABLES = ("bind", "update", "merge", "choice", "param")


def downstream(
    program: Program,
    value: Value,
    *,
    keys: Keys = (),
    calls: Calls = (),
    derived: bool = True,
    stop: Callable[[Step], object] | None = None,
    effort: int = EFFORT,
) -> Walk:
    """Everything that the value reaches. `derived=False` follows it only while it, or a part of it, is unchanged."""
    links = program.links
    return Walk(program, Step(value, keys, calls), lambda step: _outputs(links, step), derived, stop, effort)


def _outputs(links: Links, step: Step) -> Iterator[Step]:
    value = step.value
    if value.op in ("return", "yield"):
        yield from _to_callers(links, step)
        return
    if value.op in ("setattr", "setitem") or (value.op == "call" and _was_inserted(step)):
        yield from _into_container(links, step)
        return
    for user in value.users:
        yield from _use(links, step, user)
    if value.op in _VARIABLES and value.name:
        yield from (step.to(reader, calls=()) for reader in links.readers(value))


def _was_inserted(step: Step) -> bool:
    inserted = insertion(step.value)
    return bool(inserted and step.previous and step.previous.value is inserted[2])


def _use(links: Links, step: Step, user: Value) -> Iterator[Step]:
    value, keys = step.value, step.keys
    match user.op:
        case "bind" | "merge" | "or" | "return" | "yield" | "star" | "test" | "exit":
            yield step.to(user)
        case "update":
            if user.args[0] is value and not _overwrites(user.args[1], keys):
                yield step.to(user)
        case "choice":
            if value in user.args[1:]:
                yield step.to(user)
            elif not user.name or user.args[1].bare.op == user.args[2].bare.op == "const":
                yield step.derive(user)
        case "and":
            yield step.to(user) if user.args[-1] is value else step.derive(user)
        case "attr" | "item" | "element" | "part" if user.args[0] is value:
            yield from _pick(step, user)
        case "slice" if user.args[0] is value:
            yield step.to(user)
        case "setattr" | "setitem" | "pair":
            if user.args[-1] is value:
                yield step.to(user)
            elif user.op == "pair":
                yield step.derive(user)
        case "list" | "tuple" | "set" | "dict":
            at = user.args.index(value)
            label = user.labels[at] if user.labels else str(at) if user.op == "tuple" else ""
            yield step.to(user, keys if label == "**" or value.op == "star" else (label or ANY, *keys))
        case "comp":
            if user.args[0] is value:
                yield step.to(user, (ANY, *keys))
            elif not keys:
                yield step.derive(user)
        case "binary" if keys and user.name in ("+", "|"):
            yield step.to(user)
        case "call":
            yield from _as_operand(links, step, user)
        case _:
            yield step.derive(user)


def _overwrites(change: Value, keys: Keys) -> bool:
    inserted = insertion(change) if change.op != "call" else None
    return bool(inserted and ANY not in inserted[1] and keys[: len(inserted[1])] == inserted[1])


def _pick(step: Step, user: Value, key: str = "") -> Iterator[Step]:
    key = key or key_of(user)
    if not step.keys:
        yield Step(user, (), step.calls, step.exact, (*step.taken, key) if step.exact else (), step)
    elif matches(key, step.keys[0]) and (user.op != "attr" or step.keys[0] != ANY):
        yield step.to(user, step.keys[1:])


def _as_operand(links: Links, step: Step, call: Value) -> Iterator[Step]:
    value, keys = step.value, step.keys
    outgoing = links.outgoing(call)
    for link in outgoing:
        yield from _into_callee(links, step, link)
    if outgoing:
        return
    lookup, inserted = call.lookup, insertion(call)
    if lookup and lookup[0] is value:
        yield from _pick(step, call)
    elif value is call.default or value is kept(call) or (inserted and inserted[2] is value):
        yield step.to(call)
    elif inserted:
        return
    elif call.name in PICKS_ELEMENT and call.positional == (value,):
        yield from _pick(step, call, ANY)
    elif call.name in ("items", "enumerate", "zip") and keys:
        position = call.positional.index(value) if call.name == "zip" and value in call.positional else 1
        yield step.to(call, (ANY, str(position), *keys[1:]))
    elif call.name == "dict" and (labels := [label for label, each in call.keywords.items() if each is value]):
        yield step.to(call, keys if labels[0] == "**" else (labels[0], *keys))
    else:
        yield step.derive(call)


def _into_callee(links: Links, step: Step, link: Link) -> Iterator[Step]:
    value, callee, entered = step.value, link.callee, (*step.calls, link)
    parameters = {each.name: each for each in links.signature(link)}
    rest = {each.const[0]: each for each in parameters.values() if each.op == "param"}
    labels = [label for label, argument in links.arguments(link).items() if argument is value]
    for label in labels:
        keys = step.keys
        if label == "**" and keys:
            label, keys = keys[0], keys[1:]
        if label == "**":
            yield step.to(link.call) if callee.kind == "class" else step.derive(link.call)
        elif callee.kind == "class":
            yield step.to(link.call, (label, *keys))
            yield from (
                step.to(read, keys, ()) for read in links.attribute_reads(callee, label) if read.args[0].is_self
            )
        elif label in parameters:
            yield step.to(parameters[label], keys, entered)
        elif "**" in rest:
            yield step.to(rest["**"], (label, *keys), entered)
    if not labels and "*" in rest and value in link.positional:
        yield step.to(rest["*"], (ANY, *step.keys), entered)
    elif not labels and value is link.call.receiver and link.bound and callee.parameters:
        yield step.to(callee.parameters[0], calls=entered)


def _to_callers(links: Links, step: Step) -> Iterator[Step]:
    function = step.value.scope
    keys = (ANY, *step.keys) if step.value.op == "yield" else step.keys
    if step.calls and step.calls[-1].callee is function:
        yield step.to(step.calls[-1].call, keys, step.calls[:-1])
    elif function.owner and is_property(function):
        yield from (step.to(read, keys, ()) for read in links.attribute_reads(function.owner, function.name))
    else:
        yield from (step.to(link.call, keys, ()) for link in links.incoming(function))


def _into_container(links: Links, step: Step) -> Iterator[Step]:
    change, inserted = step.value, insertion(step.value)
    assert inserted
    root, keys = inserted[0], (*inserted[1], *step.keys)
    for update in change.users:
        if update.op == "update":
            yield step.to(update, keys)
            if step.calls and any(each.op == "param" for each in update.alternatives()):
                filled = (user for user in step.calls[-1].call.users if user.op == "update")
                yield from (step.to(each, keys, step.calls[:-1]) for each in filled)
    if root.op == "name" and not root.is_self:
        yield from (step.to(definition, keys, ()) for definition in links.exported(root))
    is_callers = change.op == "setattr" and not step.calls and any(each.op == "param" for each in root.alternatives())
    owner, name, rest = (
        (root, keys[0], keys[1:])
        if root.is_self or is_callers
        else (root.args[0], root.name, keys)
        if root.op == "attr"
        else (None, "", ())
    )
    for cls in links.classes(owner) if owner else ():
        yield from (step.to(read, rest, ()) for read in links.attribute_reads(cls, name))
