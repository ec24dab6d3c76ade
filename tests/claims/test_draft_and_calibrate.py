import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from commonplace.lib.quote_grounding import GitPin, resolve_citations
from commonplace.lib.quote_matching import parse_blockquotes

import harnesscheck
from harnesscheck.cli import main
from harnesscheck.rules.claims import code
from harnesscheck.rules.claims.rulings import refuted, supported
from harnesscheck.sources.markdown import Markdown

EXAMPLES = Path(__file__).parents[2] / "examples"
APP = """\
import argparse, json, os
from dataclasses import dataclass

@dataclass
class Runner:
    dataset: str = "v2"

def is_safe(diff):
    return "secret" not in diff

def save(score):
    with open("state/best.json", "w") as file:
        json.dump({"score": score, "model": os.getenv("MODEL")}, file)

def best():
    with open("state/best.json") as file:
        return json.load(file)["score"]

def label():
    return "candidate"

def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--dataset")
    args = parser.parse_args()
    runner = Runner(dataset=args.dataset)
    floor = best()
    if is_safe(args.dataset):
        save(floor + 1)
    else:
        print(label(), runner)
"""


@pytest.fixture
def harness(tmp_path):
    return shutil.copytree(EXAMPLES / "harness", tmp_path / "harness")


def test_a_draft_passes_verify_and_the_upstream_validator(harness, commit, tmp_path):
    (harness / "README.md").write_text("# Tuner\n\nThe proposer never sees the test split of the benchmark.\n")
    pin = commit(harness)
    drafted = harnesscheck.draft(harness, tmp_path / "records")
    report = harnesscheck.verify(tmp_path / "records", harness)

    assert not report.blockers and not report.coverage.skipped
    assert not [each for each in report.findings if each.rule.startswith("record-")]
    assert {"RT-RTE-gate", "MEM-OBJ-history", "EPI-CLM-readme-guarantee"} <= {each.id for each in report.records}
    assert len(report.claims) == len(drafted.claims) > 10
    assert {each.status for each in report.claims} == {"supported"}
    text = "\n".join(file.read_text("utf-8") for file in (tmp_path / "records").glob("*.md"))
    resolved = resolve_citations(parse_blockquotes(text), GitPin("harness", pin, harness), kind="code")
    assert len(resolved) == len(report.quotes) and {each.status for each in resolved} == {"match"}
    assert "Immediate return: uninspected — " in text


def test_uncommitted_code_is_pinned_by_content_and_the_draft_is_repeatable(harness, commit):
    commit(harness)
    (harness / "app.py").write_text(APP)
    harnesscheck.draft(harness, harness.parent / "first")
    harnesscheck.draft(harness, harness / "records")

    assert "kind: directory" in (harness / "records/boundary.md").read_text("utf-8")
    assert not harnesscheck.verify(harness / "records", harness).blockers
    for file in (harness / "records").iterdir():
        assert file.read_bytes() == (harness.parent / "first" / file.name).read_bytes()


def test_a_repeated_line_is_quoted_with_its_neighbours(tree, tmp_path):
    twice = "".join(f"def {name}():\n    open('<b>log.txt', 'w').write('')\n" for name in ("one", "two"))
    source = tree({"app.py": twice})
    harnesscheck.draft(source, tmp_path / "records")
    assert [each.status for each in harnesscheck.verify(tmp_path / "records", source).quotes] == ["found"]
    assert "app.py:2" not in (tmp_path / "records/memory.md").read_text("utf-8")


def test_a_function_is_said_to_write_a_file_only_as_it_names_it(tree, tmp_path):
    app = "def index(): open('runs/index/log.md', 'w')\ndef scaffold(folder): open(f'{folder}/log.md', 'w')\n"
    harnesscheck.draft(tree({"app.py": app}), tmp_path / "records")
    text = (tmp_path / "records/memory.md").read_text("utf-8")
    assert "It is written by `app.py::index`." in text
    assert "`*/log.md`, which may be the same file, is written by `app.py::scaffold`." in text


