"""The `unseeded-split` rule."""

from collections.abc import Iterator
from itertools import chain

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.draws import (
    cuts_after,
    decided_by,
    draws,
    is_meant_to_repeat,
    salted_hashes,
    unseeded,
    unseeded_numbers,
    zero_seed_tests,
)
from harnesscheck.analyzer.roles.ordering import arbitrary_order, is_listing
from harnesscheck.analyzer.roles.splits import split_named, splits_by_scope
from harnesscheck.analyzer.spelling import name_of, names_given, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.sampling import NOT_MEASURED, POPULATION, SEARCH_STEP, SHARDS, SIZE_LIMIT
from harnesscheck.analyzer.vocabulary.words import last_word, mentions
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit

_REPEATABLE = "that two runs use the same examples"


@rule("unseeded-split")
def unseeded_split(program: Program) -> Iterator[Finding]:
    """Membership of a split or sample depends on unseeded randomness, set order or directory order."""
    yield from merge_copies(
        chain(
            _unseeded_draws(program), _unrepeatable_numbers(program), _zero_seeds(program), _arbitrary_orders(program)
        )
    )


def _unseeded_draws(program: Program) -> Iterator[Finding]:
    reported: set[Scope] = set()
    for draw in draws(program):
        if draw.generator == "seeded" or draw.call.scope in reported or not (decided := decided_by(draw)):
            continue
        is_unseeded, late = unseeded(program, draw)
        if is_unseeded:
            reported.add(draw.call.scope)
            what, where = decided
            state = "seeded only afterwards" if late else "not seeded"
            yield limit(
                f"`{spell(draw.call)}` decides {what}, and its generator is {state}",
                draw.call.at("differs in every run"),
                *([where.at("depends on the draw")] if where.line != draw.call.line else []),
                *([late.at("runs after the draw")] if late else []),
                withhold=_REPEATABLE,
            )


def _unrepeatable_numbers(program: Program) -> Iterator[Finding]:
    for draw, what in unseeded_numbers(program):
        message = f"`{spell(draw.call)}` decides {what}, and its generator is not seeded"
        yield limit(message, draw.call.at("differs in every run"), withhold=_REPEATABLE)
    for call, what in salted_hashes(program):
        yield limit(
            f"`{spell(call)}` decides {what}, and Python hashes a string differently in each process",
            call.at("differs in every run"),
            withhold=_REPEATABLE,
            holds="runs agree when PYTHONHASHSEED is set",
        )


def _zero_seeds(program: Program) -> Iterator[Finding]:
    tests = {arm or seed: (seed, call) for seed, arm, call in reversed(list(zero_seed_tests(program)))}
    for test, (seed, call) in tests.items():
        yield limit(
            f"`{spell(seed)}` is tested for truth, so a seed of 0 leaves the generator unseeded",
            test.at("0 counts as no seed"),
            *([call.at("reached only by other seeds")] if call.line != test.line else []),
            withhold="that a run with seed 0 can be repeated",
            holds="every other seed is used",
        )


def _arbitrary_orders(program: Program) -> Iterator[Finding]:
    of_data = (draw for draw in draws(program) if not mentions(" ".join(names_given(draw.call)), SEARCH_STEP))
    seeded = ((draw.population, draw.call) for draw in of_data if is_meant_to_repeat(program, draw))
    reported: set[Value] = set()
    for sequence, use in chain(seeded, _cuts(program)):
        source = arbitrary_order(program, sequence)
        if source and source not in reported:
            reported.add(source)
            order = "the file system's order" if is_listing(program, source) else "the order of a set of strings"
            picker = {"": "a slice of it", "pop": "`pop`"}.get(use.name, f"the seeded `{use.name}`")
            yield limit(
                f"`{spell(sequence)}` has {order}, so {picker} picks different items from the same data",
                source.at("is not sorted"),
                *([use.at("picks by position")] if use.at("") != source.at("") else []),
                withhold=_REPEATABLE,
            )


def _cuts(program: Program) -> Iterator[tuple[Value, Value]]:
    """Slices that make a split or a shard, or that limit how many examples are run."""
    shuffled = {cut for draw in draws(program) for cut in cuts_after(draw)}
    limits = [name for op in ("param", "attr") for name in program.names(op) if name.endswith(tuple(SIZE_LIMIT))]
    limits += sorted(SHARDS)
    limited = {*program.scopes_with("param", *limits), *program.scopes_with("attr", *limits)}
    for scope in program.scopes_with("slice"):
        if scope not in limited and scope not in splits_by_scope(program):
            continue
        for cut in scope.find("slice"):
            sequence, names = cut.args[0], names_given(cut)
            is_limited = last_word(name_of(cut.args[2])) in SIZE_LIMIT and mentions(
                f"{last_word(name_of(sequence))} {last_word(scope.name)}", POPULATION
            )
            is_split = any(map(split_named, names)) and len(splits_by_scope(program).get(scope, ())) > 1
            is_shard = name_of(cut.args[3]) in SHARDS
            if cut not in shuffled and (is_split or is_shard or (is_limited and not mentions(scope.id, NOT_MEASURED))):
                yield sequence, cut
    for scope in splits_by_scope(program):
        for pop in (each for each in scope.find("call", "pop") if each.receiver and not each.positional):
            holders = [pop, *(user for user in pop.users if user.op == "comp")]
            names = [name for each in holders for name in names_given(each)]
            names += [name_of(user.args[0]) for user in pop.users if user.name in ("append", "add")]
            if any(map(split_named, names)):
                yield pop.args[0], pop
