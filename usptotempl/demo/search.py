"""The replies of the counts and search endpoints."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from usptotempl.demo.catalogue import Catalogue, Entry, plain_number
from usptotempl.demo.faults import Faults
from usptotempl.demo.query import BadSyntax, parse

Json = dict[str, Any]
BY_FAMILY, BY_DOCUMENT = "familyIdFiltering", "noFiltering"

_ECHOED = (
    *("caseId", "ignorePersist", "databaseFilters", "q", "queryName", "userEnteredQuery", "viewName", "op"),
    *("highlights", "plurals", "britishEquivalents", "searchType"),
)
_ALWAYS_NULL = (
    *("id", "userId", "fq", "excludeResultsAfter", "dateCreated", "termGraph", "fl", "error"),
    *("anchorDocIds", "querySource", "pNumber", "hl_fl"),
)


def counts_reply(catalogue: Catalogue, query: Json) -> Json:
    totals = Counter(entry.database for entry in _matches(catalogue, query))
    facets = [{"solrField": "document_type", "count": count, "id": name} for name, count in totals.items()]
    return _echo(query, totals.total(), expand=False) | {"facets": facets}


def search_reply(catalogue: Catalogue, request: Json, faults: Faults) -> Json:
    start, size = request["start"], request["pageCount"]
    by_family = request["docFamilyFiltering"] == BY_FAMILY
    groups = _groups(_matches(catalogue, request["query"]), by_family=by_family)
    shown = groups[start : start + size]
    if by_family and faults.unstable_families:
        shown = [groups[at - 1] if at % 5 == 4 else group for at, group in enumerate(shown, start)]
    if faults.paging_cap is not None:
        shown = shown[: max(0, faults.paging_cap - start)]
    unlisted = set(map(plain_number, faults.unlisted))
    entries = [entry for group in shown for entry in group if entry.number not in unlisted]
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


def _matches(catalogue: Catalogue, query: Json) -> Iterator[Entry]:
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
    for entries in (named, *map(catalogue.entries, days)):
        for entry in entries:
            if entry.database in databases and condition.holds(entry, catalogue):
                yield entry


def _groups(entries: Iterator[Entry], *, by_family: bool) -> list[list[Entry]]:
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
