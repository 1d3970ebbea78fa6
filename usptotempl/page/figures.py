"""Dates and amounts by their meaning, so that a value is known again when the site spells it anew."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from usptotempl.page import Page
from usptotempl.page.meaning import Meaning, dates_in, numbers_in
from usptotempl.page.text import text_of
from usptotempl.page.transcript import seen_transcript
from usptotempl.page.tree import Text, lineage

LONGEST_FIGURE = 50  # characters
LONGEST_LINE = 200

_WEEKDAY = re.compile(r"(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?|^[^\W\d]+\.?,) \Z", re.IGNORECASE)
_TIME = re.compile(
    r"(?: [rг]\.)?(?:(?:T|,? (?:at |um |à |[-–] )?)\d\d?:\d\d(?::[\d.]+)?(?: ?[apAP]\.?[mM]\b\.?)?"
    r"(?:Z| ?[-+]\d\d:?\d\d)?(?: [A-Z]{2,4}\b)?)?"
)
_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥\u20a0-\u20bf฿]|\b(?:[A-Z]{3}|kr|zł|Kč|Ft|руб|Rs)\b\.?|[円元])"
_CURRENCY_BEFORE, _CURRENCY_AFTER = re.compile(rf"{_CURRENCY} ?\Z"), re.compile(rf"(?:,-)? ?{_CURRENCY}")


class Figure(NamedTuple):
    """A date, an amount or a bare number, from `start` to `end` of a `line` of text."""

    line: str
    start: int
    end: int
    meanings: frozenset[Meaning]
    currency: str = ""

    @property
    def text(self) -> str:
        return self.line[self.start : self.end]

    @property
    def is_quantity(self) -> bool:
        return isinstance(next(iter(self.meanings)), Decimal)

    def means(self, other: Figure) -> bool:
        """A sign and a code may name one currency, but two signs or two codes do not."""
        ours, theirs = self.currency[-1:], other.currency[-1:]
        is_other = ours and theirs and _is_sign(ours) == _is_sign(theirs) and ours != theirs
        return not (is_other or self.meanings.isdisjoint(other.meanings))


def figure_of(value: Any) -> Figure | None:
    """The value as a figure, if it is one and nothing else.

    >>> figure_of("Wed, Jan 03, 2024").means(figure_of("2024-01-03")), figure_of("Lot 12")
    (True, None)
    >>> [figure_of("€1,299.50").means(figure_of(each)) for each in ("1.299,50 EUR", 1299.5, "$1,299.50")]
    [True, True, False]
    """
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Figure(str(value), 0, len(str(value)), frozenset([Decimal(str(value))]))
    if not isinstance(value, str) or len(value) > LONGEST_FIGURE or not re.search(r"\d", value):
        return None
    line = " ".join(value.split())
    found = (figure for read in (_quantities, _dates) for figure in read(line))
    return next((figure for figure in found if figure.text == line), None)


def dates_on(page: Page) -> list[tuple[int, Figure]]:
    """The dates that a reader sees, each with the number of its text node in the transcript."""
    return list(_figures_on(page, _dates))


def quantities_on(page: Page) -> list[tuple[int, Figure]]:
    """Likewise the amounts and the other numbers."""
    return list(_figures_on(page, _quantities))


def _figures_on(page: Page, read: Callable[[str], Iterator[Figure]]) -> Iterator[tuple[int, Figure]]:
    transcript = page.derive(seen_transcript)
    for number, text in enumerate(transcript.texts):
        if len(text) <= LONGEST_LINE and re.search(r"\d", text):
            yield from ((number, figure) for figure in _figures_at(transcript.nodes[number], read))


def _figures_at(node: Text, read: Callable[[str], Iterator[Figure]]) -> list[Figure]:
    """Markup may part an amount from its currency, or a day from its month."""
    line = " ".join(node.text.split())
    own = list(read(line))
    if len(line) <= 12 and not any(each.currency or not each.is_quantity for each in own):
        for holder in lineage(node)[-2:-5:-1]:
            if (
                isinstance(holder, Text) or next(islice(holder, 5, None), None) is not None
            ):  # `len` counts all
                break
            text = " ".join(text_of([holder], as_seen=True).split())
            whole = [each for each in read(text[:LONGEST_FIGURE]) if each.text == text != line]
            if whole:
                return whole
    return own


def _dates(line: str) -> Iterator[Figure]:
    for each in dates_in(line):
        weekday, time = _WEEKDAY.search(line[: each.start]), _TIME.match(line, each.end)
        start, end = weekday.start() if weekday else each.start, time.end() if time else each.end
        if each.is_whole:
            yield Figure(line, start, end, frozenset(each.readings.values()))


def _quantities(line: str) -> Iterator[Figure]:
    for each in numbers_in(line):
        before, after = _CURRENCY_BEFORE.search(line[: each.start]), _CURRENCY_AFTER.match(line, each.end)
        start, end = (
            (before.start(), each.end) if before else (each.start, after.end() if after else each.end)
        )
        currency = (line[start : each.start] + line[each.end : end]).strip(" ,-.")
        if each.is_whole and each.readings:
            yield Figure(line, start, end, frozenset(each.readings.values()), currency)


def _is_sign(character: str) -> bool:
    return unicodedata.category(character) == "Sc"
