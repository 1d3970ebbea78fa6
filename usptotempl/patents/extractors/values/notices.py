"""The lesser statements of a front page: who cited, the term, counts, and the government's rights."""

from __future__ import annotations

import re
from collections.abc import Iterable

_CITED_BY = re.compile(r"\bcited by (examiner|applicant|third party|other)\b", re.IGNORECASE)
_DISCLAIMED = re.compile(r"terminal disclaimer|has been disclaimed", re.IGNORECASE)
_EXTENDED = re.compile(r"extended or adjusted.{0,60}? by (\d{1,5}) days", re.IGNORECASE)
_PARAGRAPH_NUMBER = re.compile(r"^(?:\(\d+\)|\[\d+\]) *")
_SUBJECT = re.compile(
    r"govern|federal|sponsor|support|fund|right|grant|origin|introduction|acknowledg|statement", re.IGNORECASE
)
_SENTENCE = re.compile(
    r"(?i:\b(?:is|are|was|were|has|have|may|shall|owns?|by|from|this)\b)|\d\d"
    r"|^(?!Statement)(?=.*\b[a-z]{4}).*\.$"
)
_NOTHING = re.compile(
    r"\W*(?:(?:this (?:section )?is )?(?:not|non)[ -]?applicable|inapplicable"
    r"|n/?a|n\.a|none|no|not any|nil)?\W*",
    re.IGNORECASE,
)


def cited_by(text: str) -> str | None:
    """
    >>> cited_by("US 6093026 A 20000700 Walker 434/322 cited by examiner"), cited_by("US 3872448 A")
    ('examiner', None)
    """
    return found[1].lower() if (found := _CITED_BY.search(text)) else None


def art_unit(text: str) -> str | None:
    """A zero stands for none."""
    return text if text.strip("0") else None


def count(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 7 else None


def is_disclaimer(notice: str) -> bool:
    """ "Subject to any disclaimer", which opens the notice of an extension, is none."""
    return bool(_DISCLAIMED.search(notice))


def extension_in(notice: str) -> int | None:
    return int(found[1]) if (found := _EXTENDED.search(notice)) else None


def government_interest(lines: Iterable[str]) -> str | None:
    """The statement, without its heading and the numbers of its paragraphs.

    >>> government_interest(["GOVERNMENT SUPPORT", "(1) The Government has certain rights."])
    'The Government has certain rights.'
    >>> government_interest(["FEDERALLY SPONSORED RESEARCH: Not Applicable."]) is None
    True
    """
    texts = list(filter(None, (_PARAGRAPH_NUMBER.sub("", line) for line in lines)))
    if texts:
        heading, colon, rest = texts[0].partition(":")
        is_likely = colon or texts[1:] or heading.isupper()
        if is_likely and _SUBJECT.search(heading) and not _SENTENCE.search(heading):
            texts[0] = rest.strip()
    # The mark often takes in the next headings too, each with its own "Not applicable".
    has_more = any(not _NOTHING.fullmatch(text) for text in texts if not _is_heading(text))
    says_nothing = any(text and _NOTHING.fullmatch(text) for text in texts) or not any(texts)
    return "\n\n".join(filter(None, texts)) if has_more or not says_nothing else None


def _is_heading(text: str) -> bool:
    return text.isupper() and not _SENTENCE.search(text)
