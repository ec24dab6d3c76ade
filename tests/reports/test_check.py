import json
import subprocess

import pytest

import harnesscheck
from harnesscheck.rules.pages import page_files, read_page

BASELINE = "harnesscheck-baseline.json"
SECOND_FAULT = """

def lint_gate():
    try:
        return subprocess.run(["ruff", "check"]).returncode == 0
    except Exception:
        return True


if not lint_gate():
    sys.exit(1)
"""


def settings(*lines):
    return "\n".join(["[tool.harnesscheck]", *lines])


def found(report):
    return [(finding.rule, finding.evidence[0].path) for finding in report.findings]


def commented(gate, comment):
    return gate.replace("        return True", f"        return True  # {comment}")


def test_a_baseline_lets_a_project_adopt_it_and_a_new_fault_fails_alone(tree, gate, run):
    root = tree({"gate.py": gate})
    assert run("check", root).exit_code == 1

    assert run("check", root, "--update-baseline").exit_code == 0
    passing = run("check", root)
    tree({"gate.py": gate + SECOND_FAULT})
    failing = run("check", root, "--format", "json")

    assert (passing.exit_code, failing.exit_code) == (0, 1)
    assert "1 suppressed" in passing.stdout
    report = json.loads(failing.stdout)
    assert [each["evidence"][0]["line"] > gate.count("\n") for each in report["blockers"] + report["limits"]] == [True]
    assert [each["by"] for each in report["suppressed"]] == ["baseline"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "# A header\n\n\n" + text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace('"', "'").replace("    ", "\t"),
        lambda text: text.replace('(["pytest", "-q"])', '(\n["pytest",\n"-q",\n],\n)').replace("True", "(\nTrue\n)"),
        lambda text: text.replace("Exception:\n        return", "Exception: return"),
        lambda text: text.replace("Exception:\n", "Exception:\n        # A remark\n"),
    ],
    ids=["shifted", "windows", "quotes and tabs", "wrapped", "joined", "comment"],
)
def test_the_baseline_survives(edit, tree, gate):
    root = tree({"gate.py": gate})
    harnesscheck.check(root, update_baseline=True)

    report = harnesscheck.check(tree({"gate.py": edit(gate)}))

    assert (found(report), len(report.suppressed)) == ([], 1)


def test_the_baseline_follows_a_renamed_file_and_does_not_cover_a_copy(tree, gate):
    root = tree({"gate.py": gate})
    harnesscheck.check(root, update_baseline=True)

    assert found(harnesscheck.check(tree({"later.py": gate}))) == [("fail-open", "later.py")]
    (root / "gate.py").unlink()
    assert found(harnesscheck.check(root)) == []


def test_the_baseline_follows_a_renamed_function_and_does_not_cover_its_replacement(tree, gate):
    root = tree({"gate.py": gate})
    harnesscheck.check(root, update_baseline=True)
    renamed = gate.replace("regression_gate", "suite_gate")

    tree({"gate.py": renamed})
    assert found(harnesscheck.check(root)) == []
    tree({"gate.py": renamed.replace('run(["pytest", "-q"]).returncode', 'call(["ruff", "check"])')})
    assert found(harnesscheck.check(root)) == [("fail-open", "gate.py")]


def test_a_limit_that_becomes_a_blocker_is_new(tree, gate):
    warned = gate.replace("        return True", '        print("warning: tests skipped")\n        return True')
    accepted = harnesscheck.check(tree({"gate.py": warned}), update_baseline=True)

    assert [each.finding.level for each in accepted.suppressed] == ["limit"]
    assert harnesscheck.check(tree({"gate.py": gate})).exit_status() == 1


def test_updating_prunes_what_was_fixed_and_keeps_what_was_not_looked_for(tree, gate):
    root = tree({"gate.py": gate, ".gitignore": "*.json"})

    def entries(**options):
        harnesscheck.check(root, update_baseline=True, **options)
        return len(json.loads((root / BASELINE).read_text())["findings"])

    assert entries() == entries(select=[]) == 1
    tree({"gate.py": "def broken(:"})
    assert entries() == 1
    tree({"gate.py": gate.replace("return True", "return False")})
    assert any("no longer found" in note for note in harnesscheck.check(root).coverage.notes)
    assert entries() == 0


@pytest.mark.parametrize("content", ['{"mine": 1}', "<<<<<<< HEAD", '{"harnesscheck_baseline": 99}'])
def test_a_file_that_is_not_a_baseline_is_left_alone(content, tree, gate, run):
    root = tree({"gate.py": gate, BASELINE: content})

    result = run("check", root, "--update-baseline")

    assert result.exit_code == 2 and BASELINE in result.stderr
    assert (root / BASELINE).read_text() == content


