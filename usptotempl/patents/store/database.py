"""The store's SQLite file: its schema, its format version, and its errors in plain words."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from usptotempl.common.errors import UnreadableFile, UserError
from usptotempl.common.files import writing_to

APPLICATION_ID = 0x55535054  # "USPT"
FORMAT_1 = """
CREATE TABLE pages (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    source       TEXT NOT NULL,
    host         TEXT NOT NULL,  -- this and the number requested are empty for a saved file
    asked_for    TEXT NOT NULL,
    format       TEXT NOT NULL,  -- html or json
    digest       BLOB NOT NULL,
    url          TEXT,
    fetched_at   TEXT,
    content_type TEXT,
    state        TEXT NOT NULL DEFAULT 'fetched',  -- then accepted or rejected
    reason       TEXT,           -- why it was rejected
    stands_in    INTEGER NOT NULL DEFAULT 0,  -- no longer used
    number       TEXT,           -- this and the rest are set once the page has given a record
    date         TEXT,
    fullness     INTEGER,
    read_at      REAL,
    UNIQUE (source, host, asked_for, format, digest)
);
CREATE INDEX pages_by_number ON pages (number);
CREATE TABLE bodies (page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, zstd BLOB NOT NULL);
CREATE TABLE runs (
    name        TEXT PRIMARY KEY,
    finished_at TEXT,           -- in formats 1 and 2, null for a run that was killed
    first_date  TEXT,           -- the issue dates selected, if any
    last_date   TEXT,
    whole_dates INTEGER,        -- whether it asked for every patent of those dates
    summary     TEXT NOT NULL,  -- JSON
    numbers     TEXT NOT NULL   -- of its records, with spaces between
);
"""
# {table} is TABLE, or TEMP TABLE where an older store is only read.
FORMAT_2 = """
CREATE {table} files (
    run    TEXT NOT NULL,
    name   TEXT NOT NULL,    -- of a saved page's file
    digest BLOB NOT NULL,
    taught INTEGER NOT NULL  -- whether taught rules gave it a record
);
-- Format 1 kept neither a saved page's name nor its run.
INSERT INTO files SELECT '', url, digest, 0 FROM pages
WHERE id IN (SELECT max(id) FROM pages WHERE source = 'pages' AND state != 'rejected' GROUP BY url);
CREATE {table} witnesses (  -- what the service says of a page elsewhere, such as in its search row
    page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    json BLOB NOT NULL
);
CREATE {table} weekly_files (
    id         INTEGER PRIMARY KEY,
    path       TEXT NOT NULL UNIQUE,  -- under weekly-files/
    source     TEXT NOT NULL,
    digest     TEXT NOT NULL,
    front      INTEGER NOT NULL,      -- whether it holds front pages only
    revision   INTEGER NOT NULL,
    url        TEXT,
    fetched_at TEXT
);
CREATE {table} documents (  -- those of a weekly file that a run selected
    number   TEXT NOT NULL,
    file     INTEGER NOT NULL REFERENCES weekly_files ON DELETE CASCADE,
    date     TEXT,
    fullness INTEGER NOT NULL,
    whole    INTEGER NOT NULL,
    read_at  REAL NOT NULL,
    PRIMARY KEY (number, file)
) WITHOUT ROWID;
CREATE {table} downloads (  -- every request for a weekly file, since the portal limits them
    host   TEXT NOT NULL,
    name   TEXT NOT NULL,
    at     REAL NOT NULL,
    served INTEGER NOT NULL DEFAULT 0
);
"""
FORMAT_3 = """
-- A run's gaps and a witness's doubt have kinds, and a run's numbers are packed, as in number_set.py.
CREATE {table} attempts (  -- the latest crawl of each name, until it replaces that name's run
    name        TEXT PRIMARY KEY,
    first_date  TEXT,
    last_date   TEXT,
    whole_dates INTEGER,
    summary     TEXT NOT NULL
);
"""
INDEXES = "CREATE INDEX IF NOT EXISTS documents_by_file ON documents (file, date);"
MIGRATIONS = (FORMAT_1, FORMAT_2, FORMAT_3)
FORMAT_VERSION = len(MIGRATIONS)


class Database:
    """Each transaction is committed at once, so a kill loses nothing that was stored.

    Writers take turns by a lock file, since SQLite up to 3.51.2 can corrupt its log when one connection
    commits while another checkpoints (sqlite.org/wal.html, the WAL-reset bug).

    With `create` false the store is only read, and one of an older format is left as it is.
    """

    def __init__(self, path: Path, create: bool = True) -> None:
        self.path = path
        self._lock = FileLock(path.with_name(f".{path.name}.lock"), poll_interval=0.002)
        with writing_to(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        with self._plain_errors():
            self._db = _connect(path) if create else _connect_to_read(path)
            version = self._version()
            if not create and not version:
                raise UnreadableFile(f"{path} is empty, not a usptotempl store.")
            if not create:
                self._db.executescript("".join(MIGRATIONS[version:]).format(table="TEMP TABLE"))
            elif version < FORMAT_VERSION:
                self._migrate()
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")

    def close(self) -> None:
        self._db.close()

    def _migrate(self) -> None:
        with writing_to(self.path.parent), self._lock:  # two crawls may both find an old store, or none
            steps = "".join(MIGRATIONS[self._version() :]).format(table="TABLE")
            self._db.executescript(
                f"PRAGMA journal_mode = WAL; BEGIN; {steps} {INDEXES}"
                f" PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
            )

    def execute(self, sql: str, values: Sequence[object]) -> sqlite3.Cursor:
        """A change. It belongs inside a transaction."""
        return self._db.execute(sql, values)

    def _version(self) -> int:
        """The file's format, or 0 for an empty file."""
        [(owner, version, tables)] = self.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )
        if version > FORMAT_VERSION and owner == APPLICATION_ID:
            raise UnreadableFile(
                f"The store {self.path} has format {version}, from a newer release of usptotempl; "
                f"this one reads format {FORMAT_VERSION}. It was left untouched."
            )
        if (tables or version) and not (owner == APPLICATION_ID and version):
            raise UnreadableFile(
                f"{self.path} is a database, but not a usptotempl store. It was left untouched."
            )
        return int(version)

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._plain_errors():
            return self._db.execute(sql, values).fetchall()

    def each_row(self, sql: str, *values: object) -> Iterator[Any]:
        with self._plain_errors():
            yield from self._db.execute(sql, values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One that is begun within another is a part of it."""
        if self._lock.is_locked:
            yield
            return
        with self._plain_errors(), writing_to(self.path), self._lock, self._db:
            yield

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            hint = " Is the disk full, or the folder not writable?" if "locked" not in str(error) else ""
            raise UserError(f"Cannot use the store {self.path}: {error}.{hint}") from None
        except sqlite3.DatabaseError as error:
            raise self.damaged(str(error)) from None

    def damaged(self, fault: str) -> UnreadableFile:
        return UnreadableFile(
            f"The store {self.path} is damaged ({fault}). It was left untouched: restore it, or move it away."
        )


def _connect(path: Path, options: str = "") -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?{options}", timeout=120, uri=True)


def _connect_to_read(path: Path) -> sqlite3.Connection:
    """Even a reader writes an index beside the store. Where it cannot, and there is no log, no one writes."""
    has_log = path.with_name(f"{path.name}-wal").exists()
    return _connect(path, "" if has_log or os.access(path.parent, os.W_OK) else "immutable=1")
