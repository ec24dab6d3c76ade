"""Values that reach their consumer in another form than it expects: another order or type of key."""

from collections.abc import Iterator

from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.handoffs import Mismatch
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Value

_EFFORT = 80


def order_mismatches(program: Program) -> Iterator[Mismatch]:
    """`a, b = f()`, where `f` always ends with `return b, a`."""
    for part in (each for each in program.find("part") if each.const is not None and each.args[0].op == "call"):
        call = part.args[0]
        names = {each.const: bind.name for each in call.users if each.op == "part" for bind in each.users[:1]}
        if not (link := program.links.callee(call)):
            continue
        results = [end.args[0].bare for end in link.callee.returns]
        orders = {tuple(map(name_of, each.args)) if each.op == "tuple" else () for each in results}
        order, taken = orders.pop() if len(orders) == 1 else (), names.get(part.const)
        if len(order) == len(names) and taken and taken in order and None not in names:
            at = order.index(taken)
            if at > part.const and names.get(at) == order[part.const]:
                offer = results[0].at(f"returns `{order[part.const]}` before `{taken}`")
                yield Mismatch(call, taken, order[part.const], offer, f"place {part.const + 1} of `{spell(call)}`")


def key_type_mismatches(program: Program) -> Iterator[Mismatch]:
    """The keys of a JSON object are strings, so a number finds nothing."""
    for read in (each for each in program.find("call", "get") if each.lookup and _is_integer(each.args[1])):
        walk = upstream(program, read.args[0], derived=False, stop=lambda step: _parses(program, step), effort=_EFFORT)
        ends = [end for end in walk.finish() if end.value.op != "dict" or end.value.args]
        if walk.complete and ends and all(_parses(program, end) for end in ends):
            key, offer = spell(read.args[1]), ends[0].value.at("JSON gives every key back as a string")
            yield Mismatch(read, key, f"str({key})", offer, f"`{spell(read.args[0])}`")


def _parses(program: Program, step: Step) -> bool:
    return step.value.op == "call" and program.links.library_name(step.value) in ("json.load", "json.loads")


def _is_integer(value: Value) -> bool:
    made = value.bare
    if made.op == "part" and made.const == 0 and made.args[0].op == "element":
        return made.args[0].args[0].bare.name == "enumerate"
    if made.op == "element":
        return made.args[0].bare.name == "range"
    return (made.op, made.name) == ("call", "int") or (made.op == "param" and made.annotation == "int")
