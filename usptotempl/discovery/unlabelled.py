"""Slots that only their place in the tree marks: headings, bylines, lists, pictures, links and prose."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from usptotempl.discovery.slots import HEADINGS, LONGEST_LINE, Sample, Slot, Sort, is_passed_over, line_of
from usptotempl.page import Element
from usptotempl.page.figures import figure_of
from usptotempl.page.sight import is_struck
from usptotempl.page.text import BLOCKS, has_text, text_of
from usptotempl.page.tree import Node, Text, children, lineage
from usptotempl.page.words import LONG_TEXT, has_word, squeeze
from usptotempl.rules.division import COLUMN, RECORD
from usptotempl.rules.learning.main_text import READING, main_block
from usptotempl.rules.learning.routes import bare
from usptotempl.rules.markup import Attribute

MOST_IN_ONE_PLACE = 4  # values that are told apart by their order
_EMPHASIS = frozenset({"b", "i", "em", "strong", "code", "sup", "sub", "u", "br", "wbr", "small"})
_HOLDERS = BLOCKS | {"td", "th"}
_ACTION = re.compile(
    r"share|print|e-?mail|comment|repl|log.?in|sign|edit|cart|wish|compar|tweet|facebook|javascript:|^#|report",
    re.I,
)
_GRADED = re.compile(r"rating|stars?\b")
_TRAIL = re.compile(r"crumb", re.IGNORECASE)


def unlabelled_slots(root: Element, sample: Sample, left_out: Collection[Element]) -> Iterator[Slot]:
    """`left_out` are the elements of the page's records."""
    places: dict[tuple[object, ...], list[Slot]] = defaultdict(list)
    block = main_block(root) if root.tag != RECORD else None
    prose = [] if block is None else _prose_of(block)
    if (
        block is not None
        and prose
        and not any(each in left_out for each in (*block.iterancestors(), *block.iter()))
    ):
        yield Slot(("main",), "prose", READING.text(prose), sample.name_of(block), block)
    else:
        prose = []
    read = set(prose)
    found = [
        s
        for s in _in_tree(root, sample, left_out)
        if s.sort == "image" or _is_in_named_list(s) or s.node is None or read.isdisjoint(lineage(s.node))
    ]
    for slot in found:
        places[slot.key].append(slot)
    for key, slots in places.items():
        yield slots[0]._replace(key=(*key, "all"), value=[str(slot.value) for slot in slots])
        for number, slot in enumerate(slots[:MOST_IN_ONE_PLACE]):
            yield slot._replace(key=(*key, number))
    yield from _wherever_they_stand(
        root, [slot for slot in found if slot.sort == "text" and not slot.is_in_frame]
    )
    yield from _trail(root)


def _is_in_named_list(slot: Slot) -> bool:
    """Such a list is a field though it stands within the text, as a recipe's ingredients do."""
    holders = (
        [each for each in lineage(slot.node) if not isinstance(each, Text)][-3:]
        if slot.node is not None
        else []
    )
    return any(each.tag in ("ul", "ol") and each.get("class") for each in holders)


def _wherever_they_stand(root: Element, slots: Sequence[Slot]) -> Iterator[Slot]:
    """The heading, the first amount, and the text that the page's title has. Their markup often varies."""
    headed = (
        slot
        for slot in slots
        if slot.node is not None and "h1" in (bare(each).tag for each in lineage(slot.node))
    )
    yield from (slot._replace(key=("h1",)) for slot in islice(headed, 1) if len(root.findall(".//h1")) == 1)
    amounts = (slot for slot in slots if (figure := figure_of(slot.value)) and figure.currency)
    for slot in islice(amounts, 1):
        yield slot._replace(key=("amount",))
    title = squeeze(text_of(list(islice(root.iter("title"), 1))))
    titled = (
        slot for slot in slots if len(text := squeeze(str(slot.value))) > 0.3 * len(title) and text in title
    )
    for slot in sorted(titled, key=lambda slot: -len(slot.value))[:1]:
        yield slot._replace(key=("titled",), words=f"title/{slot.words}")


def _prose_of(block: Element) -> list[Node]:
    """From its first paragraph to its last: a byline or a row of buttons may stand around them."""
    nodes = list(children(block))
    headed = [
        at
        for at, node in enumerate(nodes)
        if not isinstance(node, Text) and next(node.iter("h1"), None) is not None
    ]
    prose = [at for at, node in enumerate(nodes) if _is_running_text(node) and at > min(headed, default=-1)]
    return nodes[prose[0] : prose[-1] + 1] if prose else []


