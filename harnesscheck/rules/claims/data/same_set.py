"""same_set"""

from dataclasses import replace

import msgspec

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.queries import UndecidedError, shown
from harnesscheck.rules.claims.data.selection import Selection, members, predicate
from harnesscheck.rules.claims.rulings import refuted, supported
from harnesscheck.types.claims import Ruling
from harnesscheck.types.findings import Evidence


class SameSet(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """Two lists have the same members, in both directions. Order and repeats do not count."""

    left: Selection | list[str | int]
    right: Selection | list[str | int]


@predicate
def same_set(program: Program, claim: SameSet, says: Evidence | None) -> Ruling:
    (left, left_at), (right, right_at) = members(program, claim.left), members(program, claim.right)
    if not left and not right:
        raise UndecidedError("both lists are empty")
    sides = [(sorted({*left} - {*right}), left_at, "left"), (sorted({*right} - {*left}), right_at, "right")]
    faults = [f"only {at[0].path if at else f'the {side} list'} has {shown(only)}" for only, at, side in sides if only]
    if not faults:
        return supported(f"both have the same {len(left)} members", *left_at, *right_at)
    cause = "they differ only in letter case: " * ({*map(str.lower, left)} == {*map(str.lower, right)})
    steps = (replace(step, note=f"{len(only)} that the other lacks") for only, at, _ in sides for step in at)
    return refuted(cause + "; ".join(faults), *steps)
