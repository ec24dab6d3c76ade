"""`drift` after one kind of change at a time."""

import hashlib
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import harnesscheck
from harnesscheck.cli import main

EXAMPLES = Path(__file__).parent.parent / "examples"
GATE = """\
import json


def is_allowed(change):
    if change["path"] != "agent.py":
        return False
    return change["score"] >= 0.5


def save(change):
    with open("state/accepted.json", "w") as file:
        json.dump(change, file)


def submit(change):
    if not is_allowed(change):
        raise SystemExit("rejected")
    save(change)
"""
RUNTIME = """\
---
reviewed-boundary: PIN
---

#### RT-RTE-1 — The gate

`submit` in `gate.py` stores a change that is allowed.

> return change["score"] >= 0.5
> --- `gate.py:7-7` @ `PIN`

#### RT-OBJ-1 — The accepted change

`state/accepted.json` holds it.

> json.dump(change, file)
> --- `gate.py`
"""
LAST_LINE = '    return change["score"] >= 0.5\n'


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def statuses(report):
    return [record.status for record in report.records]


@pytest.fixture
def source(tree):
    return tree({"gate.py": GATE})


@pytest.fixture
def records(tree, source, commit):
    return tree({"runtime.md": RUNTIME.replace("PIN", commit(source))}, "records")


def change(source, files):
    for path, text in files.items():
        (source / path).unlink() if text is None else (source / path).write_text(text)


HARMLESS = {
    "nothing": ({}, ["holds", "holds"]),
    "an unrelated function": ({"gate.py": GATE + "\n\ndef version():\n    return 2\n"}, ["holds", "holds"]),
    "shifted lines": ({"gate.py": "# The gate.\n" + GATE}, ["moved", "holds"]),
    "reformatting": (
        {"gate.py": GATE.replace(LAST_LINE, "    return (\n        change['score']\n        >= 0.5\n    )\n")},
        ["moved", "holds"],
    ),
    "a renamed file": ({"gate.py": None, "admission.py": GATE}, ["moved", "moved"]),
    "a renamed variable": ({"gate.py": GATE.replace("file", "stream")}, ["holds", "moved"]),
    "a renamed function": ({"gate.py": GATE.replace("submit", "hand_in").replace("save", "keep")}, ["moved", "holds"]),
    "a second copy": (
        {"gate.py": GATE + "\n\ndef show(change, file):\n    json.dump(change, file)\n"},
        ["holds", "moved"],
    ),
    "a guarded caller": ({"cli.py": "from gate import submit\n\nsubmit({})\n"}, ["holds", "holds"]),
}


@pytest.mark.parametrize(("files", "expected"), HARMLESS.values(), ids=HARMLESS)
def test_a_harmless_change_does_not_fail_and_update_repairs_it(records, source, commit, files, expected):
    change(source, files)
    commit(source)

    report = harnesscheck.drift(records, source)
    updated = run("drift", records, "--source", source, "--update")

    assert (report.findings, statuses(report)) == ((), expected)
    assert updated.exit_code == 0 and ("+++ b/runtime.md" in updated.stdout) == ("moved" in expected)
    assert statuses(harnesscheck.drift(records, source)) == ["holds", "holds"]
    assert not harnesscheck.verify(records, source).blockers


BREAKING = {
    "an edited quotation": ({"gate.py": GATE.replace("0.5", "0.1")}, "does not occur"),
    "another argument": ({"gate.py": GATE.replace("(change, file)", "(change, file, default=str)")}, "does not occur"),
    "a comment": ({"gate.py": GATE.replace(LAST_LINE, f"    return True  #{LAST_LINE}")}, "only in a comment"),
    "a string": ({"gate.py": GATE.replace(LAST_LINE, f"    return bool('{LAST_LINE.strip()}')\n")}, "only in a string"),
    "dead code": ({"gate.py": GATE.replace(LAST_LINE, f"    return True\n{LAST_LINE}")}, "cannot reach"),
    "a copy in a test": (
        {"gate.py": GATE.replace("0.5", "0.1"), "test_gate.py": GATE[: GATE.index("def save")]},
        "not occur",
    ),
    "a deleted file": ({"gate.py": None}, "not a file"),
    "a new writer": ({"fix.py": 'open("state/accepted.json", "w").write("{}")\n'}, "new writer, `fix.py"),
    "a way round": ({"force.py": "from gate import save\n\nsave({})\n"}, "new way round `gate.py::is_allowed`"),
    "a dropped guard": ({"gate.py": GATE.replace("not is_allowed(change)", "not change")}, "new way round"),
}


