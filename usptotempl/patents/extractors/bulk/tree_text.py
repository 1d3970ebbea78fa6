"""The running text of the XML and SGML formats, in the spelling of the pages."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lxml import etree

from usptotempl.page import Element
from usptotempl.patents.extractors.bulk.formulae import flat_formula

CLAIM_TAGS = ("claim", "CLM")

# A tree cannot hold the control characters that mark breaks elsewhere, so these separators stand in.
_PARAGRAPH, _CLAIM = "\u2029", "\u2028"
_BLOCKS = {
    *("p", "heading", "li", "dt", "dd", "tables"),
    *("PARA", "H", "LI", "DT", "DD", "CLMSTEP", "TABLE-US"),
    *("paragraph", "paragraph-federal-research-statement", "list-item", "table-cwu"),
    *("biological-deposit", "program-listing"),
}
_SET_APART = {
    "br",
    "entry",
    "ENTRY",
    "maths",
    "MATH-US",
    "math-cwu",
    "footnote",
    "markush-item",
}
_PREFIXES = {
    **dict.fromkeys(("sub", "sub2", "SB", "subscript"), ".sub."),
    **dict.fromkeys(("sup", "sup2", "SP", "superscript"), ".sup."),
}
# 4.x marks the changes of a reissue with processing instructions, and ST.32 with empty elements.
_REISSUE_MARKS = {
    **dict.fromkeys(("delete-start", "DEL-S"), ".[."),
    **dict.fromkeys(("delete-end", "DEL-E"), ".]."),
    **dict.fromkeys(("insert-start", "INS-S"), ".Iadd."),
    **dict.fromkeys(("insert-end", "INS-E"), ".Iaddend."),
}
_STRUCTURES = {"chemistry", "CHEM-US", "chemistry-cwu"}
_IMAGES = {"img", "EMI", "CUSTOM-CHARACTER", "image", "custom-character"}
_HAS_OWN_TEXT = {*_STRUCTURES, "MATH-US", "math-cwu", "table-cwu"}  # beside an image of itself
_COUNTED = {"math-cwu", "table-cwu"}  # their `number` is not printed
_FORMULAE = {"math", "MATH", "{http://www.w3.org/1998/Math/MathML}math"}
_OVERSCORES = {"o", "OVS", "overscore"}
ANNEXES = {
    **dict.fromkeys(("sequence-cwu", "sequence-list-doc", "us-sequence-list-doc"), "the sequence listing"),
    **dict.fromkeys(
        ("us-megatable-doc", "table-external-doc"), "a long table that is filed apart from the text"
    ),
}
_MARKED = frozenset().union(
    *(_BLOCKS, _SET_APART, _PREFIXES, _REISSUE_MARKS, _STRUCTURES, _IMAGES, _FORMULAE, _OVERSCORES),
    *(CLAIM_TAGS, ANNEXES, ["claim-text"]),
)
# Signs that say nothing, and those that the Office's program for formulae has in the private area.
_ODD_SIGNS = {
    **dict.fromkeys("\u2061\u2062\u2063", ""),
    **dict.fromkeys("\uf603\uf604", "|"),
    **dict.fromkeys("\uf605\uf606", "‖"),
}
_PRIVATE = re.compile("[\ue000-\uf8ff]")
_PARAGRAPH_NUMBER = re.compile(r"\d*[1-9]\d*", re.ASCII)


class TextReader:
    """Reads elements as plain text, and keeps count of what that text lacks. It changes the elements."""

    def __init__(self) -> None:
        self.images = self.structures = 0
        self.annexes: dict[str, None] = {}  # in words
        self.private: set[str] = set()  # characters that mean nothing outside the Office

    def line(self, element: Element | None) -> str:
        """The text of an element on one line, or "" for an absent one."""
        if element is None:
            return ""
        return self._one_line(self._text(element) if len(element) else element.text or "")

    def paragraphs(self, elements: Iterable[Element], *, numbered: bool = False) -> list[str]:
        """With `numbered`, a paragraph starts with its number, as it does in a printed application."""
        return [line for element in elements for line in self._lines(self._text(element, numbered))]

    def lines_again(self, elements: Iterable[Element]) -> list[str]:
        """Of elements within those that `paragraphs` has read."""
        return [line for element in elements for line in self._lines(text_of(element))]

    def claims(self, sections: Iterable[Element]) -> list[list[str]]:
        """The lines of each element that stands for a claim. Headings are left out."""
        found = []
        for section in sections:
            for heading in list(section.iterchildren("heading", "H")):
                heading.text = None
                del heading[:]
            before, *claims = self._text(section).split(_CLAIM)
            # A reissue's mark can stand before the element of the claim that it belongs to.
            claims[:1] = [before + "".join(claims[:1])]
            found += [lines for claim in claims if (lines := self._lines(claim))]
        return found

    def _text(self, root: Element, numbered: bool = False) -> str:
        """Writes each element's marks into the tree, so that libxml2 can join all the text at once."""
        last_block = None
        for element in list(root.iter(etree.PI, *_MARKED)):
            tag = element.tag
            if tag in _SET_APART:
                _set_apart(element, tag)
            elif tag in _BLOCKS:
                _mark_block(element, tag, numbered, last_block)
                last_block = element
            elif tag in _PREFIXES:
                if (text := element.text or "").strip() or len(element):
                    element.text = _PREFIXES[tag] + text.lstrip()
            else:
                self._mark_other(element, tag if isinstance(tag, str) else element.target)
        return text_of(root)

    def _mark_other(self, element: Element, name: str) -> None:
        if name == "claim-text":
            parent = _parent_tag(element)
            if parent == "claim" and element.getprevious() is not None:
                element.text = _PARAGRAPH + (element.text or "")
            elif parent == "claim-text":
                element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
        elif name in CLAIM_TAGS:
            element.text = _CLAIM + (element.text or "")
        elif name in _FORMULAE:
            element.text = f" {flat_formula(element)} "
            del element[:]
        elif name in _OVERSCORES:
            element.text, element.tail = f"{{overscore ({element.text or ''}", f")}}{element.tail or ''}"
        elif name in ANNEXES:
            self.annexes[ANNEXES[name]] = None
        elif name in _REISSUE_MARKS:
            element.tail = _REISSUE_MARKS[name] + (element.tail or "")
        elif name in _STRUCTURES and _parent_tag(element) not in _STRUCTURES:
            self.structures += 1
            _drop_number(element)
            element.text = f" ##STR{element.get('num') or self.structures}## {element.text or ''}"
        elif name in _IMAGES and _parent_tag(element) not in _HAS_OWN_TEXT:
            self.images += 1
            element.tail = f" {element.tail or ''}"

    def _lines(self, text: str) -> list[str]:
        return list(filter(None, map(self._one_line, text.split(_PARAGRAPH))))

    def _one_line(self, text: str) -> str:
        """Most paragraphs are clean already, and to split them would take longer than the parse."""
        text = text.strip()
        if text.isascii():
            if "  " not in text and "\n" not in text and "\t" not in text and "\r" not in text:
                return text
        elif not text.isprintable():
            for sign, plain in _ODD_SIGNS.items():
                text = text.replace(sign, plain)
            text = " ".join(text.split())
            self.private.update(() if text.isprintable() else _PRIVATE.findall(text))
            return text
        elif "  " not in text:
            return text
        return " ".join(text.split())


def text_of(element: Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _set_apart(element: Element, tag: str) -> None:
    if tag in _COUNTED:
        _drop_number(element)
    if tag != "entry":  # a row holds nothing else, so one blank between cells is enough
        element.text = f" {element.text or ''}"
    tail = element.tail
    if not tail or not tail[0].isspace():
        element.tail = f" {tail or ''}"


def _mark_block(element: Element, tag: str, numbered: bool, last_block: Element | None) -> None:
    if tag in _COUNTED:
        _drop_number(element)
    number = element.get("num", "") if numbered and tag in ("p", "li") else ""
    label = f"[{number}] " if number and _PARAGRAPH_NUMBER.fullmatch(number) else ""
    # To rewrite a long text is slow, and the break that ends the block before serves as well.
    before = element.getprevious()
    if label or before is None or before is not last_block or not (before.tail or "").isspace():
        element.text = f"{_PARAGRAPH}{label}{element.text or ''}"
    element.tail = _PARAGRAPH + (element.tail or "")


def _drop_number(element: Element) -> None:
    for number in element.iterchildren("number"):
        number.text = None


def _parent_tag(element: Element) -> str:
    parent = element.getparent()
    return "" if parent is None else parent.tag
