"""Joining stores."""

from __future__ import annotations

import shutil
from pathlib import Path

from usptotempl.common.errors import UserError
from usptotempl.common.files import replacing, writing_to
from usptotempl.common.output import Output
from usptotempl.patents.file_names import names_front_pages
from usptotempl.patents.store.store import SAME_COPY, SET_WITNESS, Origin, Store
from usptotempl.patents.store.weekly_files import held_documents, keep_documents, weekly_files

VERDICT = "state, reason, stands_in, number, date, fullness, read_at"
COPIED = f"source, host, asked_for, format, digest, url, fetched_at, content_type, {VERDICT}"


def copy_pages(store: Store, other: Store) -> int:
    """Copy what `other` has and `store` lacks. Returns the number of pages added."""
    added = 0
    for page_id, *row in other.rows(f"SELECT id, {COPIED} FROM pages ORDER BY id"):
        source, host, asked_for, form = row[:4]
        if asked_for and store.find(Origin(source, host), asked_for, form, "accepted"):
            continue
        [(packed,)] = other.rows("SELECT zstd FROM bodies WHERE page = ?", page_id)
        with store.transaction():
            inserted = store.execute(
                f"INSERT OR IGNORE INTO pages ({COPIED}) VALUES ({', '.join('?' * len(row))})", row
            )
            if inserted.rowcount:
                store.execute("INSERT INTO bodies VALUES (?, ?)", (inserted.lastrowid, packed))
                for (witness,) in other.rows("SELECT json FROM witnesses WHERE page = ?", page_id):
                    store.execute(SET_WITNESS, (inserted.lastrowid, witness))
                added += 1
            elif row[8] == "accepted":  # the same bytes were read there, and perhaps not here
                store.execute(
                    f"UPDATE pages SET ({VERDICT}) = (?, ?, ?, ?, ?, ?, ?) WHERE {SAME_COPY}",
                    (*row[8:], *row[:5]),
                )
    with store.transaction():
        named = {run for (run,) in store.rows("SELECT run FROM files")}
        for row in other.rows("SELECT * FROM files"):
            if row[0] not in named:
                store.execute("INSERT INTO files VALUES (?, ?, ?, ?)", row)
    return added


def copy_weekly_files(store: Store, other: Store) -> int:
    """The same for the weekly files that lie beside each store. Returns the number of files added."""
    ours, theirs = (Output(each.path.parent).weekly_files for each in (store, other))
    held, added = {file.path: (file_id, file) for file_id, file in weekly_files(store).items()}, 0
    for file_id, file in weekly_files(other).items():
        if not (documents := held_documents(other, file_id)):
            continue
        own_id, own = held.get(file.path, (0, file))
        is_reissued = own.digest != file.digest
        if is_reissued and (own.fetched_at or "") >= (file.fetched_at or ""):
            continue
        source, target = theirs / file.path, ours / file.path
        if not (source.resolve().is_relative_to(theirs.resolve()) and source.is_file()):
            raise UserError(f"The store {other.path} needs {source}. Copy the whole output folder.")
        if is_reissued or not target.exists():
            _copy(source, target)
            added += 1
        keep_documents(store, file, documents, [own_id] if is_reissued else [])
    for source in theirs.glob("*/*.zip"):  # the USPTO's lists are in these
        if names_front_pages(source.name) and not (target := ours / source.relative_to(theirs)).exists():
            _copy(source, target)
    return added


def _copy(source: Path, target: Path) -> None:
    with writing_to(target), replacing(target) as draft:
        shutil.copy2(source, draft)
