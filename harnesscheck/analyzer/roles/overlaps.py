"""Splits that are taken from one pool in ways that share examples."""

import math
import sys
from collections.abc import Iterator
from itertools import product

from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.flow.timing import loops_around
from harnesscheck.analyzer.flow.upstream import kept
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.held_out import is_proposer
from harnesscheck.analyzer.roles.splits import (
    CUTS,
    Slot,
    drawn_from,
    lets_through,
    qualifiers,
    slots,
    split_named,
    split_of,
    split_tested,
)
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.splits import DEMONSTRATIONS, EVALUATES, EVERY_SPLIT, LEARNS, PLACES
from harnesscheck.analyzer.vocabulary.words import mentions, words


def overlapping_cuts(program: Program, scope: Scope) -> Iterator[tuple[Slot, Slot]]:
    """A split that the search uses and a held-out one that shares examples with it."""
    named = [slot for slot in slots(program, scope) if slot.at.op in ("bind", "setattr") or slot.value.op == "slice"]
    for train, other in product(named, named):
        if train.split == other.split or exclusive(train.at, other.at):
            continue
        shares = train.split == "train" and (_overlap(train, other) or _is_part_of(other, train))
        if shares or (other.split == "test" and _takes_in_test(program, train, other)):
            yield train, other
    yield from _whole_pools(named)


def _takes_in_test(program: Program, used: Slot, test: Slot) -> bool:
    return (
        _share_the_end(used, test)
        or _are_loaded_alike(used, test)
        or _is_unfiltered(program, used.value, test.value)
        or _filters_agree(used, test)
    )


def _share_the_end(used: Slot, test: Slot) -> bool:
    """Two slices of one pool that both run to its end, where the first is not cut again."""
    one, two = used.value, test.value
    is_open = one.op == two.op == "slice" and _bounds(one)[1:] == _bounds(two)[1:] == [None, None]
    return is_open and one.args[0] is two.args[0] and not any(user.op in CUTS for user in used.at.users)


def _is_unfiltered(program: Program, used: Value, test: Value) -> bool:
    """One loader is asked for the test split, and then for no split, which by its default means all or test."""
    links = [program.links.callee(each) for each in (used, test) if each.op == "call"]
    if len(links) < 2 or not links[0] or not links[1] or links[0].callee is not links[1].callee:
        return False
    given, wanted = (
        {name: spell(each) for name, each in program.links.arguments(link).items()} for link in links if link
    )
    defaults = (each.default for each in links[0].callee.find("param", "split"))
    is_open = any(each and each.op == "const" and each.const in (None, "test", *EVERY_SPLIT) for each in defaults)
    return is_open and wanted.pop("split", "").strip("'\"") == "test" and given == wanted


def _filters_agree(*both: Slot) -> bool:
    """Whether each is filtered from one pool by a test of the split which a test example passes."""
    filters = [slot.value.labelled("if") for slot in both if slot.value.op == "comp"]
    pools = {place(pool) for slot in both for pool in slot.value.labelled("for")}
    passes = [len(tests) == 1 and lets_through(tests[0], "test") for tests in filters]
    return len(pools) == 1 and passes == [True] * len(both)


def _whole_pools(named: list[Slot]) -> Iterator[tuple[Slot, Slot]]:
    """A pool that is tuned on with its test part, or evaluated with its demonstrations."""
    for slot in named:
        pool = _pool(slot.value.bare)
        if not pool or pool.op not in ("bind", "param") or split_of(pool):
            continue
        if mentions(slot.name, DEMONSTRATIONS) and (loop := _drawn_for_each(slot, pool)):
            yield slot, Slot(spell(pool), loop, pool, "test")
        for call in pool.users:
            if call.op != "call" or call.index < slot.at.index or pool not in call.args[1:] or slot.at in call.args:
                continue
            labels = (label for label, each in call.keywords.items() if each is pool)
            is_learnt = mentions(f"{name_of(call.args[0])} {call.name}", LEARNS)
            is_tuning = is_learnt or is_proposer(call) or "train" in map(split_named, labels)
            if slot.split == "test" and is_tuning and any(each.index > call.index for each in slot.at.users):
                yield Slot(spell(pool), call, pool, "train"), slot
            elif mentions(slot.name, DEMONSTRATIONS) and mentions(call.name, EVALUATES) and slot.at in call.ancestors():
                yield slot, Slot(spell(pool), call, pool, "test")


def _drawn_for_each(shots: Slot, pool: Value) -> Value | None:
    """The loop over the pool in which they are drawn, when nothing filters its example out of them."""
    is_filtered = any(shots.at in test.ancestors() for test in pool.scope.find("compare", "!=", "is not", "not in"))
    if not drawn_from(shots.value.bare) or is_filtered:
        return None
    over = (loop.test for loop in loops_around(shots.at) if loop.test and pool in (loop.test, *loop.test.args[1:2]))
    return next((user for each in over for user in each.users if user.op == "element"), None)


