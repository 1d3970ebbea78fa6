"""Taking a part of a text, and splitting a text into items."""

from __future__ import annotations

import re
from functools import lru_cache

from usptotempl.page.words import has_word
from usptotempl.rules.json_format import Position, Saved

LABEL_AHEAD = r"(?= ?[^\W\d][\w .]{1,24}:(?:\s|$))"
_NAME_ENDING = re.compile(r" ?(?:[JS]r|II|III|IV|Inc|Ltd|LLC|INC|LTD)\b")


class Mark(Saved, frozen=True):
    """Literal text beside a value."""

    text: str
    nth: Position = 0  # which occurrence: 1 is the first, -1 the last, 0 one at the edge of a line
    optional: bool = False
    opens_label: bool = False  # counts only where a few words and a colon follow it

    def locate(self, text: str, *, opens: bool) -> re.Match[str] | None:
        if self.text.strip().partition(" ")[0][:2] not in text:  # far cheaper than the search
            return None
        edge = "label" if self.opens_label else "" if self.nth else "start" if opens else "end"
        pattern = _pattern(self.text, edge)
        if self.nth in (0, 1):
            return pattern.search(text)
        found = list(pattern.finditer(text))
        at = self.nth - 1 if self.nth > 0 else self.nth
        return found[at] if -len(found) <= at < len(found) else None


@lru_cache(maxsize=1024)
def _pattern(literal: str, edge: str = "") -> re.Pattern[str]:
    """Finds the literal as whole words, in the singular or the plural."""
    parts = []
    for word, other in re.findall(r"([^\W\d]{3,})|(.)", literal, re.DOTALL):
        if word:
            parts.append(re.escape(word.removesuffix("s")) + "s?")
        else:
            parts.append(r"\s" if other == " " else re.escape(other))
    start = "^" if edge == "start" else r"(?<![^\W\d])" if literal[:1].isalpha() else ""
    end = "$" if edge == "end" else r"(?![^\W\d])" if literal[-1:].isalpha() else ""
    return re.compile(start + "".join(parts) + (LABEL_AHEAD if edge == "label" else end), re.MULTILINE)


class Cut(Saved, frozen=True):
    """Keeps the part of a text that stands after one mark and before another."""

    after: Mark | None = None
    before: Mark | None = None

    def apply(self, text: str) -> str:
        if self.after:
            if found := self.after.locate(text, opens=True):
                text = text[found.end() :].lstrip(" ")
            elif not self.after.optional:
                return ""
        if self.before:
            if found := self.before.locate(text, opens=False):
                text = text[: found.start()]
            elif not self.before.optional:
                return ""
        return text.strip()

    @property
    def marks(self) -> list[Mark]:
        return [mark for mark in (self.after, self.before) if mark]

    @property
    def words(self) -> list[str]:
        """The marks that are labels: text without them gives nothing."""
        return [mark.text for mark in self.marks if not mark.optional and has_word(mark.text)]


def split(text: str, separators: tuple[str, ...]) -> list[str]:
    """Nothing is split inside brackets or before "Jr.". A separator's own bracket stays with its item.

    >>> split("Ames, Jr. (Erie, PA), Bell (Ulm, DE)", ("),",))
    ['Ames, Jr. (Erie, PA)', 'Bell (Ulm, DE)']
    """
    items = [text]
    for separator in (separator for separator in separators if separator.strip(" ") in text):
        items = [part for item in items for part in _split_at(item, separator)]
    return [item for item in map(str.strip, items) if item]


def _split_at(text: str, separator: str) -> list[str]:
    items, start = [], 0
    for found in _pattern(separator).finditer(text):
        item = text[start : found.start() + separator.startswith(")")]
        if separator == "," and _NAME_ENDING.match(text, found.end()):
            continue
        if separator.isspace() or item.count("(") <= item.count(")") or ")" not in text[found.end() :]:
            items.append(item)
            start = found.end()
    return [*items, text[start:]]
