from pathlib import Path

from click.testing import CliRunner

import harnesscheck
from harnesscheck.cli import main
from harnesscheck.rules.registry import built_in

PROJECT = Path(__file__).parents[1]


def test_the_rule_reference_is_what_explain_prints():
    printed = CliRunner().invoke(main, ["explain", "--format", "markdown"]).stdout

    assert printed == (PROJECT / "docs/rules.md").read_text("utf-8"), "run `make docs`"


def test_the_readme_shows_what_review_prints():
    sample = (PROJECT / "README.md").read_text("utf-8").split("```text\n")[1].partition("```")[0]

    assert sample in CliRunner().invoke(main, ["review", str(PROJECT / "examples/harness")]).stdout


def test_the_manual_has_no_dead_link(tree):
    pages = [PROJECT / "README.md", *(PROJECT / "docs").iterdir(), *(PROJECT / "benchmarks").glob("*.*")]
    copy = tree({page.relative_to(PROJECT).as_posix(): page.read_bytes() for page in pages})

    findings = harnesscheck.review(copy, rules=[built_in()["doc-drift"]]).findings

    assert not [finding.message for finding in findings if "links to" in finding.message]
