"""`harnesscheck check`."""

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
    "check",
    epilog=examples(
        "check --update-baseline",
        "check",
        "check --since origin/main --format github",
        "check --fail-on limit -o harnesscheck.sarif",
    ),
)
@click.argument("target", default=".")
@rev_option
@click.option("--since", metavar="REV", help="Report only what the change since REV introduced.")
@click.option(
    "--baseline",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The findings that you accept for now. The default is harnesscheck-baseline.json in TARGET.",
)
@click.option("--update-baseline", is_flag=True, help="Record every present finding in the baseline.")
@select_option
@rules_option
@claims_option
@cache_option
@report_options
def command(
    target: str,
    rev: str | None,
    since: str | None,
    baseline: Path | None,
    update_baseline: bool,
    select: list[str],
    rule_files: tuple[Path, ...],
    claims: Path | None,
    cache: bool,
    output: Output,
) -> None:
    """Check your own repository, in CI or before a commit.

    Runs the rules of `review` under [tool.harnesscheck] in pyproject.toml, your suppression comments and your
    baseline, and checks your record sets for drift. TARGET is the current directory by default.
    """
    from harnesscheck.rules.selection import load_rules

    with progress_bar() as progress:
        report = harnesscheck.check(
            target,
            rev,
            since=since,
            baseline=baseline,
            update_baseline=update_baseline,
            select=select or None,
            extra_rules=load_rules(rule_files),
            claims=claims,
            cache=cache,
            with_graph=output.wants_graph,
            progress=progress,
        )
    output.deliver(report)
