"""Learning on a sample of a very long table or list, whose thousandth row teaches nothing new."""

from __future__ import annotations

from collections.abc import Collection
from copy import deepcopy
from dataclasses import replace
from typing import cast

from usptotempl.page import Element, Page
from usptotempl.page.words import squeeze

MOST_CHILDREN = 300
FIRST, LAST = 100, 20  # of the children, which are kept


def shortened(page: Page, texts: Collection[str] = ()) -> Page:
    """The page itself, or a copy without the middle of each long run. The first row with each text stays."""
    if not _long_runs(page.root):
        return page
    root = deepcopy(page.root)
    for holder in _long_runs(root):
        rows, wanted, kept = list(holder), set(filter(None, map(squeeze, texts))), FIRST
        whole = squeeze("".join(map(str, holder.itertext()))) if wanted else ""
        wanted = {text for text in wanted if text in whole}
        for number, row in enumerate(rows[:-LAST], 1):
            if not wanted:
                break
            own = squeeze("".join(map(str, row.itertext())))
            if found := {text for text in wanted if text in own}:
                wanted, kept = wanted - found, max(kept, number + 1)
        del holder[kept : -LAST if kept < len(rows) - LAST else kept]
    copy = replace(page)
    copy.root = root
    return copy


def _long_runs(root: Element) -> list[Element]:
    """Paragraphs and lines make none, since a text is learned whole."""
    holders = cast("list[Element]", root.xpath(f"//*[*[{MOST_CHILDREN}]]"))
    return [each for each in holders if sum(child.tag in ("p", "br") for child in each) < len(each) / 10]
