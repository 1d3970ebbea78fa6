"""The shape of a value: what it looks like, whatever it says. Every test of a value's looks asks `Shape`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from usptotempl.page.words import LONG_TEXT

# Saved rules and memories hold these names, and those of `_FORMS`.
Kind: TypeAlias = Literal["address", "money", "number", "figures", "words"]  # broad, and told by the digits
Form: TypeAlias = Literal["date", "amount", "number", "phrase"]  # those to which a value can be trimmed

JUDGED = 200  # characters at the start of a text that make its shape
SHORT = 40  # characters of a text in which each word and sign matters

_WORD = r"[^\W\d]{3,}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|\.)?"
_DATE = re.compile(
    rf"(?:{_WORD},? )?(?:{_DAY} (?:de |of )?{_WORD},? (?:de )?\d{{4}}|{_WORD} {_DAY},? \d{{4}}"
    r"|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d{4}年\d\d?月\d\d?日)"
    r"(?:,? (?:at |um |à )?\d\d?:\d\d(?::\d\d)?(?: ?[apAP]\.?[mM]\b\.?)?(?: [A-Z]{2,4}\b)?)?"
)
_FIGURE = r"\d(?:[\d.,' ]*\d)?"
_CURRENCY = r"(?:[A-Z]{0,2}[$£€¥₹₩₽₺₪₫฿]|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|SEK|NOK|DKK|PLN|kr|zł|Kč)\b\.?)"
_ADDRESS = r"\S+[.@][^\W\d]{2,}\S*"
_FORMS = {
    "date": _DATE,
    "amount": re.compile(rf"{_CURRENCY} ?{_FIGURE}|{_FIGURE} ?{_CURRENCY}"),
    "number": re.compile(rf"[-+]?{_FIGURE} ?%?"),
    "brackets": re.compile(r"\(.*\)"),
    "unit": re.compile(r"\d[\d.,+]* ?[^\W\d]+\.?(?: [^\W\d]+){0,2}"),
    "email": re.compile(rf"(?=\S*@){_ADDRESS}"),
    "address": re.compile(_ADDRESS),
    "link": re.compile(r"(?:https?:|\.*)/\S+|\S+/\S+\.\w{2,5}"),
    "code": re.compile(r"(?=[\w-]*\d)(?=[\w-]*[^\W\d])[\w-]{6,}"),
}
_RUN_OF_WORDS = re.compile(r"[^\W\d]+(?: [^\W\d]+)*")
_RUN_OF_DIGITS = re.compile(r"\d+")
_INNER_PUNCTUATION = re.compile(r"(?<=a)(?:[ .,'’&-]+a|\.)|(?<=9)[.,]9")  # of a pattern
_RANGE = re.compile(r"\s*(?:[-–—~]|to|until|through|bis|tot|à|al)\s*")
_NEXT_PART = re.compile(r" [|·•] [^|·•]*[\d:].*", re.DOTALL)
_PHRASE = re.compile(r"\W*[^\W\d]+(?:\W+[^\W\d]+){2}")  # three words before any figure
_FREE = re.compile(r"(?:free|gratis|gratuit|kostenlos)\W*", re.IGNORECASE)


class Shape(NamedTuple):
    """What the start of a text looks like.

    >>> Shape.of("£26.41")
    Shape(forms=('amount',), pattern='£9.9', length=6, letters=0, share_of_digits=1.0)
    """

    forms: tuple[str, ...]  # all that the text has, in the order of `_FORMS`
    pattern: str
    length: int
    letters: int
    share_of_digits: float

    @staticmethod
    def of(text: str) -> Shape:
        return _shape(text[:JUDGED])

    @property
    def name(self) -> str:
        """What the values of one field tend to share.

        >>> [Shape.of(text).name for text in ("£26.41", "3 May 2020", "In stock", "c8f7f0cb", "/a.jpg")]
        ['£9', '9 a 9', 'text', 'code', 'link']
        """
        if "link" in self.forms:
            return "link"
        if self.length > SHORT or not self.share_of_digits:
            return "text"
        if "code" in self.forms:
            return "code"
        return "text" if self.letters > 9 else _INNER_PUNCTUATION.sub("", " ".join(self.pattern.split()))

    def is_of_kind(self, kind: Kind) -> bool:
        """More lenient than `kind_of`: it only has to turn away the values of other fields."""
        match kind:
            case "address":
                return "address" in self.forms
            case "money":
                return self.share_of_digits > 0.3 and "Sc" in map(unicodedata.category, self.pattern)
            case "number":
                return self.share_of_digits > 0.6
            case "figures":
                return self.share_of_digits > 0.1
            case "words":
                return self.share_of_digits < 0.5


@lru_cache(maxsize=4096)
def _shape(text: str) -> Shape:
    line = " ".join(text.split())
    forms = tuple(name for name, form in _FORMS.items() if form.fullmatch(line))
    letters, digits = sum(map(str.isalpha, line)), sum(map(str.isdigit, line))
    return Shape(forms, pattern_of(text), len(text), letters, digits / (letters + digits or 1))


def pattern_of(text: str) -> str:
    """The text with each run of words as `a`, and of digits as `9`."""
    return _RUN_OF_DIGITS.sub("9", _RUN_OF_WORDS.sub("a", text))


def kind_of(values: Sequence[str]) -> Kind | None:
    """The narrowest kind that the values clearly are.

    >>> [kind_of([text]) for text in ("$9,970", "(325) 674-2000", "May 1, 1978", "www.acu.edu", "Kite")]
    ['money', 'number', 'figures', 'address', 'words']
    """
    shapes = list(map(Shape.of, values))
    for kind in ("address", "money"):
        if all(shape.is_of_kind(kind) for shape in shapes):
            return kind
    shares = [shape.share_of_digits for shape in shapes]
    if min(shares) > 0.3:
        return "number" if min(shares) > 0.9 else "figures"
    return None if any(shares) else "words"


def form_of(values: Sequence[str]) -> Form | None:
    """The form that all the values have.

    >>> [form_of([text]) for text in ("3 May 2020", "19,50 €", "1,200", "2 hours")]
    ['date', 'amount', 'number', None]
    """
    for form in ("date", "amount", "number"):
        if all(form in Shape.of(value).forms for value in values):
            return form
    return None


def likeness(one: str, other: str) -> float:
    """How much two texts look like values of one field, from 0 to 1."""
    ours, theirs = (set(pairwise(f"^{Shape.of(text[:80]).pattern}$")) for text in (one, other))
    shorter, longer = sorted((len(one), len(other)))
    shared = len(ours & theirs) / len(ours | theirs)
    if min(one.count(" "), other.count(" ")) > 4:  # in running text, punctuation and length come and go
        shared = max(shared, 0.8)
        shorter, longer = min(shorter, LONG_TEXT), min(longer, LONG_TEXT)
    return 0.6 * shared + 0.4 * float((shorter / longer) ** 0.5)


def trimmed_to(form: Form, text: str) -> str:
    """The text without a remark that follows its value, or "" if it is not one such value or a range.

    >>> trimmed_to("date", "5 May 2020 (updated 1 June 2021)"), trimmed_to("amount", "$5 - $9")
    ('5 May 2020', '$5 - $9')
    >>> trimmed_to("amount", "$9 $5"), trimmed_to("number", "Be the first")
    ('', '')
    """
    if form == "phrase":
        return _NEXT_PART.sub("", text)
    if form != "date" and not any(map(str.isdigit, text)):
        return text if form == "amount" and _FREE.fullmatch(text) else ""
    if form == "number" and _PHRASE.match(text):
        return ""
    found = list(_FORMS[form].finditer(text[:300])) if form != "number" else []
    if not found or (len(found) == 2 and _RANGE.fullmatch(text, found[0].end(), found[1].start())):
        return text
    rest = text[found[0].end() :]
    if form == "amount":
        is_remark = not found[0].start() and re.match(r"\s*\(|\s+(?:you )?save\b", rest, re.IGNORECASE)
        return found[0][0] if is_remark else text if len(found) == 1 else ""
    return found[0][0] if not found[0].start() and re.match(r"\W*[^\W\d]{2}|\s*[|·•]", rest) else text
