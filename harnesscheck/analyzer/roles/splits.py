"""Which split a value belongs to, and where one split stands in for another."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from harnesscheck.analyzer.effects import is_announcement
from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.splits import DEMONSTRATIONS, EXAMPLES, JOINS, SPLITS
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

# Rules out most names quickly: the words that no shorter one begins.
_HINT = re.compile("|".join(sorted(word for word in SPLITS if not word.startswith(tuple(SPLITS.keys() - {word})))))
CUTS = ("slice", "comp")
_NEARBY = 8  # lines


@lru_cache(maxsize=50_000)
def split_named(name: str) -> str:
    """One of train, validation, holdout and test. Empty for a name that has none of them, or several."""
    said = words(name) if _HINT.search(name.lower()) else ()
    found = {SPLITS[word] for word in said if word in SPLITS and (word != "held" or "out" in said)}
    if found == {"holdout", "test"}:
        return "test"
    return found.pop() if len(found) == 1 else ""


def qualifiers(name: str) -> list[str]:
    """The words of a name apart from its split."""
    return [word for word in words(name) if word not in SPLITS and not word.isdigit()]


def names_examples(name: str) -> bool:
    """`test_tasks` and `valset` do; `test_size` and `num_test_tasks` do not."""
    return bool(split_named(name)) and EXAMPLES.issuperset(qualifiers(name))


def split_of(value: Value) -> str:
    """The split whose examples the value holds, going by its own name."""
    name = name_of(value)
    if value.op == "call" and not value.lookup:
        name = "_".join(word for word in words(name) if word not in ("get", "load", "read"))
    return split_named(name) if names_examples(name) or (value.op == "bind" and _is_cut(value)) else ""


def _is_cut(value: Value) -> bool:
    return any(each.op in CUTS for each in value.alternatives())


@once
def splits_by_scope(program: Program) -> dict[Scope, set[str]]:
    """The splits that each scope has a name for."""
    found: dict[Scope, set[str]] = {}
    for op in ("bind", "param", "name", "attr", "setattr", "const", "call", "label"):
        for name in program.names(op):
            if " " not in name and _HINT.search(name.lower()) and (split := split_named(name)):
                for scope in program.scopes_with(op, name):
                    found.setdefault(scope, set()).add(split)
    return dict(sorted(found.items(), key=lambda entry: (entry[0].path, entry[0].number)))


class Slot(Struct, frozen=True, eq=False):
    """A variable, attribute, key or argument that is named for a split."""

    name: str
    at: Value
    value: Value
    split: str


class StandIn(Struct, frozen=True, eq=False):
    slot: Slot
    source: Value
    split: str  # of the source
    is_fallback: bool  # for a split that was worked out here and came out empty


def slots(program: Program, scope: Scope) -> Iterator[Slot]:
    for value in scope.values:
        given: dict[str, Value] = {}
        if value.op in ("bind", "setattr", "setitem"):
            given = {value.name: value.args[-1]}
        elif value.op == "update" and value.args[1].name in ("extend", "append") and value.args[1].args[1:]:
            given = {value.name: value.args[1].args[-1]} if split_of(_whole(value.args[1].args[-1])) == "test" else {}
        elif value.op in ("call", "dict"):
            link = value.op == "call" and any(map(split_of, value.positional)) and program.links.callee(value)
            given = program.links.arguments(link) if link else value.keywords
        for name, operand in given.items():
            if names_examples(name) or (split_named(name) and value.op == "bind" and _is_cut(value)):
                at = value if value.op not in ("call", "dict") or operand.line < value.line else operand
                yield Slot(name, at, operand, split_named(name))


def _whole(part: Value) -> Value:
    """The collection that a slice or a loop's item comes from."""
    return part.bare.args[0] if part.bare.op in ("slice", "element") and not split_of(part) else part


def stand_ins(program: Program, scope: Scope) -> Iterator[StandIn]:
    """Each place where the examples of one split are given the name of another."""
    for slot in slots(program, scope):
        if swapped := _swapped(program, slot):
            yield StandIn(slot, swapped, split_of(swapped), False)
        sources = _sources(_whole(slot.value) if slot.at.op == "update" else slot.value)
        for source in sources:
            others = [each for each in sources if each is not source]
            split = split_of(source) or ("test" if _is_pool_of(source, others) and _has_test_part(source) else "")
            split = split or ("test" if _names_test_instead(slot, source, others) else "")
            if split not in ("", slot.split) and not (_is_two_way_cut(source) or _is_deliberate(slot, source)):
                yield StandIn(slot, source, split, _replaces_empty(slot, others))


def _swapped(program: Program, slot: Slot) -> Value | None:
    """The split that a function returns at the place where its caller unpacks another of its splits."""
    part = slot.value
    link = program.links.callee(call) if part.op == "part" and (call := part.args[0].bare).op == "call" else None
    for made in (end.args[0].bare for end in link.callee.returns) if link and part.const is not None else ():
        splits = [split_of(each) for each in made.args] if made.op == "tuple" else []
        if slot.split in splits and splits[part.const :][:1] not in ([], [""], [slot.split]):
            return made.args[int(part.const)]
    return None


def _names_test_instead(slot: Slot, source: Value, others: list[Value]) -> bool:
    """`val_split = "dev" if "dev" in data else "test"`, where the test split is used as well."""
    if source.op != "const" or source.name != "test" or qualifiers(slot.name) != ["split"] or not others:
        return False
    return any(each.lookup and split_of(each) == "test" for each in source.scope.values)


