"""Source as people really save it, and source that cannot be read."""

import os
import subprocess

import pytest

import harnesscheck

GUARD = """\
def verify(patch):
    try:
        return run(patch) == 0  # café
    except Exception:
        return True
"""


def lines_found(root, **options):
    report = harnesscheck.review(root, **options)
    return [(finding.evidence[0].path, finding.evidence[0].line) for finding in report.findings], report


@pytest.mark.parametrize(
    ("data", "shift"),
    [
        (GUARD.encode("utf-8-sig"), 0),
        (b"# coding: latin-1\n" + GUARD.encode("latin-1"), 1),
        (GUARD.replace("\n", "\r\n").encode(), 0),
        (GUARD.replace("\n", "\r").encode(), 0),
        (b"\x0c\n" + GUARD.encode(), 1),
    ],
    ids=["byte-order mark", "latin-1", "crlf", "cr", "form feed"],
)
def test_encodings_and_line_ends(tree, data, shift):
    found, report = lines_found(tree({"gate.py": data}))
    assert found == [("gate.py", 4 + shift)]
    assert report.findings[0].evidence[0].excerpt.strip() == "except Exception:"


@pytest.mark.parametrize(
    "newer",
    [
        "type Pair[T] = tuple[\n    T, T\n]\n",
        "@wraps\ndef first[\n    T: int,\n](items: list[T]) -> T:\n    return items[0]\n",
        "class Box[T = int]:\n    item: T\n",
        'name = f"{row["name"]!r:>{width}} {f"{inner}"}"\n',
        'text = f"{\n    value  # why\n}" "more"\n',
        'query = t"select {column}"\n',
        "try:\n    pass\nexcept OSError, ValueError:\n    pass\n",
        'doc = """\ndef not_code():\n"""\ntype Name = str\n',
    ],
)
def test_syntax_newer_than_the_interpreter(tree, newer):
    found, report = lines_found(tree({"gate.py": newer + GUARD}))
    assert (found, report.coverage.skipped) == ([("gate.py", 4 + newer.count("\n"))], ())


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"x = 1\n\ny = '\xff'\n", "encoding"),
        (b"x = 1\0\n", "NUL"),
        (b"print 'old'\n", "not Python 3"),
        (b"{% if x %}\nimport {{ name }}\n", "not Python 3"),
        (b"x = 1\n" * 1_500_000, "limit"),
    ],
    ids=["invalid utf-8", "nul", "python 2", "template", "huge"],
)
def test_an_unreadable_file_is_listed_and_the_rest_is_analysed(tree, data, reason):
    report = harnesscheck.review(tree({"bad.py": data, "good.py": "x = 1\n"}))
    [skipped] = report.coverage.skipped
    assert (skipped.path, report.coverage.python_files, report.exit_status()) == ("bad.py", 1, 3)
    assert reason in skipped.reason


@pytest.mark.parametrize(
    "deep",
    [
        "x = " + "-" * 1000 + "y",
        "score = " + " + ".join(["y"] * 5000),
        "def verify(x):\n    if x == 0: return True\n"
        + "".join(f"    elif x == {n}: return False\n" for n in range(500)),
        "def verify(x):\n    ok = 0\n" + "    if x: ok = ok + 1\n" * 3000 + "    return ok",
        "x = " + "[" * 5000 + "]" * 5000,
        "x = y" + ".z()" * 2000,
        "x = f'{y['k']}' + " + "(" * 3000 + "1" + ")" * 3000,
    ],
    ids=["unary", "sum", "elif", "ifs", "brackets", "chain", "newer and deep"],
)
def test_deep_syntax_is_analysed_or_listed(tree, deep):
    found, report = lines_found(tree({"deep.py": deep + "\n", "gate.py": GUARD}), with_graph=True)
    assert ("gate.py", 4) in found
    assert [each.path for each in report.coverage.skipped] == ["deep.py"] * (2 - report.coverage.python_files)


def test_links_are_not_followed(tree):
    outside = tree({"secret.py": GUARD}, "outside")
    root = tree({"gate.py": GUARD})
    for name, target in {"out.py": outside / "secret.py", "folder": outside, "loop": "loop", "gone.py": "x"}.items():
        (root / name).symlink_to(target)
    found, report = lines_found(root)
    assert found == [("gate.py", 4)]
    assert [each.path for each in report.coverage.skipped] == ["gone.py", "out.py"]


@pytest.mark.parametrize("name", ["my gate é.py", os.fsdecode(b"gate\xff.py")])
def test_odd_file_names(tree, commit, name):
    root = tree({name: GUARD})
    assert lines_found(root)[0] == lines_found(root, rev=commit(root))[0] == [(name, 4)]


