"""`harnesscheck review`."""

import click

import harnesscheck
from harnesscheck.cli.options import cache_option, examples, report_options, rev_option, select_option
from harnesscheck.cli.output import Output


@click.command(
    "review",
    epilog=examples(
        "review path/to/harness",
        "review https://github.com/OWNER/NAME --rev v1.2 -o report.html",
        "review . --select fail-open,vacuous-pass --format json",
    ),
)
@click.argument("target")
@rev_option
@select_option
@cache_option
@report_options
def command(target: str, rev: str | None, select: list[str], cache: bool, output: Output) -> None:
    """Review someone else's harness, with no set-up.

    TARGET is a directory, a git repository or a git URL. Its own settings and suppression comments have no force,
    and are listed.
    """
    from harnesscheck.rules.selection import select_rules

    rules = select_rules(select) if select else None
    output.deliver(harnesscheck.review(target, rev, rules=rules, cache=cache))
