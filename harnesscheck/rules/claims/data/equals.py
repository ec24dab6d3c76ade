"""equals"""

import re

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.queries import UndecidedError, shown
from harnesscheck.rules.claims.data.selection import Selection, predicate, select
from harnesscheck.rules.claims.rulings import refuted, supported
from harnesscheck.sources.numbers import RATIO, Printed, agree, as_number, counts, numbers_in
from harnesscheck.types.claims import Ruling
from harnesscheck.types.findings import Evidence

_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")


class Equals(Selection, forbid_unknown_fields=True, kw_only=True):
    """The number that the sentence states is what the query gives, within its printed rounding.

    A query that gives a list is compared with the sentence's numbers in order. `value` states them instead.
    """

    value: str | int | float | None = None


@predicate
def equals(program: Program, claim: Equals, says: Evidence | None) -> Ruling:
    result, stored = select(program, claim)
    actual = [as_number(each) for each in (result if isinstance(result, list) else [result])]
    if not actual or None in actual:
        raise UndecidedError(f"the query gives {shown(result)}, which is not a number or a list of numbers")
    stated = _stated(claim, says, len(actual))
    where = stored.at(result, f"gives {shown(result)}")
    words = " and ".join(each.text for each in stated)
    if all(_same(each, value) for each, value in zip(stated, actual, strict=True) if value is not None):
        return supported(f"{claim.file} gives {shown(result)}, which agrees with {words}", where)
    return refuted(f"{claim.file} gives {shown(result)}, not {words}", where)


def _stated(claim: Equals, says: Evidence | None, wanted: int) -> list[Printed]:
    text = str(claim.value) if claim.value is not None else says.excerpt if says else ""
    text = re.sub(r"->|[*`]", " ", text)
    spelt = [Printed(_WORDS.index(word), 0, word) for word in re.findall(r"[a-z-]+", text.lower()) if word in _WORDS]
    stated = numbers_in(text) or spelt
    if wanted == 1 and len(stated) == 2 and (found := re.search(RATIO, text)) and counts(found)[1]:
        return [Printed(counts(found)[0] / counts(found)[1], 0, found[0])]
    if len(stated) != wanted:
        raise UndecidedError(
            f"the claim states {len(stated)} numbers and the query gives {wanted}: quote just those, or give `value`"
        )
    return stated


def _same(stated: Printed, value: float) -> bool:
    """A percentage may be stored as a fraction or, if it is above 1, out of 100."""
    if stated.percent and abs(value) > 1 and not (isinstance(value, Printed) and value.percent) and abs(stated) <= 1:
        value = Printed(value / 100, getattr(value, "slack", 0) / 100)
    return agree(stated, value)
