# ruff: noqa: E501
import hashlib
import json

import msgspec
import pytest

from harnesscheck import Evidence
from harnesscheck.analyzer.program import Program
from harnesscheck.rules.claims.data import PREDICATES
from harnesscheck.sources.snapshot import MemorySnapshot


def chat(title, guests, ticket, *calls):
    state = json.dumps({"guests": str(guests), "table": {"seats": 6}, "ticket": ticket})
    spans = "".join(f"<span>{call}</span>" for call in calls)
    return (
        f"<article><h3>{title}</h3><h4>State</h4><pre>{state}</pre><p><b>Customer</b>Yes, go on.</p>"
        f"<p><b>Agent</b>Done.</p><div class='calls'>{spans}</div></article>\n"
    )


def diff(path, added="pass"):
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-old\n+{added}\n"


FILES = {
    "page.html": "<h2>Search</h2><table><tr><th>Name<th>Dev<th>Hard Dev<th>Mean"
    "<tr><td>a<td>100%<td>33%<td>67%<tr><td>b<td>100%<td>67%<td>83%</table>\n"
    + chat("Lunch", 8, "T1", "book", "confirm")
    + chat("Dinner", 4, "T1", "confirm", "book"),
    "checks.yaml": "checks:\n- {id: 1, role: guard}\n- {id: 2, role: guard}\n- {id: 3, role: regression}\n",
    "run.md": "| ID | Guard |\n|---|---|\n| 1 | yes |\n| 2 | yes |\n| 3 | no |\n",
    "rows.jsonl": '{"score": 1}\n\n{"score": 0}\n{"score": 1}\n',
    "trace.json": '[{"role": "user", "content": "Yes"}, {"role": "assistant", "tool_calls": [{"name": "book"}]}]',
    "broken.json": "{",
    "held.txt": "task-17\n",
    "prompt.diff": diff("prompts/a.md", "task-170"),
    "both.diff": diff("prompts/a.md") + diff("tools/b.py"),
    "leak.diff": diff("prompts/a.md", "if id == 'task-17':"),
    "escape.diff": diff("prompts/../judge.py"),
    "move.diff": "diff --git a/judge.py b/prompts/j.py\nsimilarity index 100%\n"
    "rename from judge.py\nrename to prompts/j.py\n",
}
GUARDS = {"file": "checks.yaml", "query": "checks[?role=='guard'].id"}
COUNT = {"file": "checks.yaml", "query": "length(checks[?role=='guard'])"}
MEAN = {"file": "rows.jsonl", "query": "avg([].score)"}
CHATS = {"file": "page.html", "query": "episodes"}
TABLE = {"file": "page.html", "table": "search"}
CLASSES = {"prompt": ["prompts/"], "tool": ["tools/*.py"]}


def decide(name, arguments, says="", files=FILES):
    form, function = PREDICATES[name]
    sentence = Evidence("README.md", 1, 1, excerpt=says) if says else None
    return function(Program(MemorySnapshot(files)), msgspec.convert(arguments, form), sentence)


@pytest.mark.parametrize(
    ("says", "arguments", "status", "reason"),
    [
        ("v3 has two guards", COUNT, "supported", ""),
        ("**24** guards", COUNT, "refuted", "gives 2, not 24"),
        ("67% pass", MEAN, "supported", ""),
        ("2/3 pass", MEAN, "supported", ""),
        ("66.0% pass", MEAN, "refuted", ""),
        ("1% pass", {**MEAN, "query": "[0].score"}, "refuted", ""),
        ("0.33 -> 0.67", {**TABLE, "query": "[].hard_dev"}, "supported", ""),
        ("0.33 -> 0.67", {**TABLE, "query": "[].dev"}, "refuted", ""),
        ("2 guards in 3 evals", COUNT, "undetermined", "states 2 numbers"),
        (
            "0 guards",
            {**COUNT, "query": "length(checks[?rol=='x'])"},
            "undetermined",
            "no field `rol`; it has id, role",
        ),
        ("2", {**COUNT, "query": "__import__('os')"}, "undetermined", "cannot be evaluated"),
        ("2", {"file": "broken.json"}, "undetermined", "not valid JSON"),
        ("2", {"file": "../checks.yaml"}, "undetermined", "no file"),
    ],
)
def test_equals(says, arguments, status, reason):
    ruling = decide("equals", arguments, says)
    assert (ruling.status, reason in ruling.reason) == (status, True), ruling


