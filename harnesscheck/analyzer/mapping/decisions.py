"""Where a comparison or a ranking of scores picks, keeps, promotes or rejects a candidate."""

from collections.abc import Iterator

from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.steps import ANY, Step
from harnesscheck.analyzer.program import Program, once_each
from harnesscheck.analyzer.roles.selection import selects
from harnesscheck.analyzer.spelling import name_of, names_given, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.vocabulary import acceptance as vocabulary
from harnesscheck.analyzer.vocabulary.scores import NOT_QUALITY, PRESENTATION, is_score_name
from harnesscheck.analyzer.vocabulary.splits import SHOWN
from harnesscheck.analyzer.vocabulary.words import mentions, words
from harnesscheck.types.graph import Decision

_ORDERINGS = ("<", "<=", ">", ">=")
_DEEPEST = 4


def decisions(program: Program, function: Scope) -> tuple[Decision, ...]:
    tests = (*_made(program, function), *_acted_on(program, function))
    return tuple(sorted({Decision(each.line, spell(each)) for each in tests}))


@once_each
def _made(program: Program, function: Scope) -> list[Value]:
    if mentions(function.name, SHOWN | vocabulary.OTHER_WORK) or mentions(function.id, PRESENTATION):
        return []
    compared = (each for each in function.find("compare", *_ORDERINGS) if _weighs_scores(each) and _decides(each))
    return [*compared, *_rankings(function)]


def _acted_on(program: Program, function: Scope) -> Iterator[Value]:
    """Tests of a callee's ruling, under which something is stored."""
    for arm in function.conditions:
        if arm.kind != "if" or not arm.test or not mentions(name_of(arm.test), vocabulary.RULES):
            continue
        calls = (each for each in arm.test.ancestors() if each.op == "call")
        if any(_made(program, callee) for call in calls for callee in program.links.callees(call)):
            stores = any(mode == "writes" for each in arm.body for mode, _ in touches(program, each))
            yield from [arm.test] if stores or _are_rulings(_effects(arm)) else []


def _rankings(function: Scope) -> Iterator[Value]:
    steps = [Step(key.args[0]) for key in function.find("lambda")]
    steps += [Step(call.args[1], (ANY,)) for call in function.find("call", "max", "min") if len(call.positional) == 1]
    for step in steps:
        if any(_is_a_measure(name) or mentions(name, vocabulary.RANK) for name in _names(step.value)):
            ranking = selects(step, None)
            yield from [ranking] if ranking and ranking.op == "call" else []


def _weighs_scores(comparison: Value) -> bool:
    """A score against another or a bar, or the gain of one over another. `score > 0` only looks at one."""
    if any(mentions(name_of(side), NOT_QUALITY | vocabulary.PATIENCE) for side in comparison.args):
        return False
    names = [name for side in comparison.args for name in _names(side)]
    if any(map(_is_a_gain, names)):
        return True
    sides = [side.bare for side in comparison.args]
    is_relative = all(side.op != "const" for side in sides) or any(side.name == "-" for side in sides)
    is_score = _is_a_measure if mentions(comparison.scope.name, vocabulary.RULES) else is_score_name
    has_rival = mentions(f"{' '.join(names)} {comparison.scope.id}", vocabulary.RIVAL)
    return is_relative and has_rival and any(map(is_score, names))


def _is_a_measure(name: str) -> bool:
    return is_score_name(name) or (mentions(name, vocabulary.MEASURE) and not mentions(name, NOT_QUALITY))


def _is_a_gain(name: str) -> bool:
    """`improvement`, `p_value` and `pass_rate_delta`."""
    rest = [word for word in words(name) if word not in vocabulary.DIFFERENCE]
    is_of_scores = len(rest) < len(words(name)) and is_score_name("_".join(rest))
    return is_of_scores or mentions(name, vocabulary.GAIN) or words(name)[-2:] == ("p", "value")


def _names(value: Value, depth: int = _DEEPEST) -> Iterator[str]:
    """What a number is called, and what those that it is worked out from are."""
    yield name_of(value)
    if value.op in ("bind", "binary", "unary", "tuple", "or"):
        inner = value.args
    elif value.op == "call" and value.name in vocabulary.ARITHMETIC:
        inner = value.positional[:1]
    else:
        inner = value.args[:1] if value.lookup and not value.args[0].is_self else ()
    for operand in inner if depth else ():
        yield from _names(operand, depth - 1)


def _decides(comparison: Value) -> bool:
    """Whether its result is named for a ruling, or leads straight to one."""
    function, results = comparison.scope, [comparison]
    for result in results:
        results += [user for user in result.users if _passes_on(user) and user not in results]
    arms = [arm for arm in function.conditions if arm.kind in ("if", "unless") and arm.test in results]
    # An arm after an early return holds the rest of the function, which the comparison has little to do with.
    arms = [arm for arm in arms if arm.kind == "if" or not (arm.twin and arm.twin.ending)]
    names = [name for each in results for name in names_given(each)]
    names += [name for arm in arms for name in _effects(arm)]
    is_returned = any(user.op == "return" for result in results for user in result.users)
    if is_returned or any(arm.ending == "return" for arm in arms):
        names.append(function.qualified_name)
    return _are_rulings([*names, function.name] if arms else names)


def _effects(arm: Condition) -> list[str]:
    """The names that it sets or calls, and the statuses that it gives."""
    return [each.name for each in arm.body if each.op in ("bind", "setattr", "call") or _is_a_status(each)]


def _are_rulings(names: list[str]) -> bool:
    return any(mentions(name, vocabulary.RULES) and not is_score_name(name) for name in names)


def _passes_on(user: Value) -> bool:
    return user.op in ("and", "or", "not", "bind", "tuple") or (user.op == "call" and user.name == "bool")


def _is_a_status(value: Value) -> bool:
    is_constant = value.op == "const" or (value.op in ("attr", "name") and value.name.isupper())
    return is_constant and len(words(value.name)) <= 2
