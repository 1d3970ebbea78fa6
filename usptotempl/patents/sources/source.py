"""What a crawl needs of a patent service."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar
from urllib.parse import urlsplit

from scrapy.http import Request, Response

from usptotempl.common.errors import BadArgument, UserError
from usptotempl.page import Page
from usptotempl.patents.gaps import Gap, gap_of_status
from usptotempl.patents.sources.selection import Selection

T = TypeVar("T")
Download = Callable[[Request], Awaitable[Response]]

READ_TRIES = 3


class BadReply(UserError):
    """The service answered, but not with what was asked for."""


class NotFound(BadReply):
    """HTTP 404."""


class Refused(UserError):
    """The service wants a sign-in or has blocked us. The crawl stops; it never works around that."""


@dataclass(frozen=True, slots=True)
class Hit:
    """One listed document."""

    number: str
    locator: str = ""  # how the service addresses it
    page: Page | None = None  # if listing it meant fetching it
    date: str | None = None  # of issue, by its row
    row: bytes = b"{}"  # the rest of what its row says: a witness, as JSON

    @property
    def identity(self) -> str:
        """A certificate has its patent's number and a later date. Any other repeat is the same document."""
        return f"{self.number} {self.date}"


@dataclass
class Listing:
    """A selection's documents, or one part of them."""

    expected: int = 0  # the service's own count
    later: int = 0  # its count of the parts still to come
    hits: dict[str, Hit] = field(default_factory=dict)  # by identity or locator, so each document once
    absent: dict[str, Gap] = field(default_factory=dict)  # numbers asked for in vain
    scans: list[str] = field(default_factory=list)  # grants of these dates that have no text
    faults: list[str] = field(default_factory=list)  # why it may not be whole, whatever the counts
    queries: list[str] = field(default_factory=list)  # as sent


class Service:
    """A host that is crawled.

    Every request carries `meta["kind"]`: the kind of endpoint, which has a rate limit of its own.
    """

    name: str
    shortest_pause = 0.0  # seconds to wait after a 429, whatever it asks for
    may_be_down = False  # whether the run has work to do without it

    def __init__(self, base_url: str, selection: Selection, download: Download) -> None:
        self.base_url = _checked(base_url)
        self.selection = selection
        self.download = download
        self.secrets: list[str] = []  # never to be logged or stored

    def __str__(self) -> str:
        return f"{self.name} at {urlsplit(self.base_url).netloc}"

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    async def prepare(self, request: Request) -> None:
        """Do what must precede `request`, such as opening a session."""

    def sign(self, request: Request) -> Request:
        """The request as it goes on the wire, with the credentials of this moment."""
        return request

    def session_expired(self, request: Request, response: Response) -> bool:
        """Whether to send `request` again under a new session. Raises Refused if that cannot help."""
        if response.status in (401, 403):
            raise Refused(
                f"{self} refused the crawl (HTTP {response.status}): it wants a sign-in or has blocked it."
            )
        return False

    def end_session(self) -> None:
        """Have the next request open a new session."""

    def close(self) -> None:
        """Release what the source holds."""

    def owns(self, url: str) -> bool:
        home, other = urlsplit(self.base_url), urlsplit(url)
        return other.netloc.lower() == home.netloc.lower() and other.scheme in (home.scheme, "https")

    async def ask(self, request: Request, read: Callable[[Response], T]) -> T:
        """Download and read. An error inside a 200 is asked for again; Scrapy has retried the others."""
        for _ in range(READ_TRIES):
            response = await self.download(request.copy())
            if response.status != 200:
                raise (NotFound if response.status == 404 else BadReply)(f"HTTP {response.status}")
            try:
                return read(response)
            except BadReply as error:
                fault = error
        raise fault


class Source(Service, ABC):
    """A service that lists a selection, and serves each patent as a page."""

    has_documents = False  # a JSON document beside each page

    @abstractmethod
    def listings(self) -> AsyncIterator[Listing]:
        """One, or for a large selection several. Each is crawled before the next is asked for."""

    @abstractmethod
    def page_request(self, hit: Hit, attempt: int) -> Request: ...

    def document_request(self, hit: Hit) -> Request:
        raise NotImplementedError(f"{self.name} has no JSON documents")

    def absence(self, response: Response) -> Gap | None:
        """Why there is no such page, if that is what the reply says."""
        return gap_of_status(response.status) if response.status in (404, 410) else None


def _checked(base_url: str) -> str:
    try:
        parts = urlsplit(base_url.strip())
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or parts.query or parts.username:
        raise BadArgument(
            "USPTO_BASE_URL must be a scheme, a host and perhaps a prefix: http://127.0.0.1:8000/mirror"
        )
    return base_url.strip().rstrip("/")
