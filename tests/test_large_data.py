"""Data past the size that is read whole, from a folder and from a commit."""

import hashlib
import json
import shutil
import tracemalloc

import pytest

import harnesscheck
from harnesscheck.rules.selection import select_rules
from harnesscheck.sources import streams
from harnesscheck.sources.snapshot import LARGEST_FILE, LARGEST_STREAM

ROWS = 300
PADDING = "x" * (LARGEST_FILE // ROWS + 1)


def write(file, rows):
    rows = iter(rows)
    first, delimiter = next(rows), "," * (file.suffix == ".csv")
    with file.open("w", encoding="utf-8-sig", newline="\r\n") as out:
        if delimiter:
            print(*first, sep=delimiter, file=out)
        for row in (first, *rows):
            print(delimiter.join(map(str, row.values())) if delimiter else json.dumps(row), file=out)


def examples(*numbers):
    return ({"question": f"What comes after number {n}?", "score": n % 2, "page": PADDING} for n in numbers)


@pytest.fixture(scope="module", params=["jsonl", "csv"])
def data(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("large")
    write(root / f"train.{request.param}", examples(*range(ROWS)))
    write(root / f"test.{request.param}", examples(250, 1000, 1001))
    yield root, f"train.{request.param}"
    (root / f"train.{request.param}").unlink()


def decided(root, tmp_path, *claims, rev=None):
    (tmp_path / "claims.yaml").write_text(json.dumps({"claims": claims}))
    return harnesscheck.review(root, rev, rules=[], claims=tmp_path / "claims.yaml").claims


def test_an_overlap_is_found_in_a_fraction_of_the_memory(data, commit):
    root, name = data
    rules = select_rules(["split-overlap"])
    for rev in (None, commit(root)):
        tracemalloc.start()
        report = harnesscheck.review(root, rev, rules=rules)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        step = report.findings[0].evidence[1]
        assert (step.path, step.line, report.coverage.skipped) == (name, 252 - name.endswith("jsonl"), ())
        assert "number 250?" in step.excerpt
        assert peak < LARGEST_FILE / 3


def test_claims_are_decided_on_the_fields_that_they_name(data, tmp_path):
    root, name = data
    results = decided(
        root,
        tmp_path,
        {"equals": {"file": name, "query": "[length(@), sum([].Score)]", "value": "300 150"}},
        {"digest": {"file": name, "sha256": hashlib.sha256((root / name).read_bytes()).hexdigest()}},
        {"holds": {"file": name, "every": "!contains(question, '299')"}},
        {"holds": {"file": name, "unique": "@"}},
    )
    assert [each.status for each in results] == ["supported", "supported", "refuted", "undetermined"]
    assert 301 - name.endswith("jsonl") in [step.line for step in results[2].evidence]
    assert "whole rows" in results[3].reason


def test_past_the_limits_the_cause_is_given(data, tmp_path, monkeypatch):
    root, name = data
    monkeypatch.setattr(streams, "MOST_KEPT", 2**20)
    assert "pass the limit" in decided(root, tmp_path, {"holds": {"file": name, "fields": ["page"]}})[0].reason
    monkeypatch.setattr(streams, "MOST_ROWS", 10)
    (skipped,) = harnesscheck.review(root).coverage.skipped
    assert (skipped.path, "10 rows" in skipped.reason) == (name, True)


def test_a_file_past_the_limit_for_streaming_is_listed(tree):
    root = tree({"test.jsonl": "{}"})
    with (root / "train.jsonl").open("wb") as file:
        file.truncate(LARGEST_STREAM + 1)
    assert [each.reason for each in harnesscheck.review(root).coverage.skipped] == ["larger than the limit of 1 GiB"]


def test_traces_and_results_tables(tree):
    root = tree({})
    turns = [[{"role": "user", "content": "Go on." if n == 7 else f"Step {k}"} for k in range(3)] for n in range(ROWS)]
    write(root / "traces.jsonl", ({"messages": [*each, {"role": "assistant", "content": PADDING}]} for each in turns))
    counts = [{"task": f"t{n}", "passed": 1, "log": PADDING} for n in range(ROWS)]
    write(root / "results.csv", [*counts, {"task": "Total", "passed": 290, "log": ""}])
    report = harnesscheck.review(root)
    shutil.rmtree(root)
    found = {each.rule: each.evidence[0].line for each in report.findings}
    assert (found, report.coverage.skipped) == ({"degenerate-trace": 8, "table-arithmetic": 302}, ())
