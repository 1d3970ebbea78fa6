"""What a value tells of itself, where only its position sets it apart from its neighbours."""

from __future__ import annotations

import re

from usptotempl.page.shapes import form_of, is_of_kind
from usptotempl.page.text import text_of
from usptotempl.page.tree import Node, Text
from usptotempl.page.words import label_words
from usptotempl.rules.markup import Attribute

LONGEST = 40  # characters of a text that has a sign

_UNIT = re.compile(r"\d[\d.,+]* ?([^\W\d]+\.?(?: [^\W\d]+){0,2})")
_SITE = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#]+)|(mailto:|tel:)")


def signs_of(node: Node, attribute: Attribute | None, text: str) -> list[str]:
    """The form or the unit of a text; a link's words and its site; a picture's address.

    >>> [_of_text(text) for text in ("3 beds", "3 May 2020", "ann@example.org", "Oak stool")]
    ['unit bed', 'date', 'email', '']
    """
    if attribute is None or isinstance(node, Text):
        signs = [_of_text(text)]
    elif attribute.name == "href":
        words, site = text_of([node]), _SITE.match(text)
        words = re.sub(r"\d+", "9", words)
        is_label = 0 < len(words) <= LONGEST
        signs = [f"site {site[1] or site[2]}" if site else "", _named("link", words) if is_label else ""]
    else:
        signs = [f"picture {text.rpartition('/')[2]}" if node.tag == "img" and "/" in text else ""]
    return list(filter(None, signs))


def _of_text(text: str) -> str:
    if len(text) > LONGEST:
        return ""
    if (form := form_of([text])) in ("date", "amount"):
        return form
    if text.startswith("(") and text.endswith(")"):
        return "brackets"
    if unit := _UNIT.fullmatch(text):
        return _named("unit", unit[1])
    return ("email" if "@" in text else "address") if is_of_kind(text, "address") else ""


def _named(sort: str, words: str) -> str:
    return " ".join([sort, *label_words(words)])
