"""`harnesscheck calibrate`."""

from pathlib import Path

import click

import harnesscheck
from harnesscheck.cli.options import cache_option, claims_option, examples, report_options, source_option
from harnesscheck.cli.output import Output
from harnesscheck.cli.progress import progress_bar


@click.command(
    "calibrate", epilog=examples("calibrate docs/records --source .", "calibrate harnesscheck.yaml --source .")
)
@click.argument("records", type=click.Path(path_type=Path))
@source_option
@click.option("--rev", metavar="REV", help="Read this commit instead of the one that the records pin.")
@claims_option
@cache_option
@report_options
def command(
    records: Path, source: str | None, rev: str | None, claims: Path | None, cache: bool, output: Output
) -> None:
    """Show whether each claim can fail, and whether a decoy satisfies it.

    RECORDS is the folder of a record set, or a claims file. For each claim the source is rewritten in memory: to
    break it, to break it and leave the old text as a decoy, and harmlessly.
    """
    if source is None:
        raise click.UsageError("name the source to rewrite: add --source TARGET")
    with progress_bar() as progress:
        report = harnesscheck.calibrate(records, source, rev, claims=claims, cache=cache, progress=progress)
    output.deliver(report)
