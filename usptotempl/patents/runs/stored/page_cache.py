"""The records of stored pages, kept so that a page is parsed once. It is a cache: any fault is a miss."""

from __future__ import annotations

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from usptotempl.common.compression import zstd

# `state` names all that the row was made from, the code included, so it is also the format's version.
SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS pages (number TEXT PRIMARY KEY, state TEXT, layout BLOB, record BLOB);
"""
FRAME: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}


class PageCache:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            path.parent.mkdir(exist_ok=True)
            self._db = sqlite3.connect(path, isolation_level=None)
        except (OSError, sqlite3.Error):
            self._db = sqlite3.connect("", isolation_level=None)  # a temporary file
        self._first_row(SCHEMA, script=True)

    def close(self) -> None:
        self._db.close()

    def layout(self, number: str, state: str) -> bytes | None:
        return self._unpacked("SELECT layout FROM pages WHERE (number, state) = (?, ?)", number, state)

    def record(self, number: str, state: str) -> bytes | None:
        return self._unpacked("SELECT record FROM pages WHERE (number, state) = (?, ?)", number, state)

    def put(self, number: str, state: str, layout: bytes, record: bytes) -> None:
        frames = (zstd.compress(part, options=FRAME) for part in (layout, record))
        self._first_row("REPLACE INTO pages VALUES (?, ?, ?, ?)", number, state, *frames)

    def _unpacked(self, sql: str, *values: object) -> bytes | None:
        with suppress(TypeError, zstd.ZstdError):
            return zstd.decompress(self._first_row(sql, *values)[0])
        return None

    def _first_row(self, sql: str, *values: object, script: bool = False) -> Any:
        try:
            return (self._db.executescript(sql) if script else self._db.execute(sql, values)).fetchone()
        except sqlite3.OperationalError:  # read-only, full or busy
            return None
        except sqlite3.DatabaseError:  # damaged: the next command starts a new one
            with suppress(OSError):
                self._path.unlink()
            return None
