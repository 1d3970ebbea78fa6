"""The store: every fetched page, compressed, and what each run made of them. One SQLite file."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Literal, NamedTuple

from usptotempl.page import Page
from usptotempl.record import Patent, fullness, number_order
from usptotempl.store.compression import zstd
from usptotempl.store.database import Database
from usptotempl.summary import Summary

SAME_COPY = "(source, host, asked_for, format, digest) = (?, ?, ?, ?, ?)"
ACCEPTED_DOCUMENT = "(source, host, asked_for, format, state) = (?, ?, ?, 'json', 'accepted')"

Format = Literal["html", "json"]


class Origin(NamedTuple):
    """A page spares a request only to the host that served it, so a trial never stands in for the USPTO."""

    source: str
    host: str = ""


class Coverage(NamedTuple):
    """The issue dates of a run's selection, and whether it asked for every patent of those dates."""

    first: str | None = None
    last: str | None = None
    whole: bool = False


class StoredRun(NamedTuple):
    summary: Summary
    coverage: Coverage


class Holding(NamedTuple):
    """The best page and the best JSON document of one patent."""

    number: str
    source: str
    page: int | None
    document: int | None


class Store(Database):
    def put(self, origin: Origin, asked_for: str, form: Format, page: Page) -> tuple[int, bool]:
        """The id of these bytes, and whether they are new. No copy of a page overwrites another."""
        key = (*origin, asked_for, form, hashlib.sha256(page.body).digest()[:16])
        with self.transaction():
            inserted = self.execute(
                "INSERT OR IGNORE INTO pages"
                " (source, host, asked_for, format, digest, url, fetched_at, content_type)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*key, page.url, page.fetched_at, page.content_type),
            )
            if inserted.rowcount:
                self.execute(
                    "INSERT INTO bodies VALUES (?, ?)", (inserted.lastrowid, zstd.compress(page.body))
                )
            [(page_id,)] = self.rows(f"SELECT id FROM pages WHERE {SAME_COPY}", *key)
        return page_id, bool(inserted.rowcount)

    def page(self, page_id: int) -> Page:
        rows = self.rows(
            "SELECT zstd, url, fetched_at, content_type FROM pages JOIN bodies ON page = id WHERE id = ?",
            page_id,
        )
        try:
            [(packed, *origin)] = rows
            return Page(zstd.decompress(packed), *origin)
        except (ValueError, zstd.ZstdError) as error:
            raise self.damaged(f"page {page_id}: {error}") from None

    def find(self, origin: Origin, number: str, form: Format, state: str) -> int | None:
        [(page_id,)] = self.rows(
            "SELECT max(id) FROM pages WHERE (source, host, asked_for, format, state) = (?, ?, ?, ?, ?)",
            *origin,
            number,
            form,
            state,
        )
        return int(page_id) if page_id else None

    def accept(self, page_id: int, patent: Patent, flaw: str | None = None) -> None:
        """The page gave `patent`. With a `flaw` it is exported for want of a better, but asked for again."""
        with self.transaction():
            self.execute(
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
        with self.transaction():
            self.execute("UPDATE pages SET state = 'rejected', reason = ? WHERE id = ?", (reason, page_id))

    def let_stand_in(self, origin: Origin, number: str) -> None:
        """From now on the patent's JSON document spares the request for its page."""
        with self.transaction():
            self.execute(f"UPDATE pages SET stands_in = 1 WHERE {ACCEPTED_DOCUMENT}", (*origin, number))

    def stands_in(self, origin: Origin, number: str) -> bool:
        return bool(
            self.rows(f"SELECT 1 FROM pages WHERE {ACCEPTED_DOCUMENT} AND stands_in", *origin, number)
        )

    def first_read(self, number: str) -> float | None:
        """When the store first had a record of this patent."""
        [(moment,)] = self.rows("SELECT min(read_at) FROM pages WHERE number = ?", number)
        return float(moment) if moment else None

    def holdings(self, first: str = "", last: str = "9999", source: str | None = None) -> list[Holding]:
        """Each patent dated from `first` to `last`, once, in order of number."""
        rows = self.rows(
            "SELECT number, source, format, id FROM pages"
            " WHERE number NOT NULL AND coalesce(date, '') BETWEEN ? AND ? AND source = coalesce(?, source)"
            " ORDER BY state = 'accepted' DESC, fullness DESC, id",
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
            for (page,) in self.rows("SELECT id FROM pages WHERE format = 'html' AND state != 'rejected'")
        ]

    def pages(self) -> Iterator[Page]:
        return map(self.page, self.page_ids())

    def sources(self) -> set[str]:
        return {source for (source,) in self.rows("SELECT DISTINCT source FROM pages")}

    def save_run(self, run: StoredRun, numbers: Iterable[str]) -> None:
        """An unfinished run is noted only where there is no finished one of its name."""
        summary = run.summary
        on_conflict = "REPLACE" if summary.finished_at else "IGNORE"
        with self.transaction():
            self.execute(
                f"INSERT OR {on_conflict} INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    summary.run,
                    summary.finished_at,
                    *run.coverage,
                    json.dumps(asdict(summary)),
                    " ".join(numbers),
                ),
            )

    def runs(self) -> dict[str, StoredRun]:
        """Oldest first."""
        rows = self.rows(
            "SELECT name, summary, first_date, last_date, whole_dates FROM runs ORDER BY finished_at, rowid"
        )
        return {
            name: StoredRun(Summary(**json.loads(summary)), Coverage(*dates))
            for name, summary, *dates in rows
        }

    def numbers_of(self, run: str) -> set[str]:
        return {
            number
            for (text,) in self.rows("SELECT numbers FROM runs WHERE name = ?", run)
            for number in text.split()
        }
