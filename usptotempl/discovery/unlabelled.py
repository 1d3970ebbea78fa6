"""Slots that only their place in the tree marks: headings, bylines, lists, pictures, links and prose."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from usptotempl.discovery.sample import Sample
from usptotempl.discovery.slots import (
    HEADING,
    HEADINGS,
    IN_THE_TITLE,
    LONGEST_LINE,
    MAIN_TEXT,
    Name,
    Place,
    Slot,
    Sort,
    holders_of,
    holds,
    is_in_record,
    is_passed_over,
    line_of,
)
from usptotempl.page import Element
from usptotempl.page.figures import figure_of
from usptotempl.page.sight import is_struck
from usptotempl.page.text import BLOCKS, has_text, text_of
from usptotempl.page.tree import Node, Text, children, lineage
from usptotempl.page.words import LONG_TEXT, has_word, squeeze
from usptotempl.rules.division import COLUMN
from usptotempl.rules.learning.main_text import READING, main_block
from usptotempl.rules.markup import Attribute

MOST_IN_ONE_PLACE = 4  # values that are told apart by their order
FARTHEST_CLASS = 5
_EMPHASIS = frozenset({"b", "i", "em", "strong", "code", "sup", "sub", "u", "br", "wbr", "small"})
_HOLDERS = BLOCKS | {"td", "th"}
_ACTION = re.compile(
    r"share|print|e-?mail|comment|repl|log.?in|sign|edit|cart|wish|compar|tweet|facebook|report|\bback\b",
    re.IGNORECASE,
)
_BUTTON = re.compile(r"button|btn")
_NO_ADDRESS = ("#", "javascript:")
_PERMALINK = "¶"  # after each heading of many manuals
_GRADED = re.compile(r"rating|stars?\b")


def unlabelled_slots(root: Element, sample: Sample, records: Collection[Element] = ()) -> Iterator[Slot]:
    """What is in `records` is left out."""
    block = None if is_in_record(root) else main_block(root)
    prose: list[Node] = []
    if block is not None and not _is_of_records(block, records):
        prose = _prose_of(block, records)
        if prose:
            yield Slot(
                MAIN_TEXT, "prose", READING.text(prose), (Name("class", sample.name_of(block)),), block
            )
    read = set(prose)
    found = [slot for slot in _in_tree(root, sample, records) if _stands_apart(slot, read)]
    places: dict[Place, list[Slot]] = defaultdict(list)
    for slot in found:
        places[slot.place].append(slot)
    for place, slots in places.items():
        yield slots[0]._replace(place=place._replace(number=None), value=[str(each.value) for each in slots])
        for number, slot in enumerate(slots[:MOST_IN_ONE_PLACE]):
            yield slot._replace(place=place._replace(number=number))
    yield from _wherever_they_stand(root, [s for s in found if s.sort == "text" and not s.is_in_frame])
    yield from _trail(root)


def _is_of_records(block: Element, records: Collection[Element]) -> bool:
    inner = sum(len(text_of([each])) for each in block.iter() if each in records)
    return 2 * inner > len(text_of([block])) or any(each in records for each in block.iterancestors())


def _stands_apart(slot: Slot, prose: set[Node]) -> bool:
    """A picture or a named list is a field even within the main text, as a recipe's ingredients are."""
    if slot.node is None or slot.sort == "image" or prose.isdisjoint(lineage(slot.node)):
        return True
    return any(each.tag in ("ul", "ol") and each.get("class") for each in holders_of(slot.node)[-3:])


def _wherever_they_stand(root: Element, slots: Sequence[Slot]) -> Iterator[Slot]:
    """The heading, the first amount, and the text that the page's title has. Their markup often varies."""
    if len(headings := root.findall(".//h1")) == 1:
        for slot in islice((each for each in slots if headings[0] in holders_of(each.node)), 1):
            yield slot._replace(place=HEADING)
    for slot in islice((each for each in slots if (figure := figure_of(each.value)) and figure.currency), 1):
        yield slot._replace(place=Place("amount"))
    title = squeeze(text_of(list(islice(root.iter("title"), 1))))
    titled = [s for s in slots if len(text := squeeze(str(s.value))) > 0.3 * len(title) and text in title]
    if titled:
        slot = max(titled, key=lambda each: len(each.value))
        yield slot._replace(place=IN_THE_TITLE, names=(Name("class", "title"), *slot.names))


def _prose_of(block: Element, records: Collection[Element]) -> list[Node]:
    """From its first paragraph to its last: a byline or a row of buttons may stand around them."""
    nodes = [n for n in children(block) if isinstance(n, Text) or not any(e in records for e in n.iter())]
    heading = next((at for at, node in enumerate(nodes) if holds(node, "h1")), -1)
    prose = [at for at, node in enumerate(nodes) if at > heading and _is_running_text(node)]
    return nodes[prose[0] : prose[-1] + 1] if prose else []


def _is_running_text(node: Node) -> bool:
    if isinstance(node, Text):
        return bool(READING.text([node]))
    if node.tag == "header" or holds(node, "dl", "h1", "th"):
        return False
    is_plain = node.tag in ("p", "ul", "ol", "pre", "blockquote") and not node.get("class")
    return len(READING.text([node])) > (0 if is_plain else LONG_TEXT)