@pytest.mark.parametrize(("files", "said"), BREAKING.values(), ids=BREAKING)
def test_a_breaking_change_fails_and_update_leaves_it(records, source, files, said):
    change(source, files)
    before = (records / "runtime.md").read_bytes()

    report = harnesscheck.drift(records, source)

    assert any(said in blocker.message for blocker in report.blockers), report.findings
    assert "broken" in statuses(report)
    assert run("drift", records, "--source", source, "--update").exit_code == 1
    assert (records / "runtime.md").read_bytes() == before


def test_a_change_around_a_quotation_needs_another_look_and_names_its_commit(records, source, commit):
    change(source, {"gate.py": GATE.replace('!= "agent.py"', '== "gate.py"')})
    responsible = commit(source)
    change(source, {"gate.py": (source / "gate.py").read_text() + "# The end.\n"})
    commit(source)

    report = harnesscheck.drift(records, source)

    (limit,) = report.findings
    assert statuses(report) == ["changed", "holds"] and report.exit_status() == 0
    assert responsible[:8] in limit.message and limit.evidence[0].line == 5
    assert run("drift", records, "--source", source, "--repin").exit_code == 0
    assert harnesscheck.drift(records, source).findings == ()


def test_the_pin_cannot_move_to_uncommitted_work(records, source):
    change(source, {"gate.py": "\n" + GATE})

    result = run("drift", records, "--source", source, "--repin")

    assert result.exit_code == 2 and "Commit them first" in result.stderr


def test_update_keeps_line_ends_and_the_manifest(records, source, commit):
    member = records / "runtime.md"
    member.write_bytes(member.read_bytes().replace(b"\n", b"\r\n"))
    digest = hashlib.sha256(member.read_bytes()).hexdigest()
    (records / "ARTIFACT.yaml").write_text(f"members:\n  runtime.md:\n    sha256: {digest}\n")
    change(source, {"gate.py": "\n" + GATE})
    later = commit(source)

    run("drift", records, "--source", source, "--update")

    expected = RUNTIME.replace("PIN", later).replace("7-7", "8-8").replace("\n", "\r\n")
    assert member.read_bytes() == expected.encode()
    assert not harnesscheck.verify(records, source).blockers


def test_links_in_plain_markdown_follow_renames(tree, commit):
    files = {"hooks/start.sh": "echo start\n", "gone.ts": "let a = 1;\n", "main.go": "package main\nfunc main() {}\n"}
    source = tree(files)
    address = f"https://github.com/someone/project/blob/{commit(source)}"
    review = tree(
        {"review.md": f"[a]({address}/hooks/start.sh), {address}/gone.ts, [c]({address}/main.go#L2)\n"}, "docs"
    )
    change(source, {"gone.ts": None, "main.go": "// Main.\n" + files["main.go"]})
    (source / "hooks").rename(source / "plugin")
    later = commit(source)

    report = harnesscheck.drift(review / "review.md", source)
    run("drift", review / "review.md", "--source", source, "--update")

    found = {quote.path: (quote.status, quote.now) for quote in report.quotes}
    assert found == {
        "hooks/start.sh": ("moved", "plugin/start.sh"),
        "gone.ts": ("missing", ""),
        "main.go": ("moved", "main.go:3"),
    }
    text = (review / "review.md").read_text()
    assert f"{later}/plugin/start.sh)" in text and f"{later}/main.go#L3)" in text and f"{address}/gone.ts" in text


def test_a_recorded_guard_that_starts_to_fail_open_is_broken(records, source):
    opened = f"    try:\n    {LAST_LINE}    except Exception:\n        return True\n"
    change(source, {"gate.py": GATE.replace(LAST_LINE, opened)})

    (blocker,) = harnesscheck.drift(records, source).blockers

    assert "A new `fail-open` fault" in blocker.message and "RT-RTE-1" in blocker.records


def test_an_absence_is_searched_for_again(tree, source, commit):
    text = "#### RT-ABS-1 — No retry\n\nA search of `gate.py` for `retry|again` found no matches.\n"
    start = commit(source)
    change(source, {"gate.py": GATE + "\n\ndef retry(change):\n    submit(change)\n"})

    (blocker,) = harnesscheck.drift(tree({"runtime.md": text}, "absent"), source, rev=start).blockers

    assert "has new matches" in blocker.message


def test_a_directory_with_no_history_is_checked_by_its_quotations(tmp_path):
    source = shutil.copytree(EXAMPLES / "harness", tmp_path / "harness")
    change(source, {"ledger.py": (source / "ledger.py").read_text().replace('"a"', '"w"')})

    report = harnesscheck.drift(EXAMPLES / "records", source)

    assert [blocker.records for blocker in report.blockers] == [("RT-RTE-ledger",)]
    assert any("No commit has the pinned content" in note for note in report.coverage.notes)
