"""within_scope"""

import re
from collections.abc import Iterator

import msgspec

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.queries import UndecidedError
from harnesscheck.analyzer.results.stored import covers, matching
from harnesscheck.rules.claims.data.selection import Selection, members, predicate
from harnesscheck.rules.claims.rulings import refuted, supported
from harnesscheck.sources.diffs import Change, parse_diff
from harnesscheck.types.claims import Ruling
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.findings import Evidence


class WithinScope(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """Each unified diff that `diff` matches touches only paths that `allow` lists, and adds no `held_out` id.

    With `one_of`, which lists paths by class, each diff also keeps to a single class.
    """

    diff: str
    allow: list[str] = msgspec.field(default_factory=list)
    one_of: dict[str, list[str]] = msgspec.field(default_factory=dict)
    held_out: Selection | list[str | int] | None = None

    def __post_init__(self) -> None:
        if not (self.allow or self.one_of or self.held_out):
            raise ValueError("`within_scope` needs `allow`, `one_of` or `held_out`")


@predicate
def within_scope(program: Program, claim: WithinScope, says: Evidence | None) -> Ruling:
    ids = [each for each in members(program, claim.held_out)[0] if each] if claim.held_out else []
    if claim.held_out and not ids:
        raise UndecidedError("`held_out` selects no ids")
    diffs = {path: _changes(program, path) for path in matching(program, claim.diff)}
    faults = [
        Evidence(path, line, line, fault)
        for path, changes in diffs.items()
        for line, fault in (*_outside(claim, changes), *_leaked(ids, changes))
    ]
    if faults:
        return refuted(f"{faults[0].path} {faults[0].note}", *faults[:5])
    for path, changes in diffs.items():
        if ids and any(change.binary for change in changes):
            raise UndecidedError(f"{path} changes a binary file, which cannot be searched for held-out ids")
    steps = [Evidence(path, 1, 1, f"changes {len(changes)} files") for path, changes in diffs.items()]
    return supported(f"every change in {claim.diff} is within scope", *steps[:5])


def _changes(program: Program, path: str) -> list[Change]:
    try:
        text = program.snapshot.text(path)
        changes = parse_diff(text)
    except UnreadableError as error:
        raise UndecidedError(f"{path} cannot be read: {error}") from error
    if text.strip() and not changes:
        raise UndecidedError(f"{path} is not a unified diff")
    return changes


def _outside(claim: WithinScope, changes: list[Change]) -> Iterator[tuple[int, str]]:
    possible = list(claim.one_of)
    for change in changes if claim.allow or claim.one_of else ():
        for path in (path for path in change.paths if not covers(claim.allow, path)):
            classes = [name for name, patterns in claim.one_of.items() if covers(patterns, path)]
            if not classes:
                yield change.line, f"changes {path}, which is outside its scope"
            elif set(classes).isdisjoint(possible):
                yield change.line, f"changes {path} ({classes[0]}) as well as the class {possible[0]}"
            else:
                possible = [name for name in possible if name in classes]


def _leaked(ids: list[str], changes: list[Change]) -> Iterator[tuple[int, str]]:
    named = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, ids))})(?![^\W_])", re.IGNORECASE)
    for change in changes if ids else ():
        for line, text in ((change.line, change.paths[-1]), *change.added):
            if found := named.search(text):
                yield line, f"adds the held-out id {found[0]}"