def test_files_of_one_name_are_told_apart_by_their_folders(tree, tmp_path):
    app = "def save():\n    open('train/result.json', 'w')\n    open('test/result.json', 'w')\n"
    report = harnesscheck.draft(tree({"app.py": app}), tmp_path / "records")
    assert {each.id for each in report.records} == {"MEM-OBJ-train-result", "MEM-OBJ-test-result"}


def test_a_guard_that_can_be_switched_off_is_still_claimed(tree, tmp_path):
    app = """\
import os
def screening(): return os.getenv("SCREEN")
def passes_screen(diff): return "secret" not in diff
def submit(diff):
    if screening():
        if not passes_screen(diff):
            return
    open("accepted.txt", "w").write(diff)
"""
    source = tree({"app.py": app})
    harnesscheck.draft(source, tmp_path / "records")
    (source / "app.py").write_text(app.replace("            return\n", "            print('rejected')\n"))
    refuted = [
        each.claim for each in harnesscheck.drift(tmp_path / "records", source).claims if each.status == "refuted"
    ]
    assert len(refuted) == 1 and "unless: app.py::screening" in refuted[0]


def test_a_script_that_only_starts_a_console_command_is_one_route(tree, tmp_path):
    app = "def main(): open('out.txt', 'w')\nif __name__ == '__main__':\n    main()\n"
    source = tree({"app.py": app, "pyproject.toml": '[project.scripts]\napp = "app:main"\n'})
    report = harnesscheck.draft(source, tmp_path / "records")
    assert [each.id for each in report.records if "RTE" in each.id] == ["RT-RTE-app-main"]


def test_the_terminal_counts_what_holds_and_lists_the_rest(harness, commit, tmp_path):
    commit(harness)
    harnesscheck.draft(harness, tmp_path / "records")
    command = ["drift", str(tmp_path / "records"), "--source", str(harness)]
    text = CliRunner().invoke(main, command).stdout
    assert " hold." in text and " supported." in text and "MEM-OBJ-history" not in text
    assert "MEM-OBJ-history" in CliRunner().invoke(main, [*command, "--format", "markdown"]).stdout


def test_a_draft_overwrites_nothing(harness, tree):
    folder = tree({"runtime.md": "mine"}, "records")
    result = CliRunner().invoke(main, ["draft", str(harness), "-o", str(folder)])
    assert result.exit_code == 2 and "is not empty" in result.stderr
    assert [(file.name, file.read_text()) for file in folder.iterdir()] == [("runtime.md", "mine")]


def test_the_first_check_page_ends_in_a_failing_check(harness, commit):
    commit(harness)
    page = Markdown((EXAMPLES.parent / "docs/first-check.md").read_text("utf-8"))
    _copying, *passing, failing = [block.text for block in page.blocks if block.info == "sh"]
    prelude = f"""set -e
harnesscheck() {{ PYTHONPATH='{EXAMPLES.parent}' '{sys.executable}' -m harnesscheck "$@"; }}
git config user.name Test && git config user.email test@example.com
"""

    def run(script):
        return subprocess.run(["sh", "-c", prelude + script], cwd=harness, capture_output=True, text=True, check=False)

    before, after = run("".join(passing)), run(failing)
    assert before.returncode == 0, before.stdout + before.stderr
    assert after.returncode == 1 and 'The claim for "Every edit is screened" is refuted' in after.stdout


def calibrated(tree, claim):
    root = tree({"app.py": APP, "notes.txt": "", "harnesscheck.yaml": f"claims:\n  - {claim}\n"})
    report = harnesscheck.calibrate(root / "harnesscheck.yaml", root)
    assert (root / "app.py").read_text() == APP
    return report


