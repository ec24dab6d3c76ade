"""Reads commits from git's objects, with plumbing commands that run nothing the repository configures."""

import io
import os
import posixpath
import re
import subprocess
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from harnesscheck.sources.snapshot import (
    LARGEST_FILE,
    LARGEST_STREAM,
    LINK,
    SUBMODULE,
    TOO_LARGE,
    TOO_LARGE_TO_STREAM,
    Snapshot,
    blob_id_of,
)
from harnesscheck.types.errors import HarnesscheckError, TooLargeError, UnreadableError
from harnesscheck.types.report import Skipped, Subject

_HARDENED = ("--no-replace-objects", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")
_STREAMING = ("-c", f"core.bigFileThreshold={LARGEST_FILE}")  # or git holds a blob of up to 512 MiB whole
_ABSENT = "its content is absent from the repository"
_MOST_LINKS = 8  # in a chain
LONGEST_COMMAND = 120  # seconds
_REMOTES = (  # only a web address has the port of the web pages
    r"https?://(?:[^/]*@)?([\w.:-]+)/",
    r"(?:ssh|git)://(?:[^/]*@)?([\w.-]+)(?::\d+)?/",
    r"[\w.-]+@([\w.-]+):/?",
)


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
            if os.path.exists(root / ".git"):
                return cls(root / ".git", "".join(f"{part}/" for part in folder.relative_to(root).parts))
        return None

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        # A hook's GIT_* variables would point git elsewhere. With no protocol allowed, absent blobs stay absent.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        command = ["git", f"--git-dir={self.git_dir}", *_HARDENED, *_STREAMING, *arguments]
        pipe = subprocess.PIPE
        errors = subprocess.DEVNULL if "--batch" in arguments else pipe
        try:
            return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, env=environment, cwd=os.sep)
        except FileNotFoundError as error:
            raise HarnesscheckError("git is not installed, and it is needed to read a repository") from error

    def run(self, *arguments: str) -> str:
        with self.start(*arguments) as process:
            try:
                output, errors = process.communicate(timeout=LONGEST_COMMAND)
            except subprocess.TimeoutExpired as error:
                raise HarnesscheckError(f"git {arguments[0]} gave no answer in {LONGEST_COMMAND} seconds") from error
            finally:
                process.kill()
        if process.returncode:
            raise HarnesscheckError(f"git {arguments[0]} failed: {errors.decode(errors='replace').strip()}")
        return os.fsdecode(output)

    def commit(self, revision: str) -> str:
        self.run("rev-parse", "--git-dir")
        try:
            return self.run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        except HarnesscheckError as error:
            if revision == "HEAD":
                raise HarnesscheckError(
                    "the repository has no commit at HEAD yet. Make one, or name another."
                ) from error
            shallow = self.run("rev-parse", "--is-shallow-repository").strip() == "true"
            remedy = "It is a shallow clone: run `git fetch --unshallow`" if shallow else "Fetch it"
            raise HarnesscheckError(
                f"the repository has no commit {revision}. {remedy}, or choose another with --rev."
            ) from error

    def tracked(self) -> Iterator[tuple[str, bool, bool]]:
        """Each path, whether it is a submodule, and whether a sparse checkout leaves it out."""
        for entry in self.run("ls-files", "-z", "-t", "--stage", "--full-name").split("\0")[:-1]:
            details, path = entry.split("\t", 1)
            if path.startswith(self.prefix):
                yield path.removeprefix(self.prefix), details.startswith("160000", 2), details.startswith("S")

    def absent(self, tree: str) -> set[str]:
        """The blobs that a partial or damaged clone lacks. This never asks the remote."""
        return {line[1:] for line in self.run("rev-list", "--objects", "--quiet", "--missing=print", tree).split()}

    def web_address(self) -> str | None:
        """The origin's address, without any credentials."""
        url = self.run("config", "--default", "", "--get", "remote.origin.url").strip()
        forms = (re.fullmatch(rf"{host}([^?#]+?)(?:\.git)?/?(?:[?#].*)?", url) for host in _REMOTES)
        return next((f"https://{found[1]}/{found[2]}" for found in forms if found), None)


