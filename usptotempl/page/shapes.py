"""Holding a value to the form of its examples: a date, an amount, a number, or one part of a line."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, TypeAlias

from usptotempl.page.words import LONG_TEXT

Kind: TypeAlias = Literal["address", "money", "number", "figures", "words"]
Form: TypeAlias = Literal["date", "amount", "number", "phrase"]

_WORD = r"[^\W\d]{3,}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = re.compile(
    rf"(?:{_WORD},? )?(?:{_DAY} (?:de |of )?{_WORD},? (?:de )?\d{{4}}|{_WORD} {_DAY},? \d{{4}}"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d{4}年\d\d?月\d\d?日)"
    r"(?:,? (?:at |um |à )?\d\d?:\d\d(?::\d\d)?(?: ?[apAP]\.?[mM]\b\.?)?(?: [A-Z]{2,4}\b)?)?"
)
_RANGE = re.compile(r"\s*(?:[-–—~]|to|until|through|bis|tot|à|al)\s*")
_FIGURE = r"\d(?:[\d.,' ]*\d)?"
_CURRENCY = r"(?:[A-Z]{0,2}[$£€¥₹₩₽₺₪₫฿]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|kr|zł|Kč)\b\.?)"
_AMOUNT = re.compile(rf"{_CURRENCY} ?{_FIGURE}|{_FIGURE} ?{_CURRENCY}")
_NUMBER = re.compile(rf"[-+]?{_FIGURE} ?%?")
_NEXT_PART = re.compile(r" [|·•] [^|·•]*[\d:].*", re.DOTALL)
_FREE = re.compile(r"(?:free|gratis|gratuit|kostenlos)\W*", re.IGNORECASE)
_ADDRESS = re.compile(r"\S+[.@][^\W\d]{2,}\S*")
_PATTERNS: dict[Form, re.Pattern[str]] = {"date": _DATE, "amount": _AMOUNT, "number": _NUMBER}


def form_of(values: Sequence[str]) -> Form | None:
    """The form that all the values have.

    >>> [form_of([text]) for text in ("3 May 2020", "19,50 €", "1,200", "2 hours")]
    ['date', 'amount', 'number', None]
    """
    texts = [" ".join(value.split()) for value in values]
    return next((form for form, pattern in _PATTERNS.items() if all(map(pattern.fullmatch, texts))), None)


def held_to(form: Form, text: str) -> str:
    """The text without a remark that follows its value, or "" if it is not one such value or a range.

    >>> held_to("date", "5 May 2020 (updated 1 June 2021)"), held_to("amount", "$5 - $9")
    ('5 May 2020', '$5 - $9')
    >>> held_to("amount", "$9 $5"), held_to("number", "Be the first")
    ('', '')
    """
    if form == "phrase":
        return _NEXT_PART.sub("", text)
    if form != "date" and not any(map(str.isdigit, text)):
        return text if form == "amount" and _FREE.fullmatch(text) else ""
    found = list(_PATTERNS[form].finditer(text[:300])) if form != "number" else []
    if not found or (len(found) == 2 and _RANGE.fullmatch(text, found[0].end(), found[1].start())):
        return text
    rest = text[found[0].end() :]
    if form == "amount":
        is_remark = not found[0].start() and re.match(r"\s*\(|\s+(?:you )?save\b", rest, re.IGNORECASE)
        return found[0][0] if is_remark else text if len(found) == 1 else ""
    return found[0][0] if not found[0].start() and re.match(r"\W*[^\W\d]{2}|\s*[|·•]", rest) else text


def kind_of(values: Sequence[str]) -> Kind | None:
    """The narrowest kind that the values clearly are.

    >>> [kind_of([text]) for text in ("$9,970", "(325) 674-2000", "May 1, 1978", "www.acu.edu", "Kite")]
    ['money', 'number', 'figures', 'address', 'words']
    """
    for kind in ("address", "money"):
        if all(is_of_kind(value, kind) for value in values):
            return kind
    shares = [_share_of_digits(value) for value in values]
    if min(shares) > 0.3:
        return "number" if min(shares) > 0.9 else "figures"
    return None if any(shares) else "words"


@lru_cache(maxsize=4096)
def is_of_kind(text: str, kind: Kind) -> bool:
    """More lenient than `kind_of`: it only has to turn away the values of other fields."""
    share = _share_of_digits(text)
    match kind:
        case "address":
            return _ADDRESS.fullmatch(text[:200]) is not None
        case "money":
            return share > 0.3 and any(unicodedata.category(char) == "Sc" for char in text[:200])
        case "number":
            return share > 0.6
        case "figures":
            return share > 0.1
        case "words":
            return share < 0.5


def _share_of_digits(text: str) -> float:
    return sum(map(str.isdigit, text[:200])) / (sum(map(str.isalnum, text[:200])) or 1)


@lru_cache(maxsize=4096)
def _shape(text: str) -> frozenset[str]:
    """Neighbouring pairs in the text, with each run of letters as `a` and of digits as `9`."""
    shape = re.sub(r"[^\W\d]+(?: [^\W\d]+)*", "a", re.sub(r"\d+", "9", f"^{text}$"))
    return frozenset(shape[at : at + 2] for at in range(len(shape) - 1))


def likeness(one: str, other: str) -> float:
    """How much two texts look like values of one field, from 0 to 1."""
    ours, theirs = _shape(one[:80]), _shape(other[:80])
    shorter, longer = sorted((len(one), len(other)))
    shared = len(ours & theirs) / len(ours | theirs)
    if min(one.count(" "), other.count(" ")) > 4:  # in running text, punctuation and length come and go
        shared = max(shared, 0.8)
        shorter, longer = min(shorter, LONG_TEXT), min(longer, LONG_TEXT)
    return 0.6 * shared + 0.4 * float((shorter / longer) ** 0.5)
