"""Runs the examples on the record rules' pages. Their files are under records/ and source/, or before/ and after/."""

import textwrap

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


def messages(report, rule):
    return [finding.message for finding in report.findings if finding.rule == rule]


SCRIPT = 'if __name__ == "__main__":\n    open("out.txt", "w").write("done")\n'
GUARD = "def scope_guard(path):\n    if path.startswith('/'):\n        return False\n    return True\n"


def test_omissions_are_grouped_by_kind_and_respect_the_boundary(tree):
    source = tree({"run.py": SCRIPT, "a.py": SCRIPT, "b.py": SCRIPT, "scope.py": GUARD, "tools/c.py": SCRIPT})
    boundary = "| Entry | Decision |\n|---|---|\n| `tools/` | Excluded: release scripts |\n"
    records = tree({"boundary.md": boundary, "runtime.md": "#### RT-RTE-1 — Run\n\n`run.py` runs.\n"}, "records")

    assert messages(harnesscheck.verify(records, source), "record-omission") == [
        "No record names the entry points `a.py`, `b.py`",
        "No record names the guard `scope.py::scope_guard`",
    ]


def test_a_cited_test_and_a_closure_are_not_omissions(tree):
    nested = "def build(paths):\n" + textwrap.indent(GUARD, "    ") + "    return filter(scope_guard, paths)\n"
    fixture = 'open("sample.json", "w")\nopen("sample.json").read()\n'
    source = tree({"tests/test_run.py": fixture, "scope.py": nested})
    records = tree({"runtime.md": "#### RT-RTE-1 — Run\n\n`tests/test_run.py` shows it.\n"}, "records")
    assert not messages(harnesscheck.verify(records, source), "record-omission")


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("Its `storage_substrate` is files.", False),
        ("Its `storage_backend` is files.", True),
        ("See `ScoreChart.png`.", False),
        ("See `LossChart.png`.", True),
        ("See [the route](runtime.md#rt-rte-run).", False),
        ("See [the route](runtime.md#rt-rte-walk).", True),
    ],
)
def test_the_formats_own_terms_pictures_and_links_by_id_are_not_faults(tree, text, is_reported):
    source = tree({"run.py": "", "figures/ScoreChart.png": ""})
    records = tree({"runtime.md": f"#### RT-RTE-run — The run\n\n{text}\n"}, "records")
    assert bool(harnesscheck.verify(records, source).findings) is is_reported


@pytest.mark.parametrize(("span", "omissions"), [("_scores.json", 0), ("_notes.json", 1)])
def test_a_stored_file_can_be_named_by_its_ending(tree, span, omissions):
    source = tree({"run.py": 'open("judge_scores.json", "w")\nopen("judge_scores.json").read()\n'})
    records = tree({"runtime.md": f"#### RT-OBJ-1 — Scores\n\n`run.py` keeps each model's `{span}`.\n"}, "records")
    assert len(messages(harnesscheck.verify(records, source), "record-omission")) == omissions


def test_nothing_is_omitted_from_a_member_that_was_not_supplied(tree):
    records = tree({"memory.md": "#### MEM-OBJ-1 — Output\n\nRT-RTE-1 writes it.\n"}, "records")

    report = harnesscheck.verify(records, tree({"run.py": SCRIPT}))

    assert not report.findings and [each.path for each in report.coverage.skipped] == ["runtime.md"]


@pytest.mark.parametrize(("part", "count"), [("`log.json`", 1), ("`suite.json` field `tasks`", 0)])
def test_one_stored_file_is_not_part_of_another(tree, part, count):
    source = tree({"run.py": 'open("suite.json", "w").write("tasks")\nopen("log.json", "w").write("")\n'})
    text = f"#### RT-OBJ-1 — Suite\n\n`suite.json`\n\n#### RT-OBJ-2 — Part\n\nPart of: RT-OBJ-1\n\n{part}\n"

    assert len(messages(harnesscheck.verify(tree({"runtime.md": text}, "records"), source), "record-anchor")) == count


@pytest.mark.parametrize(
    ("member", "text", "said"),
    [
        ("reconciliation", "Amendment: RT-OBJ-a is superseded\nby RT-OBJ-b.", None),
        ("reconciliation", "Amendment: RT-OBJ-a is superseded by RT-OBJ-a.", "never reaches a current record"),
        ("reconciliation", "Amendment: RT-OBJ-a was wrong.", "must read"),
        ("epistemic", "## Authority-route ledger\n\nRoute ID: x\nRoute function: other — replay", None),
        (
            "epistemic",
            "## Authority-route ledger\n\n| Route ID | Architectural status |\n|-|-|\n| x | built |",
            "`built`",
        ),
        ("memory", "#### On RT-OBJ-a", "exactly one link"),
        ("memory", "## Shared records\n\n#### RT-OBJ-c\nLabel: C", "has the prefix of `runtime.md`"),
    ],
)
def test_relations_and_the_ledger(tree, member, text, said):
    front = "---\ntype: t\ndescription: d\nrun-id: r\nreviewed-boundary: v1\n---\n"
    runtime = "## Shared records\n\n#### RT-OBJ-a\nLabel: A\n\n#### RT-OBJ-b\nLabel: B\n"

    found = messages(
        harnesscheck.verify(tree({"runtime.md": front + runtime, f"{member}.md": front + text})), "record-form"
    )

    assert [said in message for message in found] == ([True] if said else [])


@pytest.mark.parametrize(("remark", "count"), [("", 1), ("The call omits a required argument.", 0)])
def test_wired_code_must_be_able_to_run_unless_the_record_says_that_it_cannot(tree, remark, count):
    code = "def grade(answer, gold):\n    return answer == gold\n\n\ndef run(answer):\n    return grade(answer)\n"
    text = f"#### RT-RTE-1 — Run\n\n{remark}\n\n> return grade(answer)\n> --- `run.py`\n\n- conclusion status: wired\n"

    report = harnesscheck.verify(tree({"runtime.md": text}, "records"), tree({"run.py": code}))

    assert len(messages(report, "record-status")) == count
