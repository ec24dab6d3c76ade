"""The calls that leave out a setting which they could pass, and have reason to."""

from collections.abc import Iterator

from harnesscheck.analyzer.flow.configuration import (
    Draw,
    also_holds,
    default_of,
    draws,
    is_configuration,
    is_flag,
    is_setting,
)
from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.settings import (
    POPULATION,
    is_consequential,
    is_incidental,
    is_telling,
    varies_by_call,
)
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.analyzer.wiring.arguments import (
    Omission,
    Reason,
    differ_in_one,
    evaluates,
    given_by,
    is_counterpart,
    is_wrapper,
    is_written_out,
    looks_it_up,
    mentions_any,
    omits,
    tests_any,
    title,
    turns_on,
)
from harnesscheck.analyzer.wiring.disowned import is_disowned
from harnesscheck.analyzer.wiring.inertness import idle_uses, is_unused
from harnesscheck.analyzer.wiring.withheld import withheld

_MOST_PAIRS = 20_000  # what is called so often lists tasks, each with its own choices
_TWIN_ARGUMENTS = 5  # calls that agree on so many were written from one another


@once
def omissions(program: Program) -> list[Omission]:
    own = (each for each in withheld(program) if idle_uses(program, each.parameter) is None)
    found = {(each.link, each.parameter): each for each in (*own, *_among_siblings(program))}
    return [each for each in found.values() if _can_run(program, each.link) and not _is_deliberate(program, each)]


def _can_run(program: Program, link: Link) -> bool:
    """A call that lacks a required argument is a `broken-call`."""
    required = (each for each in program.links.signature(link) if each.op == "param" and each.const[0] not in "**")
    return not (link.direct and any(not each.default and omits(program, link, each) for each in required))


def _among_siblings(program: Program) -> Iterator[Omission]:
    for parameter in _candidates(program):
        calls = list(filter(is_written_out, program.links.incoming(parameter.scope)))
        given = {link: given_by(program, link).get(parameter.name) for link in calls}
        passing = {link: argument for link, argument in given.items() if argument and _varies(argument)}
        for link in calls if 0 < len(passing) * len(calls) < _MOST_PAIRS else ():
            if omits(program, link, parameter) and (found := _reason(program, parameter, link, passing)):
                reason, source = found
                alike = {each: argument for each, argument in passing.items() if reason != "twin" or argument is source}
                yield Omission(parameter, link, reason, source, alike)


def _candidates(program: Program) -> Iterator[Value]:
    """Optional parameters and fields that bear on a result: by their own name, or by their function's."""
    called = {*program.names("call"), *program.code.index("renamed")}
    telling = list(filter(is_consequential, program.names("param")))
    taking = set(program.scopes_with("param", *telling) if telling else ())
    for scope in (each for each in program.scopes if title(each) in called):
        is_evaluator = evaluates(scope)
        if scope.kind == "class":
            yield from (
                each for each in scope.find("bind") if each.const and is_consequential(each.name) and default_of(each)
            )
        for parameter in scope.parameters if is_evaluator or scope in taking else ():
            bears = is_consequential(parameter.name) or (is_evaluator and not is_incidental(parameter.name))
            if bears and parameter.default and not is_unused(parameter):
                yield parameter


def _varies(argument: Value) -> bool:
    return any(each.op != "const" for each in argument.alternatives())


def _reason(program: Program, parameter: Value, link: Link, passing: dict[Link, Value]) -> tuple[Reason, Value] | None:
    name, caller = parameter.name, link.call.scope
    for sibling, argument in passing.items():
        if any(_share_configuration(program, link, sibling, draw) for draw in draws(argument)):
            return "configuration", argument
        is_beside = (sibling.call.scope.owner or sibling.call.scope) is (caller.owner or caller)
        drawn = (each for each in draws(argument) if sibling.call.scope is caller or each.holder.is_self)
        if (
            is_beside
            and any(is_setting(program, each) for each in drawn)
            and is_counterpart(program, link, sibling, name)
        ):
            return "configuration", argument
    if varies_by_call(name):
        return None
    is_one_setting = is_telling(name) or mentions(name, POPULATION)
    for sibling, argument in passing.items() if is_one_setting else ():
        if differ_in_one(program, link, sibling) and _is_at_hand(program, argument, caller):
            return "configuration", argument
    for own in caller.find("param", name) if is_one_setting else ():
        if is_wrapper(program, link, own):
            return "parameter", own
    twins = (argument for sibling, argument in passing.items() if _is_twin(program, link, sibling, name))
    return next((("twin", argument) for argument in twins), None)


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
    mine, theirs = given_by(program, link), given_by(program, sibling)
    if len(mine) < _TWIN_ARGUMENTS or not mine.keys() < theirs.keys() or not evaluates(link.callee):
        return False
    extra = len(theirs) - len(mine)
    return extra <= 2 if is_consequential(name) else extra == 1 and is_flag(program, theirs[name])


def _share_configuration(program: Program, link: Link, sibling: Link, draw: Draw) -> bool:
    """Whether the call fills other parameters as its sibling does, from something that has this setting too."""
    theirs = given_by(program, sibling)
    shared = [
        mine
        for name, argument in given_by(program, link).items()
        for mine in draws(argument)
        if name in theirs and mine.key in [each.key for each in draws(theirs[name])]
    ]
    return bool(shared) and is_setting(program, draw) and any(also_holds(program, each.holder, draw) for each in shared)


def _is_deliberate(program: Program, omission: Omission) -> bool:
    """Whether the setting gets there another way, or the call is the arm for when it is not set."""
    parameter, link, reason, source, _ = omission
    aliases = () if reason == "parameter" else (name_of(source.bare), name_of(source))
    call, names = link.call, {parameter.name, *aliases} - {""}
    if turns_on(call, names) or mentions_any(call.args, names):
        return True
    if not call.args[1:] and is_configuration(link.callee.owner or link.callee):
        return True  # `Config()` asks for the defaults
    arms = [arm for other in omission.passing if other.call.scope is call.scope for arm in other.call.conditions]
    apart = [arm.test for arm in arms if arm.kind == "if" and arm.test and arm not in call.conditions]
    holders = {spell(each.holder) for each in draws(source)}  # the arm for having no configuration at all
    if tests_any(apart, names) or any(spell(each) in holders for test in apart for each in _subjects(test)):
        return True
    if any(not store.args[0].is_self for store in call.scope.find("setattr", parameter.name)):
        return True
    return looks_it_up(link, parameter, names) or is_disowned(program, call, source)


def _subjects(test: Value) -> tuple[Value, ...]:
    return test.args if test.op in ("compare", "not") else (test,)
