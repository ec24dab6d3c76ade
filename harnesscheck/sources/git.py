"""Reads commits from git's objects, with plumbing commands that run nothing the repository configures."""

import os
import re
import subprocess
import weakref
from pathlib import Path

from harnesscheck.sources.snapshot import LARGEST_FILE, TOO_LARGE, Snapshot
from harnesscheck.types.errors import HarnesscheckError, UnreadableError
from harnesscheck.types.report import Skipped, Subject

_HARDENED = ("--no-replace-objects", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_REMOTE = re.compile(r"(?:https?://(?:[^/]*@)?|ssh://[^/]*@|\w+@)([\w.-]+)[:/](.+?)(?:\.git)?/?")


class Repository:
    """A git directory, and the folder in its tree that the target is."""

    def __init__(self, git_dir: Path, prefix: str = "") -> None:
        self.git_dir = git_dir
        self.prefix = prefix  # "" or "sub/folder/"

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        if is_bare(folder):
            return cls(folder)
        for root in (folder, *folder.parents):
            if (root / ".git").exists():
                return cls(root / ".git", "".join(f"{part}/" for part in folder.relative_to(root).parts))
        return None

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        # A hook's GIT_* variables would point git elsewhere. With no protocol allowed, absent blobs stay absent.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        command = ["git", f"--git-dir={self.git_dir}", *_HARDENED, *arguments]
        pipe = subprocess.PIPE
        errors = subprocess.DEVNULL if arguments[0] == "cat-file" else pipe
        try:
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment, cwd=os.sep)
        except FileNotFoundError as error:
            raise HarnesscheckError("git is not installed, and it is needed to read a repository") from error

    def run(self, *arguments: str) -> str:
        process = self.start(*arguments)
        output, errors = process.communicate()
        if process.returncode:
            raise HarnesscheckError(f"git {arguments[0]} failed: {errors.decode(errors='replace').strip()}")
        return os.fsdecode(output)

    def commit(self, revision: str) -> str:
        self.run("rev-parse", "--git-dir")
        try:
            return self.run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        except HarnesscheckError as error:
            shallow = self.run("rev-parse", "--is-shallow-repository").strip() == "true"
            remedy = "It is a shallow clone: run `git fetch --unshallow`" if shallow else "Fetch it"
            raise HarnesscheckError(
                f"the repository has no commit {revision}. {remedy}, or choose another with --rev."
            ) from error

    def tracked(self) -> list[str]:
        names = self.run("ls-files", "-z", "--full-name").split("\0")
        return [name.removeprefix(self.prefix) for name in names if name and name.startswith(self.prefix)]

    def web_address(self) -> str | None:
        """The origin's address, without any credentials."""
        remote = _REMOTE.fullmatch(self.run("config", "--default", "", "--get", "remote.origin.url").strip())
        return f"https://{remote[1]}/{remote[2]}" if remote else None


def is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


class GitSnapshot(Snapshot):
    def __init__(self, repository: Repository, revision: str, name: str) -> None:
        self.repository = repository
        self._blobs: dict[str, str] = {}
        self._readers: dict[int, subprocess.Popen[bytes]] = {}  # by process, since workers are forked
        commit = repository.commit(revision)
        passed_over = []
        for entry in repository.run("ls-tree", "-r", "-z", f"{commit}:{repository.prefix}").split("\0")[:-1]:
            details, path = entry.split("\t", 1)
            mode, kind, blob = details.split()
            if kind == "commit":
                passed_over.append(Skipped(path, "a submodule"))
            elif mode == "120000":
                passed_over.append(Skipped(path, "a symbolic link"))
            else:
                self._blobs[path] = blob
        subject = Subject(name, commit, repository.web_address(), repository.prefix)
        super().__init__(subject, self._blobs, passed_over)
        weakref.finalize(self, _stop, self._readers)

    def blob_id(self, path: str) -> str:
        return self._blobs[path]

    def _read(self, path: str) -> bytes:
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = self.repository.start("cat-file", "--batch")
        reader = self._readers[os.getpid()]
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{self._blobs[path]}\n".encode())
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        present = len(header) == 3
        if present and int(header[2]) <= LARGEST_FILE:
            data = reader.stdout.read(int(header[2]))
            if reader.stdout.read(1):
                return data
            present = False
        _stop(self._readers)  # git has quit, or is still sending what we do not want
        raise UnreadableError(TOO_LARGE if present else "its content is absent from the repository")


def _stop(readers: "dict[int, subprocess.Popen[bytes]]") -> None:
    if reader := readers.pop(os.getpid(), None):
        reader.kill()
        reader.communicate()
