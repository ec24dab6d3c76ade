"""Keys that a consumer asks for under one name, and its producer offers under another."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.fields import FieldUse, entries_of
from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.checks import returned_dictionaries
from harnesscheck.analyzer.roles.exchanges import exchanges
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.verdicts import polarity
from harnesscheck.analyzer.vocabulary.handoffs import is_akin, is_near, is_respelling
from harnesscheck.analyzer.vocabulary.scores import is_score_name
from harnesscheck.types.findings import Evidence

_FIXED = ("literal", "fallback")
_EFFORT = 200


class Mismatch(Struct, frozen=True, eq=False):
    read: Value
    wanted: str
    offered: str
    offer: Evidence
    holder: str  # the file or value that they are in; "" for a path, a flag or a variable


def stored_key_mismatches(program: Program) -> Iterator[Mismatch]:
    """A field that is read from a file which this code writes, and that no writer puts there."""
    added = program.names("setitem")  # any helper may add such a key to a record that it is handed
    for each in exchanges(program):
        asked = {use.field for use in each.reads}
        spare = [field for field in each.writes if field not in asked]
        for read in (use for use in each.reads if use.field not in each.writes and use.field not in added):
            # A record that a library has serialised may hold the key, if any code gives that name to anything.
            alike = [one for one in spare if is_respelling(one, read.field) or not _is_written(program, read.field)]
            twin = _twin(program, read.field, read.value, alike)
            if twin and not _allows_for_absence(read.field, read.value) and _has_one_source(program, read):
                offer = _entry(each.writes[twin].value, each.writes[twin].put).at(f"is given as `{twin}`")
                yield Mismatch(read.value, read.field, twin, offer, each.file)


def returned_key_mismatches(program: Program) -> Iterator[Mismatch]:
    """A key that is read from a call's result, where the function builds its dictionary with a like key instead."""
    builders = {each.name for each in program.scopes_with("dict") if each.kind == "function"}
    readers = {*program.scopes_with("call", "get"), *program.scopes_with("item")}
    callers = (each for each in program.scopes_with("call", *builders) if each in readers) if builders else ()
    for read in (read for each in callers for read in (*each.find("call", "get"), *each.find("item"))):
        owner, key = read.lookup or (read, "")
        call = owner.bare
        if not key or call.op != "call" or call.name not in builders or not (link := program.links.callee(call)):
            continue
        built = {name: made for made in returned_dictionaries(link.callee) for name in made.keywords}
        if key in built or not any(is_akin(each, key) for each in built) or _may_be_filled(program, owner, key):
            continue
        entries, whole = entries_of(program, owner)
        asked = {each.lookup[1] for each in owner.users if each.lookup}
        twin = _twin(program, key, read, [each for each in built if each not in asked and is_akin(each, key)])
        if twin and whole and key not in dict(entries) and not _allows_for_absence(key, read):
            offer = _entry(built[twin].keywords[twin], built[twin]).at(f"is given as `{twin}`")
            yield Mismatch(read, key, twin, offer, f"`{spell(call)}`")


def _may_be_filled(program: Program, owner: Value, key: str) -> bool:
    """It is handed to other code, and some code stores that key."""
    return key in program.names("setitem") and any(each.op == "call" and not each.lookup for each in owner.users)


def _twin(program: Program, key: str, read: Value, spare: list[str]) -> str | None:
    twins = [each for each in spare if stands_for(program, each, key)]
    if not (read.default and read.default.bare.const):  # a default of some substance marks an option
        twins += [each for each in spare if _is_meant(program, each, key, read)]
    return next(iter(twins), None)


def _has_one_source(program: Program, read: FieldUse) -> bool:
    """Followed back, the value comes from this file. A shared loader can blur the way forward from it."""
    found = origins(program, read.value, calls=read.calls, derived=False, effort=_EFFORT)
    sources = {each.source if each.kind == "stored" else None for each in found if each.kind not in _FIXED}
    return read.access.file in sources and None not in sources


def _is_written(program: Program, key: str) -> bool:
    return key in program.names("label") or key in program.names("setitem")


def _entry(item: Value, holder: Value | None) -> Value:
    """Where the key is typed. A variable's own line is where it was assigned."""
    return holder if holder and not holder.line <= item.line <= holder.end_line else item


def _allows_for_absence(key: str, read: Value) -> bool:
    """A consumer that asks for both names, or tests for the key, is allowing for either."""
    tested = any(
        use.op == "compare" and use.name in ("in", "not in")
        for text in read.scope.find("const", key)
        for use in text.users
    )
    others = (each for user in read.users if user.op == "or" for each in user.args if each is not read)
    return tested or any(each.lookup for each in others) or any(user.default is read for user in read.users)


def _is_meant(program: Program, offered: str, key: str, read: Value) -> bool:
    """Two like names, or two names for an outcome, where the read must fail or one name has no other use."""
    if not is_akin(offered, key) and not all(is_score_name(each) or polarity(each) for each in (offered, key)):
        return False
    is_required = read.op == "item" and all(each.kind == "for" for each in read.conditions)
    return (
        is_required or not _is_written(program, key) or (is_akin(offered, key) and not _is_looked_up(program, offered))
    )


def stands_for(program: Program, offered: str, wanted: str) -> bool:
    """A name with a word more or less is another thing's name, if any code looks it up."""
    return is_respelling(offered, wanted) or (is_near(offered, wanted) and not _is_looked_up(program, offered))


def _is_looked_up(program: Program, key: str) -> bool:
    return any(use.op not in ("dict", "setitem") for text in program.find("const", key) for use in text.users)
