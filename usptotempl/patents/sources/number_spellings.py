"""Patent numbers as people write them: in words, as links, and as spreadsheets deform them."""

from __future__ import annotations

import re
import unicodedata
from urllib.parse import unquote, urlsplit

from usptotempl.patents.extractors.values.numbers import patent_number

EXAMPLES = "such as 4159541, 'US 4,159,541 A', D252199, RE28436 or 2015/0342550"

LEADING_WORDS = re.compile(
    r"""(?: (?: United[ ]States | USPTO | USPN?\b | USA\b | U\.?[ ]?S | Utility
              | (?P<kind> Design | Plant | Reissued? ) | Pat(?:ents?)? | Pub(?:lication|lished|l)?
              | Application | Appl? | Numbers? | Nos? | Nr | N[°º] | PN | [#№] )
            [ .:-]* )+""",
    re.VERBOSE | re.IGNORECASE,
)
SERIES_OF_KIND = {"d": "D", "p": "PP", "r": "RE"}
BULLET = re.compile(r"(?:[-*•–]|\d{1,3}[.)])\s+(?!\d{3}\b)")
LINK = re.compile(r"(?i)(?:https?://|(?<![\w.-])(?:[\w-]+\.)+(?:com|gov|org|net|int)/)[^\s\"<>]*")
_BARE = r"(?:D|RE|PP|H|T)?\d[\d,]{2,}"
# Where a link's number may stand with no country before it, by host.
BARE_IN_LINK = {
    "uspto.gov": rf"(?:/(?:html|downloadPdf)/|PN/|patentnumber=|docid=)({_BARE})|({_BARE})[\")]*\.PN\.",
    "justia.com": rf"/patent/({_BARE})",
    "freepatentsonline.com": rf"/(?:y(\d{{4}})/)?({_BARE})\.(?:html|pdf)",
    "espacenet.com": rf"CC=US&(?:amp;)?NR=({_BARE})",
}
WITH_COUNTRY = re.compile(
    r"(?<![A-Za-z\d])([A-Z]{2})[-_]?((?:D|RE|PP|H|T)?\d{3,})(?:[-_]?[A-Z]\d?)?(?![A-Za-z\d])"
)


def numbers_in(text: str) -> list[str]:
    """Every number in the text, in the record's form; or none, if any part of it is not understood.

    >>> numbers_in("U.S. Patent No. 4,159,541; #4159542"), numbers_in("4159541 EP1234567")
    (['4159541', '4159542'], [])
    """
    text = _plain(text)
    if number := _number(text):
        return [number]
    for separator in (r"\s*[;|\n]\s*|,\s+(?:and )?| and |,(?!\d{3}(?!\d))", r"\s+"):
        parts = [part for part in re.split(separator, text) if part]
        found = [numbers_in(part) for part in parts if looks_like_number(part)] if len(parts) > 1 else []
        if len(found) == len(parts) and all(found):
            return [number for numbers in found for number in numbers]
    return []


def looks_like_number(text: str) -> bool:
    """Tells a number, even a mistyped or foreign one, from a heading, a row count, a year or a date."""
    text = _plain(text)
    if LINK.search(text):
        return bool(_number(text))
    bare = _digits_together(text)
    if re.fullmatch(r"(19|20)\d\d(0\d|1[0-2])[0-3]\d", bare):
        return False
    if re.fullmatch(r"[A-Za-z. #:-]{0,8}\d{5,}.*|(?i:PP|H) ?\d+|\d\.\d+E\+\d+", bare):
        return True
    if not re.search(r"\d{3}", bare):
        return False
    first = re.split(r"[;|\n]|, ", text)[0]
    return bool(_number(first) and (re.search(r"(?i)[a-z]", first) or re.search(r"\d{5}", bare)))


def names_the_us(text: str) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(U\.?S|United States)", text))


def _plain(text: str) -> str:
    """Without what word processors, web pages and lists add."""
    text = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf").strip()
    text = text[bullet.end() :] if (bullet := BULLET.match(text)) else text
    return re.sub("[‐-―]", "-", re.sub(r"(?<=\w)\s+#\s*[^\d\s]\D*$", "", text))


def _number(text: str) -> str | None:
    if links := LINK.findall(text):
        numbers = set(map(_linked_number, links))
        others = re.findall(r"\d{5,}", _digits_together(LINK.sub("", text)))
        number = numbers.pop() if len(numbers) == 1 else None
        return number if number and all(digits in number for digits in others) else None
    text = text.strip("='\"“”‘’()[] ").rstrip(".,;")
    if number := patent_number(_digits_together(text)):
        return number
    if not (words := LEADING_WORDS.match(text)):
        return None
    rest = _digits_together(text[words.end() :])
    series = SERIES_OF_KIND[words["kind"][0].lower()] if words["kind"] and rest[:1].isdigit() else ""
    number = patent_number(series + rest)
    # An application's serial number, 12/345,678, would pass for a patent's once its slash is left out.
    return None if number and "app" in words[0].lower() and len(number) < 11 else number


def _linked_number(link: str) -> str | None:
    link = unquote(unquote(link))
    try:
        parts = urlsplit(link if "://" in link else f"//{link}")
    except ValueError:
        return None
    for host, pattern in BARE_IN_LINK.items():
        if f".{parts.hostname}".endswith(f".{host}") and (found := re.findall(pattern, link, re.IGNORECASE)):
            numbers = {patent_number("".join(groups).replace(",", "")) for groups in found}
            return numbers.pop() if len(numbers) == 1 else None
    # The path says which page it is. The query may hold the search that led there.
    named = set(WITH_COUNTRY.findall(parts.path) or WITH_COUNTRY.findall(f"{parts.query}#{parts.fragment}"))
    return patent_number("".join(named.pop())) if len(named) == 1 and min(named)[0] == "US" else None


def _digits_together(text: str) -> str:
    """Without the marks that spreadsheets put in and around a number."""
    bare = re.sub(r"[.,]00?$", "", text.strip("='\" "))
    if (power := re.fullmatch(r"(?i)(\d)\.(\d+)E\+0?(\d)", bare)) and len(power[2]) == int(power[3]):
        return power[1] + power[2]  # unlike 4.16E+06, it has lost no digit
    return re.sub(r"(?<=\d)[,.'’\s](?=\d{3}(?!\d))|(?<=\d{4})/(?=\d{7})", "", bare)
