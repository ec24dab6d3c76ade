"""`harnesscheck verify`."""

import sys
from pathlib import Path

import click

import harnesscheck
from harnesscheck.cli.options import cache_option, claims_option, examples, report_options, source_option
from harnesscheck.cli.output import Output
from harnesscheck.reports.text import printable
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.records import MANIFEST, VERIFICATION_MARK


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
    refuse_to_overwrite(records, None if check else output.file)
    committed = _text(output.file) if check else ""
    report = harnesscheck.verify(records, source, rev, claims=claims, cache=cache)
    if output.form != "markdown":
        output.deliver(report)
    document = verification.render(report)
    if not check:
        output.write(document)
    elif cause := verification.why_stale(committed, document) if committed else "it does not exist":
        click.echo(printable(f"{output.file} is stale: {cause}. Run this again without --check."), err=True)
        sys.exit(1)
    else:
        click.echo(printable(f"{output.file} is up to date."), err=True)
    sys.exit(report.exit_status(output.fail_on))


def _text(file: Path | None) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file and file.is_file() else ""
    except OSError as error:
        raise HarnesscheckError(f"could not read {file}: {error.strerror}") from error


def refuse_to_overwrite(records: Path, output: Path | None) -> None:
    """A verification of ours may be replaced, and nothing else in a record set."""
    if output and (text := _text(output)) and VERIFICATION_MARK not in text:
        file, location = output.resolve(), records.resolve()
        if file == location or (file.parent == location and (file.suffix == ".md" or file.name == MANIFEST)):
            raise HarnesscheckError(f"{output} is one of the records. Write the report to another file.")
