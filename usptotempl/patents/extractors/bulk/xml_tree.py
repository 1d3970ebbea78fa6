"""One XML or SGML document as a tree. Its DOCTYPE is never parsed, so nothing is loaded or expanded."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import takewhile

from lxml import etree

from usptotempl.page import Element
from usptotempl.patents.extractors.bulk.draft import Draft
from usptotempl.patents.extractors.bulk.entities import resolve_entities
from usptotempl.patents.extractors.bulk.formats import ROOTS, ST32, XML4, find_root
from usptotempl.patents.extractors.bulk.tree_text import ANNEXES, CLAIM_TAGS, TextReader, text_of
from usptotempl.patents.extractors.values.claims import starts_a_claim
from usptotempl.patents.extractors.values.notices import government_interest
from usptotempl.patents.flaws import FlawKind
from usptotempl.patents.record import CONTENT_KEYS, NotAPatentPage, Patent

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True)
_DECLARATION = re.compile(rb"\s*(<\?xml [^<>]*\?>)")
# The elements that ST.32, its tables and its MathML declare as empty. SGML does not close them.
_EMPTY = re.compile(
    rb"""<( B221US | B222US | B473US | B597US | CITED-BY-EXAMINER | CITED-BY-OTHER | CUSTOM-CHARACTER
    | (?:DEL|INS)-[SE] | CHEMCDX | CHEMMOL | MATHEMATICA | EMI | EMR | CRF | FOR
    | (?:CL|DF|FG|LST|PA|SEQ|TBL)REF
    | COLSPEC | SPANSPEC | MSPACE | MPRESCRIPTS | MALIGNGROUP | MALIGNMARK | NONE )>""",
    re.VERBOSE | re.IGNORECASE,
)
_ATTRIBUTES = re.compile(rb"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[\w.-]+))+\s*(?=/?>)""")
_TAG_WITH_ATTRIBUTES = re.compile(rb"(<[A-Za-z][\w-]*+)" + _ATTRIBUTES.pattern)
_INSTRUCTION = re.compile(rb"<\?[^<>]*>")
# Text stands in PDAT alone. Anywhere else, a `<` and a letter are what is left of a tag.
_BARE_LESS_THAN = re.compile(rb"<(?![/!A-Za-z])|<(?=[A-Za-z][^>]{0,5000}?</PDAT>)")
_GOVERNMENT = ("GOVINT", "federal-research-statement")


class Tree(TextReader):
    """A parsed document, which gives the text of its elements and keeps count of what that text lacks."""

    def __init__(self, body: bytes, format_name: str) -> None:
        super().__init__()
        name, offset = find_root(body)
        if ROOTS.get(name) != format_name:
            start = body[offset : offset + 200].lstrip()[:40].decode("latin-1")
            raise NotAPatentPage(f"not a patent document: it starts with {start!r}")
        if b"</%b>" % name not in body[-200:] and b"</%b>" % name not in body:
            raise NotAPatentPage(f"the document is cut off before </{name.decode()}>")
        declaration = _DECLARATION.match(body)
        try:
            self.root, self.unknown_entities = _parse(
                declaration[1] if declaration else b"", body[offset:], format_name
            )
        except etree.XMLSyntaxError as error:
            reason = str(error.msg).partition(", line ")[0]
            raise NotAPatentPage(f"the document's markup is damaged: {reason}") from error

    def finish(self, draft: Draft, parts: tuple[str, str, str], front: bool) -> Patent:
        """Adds the text to a draft. `parts` are the tags of abstract, description and claims."""
        abstract, description, claims = (self.root.findall(tag) for tag in parts)
        draft.put_abstract(self.paragraphs(abstract))
        if not front:
            numbered = self.root.tag == "us-patent-application"
            draft.patent.description = "\n\n".join(self.paragraphs(description, numbered=numbered)) or None
            marked = (each for section in description for each in _on_government(section))
            draft.patent.government_interest = government_interest(self.lines_again(marked))
            self._read_claims(draft, claims)
            for annex in (*self.annexes, *(ANNEXES[each.tag] for each in self.root.iterchildren(*ANNEXES))):
                draft.warn(FlawKind.LEFT_OUT, f"{annex} is left out")
        if self.private:
            codes = " ".join(f"U+{ord(sign):X}" for sign in sorted(self.private)[:10])
            draft.warn(FlawKind.AS_PRINTED, f"characters of the Office's own stand as they are: {codes}")
        if self.images:
            words = f"images in the text, such as rare characters, are left out: {self.images}"
            draft.warn(FlawKind.LEFT_OUT, words)
        if self.unknown_entities:
            self._warn_of_entities(draft)
        return draft.finish(front)

    def _warn_of_entities(self, draft: Draft) -> None:
        texts = {key: str(value) for key, value in asdict(draft.patent).items()}
        found = [(name, key) for name in self.unknown_entities for key in texts if name in texts[key]]
        if names := sorted({name for name, _ in found}):
            words = f"unknown characters stand as their names: {' '.join(names[:10])}"
            draft.warn(FlawKind.UNREADABLE, words, *sorted({key for _, key in found} & {*CONTENT_KEYS}))

    def _read_claims(self, draft: Draft, sections: list[Element]) -> None:
        claims = self.claims(sections)
        elements = [claim for section in sections for claim in section.iter(*CLAIM_TAGS)]
        marked = len(elements)
        for lines, element in zip(claims, elements, strict=True) if len(claims) == marked > 1 else ():
            lines[0] = _numbered(lines[0], element.get("num", ""))
        draft.put_claims([line for lines in claims for line in lines], [lines[0] for lines in claims])
        found = len(draft.patent.claims)
        if draft.patent.stated_claim_count is None and 0 < found < marked:
            words = f"the document marks {marked} claims, and its text has {found}"
            draft.warn(FlawKind.INCONSISTENT, words, "claims")


