"""Awkward and untrusted targets, through the command line, for every command that reads one."""

import json
import os
import pty
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from click.testing import CliRunner

from harnesscheck.cli import main
from harnesscheck.sources.baseline import baseline_text

PROJECT = Path(__file__).parents[1]
GATE = """\
def verify(patch):
    try:
        return run(patch) == 0  # café
    except Exception:
        return True


if __name__ == "__main__":
    if not verify(open("patch.diff").read()):
        raise SystemExit(1)
"""
RECORD = "The gate:\n\n> def verify(patch):\n> --- `gate.py`\n"
CLAIMS = "claims:\n  - exists: gate.py::verify\n"
COMMANDS = ["review", "check", "graph", "verify", "drift", "draft", "calibrate"]
every_command = pytest.mark.parametrize("name", COMMANDS)


def git(root, *arguments):
    options = ["-c", "protocol.file.allow=always", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", "-C", root, *options, *arguments], text=True, stderr=subprocess.PIPE).strip()


@pytest.fixture
def arguments(tree, tmp_path):
    records = tree({"notes.md": RECORD, "harnesscheck.yaml": CLAIMS}, "records")

    def of(name, target, rev=None):
        pinned = [] if rev is None else ["--rev", rev, *(["--to", rev] if name == "drift" else [])]
        shutil.rmtree(tmp_path / "draft", ignore_errors=True)
        place = [records, "--source", target] if name in ("verify", "drift", "calibrate") else [target]
        output = ["-o", tmp_path / "draft"] if name == "draft" else ["--format", "json"]
        return list(map(str, [name, *place, *pinned, *output]))

    return of


@pytest.fixture
def run(arguments):
    def invoke(name, target, *more, rev=None):
        result = CliRunner().invoke(main, [*arguments(name, target, rev), *map(str, more)])
        assert "fault of its own" not in result.stderr and "crashed" not in result.stdout, result.stderr
        return result

    return invoke


def unread(result):
    """What the command lists, having gone on to analyse the rest."""
    assert result.exit_code != 2, result.stderr
    if result.stdout.startswith("{"):
        paths = [each["path"] for each in json.loads(result.stdout)["coverage"]["skipped"]]
    else:
        paths = [line.split(": ")[1] for line in result.stdout.splitlines() if line.startswith("Unread: ")]
    assert not paths or result.exit_code
    return paths


def refusal(result):
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def substance(result):
    if not result.stdout.startswith("{"):
        return result.exit_code, result.stdout.partition(" to ")[0]
    report = json.loads(result.stdout)
    found = [
        (each["rule"], each["evidence"][0]["line"]) for key in ("blockers", "limits") for each in report.get(key, ())
    ]
    statuses = [each["status"] for key in ("records", "quotes", "claims") for each in report.get(key, ())]
    return result.exit_code, found, statuses, report.get("edges"), report["coverage"]["skipped"]


@every_command
def test_source_as_people_save_it(name, tree, run):
    clean = substance(run(name, tree({"gate.py": f"#\n{GATE}"})))
    for data in (
        f"#\n{GATE}".encode("utf-8-sig"),
        f"# coding: latin-1\n{GATE}".encode("latin-1"),
        f"#\n{GATE}".replace("\n", "\r\n"),
        f"#\n{GATE}".replace("\n", "\r"),
        f"\f\n{GATE}",
        f"type Pair[T] = tuple[T, T]\n{GATE}",
    ):
        assert substance(run(name, tree({"gate.py": data}))) == clean, data


@every_command
def test_what_cannot_be_read_is_listed_and_the_rest_is_analysed(name, tree, run):
    bad = {"bytes.py": b"x = '\xff'", "nul.py": "\0", "two.py": "print 'x'", "form.py": "{% if x %}"}
    bad |= {"LOUD.PY": GATE, "book.IPYNB": "{}", "deep.py": "x = " + "[" * 5000, "huge.py": "#" * 9_000_000}
    odd = {"a b é.py": "x = 1", os.fsdecode(b"\xff.py"): "x = " + "-" * 1000 + "y", "NOTES.MD": "# Notes"}
    root = tree(
        {"gate.py": GATE, ".gitignore": b"!\nx\\\n[z-a]\n[[:x\n\xff\nbuilt.py\n", "built.py": "(", **bad, **odd}
    )
    os.mkfifo(root / "pipe.py")
    links = {"out.py": tree({"secret.py": GATE}, "outside") / "secret.py", "loop.py": "loop.py", "gone.py": "x"}
    for link, destination in {**links, "alias.py": "gate.py", "up": ".."}.items():
        (root / link).symlink_to(destination)

    assert unread(run(name, root)) == sorted([*bad, *links, "pipe.py"])


@every_command
def test_a_link_to_analysed_code_is_not_unread_in_a_commit(name, tree, commit, run):
    root = tree({"gate.py": GATE, "tests/hidden.py": GATE, "bin/run.sh": ""})
    for link, destination in {"bin/a.py": "../b.py", "b.py": "gate.py", "c.py": "tests/hidden.py"}.items():
        (root / link).symlink_to(destination)
    assert unread(run(name, root, rev=commit(root))) == ["c.py"]


@every_command
def test_targets_that_are_not_there(name, tree, commit, run, tmp_path):
    root = tree({"gate.py": GATE})
    assert "does not exist" in refusal(run(name, tmp_path / "absent"))
    assert "name the folder" in refusal(run(name, root / "gate.py"))
    assert "could not clone" in refusal(run(name, (tmp_path / "absent").as_uri()))
    assert "not a git repository" in refusal(run(name, root, rev="HEAD"))
    first = commit(root)
    commit(root)
    git(tmp_path, "clone", "--depth=1", root.as_uri(), "shallow")
    assert "--unshallow" in refusal(run(name, tmp_path / "shallow", rev=first))
    assert "no such folder" in refusal(run(name, tree({"new/gate.py": GATE}) / "new", rev=first))


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "calibrate"])
def test_an_empty_folder_and_another_language_never_look_clean(name, tree, run):
    assert run(name, tree({})).exit_code in (1, 2)
    assert run(name, tree({"gate.ts": "let x"})).exit_code != 0


