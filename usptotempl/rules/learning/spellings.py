"""A typed example: how its page spells the number or date, and how the site's other pages are to be read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal

from usptotempl.page import Page
from usptotempl.page.figures import LONGEST_FIGURE, dates_on, quantities_on
from usptotempl.page.meaning import Meaning
from usptotempl.page.text import text_of
from usptotempl.page.transcript import seen_transcript
from usptotempl.page.tree import lineage
from usptotempl.rules.learning.unprinted import Unprinted
from usptotempl.rules.value_types import ISO_DATE, RAISED, TypeName, ValueType

MOST_SPELLINGS = 4
MARKS, ORDERS = {".", ","}, {"dmy", "mdy", "ymd"}


def meaning_of(value: object) -> Meaning | None:
    """What an example's value means, if it is a number, a date or a date's text in ISO form."""
    if isinstance(value, str) and ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            return date.fromisoformat(value)
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return number if (number := Decimal(str(value))).is_finite() else None
    return value if type(value) is date else None


def type_of(value: object) -> TypeName:
    return "integer" if isinstance(value, int) else "number" if isinstance(value, float | Decimal) else "date"


def spellings(meaning: Meaning, page: Page) -> list[str]:
    """The texts on the page that may mean this: amounts before bare numbers, and what is seen before data."""
    is_date, transcript = isinstance(meaning, date), page.derive(seen_transcript)
    figures = [
        each for _, each in page.derive(dates_on if is_date else quantities_on) if meaning in each.meanings
    ]
    found = [
        each.text for each in sorted(figures, key=lambda each: (not each.currency, each.text != each.line))
    ]
    reader = ValueType("date") if is_date else ValueType("number", (RAISED,))
    lines = [each.line for each in figures] if is_date else _with_raised_cents(page)
    data = (
        text
        for text in page.derive(Unprinted).texts
        if len(text) <= LONGEST_FIGURE and re.search(r"\d", text)
    )
    for text in (*lines, *(text for text in data if is_date or re.fullmatch(r"[-\d.,]+%?", text))):
        printed = reader.printed_in(text)
        found += [text] if len(printed) == 1 and meaning in printed[0].readings.values() else []
    known = (
        text for text in dict.fromkeys(found) if transcript.spots(text) or page.derive(Unprinted).has(text)
    )
    return list(known)[:MOST_SPELLINGS]


def _with_raised_cents(page: Page) -> Iterator[str]:
    """The texts around each pair of digits that has an element of its own."""
    transcript = page.derive(seen_transcript)
    for node, text in zip(transcript.nodes, transcript.texts, strict=True):
        for holder in lineage(node)[-3:-6:-1] if re.fullmatch(r"\d\d", text) else ():
            if len(whole := text_of([holder], as_seen=True)) <= LONGEST_FIGURE // 2:
                yield whole


def learned_type(name: TypeName, examples: Sequence[tuple[str, Meaning]], texts: Iterable[str]) -> ValueType:
    """With the conventions that give the examples their meanings, and that none of the `texts` defies."""
    reader = ValueType(name, (RAISED,))
    fitting = [
        {
            each
            for printed in reader.printed_in(text)
            for each, read in printed.readings.items()
            if read == meaning
        }
        for text, meaning in examples
    ]
    shown = (
        set(each.readings) for text in texts for each in ValueType(name).printed_in(text) if each.is_whole
    )
    conventions: set[str] = set().union(*fitting)
    for allowed in (*fitting, *shown):
        conventions -= _competing(allowed, conventions) - allowed
    years = {meaning.year for _, meaning in examples if isinstance(meaning, date)}
    return ValueType(name, tuple(sorted(conventions)), years=tuple(sorted(years)))


def _competing(allowed: set[str], known: set[str]) -> set[str]:
    """The conventions that a text with these readings speaks of. "4 May" says nothing of "04/05"."""
    languages = known - MARKS - ORDERS - {RAISED, "iso"}
    return next((each for each in (MARKS, ORDERS, languages) if each & allowed), set())
