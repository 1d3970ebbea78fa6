"""Accounting for a listing's records: the cards that its rules pass over, and a listing that has none."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

from usptotempl.page import Element
from usptotempl.page.shapes import Shape
from usptotempl.page.sight import is_in_sight, is_unseen, text_nodes
from usptotempl.page.text import has_text, pieces_of
from usptotempl.page.tree import Text, parent
from usptotempl.rules.rule import Record
from usptotempl.rules.ruleset import RecordRules, Rules
from usptotempl.rules.steps import Finder, Match, Step
from usptotempl.rules.surroundings import HEADINGS, is_in_frame, is_in_menu, is_interruption

USUAL = 0.8  # the share of the records that have what is expected of a card
LENGTHS = 3  # how many times longer or shorter than the usual record a card may be
LONGEST_NOTICE = 250  # characters
MOST_LINKS = 2  # of a notice. With more, it may be a few short cards
_NOT_CARDS = {"form", "script", "style", "h1", *HEADINGS}
_NOT_YET_THERE = re.compile(r"load|script|error|wait|(\.\.\.|…)$", re.IGNORECASE)


def with_cards_passed_over(rules: Rules, finder: Finder, values: dict[str, Any]) -> tuple[str, ...]:
    """The fields whose records have a neighbour that looks like one of them, and gave none."""
    lacking = {name for name, each in rules.listings.items() if _passes_over_a_card(each, finder)}
    return tuple(name for name, field in rules.fields.items() if field.listing in lacking and values[name])


def is_rightly_empty(rules: Rules, finder: Finder, values: dict[str, Any]) -> bool:
    """Whether the page is a listing with no records: nothing has taken their place but a notice."""
    if not rules.listings or any(values[name] for name, field in rules.fields.items() if field.listing):
        return False
    if any(_has_remains(listing, finder) for listing in rules.listings.values()):
        return False
    new = [each for each in finder.root.iterfind("body//*") if not rules.layout.knows(each)]
    own = {each for each in new if not is_in_frame(each) and each.tag != "script" and is_in_sight(each)}
    texts = (node.text for node in text_nodes([finder.root], is_unseen) if parent(node) in own)
    notice = " ".join(" ".join(texts).split())
    has_links = sum(each.tag == "a" for each in own) > MOST_LINKS
    is_notice = 0 < len(notice) <= LONGEST_NOTICE and not (has_links or _NOT_YET_THERE.search(notice))
    return not own or is_notice


def _has_remains(listing: RecordRules, finder: Finder) -> bool:
    """Whether several elements stand where records did, or have a name that they or their fields go by."""
    *to_holder, last = listing.division.steps or (Step("child"),)
    loose = listing.division._replace(steps=(*to_holder, last._replace(match=Match(last.match.tag))))
    if to_holder and len([part for part in loose.parts(finder) if any(map(has_text, part.nodes))]) > 2:
        return True
    routes = [
        listing.division.steps,
        *(each.rules[0].steps for each in listing.fields.values() if each.rules),
    ]
    names = [route[-1].match for route in routes if route and any(v for _, v in route[-1].match.attributes)]
    found = ([each for each in finder.root.iter() if match.fits(each) and has_text(each)] for match in names)
    return any(sum(not is_in_frame(each) for each in elements) > 1 for elements in found)


def _passes_over_a_card(listing: RecordRules, finder: Finder) -> bool:
    found = listing.find(finder)
    read = {node for part in found for node in part.nodes if not isinstance(node, Text)}
    if not found or listing.division.boundary:
        return False
    cards = set(map(_with_wrappers, read))
    holders = {card.getparent() for card in cards}
    others = [each for holder in holders if holder is not None for each in holder if each not in cards]
    others = [each for each in others if _may_be_a_card(each, listing) and read.isdisjoint(each.iter())]
    return bool(others) and any(_alike(others, list(cards), list(found.values())))


def _with_wrappers(element: Element) -> Element:
    """The outermost element that holds nothing else, as a grid's cell holds a card."""
    while (above := element.getparent()) is not None and element.tag != "tr":
        if element.getprevious() is not None or element.getnext() is not None:
            break
        element = above
    return element


def _may_be_a_card(element: Element, listing: RecordRules) -> bool:
    is_heading_row = element.tag == "tr" and (element.find("td") is None or element.getprevious() is None)
    is_other = is_heading_row or element.tag in _NOT_CARDS or is_in_menu(element) or is_interruption(element)
    is_ruled_out = any(match.fits(element) for match in listing.division.unless)
    return not (is_other or is_ruled_out) and is_in_sight(element)


def _alike(others: Sequence[Element], cards: Sequence[Element], records: Sequence[Record]) -> Iterator[bool]:
    """Whether each of the others has as much text as a record, a link if they do, and their figures."""
    pieces = [list(pieces_of(card, is_unseen)) for card in cards]
    length, count = median(sum(map(len, each)) for each in pieces), median(map(len, pieces))
    needs_link = all(map(_has_link, cards))
    shapes = [[Shape.of(value).name for value in each.values() if isinstance(value, str)] for each in records]
    usual = {name for name in shapes[0] if sum(name in each for each in shapes) >= USUAL * len(shapes)}
    printed = usual.intersection(Shape.of(text).name for each in pieces for text in each) - {"link", "text"}
    for other in others:
        texts = list(pieces_of(other, is_unseen))
        has_size = length / LENGTHS <= sum(map(len, texts)) <= length * LENGTHS and 2 * len(texts) >= count
        has_figures = all(any(name in Shape.of(text).name for text in texts) for name in printed)
        yield has_size and has_figures and (_has_link(other) or not needs_link)


def _has_link(element: Element) -> bool:
    return next(element.iter("a"), None) is not None
