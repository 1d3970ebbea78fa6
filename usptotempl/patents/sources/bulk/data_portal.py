"""The USPTO's Open Data Portal: its key, its listing of files, and one try at a download."""

from __future__ import annotations

import json
import logging
import re
from collections.abc import Callable
from datetime import date
from pathlib import Path

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Request, Response

from usptotempl.common.errors import BadArgument
from usptotempl.patents.sources.bulk.products import ListedFile, file_for, products
from usptotempl.patents.sources.bulk.transfer import UNSIGNED, Transfer
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import BadReply, Download, NotFound, Refused, Service

logger = logging.getLogger(__name__)

LIVE_URL = "https://api.uspto.gov"
FIRST_YEAR_WITH_CPC = 2013
GET_A_KEY = (
    "A key is free: make a USPTO.gov account, verify it with ID.me, and get the key at "
    "https://data.uspto.gov/myodp. Then: export USPTO_API_KEY=..."
)


class DataPortal(Service):
    """Raises BadArgument without a key."""

    name = "bulk"
    shortest_pause = 5.0

    def __init__(self, base_url: str, selection: Selection, download: Download, key: str) -> None:
        super().__init__(base_url, selection, download)
        self._key = key.strip().strip("\"'")
        if not re.fullmatch(r"[!-~]+", self._key):
            fault = "holds a character that no key has" if self._key else "is not set"
            raise BadArgument(f"The USPTO's portal needs an API key, and USPTO_API_KEY {fault}. {GET_A_KEY}")
        self.secrets.append(self._key)
        self._listings: dict[tuple[str, int | None], list[ListedFile] | BadReply] = {}

    async def find(self, day: date, front: bool) -> ListedFile | None:
        """The file that holds the week's full text or front pages. Raises BadReply if a listing fails."""
        for product in products(day, self.selection.series, front):
            if file := file_for(day, await self.listing(product, day.year)):
                return file
        return None

    async def transfer(self, file: ListedFile, part: Path, note_issue: Callable[[], None]) -> Response:
        """One request for the file, which is streamed to `part`."""
        transfer = Transfer(part, file.size, self._credentials, note_issue)
        return await self.download(
            Request(file.url, meta={"kind": "file", "dont_retry": True, "transfer": transfer})
        )

    def sign(self, request: Request) -> Request:
        signed = request.copy()
        signed.headers.update(self._credentials(request.url))
        return signed

    def session_expired(self, request: Request, response: Response) -> bool:
        if response.status == 403 and b"Missing Authentication Token" in response.body:
            raise IgnoreRequest("the portal knows no such address (HTTP 403). The key is not at fault")
        if response.status in (401, 403) and UNSIGNED not in response.flags:
            raise Refused(
                f"{self} refused the key in USPTO_API_KEY (HTTP {response.status}). "
                "A key is deactivated while its account's profile lacks a job title, an organization's "
                'name or type, or the intended use: fill these in, and activate it under "Manage API Key". '
                f"It is deleted after 90 days without use. {GET_A_KEY}"
            )
        return False

    def _credentials(self, url: str) -> dict[str, str]:
        """The key is for the API alone. The signed URL that a download leads to needs none."""
        is_api = self.owns(url) and "/api/" in url.partition("?")[0] and "Signature=" not in url
        return {"X-API-KEY": self._key} if is_api else {}

    async def listing(self, product: str, year: int | None = None) -> list[ListedFile]:
        """Each is asked for once. The portal's filter of dates is not to be trusted when it finds nothing."""
        if (product, year) not in self._listings:
            try:
                self._listings[product, year] = await self._list(product, year)
            except BadReply as error:
                self._listings[product, year] = BadReply(f"the portal's listing of {product} failed: {error}")
        if isinstance(listing := self._listings[product, year], BadReply):
            raise listing
        return listing if listing or not year else await self.listing(product)

    async def _list(self, product: str, year: int | None) -> list[ListedFile]:
        """A whole year is asked for, since a file's listed dates need not be those of its week."""
        dates = f"fileDataFromDate={year}-01-01&fileDataToDate={year}-12-31&" if year else ""
        url = f"{self.base_url}/api/v1/datasets/products/{product}?{dates}includeFiles=true"
        rows: dict[str, ListedFile | None] = {}
        count = 1
        while len(rows) < count:
            paged = f"{url}&offset={len(rows)}" if rows else url
            request = Request(paged, headers={"Accept": "application/json"}, meta={"kind": "listing"})
            try:
                more, count = await self.ask(request, self._read_listing)
            except NotFound:  # the portal's word for "nothing matches"
                break
            if more.keys() <= rows.keys():
                if len(rows) < count:
                    logger.warning(
                        "The portal counts %d files of %s, and lists %d.", count, product, len(rows)
                    )
                break
            rows |= more
        return [file for file in rows.values() if file]

    def _read_listing(self, response: Response) -> tuple[dict[str, ListedFile | None], int]:
        """Every row by its address, with None for one that is no zip of data; and the listing's own count."""
        rows: dict[str, ListedFile | None] = {}
        count = 0
        try:
            for product in json.loads(response.body)["bulkDataProductBag"]:
                bag = product.get("productFileBag") or {}
                count += int(bag.get("count") or 0)
                for row in bag.get("fileDataBag") or []:
                    name, url, size = row["fileName"], row["fileDownloadURI"], int(row.get("fileSize") or 0)
                    is_data = row.get("fileTypeText") == "Data" and re.fullmatch(
                        r"(?ai)\w[\w.-]{0,99}\.zip", name
                    )
                    day = str(row.get("fileDataFromDate"))
                    rows[url] = ListedFile(name, self._on_mirror(url), size or None, day) if is_data else None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise BadReply("the reply is not a listing of files") from None
        return rows, count

    def _on_mirror(self, url: str) -> str:
        """A mirror that replays the portal's own listing serves the files too."""
        if not re.match(r"https?://", url):
            raise ValueError(url)
        return self.base_url + url.removeprefix(LIVE_URL) if url.startswith(f"{LIVE_URL}/") else url


def why_not_bulk(selection: Selection) -> str | None:
    """The reason that weekly files cannot answer the selection, if there is one."""
    if selection.query:
        return (
            "query: source=bulk reads weekly files, which have no search. "
            "Filter by assignee, inventor, cpc, cites or numbers."
        )
    if not selection.dates:
        return (
            "date: source=bulk reads whole weeks, so it needs -a date=FIRST..LAST. "
            "The other arguments filter those weeks."
        )
    if selection.cpc and selection.dates.issues()[0].year < FIRST_YEAR_WITH_CPC:
        return (
            f"cpc: the weekly files have no CPC classes before {FIRST_YEAR_WITH_CPC}. Start the range then, "
            "or use source=ppubs, which has today's classes for every year."
        )
    return None
