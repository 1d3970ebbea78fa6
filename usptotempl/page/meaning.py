"""What a printed date or number means. A text may have several readings, and none of them is guessed at."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

Meaning: TypeAlias = date | Decimal

FIRST_SHORT_YEAR = 1969  # of the hundred that two digits stand for, as in POSIX

_ENGLISH = "january february march april may june july august september october november december".split()  # noqa: SIM905
_DAY = r"(?P<d>\d\d?)(?!\d)(?:st|nd|rd|th|er|º|°|e|ης|η|-?го|\.)?"
_MONTH = r"(?P<m>[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0e4e])*+)\.?"
_YEAR = r"(?P<y>\d{4}|['’]\d\d)(?!\d)"
_GAP = r"[\s,./-]{0,3}"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<!\d)(?P<y>\d{4}) ?[年년] ?(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日号號일]?",
        r"(?<!\d)(?P<d>\d\d?) tháng (?P<m>\d\d?),? (?:năm )?(?P<y>\d{4})",
        r"(?<![\d.])(?P<y>\d{4})(?P<s>[-/]|\. ?)(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)(?!\d|\.\d)",
        r"(?<![\d.])(?P<a>\d\d?)(?P<s> ?[-/] ?|\. ?)(?P<b>\d\d?)(?P=s)(?P<c>\d{4}|\d\d)(?!\d|[.:]\d)",
        rf"(?<![\d:]){_DAY}{_GAP}(?:(?:de|of) |d['’])?{_MONTH}{_GAP}(?:del? )?{_YEAR}",
        rf"(?<![^\W\d]){_MONTH}{_GAP}{_DAY}[\s,/-]{{1,3}}(?:\d\d:\d\d(?::\d\d)? (?:[A-Z]+ )?)?{_YEAR}",
        rf"(?<!\d)(?P<y>\d{{4}}){_GAP}(?:m\. )?{_MONTH}{_GAP}{_DAY}(?!:\d)",
        rf"(?<![\d:])(?P<d>\d\d?)[-/ ]{_MONTH}[-/ ](?P<y>\d\d)(?!\d|:\d| ?[ap]\.?m\b)",
    )
]
_NUMBER = re.compile(
    r"(?P<minus>(?<![\w%])[-−–‑‒－](?:[A-Z]{0,2}[^\w\s]|[A-Z]{0,2}[$£€¥₹] |[A-Z]{3} ?)?)?"
    r"(?P<figure>\d{1,3}(?:[\s'’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.,])\.\d+)"
)
_GROUPED = re.compile(r"\d+|(?!0)\d{1,3}(?:(?:_\d\d)*_\d{3}|(?:_\d{3})+)")  # also as in India
_DASH = r"[-–—~〜]|to|until|through|bis|tot|à|a[lu]?|do|до|至"
_RANGE = re.compile(rf"\s*\S{{0,4}}?\s*(?:[-–—~〜至]|\b(?:{_DASH})\b)\s*\S{{0,4}}?\s*")
_FIRST_DAY_OF_RANGE = re.compile(
    r"(?<![\d:./-])\d\d?(?:st|nd|rd|th|er|\.)?"
    rf"(?:(?: [^\W\d]+\.?)? ?(?:{_DASH}) ?|/| (?:&|and|und|et|en|[eiyи]) )\Z"
)
_LAST_DAY_OF_RANGE = re.compile(r"(?<=[日일]) ?[-–—~〜至] ?(?:\d\d?[月월] ?)?\d\d?[日일]")
_SCALE = re.compile(
    r"[kKMB]\b|\s?(?:bn\b|[万萬億亿千만½¼¾⅓⅔⅛]|"
    r"(?i:thousand|mill?i[oó]n\w*|billion|trillion|milliard\w*|tsd|tys|mio|mrd|mln|mld|lakh|crore|тыс|млн|млрд)\b)"
)

# By name, with their other spellings. The plural's "s" is left out.
_UNITS = {
    spelling: names.partition(" ")[0]
    for names in re.split(
        r",\s+",
        """%, +, ¢ ct cent, °c, °f, mg, g gr gram gramm г, kg kilo кг, lb pound, oz ounce, ton tonne, mm мм,
        cm см, m metre meter м, km км, inch inche, ft foot feet, mi mile, ml мл, cl, l litre liter л, byte,
        kb kib, mb mib, gb gib, tb tib, sec second, min minute minuten minuto мин, h hr hour std stunde
        stunden heure hora ч, day tage jour día, week woche wochen semaine semana, month, year yr""",
    )
    for spelling in names.split()
}
_BOUND = re.compile(r"[<>≤≥]=? ?[^\w\s]?\Z")
_UNIT = re.compile(r"\+|[^\S\n]?(?:%|¢|°?[^\W\d_]+)")


class Printed(NamedTuple):
    """A date or a number in a text, with what it means by each convention that it fits.

    A convention is a decimal mark, an order such as "dmy", or the language of a month's name.
    """

    start: int
    end: int
    readings: Mapping[str, Meaning]
    is_whole: bool = True  # it is no end of a range, and no word such as "million" scales it
    unit: str = ""  # of a number, if it is a known one
    has_short_year: bool = False  # so the century in its readings may be wrong


@lru_cache(maxsize=4096)
def numbers_in(text: str) -> tuple[Printed, ...]:
    """In the text's order. A run of figures that is no number, such as 1.2.3, has no readings.

    >>> [{mark: str(each) for mark, each in n.readings.items()} for n in numbers_in("$1,299.50 or 1,299")]
    [{'.': '1299.50'}, {'.': '1299', ',': '1.299'}]
    """
    found = []
    for match in _NUMBER.finditer(text):
        sign = -1 if match["minus"] else 1
        numbers = {mark: _number(match["figure"], mark) for mark in ".,"}
        readings = {mark: sign * number for mark, number in numbers.items() if number is not None}
        is_bound = _BOUND.search(text, max(match.start() - 4, 0), match.start())
        word = _UNIT.match(text, match.end())
        unit = _UNITS.get(word[0].strip().lower().removesuffix("s"), "") if word else ""
        found.append(
            Printed(*match.span(), readings, not (is_bound or _SCALE.match(text, match.end())), unit)
        )
    return _without_ranges(found, text)


def _number(figure: str, mark: str) -> Decimal | None:
    whole, has_mark, fraction = figure.partition(mark)
    groups = re.sub(r"\D", "_", whole or "0")
    if not _GROUPED.fullmatch(groups) or (has_mark and not fraction.isdecimal()):
        return None
    return Decimal(groups.replace("_", "") + (f".{fraction}" if has_mark else ""))


@lru_cache(maxsize=4096)
def dates_in(text: str) -> tuple[Printed, ...]:
    """Those that have a day, a month and a year, in the text's order."""
    found: list[Printed] = []
    spaced = re.sub(r"\s", " ", text)
    for pattern in _DATES:
        for match in pattern.finditer(spaced):
            is_new = all(match.end() <= other.start or other.end <= match.start() for other in found)
            if is_new and (readings := dict(_dates(match.groupdict()))):
                closes_range = _FIRST_DAY_OF_RANGE.search(spaced, max(match.start() - 30, 0), match.start())
                opens_range = _LAST_DAY_OF_RANGE.match(spaced, match.end())
                printed = Printed(*match.span(), readings, not (closes_range or opens_range))
                found.append(printed._replace(has_short_year=not re.search(r"\d{4}", match[0])))
    return _without_ranges(sorted(found, key=lambda printed: printed.start), text)


