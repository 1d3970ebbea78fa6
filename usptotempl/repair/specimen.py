"""A page's structure, kept for comparing with a new layout. Of its content only the taught values are kept.

No program can tell a label from the name of the user who is signed in. So every other text is blotted out,
and leaves a digest by which it is known again when a later page, or a rule, has the same words.
"""

from __future__ import annotations

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from html import escape
from typing import Any

from lxml.html.defs import empty_tags
from msgspec import Struct

from usptotempl.page import Element, Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.sight import is_drawn, text_nodes, walk
from usptotempl.page.tree import Text
from usptotempl.page.words import has_word, label_words, squeeze
from usptotempl.repair.address import digest
from usptotempl.repair.values import texts_of

STRUCTURAL = frozenset({"class", "id", "itemprop", "property", "rel", "role", "type"})  # attributes
LONGEST_TEXT = 300
MOST_VALUES = 200

_BLOT = re.compile("\ue000(\\w*) (.*?)\ue001", re.DOTALL)  # a digest, and what stands for the text
_PIECE = re.compile(r"[^:\s](?:[^:]*[^:\s])?")  # a label is known apart from what follows its colon
_AS_LETTERS = str.maketrans("0123456789", "ghjkmnpqvw")


class Specimen(Struct):
    rules: str
    values: dict[str, Any]
    html: bytes  # compressed

    @classmethod
    def of(cls, page: Page, rules: str, values: Mapping[str, Any]) -> Specimen:
        html = "".join(_Blotter(values).markup(with_divs_closed(page).root))
        return cls(rules, dict(values), gzip.compress(html.encode(errors="replace"), 6, mtime=0))

    def page(self, words: Mapping[str, str]) -> Page:
        """The page, with each text back in its place that `words` has. See `words_of`."""
        html = _BLOT.sub(lambda blot: escape(words.get(blot[1], "")) or blot[2], unpacked(self.html))
        return Page.of(html)


def unpacked(html: bytes) -> str:
    with suppress(OSError, EOFError, zlib.error):  # a damaged one shows nothing
        return gzip.decompress(html).decode(errors="replace")
    return ""


def words_of(pages: Iterable[Page], labels: Iterable[str]) -> dict[str, str]:
    """These labels and the texts of these pages, by their digests."""
    texts = [*labels, *(node.text for page in pages for node in text_nodes([page.root]))]
    pieces = {piece: None for text in texts for piece in _PIECE.findall(text)}
    return {key: piece for piece in pieces if (key := _key(piece))}


def _key(piece: str) -> str:
    """A number or an address is no label, and could be guessed from its digest."""
    return "" if re.search(r"[\d@]", piece) else digest(" ".join(label_words(piece)))


class _Blotter:
    def __init__(self, values: Mapping[str, Any]) -> None:
        texts = sorted({" ".join(text.split()) for text in texts_of(values)}, key=len, reverse=True)
        self._whole = "\0".join(map(squeeze, texts))
        short = "|".join(re.escape(text) for text in texts[-MOST_VALUES:] if 0 < len(text) <= LONGEST_TEXT)
        self._value = re.compile(rf"(?<!\w)({short or '(?!)'})(?!\w)")

    def markup(self, root: Element) -> Iterator[str]:
        inside: list[Element] = []
        for node in walk([root]):
            if isinstance(node, Text):
                yield self._text(node.text)
            elif inside and inside[-1] is node:
                yield "" if inside.pop().tag in empty_tags else f"</{node.tag}>"
            else:
                inside += [] if node.tag == "br" else [node]
                attributes = (f' {key!s}="{escape(self._attribute(node, str(key)))}"' for key in node.attrib)
                yield f"<{node.tag}{''.join(attributes)}>"

    def _attribute(self, element: Element, key: str) -> str:
        if key == "style":
            return "" if is_drawn(element) else "display:none"
        text = element.get(key, "")
        return text if key in STRUCTURAL or self._value.fullmatch(text) else ""

    def _text(self, text: str) -> str:
        text = re.sub(r"[\s\ue000\ue001]+", " ", text)
        if squeeze(text) in self._whole:
            return escape(text)
        return "".join(self._blots(text[:LONGEST_TEXT]))

    def _blots(self, text: str) -> Iterator[str]:
        # A value may have a colon of its own, so the values are found before the text is divided.
        is_kept = [False] * len(text)
        for value in self._value.finditer(text):
            is_kept[value.start() : value.end()] = [True] * len(value[0])
        done = 0
        for piece in filter(lambda piece: has_word(piece[0]), _PIECE.finditer(text)):
            key = _key(piece[0])
            letters = key.translate(_AS_LETTERS) or "x"
            blot = "".join(
                character
                if is_kept[at]
                else _stand_in(character, letters[(at - piece.start()) % len(letters)])
                for at, character in enumerate(piece[0], piece.start())
            )
            yield f"{escape(text[done : piece.start()])}\ue000{key} {escape(blot)}\ue001"
            done = piece.end()
        yield escape(text[done:])


def _stand_in(character: str, letter: str) -> str:
    """A text keeps its shape."""
    return "9" if character.isdigit() else letter if character.isalnum() else character
