"""A sketch of a page: new markup, written from its tree. None of the page's own tags or attributes pass.

Long texts and long lists are cut short, and the menus that a site repeats are folded into a line each,
so that the top of a sketch shows what is the page's own.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from html import escape
from itertools import groupby, islice

from usptotempl.page import Element
from usptotempl.page.sight import is_drawn
from usptotempl.page.text import opening_of, text_of
from usptotempl.report.parts import PagePart, Sort, name_of, redirect_of, texts_of

MOST_ELEMENTS = 700
DEEPEST = 80
LONGEST_TEXT = 240
LONGEST_RUN = 5  # of siblings that look alike
MENU_LINKS = 5

_KEPT = "h1 h2 h3 h4 h5 h6 p ul ol li dl dt dd table tr td th caption pre code blockquote center b i sub sup"
_INLINE = "a span font label small abbr cite time u s q big tt kbd samp var mark ins del nobr"
_DRAWN_AS = {
    **{tag: tag for tag in _KEPT.split()},
    **dict.fromkeys(_INLINE.split(), "span"),
    "a": "u",
    "strong": "b",
    "em": "i",
    "button": "kbd",
    "thead": "tbody",
    "tfoot": "tbody",
    "tbody": "tbody",
}
_IN_TEXT = {*_INLINE.split(), "b", "i", "strong", "em", "sub", "sup", "code", "br"}
_GRID = ("tr", "td", "th")
_PICTURE, _FIELD = "samp", "kbd"
_BOXES = {
    **dict.fromkeys(
        ("img", "svg", "video", "audio", "canvas", "iframe", "object", "embed", "math"), _PICTURE
    ),
    **dict.fromkeys(("input", "select", "textarea"), _FIELD),
}


class Sketch:
    """A text that is one of `numbers` gets the class `p<number>`. `common` texts are on other pages.

    The names of the `fields` that stand in an element are written before its text.
    """

    def __init__(
        self,
        root: Element,
        numbers: Mapping[PagePart, int],
        common: Collection[str],
        fields: Mapping[Element, Sequence[str]] = {},
    ) -> None:
        self._numbers, self._common, self._fields = numbers, common, fields
        self._above_fields = {each for element in fields for each in (element, *element.iterancestors())}
        self._page_texts = len(texts_of(root))
        self._left = MOST_ELEMENTS
        target = escape(redirect_of(root)[:LONGEST_TEXT], False)
        empty = f"This page only redirects, to {target}" if target else "This page shows nothing."
        self.html = self._inside(next(root.iter("body"), root), 0).strip() or f"<s>{empty}</s>"

    def _inside(self, parent: Element, depth: int) -> str:
        pieces = [self._text(parent.text)]
        for look, alike in groupby(filter(_shows_something, parent), self._look):
            if self._left <= 0 and look not in self._above_fields:
                if self._above_fields:
                    continue
                return "".join([*pieces, "<s>…</s>"])
            run = list(alike)
            kept = _start_of(run) if look is None else run[: LONGEST_RUN * (3 if run[0].tag in _GRID else 1)]
            for child in kept:
                pieces += [self._element(child, depth + 1) if is_drawn(child) else "", self._text(child.tail)]
            if len(kept) < len(run) and run[0].tag not in _GRID:
                pieces.append(" … " if look is None else f"<s>and {len(run) - len(kept):,} more</s>")
        return "".join(pieces)

    def _look(self, element: Element) -> object:
        """Equal for siblings that look alike, and None in running text. A label makes an element unlike."""
        label = self._numbers.get(PagePart(Sort.LABEL, " ".join(opening_of(element).split())))
        if element in self._above_fields:
            return element
        if label is None and (element.tag in _IN_TEXT or element.tag in _BOXES or not is_drawn(element)):
            return None
        return element.tag, name_of(element), label

    def _element(self, element: Element, depth: int) -> str:
        self._left -= 1
        if element.tag in ("br", "hr"):
            return f"<{element.tag}>"
        marks = "".join(f"<mark>{escape(name)}</mark>" for name in self._fields.get(element, ()))
        if box := _BOXES.get(element.tag):
            return f"{marks}<{box}></{box}>"
        tag = _DRAWN_AS.get(element.tag, "div")
        if tag == "pre":
            inside = escape(text_of([element], as_seen=True, keep_layout=True)[: 2 * LONGEST_TEXT], False)
        elif depth > DEEPEST:
            inside = self._text(" ".join(texts_of(element)))
        elif (
            tag in ("div", "ul", "ol") and element not in self._above_fields and (menu := self._menu(element))
        ):
            return f"<nav>{escape(' · '.join(menu)[:LONGEST_TEXT])}</nav>"
        else:
            inside = self._inside(element, depth)
        if marks and tag in ("tr", "tbody", "table"):  # only a cell may hold text
            inside = re.sub("<t[dh][^>]*>", lambda cell: cell[0] + marks, inside, count=1)
        else:
            inside = marks + inside
        span = element.get("colspan", "") if tag in ("td", "th") else ""
        width = f" colspan={span}" if span.isascii() and span.isdigit() and len(span) < 3 else ""
        return f"<{tag}{width}>{inside}</{tag}>" if inside.strip() or tag in ("td", "th") else ""

    def _menu(self, element: Element) -> list[str]:
        """Its texts, if it is a small part of the page, full of links, that other templates have too."""
        if len(list(islice(element.iter("a"), MENU_LINKS))) < MENU_LINKS:
            return []
        texts = texts_of(element)
        own = sum(text not in self._common for text in texts)
        is_menu = 10 * own <= len(texts) < self._page_texts and next(element.iter("h1"), None) is None
        return texts if is_menu else []

    def _text(self, text: str | None) -> str:
        if not text:
            return ""
        words = " ".join(text.split())
        for sort in (Sort.LABEL, Sort.WORDS):
            if (number := self._numbers.get(PagePart(sort, words))) is not None:
                return f' <b class="p{number}">{escape(words, False)}</b> '
        cut = words if len(words) <= LONGEST_TEXT else f"{words[:LONGEST_TEXT]}…"
        before, after = (" " if end.isspace() else "" for end in (text[0], text[-1]))
        return f"{before}{escape(cut, False)}{after}" if cut else " "


def _shows_something(element: Element) -> bool:
    return is_drawn(element) or bool((element.tail or "").strip())


def _start_of(running_text: list[Element]) -> list[Element]:
    length = 0
    for count, element in enumerate(running_text, 1):
        length += len((element.text or "").strip()) + len((element.tail or "").strip()) + 10
        if length > 2 * LONGEST_TEXT:
            return running_text[:count]
    return running_text
