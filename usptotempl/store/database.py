"""The store: every fetched page, compressed, and what each run made of them. One SQLite file."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import FileLock

from usptotempl.errors import UnreadableFile, UserError
from usptotempl.files import writing_to
from usptotempl.page import Page
from usptotempl.record import Patent, fullness, number_order
from usptotempl.store.compression import zstd
from usptotempl.summary import Summary

APPLICATION_ID = 0x55535054  # "USPT"
FORMAT_VERSION = 1
SCHEMA = f"""
BEGIN;
CREATE TABLE pages (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    source       TEXT NOT NULL,
    asked_for    TEXT NOT NULL,  -- the number requested; empty for a saved file
    format       TEXT NOT NULL,  -- html or json
    digest       BLOB NOT NULL,
    url          TEXT,
    fetched_at   TEXT,
    content_type TEXT,
    state        TEXT NOT NULL DEFAULT 'fetched',  -- then accepted or rejected
    reason       TEXT,           -- why it was rejected
    stands_in    INTEGER NOT NULL DEFAULT 0,  -- a JSON document that gave the record for want of a page
    number       TEXT,           -- this and the rest are set once the page has given a record
    date         TEXT,
    fullness     INTEGER,
    read_at      REAL,
    UNIQUE (source, asked_for, format, digest)
);
CREATE INDEX pages_by_number ON pages (number);
CREATE TABLE bodies (page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, zstd BLOB NOT NULL);
CREATE TABLE runs (
    name        TEXT PRIMARY KEY,
    finished_at TEXT NOT NULL,
    summary     TEXT NOT NULL,  -- JSON
    numbers     TEXT NOT NULL   -- of its records, with spaces between
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
VERDICT = "state, reason, stands_in, number, date, fullness, read_at"
COPIED = f"source, asked_for, format, digest, url, fetched_at, content_type, {VERDICT}"
SAME_COPY = "(source, asked_for, format, digest) = (?, ?, ?, ?)"
ACCEPTED_DOCUMENT = "(source, asked_for, format, state) = (?, ?, 'json', 'accepted')"

Format = Literal["html", "json"]


class Holding(NamedTuple):
    """The best page and the best JSON document of one patent."""

    number: str
    source: str
    page: int | None
    document: int | None


class Store:
    """Each change is committed at once, so a kill loses nothing that was stored."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with writing_to(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        with self._plain_errors():
            self._db = sqlite3.connect(path, timeout=120)
            if not self._has_schema():
                with writing_to(path.parent), self.lock():
                    if not self._has_schema():
                        self._db.executescript("PRAGMA journal_mode = WAL;" + SCHEMA)
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")

    def close(self) -> None:
        self._db.close()

    def lock(self) -> FileLock:
        """For work on the folder that two crawls must not do at once."""
        return FileLock(self.path.with_name(f".{self.path.name}.lock"))

    def put(self, source: str, asked_for: str, form: Format, page: Page) -> tuple[int, bool]:
        """The id of these bytes, and whether they are new. No copy of a page overwrites another."""
        key = (source, asked_for, form, hashlib.sha256(page.body).digest()[:16])
        with self._transaction():
            inserted = self._db.execute(
                "INSERT OR IGNORE INTO pages"
                " (source, asked_for, format, digest, url, fetched_at, content_type)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                (*key, page.url, page.fetched_at, page.content_type),
            )
            if inserted.rowcount:
                self._db.execute(
                    "INSERT INTO bodies VALUES (?, ?)", (inserted.lastrowid, zstd.compress(page.body))
                )
            [(page_id,)] = self._rows(f"SELECT id FROM pages WHERE {SAME_COPY}", *key)
        return page_id, bool(inserted.rowcount)

    def page(self, page_id: int) -> Page:
        rows = self._rows(
            "SELECT zstd, url, fetched_at, content_type FROM pages JOIN bodies ON page = id WHERE id = ?",
            page_id,
        )
        try:
            [(packed, *origin)] = rows
            return Page(zstd.decompress(packed), *origin)
        except (ValueError, zstd.ZstdError) as error:
            raise self._damaged(f"page {page_id}: {error}") from None

    def find(self, source: str, number: str, form: Format, state: str) -> int | None:
        [(page_id,)] = self._rows(
            "SELECT max(id) FROM pages WHERE (source, asked_for, format, state) = (?, ?, ?, ?)",
            source,
            number,
            form,
            state,
        )
        return int(page_id) if page_id else None

    def accept(self, page_id: int, patent: Patent, flaw: str | None = None) -> None:
        """The page gave `patent`. With a `flaw` it is exported for want of a better, but asked for again."""
        with self._transaction():
            self._db.execute(
                "UPDATE pages SET state = ?, reason = ?, number = ?, date = ?, fullness = ?,"
                " read_at = coalesce(read_at, ?) WHERE id = ?",
                (
                    "rejected" if flaw else "accepted",
                    flaw,
                    patent.number,
                    patent.issue_date or patent.publication_date,
                    fullness(patent),
                    time.time(),
                    page_id,
                ),
            )

    def reject(self, page_id: int, reason: str) -> None:
        with self._transaction():
            self._db.execute(
                "UPDATE pages SET state = 'rejected', reason = ? WHERE id = ?", (reason, page_id)
            )

    def let_stand_in(self, source: str, number: str) -> None:
        """From now on the patent's JSON document spares the request for its page."""
        with self._transaction():
            self._db.execute(f"UPDATE pages SET stands_in = 1 WHERE {ACCEPTED_DOCUMENT}", (source, number))

    def stands_in(self, source: str, number: str) -> bool:
        return bool(
            self._rows(f"SELECT 1 FROM pages WHERE {ACCEPTED_DOCUMENT} AND stands_in", source, number)
        )

    def first_read(self, number: str) -> float | None:
        """When the store first had a record of this patent."""
        [(moment,)] = self._rows("SELECT min(read_at) FROM pages WHERE number = ?", number)
        return float(moment) if moment else None

    def holdings(self, first: str = "", last: str = "9999", source: str | None = None) -> list[Holding]:
        """Each patent dated from `first` to `last`, once, in order of number."""
        rows = self._rows(
            "SELECT number, source, format, id FROM pages"
            " WHERE number NOT NULL AND coalesce(date, '') BETWEEN ? AND ? AND source = coalesce(?, source)"
            " ORDER BY state = 'accepted' DESC, fullness DESC, digest",
            first,
            last,
            source,
        )
        best: dict[str, Holding] = {}
        for number, origin, form, page_id in rows:
            held = best.setdefault(number, Holding(number, origin, None, None))
            if form == "html" and not held.page and origin == held.source:
                best[number] = held._replace(page=page_id)
            elif form == "json" and not held.document:
                best[number] = held._replace(document=page_id)
        return [best[number] for number in sorted(best, key=number_order)]

    def page_ids(self) -> list[int]:
        """Of every HTML page but those that were rejected."""
        return [
            page
            for (page,) in self._rows("SELECT id FROM pages WHERE format = 'html' AND state != 'rejected'")
        ]

    def pages(self) -> Iterator[Page]:
        return map(self.page, self.page_ids())

    def sources(self) -> set[str]:
        return {source for (source,) in self._rows("SELECT DISTINCT source FROM pages")}

    def save_run(self, summary: Summary, numbers: Iterable[str]) -> None:
        with self._transaction():
            self._db.execute(
                "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)",
                (summary.run, summary.finished_at, json.dumps(asdict(summary)), " ".join(numbers)),
            )

    def runs(self) -> dict[str, Summary]:
        """Oldest first."""
        rows = self._rows("SELECT name, summary FROM runs ORDER BY finished_at, rowid")
        return {name: Summary(**json.loads(summary)) for name, summary in rows}

    def numbers_of(self, run: str) -> set[str]:
        return {
            number
            for (text,) in self._rows("SELECT numbers FROM runs WHERE name = ?", run)
            for number in text.split()
        }

    def absorb(self, other: Store) -> int:
        """Copy what `other` has and this store lacks. Returns the number of pages added."""
        added = 0
        for page_id, *row in other._rows(f"SELECT id, {COPIED} FROM pages ORDER BY id"):
            source, asked_for, form = row[:3]
            if asked_for and self.find(source, asked_for, form, "accepted"):
                continue
            [(packed,)] = other._rows("SELECT zstd FROM bodies WHERE page = ?", page_id)
            with self._transaction():
                inserted = self._db.execute(
                    f"INSERT OR IGNORE INTO pages ({COPIED}) VALUES ({', '.join('?' * len(row))})", row
                )
                if inserted.rowcount:
                    self._db.execute("INSERT INTO bodies VALUES (?, ?)", (inserted.lastrowid, packed))
                    added += 1
                elif row[7] == "accepted":  # the same bytes were read there, and perhaps not here
                    self._db.execute(
                        f"UPDATE pages SET ({VERDICT}) = (?, ?, ?, ?, ?, ?, ?) WHERE {SAME_COPY}",
                        (*row[7:], *row[:4]),
                    )
        runs = self.runs()
        for name, summary in other.runs().items():
            if name not in runs or (summary.complete, summary.extracted) > (
                runs[name].complete,
                runs[name].extracted,
            ):
                self.save_run(summary, other.numbers_of(name))
        return added

    def _has_schema(self) -> bool:
        [(owner, version, tables)] = self._rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )
        if version > FORMAT_VERSION and owner == APPLICATION_ID:
            raise UnreadableFile(
                f"The store {self.path} has format {version}, from a newer release of usptotempl; "
                f"this one reads format {FORMAT_VERSION}. It was left untouched."
            )
        if (tables or version) and (owner, version) != (APPLICATION_ID, FORMAT_VERSION):
            raise UnreadableFile(
                f"{self.path} is a database, but not a usptotempl store. It was left untouched."
            )
        return bool(tables)

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self._plain_errors():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._plain_errors(), self._db:
            yield

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            hint = " Is the disk full, or the folder not writable?" if "locked" not in str(error) else ""
            raise UserError(f"Cannot use the store {self.path}: {error}.{hint}") from None
        except sqlite3.DatabaseError as error:
            raise self._damaged(str(error)) from None

    def _damaged(self, fault: str) -> UnreadableFile:
        return UnreadableFile(
            f"The store {self.path} is damaged ({fault}). It was left untouched: restore it, or move it away."
        )
