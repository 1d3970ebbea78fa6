"""Fetching a sample of one site's pages, spread over the shapes of its URLs."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any, NoReturn
from urllib.parse import unquote, urljoin, urlsplit

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.link import Link
from scrapy.linkextractors import LinkExtractor
from scrapy.robotstxt import RobotParser
from scrapy.settings import Settings
from scrapy.utils.response import get_meta_refresh
from tqdm import tqdm
from twisted.python.failure import Failure
from w3lib.url import canonicalize_url

from usptotempl.common import guest
from usptotempl.common.errors import BadArgument, UserError
from usptotempl.discovery.found_folder import FoundFolder
from usptotempl.page import MAX_PAGE_BYTES, Page
from usptotempl.repair import Address

SETTINGS = {
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1,
    "DOWNLOADER_MIDDLEWARES": {f"{__name__}.UnreadRobots": 101},  # next after Scrapy's for robots.txt
    "DOWNLOAD_MAXSIZE": MAX_PAGE_BYTES,
    "METAREFRESH_ENABLED": False,
    "RETRY_HTTP_CODES": [408, 500, 502, 504],  # 429 and 503 ask us to stop
    "LOG_LEVEL": "CRITICAL",  # each failure is reported at the end
}
MOST_TRIES = 3  # requests for each page that is wanted
_CART = r"(?:(?:shopping|my|your|the) ?)*(?:cart|basket|bag|wish ?list)"
_CHANGE = r"(?:add|remove|delete|empty|update|clear)"
_ACTION = re.compile(
    r"(?<![a-z])(?:(?:log|sign) ?(?:out|off|in|up)|abmelden|ausloggen|d[eé]connexion|cerrar sesi[oó]n"
    r"|unsubscribe|checkout|buy now|warenkorb|panier|wishlist|(?:shopping|my|your|view) ?(?:cart|basket|bag)"
    rf"|{_CHANGE} ?(?:to|from)? ?(?:{_CART}|item)|{_CART} ?{_CHANGE}"
    # Within a longer name, as in /products/golf-cart or "Fruit basket", these words are only words.
    r"|(?<![a-z] )(?:cart|basket)(?! [a-z]))(?![a-z])"
)
_VERBS = re.compile(
    r"[?&;](?:(?:action|do|cmd|op)=(?:add|buy|remove|delete|vote|edit)|(?:add(?!r|ed)|remove|delete)\w*=|_wpnonce=)"
    r"|/(?:delete|remove|destroy)(?:[/?]|$)",
    re.IGNORECASE,
)


def changes_something(url: str, text: str = "") -> bool:
    """Whether a link may sign the user out, change a cart or the like.

    >>> [changes_something(url) for url in ("/logout", "/?add-to-cart=7", "/cart/add/7", "/toys/golf-cart")]
    [True, True, True, False]
    """
    place = unquote("?".join(urlsplit(url)[2:4]))
    words = (re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", " ", each).lower() for each in (place, text))
    return bool(_VERBS.search(place)) or any(map(_ACTION.search, words))


class Frontier:
    """The URLs to come. Each is of the shape that has given the fewest so far."""

    def __init__(self, start: str) -> None:
        self._site = _site_of(start)
        self._waiting: dict[str, deque[str]] = defaultdict(deque)
        self._taken: Counter[str] = Counter()
        self._seen: set[str] = set()
        self.add(start)

    def add(self, url: str, *, is_next: bool = False) -> None:
        if _site_of(url) == self._site and (key := canonicalize_url(url)) not in self._seen:
            self._seen.add(key)
            queue = self._waiting[Address.of(url).shape]
            queue.insert(0 if is_next else len(queue), url.partition("#")[0])

    def __iter__(self) -> Iterator[str]:
        while shapes := [shape for shape, urls in self._waiting.items() if urls]:
            self._taken[shape := min(shapes, key=self._taken.__getitem__)] += 1
            yield self._waiting[shape].popleft()


class UnreadRobots:
    """A robots.txt that the server fails to give forbids every page (RFC 9309). Scrapy would go on."""

    _status = 0

    def process_request(self, request: Request) -> None:
        if self._status:
            raise SiteUnwell(f"its robots.txt gives status {self._status}. Run this again later")

    def process_response(self, request: Request, response: Response) -> Response:
        if request.meta.get("dont_obey_robotstxt") and (response.status == 429 or response.status >= 500):
            self._status = response.status
        return response


class SiteUnwell(IgnoreRequest):
    """No page is to be asked for now."""


class SiteSpider(Spider):
    """It asks for one page at a time, and for none that the folder has."""

    name = "discover"

    def __init__(self, sample: SiteSample, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._sample = sample
        self.allowed_domains = [_site_of(sample.start)[0]]

    async def start(self) -> AsyncIterator[Request]:
        self.crawler.signals.connect(self._slow_down, signals.robots_parsed)
        self.crawler.signals.connect(self._broke, signals.spider_error)
        for request in self._next():
            yield request

    def _slow_down(self, robotparser: RobotParser) -> None:
        if delay := robotparser.crawl_delay(self.settings["USER_AGENT"]):
            self.download_delay = delay
            for extension in self.crawler.extensions.middlewares:
                if hasattr(extension, "mindelay"):  # AutoThrottle, which would otherwise speed up again
                    extension.mindelay, extension.maxdelay = delay, max(delay, extension.maxdelay)
            for slot in self.crawler.engine.downloader.slots.values():
                slot.delay, slot.jitter = max(slot.delay, delay), 0

    def _broke(self, failure: Failure) -> None:
        self._sample.error = failure.value

    def _next(self) -> Iterator[Request]:
        if url := self._sample.next_url():
            meta = {"dont_redirect": True, "handle_httpstatus_all": True, "wanted": url}
            yield Request(url, self._received, errback=self._failed, meta=meta, dont_filter=True)

    def _received(self, response: Response) -> Iterator[Request]:
        self._sample.receive(response.meta["wanted"], response)
        yield from self._next()

    def _failed(self, failure: Failure) -> Iterator[Request]:
        url, reason = failure.request.meta["wanted"], failure.getErrorMessage()  # type: ignore[attr-defined]
        if isinstance(failure.value, SiteUnwell):
            self._sample.stop(url, reason)
        elif isinstance(failure.value, IgnoreRequest) and "robots.txt" in reason:
            self._sample.pass_over(url, "robots.txt forbids it")
        else:
            self._sample.fail(url, reason)
        yield from self._next()


class SiteSample:
    """Up to `limit` pages of the site, kept in the folder. `faults` names the pages that could not be had."""

    def __init__(self, start: str, folder: FoundFolder, limit: int) -> None:
        notes = folder.notes
        if not any(folder.pages.glob("*.html")):  # they were deleted, to fetch the site anew
            notes.pages, notes.passed, notes.redirects = {}, [], {}
        elif notes.site and _site_of(notes.site) != _site_of(start):
            raise BadArgument(f"{folder.path} has the pages of {notes.site}. Give -o another folder.")
        parts = urlsplit(start)
        notes.site = self.start = start = parts._replace(path=parts.path or "/").geturl()
        self._folder, self._limit = folder, limit
        self.faults: list[str] = []
        self.files: set[str] = set()
        self.error: BaseException | None = None  # that ended the crawl
        self._is_told_to_stop = self._is_finished = False
        self._frontier, self._links, self._tries = Frontier(start), LinkExtractor(unique=False), 0
        self._passed = set(folder.notes.passed)
        self._ahead: str | None = None
        self._bar: tqdm[NoReturn] | None = None

    def fetch(self, overrides: dict[str, Any]) -> None:
        """Crawl what the folder lacks. `overrides` are the user's settings."""
        self._ahead = self.next_url()
        if not self._ahead:
            return
        settings = Settings()
        settings.setmodule(guest)
        settings.update(SETTINGS | overrides)
        process = AsyncCrawlerProcess(settings)
        process.crawl(SiteSpider, sample=self)
        try:
            with tqdm(
                total=self._limit, initial=len(self.files), unit=" pages", leave=False, disable=None
            ) as self._bar:
                process.start()
        finally:
            self._folder.save_notes()
        if isinstance(self.error, UserError):
            raise self.error
        if not self._is_finished:
            cause = f"failed: {self.error!r}" if self.error else "was interrupted. Run this again to go on"
            self.fail(f"the rest of {self.start}", f"the crawl {cause}")

    def next_url(self) -> str | None:
        if self._ahead:
            url, self._ahead = self._ahead, None
            return url
        notes = self._folder.notes
        for url in () if self._is_told_to_stop or self._is_enough else self._frontier:
            self._tries += 1
            if page := self._folder.kept_page(url):
                self._take(url, page)
            elif url in notes.redirects:
                self._frontier.add(notes.redirects[url], is_next=True)
            elif url not in self._passed:
                return url
            if self._is_enough:
                break
        self._is_finished = True
        return None

    def receive(self, url: str, response: Response) -> None:
        if response.status // 100 == 3 and (location := response.headers.get("Location")):
            self._redirect(url, location.decode(errors="replace"))
        elif response.status in (429, 503):
            self.stop(url, f"the site asks for a pause (status {response.status}). Run this again later")
        elif response.status >= 400 and response.status not in (404, 410):
            self.fail(url, f"status {response.status}")
        elif response.status // 100 == 2 and isinstance(response, HtmlResponse):
            page = Page(response.body, url, content_type=f"text/html; charset={response.encoding}")
            self._folder.keep_page(page, url)
            self._take(url, page)
        else:
            self.pass_over(url, f"status {response.status}" if response.status >= 300 else "it is not HTML")

    def fail(self, url: str, reason: str) -> None:
        self.faults.append(f"{url}: {reason}")

    def stop(self, url: str, reason: str) -> None:
        self._is_told_to_stop = True
        self.fail(url, reason)

    def pass_over(self, url: str, reason: str) -> None:
        """A dead link is no fault, unless no page has come before it."""
        if self.files:
            self._folder.notes.passed.append(url)
        else:
            self.fail(url, reason)

    @property
    def _is_enough(self) -> bool:
        return len(self.files) >= self._limit or self._tries >= MOST_TRIES * self._limit + 5

    def _redirect(self, url: str, target: str) -> None:
        with suppress(ValueError):  # a malformed one is of no site
            target = urljoin(url, target)
        if _site_of(target) != _site_of(url) or changes_something(target):
            self.pass_over(url, f"it leads to {target}")
        else:
            self._folder.notes.redirects[url] = target
            self._frontier.add(target, is_next=True)

    def _take(self, url: str, page: Page) -> None:
        self.files.add(self._folder.notes.pages[url])
        if self._bar is not None:
            self._bar.update()
        response = HtmlResponse(url, body=page.text, encoding="utf-8")
        links = self._links.extract_links(response)
        with suppress(ValueError):
            links += [Link(target)] if (target := get_meta_refresh(response)[1]) else []
        # An icon may lead to the same place as the words "Sign out" beside it.
        barred = {link.url for link in links if changes_something(link.url, link.text)}
        for link in links:
            if not (link.nofollow or link.url in barred):
                self._frontier.add(link.url)


def _site_of(url: str) -> tuple[str, int | None]:
    """The host and any port. A leading `www.` does not count."""
    try:
        parts = urlsplit(url)
        return (parts.hostname or "").removeprefix("www."), parts.port
    except ValueError:
        return "", None
