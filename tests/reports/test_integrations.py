"""The pre-commit hook, the Action, and what the docs tell people to paste."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from harnesscheck.sources.markdown import Markdown

ROOT = Path(__file__).parents[2]


def pasted(page, language, containing):
    blocks = Markdown((ROOT / "docs" / page).read_text("utf-8")).blocks
    return next(block.text for block in blocks if block.info == language and containing in block.text)


@pytest.fixture
def installed(tmp_path):
    """Stands in for the step that installs the package, which would need a network."""
    script = tmp_path / "harnesscheck" / "bin" / "harnesscheck"
    script.parent.mkdir(parents=True)
    script.write_text(f'#!/bin/sh\nPYTHONPATH="{ROOT}" exec "{sys.executable}" -P -m harnesscheck "$@"\n')
    script.chmod(0o755)
    return script


def test_the_hook_under_pre_commit(tree, gate, commit, installed, tmp_path):
    hooks = tree({".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text()}, "hooks")
    config = yaml.safe_load(pasted("ci.md", "yaml", "repos:"))
    config["repos"][0] |= {"repo": str(hooks), "rev": commit(hooks)}
    config["repos"][0]["hooks"][0]["language"] = "system"
    root = tree({".pre-commit-config.yaml": yaml.safe_dump(config), "gate.py": gate.replace("True", "False")})
    path = f"{installed.parent}{os.pathsep}{os.environ['PATH']}"

    def pre_commit():
        commit(root)
        environment = os.environ | {"PATH": path, "PRE_COMMIT_HOME": str(tmp_path / "store")}
        return subprocess.run(
            [sys.executable, "-m", "pre_commit", "run"], cwd=root, env=environment, capture_output=True
        )

    assert pre_commit().returncode == 0
    tree({"gate.py": gate})
    failed = pre_commit()
    assert failed.returncode == 1 and b"blocker[fail-open]" in failed.stdout


def test_the_documented_workflow_passes_actionlint(tree, commit, program):
    workflow = pasted("ci.md", "yaml", "jobs:").replace("OWNER/harnesscheck@COMMIT", "./")
    root = tree({"action.yml": (ROOT / "action.yml").read_text(), ".github/workflows/check.yml": workflow})
    commit(root)

    def lint():
        return subprocess.run([program("actionlint")], cwd=root, capture_output=True, text=True)

    assert (lint().stdout, lint().returncode) == ("", 0)
    tree({".github/workflows/check.yml": workflow.replace("sarif-file:", "sarif:")})
    assert "is not defined in action" in lint().stdout  # so it did read the Action


def test_the_actions_own_step(tree, gate, commit, installed, tmp_path):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    root = tree({"my evals/gate.py": gate})
    base = commit(root)

    def act(**inputs):
        runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
        environment = os.environ | runner | dict.fromkeys(step["env"], "") | {"TARGET": "my evals"} | inputs
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)

    failed = act(SARIF_FILE="out.sarif")
    assert failed.returncode == 1 and failed.stdout.startswith("::error file=my evals/gate.py")
    assert "my%20evals/gate.py" in (root / "out.sarif").read_text()
    assert "## Blockers" in (tmp_path / "summary.md").read_text()
    assert act(SINCE=base, FAIL_ON="limit").returncode == 0


def test_the_documented_rule(tree, run, tmp_path):
    rules = tmp_path / "house_rules.py"
    rules.write_text(pasted("writing-rules.md", "python", "@rule("))
    test = tmp_path / "test_house_rules.py"
    test.write_text(pasted("writing-rules.md", "python", "def test_"))
    root = tree({"judge.py": "def judge(client, text):\n    return client.chat.completions.create(messages=text)\n"})

    result = run("check", root, "--rules", rules, "--fail-on", "limit")
    own_test = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", test], cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )

    assert result.exit_code == 1 and "limit[unpinned-temperature]" in result.stdout
    assert own_test.returncode == 0