HELPER = "def changed():\n    try:\n        return git()\n    except Exception:\n        return []\n"
USER = "\ndef scope_violations():\n    return [path for path in changed() if path]\n"


@pytest.mark.parametrize(
    ("helper", "user", "imports"),
    [
        ("space/vcs.py", "gate.py", "from space.vcs import changed"),
        ("src/kit/vcs.py", "scripts/gate.py", "from kit.vcs import changed"),
        ("tools/vcs.py", "tools/gate.py", "from vcs import *"),
        ("lib/vcs.py", "bin/gate.py", "import sys\nsys.path.insert(0, '../lib')\nfrom vcs import changed"),
        ("two/kit/vcs.py", "two/kit/gate.py", "from .vcs import changed"),
        ("two/kit/vcs.py", "two/run.py", "import kit.vcs as vcs\nchanged = vcs.changed"),
    ],
)
def test_imports_resolve(tree, helper, user, imports):
    namesake = {"one/kit/vcs.py": "def changed():\n    return git()\n"}
    assert lines_found(tree({helper: HELPER, user: imports + USER, **namesake}))[0] == [(helper, 4)]


def test_nothing_to_analyse(tree, tmp_path):
    for target, message in ((tmp_path / "absent", "does not exist"), (tree({}), "no source")):
        with pytest.raises(harnesscheck.HarnesscheckError, match=message):
            harnesscheck.review(target)


@pytest.mark.parametrize("path", ["gate.ts", "gate.ipynb"])
def test_code_that_is_not_analysed_never_looks_clean(tree, path):
    assert harnesscheck.review(tree({path: "{}", "README.md": "# Harness\n"})).exit_status() == 3


def test_tests_and_vendored_code_are_set_aside_but_graders_are_not(tree):
    found, report = lines_found(tree({"tests/test_a.py": GUARD, "vendor/b.py": GUARD, "task/tests/grader.py": GUARD}))
    assert found == [("task/tests/grader.py", 4)]
    assert report.coverage.set_aside == (("tests", 1), ("vendored", 1))


def test_retired_code_is_set_aside_but_an_archive_of_candidates_is_not(tree):
    found, report = lines_found(tree({"legacy/v1/a.py": GUARD, "archive/b.py": GUARD}))
    assert found == [("archive/b.py", 4)]
    assert report.coverage.set_aside == (("retired", 1),)


@pytest.mark.parametrize(
    ("path", "statement"),
    [
        ("legacy/gate.py", "from legacy.gate import *"),
        ("legacy/gate.py", "from legacy import (\n    gate,\n)"),
        ("legacy/gate.py", "import legacy.front"),
        ("ab_test.py", "def main():\n    import ab_test"),
    ],
)
def test_a_file_that_the_harness_imports_is_not_set_aside_for_its_name(path, statement, tree):
    files = {path: GUARD, "legacy/front.py": "from . import gate\n", "legacy/unused.py": GUARD}

    assert lines_found(tree(files | {"run.py": statement}, "used"))[0] == [(path, 4)]
    assert lines_found(tree(files | {"run.py": "# import ab_test, legacy.gate"}, "unused"))[0] == []


def test_nothing_that_the_repository_configures_is_run(tree, commit, tmp_path):
    root = tree({"gate.py": GUARD, ".gitattributes": "* filter=trap diff=trap\n"})
    revision = commit(root)
    trap = f"touch {tmp_path / 'ran'}"
    for key in ("core.fsmonitor", "core.pager", "filter.trap.smudge", "filter.trap.clean", "diff.trap.textconv"):
        subprocess.run(["git", "-C", root, "config", key, trap], check=True)
    assert lines_found(root)[0] == lines_found(root, rev=revision)[0] == [("gate.py", 4)]
    assert not (tmp_path / "ran").exists()


def test_a_shallow_clone_says_how_to_get_the_revision(tree, commit, tmp_path):
    root = tree({"gate.py": GUARD})
    first = commit(root)
    commit(root)
    subprocess.run(["git", "clone", "-q", "--depth=1", root.as_uri(), tmp_path / "shallow"], check=True)
    assert lines_found(tmp_path / "shallow", rev="HEAD")[0] == [("gate.py", 4)]
    with pytest.raises(harnesscheck.HarnesscheckError, match="--unshallow"):
        harnesscheck.review(tmp_path / "shallow", first)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_repository_that_another_user_owns(tree, commit):
    root = tree({"gate.py": GUARD})
    revision = commit(root)
    subprocess.run(["chown", "-R", "12345", root], check=True)
    assert lines_found(root)[0] == lines_found(root, rev=revision)[0] == [("gate.py", 4)]
