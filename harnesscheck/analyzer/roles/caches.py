"""Results that are stored under a key and reused."""

from collections.abc import Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.effects import is_announcement, is_logging
from harnesscheck.analyzer.flow.files import touches, written
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.vocabulary import reuse as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

Branches = tuple[Condition, list[Value]]  # the one that a hit takes, and what runs only otherwise


@dataclass(frozen=True, eq=False)
class Cache:
    """Within one function: a look for the key, and the store that is skipped when it is found."""

    key: Value  # or the file's path
    look: Value
    store: Value
    data: Value
    hit: Condition
    outlives_object: bool  # so that the attributes of `self` can differ between a store and a hit

    @property
    def on_a_hit(self) -> list[Value]:
        """When the branch is only the way round the store, what follows that is not a check of the hit."""
        return [each for each in self.hit.body if each.index < self.store.index or self.hit.ending]


def caches(program: Program) -> Iterator[Cache]:
    for look, path, (hit, miss) in _looks_at_files(program):
        stores = ((call, _saved(program, call, path)) for call in miss if call.op == "call")
        found = (Cache(path, look, call, data, hit, True) for call, data in stores if data)
        if (cache := next(found, None)) and _is_result(cache) and _is_named_here(program, cache):
            yield cache
    for scope in program.scopes_with("call", "open"):
        yield from _resumed(program, scope)
    named = [name for op in ("attr", "name", "call") for name in program.names(op) if _says_cache(name)]
    scopes = [scope for op in ("attr", "name", "call") for scope in program.scopes_with(op, *named)] if named else []
    for scope in dict.fromkeys(scopes):
        yield from _keyed(program, scope)


def _looks_at_files(program: Program) -> Iterator[tuple[Value, Value, Branches]]:
    """Tests that a file exists, and attempts to return its content, each with the path."""
    for look in program.find("call", *vocabulary.EXISTS):
        if (path := look.argument(0) or look.receiver) and (branch := _branch(look)):
            yield look, path, branch
    for scope in program.scopes_with("name", "FileNotFoundError"):
        for attempt in (each for each in scope.conditions if each.kind == "try" and each.body):
            after = scope.values[attempt.body[-1].index + 1 :]
            for look in attempt.body if any(each.op == "return" for each in attempt.body) else ():
                yield from ((look, path, (attempt, after)) for mode, path in touches(program, look) if mode == "reads")


def _is_result(cache: Cache) -> bool:
    """As opposed to a file that is merely created when it is missing, or one that is openly not overwritten."""
    gives_up = any(each.op == "return" and each.args[0].op == "const" for each in cache.on_a_hit)
    if gives_up and any(map(is_announcement, cache.on_a_hit)):
        return False
    calls = (each for each in cache.on_a_hit if each.op == "call" and not is_logging(each))
    is_read = any(place(operand) == place(cache.key) for call in calls for operand in call.args)
    return is_read or any(mentions(each.name, vocabulary.CACHE | vocabulary.RESULT) for each in cache.key.ancestors())


def _is_named_here(program: Program, cache: Cache) -> bool:
    """Whether this function answers for the file's name. A caller who picks the place has to keep runs apart."""
    parts = list(cache.key.ancestors())
    if any(
        each.op == "template" or each.name == "format" or (each.op == "call" and program.links.outgoing(each))
        for each in parts
    ):
        return True
    is_spelt = any(each.op == "const" and isinstance(each.const, str) for each in parts)
    is_supplied = any(each.op == "param" or each.name == "parse_args" for each in parts)
    looks_for_changes = any(each.op == "compare" and each.name in ("==", "!=") for each in cache.on_a_hit)
    return is_spelt and (not is_supplied or looks_for_changes or any(_says_cache(each.name) for each in parts))


def _says_cache(name: str) -> bool:
    lowered = name.lower()
    return ("cache" in lowered or "memo" in lowered) and mentions(name, vocabulary.CACHE)


def _branch(look: Value) -> Branches | None:
    """None when nothing turns on the look, or when a hit is an error."""
    for arm in look.scope.conditions:
        if arm.kind == "if" and arm.test and arm.twin and (on_hit := _on_hit(arm.test, look)) is not None:
            hit, miss = (arm, arm.twin) if on_hit else (arm.twin, arm)
            # A hit inside a `try`, or one that is checked first, leaves on only some paths.
            leaves = [each for each in hit.body if each.op in ("return", "continue")]
            later = look.scope.values[hit.body[-1].index + 1 :] if leaves and on_hit else []
            return None if hit.ending in ("raise", "exit") else (hit, miss.body or later)
    return None


def _on_hit(test: Value, look: Value) -> bool | None:
    """Which way a hit pushes the test. None when the test is not about it."""
    test = test.bare
    if test is look:
        return look.name != "not in"
    if test.op not in ("not", "and", "or") and not (test.op == "compare" and test.name in ("is", "is not")):
        return None
    inner = next((way for each in test.args if (way := _on_hit(each, look)) is not None), None)
    return inner if inner is None else inner != (test.op == "not" or test.name == "is")


def _saved(program: Program, call: Value, key: Value) -> Value | None:
    """What the call stores under the key or path."""
    if not any(place(operand) == place(key) for operand in call.args):
        return None
    if any(each.op == "const" and each.name in ("a", "ab", "a+") for each in call.args):
        return None
    if any(mode == "writes" for mode, _ in touches(program, call)):
        return next((data for _, data in written(program, call)), None)
    if words(call.name)[:1] and words(call.name)[0] in vocabulary.SAVES:
        others = [each for each in call.args[1:] if place(each) != place(key) and each.op != "const"]
        return others[0] if others else call.receiver
    return None


def _keyed(program: Program, scope: Scope) -> Iterator[Cache]:
    """Dictionaries and helpers that are named as caches."""
    for look, holder, key in _lookups(scope):
        is_callers = key.op == "param" and last_word(key.name) == "key"
        if is_callers or holder.bare.op in ("dict", "call") or not (branch := _branch(look)):
            continue
        for store in branch[1]:
            data = None
            if store.op == "setitem" and spell(store.args[0]) == spell(holder) and spell(store.args[1]) == spell(key):
                data = store.args[2]
            elif store.op == "call" and _says_cache(f"{name_of(store.args[0])} {store.name}"):
                data = _saved(program, store, key)
            if data:
                yield Cache(key, look, store, data, branch[0], holder.op == "name" or store.op == "call")
                break


def _lookups(scope: Scope) -> Iterator[tuple[Value, Value, Value]]:
    """Each look into a cache, with the cache and the key."""
    for test in scope.find("compare", "in", "not in"):
        if _says_cache(name_of(test.args[1])):
            yield test, test.args[1], test.args[0]
    for call in scope.find("call"):
        if (
            call.args[1:]
            and mentions(call.name, vocabulary.LOADS)
            and _says_cache(f"{name_of(call.args[0])} {call.name}")
        ):
            yield call, call.args[0], call.args[1]


def _resumed(program: Program, scope: Scope) -> Iterator[Cache]:
    """Items that are skipped because a file, to which the other items' results are added, has them."""
    for look in scope.find("compare", "in", "not in"):
        if not mentions(name_of(look.args[1]), vocabulary.DONE) or not (branch := _branch(look)):
            continue
        read = set(look.args[1].ancestors())
        for call in scope.find("call", "open"):
            for path in (path for mode, path in touches(program, call) if mode == "writes" and path in read):
                stores = (Cache(path, look, *write, branch[0], True) for write in written(program, call))
                yield from (each for each in stores if each.store in branch[1] and _is_named_here(program, each))
