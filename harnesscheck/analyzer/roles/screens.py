"""Effects whose input a function screens on one way through it, and not on another."""

from collections.abc import Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import asks_model, is_logging, starts_process
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.guarding import ADOPTING, CLEANSING, EXECUTING, OUTWARD, SCREENING
from harnesscheck.analyzer.vocabulary.words import mentions, words

_ACTING = ADOPTING | EXECUTING | OUTWARD
_STORING = ("save", "store", "write", "dump")  # each function stores data of its own kind
_PROMPTS = ("messages", "prompt", "input")
_INERT = ("const", "name", "import")


@dataclass(frozen=True, eq=False)
class Unscreened:
    effect: Value
    guard: Value
    sibling: Value  # the like effect that comes after the guard


def unscreened_effects(program: Program) -> Iterator[Unscreened]:
    names = [name for name in program.names("call") if mentions(name, SCREENING | CLEANSING)]
    for guard in program.find("call", *names) if names else ():
        link = program.links.callee(guard)
        if not link or link.callee.kind != "function" or not guard.positional:
            continue
        for sibling, kind in _screened(program, guard, link.callee):
            for effect in _rivals(sibling, is_general=kind == "path" or not sibling.name.startswith(_STORING)):
                given = _inputs(program, effect).get(kind)
                if (
                    given
                    and _is_like(program, given, effect, guard, sibling)
                    and not _is_screened(effect, given, guard)
                ):
                    yield Unscreened(effect, guard, sibling)


def _screened(program: Program, guard: Value, function: Scope) -> Iterator[tuple[Value, object]]:
    """Each effect that gets what the guard has cleaned or let through, and as which input."""
    cleans = mentions(guard.name, CLEANSING)
    tested = {each for each in guard.scope.conditions if each.test and guard in _deciding(each.test)}
    refuses = bool(function.find("raise")) and not cleans
    subjects = {guard} if cleans else {each.bare for each in guard.positional if each.op not in _INERT}
    for call in guard.scope.find("call") if cleans or refuses or tested else ():
        is_after = call.index > guard.index and not exclusive(call, guard)
        if is_after and (cleans or refuses or not tested.isdisjoint(call.conditions)):
            given = _inputs(program, call).items()
            yield from ((call, kind) for kind, each in given if not subjects.isdisjoint(_carried(each)))


def _deciding(test: Value) -> Iterator[Value]:
    yield test
    if test.op in ("bind", "not", "and", "or", "part", "attr", "item", "compare"):
        yield from (each for operand in test.args for each in _deciding(operand))


def _carried(value: Value) -> list[Value]:
    """It, and what it merely wraps or serialises."""
    value = value.bare
    wraps = value.op in ("list", "star", "template", "binary") or value.name in ("dumps", "str", "split")
    return [value, *(each for operand in value.args if wraps for each in _carried(operand))]


def _inputs(program: Program, call: Value) -> dict[object, Value]:
    """What an effect is given, by a key that like effects share. Empty for a call that is worth no guard."""
    if starts_process(program, call):
        return dict(zip(["command"], call.positional, strict=False))
    if asks_model(program, call):
        return {("prompt", label): each for label, each in call.keywords.items() if label in _PROMPTS}
    paths = [path for mode, path in touches(program, call) if mode == "writes"]
    found: dict[object, Value] = dict(zip(["path"], paths, strict=False))
    if call.name in ("write", "write_text", "write_bytes", "dump"):
        return found | {("data", _target(call)): each for each in call.positional[:1]}
    acts = not _ACTING.isdisjoint(words(call.name)[:1]) and not mentions(call.name, SCREENING)
    given = enumerate(call.positional if acts and not is_logging(call) else ())
    return found | {(call.name, spell(call.args[0]), place): each for place, each in given}


def _target(write: Value) -> str:
    """The path or the stream that it writes to."""
    handle = write.args[-1] if write.name == "dump" else write.args[0]
    opened = handle.bare
    return (
        spell(opened.argument(0) or opened.args[0]) if opened.op == "call" and opened.name == "open" else spell(handle)
    )


def _rivals(sibling: Value, is_general: bool) -> Iterator[Value]:
    """The other calls of its function. A general guard is also due in the public functions beside it."""
    function = sibling.scope
    peers = [each for each in function.module.scopes if each.parent is function.parent] if is_general else []
    for scope in dict.fromkeys([function, *(each for each in peers if not each.name.startswith("_"))]):
        yield from (each for each in scope.find("call") if each is not sibling)


def _is_like(program: Program, given: Value, effect: Value, guard: Value, sibling: Value) -> bool:
    """The very value that is screened, or one that is made in the same way."""
    screened = [each for subject in guard.positional for each in _carried(subject) if each.op not in _INERT]
    own = [each for each in _carried(given) if each.op not in _INERT]
    if effect.scope is not sibling.scope:
        shared = [each for one in screened for each in own if one.op == each.op == "param" and one.name == each.name]
        # A helper's caller may have screened the value.
        is_helper = any(link.call.scope.find("call", guard.name) for link in program.links.incoming(effect.scope))
        return bool(shared) and not is_helper
    others = zip(effect.positional, sibling.positional, strict=False)
    if any(
        one is not given and one.bare is not other.bare and spell(one.bare) != spell(other.bare)
        for one, other in others
    ):
        return False
    return any(one is each or _is_made_alike(program, one, each) for one in screened for each in own)


def _is_made_alike(program: Program, first: Value, second: Value) -> bool:
    if first.op == second.op == "call" and (program.links.outgoing(first) or asks_model(program, first)):
        return first.name == second.name
    return first.op in ("call", "attr", "item") and spell(first) == spell(second)


def _is_screened(effect: Value, given: Value, guard: Value) -> bool:
    """Any guard has seen the value on the way."""
    own = {each for each in _carried(given) if each.op not in _INERT}
    for call in effect.scope.find("call"):
        is_guard = call.name == guard.name or mentions(call.name, SCREENING | CLEANSING)
        if is_guard and call.index < effect.index and not exclusive(call, effect):
            seen = {each for operand in call.args for each in _carried(operand)}
            if call in given.ancestors() or (not own.isdisjoint(seen) and not mentions(call.name, CLEANSING)):
                return True
    return False
