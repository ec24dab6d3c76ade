"""Files too large to hold: read line by line, of which a bounded part is kept."""

import hashlib
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from harnesscheck.sources.snapshot import LARGEST_FILE, Snapshot, unless_pointer
from harnesscheck.types.errors import TooLargeError, UnreadableError

T = TypeVar("T")
Lines = Callable[[], Iterable[str]]  # each call starts from the top

STREAMED = (".jsonl", ".ndjson", ".csv", ".tsv")
MOST_ROWS = 1_000_000
MOST_KEPT = LARGEST_FILE  # characters
_LONGEST_TEXT = 120
_CHUNK = 2**20


def whole_or_streamed(
    snapshot: Snapshot, path: str, parse: Callable[[str], T], stream: Callable[[Lines], T] | None
) -> T:
    try:
        text = snapshot.text(path)
    except TooLargeError:
        if stream and path.lower().endswith(STREAMED):
            return stream(lambda: snapshot.lines(path))
        raise
    return parse(text)


def file_digest(snapshot: Snapshot, path: str) -> str:
    with snapshot.open(path) as stream:
        total = hashlib.sha256(unless_pointer(stream.read(_CHUNK)))
        while chunk := stream.read(_CHUNK):
            total.update(chunk)
    return total.hexdigest()


def text_digest(snapshot: Snapshot, path: str) -> str:
    """The SHA-256 of a text with Unix line ends and no byte-order mark. Empty if the file is not text."""
    total = hashlib.sha256()
    try:
        for line in snapshot.lines(path):
            total.update(line.encode())
    except UnreadableError:
        return ""
    return total.hexdigest()


def bounded(rows: Iterable[T], size: Callable[[T], int] = lambda row: len(repr(row))) -> Iterator[T]:
    """The rows, until there is too much to keep in memory."""
    kept = 0
    for count, row in enumerate(rows, 1):
        kept += size(row)
        if count > MOST_ROWS:
            raise UnreadableError(f"it has more than the limit of {MOST_ROWS:,} rows")
        if kept > MOST_KEPT:
            raise UnreadableError(f"the fields that are needed of it pass the limit of {MOST_KEPT // 2**20} MiB")
        yield row


def abridged(text: str) -> str:
    """Its opening, and a checksum by which long texts still differ."""
    if len(text) <= _LONGEST_TEXT:
        return text
    return f"{text[:_LONGEST_TEXT]}... {zlib.crc32(text.encode(errors='surrogatepass')):08x}"


def short_values(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if isinstance(value, str) and len(value) <= _LONGEST_TEXT}
