"""Settings left out of a call or a request that is written twice, where no signature is needed to see it."""

from collections.abc import Iterator
from itertools import permutations

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.configuration import draws, is_option, is_setting
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import EVERY_PROVIDER, REQUEST, is_incidental, shapes_a_call
from harnesscheck.analyzer.vocabulary.words import words
from harnesscheck.analyzer.wiring.arguments import Gap, is_retry

_MOST_NAMESAKES = 12  # more than these are a list, each with its own choices
_REFUSALS = {"TypeError", "BadRequestError", "InvalidRequestError"}  # the callee would not take the keyword


def twin_gaps(program: Program) -> Iterator[Gap]:
    """A retry, another branch or another method repeats a call, and only one of the two passes a setting."""
    for call, again in _pairs(program):
        for name in (each for each in call.labels if each not in ("", "**", *again.labels)):
            source = call.keywords[name]
            if _is_shared(source, name, again) and _is_operation(call) and _repeats(again, call, name):
                is_set = is_option(program, source) if shapes_a_call(name) else _is_configured(program, source)
                if is_set and not _is_chosen(program, again, call):
                    yield Gap(name, again, call.name, source, call)


def _pairs(program: Program) -> Iterator[tuple[Value, Value]]:
    """Calls of one name in one function or class, the second with fewer arguments."""
    labelled = program.code.index("label")
    passing = {
        scope
        for name, scopes in labelled.items()
        if name in program.names("param") or shapes_a_call(name)
        for scope in scopes
    }
    groups: dict[object, list[Value]] = {}
    for scope in (each for each in program.scopes if each.kind == "function" and each in passing):
        for call in (*scope.find("call"), *scope.find("dict")):
            if len(call.args) > 1 and (call.op == "call" or "model" in call.labels):
                groups.setdefault((scope.owner or scope, call.name), []).append(call)
    for calls in (each for each in groups.values() if 1 < len(each) <= _MOST_NAMESAKES):
        for call, again in permutations(calls, 2):
            if call.op == again.op and len(again.args) < len(call.args) and "**" not in again.labels:
                yield call, again


def _is_shared(source: Value, name: str, again: Value) -> bool:
    """Whether the other call could pass it too. What an object holds is at hand in all of its methods."""
    if source.bare.op == "const" or not (shapes_a_call(name) or (name_of(source) == name and not is_incidental(name))):
        return False
    return source.scope is again.scope or any(spell(each.holder).split(".")[0] == "self" for each in draws(source))


def _is_configured(program: Program, source: Value) -> bool:
    """Whether it is a flag or a key of a configuration, and not just something that the object holds."""
    return any(is_setting(program, each) for each in draws(source) if not each.holder.is_self)


def _is_operation(call: Value) -> bool:
    """A record has the fields that apply to it, and a variable may hold a different function each time."""
    if call.op == "dict":
        return "model" in call.labels and not REQUEST.isdisjoint(call.labels)
    return bool(call.receiver or call.args[0].bare.op in ("name", "import")) and not is_logging(call)


def _repeats(again: Value, call: Value, name: str) -> bool:
    """Whether it gives the same arguments but for a keyword or two, or loads the same thing at no `revision`."""
    mine, theirs = _spelt(again), _spelt(call)
    same = [at for at in mine if mine[at] == theirs.get(at)]
    if name == "revision" and 1 in same and again.scope is call.scope:
        return True
    if not (mine.keys() < theirs.keys() and len(theirs) - len(mine) <= 2):
        return False
    if "model" in same and not REQUEST.isdisjoint(mine):  # one request, perhaps for another provider or input
        return name in EVERY_PROVIDER or (len(same) > 2 and _route(again) == _route(call))
    is_near = again.scope is call.scope or len(mine) > 2
    return call.op == "call" and is_near and len(same) == len(mine) > 1


def _spelt(call: Value) -> dict[str | int, str]:
    labels = call.labels or [""] * len(call.args)
    return {label or at: spell(each) for at, (label, each) in enumerate(zip(labels, call.args, strict=True))}


def _route(call: Value) -> str:
    """`completions` for `client.chat.completions.create`. A dictionary's is not known."""
    return name_of(call.args[0]) if call.op == "call" else str(call.index)


def _is_chosen(program: Program, again: Value, call: Value) -> bool:
    """Whether the setting may be added later, is refused, or is one that some models do not take."""
    if again.op == "dict" and any(each.op == "update" for user in again.users for each in user.users):
        return True
    tests = [each for arm in (*again.conditions, *call.conditions) if arm.test for each in arm.test.ancestors()]
    if is_retry(again) and any(name_of(each) in _REFUSALS for each in tests):
        return True
    arms = (arm for arm in again.conditions if arm.kind in ("if", "unless") and arm not in call.conditions)
    asked = (name_of(each) for arm in arms if arm.test for each in arm.test.ancestors())
    if any("model" in words(each) for each in asked):
        return True
    return again.op == "call" and program.links.callees(again) != program.links.callees(call)