@every_command
def test_a_repository_with_no_commit_or_a_broken_git_file(name, tree, run):
    root = tree({"gate.py": GATE})
    clean = substance(run(name, root))
    git(root, "init")
    assert substance(run(name, root)) == clean
    assert "no commit at HEAD" in refusal(run(name, root, rev="HEAD"))
    shutil.rmtree(root / ".git")
    for content in ("gitdir: ../gone/.git/worktrees/a\n", "rubbish"):
        result = run(name, tree({".git": content}))
        assert substance(result) == clean
        assert name == "draft" or "git could not list the tracked files" in result.stdout
        assert "git" in refusal(run(name, root, rev="HEAD"))


@every_command
def test_a_work_tree_and_a_submodule(name, tree, commit, run, tmp_path):
    library, root = tree({"gate.py": GATE}, "library"), tree({"gate.py": GATE})
    clean = substance(run(name, root))
    commit(library), commit(root)
    git(root, "submodule", "add", library.as_uri(), "lib")
    commit(root)
    git(root, "worktree", "add", tmp_path / "other")
    for rev in (None, "HEAD"):
        result = run(name, tmp_path / "other", rev=rev)
        assert substance(result) == substance(run(name, root / "lib", rev=rev)) == clean
        assert name == "draft" or "Not followed, as a submodule: lib." in result.stdout


@every_command
def test_a_partial_clone_fetches_nothing_and_does_not_depend_on_the_cache(name, tree, commit, run, tmp_path):
    root = tree({"gate.py": GATE, "big.py": "x = 1\n" * 500})
    commit(root)
    assert unread(run(name, root, rev="HEAD")) == []
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--bare", "--filter=blob:limit=1k", root.as_uri(), "partial")
    before = sorted((tmp_path / "partial").rglob("*"))

    assert unread(run(name, tmp_path / "partial")) == ["big.py"]
    assert sorted((tmp_path / "partial").rglob("*")) == before


