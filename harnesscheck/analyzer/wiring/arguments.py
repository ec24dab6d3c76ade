"""What a call gives its callee, and what it leaves to the defaults."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from harnesscheck.analyzer.flow.configuration import default_of
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.libraries import CALLS_BACK, MAPS
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.settings import EVALUATES, is_consequential, selects_items, varies_by_call
from harnesscheck.analyzer.vocabulary.words import last_word, words

Reason = Literal["configuration", "parameter", "twin"]
_SPLITS = ("train", "dev", "val", "validation", "test")
RUNNERS = frozenset(name for name, (_, passes_rest) in CALLS_BACK.items() if passes_rest)


class Omission(NamedTuple):
    parameter: Value  # or the field of a dataclass
    link: Link
    reason: Reason
    source: Value  # the sibling's argument, or where the caller has the setting
    passing: dict[Link, Value]  # the calls that it should agree with, and what they give


class Gap(NamedTuple):
    """An omission that is seen without a signature."""

    name: str
    call: Value  # or the dictionary of a request
    target: str  # the script or function that goes without it
    source: Value  # where the caller has it
    taker: Value  # the script's flag, or the call that does pass it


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


def called_name(call: Value) -> str:
    """`solve`, for `solve(task)` and for `pool.submit(solve, task)`."""
    if call.name == "cls" and call.scope.owner:
        return call.scope.owner.name
    handed = call.argument(CALLS_BACK[call.name][0], "target") if call.name in RUNNERS else None
    return (handed or call).name


def is_written_out(link: Link) -> bool:
    """Whether the call shows all that it gives. A `partial` does only where it is mapped over the items."""
    call = link.call
    if link.direct or call.name not in RUNNERS or call.name == link.callee.name:
        return link.direct
    if call.name == "partial":
        users = [each for user in call.users for each in (user.users if user.op == "bind" else [user])]
        return bool(users) and all(each.name in MAPS and len(each.positional) == 2 for each in users)
    return bool(link.positional) and {"kwargs", "kwds"}.isdisjoint(call.labels)


def written_link(program: Program, call: Value) -> Link | None:
    links = list(filter(is_written_out, program.links.outgoing(call)))
    return links[0] if len(links) == 1 else None


def left_to_default(program: Program, link: Link, name: str) -> Value | None:
    """The optional parameter of that name, if the call leaves it out."""
    named = (each for each in program.links.signature(link) if each.name == name and default_of(each))
    return next((each for each in named if omits(program, link, each)), None)


def omitting(program: Program, caller: Scope, name: str) -> Iterator[tuple[Link, Value]]:
    """The caller's calls that could pass a setting and do not, each with the parameter."""
    taken = names_taken(program)
    for call in caller.find("call"):
        link = written_link(program, call) if name in taken.get(called_name(call), ()) else None
        if link and (parameter := left_to_default(program, link, name)):
            yield link, parameter


@once
def parameter_names(program: Program) -> dict[Scope, set[str]]:
    """From the index alone. A class has those of its fields that bear on results."""
    found: dict[Scope, set[str]] = {}
    for name, functions in program.code.index("param").items():
        for function in functions if name not in ("self", "cls") else ():
            found.setdefault(function, set()).add(name)
    for name, scopes in program.code.index("bind").items():
        for cls in (each for each in scopes if each.kind == "class" and is_consequential(name)):
            found.setdefault(cls, set()).add(name)
    return found


@once
def names_taken(program: Program) -> dict[str, set[str]]:
    """For each name that a call can have, the parameters of everything so named."""
    found: dict[str, set[str]] = {}
    for scope, names in parameter_names(program).items():
        for each in (scope.name, title(scope)):
            found.setdefault(each, set()).update(names)
    return found


def is_wrapper(program: Program, link: Link, own: Value) -> bool:
    """Whether the caller hands on others of its parameters by name, and has not given this one to another call."""
    if any(user.op == "call" and own.name in user.labels and not exclusive(user, link.call) for user in own.users):
        return False
    names = {each.name for each in parameters_in_reach(link.call.scope)}
    given = given_by(program, link).items()
    return sum(each.op in ("param", "name") and each.name == label and label in names for label, each in given) > 1


def parameters_in_reach(function: Scope) -> list[Value]:
    """Its own, and those of the function around it that it does not hide."""
    around = function.parent.parameters if function.parent else []
    hidden = {each.name for each in (*function.parameters, *function.find("bind"))} if around else set()
    return [*function.parameters, *(each for each in around if each.name not in hidden)]


def is_retry(call: Value) -> bool:
    return any(each.kind == "except" for each in call.conditions)


def evaluates(callee: Scope) -> bool:
    named = words(callee.path.removesuffix(".py").rpartition("/")[2] if callee.name == "main" else title(callee))
    verb = named[:1] if callee.name != "__init__" else ()
    return callee.kind == "function" and not EVALUATES.isdisjoint((*verb, *named[-1:]))


def differ_in_one(program: Program, link: Link, sibling: Link) -> bool:
    """Whether the sibling fills one more optional parameter, and the rest are the same ones."""
    required = {each.name for each in program.links.signature(link) if not default_of(each)}
    mine, theirs = (given_by(program, each).keys() - required for each in (link, sibling))
    return mine < theirs and len(theirs) == len(mine) + 1


def is_counterpart(program: Program, link: Link, sibling: Link, name: str) -> bool:
    """Whether two calls do one job: a try and its retry, a baseline and a candidate, or in series and in parallel."""
    if selects_items(name):
        return True
    bears = is_consequential(name) or last_word(name) in CONFIG or evaluates(link.callee)
    is_repeat = is_retry(link.call) or link.direct != sibling.direct
    if not (bears or is_repeat) or not differ_in_one(program, link, sibling):
        return False
    mine, theirs = given_by(program, link), given_by(program, sibling)
    differing = [each for label, each in mine.items() if label not in theirs or spell(each) != spell(theirs[label])]
    is_another_split = len(mine) > 1 and all(str(each.const) in _SPLITS for each in differing)
    if len(differing) == len(mine) and not (is_repeat or evaluates(link.callee) or last_word(name) in CONFIG):
        return False  # a helper, on something else
    if varies_by_call(name):
        return not differing or is_another_split
    return is_consequential(name) or last_word(name) in CONFIG or len(differing) < 2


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
