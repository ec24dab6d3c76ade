"""The calls that leave out a setting which a call just like them passes."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.flow.configuration import (
    Draw,
    also_holds,
    copied_from,
    draws,
    is_flag,
    is_setting,
)
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import (
    CONSEQUENTIAL,
    PAGES,
    defines_run,
    is_incidental,
    is_telling,
    selects_items,
)
from harnesscheck.analyzer.vocabulary.words import last_word, mentions
from harnesscheck.analyzer.wiring.arguments import (
    evaluates,
    given_by,
    is_within_reach,
    looks_it_up,
    mentions_any,
    omits,
    tests_any,
    title,
    turns_on,
)
from harnesscheck.analyzer.wiring.disowned import is_disowned
from harnesscheck.analyzer.wiring.inertness import is_unused

_MOST_PAIRS = 20_000  # what is called so often lists tasks, each with its own choices
_TWIN_ARGUMENTS = 5  # calls that agree on so many were written from one another


class Omission(NamedTuple):
    parameter: Value
    link: Link
    source: Value  # the sibling's argument
    passing: dict[Link, Value]  # the calls that it should agree with, and what they give


@once
def omissions(program: Program) -> list[Omission]:
    found = (each for parameter in _candidates(program) for each in _omitting(program, parameter))
    live = (each for each in found if _can_run(program, each.link) and not _is_only_counted(each.link.call))
    return [each for each in live if not _is_deliberate(program, each)]


def _is_only_counted(call: Value) -> bool:
    return bool(call.users) and all(user.op == "call" and user.name == "len" for user in call.users)


def _candidates(program: Program) -> Iterator[Value]:
    """The options of what runs or scores an evaluation, and the dataset, split, model, seed or limit of anything."""
    called = {*program.names("call"), *program.code.index("renamed")}
    for scope in (each for each in program.scopes if title(each) in called and evaluates(each)):
        yield from (each for each in scope.parameters if each.default and not is_incidental(each.name))
    names = set(filter(defines_run, program.names("param")))
    for scope in program.scopes_with("param", *names) if names else ():
        if title(scope) in called and not (evaluates(scope) or mentions(scope.name, PAGES)):
            yield from (each for each in scope.find("param", *names) if each.default)


def _omitting(program: Program, parameter: Value) -> Iterator[Omission]:
    calls = [each for each in program.links.incoming(parameter.scope) if each.direct]
    given = {link: given_by(program, link).get(parameter.name) for link in calls}
    passing = {link: argument for link, argument in given.items() if argument and _varies(argument)}
    for link in calls if 0 < len(passing) * len(calls) < _MOST_PAIRS and not is_unused(parameter) else ():
        siblings = passing.items() if omits(program, link, parameter) else ()
        if source := next((each for other, each in siblings if _is_at_hand(program, parameter, link, other)), None):
            yield Omission(parameter, link, source, passing)
        elif evaluates(parameter.scope) and (
            twins := {other: each for other, each in siblings if _is_twin(program, parameter, link, other)}
        ):
            yield Omission(parameter, link, next(iter(twins.values())), twins)


def _varies(argument: Value) -> bool:
    return any(each.op != "const" for each in argument.alternatives())


def _is_at_hand(program: Program, parameter: Value, link: Link, sibling: Link) -> bool:
    """Whether the user sets it for this call too, so that only the argument is lacking."""
    mine, theirs = given_by(program, link), given_by(program, sibling)
    if not ((is_telling(parameter.name) or defines_run(parameter.name)) and mine.keys() < theirs.keys()):
        return False
    argument = theirs[parameter.name]
    is_beside = sibling.call.scope is link.call.scope
    # Each subcommand has its own flags.
    if not is_beside and program.scopes_with("call", "add_parser") and is_flag(program, argument):
        return False
    if is_beside and selects_items(parameter.name) and is_flag(program, argument):
        return True
    if defines_run(parameter.name) and is_within_reach(program, argument, link.call):
        return True
    return any(_shares_holder(program, mine, theirs, draw) for draw in draws(argument))


def _shares_holder(program: Program, mine: dict[str, Value], theirs: dict[str, Value], draw: Draw) -> bool:
    """Whether the call fills other parameters as its sibling does, from something that has this setting too."""
    shared = [
        own.holder
        for name, argument in mine.items()
        for own in draws(argument)
        if own.key in [each.key for each in draws(theirs[name])]
    ]
    return bool(shared) and is_setting(program, draw) and any(also_holds(program, each, draw) for each in shared)


def _is_twin(program: Program, parameter: Value, link: Link, sibling: Link) -> bool:
    """Whether two long calls agree on everything else, or very nearly, as a run and its re-scoring do."""
    mine, theirs = given_by(program, link), given_by(program, sibling)
    if len(mine) < _TWIN_ARGUMENTS or not mine.keys() < theirs.keys():
        return False
    extra, default = len(theirs) - len(mine), parameter.default
    if default and default.op == "attr":  # one of several named ways to score, where None or a number is neutral
        scores_many = any(each.kind == "for" for each in link.call.conditions)
        return scores_many and extra <= 2 and last_word(parameter.name) in CONSEQUENTIAL
    is_copy = extra == 1 and len(mine) >= 2 * _TWIN_ARGUMENTS and link.call.scope.module is sibling.call.scope.module
    return is_copy and is_flag(program, theirs[parameter.name])


def _can_run(program: Program, link: Link) -> bool:
    """A call that lacks a required argument is a `broken-call`."""
    required = (each for each in program.links.signature(link) if each.op == "param" and each.const[0] not in "**")
    return not any(not each.default and omits(program, link, each) for each in required)


def _is_deliberate(program: Program, omission: Omission) -> bool:
    """Whether the setting gets there another way, or the call is the arm for when it is not set."""
    parameter, link, source, _ = omission
    call, names = link.call, {parameter.name, name_of(source.bare), name_of(source)} - {""}
    if turns_on(call, names) or mentions_any(call.args, names) or _is_applied_by_caller(omission, names):
        return True
    arms = [arm for other in omission.passing if other.call.scope is call.scope for arm in other.call.conditions]
    apart = [arm.test for arm in arms if arm.kind == "if" and arm.test and arm not in call.conditions]
    holders = {spell(each.holder) for each in draws(source)}  # the arm for having no configuration at all
    if tests_any(apart, names) or any(spell(each) in holders for test in apart for each in _subjects(test)):
        return True
    return looks_it_up(link, parameter, names) or is_disowned(program, parameter.name, call, source)


def _is_applied_by_caller(omission: Omission, names: set[str]) -> bool:
    """Whether the caller has a use of its own for the setting: it loops so often, or picks the items itself."""
    call = omission.link.call
    caller = call.scope
    passed = {each for argument in omission.passing.values() for each in copied_from(argument)}
    reads = (each for each in caller.values if each.lookup and name_of(each) in names and each not in passed)
    stores = (each for each in caller.find("setattr", omission.parameter.name) if not each.args[0].is_self)
    return any(not exclusive(each, call) for each in (*reads, *stores))


def _subjects(test: Value) -> tuple[Value, ...]:
    return test.args if test.op in ("compare", "not") else (test,)
