"""What a reader sees of a page, as far as its markup tells. Style sheets are not read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from lxml import etree

from usptotempl.page.document import Element
from usptotempl.page.tree import Node, Text, lineage

Skip: TypeAlias = Callable[[Element], bool] | None  # true of the elements whose text is left out

NOT_TEXT = frozenset({"annotation", "script", "style", "template"})
# These take no room in the window, but a rule may read them as if they did.
_OFF_THE_PAGE = frozenset({"datalist", "head", "link", "meta", "noscript", "title"})
STRUCK_TAGS = frozenset({"del", "s", "strike"})
LONGEST_OLD_PRICE = 40  # characters

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HIDING_CLASS = re.compile(
    r"(?<!\S)(?:(?:is-|u-)?hidden|hide|d-none|sr-only|visually-?hidden|screen-reader-text|(?:a-)?offscreen)(?!\S)"
)
_SHOWN_ON_WIDE_SCREENS = re.compile(r"(?:sm|md|lg|xl)[:-](?:block|inline|flex|grid|table|not-sr-only)")
_STRIKING = re.compile(
    r"line-through|strike|(?<![a-z])(?:(?:old|was)[-_]*price|price[-_]*(?:old|was)|compare-at)(?![a-z])",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"\d(?![\d.,]*%)")  # "20% off" is none
_FORMER = frozenset({"old", "was", "previous", "is-old"})  # whole classes, as in "price old"
_REGULAR = frozenset({"regular", "original", "old", "was", "compare", "before", "previous"})
_REDUCED = frozenset({"sale", "special", "new", "now", "current", "final", "reduced", "discounted"})


def walk(nodes: Iterable[Node], skip: Skip = None) -> Iterator[Node]:
    """The text nodes in order, with each element where it opens and again where it closes."""
    for top in nodes:
        if isinstance(top, Text):
            yield top
            continue
        events: Any = etree.iterwalk(top, events=("start", "end"))
        for event, element in events:
            if event == "end":
                if element.tag != "br":
                    yield element
                if element is not top and element.tail:
                    yield Text(element, True)
                continue
            yield element
            if element.tag in NOT_TEXT or (skip and skip(element)):
                events.skip_subtree()
            elif element.text:
                yield Text(element, False)


def text_nodes(nodes: Iterable[Node], skip: Skip = None) -> Iterator[Text]:
    return (node for node in walk(nodes, skip) if isinstance(node, Text))


def is_unseen(node: Node) -> bool:
    """Whether a reader passes over the element: it is hidden, or an old price."""
    return not isinstance(node, Text) and (_is_hidden(node) or is_struck(node))


def is_drawn(element: Element) -> bool:
    """Whether the element takes room in the window."""
    is_markup_only = element.tag in NOT_TEXT or element.tag in _OFF_THE_PAGE
    return not (is_markup_only or element.get("type") == "hidden" or _is_hidden(element))


def _is_hidden(node: Element) -> bool:
    """Whether it is hidden by its attributes, is a reading aid, or is a choice that is not chosen."""
    if (tag := node.tag) in ("html", "body"):  # a script will show a hidden body
        return False
    if tag in ("rt", "rp") or (tag == "title" and next(node.iterancestors("svg"), None) is not None):
        return True
    if tag == "option":
        return not _is_chosen(node)
    if tag == "input" and node.get("type") == "radio":
        return node.get("checked") is None
    if node.get("hidden") not in (None, "until-found"):
        return True
    return _hides(node.get("class"), node.get("style"))


def is_struck(node: Node) -> bool:
    """Whether the element is a crossed-out figure. Crossed-out words are a part of their sentence."""
    if isinstance(node, Text):
        return False
    names = node.get("class")
    if not (node.tag in STRUCK_TAGS or _strikes(names, node.get("style")) or (names and _is_undercut(node))):
        return False
    text = _characters(node)
    return len(text) <= LONGEST_OLD_PRICE and any(map(str.isdigit, text))


def is_in_sight(node: Node) -> bool:
    """Whether a reader sees the node, and everything that holds it."""
    return not any(map(is_unseen, lineage(node)))


@lru_cache(maxsize=4096)
def _hides(names: str | None, style: str | None) -> bool:
    if style and _HIDING_STYLE.search(style):
        return True
    return bool(names and _HIDING_CLASS.search(names) and not _SHOWN_ON_WIDE_SCREENS.search(names))


@lru_cache(maxsize=4096)
def _strikes(names: str | None, style: str | None) -> bool:
    is_former = not _FORMER.isdisjoint((names or "").lower().split()) and _price_role(names) == "regular"
    return is_former or _STRIKING.search(f"{names} {style}") is not None


def _is_undercut(element: Element) -> bool:
    """Whether it is a regular price beside a reduced one. A style sheet then crosses it out."""
    if not _is_regular(names := element.get("class", "")) or (holder := element.getparent()) is None:
        return False
    outer = " price" * ("price" in holder.get("class", "").lower())  # it says so for "was" and "now"
    if _price_role(names + outer) != "regular":
        return False
    beside = (each for each in (element.getprevious(), element.getnext()) if each is not None)
    reduced = (each for each in beside if _price_role(each.get("class", "") + outer) == "reduced")
    return any(_AMOUNT.search(_characters(each)) and not is_unseen(each) for each in reduced)


@lru_cache(maxsize=4096)
def _is_regular(names: str) -> bool:
    return _price_role(f"{names} price") == "regular"


@lru_cache(maxsize=4096)
def _price_role(names: str) -> str:
    words = set(re.findall(r"[a-z]+", names.lower()))
    if "price" not in words or bool(words & _REGULAR) == bool(words & _REDUCED):
        return ""
    return "regular" if words & _REGULAR else "reduced"


def _is_chosen(option: Element) -> bool:
    select = next(option.iterancestors("select"), None)
    if select is None or option.get("selected") is not None:
        return True
    return option is next(select.iter("option")) and select.find(".//option[@selected]") is None


def _characters(element: Element) -> str:
    return "".join("".join(node.text for node in text_nodes([element])).split())
