"""The inputs of a stored result that its key leaves out."""

from collections.abc import Iterator

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.steps import Step
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.caches import Cache
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary import reuse as vocabulary
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.words import last_word, mentions, words

_EFFORT = 200


def left_out(program: Program, cache: Cache) -> list[Value]:
    """The inputs of the stored result that neither the key nor any check of a hit takes into account."""
    checks = [cache.key, *cache.look.args, *(each.test for each in cache.hit.chain() if each.test)]
    checks += [each for each in cache.on_a_hit if each.op in ("test", "call", "return") and not is_logging(each)]
    covered = {each for check in checks for each in _inputs(program, check)}
    spellings = {spell(each) for each in covered}
    inputs = {spell(each): each for each in _inputs(program, cache.data) if spell(each) not in spellings}
    missing = [each for each in inputs.values() if _is_setting(cache, each) and not _is_within(each, spellings)]
    missing = [each for each in missing if _varies(program, each)]
    if missing:
        said = _words_in_key(program, cache)
        missing = [each for each in missing if said is not None and said.isdisjoint(_telling_words(each))]
    return sorted(missing, key=lambda each: each.index) or _other_fields(program, cache)


def _inputs(program: Program, value: Value) -> Iterator[Value]:
    """The parameters and fields that it is computed from. An object counts only when it is used whole."""
    seen, pending = {value}, [value]
    while pending:
        each = pending.pop()
        if _is_input(each):
            yield each
            continue
        operands = [operand for operand in _used_operands(program, each) if operand not in seen]
        seen.update(operands)
        pending += operands


def _used_operands(program: Program, value: Value) -> list[Value]:
    link = program.links.callee(value) if value.op == "call" and "key" in words(value.name) else None
    if not link:
        return list(value.args)
    unused = {each.name for each in link.callee.parameters if not each.users and each.name not in link.callee.captured}
    return [argument for name, argument in program.links.arguments(link).items() if name not in unused]


def _is_input(value: Value) -> bool:
    if value.op == "bind" and value.args[0].op == "element" and value.name in vocabulary.CHANGES_RESULT:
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


def _is_setting(cache: Cache, value: Value) -> bool:
    name = name_of(value).lstrip("_")
    if value.op == "name" or (_root(value).is_self and not cache.outlives_object):
        return False
    return name in vocabulary.CHANGES_RESULT or last_word(name) in vocabulary.CHANGES_RESULT


def _varies(program: Program, value: Value) -> bool:
    """It does not when every caller gives it the same literal."""
    ends = upstream(program, value, derived=False, effort=_EFFORT).finish()
    literals = {end.value.const for end in ends if end.value.op == "const"}
    return len(literals) != 1 or any(end.value.op != "const" for end in ends)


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
        if value.op == "call" and value.name in vocabulary.UNIQUE and not _is_optional(step.trail()):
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
