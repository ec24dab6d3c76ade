"""`harnesscheck drift`."""

from collections.abc import Mapping
from difflib import unified_diff
from pathlib import Path
from typing import Any

import click

from harnesscheck.cli.options import cache_option, claims_option, examples, report_options, source_option
from harnesscheck.cli.output import Output
from harnesscheck.cli.progress import progress_bar
from harnesscheck.reports.files import write_file
from harnesscheck.reports.text import printable


@click.command(
    "drift",
    epilog=examples(
        "drift docs/records --source .",
        "drift docs/records --source . --update",
        "drift review.md --source https://github.com/OWNER/NAME --to main",
    ),
)
@click.argument("records", type=click.Path(path_type=Path))
@source_option
@click.option(
    "--to", metavar="REV", help="The later revision. By default the working tree, or a bare repository's HEAD."
)
@click.option("--rev", metavar="REV", help="Start from this commit instead of the one that the records pin.")
@click.option("--update", is_flag=True, help="Rewrite the anchors that merely moved, and show the diff.")
@click.option("--repin", is_flag=True, help="Update, and move the pin: you have read the records that changed.")
@claims_option
@cache_option
@report_options
def command(
    records: Path,
    source: str | None,
    to: str | None,
    rev: str | None,
    update: bool,
    repin: bool,
    claims: Path | None,
    cache: bool,
    output: Output,
) -> None:
    """Show which records stopped holding since their pinned revision.

    A broken record is a blocker, and one whose code has changed is a limit. Renames, reformatting and shifted lines
    are neither.
    """
    from harnesscheck.api.drift import drift, updated_records

    if source is None:
        raise click.UsageError("name the source with --source")
    with progress_bar() as progress:
        options: dict[str, Any] = {"claims": claims, "cache": cache, "with_graph": output.wants_graph}
        if update or repin:
            report, texts = updated_records(records, source, to, rev, repin=repin, progress=progress, **options)
        else:
            report, texts = drift(records, source, to, rev, progress=progress, **options), None
    if texts is not None:
        diff = _diff(texts)
        for file, text in texts.items():
            write_file(file, text)
        click.echo(diff or "No anchor has moved.\n", err=output.form != "terminal")  # other formats stay parseable
    output.deliver(report)


def _diff(texts: Mapping[Path, str]) -> str:
    return "".join(
        printable(line.expandtabs()) + "\n"
        for file, text in texts.items()
        for line in unified_diff(
            file.read_text("utf-8", "replace").splitlines(),
            text.splitlines(),
            f"a/{file.name}",
            f"b/{file.name}",
            n=0,
            lineterm="",
        )
    )
