"""Keys that a consumer asks for under one name, and its producer offers under another."""

from collections.abc import Iterator
from dataclasses import dataclass

from harnesscheck.analyzer.flow.fields import entries_of
from harnesscheck.analyzer.flow.upstream import upstream
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.exchanges import exchanges, keyed_reads
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.verdicts import polarity
from harnesscheck.analyzer.vocabulary.handoffs import is_akin, is_near, is_respelling
from harnesscheck.analyzer.vocabulary.scores import is_score_name
from harnesscheck.types.findings import Evidence

_LITERALS = ("dict", "list", "const")
_NEARBY = 40  # steps


@dataclass(frozen=True, eq=False)
class Mismatch:
    read: Value
    wanted: str
    offered: str
    offer: Evidence
    holder: str  # the file or dictionary that they are in; "" for a path, a flag or a variable


def stored_key_mismatches(program: Program) -> Iterator[Mismatch]:
    """A field that is read from a file which this code writes, and that no writer puts there."""
    for each in exchanges(program):
        offers = {field: _entry(use.value, use.put) for field, use in each.writes.items()}
        reads = each.reads if each.certain else [read for read in each.reads if not _is_written(program, read[0])]
        yield from _unmatched(program, reads, offers, each.file, {key for key, _ in each.reads})


def passed_key_mismatches(program: Program) -> Iterator[Mismatch]:
    """A key that is read from a dictionary which other code builds, and builds without it."""
    for owner, reads in keyed_reads(program).items():
        # Most owners are settled by a short walk: they come from a file, a library or an unknown caller.
        if _is_handed_over(program, owner) and _is_built(program, owner):
            entries, whole = entries_of(program, owner)
            offers = {key: _entry(step.value, step.trail()[-2].value) for key, step in entries}
            asked = {key for key, _ in reads}
            yield from _unmatched(program, reads, offers, f"`{spell(owner)}`", asked) if whole else ()


def _is_written(program: Program, key: str) -> bool:
    return key in program.names("label") or key in program.names("setitem")


def _entry(item: Value, holder: Value | None) -> Value:
    """Where the key is typed. A variable's own line is where it was assigned."""
    return holder if holder and not holder.line <= item.line <= holder.end_line else item


def _is_built(program: Program, owner: Value) -> bool:
    walk = upstream(program, owner, derived=False, effort=_NEARBY)
    for _ in walk:
        if walk.ends and walk.ends[-1].value.op not in _LITERALS:
            return False
    return walk.complete and all(end.value.op in _LITERALS for end in walk.ends)


def _is_handed_over(program: Program, owner: Value) -> bool:
    source = owner.bare
    while source.op in ("element", "part", "comp"):
        source = source.args[0].bare
    if source.op == "call":
        return bool(program.links.outgoing(source)) or source.name in ("gather", "result")
    return source.op in ("param", "merge", "update") or (source.op == "attr" and source.args[0].is_self)


def _unmatched(
    program: Program, reads: list[tuple[str, Value]], offers: dict[str, Value], holder: str, asked: set[str]
) -> Iterator[Mismatch]:
    """A consumer that asks for both names, or tests for the key, is allowing for either."""
    spare = [each for each in offers if each not in asked]
    for key, read in (each for each in reads if each[0] not in offers and not _allows_for_absence(*each)):
        twins = [each for each in spare if stands_for(program, each, key)]
        if not (read.default and read.default.bare.const):  # a default of some substance marks an option
            twins += [each for each in spare if _is_meant(program, each, key, read)]
        for twin in twins[:1]:
            yield Mismatch(read, key, twin, offers[twin].at(f"is given as `{twin}`"), holder)


def _allows_for_absence(key: str, read: Value) -> bool:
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
