"""What a call gives its callee, and what it leaves to the defaults."""

from collections.abc import Iterable, Iterator

from harnesscheck.analyzer.flow.configuration import also_holds, default_of, draws, is_option, is_setting
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.settings import EVALUATES
from harnesscheck.analyzer.vocabulary.words import words


@once_each
def given_by(program: Program, link: Link) -> dict[str, Value]:
    """The call's arguments, with a `**` written out where it is of a dictionary whose keys can all be seen."""
    given = dict(program.links.arguments(link))
    spread = given["**"].bare if link.call.labels.count("**") == 1 else None
    if spread and _shows_its_keys(spread) and all("**" in each.labels for each in given["**"].users):
        del given["**"]
        given |= spread.keywords
    return given


def _shows_its_keys(value: Value) -> bool:
    return (
        all(value.labels) if value.op == "dict" else (value.op, value.name) == ("call", "dict") and not value.positional
    )


def omits(program: Program, link: Link, parameter: Value) -> bool:
    spreads = any(each.op == "star" for each in link.positional)
    return not (spreads or {parameter.name, "**"} & given_by(program, link).keys())


def title(callee: Scope) -> str:
    return callee.owner.name if callee.owner and callee.name == "__init__" else callee.name


def evaluates(callee: Scope) -> bool:
    named = words(callee.path.removesuffix(".py").rpartition("/")[2] if callee.name == "main" else title(callee))
    verb = named[:1] if callee.name != "__init__" else ()
    return callee.kind == "function" and not EVALUATES.isdisjoint((*verb, *named[-1:]))


def is_within_reach(program: Program, setting: Value, call: Value) -> bool:
    """Whether the call's function has the option too: its own, a global, or in a configuration that it is given."""
    if setting.scope is call.scope:
        return is_option(program, setting)
    for draw in draws(setting):
        is_global = draw.holder.op == "name" or draw.holder.scope.kind == "module"
        if is_global and setting.scope.module is call.scope.module and is_setting(program, draw):
            return True
        given = (each for each in call.scope.parameters if not each.is_self and each.name == name_of(draw.holder))
        if any(is_setting(program, draw) and also_holds(program, each, draw) for each in given):
            return True
    return False


def is_alike(call: Value, other: Value) -> bool:
    """Whether two calls of one name are spelt as calls of the same function."""
    return spell(call.args[0]) == spell(other.args[0])


def turns_on(call: Value, names: set[str]) -> bool:
    """Whether the call is in a branch on one of the names, such as the arm for a setting not being given."""
    around = (each for each in call.conditions if each.kind in ("if", "unless"))
    tests = [arm.test for arm in around if arm.test and not (arm.twin and arm.twin.ending in ("raise", "exit"))]
    return tests_any(tests, names)


def tests_any(tests: Iterable[Value], names: set[str]) -> bool:
    """A test of what some work returned is not a test of the settings that the work was given."""
    return any(name_of(each) in names for test in tests for each in _near(test, 4, into_work=False))


def mentions_any(values: Iterable[Value], names: set[str], depth: int = 4) -> bool:
    return any(name_of(each) in names for value in values for each in _near(value, depth))


def _near(value: Value, depth: int, *, into_work: bool = True) -> Iterator[Value]:
    """The value and what it is directly made from. One field of a record says nothing of the record's others."""
    yield value
    if value.op == "attr" and value.args[0].bare.op == "call" and value.args[0].bare.name[:1].isupper():
        return
    is_work = value.op == "call" and len(value.args) > 2 and not (value.lookup or value.name.startswith(("is", "has")))
    for operand in value.args if depth and (into_work or not is_work) else ():
        yield from _near(operand, depth - 1, into_work=into_work)


def looks_it_up(link: Link, parameter: Value, names: set[str]) -> bool:
    """Whether the callee can find the setting for itself, when it is not given one."""
    default = default_of(parameter)
    is_open = default is not None and default.const is None
    return is_open and any(each.lookup and name_of(each).lower() in names for each in link.callee.values)
