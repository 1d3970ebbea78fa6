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
# A browser adds these where they are missing. The site's other pages do not get them, so they are taken out.
_IMPLIED = ("tbody", "tr", "colgroup", "p")
_WRITTEN_TAG = re.compile(rf"<(?:{'|'.join(_IMPLIED)})(?=[\s/>])", re.IGNORECASE)
_WRITTEN = "\ufdd3"  # a noncharacter, as the name of an attribute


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
    from selectolax.lexbor import LexborHTMLParser  # few sites need it

    tree = LexborHTMLParser(_WRITTEN_TAG.sub(rf"\g<0> {_WRITTEN} ", html))
    for element in tree.css(",".join(_IMPLIED)):
        if _WRITTEN not in element.attributes:
            element.unwrap(delete_empty=True)
    return (tree.html or "").replace(f' {_WRITTEN}=""', "").replace(f" {_WRITTEN} ", "")


def _div_contents(page: Page) -> Iterator[object]:
    return (div.xpath("concat(count(.//div), ' ', normalize-space())") for div in page.root.iter("div"))
