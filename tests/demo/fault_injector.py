"""The demo portal, made to misbehave as a set of faults says."""

from __future__ import annotations

import json
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

from tests.demo.faults import Failure, Faults
from usptotempl.demo import Portal
from usptotempl.demo.catalogue import Catalogue, CatalogueEntry, plain_number
from usptotempl.demo.messages import (
    HTML,
    REMAINING_HEADER,
    TEXT,
    Reply,
    Request,
    error_reply,
    json_reply,
    server_error,
    unauthorized,
)
from usptotempl.demo.search import Pager

SIGN_IN_PATH = "/sign-in"
_SIGN_IN_FORM = (
    "<p>You must sign in with your USPTO.gov account to use Patent Public Search.</p>"
    f'<form method="post" action="{SIGN_IN_PATH}"><label>Email address <input name="username"></label>'
    '<label>Password <input type="password" name="password"></label><button>Sign in</button></form>'
)


class FaultyPortal(Portal):
    """`faults` may be assigned between crawls; their counts then start anew."""

    def __init__(self, catalogue=None, *, faults=None, **options):
        super().__init__(catalogue, **options)
        self.faults = faults or Faults()

    @property
    def faults(self):
        return self._injector.faults

    @faults.setter
    def faults(self, faults):
        self._injector = self._service.pager = FaultInjector(faults, self.catalogue, self._wait)

    def _serve(self, request, redesign):
        return self._injector.answer(request, partial(super()._serve, redesign=redesign))

    def _answer(self, request):
        reply = super()._answer(request)
        self._wait(self.faults.latency)
        return reply

    def _wait(self, seconds):
        self._server.stopping.wait(seconds)


