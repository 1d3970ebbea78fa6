"""Text that is neither the template's nor in a field: which of it counts, and the warning that quotes it."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence

from usptotempl.page import Element
from usptotempl.patents.extractors.cells import LINK, MORE, OFFER, Cell, clean
from usptotempl.patents.flaws import Flaw, FlawKind

_MOST_QUOTED, _LONGEST_QUOTE = 8, 60
_LONGEST_LINK = 80
_FRAME = re.compile(r"(?i)footer|banner|cookie|contentinfo|menu|breadcrumb|toolbar|dialog|(?<![a-z])nav")
_LAST_WORDS = ("…", "...", "]", "more", "More", "ed)")
# Dots after a comma or a figure continue a series.
_BREAKS_OFF = re.compile(
    r"(?:(?<!etc)(?<=[^\W\d])|[.;:]\s?|[a-z]{3} )(?<!etc\.)(?:…|\.\.\.)$"
    r"|[.…]\s[\[(]?(?i:more|truncated|continued)[\])]?$|\[(?:…|\.\.\.)\]$"
)
_STAND_IN = re.compile(r"^Loading\W*$|temporarily unavailable|could not be loaded|[Pp]lease try again")


def left_over(texts: Sequence[str]) -> Flaw:
    """
    >>> left_over(["IPC", "G02B13/00", "IPC"]).words
    "text that went into no field: 'IPC', 'G02B13/00'"
    """
    distinct = list(dict.fromkeys(text[:_LONGEST_QUOTE] for text in texts))
    more = f" and {len(distinct) - _MOST_QUOTED} more" if len(distinct) > _MOST_QUOTED else ""
    quoted = ", ".join(map(repr, distinct[:_MOST_QUOTED]))
    return Flaw(FlawKind.LEFT_OVER, f"text that went into no field: {quoted}{more}")


def ancestry(cell: Cell) -> list[Element]:
    """The cell's block, and so on up to the root."""
    return [] if cell.block is None else [cell.block, *cell.block.iterancestors()]


def is_frame(cell: Cell, own: Container[Element]) -> bool:
    """Whether the markup calls the cell part of a banner, menu or footer. `own` hold the document's text."""
    return any(
        _FRAME.search(" ".join([element.tag, *(element.get(name, "") for name in ("class", "id", "role"))]))
        or element.get("role") == "alert"
        or (element.tag == "aside" and cell.marked.startswith(LINK) and cell.tag == "li")
        for element in ancestry(cell)
        if element not in own
    ) and not offer_of_more(cell)


def is_menu_item(cell: Cell) -> bool:
    """Whether a cell that reads like a label may be a link to that section instead."""
    return LINK in cell.marked or cell.tag in ("li", "button")


def closing_link(cell: Cell) -> str | None:
    """The words of a link that ends the cell, after other text."""
    _, link, marked = cell.marked[-_LONGEST_LINK:].rpartition(LINK)
    words = clean(marked) if link else ""
    return words if words and words != cell.text and cell.text.endswith(words) else None


def offer_of_more(cell: Cell) -> str | None:
    """The words at a cell's end, such as "Show all", which say that the page holds back the rest."""
    end = cell.text[-_LONGEST_LINK:]
    if cell.marked.startswith(OFFER) or (end == cell.text and _STAND_IN.search(end)):
        return cell.text
    if end.endswith(".") and not end.endswith("..."):
        return None
    if offer := MORE.search(end):
        return offer[0]
    if end.endswith(_LAST_WORDS) and _BREAKS_OFF.search(end):
        return end.rpartition("\n")[2][-_LONGEST_QUOTE:]
    link = closing_link(cell)
    return link if link and (len(cell.text) > 2 * _LONGEST_LINK or link.lower() == "more") else None
