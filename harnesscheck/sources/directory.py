"""A working tree: the files that git tracks there, and those that its own ignore files do not exclude."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from harnesscheck.sources.git import Repository
from harnesscheck.sources.snapshot import LARGEST_FILE, TOO_LARGE, Snapshot
from harnesscheck.types.errors import UnreadableError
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
        for path in repository.tracked() if repository else ():
            if path not in self._found and os.path.lexists(root / path):
                self._add(path)
        address = repository.web_address() if repository else None
        subject = Subject(root.name, None, address, repository.prefix if repository else "")
        super().__init__(subject, self._found, self._passed)

    def _walk(self) -> None:
        pending: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
        while pending:
            folder, ignores = pending.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(self.root / folder)}
                if ".gitignore" in entries and entries[".gitignore"].is_file(follow_symlinks=False):
                    ignores = [(folder, _ignore_rules(self.root / folder / ".gitignore")), *ignores]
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
            self._passed.add(Skipped(path, "a symbolic link"))
        elif file.is_file():
            self._found.add(path)
        elif not file.is_dir():
            self._passed.add(Skipped(path, "not a regular file"))

    def _read(self, path: str) -> bytes:
        file = self.root / path
        try:
            if file.stat().st_size > LARGEST_FILE:
                raise UnreadableError(TOO_LARGE)
            return file.read_bytes()
        except OSError as error:
            raise UnreadableError(error.strerror or "cannot be read") from error


def _ignore_rules(file: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(file.read_text("utf-8-sig", "surrogateescape").splitlines())


def _ignored(path: str, ignores: "list[tuple[str, GitIgnoreSpec]]") -> bool:
    for folder, rules in ignores:  # the nearest file with an opinion decides
        verdict = rules.check_file(path.removeprefix(folder)).include
        if verdict is not None:
            return verdict
    return False
