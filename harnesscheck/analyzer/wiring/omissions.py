"""The calls that leave out a setting which they could pass, and have reason to."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from harnesscheck.analyzer.flow.configuration import Draw, also_holds, default_of, draws, is_flag, is_setting
from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.settings import (
    EVALUATES,
    defines_experiment,
    is_consequential,
    is_incidental,
    varies_by_call,
)
from harnesscheck.analyzer.vocabulary.words import mentions, words
from harnesscheck.analyzer.wiring.disowned import is_disowned
from harnesscheck.analyzer.wiring.exposure import answers_to_interface
from harnesscheck.analyzer.wiring.inertness import idle_uses, is_unused

Reason = Literal["configuration", "parameter", "twin"]
_TWIN_ARGUMENTS = 5  # calls that agree on so many were written from one another


class Omission(NamedTuple):
    parameter: Value  # or the field of a dataclass
    link: Link
    reason: Reason
    source: Value  # the sibling's argument, or the caller's own parameter
    passing: dict[Link, Value]  # the calls that it should agree with, and what they give


@once
def omissions(program: Program) -> list[Omission]:
    found = {(each.link, each.parameter): each for each in (*_of_unused_options(program), *_among_siblings(program))}
    return [each for each in found.values() if not _is_deliberate(program, each)]


def _of_unused_options(program: Program) -> Iterator[Omission]:
    """A function takes an option and does nothing with it, while a function that it calls takes the same one."""
    for name, functions in sorted(program.code.index("param").items()):
        if len(functions) < 2 or is_incidental(name):
            continue
        for own in (each for scope in functions for each in scope.find("param", name) if each.default):
            if is_unused(own):
                yield from _withheld(program, own, {title for each in functions for title in (each.name, _title(each))})


def _withheld(program: Program, own: Value, takers: set[str]) -> Iterator[Omission]:
    for link in filter(None, map(program.links.callee, own.scope.find("call", *takers))):
        for parameter in link.callee.find("param", own.name):
            is_lost = parameter.default and _omits(program, link, parameter) and idle_uses(program, parameter) is None
            if is_lost and (is_consequential(own.name) or not answers_to_interface(program, own.scope)):
                yield Omission(parameter, link, "parameter", own, {})


def _among_siblings(program: Program) -> Iterator[Omission]:
    for parameter in _candidates(program):
        calls = [link for link in program.links.incoming(parameter.scope) if link.direct]
        given = {link: _given(program, link).get(parameter.name) for link in calls}
        passing = {link: argument for link, argument in given.items() if argument and _varies(argument)}
        for link in calls if passing else ():
            if _omits(program, link, parameter) and (found := _reason(program, parameter, link, passing)):
                reason, source = found
                alike = {each: argument for each, argument in passing.items() if reason != "twin" or argument is source}
                yield Omission(parameter, link, reason, source, alike)


def _candidates(program: Program) -> Iterator[Value]:
    """Optional parameters and fields that bear on a result: by their own name, or by their function's."""
    called = {*program.names("call"), *program.code.index("renamed")}
    telling = list(filter(is_consequential, program.names("param")))
    taking = set(program.scopes_with("param", *telling) if telling else ())
    for scope in (each for each in program.scopes if _title(each) in called):
        evaluates = _evaluates(scope)
        if scope.kind == "class":
            yield from (
                each for each in scope.find("bind") if each.const and is_consequential(each.name) and default_of(each)
            )
        for parameter in scope.parameters if evaluates or scope in taking else ():
            bears = is_consequential(parameter.name) or (evaluates and not is_incidental(parameter.name))
            if bears and parameter.default and not is_unused(parameter):
                yield parameter


def _title(callee: Scope) -> str:
    return callee.owner.name if callee.owner and callee.name == "__init__" else callee.name


def _evaluates(callee: Scope) -> bool:
    named = words(callee.path.removesuffix(".py").rpartition("/")[2] if callee.name == "main" else _title(callee))
    verb = named[:1] if callee.name != "__init__" else ()
    return callee.kind == "function" and not EVALUATES.isdisjoint((*verb, *named[-1:]))


@once_each
def _given(program: Program, link: Link) -> dict[str, Value]:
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


def _varies(argument: Value) -> bool:
    return any(each.op != "const" for each in argument.alternatives())


def _omits(program: Program, link: Link, parameter: Value) -> bool:
    spreads = any(each.op == "star" for each in link.positional)
    return not (spreads or {parameter.name, "**"} & _given(program, link).keys())


