"""Ways of comparing text: as a value, and as a label."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

LONG_TEXT = 120  # a value this long is prose, which on other pages may run to more paragraphs
SHORTENED = 0.4  # the kinship of "beds" with "Bedrooms"

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_WORD = re.compile(r"[^\W_]+")
_COUNT_OR_PLURAL = re.compile(r"[(\[](?:\d+|e?s)[)\]]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def squeeze(text: str) -> str:
    """What is left of a value when white space, entities and Unicode forms do not count.

    >>> squeeze("6&#160;ft\\n5 in")
    '6ft5in'
    """
    if "&" in text:
        text = html.unescape(text)
    if text.isascii():
        return "".join(text.split())
    text = "".join(unicodedata.normalize("NFKD", text).split())
    for character in _INVISIBLE:  # far quicker than a pattern
        text = text.replace(character, "")
    return text


def squeeze_all(value: Sequence[str] | None) -> tuple[str, ...]:
    return tuple(map(squeeze, [value] if isinstance(value, str) else value or ()))


def without_remarks(label: str) -> str:
    return re.sub(r" ?\([^()]*\)", "", label)


def is_prose(text: str) -> bool:
    return len(text) > LONG_TEXT or (text.count(" ") > 7 and text.endswith((".", "!", "?")))


def has_word(text: str) -> bool:
    return _WORD.search(text) is not None


@lru_cache(maxsize=4096)
def label_words(label: str) -> tuple[str, ...]:
    """A label without its case, punctuation, plural or count.

    >>> label_words("Inventor(s):") == label_words("INVENTORS (3)") == ("inventor",)
    True
    """
    words = _WORD.findall(_COUNT_OR_PLURAL.sub("", label.lower())) or _WORD.findall(label)
    return tuple(re.sub("ies$", "y", word).removesuffix("s") or word for word in words)


@lru_cache(maxsize=4096)
def kinship(name: str, other: str) -> float:
    """How much a label or an attribute resembles a field's name, from 0 to 1. "Or" parts several names.

    >>> kinship("filing_date", "Filed:"), kinship("cost or list_price", "listPrice"), kinship("title", "row")
    (0.5, 1.0, 0.0)
    """
    theirs, best = _stems(other), 0.0
    for ours in map(_stems, name.split(" or ")):
        if shared := len(ours & theirs):
            best = max(best, shared / len(ours) * (0.5 + 0.5 * shared / len(theirs)))
        elif any(len(stem) > 2 and word.startswith(stem) for stem in ours for word in theirs):
            best = max(best, SHORTENED / len(ours))
    return best


def _stems(text: str) -> set[str]:
    return {re.sub("(?<=...)(ing|ed|er|e)$", "", word)[:6] for word in label_words(_HUMP.sub(" ", text))}
