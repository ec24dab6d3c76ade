"""The options that commands share. Each is a decorator."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from harnesscheck.cli.output import Output, format_for
from harnesscheck.cli.overwriting import refuse_to_overwrite
from harnesscheck.reports.formats import FORMATS
from harnesscheck.types.findings import Level

rev_option = click.option("--rev", metavar="REV", help="Read this commit from git's objects, without a checkout.")
source_option = click.option(
    "--source", metavar="TARGET", help="The source that the records describe: a directory, git repository or git URL."
)
claims_option = click.option(
    "--claims", type=click.Path(path_type=Path), metavar="FILE", help="Your own claims and roles, in YAML."
)
cache_option = click.option(
    "--no-cache", "cache", flag_value=False, default=True, help="Neither read nor write the analysis cache."
)
select_option = click.option(
    "--select",
    metavar="RULE,...",
    multiple=True,
    callback=lambda _context, _option, values: [name for value in values for name in value.replace(",", " ").split()],
    help="Run only these rules.",
)
rules_option = click.option(
    "--rules",
    "rule_files",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    multiple=True,
    help="Run the rules in this Python file too. The file is executed, so it must be your own.",
)
file_option = click.option(
    "-o",
    "--output",
    "file",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE",
    help="Write to FILE, whole or not at all, instead of standard output.",
)


def format_option(formats: list[str]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    hint = "The default follows the extension of -o, and is otherwise terminal."
    return click.option("--format", "form", type=click.Choice(formats), help=hint)


def report_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --format, -o and --fail-on, and hands them to the command as `output: Output`."""

    @format_option(list(FORMATS))
    @file_option
    @click.option(
        "--fail-on",
        type=click.Choice([level.value for level in Level]),
        help="The lowest level that gives exit status 1. The default is blocker.",
    )
    @wraps(command)
    def with_output(form: str | None, file: Path | None, fail_on: str | None, **arguments: Any) -> None:
        if not arguments.get("check"):  # which writes nothing
            refuse_to_overwrite(file, arguments)
        output = Output(form or format_for(file, FORMATS), file, Level(fail_on) if fail_on else None)
        command(output=output, **arguments)

    return with_output


def examples(*lines: str) -> str:
    """The epilog of a command's help."""
    return "\b\nExamples:\n" + "\n".join(f"  harnesscheck {line}" for line in lines)
