"""A patent as flat rows: one wide row for a spreadsheet, or a few narrow ones in each tidy table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any, get_type_hints

from usptotempl.feeds import open_writers
from usptotempl.feeds.schema import Columns, FeedRow, FlatTable, LooseDate, SheetStyle
from usptotempl.patents.record import KEYS, Patent, claim_count
from usptotempl.templates import DomFeatures


def _party_columns(role: str) -> dict[str, str]:
    return {
        f"{role}s": "name",
        f"{role}_cities": "city",
        f"{role}_regions": "region",
        f"{role}_countries": "country",
    }


# A list of objects becomes parallel lists, item for item. Record key -> column -> the object's key.
PARALLEL = {
    "inventors": _party_columns("inventor"),
    "applicants": _party_columns("applicant"),
    "assignees": {**_party_columns("assignee"), "assignee_types": "type"},
    "priority_claims": {
        "priority_claims": "number",
        "priority_countries": "country",
        "priority_dates": "date",
    },
    "related_applications": {
        "related_applications": "application_number",
        "related_relations": "relation",
        "related_filing_dates": "filing_date",
        "related_patent_numbers": "patent_number",
    },
    "prior_publications": {"prior_publications": "number", "prior_publication_dates": "date"},
    "us_citations": {
        "us_citations": "number",
        "us_citation_dates": "date",
        "us_citation_names": "name",
        "us_citations_cited_by": "cited_by",
    },
    "foreign_citations": {
        "foreign_citations": "number",
        "foreign_citation_dates": "date",
        "foreign_citation_countries": "country",
        "foreign_citations_cited_by": "cited_by",
    },
}
# A single object becomes a column for each of its keys.
SPREAD = {
    "pct": {
        "pct": "number",
        "pct_filing_date": "filing_date",
        "pct_publication_number": "publication_number",
        "pct_publication_date": "publication_date",
    },
    "features": {name: name for name in DomFeatures._fields},
}

RECORD_COLUMNS: Columns = {
    **{key: date if key.endswith("_date") else kind for key, kind in get_type_hints(Patent).items()},
    "features": DomFeatures,
}


def _flat_columns() -> Iterator[tuple[str, Any]]:
    for key, kind in RECORD_COLUMNS.items():
        if key in PARALLEL:
            yield from dict.fromkeys(PARALLEL[key], list[str]).items()
        elif key == "features":
            yield from dict.fromkeys(SPREAD[key], int).items()
        elif key == "claims":
            yield "claim_count", int
        elif key == "pct":
            yield from ((name, date if name.endswith("_date") else str) for name in SPREAD[key])
        elif key != "description":
            yield key, kind


# Columns of lists that came later than their neighbours. They go last, so that no column of a user's moves.
_LATER = {
    "assignee_types": list[int],
    "us_citations_cited_by": list[str],
    "foreign_citations_cited_by": list[str],
}
FLAT_COLUMNS: Columns = {name: kind for name, kind in _flat_columns() if name not in _LATER} | _LATER

_CLASS_SCHEMES = ("cpc", "ipc", "uspc")
_CITATION_KEYS = {"us": "us_citations", "foreign": "foreign_citations"}
_PARTY_KEYS = ("inventors", "assignees")
_IN_OTHER_TABLES = {
    *_CLASS_SCHEMES,
    *(name for key in (*_PARTY_KEYS, *_CITATION_KEYS.values()) for name in PARALLEL[key]),
}
_PARTIES = {"number": str, "position": int, "name": str, "city": str, "region": str, "country": str}

TIDY_TABLES: Mapping[str, Columns] = {
    "patents": {name: kind for name, kind in FLAT_COLUMNS.items() if name not in _IN_OTHER_TABLES},
    "inventors": _PARTIES,
    "assignees": {**_PARTIES, "type": int},
    "classes": {"number": str, "position": int, "scheme": str, "code": str},
    "citations": {
        "number": str,
        "position": int,
        "scheme": str,
        "cited_number": str,
        "date": LooseDate,
        "name": str,
        "country": str,
        "cited_by": str,
    },
    "claims": {"number": str, "position": int, "claim_number": int, "depends_on": list[int], "text": str},
}

SHEET_STYLE = SheetStyle(
    parallel=list(PARALLEL.values()),
    widths={
        **dict.fromkeys(["title", "abstract", "text", "other_references", "warnings"], 60),
        **dict.fromkeys(["name", "inventors", "applicants", "assignees", "attorney", "url", "variant"], 40),
        **dict.fromkeys(["cpc", "ipc", "uspc", "city", "primary_examiner", "fetched_at"], 24),
    },
)


@contextmanager
def open_feed(path: Path, format: str) -> Iterator[Callable[[Patent], None]]:  # noqa: A002
    """One row a patent: the whole record where the format can nest, and flat columns where it cannot."""
    columns, row = (FLAT_COLUMNS, flat_row) if format in ("csv", "xlsx") else (RECORD_COLUMNS, record)
    with open_writers(format, {"patents": columns}, lambda _: path, SHEET_STYLE) as tables:
        yield lambda patent: tables["patents"](row(patent))


@contextmanager
def open_tables(folder: Path, format: str) -> Iterator[Callable[[Patent], None]]:  # noqa: A002
    """The tidy tables, joined by patent number: a file each, or the sheets of `tables.xlsx`."""
    folder.mkdir(parents=True, exist_ok=True)
    with open_writers(format, TIDY_TABLES, lambda name: folder / f"{name}.{format}", SHEET_STYLE) as tables:

        def write(patent: Patent) -> None:
            for name, row in tidy_rows(patent):
                tables[name](row)

        yield write


def record(patent: Patent) -> dict[str, Any]:
    """The patent as a dict that shares its values."""
    return {key: getattr(patent, key) for key in KEYS}


def flat_row(patent: Patent) -> FeedRow:
    """A value for each of FLAT_COLUMNS, and for every other key of the record, should a feed ask for it."""
    row = record(patent)
    for key, columns in PARALLEL.items():
        items = row[key]
        for name, part in columns.items():
            row[name] = [item.get(part) for item in items]
    for key, columns in SPREAD.items():
        whole = row[key] or {}
        for name, part in columns.items():
            row[name] = whole.get(part)
    row["claims"] = [claim["text"] for claim in patent.claims]
    row["claim_count"] = claim_count(patent)
    return row


FLAT_TABLE = FlatTable(FLAT_COLUMNS, flat_row, SHEET_STYLE)


def tidy_rows(patent: Patent) -> Iterator[tuple[str, FeedRow]]:
    """Each row that the patent adds to TIDY_TABLES, with its table's name."""
    yield "patents", flat_row(patent)
    for table, items in _tidy_lists(patent):
        for position, item in enumerate(items, 1):
            yield table, {**item, "number": patent.number, "position": position}


def _tidy_lists(patent: Patent) -> Iterator[tuple[str, list[FeedRow]]]:
    for key in _PARTY_KEYS:
        yield key, getattr(patent, key)
    for scheme in _CLASS_SCHEMES:
        yield "classes", [{"scheme": scheme, "code": code} for code in getattr(patent, scheme)]
    for scheme, key in _CITATION_KEYS.items():
        cited = getattr(patent, key)
        yield "citations", [{**item, "scheme": scheme, "cited_number": item["number"]} for item in cited]
    yield "claims", [{**claim, "claim_number": claim["number"]} for claim in patent.claims]
