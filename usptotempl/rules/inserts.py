"""What stands within a text and is no part of it. A rule leaves out each sort that its examples lack."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import chain
from typing import Literal, TypeAlias

from usptotempl.page import Element
from usptotempl.page.sight import text_nodes
from usptotempl.page.text import BLOCKS, has_text, text_of
from usptotempl.page.tree import Node, Text, following, preceding
from usptotempl.page.words import is_prose
from usptotempl.rules.surroundings import HEADINGS, heads_other_items

Insert: TypeAlias = Literal["footnotes", "captions", "links", "controls", "comments"]

LONGEST_CAPTION = 250  # characters
LINK_SHARE = 0.7  # of the text of a list of links
LONGEST_HEADING = 40  # characters of one that announces comments or other texts

_BOXES = frozenset({"aside", "center", "div", "dl", "figure", "section", "table"})
_LISTS = frozenset({"ol", "ul"})
_MEDIA = ("img", "picture", "video", "iframe", "object", "embed")
_CONTROLS = frozenset({"aside", "button", "footer", "form", "iframe", "nav", "noscript", "object", "video"})
_CAPTION = re.compile(r"caption|credit|cutline|byline|copyright", re.IGNORECASE)
_WIDGET = re.compile(
    r"(?<![a-z])(?:social|sharing|promo|sidebar|subscribe|pull-?quote|toolbar)", re.IGNORECASE
)
_THREAD = re.compile(r"(?<![^\s_-])(?:comments?|commentlist|disqus|respond)(?![^\s_-])", re.IGNORECASE)
_COMMENTS = re.compile(
    r"\W*(?:(?:\d+|no|one) (?:comments?|repl(?:y|ies)|responses?|thoughts?)(?: to\b.*| on [“\"].*)?|"
    r"(?:(?:\d+|readers?'?’?|your|user|customer) )?"
    r"(?:comm?ent(?:aire|ario|ário|i)?s?|replies|responses|"
    r"reviews|kommentare?|komentarze|reacties|комментарии|σχόλια|评论|評論|コメント)|"
    r"(?:leave|add|post|write) a (?:reply|comment|review)(?: to\b.*)?)[\W\d]*",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\W*(?:related|see also|read (?:also|more|next)|also read|more)\b[^:]{0,20}:", re.IGNORECASE
)
_NOTE = re.compile(r"foot-?note|\bfn|\bref|\bnote|\bcite", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\[[\w ]{1,8}\]|\(?\w{1,2}\)|[*†‡§]+")


def is_footnote_mark(element: Element) -> bool:
    """Whether it links to a note, or is raised and is neither cents, a power nor the ending of "3rd"."""
    if element.tag == "a" and (target := element.get("href", "")).startswith("#"):
        is_mark = re.fullmatch(r"\[?\d{1,3}\]?|[*†‡]+", text_of([element]))
        return bool(is_mark and _NOTE.search(f"{_names(element)} {target}"))
    if element.tag != "sup":
        return False
    text = text_of([element])
    links = (each.get("href", "") for each in chain(element.iter("a"), element.iterancestors("a")))
    if _NOTE_MARK.fullmatch(text) or _NOTE.search(_names(element)) or any(link[:1] == "#" for link in links):
        return True
    before = text_of([node for node in preceding(element) if has_text(node)][:1])
    if not before[-1:].isdigit() or re.search(r"(?<![\d.,])(?:2|10)\Z", before):
        return False
    is_cents = len(text) == 2 and text.isdigit() and not re.search(r"[.,]\d\d?\Z", before)
    return not is_cents and re.fullmatch(r"(?:\d\d?|[a-d])(?:, ?\w\w?)*", text) is not None


def is_caption(element: Element) -> bool:
    """Whether it is a picture's caption or credit: by its name, or as the few words in a picture's box."""
    if element.tag == "figcaption":
        return True
    is_named = _CAPTION.search(_names(element)) is not None
    if not (is_named or (element.tag in _BOXES and not all(map(_is_in_a_line, element.iter(*_MEDIA))))):
        return False
    if not is_named and element.tag == "table" and len(element.findall(".//td")) > 4:
        return False
    return _length(element) <= LONGEST_CAPTION * (3 if is_named else 1)


def _is_in_a_line(picture: Element) -> bool:
    """Whether it follows words of its own line, as a smiley does."""
    before = next(preceding(picture), None)
    return isinstance(before, Text) and has_text(before)


def is_list_of_links(element: Element) -> bool:
    """Whether it leads to other texts. Links that the author lists in the course of the text are kept."""
    if element.tag not in BLOCKS:
        return False
    if _is_heading(element):
        after = next(filter(has_text, following(element)), None)
        return after is not None and not isinstance(after, Text) and _is_listed(after)
    if element.tag == "p":
        return element.find(".//a") is not None and _POINTER.match(text_of([element])) is not None
    return _is_listed(element)


def _is_listed(element: Element) -> bool:
    if element.tag not in _BOXES | _LISTS or not (linked := sum(map(_length, element.iter("a")))):
        return False
    if linked < LINK_SHARE * (_length(element) - sum(map(_length, element.iter(*HEADINGS)))):
        return False
    if element.tag in _BOXES or element.get("class"):
        return True
    before = next(filter(has_text, preceding(element)), None)
    if before is None or not _is_heading(before):
        return False
    is_last = not any(is_prose(text_of([node])) for node in following(element))
    return is_last or heads_other_items(text_of([before]))


def is_control(element: Element) -> bool:
    """Whether it is a form, a player, a sidebar or the like."""
    if element.tag == "footer" and next(element.iterancestors("blockquote"), None) is not None:
        return False  # it names who is quoted
    return element.tag in _CONTROLS or (element.tag in BLOCKS and _WIDGET.search(_names(element)) is not None)


def is_thread(element: Element) -> bool:
    """Whether it holds readers' comments, by its name or its heading."""
    if element.tag not in _BOXES | _LISTS:
        return False
    first = next(filter(has_text, element), None)
    return _THREAD.search(_names(element)) is not None or (first is not None and heads_comments(first))


def heads_comments(node: Node) -> bool:
    return _is_heading(node) and _COMMENTS.fullmatch(text_of([node])) is not None


def _is_heading(node: Node) -> bool:
    if isinstance(node, Text) or node.tag in HEADINGS:
        return not isinstance(node, Text)
    bold = sum(map(_length, node.iter("b", "strong"))) if node.tag in ("p", "div", "b", "strong") else 0
    return 0 < bold <= LONGEST_HEADING and bold == _length(node)


def _names(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')}"


def _length(element: Element) -> int:
    return sum(len(node.text.strip()) for node in text_nodes([element]))


TESTS: dict[Insert, Callable[[Element], bool]] = {
    "footnotes": is_footnote_mark,
    "captions": is_caption,
    "links": is_list_of_links,
    "controls": is_control,
    "comments": is_thread,
}
