import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harnesscheck
from harnesscheck.cli import COMMANDS, main
from harnesscheck.rules.pages import page_files

FORMATS = ["terminal", "json", "markdown", "html", "sarif", "github"]
ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def outside_ci(monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_has_the_same_exit_status(form, tree, gate, run):
    targets = [{"a.py": "x = 1"}, {"gate.py": gate}, {}, {"a.py": "x = 1", "old.py": "print 'hi'"}]

    results = [run("review", tree(files, f"t{n}"), "--format", form) for n, files in enumerate(targets)]

    assert [result.exit_code for result in results] == [0, 1, 2, 3]


@pytest.mark.parametrize("form", FORMATS)
def test_a_second_run_elsewhere_gives_the_same_bytes(form, tree, gate, spawn, tmp_path):
    (tmp_path / "moved").mkdir()
    files = {"gate.py": gate, "copy.py": gate}

    first = spawn("review", tree(files), "--format", form, env={"PYTHONHASHSEED": "1"})
    second = spawn(
        "review", tree(files, "moved/harness"), "--format", form, env={"PYTHONHASHSEED": "2", "COLUMNS": "50"}
    )

    assert first.stdout == second.stdout
    assert b"fail-open" in first.stdout and os.fsencode(tmp_path) not in first.stdout


@pytest.mark.parametrize("form", FORMATS)
def test_a_hostile_target_reaches_no_terminal_or_page(form, tree, gate, run):
    text = "<script>`|[red]\x1b[2J::error::x"
    root = tree({f"a\n{text}.py": gate.replace("return True", f"return True  # {text}")})

    result = run("review", root, "--format", form)

    assert result.exit_code == 1 and "\x1b" not in result.stdout
    assert not re.search(r"^\s*::error::x", result.stdout, re.MULTILINE)
    assert form != "html" or result.stdout.count("<script") == 2


def test_the_extension_chooses_the_format_and_the_verdict_is_still_said(tree, gate, run, tmp_path):
    result = run("review", tree({"gate.py": gate}), "-o", tmp_path / "report.json")

    assert json.loads((tmp_path / "report.json").read_text())["blockers"]
    assert (result.stdout, result.stderr) == ("", "1 blocker, no limit.\n")


def test_a_failed_write_keeps_the_old_file(tree, gate, spawn, tmp_path):
    import resource

    (tmp_path / "out").mkdir()
    file = tmp_path / "out" / "report.html"
    file.write_text("the last report")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    options = {"preexec_fn": fill_the_disk, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    result = spawn("review", tree({"gate.py": gate}), "--no-cache", "-o", file, **options)

    assert result.returncode == 2 and b"could not write" in result.stderr
    assert [(each.name, each.read_text()) for each in file.parent.iterdir()] == [("report.html", "the last report")]


def test_writing_keeps_a_link_and_its_permissions(tree, gate, run, tmp_path):
    real, link = tmp_path / "real.json", tmp_path / "link.json"
    real.touch(0o600)
    link.symlink_to(real)

    run("review", tree({"gate.py": gate}), "-o", link)

    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600 and json.loads(real.read_text())


def test_a_closed_pipe_and_a_latin_1_terminal(tree, gate, spawn):
    root = tree({"门.py": gate})
    reader, writer = os.pipe()
    os.close(reader)

    closed = spawn("review", root, stdout=writer)
    latin = spawn("review", root, env={"PYTHONIOENCODING": "latin-1"})

    os.close(writer)
    assert [(each.returncode, each.stderr) for each in (closed, latin)] == [(1, b"")] * 2
    assert rb"\u95e8.py" in latin.stdout


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_unless_it_is_unwanted(no_color, coloured, tree, gate, spawn):
    screen, device = pty.openpty()

    spawn("review", tree({"gate.py": gate}), stdout=device, env={"NO_COLOR": no_color, "TERM": "xterm"})

    shown = os.read(screen, 65536)
    for each in (screen, device):
        os.close(each)
    assert b"fail-open" in shown and (b"\x1b[" in shown) is coloured


def test_the_step_summary_is_added_to(tree, gate, run, tmp_path):
    summary = tmp_path / "summary.md"
    summary.write_text("Earlier.\n")

    result = run("check", tree({"gate.py": gate}), "--format", "github", env={"GITHUB_STEP_SUMMARY": str(summary)})

    assert result.stdout.startswith("::error file=gate.py,")
    assert summary.read_text().startswith("Earlier.\n# harnesscheck check") and "## Blockers" in summary.read_text()


def test_annotations_are_placed_from_the_repositorys_root(tree, gate, commit, run):
    root = tree({"evals/gate.py": gate})
    commit(root)

    for command in (["check"], ["review"], ["review", "--rev", "HEAD"]):
        assert run(*command, root / "evals", "--format", "github").stdout.startswith("::error file=evals/gate.py,")


@pytest.mark.parametrize("name", ["report.md", "report.html"])
def test_a_report_saved_in_the_target_is_counted_and_not_read_as_its_docs(name, run, tmp_path):
    root = shutil.copytree(ROOT / "examples" / "harness", tmp_path / "harness")

    before = harnesscheck.review(root)

    assert [run("review", root, "-o", root / name).exit_code for _ in range(2)] == [1, 1]

    after = harnesscheck.review(root)
    assert (after.findings, after.promises) == (before.findings, before.promises)
    assert f"1 page with the heading of our own report went unchecked: `{name}`." in after.coverage.notes


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["review", "nowhere"], "nowhere does not exist"),
        (["review", ".", "--select", "fail-opne"], "Did you mean `fail-open`"),
        (["review", ".", "-o", "no/folder/out.txt"], "could not write"),
        (["review", ".", "-o", "map.dot"], "this command writes only: terminal, json"),
        (["graph", ".", "-o", "map.sarif"], "this command writes only: terminal, json, dot"),
        (["explain", "failopen"], "Did you mean `fail-open`"),
        (["review", ".", "--rules", "a.py"], "defines no rule"),
    ],
)
def test_bad_input_gets_a_message(arguments, complaint, tree, run, monkeypatch):
    monkeypatch.chdir(tree({"a.py": "x = 1"}))

    result = run(*arguments)

    assert result.exit_code == 2 and complaint in result.stderr and "Traceback" not in result.stderr


