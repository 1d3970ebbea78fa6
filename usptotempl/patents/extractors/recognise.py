"""What a page is, told from its text without parsing it."""

from __future__ import annotations

import html
import re

from usptotempl.page import Page
from usptotempl.patents.record import CutOff, NotAPatentPage, OtherPage, UnknownLayout

PPUBS, PATFT = "ppubs", "patft"

_PPUBS_LABEL = re.compile(r">\s*+(?:Date\s++of\s++Patent|Inventor\(s\))\s*+<")
_PATFT_LABEL = re.compile(r"United\s++States\s++Patent(?:\s++Application)?(?:\s|&nbsp;)*+<")
_TITLE = re.compile(r"<title[^<>]*+>([^<]{0,300})", re.IGNORECASE)
_NAMES = {PPUBS: "Patent Public Search", PATFT: "PatFT or AppFT"}
_OTHER_PAGES = [
    (re.compile(sign, re.IGNORECASE), name)
    for sign, name in (
        (r"\A\s*+\Z", "an empty page"),
        (r"\A%PDF", "a PDF file"),
        (r"\A\s*+[{\[]", "JSON"),
        (r"Database Search Results", "a list of search results"),
        (r"<title>\s*+Single Document", "a redirect to the one hit of a search"),
        (r"Database Search: Error|Error #\d+", "a PatFT error page"),
        (r"""type=["']?password|<title>[^<]{0,80}\b(?:sign|log)[ -]?in\b""", "a sign-in page"),
        (
            r"\A\s*+unauthorized|<title>[^<]{0,80}(?:forbidden|denied|rejected|blocked)|awswaf",
            "a refusal of access",
        ),
        (r"<title>[^<]{0,80}\b(?:error|not found|unavailable|bad gateway|too many)", "an error page"),
    )
]
_TOP = 2_500
_HEAD = 20_000


def layout_of(page: Page) -> str | None:
    """The layout whose heading labels the page has, whichever come first. Call it through `page.derive`."""
    if _PPUBS_LABEL.search(page.text, 0, _TOP):  # the usual case, which spares a search of the whole text
        return PPUBS
    patft = _PATFT_LABEL.search(page.text)
    # A skin may join "United States" and "Patent" on a Patent Public Search page, so look a little further.
    if _PPUBS_LABEL.search(page.text, 0, patft.end() + _HEAD if patft else len(page.text)):
        return PPUBS
    return PATFT if patft else None


def require_layout(page: Page, layout: str) -> None:
    found = page.derive(layout_of)
    if found is None:
        raise _refusal(page.text[:_HEAD])
    if found != layout:
        raise NotAPatentPage(f"a {_NAMES[found]} page, not a {_NAMES[layout]} page")


def unreadable_page(layout: str) -> NotAPatentPage:
    return CutOff(f"looks like a {_NAMES[layout]} page, but is cut off or in a layout that cannot be read")


def _refusal(head: str) -> NotAPatentPage:
    for sign, name in _OTHER_PAGES:
        if sign.search(head):
            return OtherPage(f"not a patent page: it is {name}")
    title = _TITLE.search(head)
    titled = f" (its title is {' '.join(html.unescape(title[1]).split())[:100]!r})" if title else ""
    return UnknownLayout(f"not a patent page: it has the labels of no known layout{titled}")
