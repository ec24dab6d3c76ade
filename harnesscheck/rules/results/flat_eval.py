"""flat-eval"""

import re
from collections.abc import Iterator
from itertools import pairwise

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.candidates import HELD_OUT, SELECTION, Contest, contests
from harnesscheck.analyzer.results.comparison import compare
from harnesscheck.analyzer.results.experiments import Experiment, experiments
from harnesscheck.analyzer.results.library import pages
from harnesscheck.rules.registry import rule
from harnesscheck.sources.numbers import Printed, agree, numbers_in
from harnesscheck.sources.pages import Page
from harnesscheck.sources.tables import Table, cell_number
from harnesscheck.types.findings import Finding, limit

_ACCEPTED = re.compile(r"(accept|keep|kept|promot|admit)")
_WINNER = re.compile(r"(winner|best|selected|chosen)\b")
_GAIN = re.compile(r"(?<![\w.])\d[\d.]*%?(?: ?(?:->|→) ?| to )\d(?:[\d.]*\d)?%?")


@rule("flat-eval")
def flat_eval(program: Program) -> Iterator[Finding]:
    """An evaluation that is meant to separate candidates or arms does not."""
    for contest in contests(program):
        yield from _tied_winner(contest) or (*_flat_columns(contest), *_flat_groups(contest))
        yield from _open_gate(contest)
    for page in pages(program):
        yield from _selected_headline(page, [each for each in contests(program) if each.table.path == page.path])
    for experiment in experiments(program):
        yield from _flat_assertions(experiment)


def _flat_columns(contest: Contest) -> Iterator[Finding]:
    table, rows = contest.table, contest.rows
    flat = [column for column in contest.scores if len({cell_number(row.cells[column]) for row in rows}) == 1]
    # Where some candidates are rejected, or the flat column only counts no errors, something else tells them apart.
    is_selective = any(contest.decided(row).startswith(("discard", "reject")) for row in rows)
    is_spotless = len(flat) < len(contest.scores) and not any(cell_number(rows[0].cells[column]) for column in flat)
    if flat and len(rows) > 2 and not is_selective and not is_spotless:
        columns = " and ".join(f"{table.header.cells[column]} is {rows[0].cells[column]}" for column in flat)
        yield limit(
            f"{columns} in all {len(rows)} rows, which cannot tell the candidates apart",
            table.at(table.header),
            table.at(rows[0], "the first row"),
            table.at(rows[-1], "the last row"),
            withhold="that this score supports the choice of any candidate.",
        )


def _flat_groups(contest: Contest) -> Iterator[Finding]:
    flat = [group for group in contest.groups if len(set(map(contest.scored, group))) == 1]
    all_alike = len(set(map(contest.scored, contest.rows))) == 1  # reported as flat columns
    if len(flat) > 1 and 2 * len(flat) >= len(contest.groups) and not all_alike:
        groups = " and ".join(contest.grouped_by).lower()
        yield limit(
            f"{len(flat)} of {len(contest.groups)} {groups} groups do not separate the candidates",
            *(contest.table.at(group[0], f"all {len(group)} candidates score the same") for group in flat[:3]),
            withhold="that the chosen candidate is better in those groups.",
            holds=f"the differences in the other {len(contest.groups) - len(flat)}." * (flat != list(contest.groups)),
        )


def _tied_winner(contest: Contest) -> list[Finding]:
    for first, *others in contest.groups:
        for row in others:
            if _WINNER.match(contest.decided(row)) and contest.scored(row) == contest.scored(first):
                names = [each.cells[contest.candidate] for each in (row, first)]
                steps = contest.table.at(row, "the winner"), contest.table.at(first, "the same scores")
                return [
                    limit("The winner, {}, only ties with {}".format(*names), *steps, withhold="that it is better.")
                ]
    return []


def _open_gate(contest: Contest) -> Iterator[Finding]:
    """Accepting every candidate is no fault if each one did better."""
    pairs = [pair for group in contest.groups for pair in pairwise(group)]
    no_better = [
        row
        for before, row in pairs
        if all((new or 0) <= (old or 0) for old, new in zip(contest.scored(before), contest.scored(row), strict=True))
    ]
    if len(pairs) > 2 and no_better and all(_ACCEPTED.match(contest.decided(row)) for _, row in pairs):
        yield limit(
            f"Every candidate is accepted, including {len(no_better)} that did no better than the one before",
            contest.table.at(no_better[0], "accepted with no gain"),
            contest.table.at(contest.table.header, f"none of the {len(contest.rows)} rows is rejected"),
            withhold="that acceptance shows an improvement.",
        )


def _selected_headline(page: Page, shown: list[Contest]) -> Iterator[Finding]:
    """A gain stated above the tables, without its split, that only a column used for selection has."""
    for passage in page.passages(re.compile(r"->|→|\d%? to \d")) if shown else ():
        gain = _GAIN.search(passage.text)
        if gain and passage.kind != "code" and passage.line < page.tables[0].header.line:
            figures = numbers_in(gain[0].replace("->", " "))
            sources = [(each.table, at) for each in shown for at in _showing(each.table, SELECTION, figures)]
            held_out = any(_showing(table, HELD_OUT, figures) for table in page.tables)
            if sources and not held_out and not SELECTION.search(passage.text):
                table, column = sources[0]
                yield limit(
                    f"The headline `{gain[0]}` comes from {table.header.cells[column]}, which chose the candidates",
                    page.at(passage.line_at(gain.start()), "does not name its split"),
                    table.at(table.header, "has both figures; no held-out column does"),
                    withhold="that the gain holds on held-out data.",
                )
                return


def _showing(table: Table, name: re.Pattern[str], figures: list[Printed]) -> list[int]:
    def shows(column: int, figure: Printed) -> bool:
        exact = Printed(figure, figure.slack if figure.percent or "." in figure.text else 0)
        return any((x := cell_number(row.cells[column])) is not None and agree(x, exact) for row in table.rows)

    return [column for column in table.columns(name) if len(figures) == 2 and all(shows(column, x) for x in figures)]


def _flat_assertions(experiment: Experiment) -> Iterator[Finding]:
    for arms in experiment.rivals():
        results = [each for each in compare(experiment, arms).assertions if each.outcome != "not exercised"]
        flat = {(each.eval, each.text) for each in results if each.outcome != "separates"}
        listed = [(run, each) for run in experiment.arms[arms[0]] for each in run.assertions]
        listed = [(run, each) for run, each in listed if (run.place.eval, each.text) in flat]
        meant = [(run, each) for run, each in listed if each.role == "discriminating"]
        if len(flat) == len(results) and not meant:
            meant = [(run, each) for run, each in listed if each.role != "regression"]
        if count := len({(run.place.eval, each.text) for run, each in meant}):
            yield limit(
                f"{count} of the assertions that should separate {' from '.join(arms)} give the same result in both",
                *(run.grading.at(each.keys, each.text[:100]) for run, each in meant[:3]),
                withhold="that these assertions show an effect of the change.",
            )
