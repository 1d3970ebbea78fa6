"""Being a good guest of one source: its pace, its refusals, its host, and its tokens."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Callable
from urllib.parse import quote, urlsplit

from scrapy import exceptions
from scrapy.http import Request, Response

from usptotempl.common.errors import UserError
from usptotempl.page import MAX_PAGE_BYTES
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.sources.pacing import Pace, asked_pause
from usptotempl.patents.sources.source import Refused, Service
from usptotempl.patents.sources.walls import is_sign_in_address, wall

FIRST_CONTACT_SECONDS = 8
MOST_LOST = 10  # requests of one kind in a row that use up their retries; then that kind is left alone
FAILURES_BEFORE_RENEWAL = 6  # in a row: an expired session has been seen to give 5xx
SHORTEST_SECRET = 8  # removing a shorter text from pages would damage them
UNREACHABLE = (
    exceptions.CannotResolveHostError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadTimeoutError,
)
FAULTS: dict[type, str] = {
    exceptions.CannotResolveHostError: "the host's name cannot be resolved",
    exceptions.DownloadConnectionRefusedError: "the connection was refused",
    exceptions.DownloadTimeoutError: "no reply in time",
    exceptions.ResponseDataLossError: "the reply was cut off or damaged",
    exceptions.DownloadCancelledError: f"the reply is larger than the limit of {MAX_PAGE_BYTES >> 20} MB",
}


class Connection:
    """Its methods raise UserError to stop the whole crawl, and IgnoreRequest to give up one request."""

    def __init__(self, source: Service, interval: float, retries: int) -> None:
        self.source, self.interval, self.retries = source, interval, retries
        self._paces: dict[str, Pace] = defaultdict(lambda: Pace(self.interval))
        self._reached = False
        self._failures = 0
        self._lost: Counter[str] = Counter()

    def check_address(self, request: Request) -> None:
        """Runs before anything, robots.txt included, is asked of the request's host."""
        if "redirect_urls" in request.meta and "kind" in request.meta and is_sign_in_address(request.url):
            raise Refused(
                f"{self.source} redirects to a sign-in page. The crawl stops, and does not work around it."
            )
        if not (self.source.owns(request.url) or "transfer" in request.meta):
            raise exceptions.IgnoreRequest(
                f"redirected to {urlsplit(request.url).netloc}, off the source's host"
            )

    def timeout_of(self, request: Request) -> float:
        """Short until the host first answers, so that a missing network shows soon."""
        seconds = float(request.meta["download_timeout"])
        return seconds if self._reached else min(seconds, FIRST_CONTACT_SECONDS)

    def leave_alone(self, kind: str) -> None:
        self._lost[kind] = MOST_LOST

    async def wait_turn(self, request: Request, stopping: Callable[[], bool]) -> None:
        def given_up() -> bool:
            return self._lost[request.meta["kind"]] >= MOST_LOST

        await self._pace(request).turn(lambda: stopping() or given_up())
        if given_up():
            raise exceptions.IgnoreRequest("not asked for, since this endpoint had failed for others")
        if not stopping():
            await self.source.prepare(request)
        request.meta["sent_at"] = time.monotonic()

    def must_repeat(self, request: Request, response: Response) -> bool:
        """Whether the reply says "not now" (429) or "not under this session". Neither uses up a retry."""
        self._reached = True
        if "kind" not in request.meta:  # robots.txt
            return False
        pace = self._pace(request)
        if response.status == 429 and "transfer" in request.meta:
            return False  # it may be for good, so the portal's client bounds the tries
        if response.status == 429:
            pace.too_fast(max(asked_pause(response), self.source.shortest_pause), request.meta["sent_at"])
            return True
        if kind := wall(response):
            raise Refused(
                f"{self.source} answered with {kind}. The crawl stops, and does not work around it."
            )
        if response.status >= 500:
            pace.pause(asked_pause(response))
            self._failed(request)
            return False
        pace.served()
        if request.meta["kind"] != "session":
            self._failures = self._lost[request.meta["kind"]] = 0
        return self.source.session_expired(request, response)

    def unanswered(self, request: Request, error: Exception) -> None:
        if not self._reached and (isinstance(error, UNREACHABLE) or request.meta.get("retry_times", 0) >= 2):
            if self.source.may_be_down:
                self.leave_alone(request.meta.get("kind", ""))
                raise exceptions.IgnoreRequest(str(gap_of_failure(error)))
            raise UserError(
                f"Cannot reach {self.source}: {gap_of_failure(error)}. Check the network. "
                "To try the crawler with no network, add -a source=demo."
            )
        if "kind" in request.meta:
            self._failed(request)

    def without_secrets(self, data: bytes) -> bytes:
        for secret in self.source.secrets[-3:]:  # requests in flight are never further behind
            if len(secret) >= SHORTEST_SECRET:
                for spelling in {secret, quote(secret, safe="")}:
                    data = data.replace(spelling.encode(), b"TOKEN")
        return data

    def _failed(self, request: Request) -> None:
        """Scrapy retries at once, so the wait between tries is made here."""
        tries = request.meta.get("retry_times", 0)
        if tries < self.retries:
            self._pace(request).pause(min(60, max(self.interval, 0.1) * 2**tries))
        else:
            self._lost[request.meta["kind"]] += 1
        self._failures += 1
        if self._failures == FAILURES_BEFORE_RENEWAL:
            self.source.end_session()

    def _pace(self, request: Request) -> Pace:
        return self._paces[request.meta.get("pace") or request.meta["kind"]]


def gap_of_failure(error: object) -> Gap:
    """A download's failure in plain words. The exception's own text may hold the signed URL."""
    if isinstance(error, exceptions.IgnoreRequest):
        return Gap(GapKind.UNREAD, str(error))
    if "certificate" in repr(error).lower() or "VerificationError" in repr(error):
        return Gap(GapKind.UNREAD, "its TLS certificate could not be verified")
    kind = GapKind.PAST_LIMIT if type(error) is exceptions.DownloadCancelledError else GapKind.SERVICE_FAILED
    return Gap(kind, FAULTS.get(type(error), "the connection was dropped, or the reply was garbled"))
