"""What the store knows of weekly files. The files themselves lie beside it, as they came."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from usptotempl.patents.file_names import original_name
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

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def original_name(self) -> str:
        return original_name(self.name)

    def corrects(self, other: WeeklyFile) -> bool:
        return self.revision > other.revision and self.original_name == other.original_name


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
        rows = [(*document, _first_read(store, document.number)) for document in documents]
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


def forget_documents(store: Database, file_id: int, numbers: Iterable[str]) -> None:
    with store.transaction():
        for number in numbers:
            store.execute("DELETE FROM documents WHERE (number, file) = (?, ?)", (number, file_id))


def held_documents(store: Database, file_id: int) -> list[HeldDocument]:
    rows = store.rows("SELECT number, date, fullness, whole FROM documents WHERE file = ?", file_id)
    return [HeldDocument(*row) for row in rows]


def held_numbers(store: Database, file_id: int) -> set[str]:
    [(numbers,)] = store.rows("SELECT group_concat(number, ' ') FROM documents WHERE file = ?", file_id)
    return set((numbers or "").split())


def usual_date(store: Database, file_id: int) -> str | None:
    rows = store.rows("SELECT date FROM documents WHERE file = ? GROUP BY date ORDER BY -count(*)", file_id)
    return rows[0][0] if rows else None


def note_request(store: Database, host: str, name: str) -> int:
    """Returns the id that `note_reply` takes."""
    with store.transaction():
        return (
            store.execute("INSERT INTO downloads VALUES (?, ?, ?, 0)", (host, name, time.time())).lastrowid
            or 0
        )


def note_reply(store: Database, request: int, *, is_issued: bool = False) -> None:
    """`is_issued` once the portal has given a link to the file, whatever then comes of it."""
    with store.transaction():
        store.execute(
            "UPDATE downloads SET (at, served) = (?, served OR ?) WHERE rowid = ?",
            (time.time(), is_issued, request),
        )


def requests_within(store: Database, seconds: float, host: str, served_file: str | None = None) -> int:
    """The requests made of the host in the last `seconds`: all, or those that got a link to this file."""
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
