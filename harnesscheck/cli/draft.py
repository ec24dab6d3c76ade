"""`harnesscheck draft`."""

import shlex
import sys
from pathlib import Path

import click

import harnesscheck
from harnesscheck.cli.options import cache_option, claims_option, examples, rev_option
from harnesscheck.cli.output import Output
from harnesscheck.cli.progress import progress_bar
from harnesscheck.reports.text import counted, printable


@click.command("draft", epilog=examples("draft . -o docs/records", "draft path/to/harness --rev v1.2 -o records"))
@click.argument("target")
@click.option(
    "-o",
    "--output",
    "folder",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A new or empty folder.",
)
@rev_option
@claims_option
@cache_option
def command(target: str, folder: Path, rev: str | None, claims: Path | None, cache: bool) -> None:
    """Write a starting record set, with claims, from the graph.

    What the source cannot show is marked uninspected, with the reason. Nothing is overwritten.
    """
    with progress_bar() as progress:
        report = harnesscheck.draft(target, folder, rev, claims=claims, cache=cache, progress=progress)
    pin = f"commit {report.subject.revision[:12]}" if report.subject.revision else "the folder's present content"
    written = f"{counted(len(report.records), 'record')} and {counted(len(report.claims), 'claim')}"
    lines = [
        f"Wrote {written} to {folder}, pinned to {pin}.",
        *(f"Unread: {each.path}: {each.reason}" for each in report.coverage.skipped),
        f"Read and finish them, then run: harnesscheck {shlex.join(['verify', str(folder), '--source', target])}",
    ]
    Output().write("".join(f"{printable(line)}\n" for line in lines))
    sys.exit(report.exit_status())