def _in_tree(element: Element, sample: Sample, records: Collection[Element]) -> Iterator[Slot]:
    if is_struck(element) and is_in_record(element):
        yield _slot(element, sample, "text", text_of([element]))._replace(names=(Name("key", "old_price"),))
    if element in records or is_passed_over(element) or sample.is_noise(element):
        return
    if (
        element.tag == "a"
        and _BUTTON.search(element.get("class", ""))
        and _ACTION.search(_all_words(element))
    ):
        return
    yield from _in_attributes(element, sample)
    if _is_one_value(element, sample) and has_word(
        text := line_of(element).removesuffix(_PERMALINK).rstrip()
    ):
        yield _slot(element, sample, "text" if len(text) <= LONGEST_LINE else "prose", text)
        for inner in element.iterdescendants():
            if is_struck(inner):
                yield from _in_tree(inner, sample, records)
            elif inner.tag in ("a", "img") and not is_passed_over(inner):
                yield from _in_attributes(inner, sample)
        return
    for node in children(element):
        if not isinstance(node, Text):
            yield from _in_tree(node, sample, records)
        elif has_word(text := line_of(node).strip(" ,;|·•()-–")) and len(text) <= LONGEST_LINE:
            yield _slot(element, sample, "text", text, "own text")._replace(node=node)


def _in_attributes(element: Element, sample: Sample) -> Iterator[Slot]:
    classes = element.get("class", "")
    if (
        element.tag == "img"
        and (source := Attribute("src").read(element))
        and not _is_a_counter(element, source)
    ):
        yield _slot(element, sample, "image", source)
        cell, alt = element.getparent(), element.get("alt", "").strip()
        if alt and cell is not None and cell.get(COLUMN) and not has_text(cell):
            yield _slot(element, sample, "data", alt)
    if element.tag == "a" and (link := element.get("href", "").strip()) and not link.startswith(_NO_ADDRESS):
        text = line_of(element)
        if is_in_record(element):
            yield _slot(element, sample, "link", link)
        elif sample.share(text) > 0.3 and len(text) < 40 and not _ACTION.search(_all_words(element)):
            place, names = Place("button", detail=(text,)), (Name("label", text),)
            yield Slot(place, "button", link, names, element, sample.is_in_frame(element))
    if _GRADED.search(classes) and len(classes.split()) > 1 and not has_text(element):
        yield _slot(element, sample, "data", classes.split()[1])._replace(names=(Name("key", "rating"),))


def _all_words(link: Element) -> str:
    return f"{line_of(link)} {link.get('href', '').rpartition('/')[2]} {link.get('class', '')}"


def _is_a_counter(image: Element, source: str) -> bool:
    return image.get("width") in ("0", "1") or ".gif?" in source


def _slot(element: Element, sample: Sample, sort: Sort, value: str, *detail: object) -> Slot:
    place = Place(
        "text" if sort == "prose" else sort, sample.path_of(element), (element.get(COLUMN), *detail)
    )
    return Slot(place, sort, value, _names(element, sample), element, sample.is_in_frame(element))


def _is_one_value(element: Element, sample: Sample) -> bool:
    """Whether its text is one value, and no line of several."""
    inner = list(islice(element.iterdescendants(), 41))
    if len(inner) > 40 or any(each.tag in _HOLDERS and has_text(each) for each in inner):
        return False
    own = list(filter(has_text, children(element)))
    if element.tag in HEADINGS:  # "Kite <small>(1994)</small>" is two
        return len(own) < 2 or not any(has_text(e) and sample.is_usual_in_headings(e) for e in element)
    if len(own) == 1 and not isinstance(own[0], Text):
        return False  # a wrapper
    if figure_of(text := line_of(element)):
        return True
    is_a_paragraph = len(text) > LONG_TEXT and any(isinstance(node, Text) for node in own)
    is_plain = all(each.tag in _EMPHASIS and not each.get("class") for each in inner if has_text(each))
    return "\n" not in text and (is_a_paragraph or is_plain)


def _names(element: Element, sample: Sample) -> tuple[Name, ...]:
    """Its column's heading, or else the classes of it and of its holders."""
    holders = [element, *islice(element.iterancestors(), FARTHEST_CLASS)]
    if heading := next(filter(None, (each.get(COLUMN) for each in holders)), ""):
        return (Name("label", heading),)
    names = []
    for distance, holder in enumerate(holders):
        usual = sample.name_of(holder)
        words = [
            holder.get("itemprop", ""),
            holder.get("rel", ""),
            holder.get("class", "") * bool(usual),
            usual,
        ]
        names += [Name("class", each, distance) for each in dict.fromkeys(" ".join(words).split())]
    return tuple(names)


def _trail(root: Element) -> Iterator[Slot]:
    """The last link of a trail of breadcrumbs is the page's category."""
    for holder in root.iter("nav", "ul", "ol", "div"):
        if any("crumb" in holder.get(name, "").lower() for name in ("class", "id", "aria-label")):
            heading = line_of(*islice(root.iter("h1"), 1))
            links = [each for each in holder.iter("a") if line_of(each) not in ("", heading)]
            if len(links) > 1:
                yield Slot(Place("trail"), "text", line_of(links[-1]), (Name("key", "category"),), links[-1])
            return
