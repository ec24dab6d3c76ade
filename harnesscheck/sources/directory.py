"""A working tree: the files that git tracks there, and those that its own ignore files do not exclude."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from harnesscheck.sources.git import Repository
from harnesscheck.sources.ignored import ignore_rules
from harnesscheck.sources.snapshot import (
    LARGEST_FILE,
    LARGEST_STREAM,
    LINK,
    SUBMODULE,
    TOO_LARGE,
    TOO_LARGE_TO_STREAM,
    Snapshot,
)
from harnesscheck.types.errors import HarnesscheckError, TooLargeError, UnreadableError
from harnesscheck.types.report import Skipped, Subject

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER_SOURCE = {".git", "__pycache__", "node_modules", ".tox", ".nox", ".mypy_cache", ".ruff_cache", ".pytest_cache"}


class DirectorySnapshot(Snapshot):
    def __init__(self, root: Path, repository: Repository | None = None) -> None:
        self.root = root
        self.repository = repository
        self._found: set[str] = set()
        self._passed: set[Skipped] = set()
        self._walk()
        subject = Subject(root.name)
        if repository:
            try:
                self._add_tracked(repository)
                subject = Subject(root.name, None, repository.web_address(), repository.prefix)
            except HarnesscheckError:
                self.notes = ("git could not list the tracked files, so any that a .gitignore covers were left out.",)
        super().__init__(subject, self._found, self._passed)

    def linked_file(self, link: str) -> str | None:
        path = Path(os.path.relpath(os.path.realpath(self.root / link), self.root)).as_posix()
        return path if path in self else None

    def _add_tracked(self, repository: Repository) -> None:
        for path, is_submodule, is_sparse in repository.tracked():
            if path in self._found or ".." in path.split("/") or path.startswith("/"):
                continue
            if is_submodule and not any(each.startswith(f"{path}/") for each in self._found):
                self._passed.add(Skipped(path, SUBMODULE))
            elif os.path.lexists(self.root / path):
                self._add(path)
            elif is_sparse:
                self._passed.add(Skipped(path, "outside the sparse checkout: use --rev HEAD"))

    def _walk(self) -> None:
        pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
        while pending:
            folder, ignores = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(self.root / folder)}
                if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
                    ignores = [(folder, ignore_rules((self.root / folder / ".gitignore").read_bytes())), *ignores]
            except OSError as error:
                self._passed.add(Skipped(folder or "./", error.strerror or "cannot be listed"))
                continue
            if folder and "pyvenv.cfg" in entries:
                continue
            for name, entry in entries.items():
                is_folder = entry.is_dir(follow_symlinks=False)
                path = folder + name + "/" * is_folder
                if name in _NEVER_SOURCE or _ignored(path, ignores):
                    continue
                if is_folder:
                    pending.append((path, ignores))
                elif entry.is_file(follow_symlinks=False):
                    self._found.add(path)
                else:
                    self._add(path)

    def _add(self, path: str) -> None:
        file = self.root / path
        if os.path.realpath(file) != str(file):
            self._passed.add(Skipped(path, LINK))
        elif os.path.isfile(file):
            self._found.add(path)
        elif not os.path.isdir(file):
            self._passed.add(Skipped(path, "not a regular file"))

    def _read(self, path: str) -> bytes:
        file = self.root / path
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise TooLargeError(TOO_LARGE)
            return file.read_bytes()
        except OSError as error:
            raise UnreadableError(error.strerror or "cannot be read") from error

    @contextmanager
    def _open(self, path: str) -> Iterator[IO[bytes]]:
        try:
            with (self.root / path).open("rb") as stream:
                if os.fstat(stream.fileno()).st_size > LARGEST_STREAM:
                    raise UnreadableError(TOO_LARGE_TO_STREAM)
                yield stream
        except OSError as error:
            raise UnreadableError(error.strerror or "cannot be read") from error


def _ignored(path: str, ignores: "list[tuple[str, GitIgnoreSpec]]") -> bool:
    for folder, rules in ignores:  # the nearest file with an opinion decides
        verdict = rules.check_file(path.removeprefix(folder)).include
        if verdict is not None:
            return verdict
    return False
