"""Follows a value back to what it was made from, through calls, containers and attributes."""

from collections.abc import Callable, Iterator

from harnesscheck.analyzer.flow.steps import ANY, EFFORT, Calls, Keys, Step, Walk, insertion, key_of, matches
from harnesscheck.analyzer.libraries import KEEPS_ARGUMENT, KEEPS_RECEIVER, MAPS, PICKS_ELEMENT
from harnesscheck.analyzer.link.calls import Link, Links
from harnesscheck.analyzer.link.names import Instance, is_property
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Scope, Value


def upstream(
    program: Program,
    value: Value,
    *,
    keys: Keys = (),
    calls: Calls = (),
    derived: bool = True,
    stop: Callable[[Step], object] | None = None,
    effort: int = EFFORT,
) -> Walk:
    """Everything that the value, or its part under `keys`, comes from. `derived=False` follows copies only."""
    links = program.links
    return Walk(program, Step(value, keys, calls), lambda step: _inputs(links, step), derived, stop, effort)


def kept(call: Value) -> Value | None:
    """The operand that a library call merely converts, copies, parses or serialises."""
    if call.const and call.name in KEEPS_RECEIVER and (len(call.args) == 1 or call.name not in KEEPS_ARGUMENT):
        return call.args[0]
    if call.name == "cast" and len(call.args) == 3:
        return call.args[2]
    return call.argument(0) if call.name in KEEPS_ARGUMENT else None


def _inputs(links: Links, step: Step) -> Iterator[Step]:
    value, keys = step.value, step.keys
    args = value.args
    match value.op:
        case "bind" | "merge" | "or" | "return" | "yield" | "star":
            yield from map(step.to, args)
        case "const" | "def" | "unknown" | "caught":
            return
        case "class":
            yield from _attribute(links, step, value.defined) if keys else ()
        case "choice":
            yield from map(step.to, args[1:])
            if args[1].bare.op == args[2].bare.op == "const":  # then the test is all that it tells
                yield step.derive(args[0])
        case "and":
            yield step.to(args[-1])
            yield from map(step.derive, args[:-1])
        case "update":
            yield from _before_and_inserted(links, step)
        case "name" | "import" if not value.is_self:
            yield from (step.to(definition, calls=()) for definition in links.exported(value))
        case "name" | "param":
            yield from _given(links, step)
        case "attr" if definitions := links.exported(value):
            yield from (step.to(definition, calls=()) for definition in definitions)
        case "attr" | "item" | "element" | "part":
            yield step.to(args[0], (key_of(value), *keys))
        case "slice":
            yield step.to(args[0])
        case "setattr" | "setitem" | "pair":
            yield step.to(args[-1])
        case "list" | "tuple" | "set" | "dict" if keys:
            yield from _entries(step, args, value.labels or [str(position) for position in range(len(args))])
        case "comp" if keys:
            yield step.to(args[0], keys[1:])
        case "binary" if keys and value.name in ("+", "|"):
            yield from map(step.to, args)
        case "call":
            yield from _result(links, step)
        case _:
            yield from map(step.derive, args)


def _entries(step: Step, operands: tuple[Value, ...], labels: Keys | list[str]) -> Iterator[Step]:
    for label, operand in zip(labels, operands, strict=True):
        if label == "**" or operand.op == "star":
            yield step.to(operand)
        elif matches(step.keys[0], label or ANY):
            yield step.to(operand, step.keys[1:])


def _inserted(step: Step, change: Value, under: Keys, item: Value, calls: Calls) -> Iterator[Step]:
    if all(map(matches, step.keys, under)):
        at_change = step.to(change, calls=calls)
        yield at_change.to(item, step.keys[len(under) :]) if len(step.keys) >= len(under) else at_change.derive(item)


def _before_and_inserted(links: Links, step: Step) -> Iterator[Step]:
    before, change = step.value.args
    if change.name == "update" and change.receiver is before and step.keys and step.keys[0] in change.keywords:
        yield step.to(change).to(change.keywords[step.keys[0]], step.keys[1:])
        return
    if inserted := insertion(change):
        _, under, item = inserted
        yield from _inserted(step, change, under, item, step.calls)
        if change.op != "call" and ANY not in under and step.keys[: len(under)] == under:
            return  # overwritten
    elif change.op == "call":
        for link in links.outgoing(change):
            filled = [name for name, argument in links.arguments(link).items() if argument is before]
            for update in link.callee.find("update", *filled) if filled else ():
                yield step.to(update, calls=(*step.calls, link))
    yield step.to(before)


def _given(links: Links, step: Step) -> Iterator[Step]:
    parameter = step.value
    function = parameter.scope
    entered = bool(step.calls) and step.calls[-1].callee is function
    sites = [] if parameter.is_self else [step.calls[-1]] if entered else links.incoming(function)
    omitted = not sites
    for link in sites:
        found = list(_argument(links, step, link, step.calls[:-1] if entered else ()))
        omitted |= parameter.name not in links.arguments(link)
        yield from found
    if omitted and parameter.default:
        yield step.to(parameter.default)
    if not sites and step.keys:  # no caller shows which object it is, so any of its class will do
        for target in links.denotes(parameter):
            cls = target.cls if isinstance(target, Instance) else target
            if isinstance(cls, Scope) and cls.kind == "class":
                yield from _attribute(links, step, cls)