class FaultInjector(Pager):
    """Stands before the service, spoils its replies and listings, and keeps the counts."""

    def __init__(self, faults: Faults, catalogue: Catalogue, wait: Callable[[float], None]) -> None:
        self.faults = faults
        self._catalogue = catalogue
        self._wait = wait
        self._lock = threading.Lock()
        self._seen: Counter[str] = Counter()
        self._uses: Counter[str] = Counter()  # of each token
        self._tries: Counter[tuple[int, str]] = Counter()
        self._levels: dict[str, tuple[float, float]] = {}  # of each bucket: tokens left, and when

    def answer(self, request: Request, serve: Callable[[Request], Reply]) -> Reply:
        bucket = "search" if request.endpoint == "counts" else request.endpoint
        with self._lock:
            self._seen[request.endpoint] += 1
            if barred := self._wall(request) or self._session_refusal(request):
                return barred
            remaining = self._draw(bucket)
        if remaining is not None and remaining < 0:
            return self._too_many_requests()
        if request.endpoint == "robots" and self.faults.robots is not None:
            return Reply(200, self.faults.robots.encode(), TEXT)
        reply = unauthorized() if self._has_expired(request) else serve(request)
        if reply.status != 200:
            return reply  # a wrong request gets its own error, and uses up no try
        if remaining is not None:
            reply.headers[REMAINING_HEADER] = str(remaining)
        failure = self._failure(request)
        return self._harm(failure, request, reply, serve) if failure else reply

    def rows(
        self, groups: list[list[CatalogueEntry]], start: int, *, by_family: bool
    ) -> list[CatalogueEntry]:
        faults = self.faults
        if by_family and faults.unstable_families:
            groups = [groups[at - 1] if (start + at) % 5 == 4 else group for at, group in enumerate(groups)]
        if faults.paging_cap is not None:
            groups = groups[: max(0, faults.paging_cap - start)]
        unlisted = set(map(plain_number, faults.unlisted))
        return [entry for group in groups for entry in group if entry.number not in unlisted]

    def _has_expired(self, request: Request) -> bool:
        if self.faults.session_lifetime is None or request.endpoint == "session" or not request.tokens:
            return False
        with self._lock:
            self._uses[request.tokens[0]] += 1
            return self._uses[request.tokens[0]] > self.faults.session_lifetime

    def _wall(self, request: Request) -> Reply | None:
        wall = self.faults.wall
        if wall is None or self._seen.total() <= self.faults.wall_after:
            return None
        if wall == "firewall":
            return html_reply(403, "403 Forbidden", "<p>Request blocked by the web application firewall.</p>")
        if wall == "sign-in-redirect" and request.path != SIGN_IN_PATH:
            return Reply(302, headers={"location": SIGN_IN_PATH})
        return html_reply(200, "Sign in", _SIGN_IN_FORM)

    def _session_refusal(self, request: Request) -> Reply | None:
        if request.endpoint != "session" or self._seen["session"] <= self.faults.refuse_session_after:
            return None
        match self.faults.refuse_session:
            case "401":
                return unauthorized()
            case "403":
                return json_reply({"message": "Forbidden"}, 403)
            case "no-token":
                return json_reply({"userSessionId": None, "userCase": None, "role": "ANONYMOUS_USER"})
        return None

    def _draw(self, name: str) -> int | None:
        """Take a token from a bucket, and say how many are left: -1 if there was none to take."""
        bucket = self.faults.buckets.get(name)
        if bucket is None:
            return None
        now = time.monotonic()
        level, then = self._levels.get(name, (bucket.size, now))
        level = min(bucket.size, level + (now - then) * bucket.per_minute / 60)
        if level < 1:
            return -1
        self._levels[name] = (level - 1, now)
        return int(level - 1)

    def _too_many_requests(self) -> Reply:
        headers = {self.faults.retry_after_header: str(self.faults.retry_after)}
        return Reply(
            429, b'{ "message": "Too many requests" }', "application/json;charset=ISO-8859-1", headers
        )

    def _failure(self, request: Request) -> Failure | None:
        for position, failure in enumerate(self.faults.failures):
            if failure.on != request.endpoint:
                continue
            subject = _subject(request)
            if failure.numbers and subject not in map(plain_number, failure.numbers):
                continue
            if Random(f"{self.faults.seed} {position} {subject}").random() >= failure.share:
                continue
            if failure.tries is None:
                return failure
            with self._lock:
                self._tries[position, subject] += 1
                if self._tries[position, subject] <= failure.tries:
                    return failure
        return None

    def _harm(
        self, failure: Failure, request: Request, good: Reply, serve: Callable[[Request], Reply]
    ) -> Reply:
        kept = len(good.body) * 3 // 4
        promised = good.headers | {"content-length": str(len(good.body))}
        harms: dict[str, Callable[[], Reply]] = {
            "429": self._too_many_requests,
            "500": lambda: server_error("A fault was asked for."),
            "503": lambda: html_reply(503, "503 Service Temporarily Unavailable", ""),
            "404": lambda: error_reply(404, request),
            "hang": lambda: self._drop(after=self.faults.hang_seconds),
            "drop": lambda: self._drop(after=0),
            "cut": lambda: replace(good, body=good.body[:kept], headers=promised, served=None),
            "cut-quietly": lambda: replace(good, body=good.body[:kept], served=None),
            "error-in-200": lambda: _error_in_200(request, good),
            "other-patent": lambda: replace(serve(self._for_another_patent(request)), served=None),
            "empty": lambda: replace(good, body=b"", served=None),
            "redirect": lambda: Reply(302, headers={"location": self.faults.redirect_to}),
            "echo-token": lambda: _with_token_link(request, good),
        }
        return harms[failure.harm]()

    def _drop(self, after: float) -> Reply:
        self._wait(after)
        raise ConnectionAbortedError  # on which the server closes the connection

    def _for_another_patent(self, request: Request) -> Request:
        """The same request for another patent of that day, or of another day if it stands alone."""
        catalogue = self._catalogue
        entry = catalogue.find(request.number)
        assert entry is not None  # the service has just served it
        others = (
            other
            for day in (entry.day, *catalogue.days())
            for other in catalogue.entries(day)
            if other != entry and other.database == entry.database
        )
        other = next(others, entry)
        return replace(request, target=request.target.replace(request.identifier, other.guid, 1))


def html_reply(status: int, title: str, content: str) -> Reply:
    head = f'<head><meta charset="utf-8"><title>{title}</title></head>'
    page = f'<!DOCTYPE html>\n<html lang="en">{head}<body><h1>{title}</h1>{content}</body></html>\n'
    return Reply(status, page.encode(), HTML)


def _subject(request: Request) -> str:
    """What stays the same when a request is tried again, even under a new session."""
    if request.endpoint in ("page", "document"):
        return request.number
    return re.sub(r'"caseId":\s*\d+', "", request.body.decode(errors="replace"))


def _error_in_200(request: Request, good: Reply) -> Reply:
    message = "The request could not be completed. Please try again later."
    if request.endpoint == "page":
        return html_reply(200, "Error", f"<p>{message}</p>")
    error = {"error": {"errorCode": 500, "errorMessage": message}}
    if request.endpoint not in ("counts", "search"):
        return json_reply(error)
    # Without its `error`, this would read as a search with no hits.
    reply = json.loads(good.body)
    totals = ("numResults", "numFound", "totalResults", "numberOfFamilies", "patents", "docs", "facets")
    return json_reply(reply | {key: type(reply[key])() for key in totals if key in reply} | error)


def _with_token_link(request: Request, good: Reply) -> Reply:
    link = f'<a href="{request.path}?requestToken={request.tokens[0]}">Link to this page</a></body>'
    return replace(good, body=good.body.replace(b"</body>", link.encode()))
