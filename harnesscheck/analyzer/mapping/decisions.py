"""Where a comparison or a ranking of scores picks, keeps, promotes or rejects a candidate."""

from collections.abc import Iterator

from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.roles.selection import selects
from harnesscheck.analyzer.spelling import name_of, names_given, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary import acceptance as vocabulary
from harnesscheck.analyzer.vocabulary.scores import NOT_QUALITY, PRESENTATION, is_score_name
from harnesscheck.analyzer.vocabulary.splits import SHOWN
from harnesscheck.analyzer.vocabulary.words import mentions, words
from harnesscheck.types.graph import Decision

_ORDERINGS = ("<", "<=", ">", ">=")
_DEEPEST = 4


def decisions(function: Scope) -> tuple[Decision, ...]:
    if mentions(function.name, SHOWN) or mentions(function.id, PRESENTATION):
        return ()
    compared = (each for each in function.find("compare", *_ORDERINGS) if _weighs_scores(each) and _decides(each))
    return tuple(sorted({Decision(each.line, spell(each)) for each in (*compared, *_rankings(function))}))


def _rankings(function: Scope) -> Iterator[Value]:
    for key in function.find("lambda"):
        if any(is_score_name(name) or mentions(name, vocabulary.RANK) for name in _names(key.args[0])):
            ranking = selects(Step(key.args[0]), None)
            yield from [ranking] if ranking and ranking.op == "call" else []


def _weighs_scores(comparison: Value) -> bool:
    """A score against another or a bar, or the gain of one over another. `score > 0` only looks at one."""
    names = [name for side in comparison.args for name in _names(side)]
    if any(mentions(name, NOT_QUALITY) for name in names):
        return False
    has_score = any(map(is_score_name, names))
    if any(mentions(name, vocabulary.GAIN) for name in names):
        return True
    is_relative = all(side.bare.op != "const" for side in comparison.args) or any(
        (side.bare.op, side.bare.name) == ("binary", "-") for side in comparison.args
    )
    rivals = mentions(f"{' '.join(names)} {comparison.scope.id}", vocabulary.RIVAL)
    return is_relative and has_score and rivals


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
    effects = [each for arm in arms if arm.kind == "if" or not (arm.twin and arm.twin.ending) for each in arm.body]
    names = [name for each in results for name in names_given(each)]
    names += [each.name for each in effects if each.op in ("bind", "setattr", "call") or _is_a_status(each)]
    if any(each.op == "return" for each in (*effects, *(user for result in results for user in result.users))):
        names.append(function.qualified_name)
    return any(mentions(name, vocabulary.RULES) and not is_score_name(name) for name in names)


def _passes_on(user: Value) -> bool:
    return user.op in ("and", "or", "not", "bind", "tuple") or (user.op == "call" and user.name == "bool")


def _is_a_status(value: Value) -> bool:
    return (
        value.op in ("const", "attr", "name")
        and len(words(value.name)) <= 2
        and (value.op == "const" or value.name.isupper())
    )
