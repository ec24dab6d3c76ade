"""Results that are stored under a key and reused."""

from collections.abc import Iterator
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from harnesscheck.analyzer.effects import is_announcement, is_logging, processes
from harnesscheck.analyzer.flow.files import touches, written
from harnesscheck.analyzer.flow.settings import PARSES, flags_read
from harnesscheck.analyzer.flow.upstream import kept, upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.solvers import leads_to_model
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Condition, Scope, Value
from harnesscheck.analyzer.vocabulary import reuse as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

_EFFORT = 60

Branches = tuple[Condition, list[Value]]  # the one that a hit takes, and what runs only otherwise


class Cache(Struct, frozen=True, eq=False):
    """Within one function: a look for the key, and the store that is skipped when it is found."""

    key: Value  # or the file's path
    look: Value
    store: Value
    data: Value
    hit: Condition
    outlives_object: bool  # so that the attributes of `self` can differ between a store and a hit
    table: Value | None = None  # when it lasts only for one call of the function
    is_callers: bool = False  # the caller picks the file, and has to keep runs apart

    @property
    def on_a_hit(self) -> list[Value]:
        """When the branch is only the way round the store, what follows that is not a check of the hit."""
        return [each for each in self.hit.body if each.index < self.store.index or self.hit.ending]


def caches(program: Program) -> Iterator[Cache]:
    for look, path, (hit, miss) in _looks_at_files(program):
        calls = [call for call in miss if call.op == "call"]
        stores = chain(
            ((call, _saved(program, call, path)) for call in calls),
            ((call, call) for call in calls if _makes(program, call, path)),
        )
        found = (Cache(path, look, call, data, hit, True) for call, data in stores if data)
        if (cache := next(found, None)) and _is_result(program, cache):
            yield replace(cache, is_callers=not _is_named_here(program, cache))
    yield from _images(program)
    named = [
        name
        for op in ("attr", "name", "call")
        for name in program.names_with(op, vocabulary.CACHE)
        if _says_cache(name)
    ]
    scopes = [scope for op in ("attr", "name", "call") for scope in program.scopes_with(op, *named)] if named else []
    testing = program.scopes_with("compare", "in", "not in")
    looking = {*testing, *program.scopes_with("call", "get"), *program.scopes_with("name", "KeyError")}
    for scope in dict.fromkeys([*scopes, *(each for each in program.scopes_with("setitem", "") if each in looking)]):
        yield from _keyed(program, scope)
    for scope in testing:
        yield from (replace(each, is_callers=not _is_named_here(program, each)) for each in _resumed(program, scope))


def _makes(program: Program, call: Value, path: Value) -> bool:
    """Whether the call is the work that a hit skips, and is told to put its result at the path."""
    if not (mentions(call.name, vocabulary.MAKES) or call in processes(program)):
        return False
    given = [
        each for operand in call.args[1:] for each in (operand.bare.args if operand.bare.op == "list" else (operand,))
    ]
    folder = path.bare.args[0] if path.bare.name == "/" and path.bare.args[0].bare.name == "/" else path
    passed = (kept(each) or each if each.op == "call" else each for each in given)
    return any(_is_same(each, path) or _is_same(each, folder) for each in passed)


def _is_same(one: Value, two: Value) -> bool:
    is_spelt_out = one.op == two.op and one.op in ("const", "binary")
    return spell(one) == spell(two) if is_spelt_out else place(one) == place(two)


def _images(program: Program) -> Iterator[Cache]:
    """A container image that is built only when none has its tag."""
    for build in processes(program):
        command = build.args[1].bare.args if build.positional and build.args[1].bare.op == "list" else ()
        said = [each.name if each.op == "const" else "" for each in command]
        if "build" not in said or "-t" not in said[:-1]:
            continue
        tag = command[said.index("-t") + 1]
        for arm in build.conditions if tag.bare.op == "template" else ():
            if arm.twin and arm.test and tag in arm.test.ancestors():
                yield Cache(tag, tag, build, build, arm.twin, True)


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


def _is_result(program: Program, cache: Cache) -> bool:
    """As opposed to a file that is merely created when it is missing, or one that is openly not overwritten."""
    gives_up = any(each.op == "return" and each.args[0].op == "const" for each in cache.on_a_hit)
    if gives_up and any(map(is_announcement, cache.on_a_hit)):
        return False
    calls = (each for each in cache.on_a_hit if each.op == "call" and not is_logging(each))
    is_read = any(_is_same(operand, cache.key) for call in calls for operand in call.args)
    is_named = any(mentions(each.name, vocabulary.CACHE | vocabulary.RESULT) for each in cache.key.ancestors())
    return is_read or is_named or cache.data is cache.store or is_costly(program, cache.data)


def is_costly(program: Program, data: Value) -> bool:
    """Whether it takes a model or an evaluation to compute."""
    calls = (each for each in data.ancestors() if each.op == "call" and not each.lookup)
    return any(evaluates(each) or leads_to_model(program, each) for each in calls)


def evaluates(call: Value) -> bool:
    """`score_reply` does, but not `EvalState` or `get_eval_id`."""
    return not call.name[:1].isupper() and not vocabulary.EVALUATES.isdisjoint(words(call.name)[:1])


def _is_named_here(program: Program, cache: Cache) -> bool:
    """Whether the code answers for the file's name. A caller who picks the place has to keep runs apart."""
    parts = [each for made in (cache.key, *stores_of(program, cache.key)) for each in made.ancestors()]
    if any(each.op == "template" or each.name in ("format", *vocabulary.DIGESTS) for each in parts):
        return True
    if any(each.op == "call" and each.name not in PARSES and program.links.outgoing(each) for each in parts):
        return True
    is_spelt = any(each.op == "const" and isinstance(each.const, str) for each in parts)
    looks_for_changes = any(each.op == "compare" and each.name in ("==", "!=") for each in cache.on_a_hit)
    is_cache = any(_says_cache(each.name) for each in parts)
    return (is_spelt and (looks_for_changes or is_cache)) or _has_fixed_place(program, cache)


