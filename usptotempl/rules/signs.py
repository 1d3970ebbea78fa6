"""What a value tells of itself, where only its position sets it apart from its neighbours."""

from __future__ import annotations

import re

from usptotempl.page.shapes import SHORT, Shape
from usptotempl.page.text import text_of
from usptotempl.page.tree import Node, Text
from usptotempl.page.words import label_words
from usptotempl.rules.markup import Attribute

_TELLING_FORMS = ("date", "amount", "brackets", "unit", "email", "address")
_LABEL = re.compile(r"((?:[^\W\d]+[ .-]{0,2}){1,3})(?:：|:\s)\s*\S")
_LABELLING = ("b", "strong", "label")
_SITE = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]+)|(mailto:|tel:)")


def signs_of(node: Node, attribute: Attribute | None, text: str) -> list[str]:
    """The form, the unit or the label of a text; a link's words and its site; a picture's address.

    >>> [_of_text(text) for text in ("3 beds", "3 May 2020", "ann@example.org", "Oak stool")]
    ['unit bed', 'date', 'email', '']
    """
    if attribute is None or isinstance(node, Text):
        signs = [_of_text(text), _label_of(node, text)]
    elif attribute.name == "href":
        words, site = text_of([node]), _SITE.match(text)
        words = re.sub(r"\d+", "9", words)
        is_label = 0 < len(words) <= SHORT
        signs = [f"site {site[1] or site[2]}" if site else "", _named("link", words) if is_label else ""]
    else:
        signs = [f"picture {text.rpartition('/')[2]}" if node.tag == "img" and "/" in text else ""]
    return list(filter(None, signs))


def _of_text(text: str) -> str:
    if len(text) > SHORT:
        return ""
    form = next((form for form in Shape.of(text).forms if form in _TELLING_FORMS), "")
    return _named(form, re.sub(r"^[\d.,+]+", "", text.strip())) if form == "unit" else form


def _label_of(node: Node, text: str) -> str:
    """The words that open the text, if a colon or their own element sets them apart."""
    found = _LABEL.match(text)
    if not found and not isinstance(node, Text) and len(node) and not (node.text or "").strip():
        words = text_of([node[0]])
        found = _LABEL.match(f"{words}: .") if node[0].tag in _LABELLING and words != text else None
    return _named("label", found[1]) if found else ""


def _named(sort: str, words: str) -> str:
    return " ".join([sort, *label_words(words)])