def test_a_named_baseline_must_exist(tree, gate, run, tmp_path):
    root, file = tree({"gate.py": gate}), tmp_path / "accepted.json"

    options = [[], ["--update-baseline"], []]
    assert [run("check", root, "--baseline", file, *more).exit_code for more in options] == [2, 0, 0]


def test_since_reports_only_what_the_change_introduced(tree, gate, commit):
    root = tree({"gate.py": gate})
    base = commit(root)
    tree({"gate.py": "\n\n" + gate, "other.py": "import subprocess, sys" + SECOND_FAULT})

    for report in (harnesscheck.check(root, since=base), harnesscheck.check(root, commit(root), since=base)):
        assert found(report) == [("fail-open", "other.py")]
        assert [each.by for each in report.suppressed] == ["since"]


def test_since_does_not_blame_a_branch_for_what_main_fixed_later(tree, gate, commit):
    root = tree({"gate.py": gate})
    fork = commit(root)
    main = commit(tree({"gate.py": gate.replace("return True", "return False")}))
    subprocess.run(["git", "-C", root, "checkout", "-q", fork], check=True)

    assert found(harnesscheck.check(root, since=main)) == []


def test_since_in_a_folder_that_the_change_added(tree, gate, commit):
    base = commit(tree({"README.md": "Hello"}))
    root = tree({"evals/gate.py": gate})

    assert found(harnesscheck.check(root / "evals", since=base)) == [("fail-open", "gate.py")]


def test_since_names_what_is_missing(tree, gate, commit, run):
    root = tree({"gate.py": gate})
    assert "not a git repository" in run("check", root, "--since", "main").stderr
    commit(root)
    result = run("check", root, "--since", "nowhere")
    assert result.exit_code == 2 and "nowhere" in result.stderr and "--since" in result.stderr


@pytest.mark.parametrize(
    "place",
    [
        lambda gate, comment: commented(gate, comment),
        lambda gate, comment: gate.replace("Exception:", f"Exception:  # {comment}"),
        lambda gate, comment: commented(gate, f"noqa: B012  # {comment}"),
        lambda gate, comment: gate.replace("        return True", f"        # {comment}\n        return True"),
        lambda gate, comment: gate.replace("return True", f"return (\n True\n)  # {comment}"),
    ],
    ids=["beside", "on the handler", "after another", "above", "moved by a formatter"],
)
def test_a_comment_suppresses_and_is_counted(place, tree, gate):
    report = harnesscheck.check(tree({"gate.py": place(gate, "harnesscheck: ignore[fail-open] tests are advisory")}))

    assert found(report) == []
    assert [(each.by, each.reason) for each in report.suppressed] == [("comment", "tests are advisory")]


@pytest.mark.parametrize(
    ("comment", "complaint"),
    [
        ("ignore[fail-open]", "needs a rule and a reason"),
        ("ignore it all", "needs a rule and a reason"),
        ("ignore[fail-opne] advisory", "Did you mean `fail-open`"),
        ("ignore[unforwarded-setting] advisory", "is stale"),
    ],
)
def test_a_comment_that_does_nothing_is_reported(comment, complaint, tree, gate):
    report = harnesscheck.check(tree({"gate.py": commented(gate, f"harnesscheck: {comment}")}))

    assert [finding.rule for finding in report.findings] == ["fail-open", "stale-suppression"]
    assert complaint in report.findings[1].message


@pytest.mark.parametrize("example", read_page(page_files()["stale-suppression"]).examples, ids=lambda each: each.kind)
def test_the_examples_of_stale_suppression(example, tree):
    report = harnesscheck.check(tree(example.files))

    assert found(report) == ([] if example.kind == "quiet" else [("stale-suppression", "gate.py")])


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("run.sh", "# harnesscheck: ignore[mine] known\nTODO\n"),
        ("ci.yml", "a: TODO  # harnesscheck: ignore[mine] known\n"),
        ("README.md", "```\n# harnesscheck: ignore[x] y\n```\n<!-- harnesscheck: ignore[mine] known -->\n\nTODO\n"),
    ],
)
def test_comments_outside_python(path, text, tree):
    line = text[: text.index("TODO")].count("\n") + 1
    mine = harnesscheck.rule("mine")(
        lambda _: [harnesscheck.limit("Unfinished", harnesscheck.Evidence(path, line, line))]
    )

    report = harnesscheck.check(tree({path: text}), extra_rules=[mine])

    assert (found(report), [each.reason for each in report.suppressed]) == ([], ["known"])


def test_ignore_and_select_turn_rules_off_and_say_so(tree, gate):
    for line in ('ignore = ["fail-open"]', 'select = ["unforwarded-setting"]'):
        source = commented(gate, "harnesscheck: ignore[fail-open] advisory") + SECOND_FAULT
        report = harnesscheck.check(tree({"gate.py": source, "pyproject.toml": settings(line)}))

        assert found(report) == []
        assert any("turned off" in note and "fail-open" in note for note in report.coverage.notes)