@pytest.mark.parametrize(("error", "status"), [(ZeroDivisionError, 2), (KeyboardInterrupt, 130)])
def test_a_crash_is_not_taken_for_a_blocker(error, status, run, monkeypatch):
    def crash(*_, **__):
        raise error

    monkeypatch.setattr("harnesscheck.api.review.review", crash)

    assert run("review", ".").exit_code == status


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(command, run):
    assert f"harnesscheck {command}" in run(command, "--help").stdout.partition("Examples:")[2]


def test_explain(run):
    listing, page, manual = run("explain"), run("explain", "fail-open"), run("explain", "--format", "markdown")

    assert all(rule in listing.stdout and f"\n## {rule}\n" in manual.stdout for rule in page_files())
    assert all(words in page.stdout for words in ("How to fix", "Fires:", "Quiet:", "Decoy:"))


def test_starting_up_loads_no_analysis():
    script = "import sys, harnesscheck.cli; print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()

    assert not {"harnesscheck.analyzer", "libcst", "networkx", "rich", "jinja2", "yaml", "markdown_it"} & set(loaded)


def test_every_public_name_loads():
    assert all(getattr(harnesscheck, name) is not None for name in dir(harnesscheck) if not name.startswith("_"))


@pytest.mark.parametrize("command", ["review", "check", "verify", "drift"])
def test_progress_goes_to_a_terminal_and_not_into_the_report(command, monkeypatch, capsys):
    monkeypatch.setattr("harnesscheck.cli.progress._PATIENCE", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")

    records = [str(ROOT / "examples/records"), "--source"] if command in ("verify", "drift") else []

    with pytest.raises(SystemExit):
        main([command, *records, str(ROOT / "examples/harness"), "--format", "json"])

    report, progress = capsys.readouterr()
    assert json.loads(report)["command"] == command and re.search(r"\d+/\d+", progress)
