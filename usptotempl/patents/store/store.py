"""The store: the bytes of every document, compressed, and what became of each. One SQLite file."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from usptotempl.common.compression import zstd
from usptotempl.common.errors import UnreadableFile
from usptotempl.page import Page
from usptotempl.patents.store.database import Database

SAME_COPY = "(source, host, asked_for, format, digest) = (?, ?, ?, ?, ?)"
SET_WITNESS = "REPLACE INTO witnesses VALUES (?, ?)"
SAVED_COPY = "(source, host, asked_for, format, pages.digest) = ('pages', '', '', 'html', files.digest)"


class Origin(NamedTuple):
    """A page spares a request only to the host that served it, so a trial never stands in for the USPTO."""

    source: str
    host: str = ""


class NamedFile(NamedTuple):
    """A saved page under the name that its file had, and whether taught rules gave it a record."""

    name: str
    page_id: int
    taught: bool


class DamagedPage(UnreadableFile):
    """The stored bytes are not those that were fetched."""


class Store(Database):
    """Pages go in by `put`, are judged by `accept` or `reject`, and come out by id."""

    def put(self, origin: Origin, asked_for: str, page: Page) -> tuple[int, bool]:
        """The id of these bytes, and whether they are new. They replace only a damaged copy."""
        key = (*origin, asked_for, page.format, _digest(page.body))
        with self.transaction():
            inserted = self.execute(
                "INSERT OR IGNORE INTO pages"
                " (source, host, asked_for, format, digest, url, fetched_at, content_type)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*key, page.url, page.fetched_at, page.content_type),
            )
            [(page_id,)] = self.rows(f"SELECT id FROM pages WHERE {SAME_COPY}", *key)
            if inserted.rowcount or not self.is_intact(page_id):
                self.execute("REPLACE INTO bodies VALUES (?, ?)", (page_id, zstd.compress(page.body)))
            if page.witness:
                self.execute(SET_WITNESS, (page_id, msgspec.json.encode(page.witness)))
        return page_id, bool(inserted.rowcount)

    def page(self, page_id: int) -> Page:
        """Raises DamagedPage."""
        rows = self.rows(
            "SELECT zstd, digest, url, fetched_at, content_type, format FROM pages JOIN bodies ON page = id"
            " WHERE id = ?",
            page_id,
        )
        with suppress(ValueError, TypeError, zstd.ZstdError, msgspec.DecodeError):
            [(packed, digest, url, fetched_at, content_type, form)] = rows
            if _digest(body := zstd.decompress(packed)) == digest:
                return Page(body, url, fetched_at, content_type, form, self.witness(page_id))
        raise DamagedPage(f"Its page is damaged in the store {self.path}. Crawl it again.")

    def about(self, page_id: int) -> tuple[str, str, Page]:
        """A page's source, the digest of its bytes, and the page without them."""
        [(source, digest, *origin)] = self.rows(
            "SELECT source, hex(digest), url, fetched_at, content_type FROM pages WHERE id = ?", page_id
        )
        page = Page(b"", *origin)
        with suppress(TypeError, msgspec.DecodeError):  # `page` tells of the damage
            page.witness = self.witness(page_id)
        return source, digest, page

    def witness(self, page_id: int) -> dict[str, Any]:
        rows = self.rows("SELECT json FROM witnesses WHERE page = ?", page_id)
        return msgspec.json.decode(rows[0][0], type=dict) if rows else {}

    def add_to_witnesses(self, page_ids: Iterable[int | None], more: Mapping[str, Any]) -> None:
        """A key whose value is None is taken out."""
        changes = []
        for page_id in filter(None, page_ids):
            before = self.witness(page_id)
            witness = {key: value for key, value in {**before, **more}.items() if value is not None}
            if witness != before:
                changes.append((page_id, msgspec.json.encode(witness)))
        if changes:
            with self.transaction():
                for change in changes:
                    self.execute(SET_WITNESS, change)

    def find(self, origin: Origin, number: str, form: str, state: str) -> int | None:
        """The latest such page, unless it is damaged."""
        [(page_id,)] = self.rows(
            "SELECT max(id) FROM pages WHERE (source, host, asked_for, format, state) = (?, ?, ?, ?, ?)",
            *origin,
            number,
            form,
            state,
        )
        return int(page_id) if page_id and self.is_intact(page_id) else None

    def is_intact(self, page_id: int) -> bool:
        return self._intact(page_id) is not None

    def _intact(self, page_id: int) -> Page | None:
        with suppress(DamagedPage):
            return self.page(page_id)
        return None

    def accept(
        self, page_id: int, number: str, date: str | None, fullness: int, flaw: str | None = None
    ) -> None:
        """The page gave a record. With a `flaw` it is exported for want of a better, but asked for again."""
        with self.transaction():
            self.execute(
                "UPDATE pages SET state = ?, reason = ?, number = ?, date = ?, fullness = ?,"
                " read_at = coalesce(read_at, ?) WHERE id = ?",
                ("rejected" if flaw else "accepted", flaw, number, date, fullness, time.time(), page_id),
            )

    def reject(self, page_id: int, reason: str) -> None:
        with self.transaction():
            self.execute("UPDATE pages SET state = 'rejected', reason = ? WHERE id = ?", (reason, page_id))

    def first_read(self, number: str) -> float | None:
        """When the store first had a record of this patent."""
        [(moment,)] = self.rows(
            "SELECT min(read_at) FROM (SELECT number, read_at FROM pages UNION ALL"
            " SELECT number, read_at FROM documents) WHERE number = ?",
            number,
        )
        return float(moment) if moment else None

    def has_record(self, number: str, front_will_do: bool) -> bool:
        """The fullness of a front page is below 0."""
        return bool(
            self.rows(
                "SELECT 1 FROM pages WHERE number = ?1 UNION ALL SELECT 1 FROM documents"
                " JOIN weekly_files ON file = id WHERE number = ?1 AND (?2 OR NOT front AND fullness >= 0)",
                number,
                front_will_do,
            )
        )

    def page_ids(self) -> list[int]:
        """Of every HTML page but those that were rejected."""
        return [
            page
            for (page,) in self.rows("SELECT id FROM pages WHERE format = 'html' AND state != 'rejected'")
        ]

    def pages(self) -> Iterator[Page]:
        return filter(None, map(self._intact, self.page_ids()))

    def sources(self) -> set[str]:
        return {
            source
            for (source,) in self.rows("SELECT source FROM pages UNION SELECT source FROM weekly_files")
        }

    def name_files(self, run: str, files: Iterable[NamedFile]) -> None:
        """Remember a run's saved pages, in place of those that it had before."""
        with self.transaction():
            self.execute("DELETE FROM files WHERE run = ?", [run])
            for name, page_id, taught in files:
                self.execute(
                    "INSERT INTO files SELECT ?, ?, digest, ? FROM pages WHERE id = ?",
                    (run, name, taught, page_id),
                )
            self.execute(  # what format 1 held of these same files
                "DELETE FROM files WHERE run = '' AND name IN"
                f" (SELECT url FROM files JOIN pages ON {SAVED_COPY} WHERE run = ?)",
                [run],
            )

    def named_files(self, run: str | None) -> list[NamedFile]:
        """Of one run, or of all."""
        rows = self.rows(
            f"SELECT name, id, taught FROM files JOIN pages ON {SAVED_COPY}"
            " WHERE run = coalesce(?, run) ORDER BY files.rowid",
            run,
        )
        return [NamedFile(*row) for row in rows]


def _digest(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:16]