def test_exclude_is_counted_and_excuses_an_unread_file(tree, gate):
    files = {
        "old/gate.py": gate,
        "old/two.py": "print 'hi'",
        "pyproject.toml": "\ufeff" + settings('exclude = ["old/"]'),
    }

    report = harnesscheck.check(tree(files))

    assert report.exit_status() == 0
    assert [each.by for each in report.suppressed] == ["exclude"]
    assert any("Unread files" in note for note in report.coverage.notes)


def test_fail_on_comes_from_the_settings_unless_it_is_given(tree, run):
    stale = "x = 1  # harnesscheck: ignore[fail-open] gone"
    root = tree({"a.py": stale, "pyproject.toml": settings('fail-on = "limit"')})

    assert [run("check", root, *more).exit_code for more in ([], ["--fail-on", "blocker"])] == [1, 0]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('fail_on = "limit"', "Did you mean `fail-on`"),
        ('fail-on = "warning"', '"blocker" or "limit"'),
        ('ignore = "fail-open"', "lists of strings"),
        ('ignore = ["fail-opne"]', "Did you mean `fail-open`"),
        ("select = [", "not valid TOML"),
    ],
)
def test_bad_settings_are_an_error_for_check_alone(line, complaint, tree, gate, run):
    root = tree({"gate.py": gate, "pyproject.toml": settings(line)})

    result = run("check", root)

    assert result.exit_code == 2
    assert complaint in result.stderr and "pyproject.toml" in result.stderr
    assert run("review", root).exit_code == 1


def test_review_obeys_none_of_it_and_lists_it(tree, gate):
    root = tree({"gate.py": gate})
    harnesscheck.check(root, update_baseline=True)
    source = commented(gate, "harnesscheck: ignore[fail-open] trust me")
    tree({"gate.py": source, "pyproject.toml": settings('ignore = ["fail-open"]')})

    report = harnesscheck.review(root)

    assert found(report) == [("fail-open", "gate.py")]
    assert all(words in " ".join(report.coverage.notes) for words in ("pyproject.toml", BASELINE, "trust me"))


@pytest.fixture
def recorded(tree, commit):
    root = tree({"gate.py": "def admit(score):\n    return score >= 0.5\n"})
    record = f"---\nreviewed-boundary: {commit(root)}\n---\n\n#### RT-RTE-1 — The gate\n\n"
    quote = "> return score >= 0.5\n> --- `gate.py`\n"
    return tree({"docs/records/runtime.md": record + quote, "pyproject.toml": settings('records = ["docs/records"]')})


def test_record_sets_are_checked_for_drift(recorded, tree, commit):
    holding = harnesscheck.check(recorded)
    broken = harnesscheck.check(tree({"gate.py": "def admit(score):\n    return score >= 0.1\n"}), select=[])
    at_a_commit = harnesscheck.check(recorded, commit(recorded))

    assert (holding.exit_status(), [record.status for record in holding.records]) == (0, ["holds"])
    assert [finding.rule for finding in broken.blockers] == ["record-drift"]
    assert [each.path for each in at_a_commit.coverage.skipped] == ["docs/records"]


@pytest.mark.parametrize("path", ["docs/gone", "../harness/docs/records", "link"])
def test_record_sets_must_be_in_the_project(path, recorded, tree, run):
    root = tree({"a.py": "", "pyproject.toml": settings(f'records = ["{path}"]')}, "other")
    (root / "link").symlink_to(recorded / "docs/records")

    result = run("check", root)

    assert result.exit_code == 2 and "not in the project" in result.stderr


@pytest.mark.parametrize("silence", ["comment", "exclude"])
def test_silencing_one_place_does_not_hide_the_same_fault_in_another(silence, tree, gate):
    files = {
        "comment": {"a.py": commented(gate, "harnesscheck: ignore[fail-open] advisory")},
        "exclude": {"a.py": gate, "pyproject.toml": settings('exclude = ["a.py"]')},
    }[silence]
    assert harnesscheck.check(tree(files)).exit_status() == 0

    report = harnesscheck.check(tree({"b.py": gate}))

    assert "b.py" in [step.path for finding in report.blockers for step in finding.evidence]


@pytest.mark.parametrize("repeats", [False, True])
def test_a_later_step_needs_its_own_comment_only_if_it_repeats_the_fault(repeats, tree):
    @harnesscheck.rule("noisy")
    def noisy(program):
        first, later = (call.at(f"the same, on line {call.line}") for call in program.find("call", "print"))
        yield harnesscheck.limit("It prints", first, later.again() if repeats else later)

    root = tree({"run.py": "def one():\n    print()  # harnesscheck: ignore[noisy] meant\ndef two():\n    print()\n"})

    assert len(harnesscheck.check(root, extra_rules=[noisy]).findings) == repeats
