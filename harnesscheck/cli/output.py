"""Where every command ends: renders the result, writes it and sets the exit status."""

import os
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import click
from msgspec import Struct

from harnesscheck.reports.files import write_file
from harnesscheck.reports.formats import render
from harnesscheck.reports.summary import verdict
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.findings import Level
from harnesscheck.types.report import Report

_EXTENSIONS = {".json": "json", ".md": "markdown", ".html": "html", ".sarif": "sarif", ".dot": "dot", ".mmd": "mermaid"}


class Output(Struct, frozen=True):
    form: str = "terminal"
    file: Path | None = None
    fail_on: Level | None = None

    @property
    def wants_graph(self) -> bool:
        return self.form in ("html", "markdown", "github")

    @property
    def colour(self) -> bool:
        unwanted = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        return self.file is None and sys.stdout.isatty() and not unwanted

    def deliver(self, report: Report) -> NoReturn:
        report = replace(report, fail_on=self.fail_on or report.fail_on)
        self.write(render(report, self.form, colour=self.colour))
        if self.form == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
            _append(Path(summary), render(replace(report, verification=None), "markdown"))
        if self.file or self.form in ("dot", "mermaid"):  # else nothing on the screen would explain the status
            click.echo(f"{verdict(report)}.", err=True)
        sys.exit(report.exit_status())

    def write(self, text: str) -> None:
        if self.file:
            write_file(self.file, text)
            return
        # A person's terminal gets what it can show; a document is UTF-8 wherever it goes.
        encoding = sys.stdout.encoding if self.form == "terminal" else "utf-8"
        try:
            sys.stdout.buffer.write(text.encode(encoding, "backslashreplace"))
            sys.stdout.buffer.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes again as it exits
            if not isinstance(error, BrokenPipeError):
                raise HarnesscheckError(f"could not write the report: {error.strerror}") from error


def _append(file: Path, text: str) -> None:
    """Other commands of the same step may have written there."""
    try:
        with file.open("a", encoding="utf-8") as stream:
            stream.write(text)
    except OSError as error:
        raise HarnesscheckError(f"could not write the step summary: {error.strerror}") from error


def format_for(file: Path | None, formats: Collection[str]) -> str:
    form = _EXTENSIONS.get(file.suffix.lower(), "terminal") if file else "terminal"
    if form not in formats:
        raise click.UsageError(f"{file} would hold {form}, and this command writes only: {', '.join(formats)}")
    return form
