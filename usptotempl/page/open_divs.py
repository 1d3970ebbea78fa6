"""Closing a `div` where a browser closes it. libxml2 lets one that is left open swallow all that follows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from operator import ne

from usptotempl.page.document import Page

_IGNORED_END_TAG = re.compile(
    "mismatch: (?:article|aside|blockquote|button|dd|details|dl|dt|fieldset|figcaption|figure|footer|h[1-6]"
    "|header|li|main|nav|ol|section|summary|ul) and "
)
# A browser adds the first four where they are missing, and opens the others again if they were left open.
_ADDED = "tbody,tr,colgroup,p,a,b,big,code,em,font,i,nobr,s,small,strike,strong,tt,u"
_START_TAG = re.compile(rf"<(?:{_ADDED.replace(',', '|')})(?=[\s/>])", re.IGNORECASE)
_SERIAL = "\ufdd3"  # a noncharacter, as the name of an attribute that numbers the page's own tags
_SERIALS = re.compile(rf' {_SERIAL}=(?:"\d+"|\d+ )')  # in a tag, or in a script that only quotes one


def with_divs_closed(page: Page) -> Page:
    """The page itself or, if it leaves a `div` open, a copy with the end tags that a browser implies."""
    return page.derive(_closed_copy) or page


def _closed_copy(page: Page) -> Page | None:
    errors = page.root.getroottree().parser.error_log
    if not any(_IGNORED_END_TAG.search(error.message) for error in errors):
        return None
    body = _as_a_browser_parses(page.text).encode(errors="replace")
    copy = replace(page, body=body, content_type="text/html; charset=utf-8")
    # The tag that was left open may have been another, which does no such harm.
    return copy if any(map(ne, _div_contents(copy), _div_contents(page))) else None


def _as_a_browser_parses(html: str) -> str:
    """Without the elements that a browser adds, since the site's other pages do not get them."""
    from selectolax.lexbor import LexborHTMLParser  # few sites need it

    numbered = _START_TAG.sub(lambda tag: f"{tag[0]} {_SERIAL}={tag.start()} ", html)
    tree = LexborHTMLParser(numbered, scripting=True)  # or else a picture in a `noscript` would end the head
    met: set[str | None] = {None}
    for element in tree.css(_ADDED):
        if (serial := element.attributes.get(_SERIAL)) in met:
            element.unwrap(delete_empty=True)
        met.add(serial)
    return _SERIALS.sub("", tree.html or "")


def _div_contents(page: Page) -> Iterator[object]:
    return (div.xpath("concat(count(.//div), ' ', normalize-space())") for div in page.root.iter("div"))
