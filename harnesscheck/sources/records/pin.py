"""Opens the source that a record set describes, at the revision that it names and at no other."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from harnesscheck.sources.directory import DirectorySnapshot
from harnesscheck.sources.git import GitSnapshot, Repository
from harnesscheck.sources.records.folder import is_our_verification
from harnesscheck.sources.snapshot import LARGEST_FILE, MemorySnapshot, Snapshot
from harnesscheck.sources.streams import text_digest
from harnesscheck.sources.target import Target, open_target
from harnesscheck.types.errors import HarnesscheckError, TooLargeError, UnreadableError
from harnesscheck.types.records import MANIFEST, Pin

_DEEPEST_SEARCH = 200  # commits, when looking for a directory's pinned content


class PinNotFoundError(HarnesscheckError):
    """A directory no longer has the pinned content, and no commit has it either."""


class Source(Snapshot):
    """A snapshot without the records themselves, which must not vouch for their own quotations and names."""

    def __init__(self, whole: Snapshot, records: Path | None, root: Path | None) -> None:
        self.whole = whole
        self.records_folder = ""  # where the records lie in the source, if they do
        own = set()
        if records and root and records.is_relative_to(root):
            folder = records if records.is_dir() else records.parent
            self.records_folder = "".join(f"{part}/" for part in folder.relative_to(root).parts)
            files = [file for file in records.iterdir() if _is_record(file)] if records.is_dir() else [records]
            own = {self.records_folder + file.name for file in files}
        super().__init__(whole.subject, set(whole.paths) - own, whole.passed_over)
        self.notes, self.absent = whole.notes, whole.absent

    @property
    def repository(self) -> Repository | None:
        return self.whole.repository if isinstance(self.whole, GitSnapshot | DirectorySnapshot) else None

    def blob_id(self, path: str) -> str:
        return self.whole.blob_id(path)

    def _read(self, path: str) -> bytes:
        return self.whole.read(path)

    def _open(self, path: str) -> AbstractContextManager[IO[bytes]]:
        return self.whole.open(path)

    def linked_file(self, link: str) -> str | None:
        return self.whole.linked_file(link)


@contextmanager
def open_source(target: Target, rev: str | None, records: Path) -> Iterator[Source]:
    with open_target(target, rev) as snapshot:
        yield Source(snapshot, records.resolve(), Path(os.path.realpath(target)))


@contextmanager
def open_pinned(pin: Pin, target: Target | None, rev: str | None, records: Path) -> Iterator[Source | None]:
    """The source at `rev`, or else at the pin. None when it was not supplied."""
    if target is None:
        yield None
    elif pin.kind == "capture":
        yield _capture(pin, Path(target))
    else:
        with open_source(target, rev or (pin.revision if pin.kind == "git" else None), records) as source:
            yield _with_digest(source, pin, target, records) if pin.kind == "directory" and not rev else source


def is_at(source: Source, pin: Pin) -> bool:
    if pin.kind == "git":
        return (source.subject.revision or "").startswith(pin.revision.lower())
    return pin.kind != "directory" or tree_digest(source) == pin.revision


def tree_digest(source: Snapshot) -> str:
    """Names a tree by its paths and content alone, so it is the same in any clone or archive."""
    files = ((path, _content(source, path)) for path in source.paths)
    return digest((path, data) for path, data in files if not (path.endswith(".md") and is_our_verification(data)))


def digest(files: Iterable[tuple[str, bytes]]) -> str:
    """Line ends do not count, since git changes them on Windows."""
    total = hashlib.sha256()
    for path, each in sorted((path, hashlib.sha256(data.replace(b"\r\n", b"\n")).digest()) for path, data in files):
        total.update(os.fsencode(path) + b"\0" + each)
    return f"sha256:{total.hexdigest()}"


def _content(source: Snapshot, path: str) -> bytes:
    """Large data stands for itself by its hash."""
    try:
        return source.read(path)
    except TooLargeError:
        return text_digest(source, path).encode()
    except UnreadableError:
        return b""


def _is_record(file: Path) -> bool:
    return file.suffix.lower() == ".md" or file.name in (MANIFEST, "harnesscheck.yaml")


def _with_digest(source: Source, pin: Pin, target: Target, records: Path) -> Source:
    present = tree_digest(source)
    if present == pin.revision:
        return source
    if repository := source.repository:
        with suppress(HarnesscheckError):  # a repository with no commit yet
            folder = [f":(top,literal){repository.prefix}"] if repository.prefix else []
            for commit in repository.run("rev-list", f"--max-count={_DEEPEST_SEARCH}", "HEAD", "--", *folder).split():
                snapshot = GitSnapshot(repository, commit, source.subject.name)
                earlier = Source(snapshot, records.resolve(), Path(os.path.realpath(target)))
                if tree_digest(earlier) == pin.revision:
                    return earlier
    raise PinNotFoundError(
        f"the records pin the content {pin.revision}, but {target} is now {present}, and no recent commit has the "
        "pinned content. Run `drift` to see which records still hold, and `drift --repin` to move the pin."
    )


def _capture(pin: Pin, location: Path) -> Source:
    """The one file that has the capture's hash, under the name `capture`."""
    files = sorted(location.iterdir()) if location.is_dir() else [location]
    for file in files:
        with suppress(OSError):
            data = file.read_bytes() if file.is_file() and file.stat().st_size <= LARGEST_FILE else b""
            if hashlib.sha256(data).hexdigest() == pin.sha256.lower():
                snapshot = MemorySnapshot({"capture": data})
                snapshot.subject = replace(snapshot.subject, name=file.name)
                return Source(snapshot, None, None)
    raise HarnesscheckError(
        f"the records describe a capture with SHA-256 {pin.sha256 or '(not stated)'}, and {location} has no such "
        "file. Leave out --source to check the records alone."
    )