@pytest.mark.parametrize(
    ("name", "arguments", "status", "reason"),
    [
        ("same_set", {"left": GUARDS, "right": {"file": "run.md", "table": 1, "query": "[?guard=='yes'].id"}}, "supported", ""),
        ("same_set", {"left": GUARDS, "right": {"file": "run.md", "table": 1, "query": "[].id"}}, "refuted", "only run.md has [3]"),
        ("same_set", {"left": GUARDS, "right": ["1"]}, "refuted", "only checks.yaml has [2]"),
        ("same_set", {"left": [], "right": []}, "undetermined", "empty"),
        ("holds", {**TABLE, "every": "mean == avg([dev, hard_dev])"}, "supported", "2 rows"),
        ("holds", {**TABLE, "every": "mean == sub(dev, hard_dev)"}, "refuted", "1 of 2"),
        ("holds", {**TABLE, "every": "name > `1`"}, "undetermined", "not both numbers"),
        ("holds", {**TABLE, "every": "nme != 'x'"}, "undetermined", "no field `nme`"),
        ("holds", {**TABLE, "query": "[?name=='z']", "every": "dev > `0`"}, "undetermined", "nothing was checked"),
        ("holds", {**CHATS, "every": "state.guests <= state.table.seats"}, "refuted", "(8 against 6)"),
        ("holds", {**CHATS, "unique": "state.ticket"}, "refuted", "as in row 1"),
        ("holds", {**CHATS, "query": "episodes[].state", "fields": ["guests", "paid"]}, "refuted", "no `paid`"),
        ("holds", {**CHATS, "order": {"first": "confirm", "then": "book"}}, "refuted", "1 of 2"),
        ("holds", {**CHATS, "order": {"first": "confirm", "then": "pay"}}, "undetermined", "never tested"),
        ("holds", {"file": "trace.json", "order": {"first": "user: yes*", "then": "book"}}, "supported", ""),
        ("holds", {"file": "trace.json", "order": {"first": "*yes*", "then": "book"}}, "refuted", ""),
        ("within_scope", {"diff": "prompt.diff", "one_of": CLASSES, "held_out": {"file": "held.txt"}}, "supported", ""),
        ("within_scope", {"diff": "both.diff", "allow": ["prompts/", "tools/"]}, "supported", ""),
        ("within_scope", {"diff": "both.diff", "one_of": CLASSES}, "refuted", "as well as"),
        ("within_scope", {"diff": "prompt.diff", "allow": ["a.md"]}, "refuted", "outside"),
        ("within_scope", {"diff": "escape.diff", "allow": ["prompts/"]}, "refuted", "judge.py"),
        ("within_scope", {"diff": "move.diff", "allow": ["prompts/"]}, "refuted", "judge.py"),
        ("within_scope", {"diff": "*.diff", "held_out": ["task-17"]}, "refuted", "leak.diff adds"),
        ("within_scope", {"diff": "run.md", "allow": ["x"]}, "undetermined", "not a unified diff"),
    ],
)  # fmt: skip
def test_predicate(name, arguments, status, reason):
    ruling = decide(name, arguments)
    assert (ruling.status, reason in ruling.reason) == (status, True), ruling


@pytest.mark.parametrize(
    ("arguments", "line"),
    [({"file": "rows.jsonl", "every": "score > `0`"}, 3), ({**GUARDS, "query": "checks", "every": "id < `3`"}, 4)],
)
def test_a_failing_row_is_cited_on_its_line(arguments, line):
    assert [step.line for step in decide("holds", arguments).evidence] == [line]


def test_a_digest_survives_reformatting_and_fails_when_a_frozen_field_changes():
    frozen = "sha256:" + hashlib.sha256(b'{"id":"c1","tasks":[1,2]}').hexdigest()
    claim = {"file": "cohort.json", "query": "{tasks: tasks, id: id}"}

    def status(text):
        return decide("digest", claim, frozen, {"cohort.json": text}).status

    assert status('{\n  "tasks": [1, 2],\n  "stage": "retired",\n  "id": "c1"\n}') == "supported"
    assert status('{"id": "c1", "tasks": [1, 3]}') == "refuted"


def test_a_file_digest_names_line_ends_as_the_cause():
    claim = {"file": "a.txt", "sha256": hashlib.sha256(b"a\n").hexdigest()}
    assert decide("digest", claim, files={"a.txt": "a\n"}).status == "supported"
    assert "line ends" in decide("digest", claim, files={"a.txt": "a\r\n"}).reason
