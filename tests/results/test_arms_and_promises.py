import json
from dataclasses import replace

import pytest

import harnesscheck
from harnesscheck import Evidence
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.promises import with_promises
from harnesscheck.rules.registry import rule
from harnesscheck.sources.snapshot import MemorySnapshot
from harnesscheck.types.claims import ClaimResult, ClaimStatus
from harnesscheck.types.findings import limit

README = """# Loop

The proposer never sees the test split. Never commit keys. Accuracy rose from 56% to 78%.

## Another benchmark

```yaml
dataset: mine
```

The gate and the loop work as-is.

## Roadmap

Every candidate is scored twice.
"""


def grading(*verdicts, key="expectations"):
    return json.dumps({key: [{"text": f"check {n}", "passed": each} for n, each in enumerate(verdicts)]})


@pytest.mark.parametrize(
    "layout", ["it/eval-1/{}/run-1/{}.json", "it/eval-1/{}/{}.json", "it/{}/eval-1-{}.json", "it/{}/1/{}.json"]
)
def test_arms_are_compared_in_each_layout(layout, tree):
    files = {
        layout.format("with_skill", "grading"): "\ufeff" + grading(True, True, None),
        layout.format("with_skill", "timing"): '{"total_tokens": 2000, "best": -Infinity}',
        layout.format("Baseline", "grading"): grading(False, True, True, key="assertions"),
        layout.format("Baseline", "timing"): '{"total_tokens": 1000}',
    }
    [comparison] = harnesscheck.review(tree(files)).comparisons
    assert [(arm.name, arm.passed, arm.graded) for arm in comparison.arms] == [("with_skill", 2, 2), ("baseline", 2, 3)]
    assert {each.text: (each.outcome, [tally.n for tally in each.tallies]) for each in comparison.assertions} == {
        "check 0": ("separates", [1, 1]),
        "check 1": ("passes in all", [1, 1]),
        "check 2": ("not exercised", [0, 1]),
    }
    assert "2.0 times the tokens" in comparison.summary


def test_a_run_stored_twice_counts_once_and_a_broken_one_is_listed(tree):
    files = {
        "it/refund/with_skill/grading.json": grading(True),
        "it/with_skill/eval-1-grading.json": grading(True),
        "it/baseline/eval-1-grading.json": grading(False),
        "it/baseline/eval-2-grading.json": '{"expectations": [',
        "it/benchmark.json": '{"baseline": {"total_passed": 1}}',
        "data/unrelated.json": "{",
    }
    report = harnesscheck.review(tree(files))
    assert [arm.runs for arm in report.comparisons[0].arms] == [1, 1]
    assert [each.path for each in report.coverage.skipped] == ["it/baseline/eval-2-grading.json"]
    assert not report.blockers and report.exit_status() == 3


def test_promises_are_listed_and_a_finding_cites_the_one_about_its_setting(tree):
    @rule("example")
    def example(program):
        yield replace(limit("The baseline ignores it", Evidence("run.py", 1, 1)), subjects=("dataset", "split"))

    report = harnesscheck.review(tree({"README.md": README, "run.py": "x = 1\n"}), rules=[example])
    assert [(each.text, each.kind, each.status) for each in report.promises] == [
        ("The gate and the loop work as-is.", "guarantee", "questioned"),
        ("The proposer never sees the test split.", "guarantee", "not checked"),
        ("Accuracy rose from 56% to 78%.", "gain", "not checked"),
    ]
    assert [(step.path, step.line) for step in report.findings[0].evidence] == [("run.py", 1), ("README.md", 11)]


def test_a_task_promises_nothing_and_a_parameter_belongs_to_its_function(tree):
    @rule("example")
    def example(program):
        for line, name in enumerate(("divide", "baseline"), 1):
            yield replace(limit(f"`{name}` ignores it", Evidence("run.py", line, line)), subjects=("test_ratio",))

    files = {
        "README.md": "`divide(rows, test_ratio)` never puts a row in two splits.\n",
        ".agent/metrics.md": "Every metric has a unit.\n",
        "tasks/write_summary.md": "The agent names every speaker.\n",
        "run.py": "x = 1\ny = 2\n",
    }
    report = harnesscheck.review(tree(files), rules=[example])
    assert [each.at.path for each in report.promises] == ["README.md"]
    assert [len(each.evidence) for each in report.findings] == [2, 1]


@pytest.mark.parametrize(
    ("quoted", "status", "expected"),
    [
        ("never sees the test split", "supported", "supported"),
        ("the test split", "supported", "not checked"),
        ("never sees the test split", "undetermined", "not checked"),
        ("never sees the test split", "refuted", "refuted"),
    ],
)
def test_only_a_claim_on_the_promise_settles_it(quoted, status, expected, tree):
    claim = ClaimResult("flows", ClaimStatus(status), "", says=Evidence("README.md", 3, 3, excerpt=quoted))
    report = replace(harnesscheck.review(tree({"README.md": README})), claims=(claim,))
    promises = with_promises(Program(MemorySnapshot({"README.md": README})), report).promises
    assert {each.text[:8]: each.status for each in promises if each.at.line == 3} == {
        "The prop": expected,
        "Accuracy": "not checked",
    }
