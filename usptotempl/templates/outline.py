"""One walk over a page's tree, giving the parts of its layout and the texts that may be labels.

This is the hot loop of `classify`: it touches each element once and leaves all else to cached functions.
"""

from __future__ import annotations

import re
import struct
import sys
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias
from zlib import crc32

import numpy as np
from lxml import etree
from numpy.typing import NDArray

from usptotempl.page import Element, Page
from usptotempl.templates.zones import MAY_BE_FRAME, Zone, Zones

Tokens: TypeAlias = NDArray[np.uint32]
Label: TypeAlias = str  # where a text stands, a tab, and the text

# Not layout: inline formatting, and the tbody that browsers insert when they save a page.
_SEE_THROUGH = frozenset({"b", "strong", "i", "em", "u", "sub", "sup", "font", "wbr", "tbody"})
_HEADINGS = frozenset(
    {"h1", "h2", "h3", "h4", "h5", "h6", "th", "dt", "caption", "legend", "summary", "center"}
)
_PARAGRAPHS = frozenset({"p", "div"})
_TITLE = etree.XPath("string(head/title)", smart_strings=False)
_HEADING_CLASS = re.compile("label|head|caption", re.IGNORECASE)
_CLASS_STEM = re.compile(r"(?<!\S)[^\s\d:]+")  # what follows a digit or a colon numbers the element
_WORD = re.compile(r"[^\W\d_]{3,}")
_MONTH = r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(\w*(ary|ch|il|ust|ber)|[ety])?\b"
_DATE = rf"\d{{4}}|\d[-/.:]\d|{_MONTH}\.? \d|\d\w* {_MONTH}"
_CONTENT = re.compile(rf"{_DATE}|^\d+[.)] |(\S+ ){{7}}")  # a date, an item of a list or a sentence
_CODE = re.compile(r"\w_\w|\w<\S|\(\)")  # an identifier, a generic type or a call
PRIVATE = re.compile(r"\w@\w|://")  # an address, which may be that of whoever is signed in
_BOLD_LINE = "bold"  # stands in for the tag of a paragraph that is all bold
_TOP_DEPTH = 4
_TOP = 0x9E3779B8  # turns a pair's token into the token of that pair in the top levels
_ROOT = 0  # the token that every page has
_MAX_TEXT = 240  # as it stands in the page, with its indentation
_MAX_TOKENS = 2_000
_MAX_LABELS = 150
_MAX_TITLE = 200
_MAX_LABEL = 60


class Outline(NamedTuple):
    tokens: set[int]  # the distinct pairs of parent and child, the words of the title, and the labels
    labels: tuple[Label, ...]
    places: Places

    def signature(self) -> bytes:
        """All that a fit needs: the tokens, the classes of `body`, and a mark of the zone of each."""
        stems = (place.name.split(".")[1:] for place in self.places[Zone.BODY] if place.tag == "body")
        classes = [_word_token(f".{stem}") for stem in next(stems, [])[:_MAX_LABELS]]
        tokens, marked, seen = self.tokens.union(classes), [], set[int]()
        for zone, places in self.places.items():
            own = {place.token for place in places} - seen
            seen |= own
            if zone in (Zone.FRAME, Zone.BODY):
                own.update([token ^ _TOP for token in own], classes if zone == Zone.BODY else ())
            if zone != Zone.CONTENT:
                marked.append(marks_of(np.array([*own & tokens], np.uint32), zone))
        return np.unique(np.concatenate([np.array([*tokens], np.uint32), *marked])).astype("<u4").tobytes()


@dataclass(frozen=True, slots=True, eq=False)
class _Place:
    """One kind of element within one kind of parent."""

    tag: str
    classes: str | None
    name: str  # the tag and the stems of the classes
    token: int
    is_heading_tag: bool
    is_heading: bool  # by its tag or its class
    is_paragraph: bool
    may_be_frame: bool
    is_outermost: bool


Level: TypeAlias = list[tuple[Element, _Place, bool]]  # and whether the element is inside the frame
Places: TypeAlias = dict[Zone, set[_Place]]
Texts: TypeAlias = list[tuple[_Place, str]]


def outline(page: Page) -> Outline:
    places: Places = {zone: set() for zone in Zone}
    texts: Texts = []
    zones = Zones(page.root)
    level: Level = [(page.root, _place("", page.root.tag, None), False)] if len(page.root) else []
    for _ in range(_TOP_DEPTH):
        level = _descend(level, zones, places, texts)
    # The top of the tree is the template's own, and the depths are mostly its text: the top counts twice.
    tokens = {_ROOT, *[place.token ^ _TOP for found in places.values() for place in found]}
    while level:
        level = _descend(level, zones, places, texts)
    tokens.update([place.token for found in places.values() for place in found])
    tokens.update(map(_word_token, _WORD.findall(str(_TITLE(page.root))[:_MAX_TITLE])))
    if len(tokens) > _MAX_TOKENS:
        tokens = set(sorted(tokens)[:_MAX_TOKENS])
    found = [_label(place, text) for place, text in texts if len(text) < _MAX_TEXT]
    labels = tuple(filter(None, dict.fromkeys(found)))[:_MAX_LABELS]
    tokens.update(map(_word_token, labels))
    return Outline(tokens, labels, places)


