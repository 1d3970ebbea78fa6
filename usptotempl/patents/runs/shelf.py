"""The finished entries of a long crawl. They wait on disk until the close, which keeps memory flat."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from usptotempl.common.errors import UserError
from usptotempl.patents.record import number_order
from usptotempl.patents.runs.spool import Place
from usptotempl.templates import Row


class Shelved(NamedTuple):
    number: str
    record: Place
    row: Row | None  # its template is known only once all pages are clustered


class Shelf:
    """A temporary file that vanishes with the process. It gives its entries in order of number."""

    def __init__(self) -> None:
        self._db, self._count = sqlite3.connect(""), 0
        self._db.execute("CREATE TABLE entries (series, length, number UNIQUE, entry)")
        self._db.execute("CREATE INDEX in_order ON entries (series, length, number)")

    def add(self, entries: Iterable[Shelved]) -> None:
        rows = ((*number_order(entry.number), msgspec.msgpack.encode(entry)) for entry in entries)
        with _plain_errors(), self._db:
            self._count += self._db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", rows).rowcount

    def __len__(self) -> int:
        return self._count

    def __contains__(self, number: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM entries WHERE number = ?", [number]).fetchone())

    def __iter__(self) -> Iterator[Shelved]:
        for (packed,) in self._db.execute("SELECT entry FROM entries ORDER BY series, length, number"):
            yield msgspec.msgpack.decode(packed, type=Shelved)

    def close(self) -> None:
        self._db.close()


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise UserError(f"Cannot write a temporary file: {error}. Is the disk full?") from None
