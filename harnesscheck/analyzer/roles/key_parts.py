"""The helpers that make a cache's key, and the fields of a record that they take."""

from collections.abc import Collection

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.caches import Cache, is_costly, stores_of
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary import reuse as vocabulary
from harnesscheck.analyzer.vocabulary.words import last_word, mentions
from harnesscheck.types.findings import Evidence

_WHOLE = ""  # among the fields: the record goes somewhere that cannot be followed
_DEEPEST = 2


def key_makers(program: Program, cache: Cache) -> list[Evidence]:
    """Where the key is put together, when that is outside the function that uses it."""
    calls = (each for each in cache.key.ancestors() if each.op == "call")
    helpers = (each for call in calls if mentions(call.name, vocabulary.KEY) for each in program.links.callees(call))
    made = [each for helper in helpers for end in helper.returns[-1:] for each in end.ancestors()]
    steps = {each.line: each for each in made if each.op in ("return", "bind", "update")}
    return [each.at("makes the key") for each in (*stores_of(program, cache.key)[:1], *list(steps.values())[:4])]


def unkeyed_fields(program: Program, cache: Cache) -> list[Value]:
    """The settings that the work reads from a record, of which the key takes only other fields."""
    in_key, in_data = set(cache.key.ancestors()), set(cache.data.ancestors())
    if any(each.op == "compare" and each.name in ("==", "!=") for each in cache.on_a_hit):
        return []
    for record in sorted(in_key & in_data, key=lambda each: each.index):
        if record.op not in ("param", "bind") or record.is_self or record is cache.key:
            continue
        keyed = _fields(program, record, in_key)
        is_by_content = any(changes_result(name) or last_word(name) in vocabulary.SENT for name in keyed)
        if not is_by_content or _WHOLE in keyed or any(mentions(name, vocabulary.IDENTIFIES) for name in keyed):
            continue
        read = _fields(program, record, in_data - in_key)
        missing = [each for name, each in read.items() if name not in keyed and changes_result(name)]
        if missing and is_costly(program, cache.data):
            return missing
    return []


def changes_result(name: str) -> bool:
    return name in vocabulary.CHANGES_RESULT or last_word(name) in vocabulary.CHANGES_RESULT


def _fields(program: Program, record: Value, within: Collection[Value], depth: int = _DEEPEST) -> dict[str, Value]:
    """The reads of its fields by those values, and by the functions that they hand it to."""
    found: dict[str, Value] = {}
    for user in (each for each in record.users if each in within):
        link = program.links.callee(user) if user.op == "call" and depth else None
        if link and link.callee.kind == "function":
            names = [name for name, each in program.links.arguments(link).items() if each is record]
            parameters = link.callee.find("param", *names) if names else link.callee.parameters[:1]
            for parameter in parameters:
                found |= _fields(program, parameter, set(link.callee.values), depth - 1)
        else:
            is_field = user.lookup and user.args[0] is record and not user.name.startswith("__")
            found.setdefault(name_of(user) if is_field else _WHOLE, user)
    return found
