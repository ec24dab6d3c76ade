"""Where every command ends: renders the result, writes it and sets the exit status."""

import os
import shutil
import sys
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from harnesscheck.reports.formats import render
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.findings import Level
from harnesscheck.types.report import Report

_EXTENSIONS = {".json": "json", ".md": "markdown", ".html": "html", ".sarif": "sarif", ".dot": "dot", ".mmd": "mermaid"}


@dataclass(frozen=True)
class Output:
    form: str = "terminal"
    file: Path | None = None
    fail_on: Level | None = None

    @property
    def wants_graph(self) -> bool:
        return self.form in ("html", "markdown")

    @property
    def colour(self) -> bool:
        return self.file is None and is_fancy(sys.stdout.isatty())

    def deliver(self, report: Report) -> NoReturn:
        self.write(render(report, self.form, colour=self.colour))
        sys.exit(report.exit_status(self.fail_on or Level.BLOCKER))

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


def is_fancy(is_terminal: bool) -> bool:
    return is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def format_for(file: Path | None, formats: Container[str]) -> str:
    form = _EXTENSIONS.get(file.suffix.lower(), "") if file else ""
    return form if form in formats else "terminal"


def write_file(file: Path, text: str) -> None:
    """A reader sees the old file or the new one, and a failure leaves the old one."""
    data = text.encode("utf-8", "backslashreplace")
    target = Path(os.path.realpath(file))
    draft = target.with_name(f".harnesscheck-{os.urandom(6).hex()}.tmp")
    try:
        if file.exists() and not file.is_file():  # a device or a pipe must not be replaced
            file.write_bytes(data)
            return
        with draft.open("xb") as stream:
            try:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
                stream.close()
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise HarnesscheckError(f"could not write {file}: {error.strerror}") from error
