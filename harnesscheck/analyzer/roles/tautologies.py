"""Tests that can only come out one way."""

from collections.abc import Iterator
from itertools import permutations

from msgspec import Struct

from harnesscheck.analyzer.effects import processes, raises_on_failure
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.link.names import Bound
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, names_given, place, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.verdicts import CHECK_WORDS, VERDICT_WORDS, is_check, polarity, word_verdict
from harnesscheck.analyzer.vocabulary.guarding import CONTRASTS, SCREENING
from harnesscheck.analyzer.vocabulary.words import mentions, words
from harnesscheck.types.findings import Evidence

_SIDES = frozenset(word for pair in CONTRASTS for side in pair for word in side)


class Tautology(Struct, frozen=True, eq=False):
    test: Value
    reason: str
    evidence: tuple[Evidence, ...] = ()


def tautologies(program: Program) -> Iterator[Tautology]:
    for find in (
        _true_by_form,
        _true_results,
        _true_processes,
        _unawaited_checks,
        _uncalled_methods,
        _self_comparisons,
        _twin_arguments,
    ):
        yield from find(program)


def is_only_tested(value: Value) -> bool:
    """Its truth is used, and nothing else about it."""

    def tests(user: Value) -> bool:
        if user.op in ("bind", "and", "or"):
            return is_only_tested(user)
        is_test = user.op == "choice" or (user.op == "test" and user.name in ("if", "while"))
        is_filter = user.op == "comp" and user.args[0] is not value and value in user.labelled("if")
        return (
            user.op == "not"
            or is_filter
            or (is_test and user.args[0] is value)
            or (user.op, user.name) == ("call", "bool")
        )

    return bool(value.users) and all(map(tests, value.users))


def _true_by_form(program: Program) -> Iterator[Tautology]:
    for call in program.find("call", "any", "all"):
        items = call.args[1].bare if len(call.args) == 2 and not call.const else call
        item = items.args[0] if items.op == "comp" else items.args[0] if len(items.args) == 1 else call
        if items.op in ("comp", "list") and (_is_filled(item) or (item.op, item.name) == ("comp", "generator")):
            yield Tautology(call, f"each item given to `{call.name}` is itself a collection, which is always true")
    for negation in program.find("not"):
        if _is_filled(negation.args[0]):
            yield Tautology(negation, "it tests a tuple or a list that is never empty")
    for test in (
        each for each in program.find("test", "if") if each.args[0].op == "tuple" and _is_filled(each.args[0])
    ):
        yield Tautology(test.args[0], "it tests a tuple that is never empty")
    for either in program.find("or"):
        first, last = either.args[0], either.args[-1]
        if first.op == "compare" and last.op == "const" and last.name and is_only_tested(either):
            yield Tautology(either, f"`or {spell(last)}` compares nothing and is always true")
        elif _excludes_nothing(first, last) and is_only_tested(either):
            yield Tautology(either, f"`{spell(first.args[0])}` always differs from one of the two")


def _excludes_nothing(first: Value, last: Value) -> bool:
    """`x != "a" or x != "b"`."""
    if not all((each.op, each.name) == ("compare", "!=") and each.args[1].op == "const" for each in (first, last)):
        return False
    return place(first.args[0]) == place(last.args[0]) and first.args[1].const != last.args[1].const


def _is_filled(value: Value) -> bool:
    return value.op in ("list", "tuple") and any(each.op != "star" for each in value.args)


def _true_results(program: Program) -> Iterator[Tautology]:
    """`if validate(x):` where that returns `(False, reason)`, or an object that says `passed=False`."""
    for function in (
        each
        for each in program.scopes
        if is_check(each) or polarity(each.name) is not None or each.return_annotation.startswith("tuple[bool")
    ):
        results = [each for end in function.returns for each in end.args[0].alternatives()]
        if results and not function.find("raise") and all(_wraps_verdict(program, each) for each in results):
            for call in (link.call for link in program.links.incoming(function) if link.direct):
                if is_only_tested(call):
                    reason = f"`{function.name}` wraps its verdict in a value that is true even when the check fails"
                    yield Tautology(call, reason, (results[0].at("is true whatever it holds"),))


def _wraps_verdict(program: Program, result: Value) -> bool:
    if _is_filled(result):
        return result.op == "tuple"
    if result.op == "const":
        return word_verdict(result.name) is not None
    if not any(polarity(label) is not None for label in result.labels):
        return False
    classes = program.links.classes(result) if result.op == "call" else []
    truthful = (program.links.member(cls, name) for cls in classes for name in ("__bool__", "__len__"))
    return result.op == "dict" or (bool(classes) and not any(truthful))


def _true_processes(program: Program) -> Iterator[Tautology]:
    for process in processes(program):
        if process.name == "run" and is_only_tested(process) and not raises_on_failure(program, process):
            yield Tautology(process, "a finished process is true whatever its exit status")


