"""The calls of a library, with no signature to read, that leave off a keyword which the same call has nearby."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import EVALUATES, PAGES, defines_run, is_telling, selects_items
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.analyzer.wiring.arguments import is_alike, is_within_reach, mentions_any, turns_on
from harnesscheck.analyzer.wiring.disowned import is_disowned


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
                    calls = (
                        each for each in scope.module.find("call", sibling.name) if _lacks_only(each, sibling, name)
                    )
                    found = (LeftOff(name, each, sibling) for each in calls)
                    yield from (each for each in found if _is_oversight(program, each))


def _lacks_only(call: Value, sibling: Value, name: str) -> bool:
    is_same_shape = len(call.positional) == len(
        sibling.positional
    ) and call.keywords.keys() == sibling.keywords.keys() - {name}
    is_spread = "**" in call.labels or any(each.op == "star" for each in call.args)
    return is_same_shape and not is_spread and is_alike(call, sibling)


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
