"""The inputs of a stored result that its key leaves out."""

from collections.abc import Iterator

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.caches import Cache, evaluates, is_costly
from harnesscheck.analyzer.roles.key_parts import changes_result, unkeyed_fields
from harnesscheck.analyzer.roles.solvers import leads_to_model, runs_model
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary import reuse as vocabulary
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

_EFFORT = 200
_SEALING = ("hash", "fingerprint")  # a digest of the whole configuration covers every setting


def left_out(program: Program, cache: Cache) -> list[Value]:
    """The inputs of the stored result that neither the key nor any check of a hit takes into account."""
    checks = [cache.key, *cache.look.args, *(each.test for each in cache.hit.chain() if each.test)]
    checks += [each for each in cache.on_a_hit if each.op in ("test", "call", "return") and not is_logging(each)]
    checks += [each for each in cache.look.scope.find("compare") if each.index < cache.look.index and _is_seal(each)]
    covered = {each for check in checks for each in _inputs(program, check, cache.look)}
    spellings = {spell(each) for each in covered} | {each.name for each in _whole_variables(cache.key)}
    inputs = {spell(each): each for each in _inputs(program, cache.data) if spell(each) not in spellings}
    missing = [
        each for each in inputs.values() if _is_setting(program, cache, each) and not _is_within(each, spellings)
    ]
    missing = [each for each in missing if (_is_swept if cache.is_callers else _varies)(program, each)]
    if not (missing or cache.is_callers):
        missing = unkeyed_fields(program, cache)
    if missing:
        said = _words_in_key(program, cache)
        missing = [each for each in missing if said is not None and said.isdisjoint(_telling_words(each))]
        missing = [] if said and "config" in said and not said.isdisjoint(_SEALING) else missing
    if missing or cache.is_callers:
        return sorted(missing, key=lambda each: each.index)
    return _other_fields(program, cache)


def _is_seal(compare: Value) -> bool:
    """A digest of the inputs, held against the one that was stored with them."""
    return any(each.op == "call" and each.name in vocabulary.DIGESTS for each in compare.ancestors())


def _whole_variables(key: Value) -> Iterator[Value]:
    """The variables that go into the key with all their fields."""
    parts = set(key.ancestors())
    return (each for part in parts if not part.lookup for each in part.args[part.op == "call" :] if each.op == "bind")


def _inputs(program: Program, value: Value, look: Value | None = None) -> Iterator[Value]:
    """The parameters and fields that it is computed from. An object counts only when it is used whole."""
    seen, pending = {value}, [value]
    while pending:
        each = pending.pop()
        if _is_input(each):
            yield each
            continue
        if look and each.op == "update" and each.index > look.index:
            continue  # what earlier rounds stored is no part of the key
        operands = [operand for operand in _used_operands(program, each) if operand not in seen]
        seen.update(operands)
        pending += operands


def _used_operands(program: Program, value: Value) -> list[Value]:
    link = program.links.callee(value) if value.op == "call" and "key" in words(value.name) else None
    if not link or all(end.name == "implicit" for end in link.callee.returns):  # a stub uses nothing
        return list(value.args)
    unused = {each.name for each in link.callee.parameters if not each.users and each.name not in link.callee.captured}
    return [argument for name, argument in program.links.arguments(link).items() if name not in unused]


def _is_input(value: Value) -> bool:
    if value.op == "bind" and value.args[0].op in ("element", "part") and value.name in vocabulary.CHANGES_RESULT:
        return True  # `for model in models`
    while (lookup := value.lookup) and lookup[1]:
        value = lookup[0]
        if value.op == "bind":
            return mentions(value.name, CONFIG)
    return value.op in ("param", "name")


def _root(value: Value) -> Value:
    while lookup := value.lookup:
        value = lookup[0]
    return value


def _is_within(field: Value, objects: set[str]) -> bool:
    while lookup := field.lookup:
        field = lookup[0]
        if spell(field) in objects and not field.is_self:
            return True
    return False


def _is_setting(program: Program, cache: Cache, value: Value) -> bool:
    """Whether it can differ between a store and a hit, and is likely to change the result."""
    name, root = name_of(value).lstrip("_"), _root(value)
    if root.op == "name" and not root.is_self and not mentions(root.name, CONFIG):
        return False
    if cache.table and (value.op != "bind" or value.index < cache.table.index):
        return False
    if root.is_self and not cache.outlives_object and not _is_reassigned(program, cache, value):
        return False
    is_records = root is not value and not (root.is_self or mentions(root.name, CONFIG))
    if is_records and (
        _can_be_forced(cache) or (last_word(root.name) in vocabulary.OF_THE_ITEM and _is_identified(cache, root))
    ):
        return False
    if changes_result(name):
        return value.op != "name"
    if _is_forwarded(program, value, cache.data.bare):
        return True
    if value.op != "param" or mentions(name, vocabulary.PLUMBING | vocabulary.OF_THE_ITEM | CONFIG):
        return False
    # Any other parameter counts if it is a number that tunes the result, or text that goes to a model.
    is_number = bool(value.default and type(value.default.const) in (int, float))
    made = set(cache.data.ancestors())
    users = [user for user in value.users if user in made]
    is_sent = any(
        user.op in ("template", "binary")
        or user.name == "format"
        or value in user.labelled("content")
        or (value in user.args[1:] and (runs_model(program, user) or evaluates(user)))
        or _is_wrapper(program, user, value)
        for user in users
    )
    is_skipped = any(user.index > cache.look.index for user in users)  # work that is done anyway is not reused
    return is_skipped and (is_number or (is_sent and is_costly(program, cache.data)))


