"""Page in, Patent out: one module for each layout, and one for each kind of value."""

from __future__ import annotations

from collections.abc import Callable

from usptotempl.page import Html, Page, PageRefused
from usptotempl.patents.extractors import patft, ppubs
from usptotempl.patents.extractors.recognise import PATFT, PPUBS, layout_of
from usptotempl.patents.record import NotAPatentPage, Patent, for_users

BUILT_IN: dict[str, Callable[[Page], Patent]] = {PPUBS: ppubs.read_page, PATFT: patft.read_page}


def extract(html: Html) -> Patent:
    """The record of a Patent Public Search, PatFT or AppFT page. Any other page raises NotAPatentPage."""
    page = Page.of(html)
    try:
        layout = page.derive(layout_of)
        if layout is None:
            _ = page.root  # a page past the limit on nesting is refused by that name
        return for_users(BUILT_IN[layout or PPUBS](page))
    except PageRefused as refusal:
        raise NotAPatentPage(str(refusal)) from refusal
