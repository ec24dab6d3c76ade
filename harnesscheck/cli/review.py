"""`harnesscheck review`."""

from pathlib import Path

import click

import harnesscheck
from harnesscheck.cli.options import (
    cache_option,
    claims_option,
    examples,
    report_options,
    rev_option,
    rules_option,
    select_option,
)
from harnesscheck.cli.output import Output
from harnesscheck.cli.progress import progress_bar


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
@rules_option
@claims_option
@cache_option
@report_options
def command(
    target: str,
    rev: str | None,
    select: list[str],
    rule_files: tuple[Path, ...],
    claims: Path | None,
    cache: bool,
    output: Output,
) -> None:
    """Review someone else's harness, with no set-up.

    TARGET is a directory, a git repository or a git URL. Its own settings and suppression comments have no force,
    and are listed.
    """
    from harnesscheck.rules.selection import load_rules, select_rules

    rules = select_rules(select, load_rules(rule_files)) if select or rule_files else None
    with progress_bar() as progress:
        report = harnesscheck.review(
            target, rev, rules=rules, claims=claims, cache=cache, with_graph=output.wants_graph, progress=progress
        )
    output.deliver(report)