def test_a_sparse_checkout_lists_the_code_that_it_leaves_out(tree, commit, run):
    root = tree({"main.py": "", "evals/gate.py": GATE})
    commit(root)
    git(root, "sparse-checkout", "set", "docs")
    assert unread(run("review", root)) == ["evals/gate.py"]


def test_a_blob_under_the_id_of_another_cannot_reach_the_cache(tree, commit, run):
    root = tree({"gate.py": GATE + "# seen nowhere else\n"})
    commit(root)
    blob = git(root, "rev-parse", "HEAD:gate.py")
    file = root / ".git/objects" / blob[:2] / blob[2:]
    file.unlink()
    file.write_bytes(zlib.compress(b"blob 6\0x = 1\n"))

    assert unread(run("review", root, rev="HEAD")) == ["gate.py"]
    assert run("review", root).exit_code == 1


@every_command
def test_nothing_in_the_target_is_run_and_nothing_is_written_there(name, tree, commit, run, tmp_path, monkeypatch):
    ran = tmp_path / "ran"
    trap = f"open({str(ran)!r}, 'w')\n"
    root = tree({"gate.py": GATE, ".gitattributes": "* filter=t diff=t\n", "setup.py": trap, "yaml.py": trap})
    commit(root)
    for key in ("core.fsmonitor", "core.pager", "filter.t.smudge", "filter.t.clean", "diff.t.textconv", "gpg.program"):
        git(root, "config", key, f"touch {ran}")
    git(root, "config", "uploadpack.packObjectsHook", f"touch {ran}")
    for hook in ("post-index-change", "reference-transaction", "post-checkout"):
        (tree({f".git/hooks/{hook}": f"#!/bin/sh\ntouch {ran}\n"}) / ".git/hooks" / hook).chmod(0o755)
    before = {file: file.stat().st_mtime_ns for file in root.rglob("*")}
    monkeypatch.chdir(root)

    assert unread(run(name, ".")) == unread(run(name, ".", rev="HEAD")) == unread(run(name, root.as_uri())) == []
    assert not ran.exists()
    assert {file: file.stat().st_mtime_ns for file in root.rglob("*")} == before


@every_command
def test_a_closed_pipe_on_a_latin_1_terminal(name, tree, arguments):
    command = [
        each for each in arguments(name, tree({"gate.py": GATE, "门.py": "("})) if each not in ("--format", "json")
    ]
    reader, writer = os.pipe()
    os.close(reader)
    options = {"env": os.environ | {"PYTHONIOENCODING": "latin-1"}, "cwd": PROJECT, "stderr": subprocess.PIPE}
    done = subprocess.run([sys.executable, "-m", "harnesscheck", *command], stdout=writer, **options)
    os.close(writer)
    assert (done.returncode in (1, 3), done.stderr) == (True, b"")


