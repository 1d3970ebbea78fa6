"""Patent, publication and application numbers, each in one spelling."""

from __future__ import annotations

import re

_TYPES = {
    "": "utility",
    "D": "design",
    "PP": "plant",
    "RE": "reissue",
    "RX": "reissue",
    "H": "statutory invention registration",
    "T": "defensive publication",
    "X": "utility",
    "AI": "additional improvement",
}
_PREFIX_SPELLINGS = {"DES": "D", "DESIGN": "D", "REISSUE": "RE", "PLANT": "PP", "PLT": "PP", "P.P": "PP"}
_PREFIX = "|".join(map(re.escape, sorted(filter(None, {*_TYPES, *_PREFIX_SPELLINGS}), key=len, reverse=True)))
_NUMBER = re.compile(
    rf"""(?:U\.?S\.?[ -]?)? (?:PAT(?:ENT|\.)?[ ]?)? (?:NO\.?[ ]?|\#)?
    (?: (?P<year>20\d\d) [/ -]? (?P<serial>\d{{7}}) | (?P<short_year>20\d\d) (?P<short_serial>\d{{6}})
      | (?:(?P<prefix>{_PREFIX}) \.? [ -]?)?
        (?P<digits> \d{{1,9}} | \d{{1,3}} (?P<mark>[,. '’]) \d{{3}} (?:(?P=mark)\d{{3}})? ) )
    (?: [ -]? [ABCEFHIJKOPS] \d? )?""",
    re.VERBOSE | re.ASCII,
)
_PLAIN = re.compile(r"[1-9][0-9]{6}")  # most citations
# Eight digits from here up are a date: the first US patent was granted in 1790.
_FIRST_DATE = 17_900_000
_PUBLICATION_DIGITS = 11

_APPLICATION = re.compile(
    r"(?:(?P<series>\d\d?|D)/|(?P<joined>\d\d?|D)(?=\d{6}$))?(?P<serial>\d{1,6})", re.ASCII
)
_PCT = re.compile(r"PCT/?([A-Z]{2})/?(\d\d|\d{4})/?(\d{5,6})", re.ASCII)
# The USPTO prints the design series, 29, as "D". Before this date designs shared the utility series.
_SERIES_29_OPENED = "1992-10"


def patent_number(text: str) -> str | None:
    """The record's form of a US patent or publication number, or None if the text is not one.

    >>> [patent_number(text) for text in ("US 4,159,541 A", "Des. 252,199", "2015/0342550", "19790703")]
    ['4159541', 'D252199', '20150342550', None]
    """
    if _PLAIN.fullmatch(text):
        return text
    match = _NUMBER.fullmatch(" ".join(text.upper().split()))
    if not match:
        return None
    if year := match["year"] or match["short_year"]:
        # European databases drop the first zero of the serial.
        return year + (match["serial"] or match["short_serial"]).zfill(7)
    value = int(match["digits"].replace(match["mark"] or ",", ""))
    prefix = match["prefix"] or ""
    return f"{_PREFIX_SPELLINGS.get(prefix, prefix)}{value}" if 0 < value < _FIRST_DATE else None


def patent_type(number: str) -> str:
    """The kind of document that a number in the record's form stands for.

    >>> [patent_type(number) for number in ("4159541", "PP3823", "20150342550")]
    ['utility', 'plant', 'application']
    """
    if len(number) == _PUBLICATION_DIGITS:
        return "application"
    return _TYPES[number.rstrip("0123456789")]


def application_number(text: str, filing_date: str | None = None) -> str | None:
    """Series and serial. Old pages print the serial alone, and then it stays alone.

    >>> [application_number(text) for text in ("05/862,033", "62006295", "42978", "PCTAU9400525")]
    ['05/862033', '62/006295', '042978', 'PCT/AU94/00525']
    >>> application_number("D/380,046", "2010-11-30")
    '29/380046'
    """
    text = "".join(text.upper().replace(",", "").split())
    if match := _PCT.fullmatch(text):
        return "PCT/{}{}/{}".format(*match.groups())
    if not (match := _APPLICATION.fullmatch(text)):
        return None
    series, serial = match["series"] or match["joined"], match["serial"].zfill(6)
    if series == "D":
        return f"{'29' if (filing_date or '') >= _SERIES_29_OPENED else 'D'}/{serial}"
    return f"{series.zfill(2)}/{serial}" if series else serial
