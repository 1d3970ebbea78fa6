"""The PPUBS protocol. It accepts only the forms of request that the real service is known to accept."""

from __future__ import annotations

import json
import re
import secrets
import threading
from typing import Any

from usptotempl.demo.catalogue import DATABASES, Catalogue, CatalogueEntry
from usptotempl.demo.messages import (
    CURSOR_SEARCH_PATH,
    HTML,
    JSON,
    REMAINING_HEADER,
    TOKEN_HEADER,
    ErrorReply,
    Reply,
    Request,
    error_reply,
    json_reply,
    server_error,
    unauthorized,
)
from usptotempl.demo.search import BY_DOCUMENT, BY_FAMILY, Pager, counts_reply, cursor_reply, search_reply

_QUERY_SHAPE = {
    "caseId": int,
    "searchType": int,
    "databaseFilters": list,
    **dict.fromkeys(("q", "queryName", "userEnteredQuery", "op", "qt", "viewName"), str),
    **dict.fromkeys(("hl_snippets", "highlights"), str),
    **dict.fromkeys(("spellCheck", "plurals", "britishEquivalents", "ignorePersist"), bool),
}
_SEARCH_SHAPE = {
    "query": dict,
    **dict.fromkeys(("start", "pageCount", "searchType", "queryId"), int),
    **dict.fromkeys(("sort", "docFamilyFiltering", "showDocPerFamilyPref"), str),
    **dict.fromkeys(("familyIdFirstPreferred", "familyIdSecondPreferred", "familyIdThirdPreferred"), str),
    **dict.fromkeys(("familyIdEnglishOnly", "tagDocSearch"), bool),
}
_CURSOR_SEARCH_SHAPE = {
    **dict.fromkeys(("cursorMarker", "op", "q", "sort"), str),
    **dict.fromkeys(("databaseFilters", "fields"), list),
    **dict.fromkeys(("pageSize", "searchType"), int),
}
_MAX_PAGE_SIZE, _MAX_ALTERNATIVES = 1000, 200
# Most bad syntax gives no hits, but @AS="x" and TTL/"a phrase" give 500.
_FATAL_SYNTAX = re.compile(r'(?:^|[\s(])(?:@AS=|[A-Z]+/)"', re.IGNORECASE)
# What an idle service reports of its rate limits. Whether pages have such a header is not recorded.
_REMAINING = {"counts": "39", "search": "39", "document": "19"}