def _unawaited_checks(program: Program) -> Iterator[Tautology]:
    checks = (
        each
        for each in program.scopes_named(CHECK_WORDS | VERDICT_WORDS | SCREENING)
        if is_check(each) or polarity(each.name) is not None or mentions(each.name, SCREENING)
    )
    for check in (each for each in checks if each.is_async and not each.decorators):
        for call in (link.call for link in program.links.incoming(check) if link.direct):
            if (not call.users or is_only_tested(call)) and not call.is_awaited:
                yield Tautology(call, f"`{check.name}` is not awaited, so it never runs", (check.at("a coroutine"),))


def _uncalled_methods(program: Program) -> Iterator[Tautology]:
    worded = program.scopes_named(CHECK_WORDS | VERDICT_WORDS)
    names = {each.name for each in worded if each.owner and not each.decorators and _is_predicate(each)}
    for read in program.find("attr", *sorted(names)) if names else ():
        targets = program.links.denotes(read) if is_only_tested(read) else ()
        if len(targets) == 1 and isinstance(targets[0], Bound) and not targets[0].method.decorators:
            yield Tautology(read, f"`{read.name}` is a method, and is not called", (targets[0].method.at("a method"),))


def _is_predicate(method: Scope) -> bool:
    return polarity(method.name) is not None or (method.return_annotation == "bool" and is_check(method))


def _self_comparisons(program: Program) -> Iterator[Tautology]:
    for compare in program.find("compare", "==", "!=", "<", "<=", ">", ">="):
        left, right = compare.args
        if left.bare.op != "const" and _is_same(left, right):
            tests_nan = compare.name in ("==", "!=") and spell(left) == spell(right)
            names = list(names_given(compare))
            is_a_remark = names and not any(polarity(name) is not None for name in names) and _is_only_stored(compare)
            if not is_a_remark and (not tests_nan or mentions(name_of(left), _SIDES)):
                yield Tautology(compare, "it compares a value with itself")


def _is_only_stored(value: Value) -> bool:
    return all(user.op in ("setitem", "dict") for user in value.users)


def _is_same(first: Value, second: Value) -> bool:
    """One value, or two reads of one place with nothing between them that could change it."""
    one, other = first.bare, second.bare
    variables = (each for side in (first, second) for each in side.ancestors() if each.op == "bind")
    if any(each.labels or each.name in first.scope.captured for each in variables):
        return False  # another function may rebind it
    if one is other or one.op != other.op or one.name != other.name:
        return one is other
    between = first.scope.values[min(map(_first_read, (one, other))) : max(one.index, other.index)]
    changes = (each for each in between if each.op in ("call", "setattr", "setitem", "test") and each.name != "get")
    return place(one) == place(other) and not any(changes)


def _first_read(value: Value) -> int:
    while (lookup := value.lookup) and lookup[0].bare.lookup:
        value = lookup[0].bare
    return value.index


def _twin_arguments(program: Program) -> Iterator[Tautology]:
    """`before` and `after` always get one value, and a check then sets them against each other."""
    sides = program.names_with("label", _SIDES)
    pairs: dict[tuple[str, str], list[Value]] = {}
    for scope in program.scopes_with("label", *sides) if sides else ():
        for holder in (each for each in (*scope.find("dict"), *scope.find("call")) if each.labels):
            for pair in permutations([label for label in holder.labels if mentions(label, _SIDES)], 2):
                if _are_contrasted(*pair):
                    pairs.setdefault((pair[0], pair[1]), []).append(holder)
    for (first, second), holders in pairs.items():
        given = [(each.keywords[first], each.keywords[second]) for each in holders]
        are_twins = all(
            one.bare.op != "const" and not one.name.isupper() and _is_same(one, other) for one, other in given
        )
        if are_twins and (meeting := _meeting(program, holders[0], first, second)):
            reason = f"`{first}` and `{second}` are both `{spell(given[0][0])}`"
            yield Tautology(given[0][1], reason, (meeting.at("sets them against each other"),))


def _are_contrasted(first: str, second: str) -> bool:
    one, other = set(words(first)), set(words(second))
    return any(one - early == other - late and one & early and other & late for early, late in CONTRASTS)


def _meeting(program: Program, holder: Value, *labels: str) -> Value | None:
    def tests(label: str) -> list[Value]:
        walk = downstream(program, holder.keywords[label], derived=False)
        uses = (step.value for step in walk if not step.keys and step.value.scope is not holder.scope)
        users = [user for use in uses for user in use.users]
        users += [outer for user in users if user.op == "not" for outer in user.users]
        return [user for user in users if user.op in ("compare", "and") or (user.op, user.name) == ("binary", "-")]

    first, second = map(tests, labels)
    return next((each for each in first if each in second), None)
