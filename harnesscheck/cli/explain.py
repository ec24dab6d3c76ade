"""`harnesscheck explain`."""

from pathlib import Path

import click

from harnesscheck.cli.options import examples, file_option, format_option
from harnesscheck.cli.output import Output, format_for

_FORMATS = ["terminal", "markdown"]


@click.command("explain", epilog=examples("explain", "explain fail-open", "explain -o rules.md"))
@click.argument("rule", required=False)
@format_option(_FORMATS)
@file_option
def command(rule: str | None, form: str | None, file: Path | None) -> None:
    """Say what a rule means, with its examples.

    Without RULE, list the rules; in Markdown, give every rule's page.
    """
    import harnesscheck
    from harnesscheck.reports import catalogue, explanation

    output = Output(form or format_for(file, _FORMATS), file)
    if rule is None:
        output.write(catalogue.manual() if output.form == "markdown" else explanation.list_rules(output.colour))
    else:
        page = harnesscheck.explain(rule)
        output.write(page.text if output.form == "markdown" else explanation.explain(page, output.colour))