def layout_of(page: Page) -> bytes:
    """The parts alone, which are all that a distance depends on."""
    return pack(sorted([token for token in page.derive(outline).tokens if not token & 1]))


def pack(tokens: Collection[int]) -> bytes:
    return struct.pack(f"<{len(tokens)}I", *tokens)


def unpack(signature: bytes) -> Tokens:
    return np.frombuffer(signature, "<u4")


def is_word(tokens: Tokens) -> NDArray[np.bool_]:
    """Parts of the layout are the even tokens. Words, labels, classes of `body` and marks are odd."""
    return (tokens & 1).astype(bool)


def marks_of(tokens: Tokens, zone: Zone) -> Tokens:
    """The tokens that say that these stand in this zone."""
    return (tokens + np.uint32(zone)) | np.uint32(1)


def without_words(signature: bytes) -> bytes:
    tokens = unpack(signature)
    return tokens[~is_word(tokens)].tobytes()


def _descend(level: Level, zones: Zones, places: Places, texts: Texts) -> Level:
    """Note the children of one level's elements and their texts, and give the next level."""
    below: Level = []
    for parent, above, is_inside in level:
        found = _places_below(parent, above, is_inside, zones, places)
        in_frame = found is places[Zone.FRAME]
        if above.is_outermost:
            found = places[Zone.BODY]
        in_heading = above.is_heading_tag
        if above.is_paragraph and len(parent) == 1:
            texts += _bold_line(parent, above)
        element: Element | None = parent[0]
        while element is not None:  # lxml's iterators are slow to start, and most parents have few children
            tag = element.tag
            if tag in _SEE_THROUGH:
                text = element.text
                if text and (in_heading or ":" in text):
                    texts.append((above, text))
                if len(element):
                    level.append((element, above, in_frame))
            elif tag != "br":
                place, text = _place(above.name, tag, element.get(b"class")), element.text
                found.add(place)
                if text and in_heading and tag != "a":  # a link in a heading names some other page
                    texts.append((above, text))
                elif text and (place.is_heading or ":" in text):
                    texts.append((place, text))
                if len(element):
                    below.append((element, place, in_frame))
            element = element.getnext()
    return below


def _places_below(
    parent: Element, above: _Place, is_inside: bool, zones: Zones, places: Places
) -> set[_Place]:
    """The places of the zone that this element's children are in."""
    if parent in zones.spine:
        return places[zones.spine[parent]]
    if is_inside:
        return places[Zone.FRAME]
    if not (above.may_be_frame and zones.is_frame(parent, above.tag, above.classes)):
        return places[Zone.CONTENT]
    places[Zone.CONTENT].discard(above)  # its own pair goes with it
    places[Zone.CORE].discard(above)
    places[Zone.FRAME].add(above)
    return places[Zone.FRAME]


def _bold_line(paragraph: Element, place: _Place) -> Texts:
    """A heading made by hand: a paragraph whose one child is bold and holds all its text."""
    child = paragraph[0]
    if child.tag not in ("b", "strong") or f"{paragraph.text or ''}{child.tail or ''}".strip():
        return []
    bold = _place("", _BOLD_LINE, place.classes)
    return [(bold, child.text)] if child.text and ":" not in child.text else []


@lru_cache(maxsize=8192)
def _place(parent: str, tag: str, classes: str | None) -> _Place:
    name = ".".join([tag, *sorted(set(_CLASS_STEM.findall(classes or "")))])
    is_heading = tag in _HEADINGS or tag == _BOLD_LINE or bool(_HEADING_CLASS.search(classes or ""))
    token = crc32(f"{parent}>{name}".encode()) & ~1
    roles = tag in _PARAGRAPHS, tag in MAY_BE_FRAME, tag in ("html", "body")
    return _Place(tag, classes, name, token, tag in _HEADINGS, is_heading, *roles)


@lru_cache(maxsize=4096)
def _word_token(word: str | Label) -> int:
    """A label is known by its text, wherever it stands."""
    return crc32(word.rpartition("\t")[2].encode()) | 1


@lru_cache(maxsize=4096)
def _label(place: _Place, written: str) -> Label | None:
    text = " ".join(written.split())
    if len(text) > _MAX_LABEL or not any(map(str.isalpha, text)) or place.tag in ("title", "script", "style"):
        return None
    usable = text.endswith(":") or (place.is_heading and not any(map(str.isdigit, text)))
    if not usable or _CONTENT.search(text) or _CODE.search(text) or PRIVATE.search(text):
        return None
    # Interned, so that the rows of a large crawl share their labels.
    return sys.intern(f"{place.name}\t{text}")
