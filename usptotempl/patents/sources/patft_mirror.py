"""PatFT, the site that the paper crawled. It closed in 2022, so this reads a mirror or a replay server."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from urllib.parse import quote_plus

from parsel import Selector
from scrapy.http import Request, Response

from usptotempl.common.errors import BadArgument
from usptotempl.page import Page, timestamp
from usptotempl.patents.extractors import extract
from usptotempl.patents.extractors.values.numbers import patent_number
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.record import NotAPatentPage
from usptotempl.patents.sources.selection import Selection, any_of, name_orders
from usptotempl.patents.sources.source import BadReply, Hit, Listing, Source

PROGRAM = "/netacgi/nph-Parser?"
SEARCH = "Sect1=PTO2&Sect2=HITOFF&u=%2Fnetahtml%2FPTO%2Fsearch-adv.htm&r=0&p=1&f=S&l=50&Query={}&d=PTXT"
BY_NUMBER = (
    "Sect1=PTO1&Sect2=HITOFF&d=PALL&p=1&u=/netahtml/PTO/srchnum.htm&r=1&f=G&l=50"
    "&s1={0}.PN.&OS=PN/{0}&RS=PN/{0}"
)
LISTING_TRIES = 2


@dataclass
class ResultList:
    """Links are kept as query strings, so that each leads to the mirror and none to another host."""

    total: int
    hits: list[Hit] = field(default_factory=list)
    next_list: str | None = None
    only_hit: str | None = None


class Patft(Source):
    """A mirror of PatFT: its result lists, and each patent's page."""

    name = "patft"

    async def listings(self) -> AsyncIterator[Listing]:
        yield await self._list()

    async def _list(self) -> Listing:
        selection = self.selection
        if selection.numbers and not (selection.dates or selection.terms):
            hits = {number: Hit(number, BY_NUMBER.format(number)) for number in selection.numbers}
            return Listing(len(hits), hits=hits)
        listing = Listing(queries=[query := build_query(selection)])
        try:
            for _ in range(LISTING_TRIES):
                await self._read_lists(SEARCH.format(quote_plus(query)), listing)
                if len(listing.hits) >= min(listing.expected, selection.limit or listing.expected):
                    break
        except BadReply as error:
            if not listing.hits:
                raise BadReply(f"The search failed ({error}). The query sent was: {query}") from None
        return listing

    def page_request(self, hit: Hit, attempt: int) -> Request:
        # A hit's link holds its rank, which names another patent once new ones have issued.
        # So the last attempt asks by number.
        return self._request(hit.locator if attempt < 3 else BY_NUMBER.format(hit.number), "page")

    def absence(self, response: Response) -> Gap | None:
        if len(response.body) < 20_000 and b"No patents have matched your query" in response.body:
            return Gap(GapKind.NO_SUCH_PATENT, "does not exist: PatFT has no patent with this number")
        return super().absence(response)

    async def _read_lists(self, link: str | None, listing: Listing) -> None:
        seen: set[str] = set()
        limit = self.selection.limit
        while link and not (limit and len(listing.hits) >= limit):
            results = await self.ask(self._request(link, "search"), read_result_list)
            if results.only_hit:
                results.hits = [await self._only_hit(results.only_hit)]
            listing.expected = max(listing.expected, results.total)  # the total can change between lists
            listing.hits |= {hit.number: hit for hit in results.hits}
            new = {hit.number for hit in results.hits} - seen  # without any, the lists go round
            seen |= new
            link = results.next_list if new else None

    async def _only_hit(self, link: str) -> Hit:
        """The refresh page gives no number, so the patent's own page must tell it."""

        def read(response: Response) -> Hit:
            page = Page(response.body, response.url, timestamp())
            try:
                return Hit(extract(page).number, link, page)
            except NotAPatentPage as error:
                raise BadReply(str(error)) from None

        return await self.ask(self._request(link, "page"), read)

    def _request(self, link: str, kind: str) -> Request:
        # Every kind shares one pace: PatFT is one program with one limit.
        return Request(self.base_url + PROGRAM + link, meta={"kind": kind, "pace": "page"})


def build_query(selection: Selection) -> str:
    """
    >>> build_query(Selection.parse({"date": "2010-01-05..2010-02-23", "assignee": "Wilson Sporting"}))
    'ISD/20100105->20100223 AND AN/"Wilson Sporting"'
    """
    terms = []
    if dates := selection.dates:
        terms.append("ISD/" + "->".join(f"{day:%Y%m%d}" for day in sorted({dates.first, dates.last})))
    if selection.numbers:
        terms.append("(" + " OR ".join(f"PN/{number}" for number in selection.numbers) + ")")
    alternatives = [
        [_name_term("AN", name) for name in selection.assignees],
        [_name_term("IN", order) for name in selection.inventors for order in name_orders(name)],
        [f"CPC/{cpc}" if "/" in cpc else f"CPC/{cpc}{'/' if len(cpc) > 4 else ''}$" for cpc in selection.cpc],
        [f"REF/{number}" for number in selection.cites],
    ]
    terms += [any_of(group) for group in alternatives if group]
    if selection.query:
        terms.append(f"({selection.query})" if terms else selection.query)
    return " AND ".join(terms)


def _name_term(code: str, name: str) -> str:
    is_bare = name.isalnum() and name.upper() not in ("AND", "OR", "ANDNOT")
    return f"{code}/{name}" if is_bare else f'{code}/"{name}"'


def read_result_list(response: Response) -> ResultList:
    """Errors come with status 200 too, so the page itself must say what it is."""
    page = Selector(root=Page(response.body).root, type="html")
    if link := _link(page.xpath("//meta[re:test(@http-equiv, '^refresh$', 'i')]/@content").get()):
        return ResultList(1, only_hit=link)
    text = " ".join(page.xpath("string()").get("").split())
    if complaint := re.search(r"was unparseable( \([^)]*\))?", text):
        raise BadArgument(f"query: PatFT says that the query {complaint[0]}.")
    if not (total := re.search(r"Results of Search in .*?: (\d+) (?:patents?|applications?)\.", text)):
        raise BadReply(f"the reply is not a result list: {text[:80]!r}")
    labels: dict[str, str] = {}
    for anchor in page.css("a[href*='&f=G']"):
        if link := _link(anchor.attrib["href"]):  # each hit is linked twice: by its number, then by its title
            labels.setdefault(link, anchor.xpath("string()").get(""))
    hits = [Hit(number, link) for link, label in labels.items() if (number := patent_number(label))]
    return ResultList(int(total[1]), hits, _link(page.xpath("//a[.//img/@alt='[NEXT_LIST]']/@href").get()))


def _link(url: str | None) -> str | None:
    before, _, query = (url or "").partition(PROGRAM)
    # A shopping cart's link quotes the search in its own query.
    return None if "?" in before else query or None