def _on_government(description: Element) -> Iterator[Element]:
    """The statement of government interest: an element of its own, or what is between two instructions."""
    for mark in description.iterchildren(etree.PI, *_GOVERNMENT):
        if isinstance(mark.tag, str):
            yield from (each for each in mark.iterchildren("*") if each.tag != "heading")
        elif mark.target in _GOVERNMENT and mark.get("end") == "lead":
            later = takewhile(
                lambda each: getattr(each, "target", "") not in _GOVERNMENT, mark.itersiblings()
            )
            yield from (each for each in later if isinstance(each.tag, str) and each.tag != "heading")


def _numbered(line: str, number: str) -> str:
    """A claim's first line, however the applicant numbered it. `number` is that of its element."""
    if starts_a_claim(line) or not number.isdecimal():
        return line
    own = re.match(rf"\W{{0,3}}(?i:claim\W*)?0*{int(number)}\b(?!\.\d)[^\w(\[]*", line)
    return f"{int(number)}. {line[own.end() :] if own else line}"


def _parse(declaration: bytes, markup: bytes, format_name: str) -> tuple[Element, set[str]]:
    """The root, and the unknown entities. The parser never recovers, since that drops text in silence."""
    if format_name == XML4:  # it has no named entities as a rule, and looking for them takes time
        with suppress(etree.XMLSyntaxError):
            return etree.fromstring(declaration + markup, _PARSER), set()
    markup, unknown = resolve_entities(markup)
    try:
        return etree.fromstring(declaration + markup, _PARSER), unknown
    except etree.XMLSyntaxError:
        if format_name != ST32:
            raise
    return etree.fromstring(declaration + _sgml_as_xml(markup), _PARSER), unknown


def _sgml_as_xml(markup: bytes) -> bytes:
    """Closes the empty elements, and escapes each `<` of the text. Attributes and instructions go."""
    markup = _TAG_WITH_ATTRIBUTES.sub(rb"\1", _INSTRUCTION.sub(b"", markup))
    markup = _BARE_LESS_THAN.sub(b"&lt;", markup)
    for name in set(_EMPTY.findall(markup)):
        if b"</%b>" % name not in markup:  # the versions of the DTD differ on which are empty
            markup = markup.replace(b"<%b>" % name, b"<%b/>" % name)
    return markup


def descendants(element: Element | None, *tags: str) -> Iterator[Element]:
    """The elements with these tags at any depth, in order. An absent element has none."""
    return iter(()) if element is None else element.iter(*tags)


def first(element: Element | None, *tags: str) -> Element | None:
    return next(descendants(element, *tags), None)


def values(element: Element | None, *tags: str) -> list[str]:
    """For each tag, the text of its first element at any depth, on one line, or ""."""
    found: dict[str, str] = {}
    for each in () if element is None else element.iter(tags):
        if (tag := each.tag) not in found:
            found[tag] = " ".join((text_of(each) if len(each) else each.text or "").split())
    return [found.get(tag, "") for tag in tags]


def columns(element: Element | None, *tags: str) -> list[str]:
    """The text of each element with one of these tags, with the blanks that fixed columns need."""
    return [(each.findtext("PDAT") if len(each) else each.text) or "" for each in descendants(element, *tags)]