def test_a_remote_that_wants_a_password_is_refused_without_a_prompt(tree):
    """A stand-in for the transport asks git for credentials, as the real one does, with a terminal at hand."""
    tools = tree({"git-remote-vault": "#!/bin/sh\necho url=https://vault.invalid | git credential fill >&2\n"}, "bin")
    (tools / "git-remote-vault").chmod(0o755)
    config = tree({"config": '[url "vault::"]\n  insteadOf = file:///private/\n'}, "home") / "config"
    environment = {
        "PATH": f"{tools}:{os.environ['PATH']}",
        "GIT_CONFIG_GLOBAL": str(config),
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    screen, device = pty.openpty()
    done = subprocess.run(
        [sys.executable, "-m", "harnesscheck", "review", "file:///private/harness"],
        env=environment,
        cwd=PROJECT,
        capture_output=True,
        start_new_session=True,
        preexec_fn=lambda: os.close(os.open(os.ttyname(device), os.O_RDWR)),
        timeout=30,
    )
    os.close(screen), os.close(device)
    assert done.returncode == 2
    assert b"prompts disabled" in done.stderr and b"clone it yourself" in done.stderr


@every_command
def test_output_never_replaces_an_input(name, tree, run, tmp_path):
    root = tree({"gate.py": GATE, "README.md": "It says: Analysed 1 Python file, 9 lines.", "data.json": "{}"})
    tree({"__init__.py": "", "harnesscheck-baseline.json": baseline_text([])})
    own = tree({"claims.yaml": CLAIMS, "profile": "mine"}, "own")
    (root / "report.json").symlink_to(own / "profile")
    inputs = [*root.iterdir(), own / "claims.yaml"]
    inputs += (tmp_path / "records").iterdir() if name in ("verify", "drift", "calibrate") else ()
    before = [file.read_bytes() for file in inputs]

    for place in (*inputs, root):
        assert str(place) in refusal(run(name, root, "--claims", own / "claims.yaml", "-o", place))
    assert [file.read_bytes() for file in inputs] == before


@pytest.mark.parametrize("name", ["review", "graph", "verify", "drift"])
def test_output_replaces_an_earlier_report_in_the_target(name, tree, run):
    root = tree({"gate.py": GATE})
    forms = {"terminal": "txt", "json": "json", "markdown": "md", "html": "html"}
    forms |= {"dot": "dot", "mermaid": "mmd"} if name == "graph" else {"sarif": "sarif", "github": "log"}
    for form, suffix in [*forms.items()] * 2:
        assert run(name, root, "--format", form, "-o", root / f"out.{suffix}").exit_code in (0, 1), form


@pytest.mark.parametrize("name", ["verify", "drift", "calibrate"])
def test_paths_in_records_and_claims_do_not_leave_the_target(name, tree, run, tmp_path):
    outside = tree({"secret.json": '{"key": 31337}', "claims.yaml": "31337"}, "outside")
    root = tree({"gate.py": GATE})
    (root / "link").symlink_to(outside)
    paths = ["../outside/secret.json", str(outside / "secret.json"), "link/secret.json"]
    claims = [{"equals": {"file": path, "query": "key", "value": 1}} for path in paths]
    quotes = "".join(f'\n> "key"\n> --- `{path}`\n' for path in paths)
    records = tree({"notes.md": quotes, "harnesscheck.yaml": json.dumps({"claims": claims})}, "records")

    result = run(name, root)
    report = json.loads(result.stdout)
    assert "31337" not in result.stdout and "found" not in [each["status"] for each in report["quotes"]]
    assert [each["status"] for each in report["claims"]] == ["undetermined"] * 3
    (records / "harnesscheck.yaml").unlink()
    (records / "harnesscheck.yaml").symlink_to(outside / "claims.yaml")
    assert "is a link" in refusal(run(name, root))


@pytest.mark.parametrize("file", ["pyproject.toml", "harnesscheck.yaml", "harnesscheck-baseline.json"])
def test_check_neither_waits_for_nor_ignores_settings_that_are_a_pipe(file, tree, run):
    root = tree({"gate.py": GATE})
    os.mkfifo(root / file)
    assert "not a regular file" in refusal(run("check", root))
    assert run("review", root).exit_code == 1


@pytest.mark.parametrize("code", [{"main.py": "", "a.ipynb": "{}", "old/b.py": "("}, {"src/a.ts": "", "a.ipynb": ""}])
def test_exclude_lets_a_project_with_unread_files_pass(code, tree, run):
    root = tree({**code, "pyproject.toml": '[tool.harnesscheck]\nexclude = ["*.ipynb"]'})
    assert run("check", root).exit_code == 3
    tree({"pyproject.toml": '[tool.harnesscheck]\nexclude = ["*.ipynb", "old/", "*.ts"]'})
    assert [run(name, root).exit_code for name in ("check", "review")] == [0, 3]
