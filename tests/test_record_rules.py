"""Runs the examples on the record rules' pages. Their files are under records/ and source/, or before/ and after/."""

import pytest

import harnesscheck
from harnesscheck.rules.pages import page_files, read_page

PAGES = {rule: read_page(file) for rule, file in page_files().items() if rule.startswith("record-")}
EXAMPLES = [
    pytest.param(rule, example, id=f"{rule}: {example.kind}: {example.title}")
    for rule, page in PAGES.items()
    for example in page.examples
]


def under(folder, example):
    return {path.partition("/")[2]: text for path, text in example.files.items() if path.startswith(f"{folder}/")}


def test_each_rule_has_a_complete_page():
    names = ("form", "citation", "quote", "anchor", "status", "omission", "drift")
    assert set(PAGES) == {f"record-{name}" for name in names}
    for page in PAGES.values():
        assert page.description and page.fix
        assert {example.kind for example in page.examples} == {"fires", "quiet", "decoy"}


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_example(rule, example, tree, commit):
    records = tree(under("records", example), "records")
    if rule == "record-drift":
        start = commit(tree(under("before", example)))
        report = harnesscheck.drift(records, tree(under("after", example)), rev=start)
    else:
        report = harnesscheck.verify(records, tree(under("source", example)))

    found = [finding for finding in report.findings if finding.rule == rule]
    assert len(found) == (0 if example.kind == "quiet" else 1), report.findings
