"""Output that is collected after a process has run, and that an earlier run may have left."""

from collections.abc import Iterator
from itertools import combinations, product

from msgspec import Struct

from harnesscheck.analyzer import libraries
from harnesscheck.analyzer.effects import is_logging, processes, raises_on_failure
from harnesscheck.analyzer.flow.downstream import downstream
from harnesscheck.analyzer.flow.files import touches
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.flow.texts import paths
from harnesscheck.analyzer.flow.timing import loops_around
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.ordering import is_listing
from harnesscheck.analyzer.spelling import place, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary import reuse as vocabulary
from harnesscheck.analyzer.vocabulary.sampling import LISTINGS
from harnesscheck.analyzer.vocabulary.words import mentions

_EFFORT = 150
_WAITS = ("run", "call", "system", "check_call")
_RANKS = ("max", "sorted", "sort")


class Leftover(Struct, frozen=True, eq=False):
    process: Value
    pick: Value  # the choice of the newest entry, or the read of a fixed file
    is_newest: bool


def leftovers(program: Program) -> Iterator[Leftover]:
    for process in processes(program):
        scope = process.scope
        if process.name not in _WAITS or scope.find("call", *vocabulary.REMOVES) or not _collects_results(scope):
            continue
        later = (call for call in scope.find("call") if call.index > process.index and not exclusive(call, process))
        for call in later:
            found = _newest(program, call) or _fixed_output(program, process, call)
            if found and _is_shared_by_rounds(program, process, call, found[1]):
                yield Leftover(process, call, False)
                break
            is_result = found and (found[0] is not call or call.name in _RANKS or _is_result_file(program, found[1]))
            if found and is_result and _failure_goes_on(program, process, call) and not _is_fresh(program, found[1]):
                yield Leftover(process, found[0], found[0].name in _RANKS)
                break


def _is_shared_by_rounds(program: Program, process: Value, read: Value, path: Value) -> bool:
    """One file serves every round of a loop, and the code allows for a round that does not write it."""
    loops = loops_around(process)
    if (
        not loops
        or loops != loops_around(read)
        or any(loops_around(each) for each in path.ancestors() if each.op in ("element", "merge", "call", "bind"))
    ):
        return False
    looks = (each for each in read.scope.find("call", *vocabulary.EXISTS) if each.index > process.index)
    is_written = any(
        mode == "writes" and place(each) == place(path)
        for call in read.scope.find("call")
        for mode, each in touches(program, call)
    )
    return not is_written and any(place(each.argument(0) or each.args[0]) == place(path) for each in looks)


def _is_result_file(program: Program, path: Value) -> bool:
    return any(mentions(file.rpartition("/")[2], vocabulary.RESULT) for file in paths(program, path))


def _collects_results(scope: Scope) -> bool:
    """A variable called `result` is most often the process itself."""
    names = (each.name for each in scope.values if each.op in ("bind", "const") and " " not in each.name)
    return any(mentions(name, vocabulary.RESULT) for name in (scope.name, *names) if name != "result")


def _failure_goes_on(program: Program, process: Value, collection: Value) -> bool:
    if raises_on_failure(program, process):
        return False
    steps = downstream(program, process, stop=lambda step: is_logging(step.value), effort=_EFFORT)
    statuses = (
        step.value
        for step in steps
        if process.name != "run"
        or not libraries.EXIT_STATUS_FIELDS.isdisjoint(each.value.name for each in step.trail())
    )
    gates = {each.test for each in collection.conditions}
    return not any(each in gates or each.op in ("return", "exit") for each in statuses)


def _newest(program: Program, call: Value) -> tuple[Value, Value] | None:
    """A ranking of a folder's entries by age or name, here or in a helper that the call names, and the listing."""
    helper = program.links.callee(call) if mentions(call.name, vocabulary.NEWEST) else None
    rankings = helper.callee.find("call", "max", "sorted", "sort") if helper else [call]
    for ranking in rankings:
        if ranking.name not in ("max", "sorted", "sort") or not _takes_last(ranking):
            continue
        made_from = list(ranking.ancestors())
        listings = [each for each in made_from if is_listing(program, each)]
        if len(listings) == 1 and not _is_narrowed(ranking.scope, made_from):
            return ranking, listings[0]
    return None