def _is_running_text(node: Node) -> bool:
    is_plain = isinstance(node, Text) or (
        node.tag in ("p", "ul", "ol", "pre", "blockquote") and not node.get("class")
    )
    is_facts = not isinstance(node, Text) and (
        node.tag == "header" or next(node.iter("dl", "h1", "th"), None) is not None
    )
    return not is_facts and len(READING.text([node])) > (0 if is_plain else LONG_TEXT)


def _in_tree(element: Element, sample: Sample, left_out: Collection[Element]) -> Iterator[Slot]:
    def slot(sort: Sort, value: str, *key: object, node: Node = element) -> Slot:
        return Slot(
            (sort if sort != "prose" else "text", sample.path_of(element), element.get(COLUMN), *key),
            sort,
            value,
            _words(element, sample),
            node,
            sample.is_in_frame(element),
        )

    if is_struck(element) and element.getroottree().getroot().tag == RECORD:
        yield slot("text", text_of([element]))._replace(words="old_price")
    if element in left_out or is_passed_over(element) or sample.is_noise(element):
        return
    if element.tag == "img" and (source := Attribute("src").read(element)):
        yield slot("image", source)
        if (
            (cell := element.getparent()) is not None
            and cell.get(COLUMN)
            and not has_text(cell)
            and element.get("alt")
        ):
            yield slot("data", element.get("alt", "").strip())
    if element.tag == "a" and (link := element.get("href", "").strip()) and not _ACTION.search(link[:11]):
        text = line_of(element)
        if element.getroottree().getroot().tag == RECORD:
            yield slot("link", link)
        elif (
            sample.share(text) > 0.3
            and len(text) < 40
            and not _ACTION.search(f"{text} {link} {element.get('class', '')}")
        ):
            yield Slot(("link", text), "link", link, text, element, sample.is_in_frame(element))
    if _GRADED.search(element.get("class", "")) and not has_text(element):
        for word in element.get("class", "").split()[1:2]:
            yield slot("data", word)._replace(words="rating")
    if _is_one_value(element, sample) and has_word(text := line_of(element)):
        yield slot("text" if len(text) <= LONGEST_LINE else "prose", text)
        for inner in (
            each for each in element.iterdescendants() if each.tag in ("a", "img") or is_struck(each)
        ):
            yield from (
                each for each in _in_tree(inner, sample, left_out) if each.sort != "text" or is_struck(inner)
            )
        return
    for node in children(element):
        if not isinstance(node, Text):
            yield from _in_tree(node, sample, left_out)
        elif has_word(text := line_of(node).strip(" ,;|·•()-–")) and len(text) <= LONGEST_LINE:
            yield slot("text", text, "own", node=node)


def _is_one_value(element: Element, sample: Sample) -> bool:
    """Whether its text is one value, and no line of several."""
    inner = list(element.iterdescendants())
    if len(inner) > 40 or any(each.tag in _HOLDERS and has_text(each) for each in inner):
        return False
    own = [node for node in children(element) if has_text(node)]
    if len(own) == 1 and not isinstance(own[0], Text) and element.tag not in HEADINGS:
        return False  # a wrapper
    text = line_of(element)
    if (
        element.tag in HEADINGS
        and len(own) > 1
        and any(has_text(each) and sample.is_usual(each) for each in element)
    ):
        return False  # as in "Kite <small>(1994)</small>"
    if (
        element.tag in HEADINGS
        or figure_of(text)
        or (len(text) > LONG_TEXT and "\n" not in text and any(isinstance(node, Text) for node in own))
    ):
        return True
    return "\n" not in text and all(
        each.tag in _EMPHASIS and not each.get("class") for each in inner if has_text(each)
    )


def _words(element: Element, sample: Sample) -> str:
    """Its column's heading, or its own name, or else that of the nearest holder that has one."""
    holders = [element, *element.iterancestors()][:6]
    heading = next((each.get(COLUMN) for each in holders if each.get(COLUMN)), "")
    names = (
        " ".join(
            [
                each.get("itemprop", ""),
                each.get("rel", ""),
                each.get("class", "") if sample.name_of(each) else "",
                sample.name_of(each),
            ]
        )
        for each in holders
    )
    return f"{heading}:" if heading else "/".join(name.strip() for name in names)


def _trail(root: Element) -> Iterator[Slot]:
    """The last link of a trail of breadcrumbs is the page's category."""
    for holder in root.iter("nav", "ul", "ol", "div"):
        if _TRAIL.search(" ".join(holder.get(name, "") for name in ("class", "id", "aria-label"))):
            heading = line_of(*list(root.iter("h1"))[:1])
            links = [each for each in holder.iter("a") if line_of(each) not in ("", heading)]
            if len(links) > 1:
                yield Slot(("trail",), "text", line_of(links[-1]), "category", links[-1])
            return
