"""Effects that one function keeps behind a gate or a permission check, and a function beside it does not."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.effects import starts_process
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.guarding import ADOPTING, PERMITTING, SCREENING
from harnesscheck.analyzer.vocabulary.verdicts import REFUSALS
from harnesscheck.analyzer.vocabulary.words import mentions, words


class Unscreened(Struct, frozen=True, eq=False):
    name: str  # of the parameter, in both functions
    effect: Value
    guard: Value
    sibling: Value  # the like effect that comes after the guard


def unscreened_effects(program: Program) -> Iterator[Unscreened]:
    """The two take a parameter of one name to the same kind of effect."""
    named = (each for each in program.scopes_named(SCREENING | PERMITTING) if each.kind == "function")
    for function in filter(_decides_permission, named):
        for guard in (link.call for link in program.links.incoming(function)):
            for parameter in (each for each in guard.positional if each.op == "param" and not each.is_self):
                for kind, sibling in _effects(program, parameter).items():
                    if _holds_back(function, guard, sibling):
                        rivals = _careless_peers(program, guard, parameter.name, kind)
                        yield from (Unscreened(parameter.name, each, guard, sibling) for each in rivals)


def _decides_permission(function: Scope) -> bool:
    """By its name, its refusal or the list that it consults. A check of an argument's form protects no effect."""
    if mentions(function.name, PERMITTING) or function.find("raise", *REFUSALS):
        return True
    lists = (each.args[1] for each in function.find("compare", "in", "not in"))
    return any(each.op != "const" and mentions(each.name, PERMITTING) for each in lists)


def _holds_back(function: Scope, guard: Value, effect: Value) -> bool:
    tests = (each for when in effect.conditions if when.test for each in when.test.ancestors())
    refuses = bool(function.find("raise")) and not guard.users
    return guard.index < effect.index and not exclusive(guard, effect) and (refuses or guard in tests)


def _effects(program: Program, parameter: Value) -> dict[str, Value]:
    """What is done with it, by a key that like effects share."""
    found = {}
    for use in parameter.users:
        if use.op == "setitem" and use.args[1] is parameter and use.args[0].op == "attr":
            found[spell(use.args[0])] = use
        elif use.op != "call":
            continue
        elif starts_process(program, use) and use.argument(0) is parameter:
            found["command"] = use
        elif ("writes", parameter) in touches(program, use):
            found["path"] = use
        elif use.argument(0) is parameter and _adopts(program, use):
            found[use.name] = use
    return found


def _adopts(program: Program, call: Value) -> bool:
    """One that can raise may refuse for itself."""
    is_named_so = not ADOPTING.isdisjoint(words(call.name)[:1])
    return is_named_so and not any(each.find("raise") for each in program.links.callees(call))


def _careless_peers(program: Program, guard: Value, name: str, kind: str) -> Iterator[Value]:
    """A private function's callers may have checked."""
    peers = (each for each in guard.scope.module.scopes if each.parent is guard.scope.parent)
    for peer in (each for each in peers if not each.name.startswith("_") and not each.find("call", guard.name)):
        for parameter in peer.find("param", name):
            effect = _effects(program, parameter).get(kind)
            if effect and not _may_be_screened(program, parameter, effect, guard):
                yield effect


def _may_be_screened(program: Program, parameter: Value, effect: Value, guard: Value) -> bool:
    """A caller applies the guard, or the value has been compared or given to the harness's own code on the way."""
    if any(link.call.scope.find("call", guard.name) for link in program.links.incoming(effect.scope)):
        return True
    tests = (when.test for when in effect.conditions if when.test and when.test is not parameter)
    tested = (each for test in tests for each in test.ancestors())
    earlier = (use for use in parameter.users if use.op == "call" and use.index < effect.index)
    return parameter in tested or any(program.links.outgoing(use) or mentions(use.name, SCREENING) for use in earlier)
