"""What the store knows of weekly files. The files themselves lie beside it, as they came."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from usptotempl.patents.store.database import Database

COLUMNS = "path, source, digest, front, revision, url, fetched_at"


class WeeklyFile(NamedTuple):
    path: str  # under the output folder's weekly-files/
    source: str
    digest: str
    front: bool  # the portal gave it as front pages; of a saved file, only the content tells
    revision: int
    url: str | None
    fetched_at: str | None


class HeldDocument(NamedTuple):
    number: str
    date: str | None
    fullness: int
    whole: bool


def weekly_files(store: Database) -> dict[int, WeeklyFile]:
    """By id."""
    files = {row[0]: WeeklyFile(*row[1:]) for row in store.rows(f"SELECT id, {COLUMNS} FROM weekly_files")}
    return {file_id: file._replace(front=bool(file.front)) for file_id, file in files.items()}


def keep_documents(
    store: Database, file: WeeklyFile, documents: Iterable[HeldDocument], replaces: Collection[int] = ()
) -> None:
    """Remember the file and these documents of it, and forget the files whose ids are in `replaces`."""
    with store.transaction():
        rows = [
            (*document, _first_read(store, document.number) if replaces else time.time())
            for document in documents
        ]
        for old in replaces:
            store.execute("DELETE FROM weekly_files WHERE id = ?", [old])
        store.execute(f"INSERT OR IGNORE INTO weekly_files ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", file)
        [(file_id,)] = store.rows("SELECT id FROM weekly_files WHERE path = ?", file.path)
        for row in rows:
            store.execute(
                "INSERT INTO documents (file, number, date, fullness, whole, read_at)"
                " VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                " SET (date, fullness, whole) = (excluded.date, excluded.fullness, excluded.whole)",
                (file_id, *row),
            )


def held_documents(store: Database, file_id: int) -> list[HeldDocument]:
    rows = store.rows("SELECT number, date, fullness, whole FROM documents WHERE file = ?", file_id)
    return [HeldDocument(*row) for row in rows]


def note_request(store: Database, host: str, name: str) -> int:
    """Returns the id that `note_reply` takes."""
    with store.transaction():
        return (
            store.execute("INSERT INTO downloads VALUES (?, ?, ?, 0)", (host, name, time.time())).lastrowid
            or 0
        )


def note_reply(store: Database, request: int, served: bool) -> None:
    with store.transaction():
        store.execute(
            "UPDATE downloads SET (at, served) = (?, ?) WHERE rowid = ?", (time.time(), served, request)
        )


def requests_within(store: Database, seconds: float, host: str, served_file: str | None = None) -> int:
    """The requests made of the host in the last `seconds`: all, or those that were served this file."""
    [(count,)] = store.rows(
        "SELECT count(*) FROM downloads WHERE host = ?1 AND ?2 - at BETWEEN 0 AND ?3"
        " AND (?4 IS NULL OR served AND name = ?4)",
        host,
        time.time(),
        seconds,
        served_file,
    )
    return int(count)


def _first_read(store: Database, number: str) -> float:
    [(moment,)] = store.rows("SELECT min(read_at) FROM documents WHERE number = ?", number)
    return float(moment or time.time())
