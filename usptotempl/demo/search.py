"""The replies of the counts endpoint and of the two listings."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, islice

from usptotempl.demo.catalogue import Catalogue, CatalogueEntry
from usptotempl.demo.documents import Json
from usptotempl.demo.messages import ErrorReply, json_reply
from usptotempl.demo.query_parser import BadSyntax, parse

BY_FAMILY, BY_DOCUMENT = "familyIdFiltering", "noFiltering"
# There is no index, so a search of text reads each patent. This is about a year of samples.
MAX_SCANNED = 50_000

_ECHOED = (
    *("caseId", "ignorePersist", "databaseFilters", "q", "queryName", "userEnteredQuery", "viewName", "op"),
    *("highlights", "plurals", "britishEquivalents", "searchType"),
)
_ALWAYS_NULL = (
    *("id", "userId", "fq", "excludeResultsAfter", "dateCreated", "termGraph", "fl", "error"),
    *("anchorDocIds", "querySource", "pNumber", "hl_fl"),
)


class Pager:
    """Makes the rows of one page of a listing. The tests have one that loses and repeats rows."""

    def rows(
        self, groups: list[list[CatalogueEntry]], start: int, *, by_family: bool
    ) -> list[CatalogueEntry]:
        return [entry for group in groups for entry in group]


def counts_reply(catalogue: Catalogue, query: Json) -> Json:
    totals = Counter(entry.database for entry in _matches(catalogue, query))
    facets = [{"solrField": "document_type", "count": count, "id": name} for name, count in totals.items()]
    return _echo(query, totals.total(), expand=False) | {"facets": facets}


def search_reply(catalogue: Catalogue, request: Json, pager: Pager) -> Json:
    start, size = request["start"], request["pageCount"]
    by_family = request["docFamilyFiltering"] == BY_FAMILY
    groups = _groups(_matches(catalogue, request["query"]), by_family=by_family)
    shown = groups[start : start + size]
    entries = pager.rows(shown, start, by_family=by_family)
    found = len(shown) if by_family else len(groups)  # by family, this is not the total
    cursor = b64encode(entries[-1].composite_id.encode()).decode() if entries else "*"
    return {
        "numFound": found,
        "perPage": size,
        "page": 0,
        "totalPages": 0,
        "hlSnippets": 0,
        "sort": None,
        "query": _echo(request["query"], found, expand=by_family),
        "duration": 1,
        "highlightingTime": 0,
        "cursorMarker": None if start else cursor,
        "totalResults": len(entries),
        "numberOfFamilies": len(groups),
        "error": None,
        "patents": [catalogue.row(entry) for entry in entries],
        "qtime": 1,
    }


def cursor_reply(catalogue: Catalogue, request: Json, pager: Pager) -> Json:
    """The listing behind the USPTO's Basic Search page. No reply of it is recorded."""
    start = int(request["cursorMarker"].partition("-")[2] or 0)
    groups = _groups(_matches(catalogue, request), by_family=False)
    shown = groups[start : start + request["pageSize"]]
    documents = [
        {
            "documentId": entry.guid,
            "patentNumber": entry.printed_number,
            "title": (row := catalogue.row(entry))["inventionTitle"],
            "datePublished": entry.day.isoformat(),
            "inventors": row["inventorsShort"],
            "pageCount": row["pageCount"],
            "type": entry.database,
        }
        for entry in pager.rows(shown, start, by_family=False)
    ]
    cursor = f"after-{start + len(shown)}" if shown else request["cursorMarker"]
    return {"cursorMarker": cursor, "numFound": len(groups), "docs": documents}


def _matches(catalogue: Catalogue, query: Json) -> Iterator[CatalogueEntry]:
    try:
        condition = parse(query["q"], query["op"])
    except BadSyntax:
        return
    databases = {each["databaseName"] for each in query["databaseFilters"]}
    undated = set(catalogue.undated_days())
    days = {
        day
        for day in catalogue.days()
        if (wanted := condition.wants(day)) or (wanted is None and day in undated)
    }
    named = [entry for entry in map(catalogue.find, condition.numbers) if entry and entry.day not in days]
    if condition.reads_text and any(islice(chain(*map(catalogue.entries, days)), MAX_SCANNED, None)):
        message = f"The sample portal searches the text of at most {MAX_SCANNED:,} patents. Name fewer dates."
        raise ErrorReply(json_reply({"error": {"errorCode": 400, "errorMessage": message}}))
    for entry in chain(named, *map(catalogue.entries, days)):
        if entry.database in databases and condition.holds(entry, catalogue):
            yield entry


def _groups(entries: Iterator[CatalogueEntry], *, by_family: bool) -> list[list[CatalogueEntry]]:
    """What `start` counts, newest first. A family takes the place of its oldest member."""
    groups = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (entry.day, entry.composite_id)):
        groups[entry.family_key if by_family else entry.number].append(entry)
    return sorted(groups.values(), key=lambda group: group[0].day, reverse=True)


def _echo(query: Json, results: int, *, expand: bool) -> Json:
    return {
        **dict.fromkeys(_ALWAYS_NULL),
        **{key: query[key] for key in _ECHOED},
        "numResults": results,
        "originalQuery": query["q"],
        "deleteIn": False,
        "hl": False,
        "expand": expand,
        "expandSort": "group_sort_date asc, id desc " if expand else None,
        "expandRows": "100" if expand else None,
        "expandTrackDocScores": expand,
        "expandTrackMaxScore": expand,
        "terms": [],
        "facets": [],
    }
