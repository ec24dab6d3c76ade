import subprocess

import pytest

from harnesscheck import HarnesscheckError, review
from harnesscheck.sources.target import open_target
from harnesscheck.types.errors import UnreadableError


def test_a_revision_is_read_without_a_checkout(tree, commit):
    root = tree({"a.py": "old = 1\n"})
    first = commit(root)
    commit(tree({"a.py": "new = 1\n"}))
    for target in (root, root / ".git", root.as_uri()):
        with open_target(target, first) as snapshot:
            assert (snapshot.text("a.py"), snapshot.subject.revision) == ("old = 1\n", first)


def test_an_absent_blob_leaves_the_rest_readable(tree, commit):
    root = tree({"a.py": "a = 1\n", "b.py": "b = 1\n"})
    commit(root)
    blob = subprocess.check_output(["git", "-C", root, "rev-parse", "HEAD:a.py"], text=True).strip()
    (root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    with open_target(root, "HEAD") as snapshot:
        with pytest.raises(UnreadableError, match="absent"):
            snapshot.read("a.py")
        assert snapshot.text("b.py") == "b = 1\n"


def test_an_unknown_revision_is_named(tree, commit):
    root = tree({"a.py": ""})
    commit(root)
    with pytest.raises(HarnesscheckError, match="no commit abc1234"), open_target(root, "abc1234"):
        pass


def test_only_ignore_files_inside_the_target_count_and_tracked_files_are_read(tree, commit):
    root = tree({"sub/kept.py": ""})
    commit(root)
    tree({".gitignore": "*.py\n", "sub/.gitignore": "kept.py\nbuild/\n", "sub/new.py": "", "sub/build/x.py": ""})
    with open_target(root / "sub") as snapshot:
        assert snapshot.paths == (".gitignore", "kept.py", "new.py")


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://me:secret@example.com:8443/team/harness.git?token=secret", "https://example.com:8443/team/harness"),
        ("ssh://git@example.com:2222/team/harness.git", "https://example.com/team/harness"),
        ("ssh://example.com/team/harness/", "https://example.com/team/harness"),
        ("org-12@example.com:team/harness.git", "https://example.com/team/harness"),
        ("/srv/harness.git", None),
    ],
)
def test_the_address_of_each_form_of_remote(tree, commit, remote, address):
    root = tree({"main.py": ""})
    commit(root)
    with (root / ".git/config").open("a") as config:
        config.write(f'[remote "origin"]\n  url = {remote}\n')
    assert review(root, rules=[]).subject.url == address
