import textwrap

import pytest

RESOLVER = """
from pathlib import Path
ROOT = Path("cohorts")

def bounded(name):
    path = (ROOT / name).resolve()
    if not path.is_relative_to(ROOT):
        raise ValueError(name)
    return path

def load(path):
    return path.read_text()
"""
VERDICTS = """
import re

def violations(diff):
    return [line for line in diff if "secret" in line]

def is_safe(diff):
    return "secret" not in diff

def score(diff):
    return len(diff) / 10

def strict():
    return True

def publish():
    print("published")
"""


def command(body, prelude):
    return f"{prelude}\ndef command(args):\n{textwrap.indent(body, '    ')}\n"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("load(bounded(args.cohort))", "supported"),
        ("name = args.cohort\npath = bounded(name=name)\nload(path)", "supported"),
        ("bounded(args.cohort)\nload(ROOT / args.cohort)", "supported"),
        ("resolve = bounded\nload(resolve(args.cohort))", "supported"),
        ("def chosen():\n    return bounded(args.cohort)\nload(chosen())", "supported"),
        ("try:\n    path = bounded(args.cohort)\nexcept ValueError:\n    return 2\nload(path)", "supported"),
        ("if args.a:\n    path = bounded(args.a)\nelse:\n    path = bounded(args.b)\nload(path)", "supported"),
        ("for name in args.cohorts:\n    load(bounded(name))", "supported"),
        ("[load(path) for path in [bounded(name) for name in args.cohorts]]", "supported"),
        ("load(ROOT / args.cohort)", "refuted"),
        ("note = 'bounded(args.cohort)'\nload(ROOT / args.cohort)  # bounded(args.cohort)", "refuted"),
        ("if False:\n    bounded(args.cohort)\nload(ROOT / args.cohort)", "refuted"),
        ("if args.strict:\n    bounded(args.cohort)\nload(ROOT / args.cohort)", "refuted"),
        ("load(ROOT / args.cohort)\nbounded(args.cohort)", "refuted"),
        ("bounded('fixed.json')\nload(ROOT / args.cohort)", "refuted"),
        ("bounded(args.output)\nload(ROOT / args.cohort)", "refuted"),
        ("check = lambda: bounded(args.cohort)\nload(ROOT / args.cohort)", "refuted"),
        ("def unused():\n    bounded(args.cohort)\nload(ROOT / args.cohort)", "refuted"),
        ("try:\n    bounded(args.cohort)\nexcept ValueError:\n    pass\nload(ROOT / args.cohort)", "refuted"),
        ("try:\n    load(bounded(args.cohort))\nexcept ValueError:\n    load(ROOT / args.cohort)", "refuted"),
        ("load(bounded(args.cohort))\nreturn {'load': load}", "supported"),
        ("return {'load': load}", "undetermined"),
    ],
)
def test_a_guard_that_raises(decide, body, status):
    assert decide("guards: {guard: app.py::bounded, effect: app.py::load}", command(body, RESOLVER)).status == status


@pytest.mark.parametrize(
    ("guard", "body", "status"),
    [
        ("violations", "if violations(args.diff):\n    return 1\npublish()", "supported"),
        ("violations", "found = violations(args.diff)\nif len(found) == 0:\n    publish()", "supported"),
        ("violations", "if not violations(args.diff):\n    return 1\npublish()", "refuted"),
        ("violations", "if violations(args.diff):\n    print('warning')\npublish()", "refuted"),
        ("violations", "violations(args.diff)\npublish()", "refuted"),
        ("violations", "if violations(args.diff) and args.strict:\n    return 1\npublish()", "refuted"),
        ("is_safe", "assert is_safe(args.diff)\npublish()", "supported"),
        ("is_safe", "if args.ready and is_safe(args.diff):\n    publish()", "supported"),
        ("is_safe", "if args.force or is_safe(args.diff):\n    publish()", "refuted"),
        ("is_safe", "if not is_safe(args.diff):\n    publish()", "refuted"),
        ("is_safe", "ok = is_safe(args.diff)\nif args.force:\n    ok = True\nif ok:\n    publish()", "refuted"),
        (
            "is_safe",
            "try:\n    ok = is_safe(args.diff)\nexcept OSError:\n    ok = True\nif ok:\n    publish()",
            "refuted",
        ),
        ("is_safe", "def passes():\n    return is_safe(args.diff)\nif passes():\n    publish()", "supported"),
        ("is_safe", "def go():\n    publish()\nif is_safe(args.diff):\n    go()", "supported"),
        ("is_safe", "def go():\n    publish()\nif is_safe(args.diff):\n    go()\ngo()", "refuted"),
        ("score", "if score(args.diff) < args.floor:\n    raise SystemExit(1)\npublish()", "supported"),
        ("strict", "if strict():\n    publish()", "refuted"),
    ],
)
def test_a_guard_that_gives_a_verdict(decide, guard, body, status):
    claim = f"guards: {{guard: app.py::{guard}, effect: app.py::publish}}"
    assert decide(claim, command(body, VERDICTS)).status == status


@pytest.mark.parametrize(("unless", "status"), [("", "refuted"), (", unless: app.py::strict", "supported")])
def test_an_opt_out_must_be_declared(decide, unless, status):
    source = command("if strict():\n    if violations(args.diff):\n        return 1\npublish()", VERDICTS)
    assert decide(f"guards: {{guard: app.py::violations, effect: app.py::publish{unless}}}", source).status == status