def _dates(parts: Mapping[str, str]) -> Iterator[tuple[str, date]]:
    if "a" in parts:
        a, b, c = parts["a"], parts["b"], parts["c"]
        orders = {"dmy": (c, b, a), "mdy": (c, a, b)} | ({"ymd": (a, b, c)} if len(a) == len(c) == 2 else {})
    elif parts["m"].isdecimal():
        orders = {"iso": (parts["y"], parts["m"], parts["d"])}
    else:
        months = _months(_folded(parts["m"]))
        orders = {language: (parts["y"], str(month), parts["d"]) for language, month in months.items()}
    for convention, (year, month, day) in orders.items():
        number = int(year.lstrip("'’"))
        number = number if len(year) == 4 else FIRST_SHORT_YEAR + (number - FIRST_SHORT_YEAR) % 100
        with suppress(ValueError):  # there is no such day
            yield convention, date(number, int(month), int(day))


def _without_ranges(found: Sequence[Printed], text: str) -> tuple[Printed, ...]:
    ranges = [pair for pair in pairwise(found) if _RANGE.fullmatch(text, pair[0].end, pair[1].start)]
    ends = {printed.start for pair in ranges for printed in pair}
    return tuple(printed._replace(is_whole=False) if printed.start in ends else printed for printed in found)


def _months(word: str) -> Mapping[str, int]:
    """The month that the word names in each language. English words need no library."""
    for number, name in enumerate(_ENGLISH, 1):
        if len(word) > 2 and name.startswith(word):
            return {"en": number}
    return _month_names().get(word, {}) if len(word) > 2 else {}


@cache
def _month_names() -> dict[str, dict[str, int]]:
    from dateparser.languages.loader import LocaleDataLoader

    names: dict[str, dict[str, int]] = defaultdict(dict)
    for locale in LocaleDataLoader().get_locales():
        for number, month in enumerate(_ENGLISH, 1):
            for name in locale.info.get(month, ()):
                names[_folded(name)][locale.shortname] = number
    return dict(names)


def _folded(word: str) -> str:
    """Without capitals and accents, which headings often drop."""
    return re.sub("[\u0300-\u036f.]", "", unicodedata.normalize("NFKD", word.casefold()))
