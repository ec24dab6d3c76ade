"""A fixed set of files, wherever they are kept."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import IO

from harnesscheck.sources.python import decode
from harnesscheck.types.errors import UnreadableError
from harnesscheck.types.report import Skipped, Subject

LARGEST_FILE = 64 * 2**20
TOO_LARGE = f"larger than the limit of {LARGEST_FILE // 2**20} MiB"
LARGEST_STREAM = 2**30
TOO_LARGE_TO_STREAM = f"larger than the limit of {LARGEST_STREAM // 2**30} GiB"
LINK, SUBMODULE = "a symbolic link", "a submodule"


def unless_pointer(opening: bytes) -> bytes:
    if opening.startswith(b"version https://git-lfs.github.com/spec/"):
        raise UnreadableError("only a Git LFS pointer: run `git lfs pull` and name the checkout, without --rev")
    return opening


def blob_id_of(data: bytes, algorithm: str = "sha1") -> str:
    digest = hashlib.new(algorithm, b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


class Snapshot(ABC):
    """Paths are relative and use `/`. Only a listed path can be read, so none leaves the target."""

    notes: tuple[str, ...] = ()  # for the coverage
    absent: frozenset[str] = frozenset()  # listed paths whose content is known not to be there

    def __init__(self, subject: Subject, paths: Iterable[str], passed_over: Iterable[Skipped] = ()) -> None:
        self.subject = subject
        self.paths = tuple(sorted(paths))
        self.passed_over = tuple(sorted(passed_over))  # links, submodules and folders that were not entered
        self._listed = frozenset(self.paths)

    def __contains__(self, path: str) -> bool:
        return path in self._listed

    def read(self, path: str) -> bytes:
        if path not in self:
            raise UnreadableError("no such file")
        return self._read(path)

    def text(self, path: str) -> str:
        """Python source as Python decodes it, and anything else as UTF-8."""
        if path.endswith(".py"):
            return decode(self.read(path))
        try:
            return unless_pointer(self.read(path)).decode("utf-8-sig")
        except UnicodeDecodeError as error:
            raise UnreadableError(f"not UTF-8 (byte {error.start}); save it as UTF-8") from error

    def open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """The bytes of a file that may be too large for `read`."""
        if path not in self:
            raise UnreadableError("no such file")
        return self._open(path)

    def lines(self, path: str) -> Iterator[str]:
        """The text of such a file, a line at a time, with universal line ends."""
        with self.open(path) as stream, io.TextIOWrapper(stream, "utf-8-sig") as text:
            try:
                while line := text.readline(LARGEST_FILE + 1):
                    if len(line) > LARGEST_FILE:
                        raise UnreadableError(f"it has a line that is {TOO_LARGE}")
                    yield line
            except UnicodeDecodeError as error:
                raise UnreadableError("not UTF-8; save it as UTF-8") from error

    def linked_file(self, link: str) -> str | None:
        """The listed path that a symbolic link leads to, if any."""
        return None

    def blob_id(self, path: str) -> str:
        """Git's name for the content, so that a checkout and its commit share cache entries."""
        return blob_id_of(self.read(path))

    @abstractmethod
    def _read(self, path: str) -> bytes: ...

    def _open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return io.BytesIO(self._read(path))


class MemorySnapshot(Snapshot):
    """Files held in memory, alone or laid over another snapshot."""

    def __init__(self, files: Mapping[str, str | bytes], base: Snapshot | None = None) -> None:
        super().__init__(base.subject if base else Subject("example"), {*files, *(base.paths if base else ())})
        self._files = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
        self._base = base

    def blob_id(self, path: str) -> str:
        return self._base.blob_id(path) if self._base and path not in self._files else super().blob_id(path)

    def _read(self, path: str) -> bytes:
        return self._base.read(path) if self._base and path not in self._files else self._files[path]

    def _open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self._base.open(path) if self._base and path not in self._files else super()._open(path)
