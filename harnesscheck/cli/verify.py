"""`harnesscheck verify`."""

import sys
from pathlib import Path

import click

import harnesscheck
from harnesscheck.cli.options import cache_option, claims_option, examples, report_options, source_option
from harnesscheck.cli.output import Output
from harnesscheck.cli.overwriting import existing_text
from harnesscheck.cli.progress import progress_bar
from harnesscheck.reports.summary import verdict
from harnesscheck.reports.text import printable


@click.command(
    "verify",
    epilog=examples(
        "verify docs/records --source .",
        "verify docs/records --source . -o docs/verification.md",
        "verify docs/records --source . -o docs/verification.md --check",
        "verify review.md --source https://github.com/OWNER/NAME",
    ),
)
@click.argument("records", type=click.Path(path_type=Path))
@source_option
@click.option("--rev", metavar="REV", help="Read this commit instead of the one that the records pin.")
@click.option("--check", is_flag=True, help="Write nothing, and fail if the document at -o is stale.")
@claims_option
@cache_option
@report_options
def command(
    records: Path, source: str | None, rev: str | None, check: bool, claims: Path | None, cache: bool, output: Output
) -> None:
    """Verify records against the source at their pinned revision.

    RECORDS is the folder of a record set, or a Markdown file that cites code. With --format markdown the report is
    a verification document.
    """
    from harnesscheck.reports import verification

    if check and not (output.file and output.form == "markdown"):
        raise click.UsageError("--check needs the committed document: add -o FILE.md")
    committed = existing_text(output.file) if check else ""
    with progress_bar() as progress:
        report = harnesscheck.verify(
            records, source, rev, claims=claims, cache=cache, with_graph=output.form == "html", progress=progress
        )
    if not check:
        output.deliver(report)
    if cause := verification.why_stale(committed, verification.render(report)) if committed else "it does not exist":
        click.echo(printable(f"{output.file} is stale: {cause}. Run this again without --check."), err=True)
        sys.exit(1)
    click.echo(printable(f"{output.file} is up to date. {verdict(report)}."), err=True)
    sys.exit(report.exit_status(output.fail_on))
