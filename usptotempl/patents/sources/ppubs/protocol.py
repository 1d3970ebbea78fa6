"""The bodies that PPUBS takes and gives, as recorded. The API is undocumented."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from scrapy.http import Response

from usptotempl.patents.extractors.ppubs_json import encodable
from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.numbers import patent_number
from usptotempl.patents.extractors.witness import row_witness
from usptotempl.patents.sources.source import BadReply, Hit

GRANTS, APPLICATIONS, SCANS = "USPAT", "US-PGPUB", "USOCR"
BY_FAMILY, BY_DOCUMENT = "familyIdFiltering", "noFiltering"
PAGE_SIZE = 500
SORT = "date_publ desc"

Json = dict[str, Any]


def counts_body(query: str, databases: Sequence[str]) -> Json:
    """`caseId` belongs to the session, and is filled in when the request is sent."""
    return {
        "caseId": None,
        "hl_snippets": "2",
        "op": "OR",
        "q": query,
        "queryName": query,
        "highlights": "1",
        "qt": "brs",
        "spellCheck": False,
        "viewName": "tile",
        "plurals": True,
        "britishEquivalents": True,
        "databaseFilters": [{"databaseName": name, "countryCodes": []} for name in databases],
        "searchType": 1,
        "ignorePersist": True,
        "userEnteredQuery": query,
    }


def search_body(query: str, databases: Sequence[str], start: int, filtering: str) -> Json:
    return {
        "start": start,
        "pageCount": PAGE_SIZE,
        "sort": SORT,
        "docFamilyFiltering": filtering,
        "searchType": 1,
        "familyIdEnglishOnly": True,
        "familyIdFirstPreferred": APPLICATIONS,
        "familyIdSecondPreferred": GRANTS,
        "familyIdThirdPreferred": "FPRS",
        "showDocPerFamilyPref": "showEnglish",
        "queryId": 0,
        "tagDocSearch": False,
        "query": counts_body(query, databases),
    }


def cursor_body(query: str, databases: Sequence[str], cursor: str) -> Json:
    """The search of the USPTO's own Basic Search page. No reply to it is recorded."""
    return {
        "cursorMarker": cursor,
        "databaseFilters": [{"databaseName": name} for name in databases],
        "fields": ["documentId", "patentNumber", "title", "datePublished", "inventors", "pageCount", "type"],
        "op": "OR",
        "pageSize": 100,
        "q": query,
        "searchType": 0,
        "sort": SORT,
    }


def read_count(response: Response) -> int:
    return int(_read(response, numResults=int)["numResults"])


class SearchResults(NamedTuple):
    hits: list[Hit]
    offsets: int  # to page through
    fewest_documents: int  # by the reply's own totals
    cursor: str | None = None


def read_search(response: Response) -> SearchResults:
    """By family the total is `numberOfFamilies`, and by document `numFound`. The other is never larger."""
    reply = _read(response, patents=list, numFound=int)
    return SearchResults(_hits(reply["patents"], "guid"), *_totals(reply))


def read_cursor_search(response: Response) -> SearchResults:
    reply = _read(response, docs=list)
    return SearchResults(
        _hits(reply["docs"], "documentId"), *_totals(reply), str(reply.get("cursorMarker") or "")
    )


def _totals(reply: Json) -> tuple[int, int]:
    counts = Counter({key: value for key, value in reply.items() if isinstance(value, int)})
    offsets = max(counts["numberOfFamilies"], counts["numFound"])
    return offsets, max(offsets, counts["totalResults"])


def _hits(rows: list[Any], key: str) -> list[Hit]:
    """A row that names no patent is left out, and shows as a shortfall against the count."""
    named = ((row, row[key]) for row in rows if isinstance(row, dict) and isinstance(row.get(key), str))
    return [_hit(row, number, encodable(guid)) for row, guid in named if (number := patent_number(guid))]


def _hit(row: Json, number: str, guid: str) -> Hit:
    day = iso_date(str(row.get("datePublished"))[:10])
    return Hit(number, guid, date=day and sys.intern(day), row=msgspec.json.encode(row_witness(row)))


def _read(response: Response, **shape: type) -> Json:
    try:
        reply = json.loads(response.body)
    except (ValueError, RecursionError):
        raise BadReply("the reply is not JSON") from None
    if not isinstance(reply, dict):
        raise BadReply("the reply is not a JSON object")
    if error := reply.get("error"):
        message = error.get("errorMessage") if isinstance(error, dict) else error
        raise BadReply(encodable(f"the service reports an error: {message}"))
    for key, kind in shape.items():
        if not isinstance(reply.get(key), kind):
            raise BadReply(f"the reply has no {key}")
    return reply