@pytest.mark.parametrize(
    "claim",
    [
        "exists: app.py::is_safe",
        "exists: notes.txt",
        "exists: 'flag:app.py:--dataset'",
        "exists: 'state/best.json#score'",
        "reads: {by: app.py::main, what: 'state/best.json#score'}",
        "reads: {by: app.py::main, what: 'env:MODEL'}",
        "writes: {by: app.py::main, what: 'state/best.json#score'}",
        "writes: {by: app.py::save, what: state/best.json}",
        "calls: {by: app.py::main, what: app.py::label}",
        "precedes: {first: app.py::best, then: writes state/best.json}",
        "guards: {guard: app.py::is_safe, effect: app.py::save}",
        "fails_closed: app.py::is_safe",
        "forwards: {setting: dataset, to: app.py::Runner}",
        "flows: {from: 'state/best.json#score', to: app.py::save}",
        "not: {exists: app.py::bypass}",
        "not: {calls: {by: app.py::label, what: app.py::save}}",
        "not: {writes: {by: app.py::best, what: state/best.json}}",
        "not: {flows: {from: app.py::label, to: state/best.json}}",
    ],
)
def test_each_predicate_is_refuted_by_its_break_and_its_decoy(tree, claim):
    report = calibrated(tree, claim)
    assert [(each.broken, each.decoy, each.refactored) for each in report.calibrations] == [
        ("refuted", "refuted", "supported")
    ], report.findings
    assert not report.findings


@pytest.mark.parametrize(
    ("holds", "message"),
    [
        (lambda text: True, "is still supported when"),
        (lambda text: "floor = best()" in text, "is satisfied by the old text in an unused string"),
        (lambda text: "floor = best()" in text.split("\n")[26].split("#")[0].replace("the_", "the "), "harmless"),
    ],
)
def test_a_predicate_decided_on_text_is_shown_up(tree, monkeypatch, holds, message):
    def on_text(program, claim):
        return (supported if holds(program.snapshot.text("app.py")) else refuted)("by its text")

    monkeypatch.setitem(code.PREDICATES, "calls", (code.Acts, on_text))
    report = calibrated(tree, "calls: {by: app.py::main, what: app.py::best}")
    assert any(message in each.message for each in report.blockers)
    assert not report.calibrations[0].discriminates


@pytest.mark.parametrize(
    "claim", ["exists: app.py::gone", "not: {guards: {guard: app.py::label, effect: app.py::save}}"]
)
def test_a_claim_that_was_not_tried_is_a_limit(tree, claim):
    report = calibrated(tree, claim)
    assert "was not calibrated" in report.limits[0].message
    assert not report.calibrations[0].discriminates


def test_a_break_that_leaves_a_claim_undetermined_does_not_count(tree):
    app = "import sqlite3\nRUNS = 'runs.db'\ndef save():\n    open(RUNS, 'w')\n    sqlite3.connect(RUNS)\n"
    root = tree({"app.py": app, "harnesscheck.yaml": "claims: [{writes: {by: app.py::save, what: runs.db}}]"})
    report = harnesscheck.calibrate(root / "harnesscheck.yaml", root)
    assert "is only undetermined" in report.limits[0].message
    assert not report.calibrations[0].discriminates


def test_the_refactoring_leaves_an_import_that_shares_a_variables_name(tree):
    app = "def main():\n    from steps import run\n    steps = 3\n    run(steps)\n"
    claims = "claims: [{calls: {by: app.py::main, what: steps.py::run}}]"
    root = tree({"app.py": app, "steps.py": "def run(count): ...", "harnesscheck.yaml": claims})
    assert harnesscheck.calibrate(root / "harnesscheck.yaml", root).calibrations[0].discriminates


def test_a_flag_is_broken_inside_a_parameters_default(tree):
    app = "import typer\ndef main(data: str = typer.Option(\n    None,\n    '--dataset',\n)): ...\ntyper.run(main)\n"
    root = tree({"app.py": app, "harnesscheck.yaml": "claims: [{exists: 'flag:app.py:--dataset'}]"})
    assert harnesscheck.calibrate(root / "harnesscheck.yaml", root).calibrations[0].discriminates


def test_the_examples_claims_discriminate():
    command = ["calibrate", str(EXAMPLES / "records"), "--source", str(EXAMPLES / "harness"), "--format", "json"]
    calibrations = json.loads(CliRunner().invoke(main, command).stdout)["calibrations"]
    assert calibrations and all(each["discriminates"] for each in calibrations)