def _are_loaded_alike(used: Slot, test: Slot) -> bool:
    """One loader is given the test split's name or file for both, and the test split is not cut down."""
    is_cut = any(user.op in CUTS or user.receiver is test.at for user in test.at.users)
    loads = [each for each in used.value.ancestors() if (each.op, each.name) == (test.value.op, test.value.name)]
    if (
        is_cut
        or test.value.op != "call"
        or not loads
        or any(split_of(each) for each in used.value.ancestors() if each.op == "bind")
    ):
        return False
    given, wanted = (
        {spell(each): each for operand in call.args[1:] for each in operand.ancestors() if not each.args or each.lookup}
        for call in (loads[0], test.value)
    )
    return wanted.keys() <= given.keys() and any(map(_names_test_data, wanted.values()))


def _names_test_data(value: Value) -> bool:
    name = value.name.rpartition("/")[2]
    return split_named(name) == "test" and PLACES.issuperset(qualifiers(name))


def _is_part_of(other: Slot, train: Slot) -> bool:
    """`val = train[:n]`, where the training split then stays whole."""
    cut = other.value
    pool = cut.args[0] if cut.op == "slice" else drawn_from(cut)
    stores = train.at.scope.find(train.at.op, train.name)
    is_last = stores[-1:] == [train.at] and sum(user.op in CUTS for user in train.at.users) == (cut.op == "slice")
    return pool is train.at and is_last and other.at.when is train.at.when


def _overlap(train: Slot, other: Slot) -> bool:
    one, two = train.value.bare, other.value.bare
    pool = _pool(two)
    if pool is None or one is two:
        return False
    if _bounds(one) and _bounds(two) and one.args[0] is pool:
        first, second = _certain_range(one), _certain_range(two)
        are_slices = one.op == two.op == "slice"
        return max(first.start, second.start) < min(first.stop, second.stop) or (
            are_slices and _shares_overlap(one, two)
        )
    if one.op == two.op == "part" and _pool(one) is pool:  # two cuts, each of the whole
        return spell(one.args[0].bare) != spell(two.args[0].bare)
    # The whole pool, or a random draw from it, takes no account of what is held out.
    whole = drawn_from(one) or (kept(one) if one.op == "call" else None) or train.value
    if one.op == "slice" and drawn_from(two):
        whole = one.args[0]
    is_filtered = any(user.op == "slice" or "if" in user.labels or user.name == "drop" for user in train.at.users)
    return whole is pool and not is_filtered


def _pool(part: Value) -> Value | None:
    """What a slice, a draw or one side of a library's cut is taken from."""
    if part.op == "part" and (cut := part.args[0].bare).op == "call" and "split" in words(cut.name):
        return cut.argument(0)
    if part.op == "comp" and any(map(split_tested, part.labelled("if"))):
        return part.labelled("for")[0]
    return part.args[0] if _bounds(part) else drawn_from(part)


def _bounds(cut: Value) -> list[object]:
    """The start, stop and step of a slice, of `.head(n)` or of `.select(range(n))`. Empty for anything else."""
    given: tuple[Value | None, ...] = cut.args[1:] if cut.op == "slice" else ()
    if cut.receiver and len(cut.args) == 2:
        limits = cut.args[1].bare
        if cut.name in ("head", "take") and limits.op in ("const", "param", "attr"):
            given = (None, limits, None)
        elif cut.name == "select" and limits.op == "call" and limits.name == "range" and len(limits.args) < 4:
            given = (None, *limits.positional, None)[-3:]
    return [each and (each.bare.const if each.bare.op == "const" else "unknown") for each in given]


def _shares_overlap(*cuts: Value) -> bool:
    """`rows[: int(0.8 * n)]` and `rows[int(0.2 * n) :]` do."""
    starts, stops = ([_share(cut.args[at], whole) for cut in cuts] for at, whole in ((1, 0.0), (2, 1.0)))
    return not any(map(math.isnan, starts + stops)) and max(starts) < min(stops)


def _share(bound: Value, if_open: float) -> float:
    """The fraction of the length at which a slice's bound lies, or NaN."""
    while (bound := bound.bare).op == "call" and bound.name in ("int", "round") and bound.positional:
        bound = bound.positional[0]
    if bound.op == "const" and bound.const is None:
        return if_open
    factors = (each.bare.const for each in bound.args if bound.op == "binary" and bound.name == "*")
    return next((each for each in factors if isinstance(each, float) and 0 < each < 1), math.nan)


def _certain_range(cut: Value) -> range:
    """The positions that a slice is sure to cover, in a long enough list."""
    start, stop, step = _bounds(cut)
    if step is not None or not isinstance(start := start or 0, int) or start < 0:
        return range(0)
    return range(start, sys.maxsize if stop is None else stop if isinstance(stop, int) and stop >= 0 else start + 1)
