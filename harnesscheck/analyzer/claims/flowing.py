"""Whether data from one place reaches another, through calls, objects and stored files."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from msgspec import Struct

from harnesscheck.analyzer.claims.actions import CALLED, accesses_to, acting_on, calling, is_file
from harnesscheck.analyzer.claims.reach import is_unresolved
from harnesscheck.analyzer.claims.symbols import is_symbol, parameter, symbol, tidy
from harnesscheck.analyzer.effects import is_logging, starts_process
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.fields import field_of, fields
from harnesscheck.analyzer.flow.files import Access, accesses, touches, written
from harnesscheck.analyzer.flow.settings import variable_uses
from harnesscheck.analyzer.flow.steps import Calls, Step, insertion
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Value
from harnesscheck.types.findings import Evidence

_EFFORT = 20_000
Start = tuple[Value, Calls]


class Flow(Struct):
    way: list[Evidence] = []  # empty if it was not seen to arrive
    unclear: list[Evidence] = []  # where the analysis lost it
    left_open: list[Evidence] = []  # where it leaves the source


def sources(program: Program, text: str) -> list[Start]:
    """A function's results, a parameter, a file's content, a field, a setting, or a reply."""
    text = tidy(text)
    if text.startswith(CALLED):
        return [(call, ()) for call in calling(program, text).sites]
    if _is_code(text):
        given = parameter(program, text)
        return [(given, ())] if given else [(call, ()) for call in calling(program, text).sites]
    sites = acting_on(program, text, ("reads",)).sites
    if text.startswith(("env:", "flag:")) or "#" in text:
        return [(site, ()) for site in sites]
    return [(access.call, access.calls) for access in accesses_to(program, text, ("reads",))]


def flow(program: Program, source: str, target: str) -> Flow:
    arrives, found = _arrival(program, tidy(target)), Flow()
    pending: list[tuple[Start, list[Evidence]]] = [(start, []) for start in sources(program, source)]
    seen = {start for start, _ in pending}
    if not _is_code(source) or not parameter(program, source):
        origin = calling(program, source) if _is_code(source) or source.startswith(CALLED) else None
        origin = origin or acting_on(program, source, ("reads",))
        found.unclear += [value.at(why) for value, why in origin.unclear.items()]
    for (value, calls), before in pending:
        walk = downstream(program, value, calls=calls, stop=lambda step: is_logging(step.value), effort=_EFFORT)
        for step in walk:
            if end := arrives(step):
                found.way = [*before, *_hops(step), end.at(f"reaches `{target}`")]
                return found
            for access, key in _stored(program, step):
                if not access.file:
                    found.left_open.append(access.site.at("it is stored in a file whose name is not known"))
                way = [*before, *_hops(step), access.site.at(f"stores it in `{access.file}`")]
                fresh = [start for start in _read_back(program, access, key) if start not in seen]
                seen.update(fresh)
                pending += [(start, way) for start in fresh]
            _note_losses(program, step, found)
        if not walk.complete:
            found.unclear.append(value.at("it spreads further than the analysis follows"))
    return found


def _is_code(text: str) -> bool:
    return is_symbol(text) and not text.startswith(("flag:", *CALLED))


def _arrival(program: Program, target: str) -> Callable[[Step], Value | None]:
    """Gives the value at which a step has arrived."""
    if _is_code(target) and (given := parameter(program, target)):
        return lambda step: given if step.value is given else _as_field(program, step, given)
    if _is_code(target) or target.startswith(CALLED):
        calls = set(calling(program, target).sites)
        own = set(symbol(program, target).parameters) if _is_code(target) else set()
        return lambda step: next(
            (call for call in step.value.users if call in calls and step.value in call.args[1:]),
            step.value if step.value in own and not step.value.is_self else None,
        )
    sites = set(acting_on(program, target, ("writes",)).sites)
    if target.startswith("env:"):
        return lambda step: step.value if step.value in sites else None
    file, _, key = target.partition("#")
    filled = {
        use.value
        for access in accesses_to(program, file)
        for use in fields(program, access).uses
        if use.put and use.field == key
    }

    def stored(step: Step) -> Value | None:
        stores = (access for access, field in _stored(program, step) if key in ("", field))
        found = next((access.site for access in stores if access.file and is_file(file, access.file)), None)
        return found or (step.value if step.value in filled else None)

    return stored


def _as_field(program: Program, step: Step, given: Value) -> Value | None:
    built = step.value.op == "call" and given.scope in program.links.callees(step.value)
    return step.value if built and given.op == "bind" and step.keys[:1] == (given.name,) else None


def _stored(program: Program, step: Step) -> Iterator[tuple[Access, str]]:
    for user in step.value.users:
        for access in _stores(program).get((user, step.value), ()):
            if not (step.calls and access.calls) or step.calls[-1] == access.calls[-1]:
                yield access, field_of(step.keys)
    if step.previous is None:  # a copy reads and writes in one call
        yield from ((access, "") for access in _stores(program).get((step.value, step.value), ()))


@once
def _stores(program: Program) -> dict[tuple[Value, Value], list[Access]]:
    stores: dict[tuple[Value, Value], list[Access]] = {}
    for access in (each for each in accesses(program) if each.mode == "writes"):
        is_copy = len({path for _, path in touches(program, access.call)}) > 1
        for write in [(access.call, access.call)] if is_copy else written(program, access.call):
            stores.setdefault(write, []).append(access)
    return stores


def _read_back(program: Program, write: Access, key: str) -> Iterator[Start]:
    for access in accesses_to(program, write.file, ("reads",)) if write.file else ():
        known = fields(program, access)
        if key and known.closed:
            yield from ((use.value, use.calls) for use in known.uses if use.field == key)
        else:
            yield access.call, access.calls


def _note_losses(program: Program, step: Step, found: Flow) -> None:
    value = step.value
    if value.op in ("setattr", "setitem") and (inserted := insertion(value)) and not value.users:
        root = inserted[0]
        owner = root.args[0] if root.op == "attr" else root
        if not (program.links.classes(owner) or (root.op == "name" and program.links.exported(root))):
            found.unclear.append(value.at("it is put in an object that is not resolved"))
        elif any(use.value is value for use in variable_uses(program)):
            found.left_open.append(value.at("it is put in the environment"))
    for call in value.users:
        if call.op != "call" or value not in call.args[1:] or is_logging(call) or program.links.outgoing(call):
            continue
        if is_unresolved(program, call) and not call.lookup:
            found.unclear.append(call.at(f"`{spell(call, 1)}` is not resolved"))
        elif starts_process(program, call):
            found.left_open.append(call.at("it is handed to a process"))
        elif not call.users and (call, value) not in _stores(program) and not insertion(call):
            found.left_open.append(call.at(f"`{call.name}` may keep it"))


def _hops(step: Step) -> list[Evidence]:
    trail = step.trail()
    entered = [now.value for before, now in pairwise(trail) if now.value.scope is not before.value.scope]
    return [trail[0].value.at("starts here"), *(each.at(f"as `{spell(each, 1)}`") for each in entered[-4:])]
