"""Whether a value changes anything. Whatever cannot be followed is taken to."""

from collections.abc import Iterator

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.steps import insertion
from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.link.names import enclosing_class
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.wiring.exposure import answers_to_interface, is_read_whole, possible_reads

MAKES_FOLDER = ("mkdir", "makedirs")
_EFFORT = 60
_ONLY_ASKS = ("exists", "isdir", "is_dir", "format", "len")
_ONLY_MAKES = ("Semaphore", "BoundedSemaphore", "Random", "RandomState", "default_rng")
_COMPUTES = ("bind", "merge", "choice", "or", "and", "not", "compare", "template", "binary", "update", "setitem")
_LEAVES = ("return", "yield", "raise", "exit", "continue", "break", "unknown")


class _EffectError(Exception):
    """The value does something, or goes where it cannot be followed."""


@once_each
def idle_uses(program: Program, value: Value) -> list[Value] | None:
    """The log lines, `mkdir`s, unread stores and unread parameters where it ends; None if it has any other effect."""
    reached, pending = {value: None}, [value]
    try:
        while pending and len(reached) < _EFFORT:
            following = dict.fromkeys(each for each in _onward(program, pending.pop()) if each not in reached)
            reached |= following
            pending += following
    except _EffectError:
        return None
    holders = (_holder(each) for each in reached)
    if pending or any(cls and is_read_whole(program, cls) for cls in holders):  # the dearest question comes last
        return None
    ends = (each for each in reached if each is not value and _is_end(program, each))
    return sorted(ends, key=lambda end: (end.scope.path, end.line))


def _holder(value: Value) -> Scope | None:
    """The class that has the value as an attribute."""
    if value.op == "setattr":
        return enclosing_class(value.scope)
    return value.scope if value.op == "bind" and value.scope.kind == "class" else None


def is_unused(parameter: Value) -> bool:
    function = parameter.scope
    return not (parameter.users or parameter.name in function.captured or function.find("call", "locals"))


def _is_end(program: Program, value: Value) -> bool:
    return value.op in ("setattr", "setitem") or _is_idle(program, value) or (value.op == "param" and not value.users)


def _is_idle(program: Program, call: Value) -> bool:
    return call.op == "call" and (call.name in MAKES_FOLDER or is_logging(call)) and not program.links.outgoing(call)


def _is_harmless(program: Program, call: Value) -> bool:
    is_pure = call.name in _ONLY_ASKS + _ONLY_MAKES or (
        kept(call) is not None and call.name not in ("dump", "load", "create_task") and not touches(program, call)
    )
    return _is_idle(program, call) or (is_pure and not program.links.outgoing(call))


def _onward(program: Program, value: Value) -> Iterator[Value]:
    for user in value.users:
        if user.op == "call":
            yield from _into_call(program, value, user)
        elif user.op in _COMPUTES or (user.op == "setattr" and user.args[1] is value):
            yield user
        elif (user.op, user.name) != ("test", "if") and (user.op != "tuple" or user.users):  # `a, b = x, y` has none
            raise _EffectError
    for arm in value.scope.conditions if value.users else ():
        if arm.test is value:
            yield from _guarded(program, arm)
    if value.op == "setattr":
        cls = enclosing_class(value.scope)
        if not (cls and value.args[0].is_self) or program.links.method(cls, value.name):
            raise _EffectError
        yield from possible_reads(program, cls, value.name)
    elif value.op == "setitem":
        yield from _own_dictionary(value)
    elif value.op in ("bind", "param", "choice", "merge", "update") and value.name:
        yield from _from_other_scopes(program, value)


def _from_other_scopes(program: Program, variable: Value) -> Iterator[Value]:
    scope, name = variable.scope, variable.name
    if scope.kind == "function":
        is_global = variable.op == "bind" and bool(variable.labels)
        if is_global or name.startswith("_") or name in scope.captured or scope.find("call", "locals", "eval"):
            raise _EffectError
        if variable.op != "param" and any(read.op == "name" for read in scope.find("name", name)):
            raise _EffectError  # read on a later turn of a loop
    elif scope.kind == "class":
        yield from possible_reads(program, scope, name)
    elif (
        program.scopes_with("attr", name)
        or name in program.names("import")  # by a path that may not resolve from here
        or any(_may_ask_for(user, variable) for text in program.find("const", name) for user in text.users)
        or program.links.readers(variable)
        or name in scope.captured
        or scope.module.find("call", "globals")
    ):
        raise _EffectError


def _may_ask_for(user: Value, variable: Value) -> bool:
    """Whether a use of the variable's name as text may be a way to reach it."""
    return not (_reads_environment(user) or is_logging(user) or user in variable.ancestors())


def _reads_environment(call: Value) -> bool:
    return call.name == "getenv" or bool(call.lookup and call.lookup[0].name == "environ")


def _into_call(program: Program, value: Value, call: Value) -> Iterator[Value]:
    links = program.links
    if _is_harmless(program, call):
        yield call
        return
    if value is call.args[0] or not links.outgoing(call):
        raise _EffectError
    for link in links.outgoing(call):
        given = [name for name, argument in links.arguments(link).items() if argument is value]
        parameters = [each for each in links.signature(link) if each.name in given and each.op == "param"]
        if not (link.direct and parameters):
            raise _EffectError
        if any(not each.users for each in parameters) and answers_to_interface(program, link.callee):
            raise _EffectError
        yield from parameters


def _guarded(program: Program, arm: Condition) -> Iterator[Value]:
    """What a branch does, which is all that its test does."""
    if _is_validation(arm) or (arm.twin and _is_validation(arm.twin)):
        return
    if arm.ending or arm.kind not in ("if", "unless"):
        raise _EffectError
    for value in arm.body:
        if value.op in _LEAVES or (value.op == "call" and not _is_harmless(program, value)):
            raise _EffectError
        if value.op in ("bind", "setattr", "setitem") or _is_idle(program, value):
            yield value


def _is_validation(arm: Condition) -> bool:
    """`if trials < 1: raise` checks the setting, and does not apply it. An upper bound may be a refusal to."""
    test = arm.test
    if test is None or test.op != "compare" or arm.ending != "raise":
        return False
    return test.name in ("<", "<=") and test.args[1].op == "const"


def _own_dictionary(store: Value) -> Iterator[Value]:
    """Every version of a dictionary that the function made, and gave one name."""
    inserted = insertion(store)
    root = inserted[0] if inserted and len(inserted[1]) == 1 and store.scope.kind == "function" else None
    if root is None or not all(each.op == "dict" and len(each.users) == 1 for each in root.alternatives()):
        raise _EffectError
    yield from (user for each in root.alternatives() for user in each.users)
    yield from store.scope.find("update", root.name)