@pytest.mark.parametrize(("within", "status"), [("", "refuted"), (", in: app.py::command", "supported")])
def test_in_leaves_out_other_callers(decide, within, status):
    source = command("if is_safe(args.diff):\n    publish()", VERDICTS + "\ndef other():\n    publish()\n")
    assert decide(f"guards: {{guard: app.py::is_safe, effect: app.py::publish{within}}}", source).status == status


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("score(args)\npublish()", "supported"),
        ("def first():\n    score(args)\nfirst()\npublish()", "supported"),
        ("try:\n    score(args)\nexcept OSError:\n    pass\npublish()", "supported"),
        ("publish()\nscore(args)", "refuted"),
        ("for each in args:\n    score(each)\npublish()", "refuted"),
        ("def first():\n    if args:\n        return\n    score(args)\nfirst()\npublish()", "refuted"),
    ],
)
def test_precedes(decide, body, status):
    assert decide("precedes: {first: app.py::score, then: app.py::publish}", command(body, VERDICTS)).status == status


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("return judge(args) == 'yes'", "supported"),
        ("try:\n    return judge(args) == 'yes'\nexcept OSError:\n    return False", "supported"),
        ("try:\n    return judge(args) == 'yes'\nexcept OSError:\n    raise RuntimeError", "supported"),
        ("try:\n    return judge(args) == 'yes'\nexcept OSError:\n    return True", "refuted"),
        ("try:\n    if judge(args) == 'no':\n        return False\nexcept OSError:\n    pass\nreturn True", "refuted"),
        ("return json.loads(judge(args)).get('passed', True) is True", "refuted"),
        ("if not os.path.exists('rules.txt'):\n    return True\nreturn judge(args) == 'yes'", "refuted"),
        ("if args is None:\n    return True\nreturn judge(args) == 'yes'", "refuted"),
        ("return quietly(args) != 'no'", "refuted"),
        ("return quietly(args) == 'yes'", "supported"),
        ("return True", "refuted"),
        ("return args.judge() == 'yes'", "undetermined"),
    ],
)
def test_fails_closed(decide, body, status):
    prelude = """
import json, os, subprocess

def judge(text):
    return subprocess.check_output(["judge", text], text=True)

def quietly(text):
    try:
        return judge(text)
    except OSError:
        return ""
"""
    source = command(body, prelude).replace("def command", "def passes_review")
    assert decide("fails_closed: app.py::passes_review", source).status == status


@pytest.mark.parametrize(
    ("body", "dispatch", "status"),
    [
        ("load(bounded(args.cohort))", "args.run(args)", "supported"),
        ("'bounded(args.cohort)'\nload(ROOT / args.cohort)", "args.run(args)", "refuted"),
        ("load(ROOT / args.cohort)", "bounded(args.cohort)\nargs.run(args)", "undetermined"),
        ("load(ROOT / args.cohort)", "ROOT.run(args)", "undetermined"),
    ],
)
def test_a_subcommand_runs_where_it_is_dispatched(decide, body, dispatch, status):
    script = f"""
import argparse
parser = argparse.ArgumentParser()
parser.add_subparsers().add_parser("show").set_defaults(run=command)
args = parser.parse_args()
{dispatch}
"""
    claim = "guards: {guard: app.py::bounded, effect: app.py::load}"
    assert decide(claim, command(body, RESOLVER) + script).status == status


def test_a_guard_imported_under_another_name(decide):
    app = "from paths import bounded as inside, load\ndef command(args):\n    load(inside(args.cohort))"
    claim = "guards: {guard: paths.py::bounded, effect: paths.py::load}"
    assert decide(claim, {"paths.py": RESOLVER, "app.py": app}).status == "supported"


def test_a_step_inside_the_guard_is_not_shown_to_be_guarded(decide):
    source = "def publish(): ...\ndef is_safe(diff):\n    publish()\n    return not diff"
    assert decide("guards: {guard: app.py::is_safe, effect: app.py::publish}", source).status == "undetermined"


def test_a_fallback_that_prepares_the_guards_input_counts(decide):
    source = """
        def cleaned(entry):
            return None if ".." in entry else entry

        def allowed_entry(entry):
            folder = cleaned(entry)
            if folder is None:
                return "*"
            return folder

        class Scope:
            def __init__(self, entries):
                self.allowed = [allowed_entry(each) for each in entries]

            def is_allowed(self, path):
                for folder in self.allowed:
                    if folder == "*" or path.startswith(folder):
                        return True
                return False
    """
    assert decide("fails_closed: app.py::Scope.is_allowed", source).status == "refuted"


def test_an_item_that_is_skipped_as_none_is_not_shown_to_be_checked(decide):
    source = """
        def violations(paths, known):
            found = []
            for path in paths:
                owner = known.get(path)
                if owner is None:
                    continue
                if owner != "agent":
                    found.append(path)
            return found
    """
    assert decide("fails_closed: app.py::violations", source).status == "undetermined"


def test_an_opt_out_can_be_a_setting_that_a_helper_reads(decide):
    prelude = VERDICTS + "\nimport os\ndef is_on():\n    return os.getenv('GUARD') != 'off'\n"
    source = command("if is_on():\n    assert is_safe(args.diff)\npublish()", prelude)
    claim = "guards: {guard: app.py::is_safe, effect: app.py::publish, unless: 'env:GUARD'}"
    assert decide(claim, source).status == "supported"


@pytest.mark.parametrize(("fix", "status"), [("", "supported"), ("not ", "refuted")])
def test_an_opt_out_can_share_the_guards_test(decide, fix, status):
    source = command(f"if strict() and {fix}violations(args.diff):\n    return 1\npublish()", VERDICTS)
    claim = "guards: {guard: app.py::violations, effect: app.py::publish, unless: app.py::strict}"
    assert decide(claim, source).status == status
