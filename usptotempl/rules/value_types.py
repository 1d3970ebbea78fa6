"""Turning a field's text into the number, date or flag that its example asked for."""

from __future__ import annotations

import re
from datetime import date
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from usptotempl.page.meaning import Meaning, Printed, dates_in, numbers_in
from usptotempl.page.words import without_remarks
from usptotempl.rules.json_format import Saved

Single: TypeAlias = str | int | float | bool | None
TypeName: TypeAlias = Literal["integer", "number", "date", "flag"]

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
RAISED = " "  # the decimal mark of `19<sup>50</sup>`, as a reader sees it
LONGEST = 300  # characters of a text that is still one number or date
SHORT_YEAR_REACH = 30  # years from an example's, within which a year of two digits is believed
MOST_DIGITS = 15  # that a float, and so JSON and a spreadsheet, keep exactly

_RAISED_CENTS = re.compile(r"(\D*)(\d[\d.,']*?)[.,]? (\d\d)(\D*)")
_YES = re.compile(r"(?:[✓✔✅☑]|yes|true|ja|oui|s[iíì]|sim|tak|да|是|有)\W*")
_NO = re.compile(
    r"\W*|(?:no|none|not\b.*|out of .*|sold out|unavailable|false|0|n/?a|"
    r"nein|non|nee|nej|nei|nie|não|нет|否|无|無)\W*"
)


class ValueType(Saved, frozen=True):
    """`conventions` are the decimal marks, orders of day and month, or languages that the pages allow."""

    name: TypeName
    conventions: tuple[str, ...] = ()
    units: tuple[str, ...] = ()  # those of the examples. A number in any other is not theirs
    years: tuple[int, ...] = ()  # those of the examples, which give a year of two digits its century
    reads_line: bool = False  # the words around a value may show that it is not what it seems
    # Of a flag that is an answer, as after a label: the examples' own. Any other may mean either.
    yes: tuple[str, ...] = ()
    no: tuple[str, ...] = ()

    def value_of(self, text: str, line: str = "") -> Single:
        """None if the text has no such value, or several, or one that could be read in two ways.

        So too if the `line` that it stands in makes it an end of a range, or gives it a sign, scale or unit.

        >>> [ValueType("number", (".",)).value_of(text) for text in ("$1,299", "1.299,50 €", "$26 - $33")]
        [1299.0, 1299.5, None]
        >>> [ValueType("date").value_of(text) for text in ("Aug 08, 2012", "03/07/1979")]
        ['2012-08-08', None]
        """
        if self.name == "flag":
            return self._flag(answer_of(text))
        meanings = {self._meaning(each) for each in self.printed_in(text)}
        meaning = meanings.pop() if len(meanings) == 1 else None
        same = self.printed_as(meaning, line) if meaning is not None else []
        if same and meaning not in map(self._meaning, same):
            return None
        if not isinstance(meaning, Decimal):
            return meaning.isoformat() if meaning else None
        if len(meaning.normalize().as_tuple().digits) > MOST_DIGITS or meaning.adjusted() >= MOST_DIGITS:
            return None
        return int(meaning) if self.name == "integer" and meaning == int(meaning) else float(meaning)

    def _flag(self, answer: str) -> bool | None:
        if answer in self.yes or _YES.fullmatch(answer):
            return True
        if answer in self.no or _NO.fullmatch(answer):
            return False
        return None if self.yes else True

    def printed_in(self, text: str) -> tuple[Printed, ...]:
        if len(text) > LONGEST:
            return ()
        if self.name == "date":
            return dates_in(text)
        if RAISED in self.conventions and (raised := _RAISED_CENTS.fullmatch(text)):
            return (
                Printed(0, len(text), {RAISED: Decimal(f"{re.sub(r'[^0-9]', '', raised[2])}.{raised[3]}")}),
            )
        return numbers_in(text)

    def printed_as(self, meaning: Meaning, text: str) -> list[Printed]:
        """Where the text may have this value, with either sign."""
        either = {meaning, -meaning} if isinstance(meaning, Decimal) else {meaning}
        return [each for each in self.printed_in(text) if not either.isdisjoint(each.readings.values())]

    def _meaning(self, printed: Printed) -> date | Decimal | None:
        """A text that fits none of the conventions may still have just one reading."""
        allowed = {meaning for each, meaning in printed.readings.items() if each in self.conventions}
        meanings = allowed or set(printed.readings.values())
        if len(meanings) != 1 or not printed.is_whole or printed.unit not in ("", *self.units):
            return None
        meaning = meanings.pop()
        if printed.has_short_year and isinstance(meaning, date):
            return (
                meaning if any(abs(meaning.year - each) <= SHORT_YEAR_REACH for each in self.years) else None
            )
        return meaning


def answer_of(text: str) -> str:
    """Without capitals and remarks. All figures but zero are alike.

    >>> answer_of("In stock (4 left)"), answer_of("Only 12 left")
    ('in stock', 'only 9 left')
    """
    return re.sub(r"[1-9]\d*", "9", " ".join((without_remarks(text) or text).lower().split()))


def is_filled(value: Any) -> bool:
    """A zero is a value. `False` says that the thing is not there."""
    return bool(value) or (value == 0 and value is not False)
