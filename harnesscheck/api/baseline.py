"""Where a project's baseline is kept."""

import os
from pathlib import Path

from harnesscheck.reports.files import write_file
from harnesscheck.sources.baseline import FILE, Fingerprint, baseline_text, parse_baseline
from harnesscheck.sources.directory import DirectorySnapshot
from harnesscheck.sources.snapshot import Snapshot
from harnesscheck.types.errors import HarnesscheckError, UnreadableError


class Baseline:
    """The file that the user names, or else the one at the target's root, if it is there."""

    def __init__(self, snapshot: Snapshot, named: str | os.PathLike[str] | None, *, may_create: bool) -> None:
        self.entries: list[Fingerprint] = []
        self._file = None if named is None else Path(named)
        name = FILE if named is None else os.fspath(named)
        if named is None and isinstance(snapshot, DirectorySnapshot):
            self._file = snapshot.root / FILE  # from the disk, since many harnesses tell git to ignore *.json
            if self._file.is_symlink():
                raise HarnesscheckError(f"{FILE} is a symbolic link, which is not followed: use --baseline FILE")
            if self._file.exists() and not self._file.is_file():
                raise HarnesscheckError(f"{FILE} is not a regular file")
        try:
            if self._file is None and FILE in snapshot:
                self.entries = parse_baseline(snapshot.read(FILE), name)
            elif self._file and (self._file.exists() or (named is not None and not may_create)):
                self.entries = parse_baseline(self._file.read_bytes(), name)
        except (OSError, UnreadableError) as error:
            raise HarnesscheckError(f"could not read {name}: {getattr(error, 'strerror', error)}") from error

    def save(self, entries: list[Fingerprint]) -> None:
        if self._file is None:
            raise HarnesscheckError("a commit has no folder to hold the baseline: say where with --baseline FILE")
        write_file(self._file, baseline_text(entries))
        self.entries = entries
