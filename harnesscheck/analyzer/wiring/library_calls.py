"""The calls of a library, with no signature to read, that leave off a keyword which the same call has nearby."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Module, Value
from harnesscheck.analyzer.vocabulary.settings import EVALUATES, PAGES, defines_run, is_telling, selects_items
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.analyzer.wiring.arguments import is_alike, is_within_reach, mentions_any, turns_on
from harnesscheck.analyzer.wiring.disowned import is_disowned

_MOST_ALIKE = 50  # what is called more often lists tasks, each with its own choices


class LeftOff(NamedTuple):
    name: str
    call: Value
    sibling: Value


def left_off(program: Program) -> Iterator[LeftOff]:
    names = {name for name in program.names("label") if defines_run(name) or is_telling(name)}
    for scope in program.scopes_with("label", *names) if names else ():
        for sibling in (each for each in scope.find("call") if each.name and not names.isdisjoint(each.labels)):
            for name in filter(names.__contains__, sibling.labels):
                # A class may be a record, in which the model is only a label.
                is_record = sibling.name[0].isupper() and not selects_items(name)
                if (defines_run(name) and not is_record) or mentions(sibling.name, EVALUATES):
                    shape = _shape(sibling, frozenset(sibling.keywords) - {name})
                    found = (LeftOff(name, each, sibling) for each in _by_shape(program, scope.module).get(shape, ()))
                    yield from (each for each in found if is_alike(each.call, sibling) and _is_oversight(program, each))


def _shape(call: Value, keywords: frozenset[str]) -> object:
    return call.name, len(call.positional), keywords


@once_each
def _by_shape(program: Program, module: Module) -> dict[object, list[Value]]:
    """A registry of tasks makes one call thousands of times, so calls are not compared in pairs."""
    found: dict[object, list[Value]] = {}
    for call in (call for scope in module.scopes for call in scope.find("call")):
        if "**" not in call.labels and all(each.op != "star" for each in call.args):
            found.setdefault(_shape(call, frozenset(call.keywords)), []).append(call)
    return {shape: calls for shape, calls in found.items() if len(calls) <= _MOST_ALIKE}


def _is_oversight(program: Program, left: LeftOff) -> bool:
    name, call, sibling = left
    setting = sibling.keywords[name]
    names = {name, name_of(setting.bare)} - {""}
    results = (call, *(each for each in call.users if each.op == "bind"))
    narrowed = (user for each in results for user in each.users if user.op == "item" or user.receiver is each)
    if turns_on(call, names) or turns_on(sibling, names) or mentions_any((call, *narrowed), names):
        return False
    if is_logging(call) or call.name.startswith("_") or mentions(call.name, PAGES) or program.links.outgoing(call):
        return False
    return is_within_reach(program, setting, call) and not is_disowned(program, name, call)
