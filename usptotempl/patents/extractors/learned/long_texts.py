"""How pages spell long texts: with or without paragraph numbers, and under headings of their own."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial

from usptotempl.page import Page
from usptotempl.page.text import text_of
from usptotempl.page.transcript import Transcript
from usptotempl.page.words import squeeze
from usptotempl.patents.extractors.learned.spellings import Spelling, find_text, visible_text
from usptotempl.patents.extractors.values.claims import read_claims
from usptotempl.patents.extractors.values.related import from_continuity
from usptotempl.patents.record import Claim

_PARAGRAPH_NUMBER = re.compile(r"(?m)^(?:\(\d+\)|\[\d+\])\s*")
_CLAIM_NUMBER = re.compile(r"(?i)^(?:claim )?\d+ ?[.):]?")
# The record's description opens with these notes, which pages print elsewhere or not at all.
_PREFACE = re.compile(r"(?i)application|government|Ser\. No|cross.reference")
_STATEMENT = re.compile(r"(?i)claim.{0,120}:$")
_MOST_HEADINGS = 2  # lines in a row that are no part of the text


def lines_of(text: str) -> list[str]:
    return [line for line in text.split("\n") if line]


def _lines(page: Page) -> list[str]:
    return lines_of(page.derive(visible_text))


def _forms(numbering: re.Pattern[str], page: Page) -> list[tuple[str, str]]:
    """Each line, squeezed, with and without its number."""
    lines = [(line, numbering.sub("", line), squeeze(line)) for line in page.derive(_lines)]
    return [(whole, whole if rest == line else squeeze(rest)) for line, rest, whole in lines]


_PARAGRAPHS, _CLAIMS = partial(_forms, _PARAGRAPH_NUMBER), partial(_forms, _CLAIM_NUMBER)


def _align(page: Page, text: str, forms_of: Callable[[Page], list[tuple[str, str]]]) -> list[int]:
    """Which of the page's lines spell the text, if the numbers that they begin with may be left out."""
    wanted, forms = squeeze(text), page.derive(forms_of)
    for start in (at for at, pair in enumerate(forms) if any(f and wanted.startswith(f) for f in pair)):
        done, taken = 0, [start - 1]
        for at in range(start, len(forms)):
            if done == len(wanted) or at - taken[-1] > _MOST_HEADINGS + 1:
                break
            size = next((len(form) for form in forms[at] if form and wanted.startswith(form, done)), 0)
            # A number on a line of its own belongs to the text too.
            if size or not forms[at][1]:
                done += size
                taken.append(at)
        if done == len(wanted):
            follows_its_number = start > 0 and not forms[start - 1][1]
            return taken if follows_its_number else taken[1:]
    return []


def _printed(page: Page, numbers: Sequence[int]) -> str | None:
    return "\n".join(page.derive(_lines)[at] for at in numbers) or None


def _find_paragraphs(page: Page, text: str) -> str | None:
    plain = _PARAGRAPH_NUMBER.sub("", text)
    return _printed(page, _align(page, plain, _PARAGRAPHS)) or find_text(page, plain)


def _find_description(page: Page, text: str) -> str | None:
    paragraphs = lines_of(_PARAGRAPH_NUMBER.sub("", text))
    for start in range(min(len(paragraphs), 5)):
        if found := _printed(page, _align(page, "\n".join(paragraphs[start:]), _PARAGRAPHS)):
            return found
        if not _PREFACE.search(paragraphs[start]):
            break
    return None


def _paragraphs(text: str) -> str:
    return "\n\n".join(lines_of(text))


ABSTRACT = (Spelling("paragraphs", _find_paragraphs, _paragraphs),)
DESCRIPTION = (Spelling("paragraphs", _find_description, _paragraphs),)


def _find_claims(page: Page, text: str) -> str | None:
    """With their numbers, and with the words that lead up to them."""
    numbers = _align(page, text, _CLAIMS)
    if numbers and numbers[0] and _STATEMENT.search(page.derive(_lines)[numbers[0] - 1]):
        numbers.insert(0, numbers[0] - 1)
    return _printed(page, numbers)


def _read_claims(text: str) -> list[Claim] | None:
    # A number on a line of its own, or in a cell of its own, has no full stop to show what it is.
    text = re.sub(r"(?im)^(?:claim )?(\d{1,4})[.):]?\n+(?=[^\W\d])", r"\1. ", text)
    return read_claims(lines_of(text)) or None


def counted_claims(texts: Sequence[str]) -> list[Claim] | None:
    """The items of a list that the browser numbers."""
    claims = read_claims([line for at, text in enumerate(texts, 1) for line in lines_of(f"{at}. {text}")])
    return claims if len(claims) == len(texts) else None


NUMBERED_CLAIMS = (Spelling("numbered", _find_claims, _read_claims),)
CLAIM = (Spelling("item", find_text, lambda text: None if _CLAIM_NUMBER.match(text) else text),)


def _find_continuity(page: Page, serials: str) -> str | None:
    """The first lines in a row that name all the related applications, as Patent Public Search words them."""
    patterns = [",?".join(serial) for serial in serials.split()]
    found: list[str] = []
    for line in page.derive(_lines):
        if any(re.search(pattern, line) for pattern in patterns) and (value := _without_label(page, line)):
            found.append(value)
        elif found:
            break
    return "\n".join(found) or None


def _without_label(page: Page, line: str) -> str | None:
    """What names the related applications in a line, less a label in the cell before it or before a colon."""
    texts = (text_of([node]) for node in page.derive(Transcript).nodes)
    rests = {line, line.partition(": ")[2], *(line.removeprefix(text).strip() for text in texts)}
    readings = {rest: from_continuity([rest])[0] for rest in rests}
    whole = readings[line]
    return min(
        (rest for rest, read in readings.items() if read and whole in ([], read)), key=len, default=None
    )


CONTINUITY = (
    Spelling("continuity", _find_continuity, lambda text: from_continuity(lines_of(text))[0] or None),
)
