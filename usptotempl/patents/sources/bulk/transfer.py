"""Streaming one file to disk. Scrapy's own handler would hold it in memory, and log the signed URL."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urljoin

import aiohttp
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Request, Response
from yarl import URL

from usptotempl.common.files import writing_to
from usptotempl.patents.sources.bulk.progress import byte_bar
from usptotempl.patents.sources.source import Refused
from usptotempl.patents.sources.walls import is_sign_in_address

CHUNK = 1 << 20
LARGEST_FILE = 4 << 30  # where the listing gives no size
MOST_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
SLOW_START = 10  # times the timeout, which a large file may take to begin
_LINK = re.compile(r"(?i)use redirect url to download:\s*(https?://[^\s\"']+?)\.?(?:[\s\"']|$)")
UNSIGNED = "unsigned"  # flags a reply to a request that had no key


@dataclass(frozen=True)
class Transfer:
    """Put in a request's `meta["transfer"]`. What `part` already holds is resumed, if the host allows."""

    part: Path
    size: int | None
    credentials: Callable[[str], dict[str, str]]  # the headers for a URL
    note_issue: Callable[[], None]  # the portal has given a link or the file, which counts against its limit

    @property
    def held(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0

    async def run(self, request: Request, verify_tls: bool) -> Response:
        """A reply with no body if a zip came. Any other reply is given as it is, for the crawl to judge."""
        seconds = request.meta["download_timeout"]
        try:
            async with aiohttp.ClientSession(
                headers={"User-Agent": (request.headers["User-Agent"] or b"").decode()},
                timeout=aiohttp.ClientTimeout(connect=seconds, sock_read=SLOW_START * seconds),
                connector=aiohttp.TCPConnector(ssl=verify_tls),
                cookie_jar=aiohttp.DummyCookieJar(),
                trust_env=True,
            ) as session:
                return await self._follow(session, request.url, seconds)
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            # The error's own text may hold the signed URL.
            raise IgnoreRequest(f"the download broke off ({type(error).__name__})") from None

    async def _follow(self, session: aiohttp.ClientSession, first_url: str, seconds: float) -> Response:
        url = first_url
        wanted = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={self.held}-"} if self.held else {})
        for hop in range(MOST_REDIRECTS):
            signed = self.credentials(url)
            exact = URL(url, encoded=True)  # a signature covers the URL's own spelling
            async with session.get(exact, headers=wanted | signed, allow_redirects=False) as reply:
                if not hop and reply.status < HTTPStatus.BAD_REQUEST:
                    self.note_issue()
                if reply.status in REDIRECTS:
                    url = urljoin(url, reply.headers.get("Location", ""))
                else:
                    status = HTTPStatus.OK if reply.status == HTTPStatus.PARTIAL_CONTENT else reply.status
                    headers = [pair for pair in reply.raw_headers if pair[0].lower() != b"content-encoding"]
                    body = await self._receive(reply, seconds)
                    if status != HTTPStatus.OK or not (url := _link_in(body)):
                        return Response(first_url, status, headers, body, [] if signed else [UNSIGNED])
            if is_sign_in_address(url):
                raise Refused("The download redirects to a sign-in page. The crawl does not work around it.")
            if first_url.startswith("https:") and not url.startswith("https:"):
                raise IgnoreRequest("redirected to an address that is not HTTPS")
        raise IgnoreRequest("too many redirects")

    async def _receive(self, reply: aiohttp.ClientResponse, seconds: float) -> bytes:
        """Save a zip, or the rest of one. Returns the start of any other body."""
        if reply.status == HTTPStatus.PARTIAL_CONTENT:
            if not reply.headers.get("Content-Range", "").startswith(f"bytes {self.held}-"):
                self.part.unlink(missing_ok=True)
                raise IgnoreRequest("the host sent another range than the one asked for")
            await self._save(reply, b"", "ab", seconds)
            return b""
        start = b""
        while len(start) < CHUNK and (chunk := await reply.content.read(CHUNK)):
            start += chunk
            if reply.status == HTTPStatus.OK and start.startswith(b"PK"):
                await self._save(reply, start, "wb", seconds)
                return b""
        return start

    async def _save(self, reply: aiohttp.ClientResponse, start: bytes, mode: str, seconds: float) -> None:
        with writing_to(self.part):
            file = self.part.open(mode)
        with file, byte_bar(self.part.stem, self.size, file.tell()) as bar:
            chunk = start or await reply.content.read(CHUNK)
            while chunk and file.tell() <= (self.size or LARGEST_FILE):
                with writing_to(self.part):
                    bar.update(file.write(chunk))
                    file.flush()
                chunk = await asyncio.wait_for(reply.content.read(CHUNK), seconds)


def _link_in(body: bytes) -> str:
    """A large file may be answered with a sentence that has its signed URL, in JSON or as it is."""
    text = body.decode(errors="replace")
    with suppress(ValueError):
        text = str(json.loads(text))
    return found[1] if (found := _LINK.search(text)) else ""
