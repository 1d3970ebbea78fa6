"""What stands around a found node: whether it belongs to another item, and where its text goes on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, islice

from usptotempl.page import Element
from usptotempl.page.sight import is_unseen
from usptotempl.page.text import has_text, is_alone, text_of
from usptotempl.page.tree import Node, Text, lineage, preceding

HEADINGS = frozenset({"h2", "h3", "h4", "h5", "h6"})
CARD_DEPTH = 5  # how far above a value its card may be
MOST_RIVALS = 3
LARGEST_CARD = 600  # characters
SMALLEST_PANEL = 120  # characters

_OTHER_ITEMS = re.compile(
    r"related|recommend|similar|up-?sell|cross-?sell|also[- ]|recently[- _]?viewed", re.IGNORECASE
)
_FAVOURITES = re.compile(
    r"\b(?:most (?:read|viewed)|popular|trending|best ?sell\w+|might like)\b", re.IGNORECASE
)
_INSERT = re.compile(
    r"(?<![^\s_-])(?:ads?|advert\w*|adsbygoogle|related|relatedposts|sharedaddy|share|newsletter)(?![^\s_-])"
)
_MENU = re.compile(r"(?<!\S)(?:nav|navbar|(?:main-|site-|nav-)?menu|menu-item|cat-item)(?!\S)", re.IGNORECASE)
_TRAIL = re.compile(r"crumb|pagina|pager|post-nav", re.IGNORECASE)
_NOTHING_HERE = re.compile(
    r"(?:sorry\W+)?(?:there (?:are|is) |we found )?"
    r"(?:(?:no|0) (?:\w+ )?(?:results?|matches|entries|items|records)"
    r"|no(?: \w+){1,3} (?:found|available|yet|to (?:show|display))"
    r"|nothing (?:was )?(?:found|here|to show|matched)"
    r"|keine (?:ergebnisse|treffer|einträge)|aucun résultat|sin resultados|no hay resultados|nessun risultato"
    r"|geen resultaten|brak wyników|nenhum resultado|ничего не найдено)\b.{0,80}",
    re.IGNORECASE,
)
_OPEN_REMARK = re.compile(r"\(\w[^()]*\Z")


def is_interruption(node: Node) -> bool:
    """Whether the element's class says that it interrupts a text: an advert, or buttons for sharing."""
    if isinstance(node, Text) or node.tag not in ("div", "aside", "section", "ins"):
        return False
    return _INSERT.search(node.get("class", "")) is not None


def says_nothing_is_here(text: str) -> bool:
    """Whether it is what an empty listing prints, as "No results" is."""
    return _NOTHING_HERE.fullmatch(text) is not None


def is_in_menu(node: Node) -> bool:
    """Whether the node is in a link of the site's menu. Breadcrumbs and page numbers are the page's own."""
    line = [each for each in lineage(node)[2:] if not isinstance(each, Text)]
    names = " ".join(
        f"{e.tag} {e.get('class', '')} {e.get('id', '')} {e.get('aria-label', '')}" for e in line
    )
    return any(each.tag == "a" for each in line) and bool(_MENU.search(names)) and not _TRAIL.search(names)


def is_in_frame(element: Element) -> bool:
    """Whether it stands in the head, a menu, a side panel, or the site's own header or footer."""
    tags = {each.tag for each in (element, *element.iterancestors())}
    is_margin = not tags.isdisjoint(("header", "footer")) and tags.isdisjoint(("article", "main"))
    # By its own tags: with no `body` tag, the parser leaves `main` in the head.
    return is_margin or not tags.isdisjoint(("title", "meta", "link", "nav", "aside"))


def is_in_closed_panel(node: Node) -> bool:
    """Whether only large blocks hide the node. Such a block is a tab or the like, which a click opens."""
    hiding = (each for each in lineage(node)[:-1] if is_unseen(each))
    return not is_unseen(node) and all(len(text_of([each])) > SMALLEST_PANEL for each in hiding)