def _is_forwarded(program: Program, value: Value, call: Value) -> bool:
    """Whether it is the `**kwargs` that a decorator hands to whatever it wraps."""
    is_wrapped = call.op == "call" and call.args[0].op == "name" and not program.links.library_name(call)
    return is_wrapped and value.op == "param" and call.keywords.get("**") is value


def _is_identified(cache: Cache, record: Value) -> bool:
    fields = (each for each in cache.key.ancestors() if each.lookup and each.args[0] is record)
    return any(mentions(name_of(each), vocabulary.IDENTIFIES) for each in fields)


def _can_be_forced(cache: Cache) -> bool:
    """A caller who has edited a record is then expected to ask for a fresh result."""
    return any(mentions(each.name, vocabulary.FORCES) for each in cache.look.scope.parameters)


def _is_wrapper(program: Program, call: Value, given: Value) -> bool:
    """Whether the call hands the value to a model as its prompt."""
    link = program.links.callee(call) if call.op == "call" else None
    names = [name for name, each in program.links.arguments(link).items() if each is given] if link else []
    return any(last_word(name) in vocabulary.SENT for name in names) and leads_to_model(program, call)


def _is_reassigned(program: Program, cache: Cache, field: Value) -> bool:
    """Whether a method sets the attribute after construction, and leaves the cache as it is."""
    owner, table = field.scope.owner, name_of(cache.store.args[0])
    if not owner or field.op != "attr" or not field.args[0].is_self:
        return False
    stores = program.links.attribute_writes(owner, field.name)
    setters = (each.scope for each in stores if not each.scope.name.endswith("init__") and each.when is None)
    return any(
        not (each.find("attr", table) or each.find("setattr", table)) and each.parameters[1:] for each in setters
    )


def abridged(program: Program, cache: Cache) -> Value | None:
    """The prefix or the length that stands in the key for an input which the result takes whole."""
    parts = list(cache.key.ancestors())
    for part in parts:
        whole = _abridges(part)
        if not whole or not (_is_input(whole) or whole.op == "bind") or mentions(whole.name, vocabulary.IDENTIFIES):
            continue
        same = [each for each in parts if place(each) == place(whole)]
        is_only_use = all(user is part or user in same or user not in parts for each in same for user in each.users)
        used = (each for each in cache.data.ancestors() if each.op in ("call", "template") and each is not part)
        is_taken_whole = any(place(operand) == place(whole) for each in used for operand in each.args[1:])
        is_identified = any(each.lookup and last_word(name_of(each)) in ("id", "uuid") for each in parts)
        if is_only_use and is_taken_whole and not is_identified and is_costly(program, cache.data):
            return part
    return None


def _abridges(part: Value) -> Value | None:
    """The `x` of `x[:80]`, `x[-1]` or `len(x)`."""
    if part.op in ("slice", "item"):
        return part.args[0] if type(part.args[2 if part.op == "slice" else 1].const) is int else None
    return part.argument(0) if part.op == "call" and part.name == "len" else None


def _varies(program: Program, value: Value) -> bool:
    """It does not when every caller gives it the same literal."""
    ends = upstream(program, value, derived=False, effort=_EFFORT).finish()
    literals = {end.value.const for end in ends if end.value.op == "const"}
    is_open = value.op == "param" and not program.links.incoming(value.scope)
    return is_open or len(literals) != 1 or any(end.value.op != "const" for end in ends)


def _is_swept(program: Program, value: Value) -> bool:
    """Whether one run goes through several values of it, as in `for model in models`."""
    steps = upstream(program, value, derived=False, effort=_EFFORT // 4)
    return any(step.value.op == "bind" and not step.keys and _is_input(step.value) for step in steps)


def _words_in_key(program: Program, cache: Cache) -> set[str] | None:
    """The names of all that the key and the cache are made from, callers included. None if it is new in every run."""
    said: set[str] = set()
    helpers = program.links.callees(cache.look) if cache.look.op == "call" else []
    said.update(word for helper in helpers for each in helper.find("attr") for word in words(each.name))
    steps = list(upstream(program, cache.key, effort=_EFFORT))
    if (holder := cache.look.receiver) and not holder.is_self:  # how it was made, and not what it holds
        made = upstream(program, holder, stop=_is_content, effort=_EFFORT)
        steps += [step for step in made if not _is_content(step)]
    for step in steps:
        value = step.value
        if (
            value.op == "call"
            and value.name in vocabulary.UNIQUE
            and (cache.data is cache.store or not _is_optional(step.trail()))
        ):
            return None
        said.update(word for name in (value.name, *step.keys) for word in words(name) if value.op != "const")
    return said


def _is_content(step: Step) -> bool:
    return step.previous is not None and step.previous.value.op == "setitem"


def _is_optional(trail: list[Step]) -> bool:
    return any(step.value.op in ("or", "choice") or step.value.when for step in trail[1:])


def _telling_words(setting: Value) -> list[str]:
    said = words(name_of(setting))
    return [word for word in said[::-1] if word in vocabulary.CHANGES_RESULT][:1] or list(said[-1:])


def _other_fields(program: Program, cache: Cache) -> list[Value]:
    """The stored fields of a record whose key is a digest of other fields, none of which identifies it."""
    if not any(each.op == "call" and each.name in vocabulary.DIGESTS for each in cache.key.ancestors()):
        return []
    keyed = [each for each in _inputs(program, cache.key) if _root(each).op == "param"]
    records = {
        lookup[0] for each in keyed if (lookup := each.lookup) and lookup[0].op == "param" and not lookup[0].is_self
    }
    if any(not each.lookup or mentions(name_of(each), vocabulary.IDENTIFIES) for each in keyed):
        return []
    stored = {
        spell(each): each for each in _inputs(program, cache.data) if (lookup := each.lookup) and lookup[0] in records
    }
    return [each for each in stored.values() if place(each) not in map(place, keyed)]
