"""Turns what the user typed into a snapshot."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harnesscheck.sources.directory import DirectorySnapshot
from harnesscheck.sources.git import GitSnapshot, Repository, is_bare
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import HarnesscheckError

Target = str | os.PathLike[str]
_URL = re.compile(r"(https?|ssh|git|file)://|\w+@[\w.-]+:")


@contextmanager
def open_target(target: Target, rev: str | None = None) -> Iterator[Snapshot]:
    """A directory, a git repository or a git URL. Without `rev`, the working tree if there is one, else HEAD."""
    location = os.fspath(target)
    if _URL.match(location):
        with tempfile.TemporaryDirectory(prefix="harnesscheck-") as folder:
            _clone(location, folder, whole=rev is not None)
            yield GitSnapshot(Repository(Path(folder)), rev or "HEAD", _name(location))
        return
    root = Path(os.path.realpath(location))
    if not root.is_dir():
        problem = "is a file: name the folder that holds it" if root.exists() else "does not exist"
        raise HarnesscheckError(f"{location} {problem}")
    repository = Repository.around(root)
    if rev is None and not is_bare(root):
        yield DirectorySnapshot(root, repository)
    elif repository is None:
        raise HarnesscheckError(f"{location} is not a git repository, so it has no revision {rev}")
    else:
        yield GitSnapshot(repository, rev or "HEAD", _name(root.as_posix()))


def _name(location: str) -> str:
    return re.split("[/:]", location.removesuffix("/").removesuffix(".git").removesuffix("/"))[-1]


def _clone(url: str, folder: str, *, whole: bool) -> None:
    # A mirror has pull requests' commits too, which records are often pinned to.
    extent = ["--mirror"] if whole else ["--bare", "--depth=1"]
    command = ["git", "clone", "--quiet", "--template=", *extent, "--", url, folder]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    except FileNotFoundError as error:
        raise HarnesscheckError("git is not installed, and it is needed to read a URL") from error
    if done.returncode:
        raise HarnesscheckError(f"could not clone the repository: {done.stderr.strip()}")
