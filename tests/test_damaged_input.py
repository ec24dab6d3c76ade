"""Real files with seeded damage: each gives a report or a message, and never a crash."""

import json
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import harnesscheck

EXAMPLES = Path(__file__).parents[1] / "examples"
PIECES = [
    *"\n\r\t\f\0 \"'`|,;:#*&!?%@-=<>[]{}\\0\xa0\x85\u2028\ufeffé²٣İ",
    *("\n\n", "\n> ", "\n> --- ", "\n#### ", "\n- ", "```", "---\n", "|---|", "](", "&#10;", "<![", "<td rowspan=0>"),
    *("null", "true", "NaN", "1e999", "-1", "0/0", "1,234", "9" * 400, "9" * 5000, "[]", "{}", "\\ud800", "../"),
    *("<<: ", "? ", "&a ", "*a", "!!int ", "!!set ", "::", ":0-0", "SRC-1", "RT-RTE-gate", "Total", "not: "),
]
SOURCE = {
    "gate.py": "def gate(patch):\n    return open('results.csv').read()\n",
    "results.csv": 'task;passed;total;rate\n"a";7;8;0,875\nb;5;10;50%\nc;2;8;2/8\nTotal;14;26;\n',
    "results.md": "# Results\n\nIt has 3 tasks: run `python gate.py`.\n\n| Task | Passed | Rate |\n|---|---|---|\n"
    "| a | 7/8 | 87.5% |\n| b | 5/10 | 50% |\n| Mean | 12/18 | 68.8% |\n",
    "results.html": "<h2>Results</h2><table><tr><th>Task<th colspan=2>Score<tr><td>a<td>1<td>2<tr><td>b<td>3<td>4"
    "<tr><td>Total<td>4<td>6</table><pre>{}</pre>",
    "train.jsonl": '{"id": 1, "question": "What is one and one more?"}\n{"id": 2, "question": "And then what?"}\n',
    "test.jsonl": '{"id": 3, "question": "What is one and one more?"}\n',
    "traces.json": '[{"messages": [{"role": "user", "content": "Go"}, {"role": "assistant", "content": "No"}]}]',
    "suite.yaml": "base: &a {rate: 0.5}\ntasks:\n  - {id: a, <<: *a}\n  - id: b\n    rate: 1\n",
    "it/eval-1/with_skill/grading.json": '{"expectations": [{"text": "a", "passed": true}], "summary": {"total": 1}}',
    "it/eval-1/baseline/grading.json": '{"assertions": [{"text": "a", "passed": false}], "pass_count": 0}',
    "it/benchmark.json": '{"metadata": {"runs_per_configuration": 1}, "runs": [{"eval_id": 1, "run_number": 1}], '
    '"run_summary": {"with_skill": {"pass_rate": {"mean": 1.0, "stddev": 0}}}}',
    "harnesscheck.yaml": """\
claims:
  - says: {in: results.md, text: 3 tasks}
    equals: {file: results.csv, query: "length(@)"}
  - equals: {file: suite.yaml, query: "avg(tasks[].rate)", value: 0.75}
  - holds: {file: results.csv, every: "rate == div(passed, total)", unique: task, fields: [rate]}
  - holds: {file: traces.json, order: {first: "user: *", then: "assistant: *"}}
  - same_set: {left: {file: results.html, table: 1, query: "[].task"}, right: [a, b]}
  - same_set: {left: {file: "*.jsonl", query: "[][].id"}, right: {file: results.md, table: Results, query: "[].task"}}
  - not: {writes: {by: gate.py::gate, what: results.csv}}
acknowledged:
  - {rule: split-overlap, at: test.jsonl, reason: Known}
roles:
  held_out: [test.jsonl]
""",
}


def damaged(text, chance):
    for _ in range(chance.randint(1, 3)):
        edges = [at for at in range(1, len(text)) if text[at].isalnum() != text[at - 1].isalnum()] or [0]
        start = chance.randrange(len(edges))
        end = min(start + chance.choice([0, 0, 1, 1, 1, 3, 20]), len(edges) - 1)
        borrowed = text[chance.choice(edges) :][:40]
        text = text[: edges[start]] + chance.choice([*PIECES, *["", borrowed] * 6]) + text[edges[end] :]
    return text


def survives(file, seed, analyse):
    original = file.read_bytes()
    file.write_bytes(damaged(original.decode(), random.Random(seed)).encode())
    with suppress(harnesscheck.HarnesscheckError):
        report = analyse()
        assert [each for each in report.coverage.skipped if "crashed" in each.reason] == [], seed
        assert json.loads(harnesscheck.render(report, "json"))["schema"] == 1
        assert harnesscheck.render(report, "markdown")
    file.write_bytes(original)


@pytest.mark.parametrize("name", SOURCE)
def test_tables_data_and_claims(name, tree):
    root = tree(SOURCE)
    assert {claim.status for claim in harnesscheck.check(root).claims} == {"supported", "refuted"}
    for seed in range(8):
        survives(root / name, seed, lambda: harnesscheck.check(root))


@pytest.mark.parametrize("name", ["boundary.md", "runtime.md", "memory.md", "harnesscheck.yaml"])
def test_records(name, tmp_path):
    records = shutil.copytree(EXAMPLES / "records", tmp_path / "records")
    for seed in range(10):
        survives(records / name, seed, lambda: harnesscheck.verify(records))


def decided(tree, claims, files):
    return harnesscheck.check(tree({**files, "harnesscheck.yaml": claims})).claims


def test_a_claim_means_what_was_typed(tree):
    claims = """\
claims:
  - equals: {file: a.json, query: rate, value: 0.80}
  - equals: {file: a.json, query: rate, value: 0.8}
  - same_set: {left: {file: a.json, query: names}, right: [010, no, 3.10, 1:30, 7]}
"""
    data = json.dumps({"rate": 0.83, "names": ["010", "no", "3.10", "1:30", 7]})
    assert [each.status for each in decided(tree, claims, {"a.json": data})] == ["refuted", "supported", "supported"]


def test_a_pasted_line_separator_does_not_shift_the_lines_of_claims(tree):
    claims = "# pasted" + "\u2028" * 9 + "\nclaims:\n  - exists: gone.py\nroles: {held_out: [a.py]}"
    (finding,) = harnesscheck.check(tree({"a.py": "", "harnesscheck.yaml": claims})).findings
    assert finding.evidence[0].line == 3


def test_a_git_lfs_pointer_is_not_taken_for_the_data(tree):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 900\n"
    claims = f"""\
claims:
  - equals: {{file: tasks.csv, query: "length(@)", value: 40}}
  - digest: {{file: tasks.csv, sha256: {"a" * 64}}}
"""
    results = decided(tree, claims, {"tasks.csv": pointer})
    assert [(each.status, "git lfs pull" in each.reason) for each in results] == [("undetermined", True)] * 2
