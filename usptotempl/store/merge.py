"""Joining stores, and the models that came with them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from usptotempl.page import PageRefused
from usptotempl.record import NotAPatentPage
from usptotempl.store.model_file import ModelFile
from usptotempl.store.reader import ExtractorCrash, Reader
from usptotempl.store.store import SAME_COPY, Origin, Store

VERDICT = "state, reason, stands_in, number, date, fullness, read_at"
COPIED = f"source, host, asked_for, format, digest, url, fetched_at, content_type, {VERDICT}"
PROBED_PAGES = 5  # of each template, to find its extractor


def absorb(store: Store, other: Store) -> int:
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
                added += 1
            elif row[8] == "accepted":  # the same bytes were read there, and perhaps not here
                store.execute(
                    f"UPDATE pages SET ({VERDICT}) = (?, ?, ?, ?, ?, ?, ?) WHERE {SAME_COPY}",
                    (*row[8:], *row[:5]),
                )
    runs = store.runs()
    for name, run in other.runs().items():
        own = runs[name].summary if name in runs else None
        if own is None or (run.summary.complete, run.summary.extracted) > (own.complete, own.extracted):
            store.save_run(run, other.numbers_of(name))
    return added


def refit(store: Store, model_file: ModelFile, rules: Iterable[tuple[str, Any]]) -> None:
    """Fit the templates once over the whole store, keep every node's learned rules, and bind them anew."""
    with model_file.editing():
        for name, data in rules:
            if data not in model_file.model.rules.values():
                model_file.keep_rules(name, data)
        ids = store.page_ids()
        rows = {page_id: row for page_id in ids for row in model_file.rows([store.page(page_id)], refused=[])}
        model_file.refit(list(rows.values()))
        reader, model = Reader(store, model_file), model_file.model
        for template in model.templates.values():
            members = [
                page_id for page_id, label in zip(rows, model.labels, strict=True) if label == template.id
            ]
            for page_id in members[:PROBED_PAGES]:
                with suppress(NotAPatentPage, PageRefused, ExtractorCrash):
                    template.extractor = (
                        template.extractor or reader.read_page("", store.page(page_id)).extractor
                    )