def _is_pool_of(source: Value, others: list[Value]) -> bool:
    return any(pool.bare is source for each in others if each.op == "comp" for pool in each.labelled("for"))


def _has_test_part(pool: Value) -> bool:
    """Whether this function picks the test examples out of it, or filters them out."""
    filters = (test for user in pool.users if user.op == "comp" for test in user.labelled("if"))
    return any(each.op == "const" and each.name == "test" for test in filters for each in test.args)


def _is_deliberate(slot: Slot, source: Value) -> bool:
    # `train = test` says what it does, unless it is what happens when `train` is missing.
    given = slot.value.args[0] if slot.value.op == "slice" and not mentions(slot.name, DEMONSTRATIONS) else slot.value
    when = slot.at.when
    tested = when.test.ancestors() if when and when.test else ()
    is_fallback = bool(when and when.kind == "except") or any(split_named(each.name) for each in tested)
    is_alias = given is source and slot.at.op in ("bind", "setattr", "setitem") and not is_fallback
    # Demonstrations may come from the evaluated split when the example under test is filtered out of them.
    leaves_one_out = mentions(slot.name, DEMONSTRATIONS) and bool(source.scope.find("compare", "!=", "is not"))
    return is_alias or leaves_one_out or is_owned_up_to(slot.at)


def _sources(value: Value) -> list[Value]:
    """What the value is, or is joined from, as far back as the first name of a split."""
    found, pending = [], [value]
    for each in pending:
        inner: tuple[Value, ...] = ()
        if split_of(each):
            pass
        elif each.op in ("bind", "update"):
            inner = each.args[:1]
        elif each.op in ("choice", "merge", "or") or (each.op == "binary" and each.name == "+"):
            inner = each.args[each.op == "choice" :]
        elif each.op == "call" and each.name in JOINS:
            inner = tuple(
                part for given in each.positional for part in (given.args if given.op == "list" else (given,))
            )
        elif each.op == "slice" and split_of(each.args[0]) == "test" and _is_only_cut(each):
            inner = each.args[:1]
        elif (pool := drawn_from(each)) and "test" in map(
            split_of, (pool, *(pool.bare.args if pool.bare.name == "+" else ()))
        ):
            inner = (pool,)
        elif each.op == "call" and (same := kept(each) or each.default):
            inner = (same,)
        if each.op == "call" and each.default and split_of(each):
            pending.append(each.default)
        pending += [operand for operand in inner if operand not in pending]
        found += [] if inner else [each]
    return found


def drawn_from(value: Value) -> Value | None:
    """The collection that a call samples."""
    if value.op != "call" or value.name not in ("sample", "choices"):
        return None
    return value.argument(0) if len(value.positional) > 1 or "k" in value.labels else value.receiver


def _is_only_cut(cut: Value) -> bool:
    return [user for user in cut.args[0].users if user.op in CUTS] == [cut]


def _is_two_way_cut(source: Value) -> bool:
    """Libraries call the second part of any cut "test"."""
    return any(each.op == "call" and each.name == "train_test_split" for each in source.ancestors())


def _replaces_empty(slot: Slot, others: list[Value]) -> bool:
    """A caller who leaves an optional split out has chosen to work with one, so that does not count."""
    when = slot.at.when
    tested = when.test.ancestors() if when and when.test and when.kind in ("if", "unless") else ()
    own = [*others, *(each for each in tested if each.name == slot.name)]
    twins = when.twin.body if when and when.twin else []  # the other arm, or the `try`
    own += [each for each in twins if each.op == slot.at.op and each.name == slot.name]
    made = (option for each in own if split_of(each) in ("", slot.split) for option in each.alternatives())
    return any(each.op in (*CUTS, "part", "list") or _loads(each, slot.split) for each in made)


def _loads(call: Value, split: str) -> bool:
    """As opposed to converting a split that it is given."""
    return call.op == "call" and not call.lookup and split not in map(split_of, call.args[1:])


def is_owned_up_to(substitution: Value) -> bool:
    """Whether the branch that makes the substitution also warns of it, or sets a flag."""
    when = substitution.when
    nearby = (each for each in when.body if abs(each.line - substitution.line) < _NEARBY) if when else ()
    return bool(when and when.kind in ("if", "unless", "except")) and any(
        is_announcement(each) or _sets_flag(each) for each in nearby
    )


def _sets_flag(store: Value) -> bool:
    if store.op not in ("bind", "setattr", "setitem"):
        return False
    flag = store.args[-1]
    options = flag.args if flag.op == "or" else (flag,)
    return any((each.op == "const" and each.const is True) or each.name == "bool" for each in options)


def split_tested(test: Value) -> Value | None:
    if test.op in ("or", "not"):
        return split_tested(test.args[0])
    return test.args[0] if test.op == "compare" and last_word(name_of(test.args[0])) == "split" else None


def lets_through(test: Value, split: object) -> bool | None:
    """Whether a test of an example's split is true for that one. None when it is not such a test."""
    if test.op == "or":
        return any(lets_through(each, split) for each in test.args)
    if test.op == "not":
        inner = lets_through(test.args[0], split)
        return None if inner is None else not inner
    other = test.args[-1].bare if split_tested(test) else test
    items = other.args if other.op in ("tuple", "list", "set") else (other,)
    if any(each.op != "const" for each in items):
        return None
    return (split in [each.const for each in items]) is (test.name in ("==", "is", "in"))
