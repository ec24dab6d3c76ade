"""split-overlap"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.splits import ROLES, Split, divided_data
from harnesscheck.rules.registry import rule
from harnesscheck.sources.data import Keys
from harnesscheck.types.findings import Finding, limit

_SLIGHT = 0.01  # of a held-out split
_NEGLIGIBLE = 0.001  # cannot move a score by a tenth of a point


@rule("split-overlap")
def split_overlap(program: Program) -> Iterator[Finding]:
    """The same example or task id is in two splits."""
    found = [(share, finding) for share, finding in _overlaps(program) if share >= _NEGLIGIBLE]
    found.sort(key=lambda each: -each[0])
    if found:
        # A stray copy or two is told with the worst overlap, since one clean-up mends them all.
        (_, worst), *others = found
        slight = [finding for share, finding in others if share < _SLIGHT]
        steps = [x for each in slight for x in (replace(each.evidence[0], note=each.message), each.evidence[1])]
        yield replace(worst, evidence=(*worst.evidence, *steps))
        yield from (finding for share, finding in others if share >= _SLIGHT)


def _overlaps(program: Program) -> Iterator[tuple[float, Finding]]:
    for splits in divided_data(program):
        for seen, held in combinations(sorted(splits, key=lambda split: ROLES.index(split.role)), 2):
            shared = _shared(seen, held) if seen.role != held.role else []
            if shared:
                count = f"{len(shared)} of the {len(held.rows)} {held.name} examples"
                finding = limit(
                    f"{count} {'are' if shared[1:] else 'is'} also in the {seen.name} split",
                    held.at(program, shared[0][1], f"in {held.name}"),
                    seen.at(program, shared[0][0], f"the same, in {seen.name}"),
                    withhold=f"that the whole {held.name} score is on unseen examples.",
                    holds=f"the other {len(held.rows) - len(shared)} are not copies." * (len(held.rows) > len(shared)),
                )
                yield len(shared) / len(held.rows), finding


def _shared(seen: Split, held: Split) -> list[tuple[int | Keys, int | Keys]]:
    known = seen.examples(held)
    examples = [(known[key], where) for key, where in held.examples(seen).items() if key in known]
    # Where the rows differ and both splits start from the same id, each numbers its own rows.
    restarts = held.texts and next(iter(held.ids), None) == next(iter(seen.ids), None)
    ids = [(seen.ids[key], where) for key, where in held.ids.items() if key in seen.ids and not restarts]
    return examples or ids
