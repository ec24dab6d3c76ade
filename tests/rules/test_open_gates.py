"""Gates that pass without what they judge by, and gate commands whose failure is discarded."""

import textwrap

import pytest

import harnesscheck
from harnesscheck.rules.registry import built_in

# A template, what makes it faulty, and what makes it correct or harmless.
FORMS = {
    "a verdict by default": (
        """
        def release_gate(report):
            return report.get("passed", HOLE)
        """,
        "True",
        "False",
    ),
    "a verdict by default, in a script": (
        """
        import json, sys

        if not json.load(open("out.json")).get("passed", HOLE):
            sys.exit(1)
        """,
        "True",
        "False",
    ),
    "an exit status by default": (
        """
        def grade(run):
            passed = run.get("exit_code", HOLE) == 0
            return passed
        """,
        "0",
        "1",
    ),
    "no policy, where a no is refused": (
        """
        def is_permitted(command):
            policy = read_policy()
            return policy is HOLE command in policy["commands"]

        def execute(command):
            if not is_permitted(command):
                raise PermissionError(command)
        """,
        "None or",
        "not None and",
    ),
    "no configuration": (
        """
        def step(ok, cfg):
            passed = cfg is HOLE ok
            return passed
        """,
        "None or",
        "not None and",
    ),
    "found and bad, where the caller shows that true is a pass": (
        """
        def check_regression(suites):
            suite = suites.get("smoke")
            if HOLE suite.dropped:
                return False
            return True

        if not check_regression(load()):
            raise SystemExit(1)
        """,
        "suite and",
        "not suite or",
    ),
    "found and refused, in a function of any name": (
        """
        def publish(members, name):
            member = members.get(name)
            if HOLE member.role == "viewer":
                raise PermissionError(name)
            return name
        """,
        "member is not None and",
        "member is None or",
    ),
    "listed and bad": (
        """
        def gate(scores):
            if HOLE scores["smoke"] < 0.8:
                return False
            return True
        """,
        '"smoke" in scores and',
        '"smoke" not in scores or',
    ),
    "matched and bad": (
        """
        import re

        def gate(log):
            found = re.search("accuracy=(.+)", log)
            if HOLE float(found.group(1)) < 0.8:
                return False
            return True
        """,
        "found and",
        "not found or",
    ),
    "no file": (
        """
        def check_regression(score, path):
            if not path.exists():
                return HOLE
            return score >= float(path.read_text())
        """,
        "True",
        "False",
    ),
    "no file, around the only rejection": (
        """
        def gate(score, path):
            if HOLE:
                if score < float(path.read_text()):
                    return False
            return True
        """,
        "path.exists()",
        "score",
    ),
    "no file, where only a gate needs it": (
        """
        def HOLE(path):
            if not path.exists():
                return True
            return "secret" not in path.read_text()
        """,
        "leak_gate_passes",
        "verify_notes",
    ),
    "unknown kind of assertion": (
        """
        def grade(kind, wanted, output):
            if kind == "equals":
                return output == wanted
            elif kind == "prefix":
                return output.startswith(wanted)
            HOLE
        """,
        "return True",
        "raise ValueError(kind)",
    ),
    "a dropped rejection": (
        """
        def enforce_scope(patch):
            if patch.outside:
                raise PermissionError(patch)

        def apply(patch):
            try:
                enforce_scope(patch)
            except Exception:
                HOLE
            patch.write()
        """,
        "print('continuing')",
        "raise",
    ),
}

WORKFLOW = """\
jobs:
  eval:
    steps:
      - run: python -m pip list || true
      - id: gate
        continue-on-error: true
        run: |
          echo starting
          uv run python tools/score_gate.py
"""


def findings(tree, files):
    report = harnesscheck.review(tree(files), rules=[built_in()["fail-open"]])
    assert not report.coverage.skipped
    return report.findings


@pytest.mark.parametrize("form", FORMS)
def test_fires_on_the_fault_and_not_on_its_twin(form, tree):
    template, faulty, correct = FORMS[form]
    source = textwrap.dedent(template)

    assert len(findings(tree, {"harness.py": source.replace("HOLE", faulty)})) == 1
    assert not findings(tree, {"harness.py": source.replace("HOLE", correct)})


def test_a_gate_step_that_continues_on_error(tree):
    [finding] = findings(tree, {".github/workflows/eval.yml": WORKFLOW})
    assert (finding.evidence[0].line, finding.subjects) == (9, ("tools/score_gate.py",))

    looked_at = WORKFLOW + "      - if: steps.gate.outcome == 'failure'\n        run: exit 1\n"
    assert not findings(tree, {".github/workflows/eval.yml": looked_at})


@pytest.mark.parametrize(
    ("command", "count"),
    [
        ("python gate.py", 1),
        ("./check_regression.sh main", 1),
        ("python gate.py --help", 0),
        ("python plot_gate.py", 0),
        ("python verify.py", 0),
        ("python linear_regression.py", 0),
        ("rm gate.py", 0),
    ],
)
def test_only_a_gate_counts_under_or_true(command, count, tree):
    assert len(findings(tree, {"ci.sh": f"{command} || true\n"})) == count
