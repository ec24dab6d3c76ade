"""Keeps lowered files outside the target, by their content and by the lowering's own. It is always disposable."""

import hashlib
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

LARGEST_CACHE = 1024 * 2**20
_SCHEMA = "CREATE TABLE IF NOT EXISTS lowered (key TEXT PRIMARY KEY, stored REAL, checksum INTEGER, data BLOB)"


def load(blob_ids: Iterable[str]) -> dict[str, bytes]:
    found = {}
    with _Guarded() as file, closing(_connect(file)) as database:
        for blob in blob_ids:
            row = database.execute("SELECT checksum, data FROM lowered WHERE key = ?", (_key(blob),)).fetchone()
            if row and isinstance(row[1], bytes) and row[0] == zlib.crc32(row[1]):
                found[blob] = row[1]
    return found


def store(lowered: dict[str, bytes]) -> None:
    rows = [(_key(blob), time.time(), zlib.crc32(data), data) for blob, data in lowered.items()]
    with _Guarded() as file, closing(_connect(file)) as database, database:
        pages, free, size = (
            database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
        if (pages - free) * size > LARGEST_CACHE:
            database.execute("DELETE FROM lowered WHERE stored <= (SELECT avg(stored) FROM lowered)")
        database.executemany("INSERT OR REPLACE INTO lowered VALUES (?, ?, ?, ?)", rows)


class _Guarded:
    """The cache's file. A cache that is locked or unwritable is done without, and a corrupt one is removed."""

    def __enter__(self) -> Path:
        from platformdirs import user_cache_path

        self.file = Path(os.environ.get("HARNESSCHECK_CACHE") or user_cache_path("harnesscheck")) / "lowered.sqlite"
        return self.file

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if type(error) is sqlite3.DatabaseError:
            with suppress(OSError):
                self.file.unlink()
        return isinstance(error, sqlite3.Error | OSError)


def _connect(file: Path) -> sqlite3.Connection:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = sqlite3.connect(file, timeout=2)
    database.execute("PRAGMA synchronous = OFF")  # the checksums catch what a power cut tears
    database.execute(_SCHEMA)
    return database


def _key(blob: str) -> str:
    return f"{_version()}:{blob}"


@cache
def _version() -> str:
    package = Path(__file__).parents[2]
    lowering = sorted(Path(__file__).parent.glob("*.py"))
    files = [
        *lowering,
        package / "analyzer/values.py",
        package / "sources/python.py",
        package / "sources/newer_syntax.py",
    ]
    return hashlib.sha256(b"".join([sys.version.encode(), *(file.read_bytes() for file in files)])).hexdigest()[:16]
