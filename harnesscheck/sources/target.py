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
_URL = re.compile(r"(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
# Stored credentials and keys still work, but nobody is asked for any. A stalled transfer ends after a minute.
_UNATTENDED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS": "false",
    "SSH_ASKPASS_REQUIRE": "force",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "60",
    "GIT_NO_LAZY_FETCH": "1",
}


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
    if not os.path.isdir(root):
        problem = "is a file: name the folder that holds it" if os.path.exists(root) else "does not exist"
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
    environment = {name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES} | _UNATTENDED
    try:
        done = subprocess.run(command, input=b"", capture_output=True, env=environment, check=False)
    except FileNotFoundError as error:
        raise HarnesscheckError("git is not installed, and it is needed to read a URL") from error
    if done.returncode:
        raise HarnesscheckError(
            f"could not clone the repository: {done.stderr.decode(errors='replace').strip()}\n"
            "If it needs a password, clone it yourself and name the folder."
        )