def is_in_remark(node: Node) -> bool:
    """Whether the node's element follows an opening bracket and some words, as in "(see <a>Kite</a>)"."""
    before = next(preceding(node.owner if isinstance(node, Text) and not node.is_tail else node), None)
    return isinstance(before, Text) and _OPEN_REMARK.search(before.text[-80:]) is not None


def is_in_one_of_cards(node: Node, found: Sequence[Node]) -> bool:
    """Whether the node is in a card, and others that were found are in the cards beside it."""
    if len(found) == 1 or (len(found) == 2 and _line_of(found[0]) == _line_of(found[1])):  # printed twice
        return False
    holders = [each for each in lineage(node)[2:-1] if not isinstance(each, Text)]
    at = found.index(node)
    for rival in [*found[max(at - 1, 0) : at], *found[at + 1 : at + MOST_RIVALS]]:
        for ours, theirs in zip(holders[::-1][:CARD_DEPTH], lineage(rival)[-2::-1], strict=False):
            if not isinstance(theirs, Text) and ours is not theirs and _are_cards(ours, theirs, node):
                return True
    return False


def may_be_anothers(node: Node) -> bool:
    """Whether the node is in a sidebar, or in one of three or more cards that each lead to another page."""
    holders = [each for each in lineage(node)[2:-1] if not isinstance(each, Text)]
    for card in holders[-CARD_DEPTH:]:
        beside = chain(islice(card.itersiblings(), 2), islice(card.itersiblings(preceding=True), 2))
        if sum(_are_cards(card, other, node) and _are_cards(other, card, node) for other in beside) > 1:
            return True
    return any(each.tag == "aside" for each in holders)


def _line_of(node: Node) -> str:
    return text_of(lineage(node)[-2:-1])


def is_box_of_related_items(node: Node) -> bool:
    """Whether the element holds related items, and not the page's own."""
    if isinstance(node, Text) or node.tag in ("html", "body"):
        return False
    return (
        announces_related_items(node.get("class", "")) or announces_related_items(node.get("id", ""))
    ) and _is_aside(node)


def is_beside_the_listing(node: Node) -> bool:
    """Whether the node is in a box of related items, or in a sidebar."""
    holders = (each for each in lineage(node)[:-1] if not isinstance(each, Text))
    return any(each.tag == "aside" or is_box_of_related_items(each) for each in holders)


def heads_other_items(heading: str) -> bool:
    return announces_related_items(heading) or _FAVOURITES.search(heading) is not None


@lru_cache(maxsize=4096)
def announces_related_items(words: str) -> bool:
    """Whether these words, or an element's names, announce other items than the page's own."""
    return _OTHER_ITEMS.search(words) is not None


def _is_aside(element: Element) -> bool:
    return next(element.iter("h1"), None) is None


def _are_cards(ours: Element, theirs: Element, value: Node) -> bool:
    if ours.getparent() is not theirs.getparent() or not _are_alike(ours, theirs) or not _is_aside(ours):
        return False
    has_link = any(has_text(link) and link not in lineage(value) for link in ours.iter("a"))
    return has_link and len(text_of([ours])) <= LARGEST_CARD


def _are_alike(one: Element, other: Element) -> bool:
    return one.tag == other.tag and one.get("class", "").split()[:1] == other.get("class", "").split()[:1]


def with_later_blocks(node: Node, *, past_headings: bool) -> list[Node]:
    """A block of text, the later blocks of the same class beside it, and the subheadings between them."""
    for block in reversed(lineage(node)):
        if not isinstance(block, Text) and block.get("class"):
            blocks: list[Node] = []
            headings: list[Node] = []
            for later in block.itersiblings():
                if later.tag in HEADINGS or later.tag == "dt":
                    if not past_headings:
                        break
                    headings.append(later)
                elif later.tag == block.tag and later.get("class") == block.get("class"):
                    blocks += [*headings, later]
                    headings = []
            if blocks:
                return [node, *blocks]
        if not is_alone(block):
            break
    return [node]
