"""The cache of records, which a crawl fills, and feeds, exports and queries read.

One SQLite table has the record of each page, and the index of each weekly file's Parquet tables.
"""

from __future__ import annotations

import json
import os
import sqlite3
import weakref
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from filelock import FileLock

from usptotempl.common.compression import zstd
from usptotempl.common.errors import UserError
from usptotempl.common.files import scratch_folder, writing_to
from usptotempl.common.output import Output

CACHE_FILE = "records.sqlite"
SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS records (name TEXT PRIMARY KEY, state TEXT, zstd BLOB);
"""
SELECT = "SELECT zstd FROM records WHERE (name, state) = (?, ?)"
FRAME: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}


class CacheKey(NamedTuple):
    """`state` is a digest of all that the value was made from, the code included, so none is ever stale."""

    name: str
    state: str

    @property
    def columns(self) -> tuple[str, str]:
        """The state repeats the name, which SQLite reads from its index: a damaged one may lead anywhere."""
        return self.name, f"{self.state} {self.name}"


class RecordCache:
    """The cache of an output folder. What is damaged in it counts as absent.

    Writers take turns by a lock file, as the store's do. SQLite also makes no one wait for a new log.
    """

    def __init__(self, output: Output) -> None:
        self.output = output

    @cached_property
    def path(self) -> Path:
        """In a temporary folder, if the output folder cannot be written."""
        with suppress(OSError):
            self.output.cache.mkdir(exist_ok=True)
        return (self.output.cache if os.access(self.output.cache, os.W_OK) else scratch_folder()) / CACHE_FILE

    def get(self, key: CacheKey) -> bytes | None:
        try:
            row = self._db.execute(SELECT, key.columns).fetchone()
            return zstd.decompress(row[0]) if row else None
        except (sqlite3.OperationalError, OSError, zstd.ZstdError, TypeError):
            return None
        except sqlite3.DatabaseError:
            self._start_anew()
            return None

    def data(self, key: CacheKey) -> Any:
        """What `packed` was given, or None."""
        if (text := self.get(key)) is None:
            return None
        try:
            return msgspec.json.decode(text)
        except msgspec.DecodeError:  # half a surrogate pair
            return json.loads(text)

    def put(self, rows: Iterable[tuple[CacheKey, bytes]]) -> None:
        """Each value as `compressed` or `packed` gives it, in place of whatever had its name."""
        values = ((*key.columns, value) for key, value in rows)
        try:
            with writing_to(self.path), self._lock, self._db:
                self._db.executemany("REPLACE INTO records VALUES (?, ?, ?)", values)
        except sqlite3.OperationalError as error:
            raise UserError(f"Cannot write {self.path}: {error}. Is the disk full?") from None
        except sqlite3.DatabaseError:
            self._start_anew()
            raise self.lost() from None

    def lost(self) -> UserError:
        return UserError(f"The cache {self.path} was damaged or removed. Run the same command again.")

    @cached_property
    def _lock(self) -> FileLock:
        return FileLock(self.path.with_name(f".{CACHE_FILE}.lock"), poll_interval=0.002)

    @cached_property
    def _db(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path, timeout=120, check_same_thread=False)  # a week is read in a thread
        weakref.finalize(self, db.close)
        with self._lock:
            return db.executescript(SCHEMA).connection

    def _start_anew(self) -> None:
        vars(self).pop("_db", None)
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                self.path.with_name(CACHE_FILE + suffix).unlink()


def compressed(value: bytes) -> bytes:
    """Apart from `put`, so that the process which read a document can do it."""
    return zstd.compress(value, options=FRAME)


def packed(data: object) -> bytes:
    """Plain JSON data."""
    try:
        return compressed(msgspec.json.encode(data))
    except UnicodeEncodeError:  # half a surrogate pair, which a JSON document can hold
        return compressed(json.dumps(data).encode())
