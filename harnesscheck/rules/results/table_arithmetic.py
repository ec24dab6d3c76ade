"""table-arithmetic"""

import operator
import re
from collections.abc import Iterator

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.arithmetic import fits, slips
from harnesscheck.analyzer.results.library import is_shelved, pages, tables
from harnesscheck.rules.registry import rule
from harnesscheck.sources.numbers import RATIO, Printed, combine, counts, numbers_in
from harnesscheck.sources.pages import Page
from harnesscheck.types.findings import Finding, limit

_DERIVED = re.compile(
    r"[|>\n][ *]*(grand |sub-? ?)?(totals?|sum|average|avg|mean|合计|总计|平均)( score| \([^|]*\))?[ *:.]*[|<]"
    r"|[|> *(](δ|∆|delta|diff|difference|gain|change|improvement|lift|uplift)\b[^|\n]{0,20}[|<]"
    r"|[|> ](n|passed|correct|solved|resolved)[ *]*[|<].{0,80}(rate|accuracy)"
)
_PERCENT = r"(?<![\w.~≈+−<>≤≥-])(?<![<>≤≥] )(?<![<>]= )(?P<rate>\d{1,3}(?:\.\d+)? ?%)"
_RATES = [re.compile(rf"{RATIO} ?\({_PERCENT}\)"), re.compile(rf"{_PERCENT} ?\({RATIO}\)")]
_STEP = re.compile(
    r"(?<![\w.,~])(?P<old>\d[\d.]*)%? ?(?:→|->) ?(?P<new>\d[\d.]*)(?P<unit>%?)"
    r" ?\((?P<change>[+−-]\d[\d.]* ?(?:%|pp|pts?)?)\)"
)
_SIGN = re.compile(r"\(\**(?:[+−-]\d[\d.]* ?(?:%|pp|pts?)?|[\d.]+ ?%|[\d,]+ ?(?:/|of|out of) ?[\d,]+)\**\)")


@rule("table-arithmetic")
def table_arithmetic(program: Program) -> Iterator[Finding]:
    """A total, a rate or a difference does not follow from the numbers beside it."""
    for table in tables(program, _DERIVED):
        if not is_shelved(table.path) and (wrong := slips(table)):
            first = wrong[0]
            more = f" ({len(wrong) - 1} more rows are also off)" if wrong[1:] else ""
            yield limit(
                f"The table gives {first.stated.text} for {table.header.cells[first.column]}, "
                f"but {first.how} {first.expected.text}{more}",
                *(table.at(slip.row, f"{slip.how} {slip.expected.text}") for slip in wrong[:5]),
                table.at(table.header, "the table's columns"),
                withhold="these figures, until they or the cells that they come from are corrected.",
            )
    for page in pages(program):
        for line, stated, expected in _phrases(page):
            yield limit(f"`{stated}` does not add up: it is {expected}", page.at(line), withhold="this figure.")


def _phrases(page: Page) -> Iterator[tuple[int, str, str]]:
    for passage in page.passages(_SIGN):
        if passage.kind == "code":
            continue
        for found in (found for form in _RATES for found in form.finditer(passage.text)):
            k, n = counts(found)
            # A count that closes a list of rates may belong to any of them.
            listed = re.split(r"[()|]|\. ", passage.text[: found.start()])[-1] + " " + found["rate"]
            rates = [each for each in numbers_in(listed) if each.percent]
            if 0 < n >= k and not any(fits(x, Printed(part / n, text="%")) for x in rates for part in (k, n - k)):
                yield passage.line_at(found.start()), found[0], f"{k / n:.1%}"
        for found in _STEP.finditer(passage.text):
            match numbers_in(f"{found['old']}{found['unit']} {found['new']}{found['unit']} {found['change']}"):
                case [old, new, change] if old > old.slack:
                    readings = combine(operator.sub, new, old), combine(lambda a, b: a / b - 1, new, old)
                    if not any(fits(change, Printed(x, x.slack, unit)) for x in readings for unit in ("", "%")):
                        shown = f"{readings[0] * 100:+.4g} points" if old.percent else f"{readings[0]:+.4g}"
                        yield passage.line_at(found.start()), found[0], shown