class DemoService:
    """Answers one request from a catalogue, and keeps the sessions."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.sessions: dict[str, int] = {}  # the case of each token
        self.pager = Pager()
        self._lock = threading.Lock()

    def answer(self, request: Request, redesign: str | None) -> Reply:
        try:
            reply = self._answer(request, redesign)
        except ErrorReply as refusal:
            return refusal.reply
        if reply.status == 200 and request.endpoint in _REMAINING:
            reply.headers[REMAINING_HEADER] = _REMAINING[request.endpoint]
        return reply

    def _answer(self, request: Request, redesign: str | None) -> Reply:
        endpoint = request.endpoint
        if endpoint in ("robots", "other"):
            return error_reply(404, request)
        if request.method != ("GET" if endpoint in ("page", "document") else "POST"):
            return error_reply(405, request)
        if endpoint == "session":
            return self._open_session(request)
        case_id = self._case_of(request)
        if endpoint == "counts":
            return json_reply(counts_reply(self.catalogue, _query(request, _json(request), case_id)))
        if request.path == CURSOR_SEARCH_PATH:
            return json_reply(cursor_reply(self.catalogue, _cursor_search(request), self.pager))
        if endpoint == "search":
            return json_reply(search_reply(self.catalogue, _search(request, case_id), self.pager))
        return self._page(request, redesign) if endpoint == "page" else self._document(request)

    def _open_session(self, request: Request) -> Reply:
        _require(request, _json(request) == -1, "the body must be -1")
        token = secrets.token_urlsafe(33)
        with self._lock:
            case_id = 10_000_001 + len(self.sessions)
            self.sessions[token] = case_id
        user_id = case_id + 10_000_000
        case = {"caseId": case_id, "userId": user_id, "caseName": "Untitled Case", "applicationNumber": None}
        reply = json_reply(
            {
                "userSessionId": user_id,
                "ipAddress": None,
                "userCase": case,
                "userPreferences": {},
                "versions": [],
                "documentsLimitInQuery": 1000,
                "sessionTimeOutTime": 1800,
                "featureFlags": {},
                "role": "ANONYMOUS_USER",
                "sessionIdentifer": f"00000000-0000-0000-0000-{user_id:012}",  # sic
            }
        )
        reply.headers[TOKEN_HEADER] = token
        return reply

    def _case_of(self, request: Request) -> int:
        """A token renewed in the header but left stale in the query, or the reverse, is refused."""
        tokens = set(request.tokens)
        case_id = self.sessions.get(tokens.pop()) if len(tokens) == 1 else None
        if case_id is None:
            raise ErrorReply(unauthorized())
        return case_id

    def _page(self, request: Request, redesign: str | None) -> Reply:
        if not re.search(r"text/html|text/\*|\*/\*", request.headers.get("accept", "*/*")):
            return error_reply(406, request)
        entry = self._entry(request)
        page = self.catalogue.page(entry, redesign)
        return Reply(200, page, HTML, served=entry.number) if page else error_reply(404, request)

    def _document(self, request: Request) -> Reply:
        if not request.parameters.get("queryId"):
            return server_error("The given id must not be null!")
        _require(request, request.parameters.get("includeSections") == "true", "includeSections must be true")
        entry = self._entry(request)
        document = self.catalogue.document(entry) if request.identifier == entry.guid else None
        return Reply(200, document, served=entry.number) if document else error_reply(404, request)

    def _entry(self, request: Request) -> CatalogueEntry:
        entry = self.catalogue.find(request.number)
        if (
            entry is None
            or request.parameters.get("source") != entry.database
            or request.identifier not in (entry.guid, entry.number, entry.printed_number)
        ):
            raise ErrorReply(error_reply(404, request))
        return entry


def _require(request: Request, condition: bool, fault: str) -> None:
    if not condition:
        raise ErrorReply(error_reply(400, request, f"Invalid request content: {fault}"))


def _require_shape(request: Request, value: Any, shape: dict[str, type]) -> None:
    _require(request, isinstance(value, dict), "an object is expected")
    wrong = [key for key in shape | value if type(value.get(key)) is not shape.get(key)]
    _require(request, not wrong, f"missing, unknown or of the wrong type: {', '.join(wrong)}")


def _json(request: Request) -> Any:
    _require(request, request.headers.get("content-type", "").startswith(JSON), f"the type must be {JSON}")
    try:
        return json.loads(request.body)
    except ValueError:
        return None


def _query(request: Request, query: Any, case_id: int) -> Any:
    _require_shape(request, query, _QUERY_SHAPE)
    _require(request, query["caseId"] == case_id, "caseId belongs to another session")
    _check_terms(request, query, {"countryCodes": []})
    return query


def _search(request: Request, case_id: int) -> Any:
    search = _json(request)
    _require_shape(request, search, _SEARCH_SHAPE)
    _query(request, search["query"], case_id)
    _require(request, search["docFamilyFiltering"] in (BY_FAMILY, BY_DOCUMENT), "docFamilyFiltering")
    _require(request, search["start"] >= 0, "start")
    _check_paging(request, search["pageCount"], search["sort"])
    return search


def _cursor_search(request: Request) -> Any:
    search = _json(request)
    _require_shape(request, search, _CURSOR_SEARCH_SHAPE)
    _require(request, bool(re.fullmatch(r"\*|after-[0-9]{1,9}", search["cursorMarker"])), "cursorMarker")
    _check_terms(request, search, {})
    _check_paging(request, search["pageSize"], search["sort"])
    return search


def _check_terms(request: Request, query: Any, rest_of_filter: dict[str, Any]) -> None:
    _require(request, query["op"].upper() in ("AND", "OR"), "op must be AND or OR")
    known = [{"databaseName": name, **rest_of_filter} for name in DATABASES]
    filters = query["databaseFilters"]
    _require(request, bool(filters) and all(each in known for each in filters), "databaseFilters")
    unquoted = re.sub(r'"[^"]*"', '""', query["q"])
    if _FATAL_SYNTAX.search(unquoted) or unquoted.upper().count(" OR ") >= _MAX_ALTERNATIVES:
        raise ErrorReply(server_error("The query could not be run."))


def _check_paging(request: Request, size: int, sort: str) -> None:
    _require(request, 0 < size <= _MAX_PAGE_SIZE, f"a page holds 1 to {_MAX_PAGE_SIZE} rows")
    if sort != "date_publ desc":
        raise ErrorReply(server_error(f"Unknown sort: {sort}"))