def is_bare(folder: Path) -> bool:
    has_parts = os.path.isfile(folder / "HEAD") and all(os.path.isdir(folder / name) for name in ("objects", "refs"))
    return has_parts and not os.path.lexists(folder / ".git")


class GitSnapshot(Snapshot):
    def __init__(self, repository: Repository, revision: str, name: str) -> None:
        self.repository = repository
        self._blobs: dict[str, str] = {}
        self._readers: dict[int, subprocess.Popen[bytes]] = {}  # by process, since workers are forked
        self._links: dict[str, str] = {}
        commit = repository.commit(revision)
        try:
            tree = repository.run("rev-parse", "--verify", f"{commit}:{repository.prefix}").strip()
            entries = repository.run("ls-tree", "-r", "-z", "--full-tree", tree).split("\0")[:-1]
        except HarnesscheckError as error:
            raise HarnesscheckError(
                f"could not list {repository.prefix or 'the files'} at {commit[:12]}. The commit has no such folder, "
                "or the clone lacks its trees and needs `git fetch --refetch --no-filter`."
            ) from error
        passed_over = []
        for entry in entries:
            details, path = entry.split("\t", 1)
            mode, kind, blob = details.split()
            if kind == "commit":
                passed_over.append(Skipped(path, SUBMODULE))
            elif mode == "120000":
                passed_over.append(Skipped(path, LINK))
                self._links[path] = blob
            else:
                self._blobs[path] = blob
        self._absent_blobs = repository.absent(tree)
        self.absent = frozenset(path for path, blob in self._blobs.items() if blob in self._absent_blobs)
        subject = Subject(name, commit, repository.web_address(), repository.prefix)
        super().__init__(subject, self._blobs, passed_over)
        weakref.finalize(self, _stop, self._readers)

    def blob_id(self, path: str) -> str:
        return self._blobs[path]

    def linked_file(self, link: str) -> str | None:
        with suppress(UnreadableError):
            for _ in range(_MOST_LINKS):
                if link in self._links:
                    destination = os.fsdecode(self._blob(self._links[link]))
                    link = posixpath.normpath(posixpath.join(posixpath.dirname(link), destination))
        return link if link in self else None

    def _read(self, path: str) -> bytes:
        return self._blob(self._blobs[path])

    def _blob(self, blob: str) -> bytes:
        if blob in self._absent_blobs:
            raise UnreadableError(_ABSENT)
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = self.repository.start("cat-file", "--batch")
        reader = self._readers[os.getpid()]
        assert reader.stdin and reader.stdout
        with suppress(BrokenPipeError):
            os.write(reader.stdin.fileno(), f"{blob}\n".encode())
        header = reader.stdout.readline().split()
        size = int(header[2]) if len(header) == 3 else None
        if size is not None and size <= LARGEST_FILE:
            data = reader.stdout.read(size)
            # git does not check this, and the id is the key of a cache that other repositories share.
            if blob_id_of(data, "sha1" if len(blob) == 40 else "sha256") == blob and reader.stdout.read(1):
                return data
        _stop(self._readers)  # git has quit, or is still sending what we do not want
        if size is not None and size > LARGEST_FILE:
            raise TooLargeError(TOO_LARGE)
        raise UnreadableError("its content is damaged in the repository")

    @contextmanager
    def _open(self, path: str) -> Iterator[IO[bytes]]:
        data = None
        with suppress(TooLargeError):
            data = self._read(path)
        if data is not None:
            yield io.BytesIO(data)
            return
        if int(self.repository.run("cat-file", "-s", self._blobs[path])) > LARGEST_STREAM:
            raise UnreadableError(TOO_LARGE_TO_STREAM)
        with self.repository.start("cat-file", "blob", self._blobs[path]) as process:
            assert process.stdout
            yield process.stdout
        if process.returncode > 0:  # a reader that stops early ends it by a signal instead
            raise UnreadableError("its content is damaged in the repository")


def _stop(readers: "dict[int, subprocess.Popen[bytes]]") -> None:
    if reader := readers.pop(os.getpid(), None):
        reader.kill()
        reader.communicate()
