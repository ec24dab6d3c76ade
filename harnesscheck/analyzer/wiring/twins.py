"""Settings left out of a call or a request that is written twice, where no signature is needed to see it."""

from collections.abc import Iterator

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.configuration import also_holds, draws, is_configuration, is_option, is_setting
from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.settings import (
    EVERY_PROVIDER,
    REQUEST,
    is_incidental,
    shapes_a_call,
    varies_by_call,
)
from harnesscheck.analyzer.vocabulary.words import last_word, words
from harnesscheck.analyzer.wiring.arguments import Gap, is_retry, looks_it_up

_MOST_NAMESAKES = 12  # more than these are a list, each with its own choices
_REFUSALS = {"TypeError", "BadRequestError", "InvalidRequestError"}  # the callee would not take the keyword


def twin_gaps(program: Program) -> Iterator[Gap]:
    """A retry, another branch or another function repeats a call, and only one of the two passes a setting."""
    for call, name in _passing(program):
        source = call.keywords[name]
        for again in _namesakes(program, call):
            is_near = 0 <= len(call.args) - len(again.args) <= 2 or name == "revision"
            if is_near and name not in again.labels and "**" not in again.labels and _repeats(again, call, name):
                is_lost = _is_operation(call) and _is_at_hand(program, source, again) and _is_set(program, source, name)
                if is_lost and not _is_chosen(program, again, call, name):
                    yield Gap(name, again, call.name, source, call)


def _passing(program: Program) -> Iterator[tuple[Value, str]]:
    """Each keyword that shapes a call, or is given what a holder has under the same name."""
    read, quoted = program.code.index("attr"), program.code.index("const")
    for name, scopes in sorted(program.code.index("label").items()):
        shapes = shapes_a_call(name)
        reading = {*read.get(name, ()), *quoted.get(name, ())} if name in program.names("param") else ()
        for scope in (each for each in scopes if shapes or (each in reading and not is_incidental(name))):
            for call in (each for each in (*scope.find("call"), *scope.find("dict")) if name in each.labels):
                source = call.keywords[name]
                is_setting_like = source.bare.op != "const" and (shapes or name_of(source) == name)
                if is_setting_like and (call.op == "call" or "model" in call.labels):
                    yield call, name


def _namesakes(program: Program, call: Value) -> list[Value]:
    """Calls of that name, anywhere if it is a rare one and otherwise in the same function or class."""
    scope = call.scope
    scopes = program.code.index(call.op).get(call.name, [])
    if not call.name or len(scopes) > _MOST_NAMESAKES:
        near = (scope.module.scopes[at] for at in sorted(scope.module.index[call.op][call.name]))
        scopes = [each for each in near if (each.owner or each) is (scope.owner or scope)]
    found = [each for one in scopes for each in one.find(call.op, call.name)]
    return found if len(found) <= _MOST_NAMESAKES else []


def _repeats(again: Value, call: Value, name: str) -> bool:
    """Whether it gives much the same arguments, or loads the same thing at no `revision`."""
    mine, theirs = _spelt(again), _spelt(call)
    same = [at for at in mine if at != 0 and mine[at] == theirs.get(at)]
    if name == "revision" and 1 in same and again.scope is call.scope:
        return True
    left, different = theirs.keys() - mine.keys(), mine.keys() - {0, *same}
    if any(isinstance(at, int) for at in left) or len(left) > 1 + shapes_a_call(name):
        return False
    if "model" in same and not REQUEST.isdisjoint(mine):  # one request, perhaps for another provider or input
        is_taken = name in EVERY_PROVIDER or (len(same) > 2 and _route(again) == _route(call))
        return is_taken and different <= REQUEST | {"stream"}
    if varies_by_call(name) and (different or again.scope is not call.scope):
        return False
    is_one_route = call.op == "call" and (mine[0] == theirs[0] or not call.name)
    is_named = name_of(call.keywords[name]).lower() == name and (shapes_a_call(name) or again.scope is not call.scope)
    is_alike = len(same) > 1 or is_named or is_retry(again)
    # An arm that differs in anything else is another case.
    return is_one_route and is_alike and bool(same) and len(different) <= (0 if exclusive(again, call) else 1)


def _is_at_hand(program: Program, source: Value, again: Value) -> bool:
    """Whether the other call could pass it too: from its function, its object, its module or its configuration."""
    if source.scope is again.scope:
        return source.op != "bind" or source.index < again.index
    if source.op == "name" and source.name.isupper():
        return source.scope.module is again.scope.module
    holders = {spell(draw.holder): draw.holder for each in again.args[1:] for draw in draws(each)}
    for draw in draws(source):
        if spell(draw.holder).split(".")[0] == "self":
            return source.scope.owner is again.scope.owner
        if holder := holders.get(spell(draw.holder)):
            return again.scope.parent is source.scope or also_holds(program, holder, draw)
    return False


def _is_set(program: Program, source: Value, name: str) -> bool:
    """Whether the user chooses it. Of a name that says nothing, a parameter alone does not show that."""
    if source.op == "name":
        return any(each.kind == "env" for each in origins(program, source, derived=False, effort=20))
    if any(
        last_word(name_of(each.holder)) in CONFIG - {"params"} or is_setting(program, each) for each in draws(source)
    ):
        return True
    return shapes_a_call(name) and is_option(program, source)


def _is_operation(call: Value) -> bool:
    """A record has the fields that apply to it, and a variable may hold a different function each time."""
    if call.op == "dict":
        return "model" in call.labels and not REQUEST.isdisjoint(call.labels)
    is_named = call.receiver or call.args[0].bare.op in ("name", "import", "item")
    return bool(is_named) and not (is_logging(call) or any(user.op == "raise" for user in call.users))


def _spelt(call: Value) -> dict[str | int, str]:
    labels = call.labels or [""] * len(call.args)
    return {label or at: spell(each) for at, (label, each) in enumerate(zip(labels, call.args, strict=True))}


def _route(call: Value) -> str:
    """`completions` for `client.chat.completions.create`. A dictionary's is not known."""
    return name_of(call.args[0]) if call.op == "call" else str(call.index)


def _is_chosen(program: Program, again: Value, call: Value, name: str) -> bool:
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
    links = program.links.outgoing(again) if again.op == "call" else []
    if links and exclusive(again, call):
        return True  # with a signature to read, `omissions` decides
    if any(link.callee.kind == "class" and not is_configuration(link.callee) for link in links):
        return True
    if again.op == "call" and program.links.callees(again) != program.links.callees(call):
        return True
    return any(looks_it_up(link, each, {name}) for link in links for each in link.callee.find("param", name))
