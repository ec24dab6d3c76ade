"""Findings depend on the source alone, and one failure does not cost the rest."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import harnesscheck
from harnesscheck.analyzer.lower import scopes
from harnesscheck.rules.pages import page_files, read_page
from harnesscheck.rules.registry import built_in, rule

PROJECT = Path(__file__).parents[1]


@pytest.fixture
def faulty(tree):
    """Every example of every rule, each in a folder of its own."""
    examples = [(name, example) for name in built_in() for example in read_page(page_files()[name]).examples]
    return {f"{name}-{n}/{path}": text for n, (name, each) in enumerate(examples) for path, text in each.files.items()}


def start(root, *options, **environment):
    command = [sys.executable, "-m", "harnesscheck", "review", str(root), "--format", "json", *options]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | environment,
        cwd=PROJECT,
        start_new_session=True,
        # Tests started as a background job would pass on an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_output_does_not_depend_on_cache_workers_file_order_or_hash_seed(tree, faulty, tmp_path):
    faulty["long.py"] = "\n" * 20_000  # enough lines for the rules to be shared between processes
    (tmp_path / "reversed").mkdir()
    root, backwards = tree(faulty), tree(dict(reversed(faulty.items())), "reversed/harness")
    cache = str(tmp_path / "cache")
    at_once = [start(root, HARNESSCHECK_CACHE=cache, PYTHONHASHSEED=seed, HARNESSCHECK_WORKERS=seed) for seed in "13"]
    outputs = [run.communicate()[0] for run in at_once]
    outputs.append(start(root, HARNESSCHECK_CACHE=cache, PYTHONHASHSEED="5").communicate()[0])
    outputs.append(start(backwards, "--no-cache", PYTHONHASHSEED="7").communicate()[0])

    assert len(set(outputs)) == 1
    assert outputs[0].count(b'"rule"') > 20
    assert b"crashed" not in outputs[0]


def corrupt_rows(file):
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE lowered SET data = substr(data, 1, 20)")


def make_unwritable(file):
    file.unlink()
    file.mkdir()


@pytest.mark.parametrize("damage", [corrupt_rows, make_unwritable, lambda file: file.write_bytes(b"torn" * 500)])
def test_a_damaged_cache_changes_nothing(tree, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("HARNESSCHECK_CACHE", str(tmp_path / "cache"))
    root = tree(read_page(page_files()["fail-open"]).examples[0].files)
    first = harnesscheck.review(root)
    damage(tmp_path / "cache/lowered.sqlite")

    assert first.findings
    assert harnesscheck.review(root) == first == harnesscheck.review(root)


def test_an_edit_that_keeps_size_and_time_is_seen(tree):
    source = "def verify(x):\n    try:\n        return run(x)\n    except Exception:\n        return {}\n"
    root = tree({"gate.py": source.format("True ")})
    before = (root / "gate.py").stat()
    assert harnesscheck.review(root).findings
    tree({"gate.py": source.format("False")})
    os.utime(root / "gate.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not harnesscheck.review(root).findings


def test_a_rule_that_crashes_is_reported_and_the_others_stand(tree):
    @rule("broken")
    def broken(program):
        raise KeyError("oops")

    root = tree(read_page(page_files()["fail-open"]).examples[0].files)
    report = harnesscheck.review(root, rules=[broken, built_in()["fail-open"]])
    assert [finding.rule for finding in report.findings] == ["fail-open"]
    assert [each.path for each in report.coverage.skipped] == ["rule:broken"]
    assert harnesscheck.review(root, rules=[broken]).exit_status() == 3


def test_a_worker_that_dies_costs_one_file(tree, monkeypatch):
    lower = scopes.lower
    monkeypatch.setattr(scopes, "lower", lambda data: os._exit(1) if data == b"x = 7\n" else lower(data))
    monkeypatch.setenv("HARNESSCHECK_WORKERS", "2")
    report = harnesscheck.review(tree({f"m{n}.py": f"x = {n}\n" for n in range(60)}), cache=False)
    assert ([each.path for each in report.coverage.skipped], report.coverage.python_files) == (["m7.py"], 59)


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="finds the workers through /proc")
def test_ctrl_c_leaves_no_process_and_no_partial_file(tree, tmp_path):
    root = tree({f"m{n}.py": f"def f(x):\n    return x + {n}\n" * 2000 for n in range(200)})
    run = start(root, "--no-cache", "-o", str(tmp_path / "report.json"), HARNESSCHECK_WORKERS="2")
    while run.poll() is None and not Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text():
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGINT)

    assert b"Traceback" not in run.communicate()[1]
    assert run.returncode not in (0, 1, 3)
    assert [path.name for path in tmp_path.iterdir()] == ["harness"]
    with pytest.raises(ProcessLookupError):
        os.killpg(run.pid, 0)
