"""The command line. Each command is the function `command` in the module of its name."""

import sys
from importlib import import_module
from typing import Any

import click

from harnesscheck.cli.options import examples
from harnesscheck.reports.text import printable
from harnesscheck.types.errors import HarnesscheckError
from harnesscheck.types.version import VERSION

COMMANDS = [
    "review",
    "check",
    "graph",
    "verify",
    "drift",
    "draft",
    "calibrate",
    "explain",
]
COULD_NOT_RUN = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        """Status 1 means blockers, so no failure may leave with it, as Python's and click's own would."""
        try:
            return super().invoke(ctx)
        except (click.UsageError, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except (HarnesscheckError, click.ClickException) as error:
            click.echo("error: " + "\n     | ".join(map(printable, str(error).split("\n"))), err=True)
        except Exception:
            sys.excepthook(*sys.exc_info())
            click.echo("error: harnesscheck failed, through a fault of its own. Nothing was checked.", err=True)
        sys.exit(COULD_NOT_RUN)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "review path/to/harness",
        "review path/to/harness -o report.html",
        "check --since origin/main",
        "explain fail-open",
    ),
)
@click.version_option(VERSION)
def main() -> None:
    """Reads an agent or evaluation harness, never runs it, and reports what its gates and scores cannot support.

    \b
    Exit status, the same in every format:
      0  no blocker
      1  blockers
      2  could not run, or found nothing to analyse
      3  no blocker, but source or record members went unread
    """
