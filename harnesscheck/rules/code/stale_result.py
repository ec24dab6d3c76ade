"""The `stale-result` rule."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.cache_keys import abridged, left_out
from harnesscheck.analyzer.roles.caches import caches
from harnesscheck.analyzer.roles.key_parts import key_makers
from harnesscheck.analyzer.roles.leftovers import leftovers, mixed_listings, mixed_logs
from harnesscheck.analyzer.roles.memos import first_call_memos, outdated_memos, reassigned_memos
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.rules.copies import merge_copies
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit

_MOST_NAMED = 3


@rule("stale-result")
def stale_result(program: Program) -> Iterator[Finding]:
    """A cache key, resume check or "newest directory" omits something that the result depends on."""
    yield from merge_copies(chain(_incomplete_keys(program), _memos(program), _leftovers(program)))


def _incomplete_keys(program: Program) -> Iterator[Finding]:
    for cache in {each.store: each for each in caches(program)}.values():
        if missing := left_out(program, cache)[:_MOST_NAMED]:
            names = " or ".join(f"`{spell(each)}`" for each in missing)
            finding = limit(
                f"What is stored under `{spell(cache.key)}` is reused when {names} differs",
                cache.key.at("the key"),
                *key_makers(program, cache),
                *([cache.hit.at("a hit is taken as it is")] if cache.hit.line != cache.key.line else []),
                cache.store.at(f"stores a result that depends on {names}"),
                withhold=f"results from a run that changed {names} and kept the stored ones",
                holds="the first run is computed afresh",
            )
            yield replace(finding, subjects=tuple(map(name_of, missing)))
        elif part := abridged(program, cache):
            yield limit(
                f"The key has only a part of `{spell(part.args[part.op == 'call'])}`, so different ones share a result",
                part.at("the rest is left out"),
                cache.store.at("stores a result that depends on all of it"),
                withhold="results that came from the cache",
            )


def _memos(program: Program) -> Iterator[Finding]:
    for read, change in reassigned_memos(program):
        yield limit(
            f"`{read.scope.name}` is memoised by its arguments, so it does not see a change of `{spell(read)}`",
            read.scope.at("remembers its first result"),
            read.at("depends on it"),
            change.at("changes it"),
            withhold="results after the change",
        )
    for read, call, write in outdated_memos(program):
        yield limit(
            f"`{call.name}` is memoised by its arguments, so it does not see that the loop rewrites the file it reads",
            read.scope.at("remembers its first result"),
            read.at("reads the file"),
            write.at("rewrites it"),
            withhold="results after the first round",
        )
    for store, setting, call in first_call_memos(program):
        yield limit(
            f"`{store.name}` is made once, so later calls get the result for the first `{setting.name}`",
            store.at(f"depends on `{setting.name}`"),
            *([store.when.at("asks only whether it is there")] if store.when else []),
            call.at(f"gives another `{setting.name}`"),
            withhold="results after the first call",
        )


def _leftovers(program: Program) -> Iterator[Finding]:
    for each in leftovers(program):
        what = "the newest entry of the folder" if each.is_newest else "the file that is already there"
        yield limit(
            f"If the command writes nothing, {what} is read as this run's result",
            each.pick.at("nothing ties it to this run"),
            each.process.at("may leave no output"),
            withhold="that a result belongs to the run that reports it",
            holds="the result is this run's when the command writes it",
        )
    for listing, write, made in mixed_listings(program):
        yield limit(
            "Every file in the folder is counted, including those that an earlier run left",
            listing.at("takes all that is there"),
            write.at("this run's results"),
            made.at("keeps what is there"),
            withhold="that the score is of this run's tasks alone",
            holds="the score is right when the folder starts empty",
        )
    for read, opened in mixed_logs(program):
        yield limit(
            "Every row of the file is counted, including those that an earlier run appended",
            read.at("takes all that is there"),
            opened.at("keeps what is there"),
            withhold="that the score is of this run's tasks alone",
            holds="the score is right when the file starts empty",
        )
