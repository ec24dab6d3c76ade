"""Runs the examples on each rule's page. In one that fires, a `# <--` comment marks a line of the evidence."""

import pytest

import harnesscheck
from harnesscheck.rules.pages import page_files, read_page
from harnesscheck.rules.registry import built_in

RULES = built_in()
PAGES = {rule: read_page(page_files()[rule]) for rule in RULES}
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule}: {example.kind}: {example.title}")
    for rule, page in PAGES.items()
    for example in page.examples
]


@pytest.mark.parametrize("rule", RULES)
def test_page_is_complete(rule):
    page = PAGES[rule]
    assert page.description and page.fix
    assert {example.kind for example in page.examples} == {"fires", "quiet", "decoy"}


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_example(rule, example, tree):
    report = harnesscheck.review(tree(example.files), rules=[RULES[rule]])

    assert not report.coverage.skipped
    assert len(report.findings) == (0 if example.kind == "quiet" else 1), report.findings
    steps = [step for finding in report.findings for step in finding.evidence]
    for path, text in example.files.items():
        for number, line in enumerate(text.splitlines(), 1):
            if "# <--" in line:
                assert any(step.path == path and step.line <= number <= step.end_line for step in steps), steps
