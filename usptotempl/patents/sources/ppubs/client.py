"""The PPUBS session, and the requests made under it."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from datetime import date
from typing import TypeVar
from urllib.parse import quote

from scrapy.http import Request, Response
from w3lib.url import add_or_replace_parameter

from usptotempl.patents.sources.date_ranges import DateRange
from usptotempl.patents.sources.ppubs.lister import Lister, database_of
from usptotempl.patents.sources.ppubs.protocol import Json
from usptotempl.patents.sources.ppubs.query_syntax import check_searchable
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import BadReply, Download, Hit, Listing, Refused, Source

T = TypeVar("T")

LIVE_URL = "https://ppubs.uspto.gov"
TOKEN_HEADER = "x-access-token"
SESSION_SECONDS = 20 * 60  # a session dies at 30 minutes, busy or not
MOST_FORBIDDEN = 5
JSON_HEADERS = {"Content-Type": "application/json", "Accept": "application/json"}
SIGN_IN = "It may now demand a USPTO.gov sign-in, which this crawler does not work around."


class Ppubs(Source):
    """Patent Public Search: its listing, and each patent as a page and as a JSON document."""

    name = "ppubs"
    has_documents = True

    def __init__(self, base_url: str, selection: Selection, download: Download) -> None:
        super().__init__(base_url, selection, download)
        check_searchable(selection)
        self._token = ""
        self._case_id: int | None = None
        self._session = 0  # counts the sessions opened
        self._last_served = 0  # the latest session under which a request was answered
        self._forbidden = 0  # documents in a row
        self._expires = 0.0
        self._opening = asyncio.Lock()

    def listings(self) -> AsyncIterator[Listing]:
        return Lister(self.selection, self._post, self.all_dates()).listings()

    def all_dates(self) -> DateRange:
        """What a selection without a date searches."""
        series = self.selection.series
        return DateRange(date(1970, 1, 1), series.latest_issue(), series)

    def page_request(self, hit: Hit, attempt: int) -> Request:
        # Utility pages are recorded by guid. For the lettered series only the bare number is attested.
        name = hit.locator if hit.number.isdigit() else hit.locator.removeprefix("US-").split("-")[0]
        url = f"{self.base_url}/api/patents/html/{quote(name, safe='')}?source={database_of(hit.number)}"
        return Request(url, headers={"Accept": "text/html"}, meta={"kind": "page"})

    def document_request(self, hit: Hit) -> Request:
        url = (
            f"{self.base_url}/api/patents/highlight/{quote(hit.locator, safe='')}"
            f"?queryId=1&source={database_of(hit.number)}&includeSections=true&uniqueId="
        )
        return Request(url, headers={"Accept": "*/*"}, meta={"kind": "document"})

    async def prepare(self, request: Request) -> None:
        if request.meta["kind"] != "session":
            async with self._opening:  # one renewal serves every request that waits here
                if time.monotonic() >= self._expires:
                    await self._open_session()

    def sign(self, request: Request) -> Request:
        kind = request.meta["kind"]
        if kind == "session":
            return request
        request.meta["session"] = self._session
        url, body = request.url, request.body
        if kind == "page":  # the USPTO's own page sends the token in the query; other clients, in the header
            url = add_or_replace_parameter(url, "requestToken", self._token)
        elif body:
            payload = json.loads(body)
            if "caseId" in (query := payload.get("query", payload)):
                query["caseId"] = self._case_id
            body = json.dumps(payload).encode()
        signed = request.replace(url=url, body=body)
        signed.headers[TOKEN_HEADER] = self._token
        return signed

    def session_expired(self, request: Request, response: Response) -> bool:
        session, kind = request.meta.get("session", 0), request.meta["kind"]
        if response.status not in (401, 403):
            self._last_served = max(self._last_served, session)
            self._forbidden = 0
            return False
        if response.status == 403 and kind in ("page", "document"):
            # Forbidden under two sessions: this document alone, unless it is so with one after another.
            alone = request.meta.setdefault("forbidden_under", session) < session
            self._forbidden += alone
            refused = self._forbidden >= MOST_FORBIDDEN
        else:
            # One barren session may have expired while we waited out a 429. Two in a row is a refusal.
            alone, refused = False, kind == "session" or session >= self._last_served + 2
        if refused:
            raise Refused(f"{self} refused a fresh session (HTTP {response.status}). {SIGN_IN}")
        if session == self._session and not alone:
            self.end_session()
        return not alone

    def end_session(self) -> None:
        self._expires = 0.0

    async def _open_session(self) -> None:
        url = f"{self.base_url}/api/users/me/session"
        request = Request(url, method="POST", body="-1", headers=JSON_HEADERS, meta={"kind": "session"})
        try:
            self._token, self._case_id = await self.ask(request, self._read_session)
        except BadReply as error:
            raise Refused(
                f"{self} did not open a session ({error}). It may be down, or may have moved."
            ) from None
        self.secrets.append(self._token)
        self._session += 1
        self._expires = time.monotonic() + SESSION_SECONDS

    def _read_session(self, response: Response) -> tuple[str, int]:
        if not (token := response.headers.get(TOKEN_HEADER)):
            raise Refused(f"{self} refused a fresh session: its reply has no token. {SIGN_IN}")
        try:
            return token.decode("latin-1"), json.loads(response.body)["userCase"]["caseId"]
        except (ValueError, LookupError, TypeError):
            raise BadReply("the reply has no caseId") from None

    async def _post(self, endpoint: str, body: Json, read: Callable[[Response], T]) -> T:
        url = f"{self.base_url}/api/searches/{endpoint}"
        request = Request(
            url, method="POST", body=json.dumps(body), headers=JSON_HEADERS, meta={"kind": "search"}
        )
        return await self.ask(request, read)