def _takes_last(ranking: Value) -> bool:
    by_age = any(each.name in vocabulary.AGE for key in ranking.labelled("key") for each in key.ancestors())
    holders = [ranking, *(user for user in ranking.users if user.op == "bind")]
    return by_age or any(user.op == "item" and user.args[1].const == -1 for each in holders for user in each.users)


def _is_narrowed(scope: Scope, made_from: list[Value]) -> bool:
    """Whether the entries are compared with a time, or with those that were there before."""
    ages = [each for each in scope.values if each.name in vocabulary.AGE]
    is_timed = any(user.op in ("compare", "binary") for each in ages for user in each.users)
    return is_timed or any(each.op in ("binary", "compare") and each.name in ("-", "not in") for each in made_from)


def _fixed_output(program: Program, process: Value, call: Value) -> tuple[Value, Value] | None:
    """A read of a file whose place is fixed, or was told to the command."""
    for mode, path in touches(program, call):
        given = {each for operand in process.args[1:] for each in operand.ancestors() if each.op in ("bind", "param")}
        if mode == "reads" and (path.bare.op == "const" or not given.isdisjoint(path.ancestors())):
            return call, path
    return None


def mixed_listings(program: Program) -> Iterator[tuple[Value, Value, Value]]:
    """A listing that feeds a mean, the loop's write to that folder before it, and the `mkdir` that keeps old files."""
    for scope in program.scopes_with("label", "exist_ok"):
        listings = [call for call in scope.find("call", *LISTINGS) if is_listing(program, call)]
        if not listings or scope.find("call", *vocabulary.REMOVES, *vocabulary.EXISTS):  # cleared, or resumed
            continue
        for made, listing in product(scope.find("call", "mkdir", "makedirs"), listings):
            folder = made.argument(0) or made.args[0]
            if folder not in listing.ancestors() or not _is_averaged(listing):
                continue
            earlier = (each for each in scope.find("call") if each.index < listing.index and loops_around(each))
            for call in earlier:
                if any(mode == "writes" and folder in path.ancestors() for mode, path in touches(program, call)):
                    yield from () if _is_fresh(program, folder) else [(listing, call, made)]
                    break


def mixed_logs(program: Program) -> Iterator[tuple[Value, Value]]:
    """A read that feeds a mean, and the opening of that file for appending earlier in the same function."""
    for scope in program.scopes_with("const", "a"):
        if scope.find("call", *vocabulary.REMOVES, *vocabulary.EXISTS):
            continue
        uses = [(call, mode, path) for call in scope.find("call") for mode, path in touches(program, call)]
        for (opened, _, path), (read, mode, other) in combinations(uses, 2):
            appends = any(each.op == "const" and each.const == "a" for each in opened.args)
            if appends and opened is uses[0][0] and mode == "reads" and spell(path) == spell(other):
                yield from [(read, opened)] if _is_averaged(read) and not _is_fresh(program, path) else ()


def _is_averaged(source: Value) -> bool:
    shares = (each for each in source.scope.find("binary", "/") if each.args[1].name == "len")
    return any(source in each.ancestors() for each in (*source.scope.find("call", "mean", "fmean"), *shares))


def _is_fresh(program: Program, path: Value) -> bool:
    """Whether it may be a place of this run's own: temporary, stamped, cleared by a caller, or not known."""
    walk = upstream(program, path, effort=_EFFORT)
    for step in walk:
        value = step.value
        if (value.op == "call" and value.name in vocabulary.UNIQUE) or value.scope.find("call", "rmtree"):
            return True
    return not walk.complete
