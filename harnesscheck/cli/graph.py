"""`harnesscheck graph`."""

from pathlib import Path

import click

import harnesscheck
from harnesscheck.cli.options import cache_option, claims_option, examples, file_option, format_option, rev_option
from harnesscheck.cli.output import Output, format_for
from harnesscheck.cli.overwriting import refuse_to_overwrite
from harnesscheck.cli.progress import progress_bar
from harnesscheck.reports.formats import GRAPH_FORMATS


@click.command(
    "graph",
    epilog=examples(
        "graph path/to/harness",
        "graph . 'state/suite.json#tasks'",
        "graph . gate.py::admit --depth 2 --format mermaid",
        "graph . --format dot | dot -Tsvg > map.svg",
    ),
)
@click.argument("target")
@click.argument("node", required=False)
@click.option(
    "--depth", type=click.IntRange(min=1), default=1, help="How many edges from NODE to go. The default is 1."
)
@rev_option
@claims_option
@cache_option
@format_option(list(GRAPH_FORMATS))
@file_option
def command(
    target: str,
    node: str | None,
    depth: int,
    rev: str | None,
    claims: Path | None,
    cache: bool,
    form: str | None,
    file: Path | None,
) -> None:
    """Show who produces and who consumes each piece of state.

    Gives the whole graph of TARGET, or the part around NODE: an id such as gate.py::admit, state/suite.json,
    state/suite.json#tasks, env:MODEL or flag:run.py:--split.
    """
    refuse_to_overwrite(file, {"target": target, "claims": claims})
    with progress_bar() as progress:
        report = harnesscheck.graph(
            target, rev, around=node, depth=depth, claims=claims, cache=cache, progress=progress
        )
    Output(form or format_for(file, GRAPH_FORMATS), file).deliver(report)