def _reason(program: Program, parameter: Value, link: Link, passing: dict[Link, Value]) -> tuple[Reason, Value] | None:
    name, caller = parameter.name, link.call.scope
    for sibling, argument in passing.items():
        if any(_share_configuration(program, link, sibling, draw) for draw in draws(argument)):
            return "configuration", argument
    if varies_by_call(name):
        return None
    alike = [
        argument
        for sibling, argument in passing.items()
        if defines_experiment(name) and _differ_in_one(program, link, sibling)
    ]
    for argument in alike:
        if _is_at_hand(program, argument, caller):
            return "configuration", argument
    handed_on = [each for label, each in _given(program, link).items() if (each.op, each.name) == ("param", label)]
    for own in caller.find("param", name) if is_consequential(name) else ():
        if len(handed_on) > 1 or own in alike:
            return "parameter", own
    twins = (argument for sibling, argument in passing.items() if _is_twin(program, link, sibling, name))
    return next((("twin", argument) for argument in twins), None)


def _differ_in_one(program: Program, link: Link, sibling: Link) -> bool:
    """Whether the sibling fills one more parameter, and the rest are the same ones."""
    mine, theirs = _given(program, link), _given(program, sibling)
    return mine.keys() < theirs.keys() and len(theirs) == len(mine) + 1


def _is_at_hand(program: Program, argument: Value, caller: Scope) -> bool:
    """Whether the caller reads the configuration that a sibling's argument came from, or shares its module's."""
    holders = dict.fromkeys(lookup[0] for each in caller.values if (lookup := each.lookup) and lookup[1])
    for draw in draws(argument):
        alike = (each for each in holders if mentions(name_of(each), CONFIG) and mentions(name_of(draw.holder), CONFIG))
        if any(also_holds(program, each, draw) for each in alike) and is_setting(program, draw):
            return True
    is_global = argument.scope.module is caller.module and argument.op == "name"
    return is_global and any(each.kind == "env" for each in origins(program, argument, derived=False, effort=20))


def _is_twin(program: Program, link: Link, sibling: Link, name: str) -> bool:
    """Whether two long calls of an evaluator agree on everything else, or very nearly."""
    mine, theirs = _given(program, link), _given(program, sibling)
    if len(mine) < _TWIN_ARGUMENTS or not mine.keys() < theirs.keys() or not _evaluates(link.callee):
        return False
    extra = len(theirs) - len(mine)
    return extra <= 2 if is_consequential(name) else extra == 1 and is_flag(program, theirs[name])


def _share_configuration(program: Program, link: Link, sibling: Link, draw: Draw) -> bool:
    """Whether the call fills other parameters as its sibling does, from something that has this setting too."""
    theirs = _given(program, sibling)
    shared = [
        mine
        for name, argument in _given(program, link).items()
        for mine in draws(argument)
        if name in theirs and mine.key in [each.key for each in draws(theirs[name])]
    ]
    return bool(shared) and is_setting(program, draw) and any(also_holds(program, each.holder, draw) for each in shared)


def _is_deliberate(program: Program, omission: Omission) -> bool:
    """Whether the setting gets there another way, or the call is the arm for when it is not set."""
    parameter, link, _, source, _ = omission
    call, names = link.call, {parameter.name, name_of(source.bare), name_of(source)} - {""}
    around = (each for each in call.conditions if each.kind in ("if", "unless"))
    tests = [arm.test for arm in around if arm.test and not (arm.twin and arm.twin.ending in ("raise", "exit"))]
    if any(name_of(each) in names for value in (*tests, *call.args) for each in _near(value)):
        return True
    arms = [arm for other in omission.passing if other.call.scope is call.scope for arm in other.call.conditions]
    apart = [arm.test for arm in arms if arm.kind == "if" and arm.test and arm not in call.conditions]
    if any(name_of(each) in names for test in apart for each in _near(test)):
        return True
    if any(not store.args[0].is_self for store in call.scope.find("setattr", parameter.name)):
        return True
    default = default_of(parameter)
    looks_it_up = any(each.lookup and name_of(each).lower() in names for each in link.callee.values)
    return bool(default and default.const is None and looks_it_up) or is_disowned(program, call, source)


def _near(value: Value, depth: int = 4) -> Iterator[Value]:
    """The value and what it is directly made from."""
    yield value
    for operand in value.args if depth else ():
        yield from _near(operand, depth - 1)