def _argument(links: Links, step: Step, link: Link, calls: Calls) -> Iterator[Step]:
    parameter, given = step.value, links.arguments(link)
    if parameter.const[0] == "**":
        if step.keys and step.keys[0] in given:
            yield step.to(given[step.keys[0]], step.keys[1:], calls)
        elif "**" in given:
            yield step.to(given["**"], calls=calls)
    elif parameter.const[0] == "*":
        named = sum(each.const[0] in ("positional", "either") for each in links.signature(link))
        yield from (step.to(each, step.keys[1:], calls) for each in link.positional[named:])
    elif parameter.name in given:
        yield step.to(given[parameter.name], calls=calls)
    elif "**" not in given and link.positional and link.positional[-1].op == "star" and parameter.const[0] != "keyword":
        position = parameter.scope.parameters.index(parameter) - link.bound - len(link.positional) + 1
        yield step.to(link.positional[-1], (str(position), *step.keys), calls)
    elif "**" in given:
        yield step.to(given["**"], (parameter.name, *step.keys), calls)


def _attribute(links: Links, step: Step, cls: Scope) -> Iterator[Step]:
    """Whatever any code puts in that attribute of that class."""
    name, rest = step.keys[0], step.keys[1:]
    member = links.member(cls, name)
    if member and member.bare.op == "def":
        method = member.bare.defined
        yield from (step.to(end, rest, ()) for end in method.returns if is_property(method))
        return
    declared = [member, *(each.exports.get(name) for each in links.subclasses(cls))]
    yield from (step.to(each, rest, ()) for each in declared if each and each.bare.op not in ("unknown", "def"))
    yield from (step.to(store, rest, ()) for store in links.attribute_writes(cls, name))
    inside = step.to(step.value, rest)
    for read in links.attribute_reads(cls, name) if not member or member.bare.op != "const" else ():
        for change in read.users:
            if (inserted := insertion(change)) and inserted[0] is read:
                yield from _inserted(inside, change, *inserted[1:], ())
    if member and member.op == "bind" and member.const:
        for link in (link for each in (cls, *links.subclasses(cls)) for link in links.incoming(each)):
            yield from _field(links, step, link, ())


def _field(links: Links, step: Step, link: Link, calls: Calls) -> Iterator[Step]:
    for name, argument in links.arguments(link).items():
        if name == "**":
            yield step.to(argument, calls=calls)
        elif matches(step.keys[0], name):
            yield step.to(argument, step.keys[1:], calls)


def _constructed(links: Links, step: Step, link: Link) -> Iterator[Step]:
    if not step.keys:
        yield from map(step.derive, link.call.args[1:])
        return
    name, rest = step.keys[0], step.keys[1:]
    cls = link.callee.owner if link.bound and link.callee.owner else link.callee
    if link.bound:
        stores = [store for store in link.callee.find("setattr", name) if store.args[0].is_self]
        yield from (step.to(store, rest, (*step.calls, link)) for store in stores)
        if not stores:
            yield from _attribute(links, step, cls)
        return
    yield from _field(links, step, link, step.calls)
    member = links.member(cls, name)
    if member and member.bare.op == "def":
        yield from _attribute(links, step, cls)
    elif member and member.bare.op != "unknown" and name not in links.arguments(link):
        yield step.to(member, rest, ())


def _result(links: Links, step: Step) -> Iterator[Step]:
    call, keys = step.value, step.keys
    outgoing = links.outgoing(call)
    for link in outgoing:
        if link.callee.kind == "class" or link.callee.name == "__init__":
            yield from _constructed(links, step, link)
        else:
            entered = (*step.calls, link)
            yields = link.callee.find("yield")
            inside = keys[1:] if yields or (call.name in MAPS and not link.direct) else keys
            yield from (step.to(end, inside, entered) for end in yields or link.callee.returns)
    if not outgoing:
        yield from _library_result(step, call, keys)


def _library_result(step: Step, call: Value, keys: Keys) -> Iterator[Step]:
    first, pair = call.argument(0), keys[1] if len(keys) > 1 else ""
    if lookup := call.lookup:
        yield step.to(lookup[0], (key_of(call), *keys))
    elif call.name in PICKS_ELEMENT and first:
        several = len(call.positional) > 1 and call.name != "next"
        yield from map(step.to, call.positional) if several else [step.to(first, (ANY, *keys))]
    elif call.name == "items" and call.const and pair == "1":
        yield step.to(call.args[0], (ANY, *keys[2:]))
    elif call.name == "enumerate" and first and pair:
        yield from [step.to(first, (ANY, *keys[2:]))] if pair == "1" else []
    elif call.name == "zip" and pair.isdigit() and (zipped := call.argument(int(pair))):
        yield step.to(zipped, (ANY, *keys[2:]))
    elif call.name == "gather" and keys and "return_exceptions" not in call.labels:
        yield from _entries(step, call.positional, [str(position) for position in range(len(call.positional))])
    elif call.name in ("field", "Field"):
        yield from map(step.to, [*call.positional[:1], *call.labelled("default")])
    elif (same := kept(call)) or (call.name in KEEPS_ARGUMENT and keys):
        yield from [step.to(same)] if same else []
        given = call.keywords if keys and call.name in ("dict", "SimpleNamespace", "Namespace") else {}
        yield from _entries(step, tuple(given.values()), tuple(given))
    else:
        yield from map(step.derive, call.args[not call.const :])
    if call.default:
        yield step.to(call.default)