def stores_of(program: Program, key: Value) -> list[Value]:
    """Where it is set, if it is an attribute of `self`."""
    owner, read = key.scope.owner, key.bare
    is_own = read.op == "attr" and read.args[0].is_self
    return list(program.links.attribute_writes(owner, read.name)) if owner and is_own else []


def _has_fixed_place(program: Program, cache: Cache) -> bool:
    """Whether the path starts from a literal, at least by default, and the user need not ask for it to be reused."""
    base = cache.key
    while (base := base.bare).name in ("/", "join", "Path") and base.args[base.op == "call" :]:
        base = base.args[base.op == "call"]
    if base.op in ("const", "name"):
        return True
    if any(mentions(each.name, vocabulary.ASKS_FOR_REUSE) for op in ("attr", "param") for each in base.scope.find(op)):
        return False
    steps = upstream(program, base, derived=False, effort=_EFFORT)
    defaults = [base.default, *(flag.default for step in steps for flag in flags_read(program, step))]
    return any(each and each.op == "const" and isinstance(each.const, str) and each.const for each in defaults)


def _says_cache(name: str) -> bool:
    lowered = name.lower()
    return ("cache" in lowered or "memo" in lowered) and mentions(name, vocabulary.CACHE)


def _branch(look: Value) -> Branches | None:
    """None when nothing turns on the look, or when a hit is an error."""
    for arm in look.scope.conditions:
        if look.op == "item" and arm.kind == "except" and arm.twin and arm.twin is look.when:
            return arm.twin, arm.body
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
    if not any(_is_same(operand, key) for operand in call.args):
        return None
    if any(each.op == "const" and each.name in ("a", "ab", "a+") for each in call.args):
        return None
    if any(mode == "writes" for mode, _ in touches(program, call)):
        return next((data for _, data in written(program, call)), None)
    if words(call.name)[:1] and words(call.name)[0] in vocabulary.SAVES:
        others = [each for each in call.args[1:] if not _is_same(each, key) and each.op != "const"]
        return others[0] if others else call.receiver
    return None


def _keyed(program: Program, scope: Scope) -> Iterator[Cache]:
    """Tables that are filled on a miss and read on a hit, and helpers that are named as caches."""
    wrapper = scope.parent.name if scope.parent and scope.parent.kind == "function" else ""
    for look, holder, key in _lookups(scope):
        is_callers = key.op == "param" and last_word(key.name) == "key"
        if is_callers or not (branch := _branch(look)):
            continue
        for store in branch[1]:
            data = None
            if store.op == "setitem" and spell(store.args[0]) == spell(holder) and spell(store.args[1]) == spell(key):
                data = store.args[2]
            elif store.op == "call" and _says_cache(f"{name_of(store.args[0])} {store.name}"):
                data = _saved(program, store, key)
            if data and (_says_cache(f"{name_of(holder)} {look.name} {wrapper}") or is_costly(program, data)):
                made = holder.alternatives()
                is_local = all(each.op in ("dict", "comp") or each.name in ("dict", "defaultdict") for each in made)
                outlives = holder.op != "attr" or store.op == "call"
                yield Cache(key, look, store, data, branch[0], outlives, made[0] if is_local else None)
                break


def _lookups(scope: Scope) -> Iterator[tuple[Value, Value, Value]]:
    """Each look into what may be a cache, with the cache and the key."""
    filled = {name_of(store.args[0]) for store in scope.find("setitem", "")}
    for test in scope.find("compare", "in", "not in"):
        if name_of(test.args[1]) in filled or _says_cache(name_of(test.args[1])):
            yield test, test.args[1], test.args[0]
    for read in scope.find("item", "") if scope.find("name", "KeyError") else ():
        if name_of(read.args[0]) in filled and read.when and read.when.kind == "try":
            yield read, read.args[0], read.args[1]
    for call in scope.find("call"):
        if call.args[1:] and mentions(call.name, vocabulary.LOADS):
            owner = name_of(call.args[0])
            if owner in filled or _says_cache(f"{owner} {call.name}"):
                yield call, call.args[0], call.args[1]


def _resumed(program: Program, scope: Scope) -> Iterator[Cache]:
    """Items that are not run because a file of earlier results has their ids."""
    for look in scope.find("compare", "in", "not in"):
        if not mentions(name_of(look.args[1]), vocabulary.DONE):
            continue
        item = next((each for each in look.args[0].ancestors() if each.op == "element"), None)
        if not item or not (path := _read_from(program, look.args[1])):
            continue
        later = (call for call in scope.find("call") if call.index > look.index and item in call.ancestors())
        runs = (call for call in later if mentions(call.name, vocabulary.MAKES) or leads_to_model(program, call))
        if work := next(runs, None):
            skip = Condition("if", look, None, look.line, look.line, None, "", scope)  # a filter has no branch
            yield Cache(path, look, work, work, skip, True)


def _read_from(program: Program, done: Value) -> Value | None:
    """The path, as this function has it, of the file that a collection is read from."""
    for step in upstream(program, done, effort=_EFFORT):
        for mode, path in touches(program, step.value):
            is_own = path.op == "attr" and path.args[0].is_self and path.scope.owner is done.scope.owner
            given = step.calls[0].call.argument(0) if step.calls and not is_own else path
            if mode == "reads" and given and (is_own or given.scope is done.scope):
                return given
    return None
