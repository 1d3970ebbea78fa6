"""The catalogue of invented patents."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from typing import Any

from usptotempl.common.errors import BadArgument
from usptotempl.demo import documents
from usptotempl.demo.catalogue import SCANS, CatalogueEntry, plain_number
from usptotempl.demo.layouts import render_page
from usptotempl.demo.samples.invent import invent, invent_front
from usptotempl.demo.samples.numbering import PAPER_ISSUE, Numbering, tuesdays
from usptotempl.demo.samples.patent import SamplePatent

# Grants from before 1976 that exist only as scans.
_SCANS = {
    entry.number: entry
    for entry in (
        CatalogueEntry("3857398", "A", date(1974, 12, 31), 19_000_001, SCANS),
        CatalogueEntry("RE28436", "E", date(1975, 6, 3), 19_000_002, SCANS),
        CatalogueEntry("PP3823", "P", date(1975, 12, 23), None, SCANS),
    )
}
_SEARCHABLE: dict[str, Callable[[CatalogueEntry], Sequence[str]]] = {
    "title": lambda entry: [invent_front(entry).title],
    "inventor": lambda entry: [party.name for party in invent_front(entry).inventors],
    "applicant": lambda entry: [party.name for party in invent_front(entry).applicants],
    "assignee": lambda entry: [party.name for party in invent_front(entry).assignees],
    "cpc": lambda entry: invent_front(entry).cpc,
    "uspc": lambda entry: invent_front(entry).uspc,
    "filed": lambda entry: [f"{invent_front(entry).filing_date:%Y%m%d}"],
    "abstract": lambda entry: [invent(entry).abstract or ""],
    "claims": lambda entry: [claim.text for claim in invent(entry).claims],
    "cites": lambda entry: [citation.number for citation in invent(entry).us_citations],
}


class SampleCatalogue:
    """Invented patents for every Tuesday from 1976-01-06 to today, the same on every run.

    1979-07-03 has 819 and other weeks have 700 to 900, unless `per_week` fixes the size of them all.
    A query that names no date or number searches the five Tuesdays of July 1979.
    """

    def __init__(self, per_week: int | None = None) -> None:
        if per_week is not None and per_week < 0:
            raise BadArgument(f"per_week cannot be negative: {per_week}")
        self._numbering = Numbering(per_week)

    def issued_on(self, day: date) -> list[SamplePatent]:
        return [invent(entry) for entry in self._numbering.entries(day)]

    def get(self, number: str) -> SamplePatent | None:
        entry = self._numbering.find(number)
        return invent(entry) if entry else None

    def days(self) -> Sequence[date]:
        return [scan.day for scan in _SCANS.values()] + tuesdays()

    def undated_days(self) -> Sequence[date]:
        return [PAPER_ISSUE + timedelta(weeks=week) for week in range(5)]

    def entries(self, day: date) -> Iterable[CatalogueEntry]:
        return [scan for scan in _SCANS.values() if scan.day == day] or self._numbering.entries(day)

    def find(self, number: str) -> CatalogueEntry | None:
        return _SCANS.get(plain_number(number)) or self._numbering.find(number)

    def searchable(self, entry: CatalogueEntry, field: str) -> Sequence[str]:
        return [] if entry.database == SCANS else _SEARCHABLE[field](entry)

    def row(self, entry: CatalogueEntry) -> dict[str, Any]:
        if entry.database == SCANS:
            return documents.bare_row(entry, documents.SCAN_TITLE)
        return documents.render_row(invent(entry))

    def page(self, entry: CatalogueEntry, redesign: str | None) -> bytes | None:
        return None if entry.database == SCANS else render_page(invent(entry), redesign).encode()

    def document(self, entry: CatalogueEntry) -> bytes | None:
        if entry.database == SCANS:
            return json.dumps(documents.render_scan(entry)).encode()
        return json.dumps(documents.render_document(invent(entry)), ensure_ascii=False).encode()
