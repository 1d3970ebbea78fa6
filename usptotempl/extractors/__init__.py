"""Page in, Patent out: one module for each layout, and one for each kind of value."""

from __future__ import annotations

from collections.abc import Callable

from usptotempl.page import Html, Page, PageRefused
from usptotempl.record import NotAPatentPage, Patent

BUILT_IN: dict[str, Callable[[Page], Patent]] = {}


def extract(html: Html) -> Patent:
    """The record of a Patent Public Search, PatFT or AppFT page. Any other page raises NotAPatentPage."""
    page = Page.of(html)
    reasons = []
    for read in BUILT_IN.values():
        try:
            return read(page)
        except NotAPatentPage as refusal:
            reasons.append(str(refusal))
        except PageRefused as refusal:
            raise NotAPatentPage(str(refusal)) from refusal
    raise NotAPatentPage("; ".join(dict.fromkeys(reasons)))
