"""Related applications, from PatFT's table, from the codes of Patent Public Search, and from sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable

from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.numbers import application_number, patent_number
from usptotempl.patents.record import RelatedApplication

_PROVISIONAL_SERIES = ("60/", "61/", "62/", "63/", "64/")
_RELATIONS = {
    "continuation-in-part": r"continuation[- ]{1,2}in[- ]{1,2}part|\bC-?I-?P\b",
    "continuation": r"continuation",
    "division": r"division",
    "reissue": r"reissue(?: application)?(?: of|:|$)",
    "substitution": r"substitut",
    "provisional": r"(?<!non[- ])(?<!non)provisional",
    "national-stage": r"national[- ](?:stage|phase)|(?<![\d,/])371(?!\d|,\d)",
}
_RELATION = re.compile("|".join(f"({pattern})" for pattern in _RELATIONS.values()), re.IGNORECASE)

# Such as: continuation parent-doc US 16935378 20200722 US 11852848 child-doc US 18507179
_IS_CODED = re.compile(r"[a-z][a-z\d-]++ (?:parent-doc |[A-Z]{2} )")
_CODED = re.compile(
    r"""(?:(?<!\S)(?P<relation>[a-z][a-z\d-]++)\ (?:parent-doc\ )?(?:[A-Z]{2}\ )?
    | \bWO\ (?=PCT))
    (?P<number>PCT\S++|[\dD][\d/,]{3,10}+)
    (?:\ (?:\d\d|[A-Z]\d?)\b)? (?:\ (?P<date>\d{8})\b)? (?:\ [A-Z]{4,}+)*+
    (?:\ (?:parent-grant-document\ )?US\ (?P<patent>(?:[A-Za-z]{1,3}\.?\ ?)?\d[\d,]*+))?""",
    re.VERBOSE | re.ASCII,
)
_NO_RELATION = ("child", "child-doc", "parent-grant-document", "related-publication")

_MENTION = re.compile(
    r"""PCT/\ ?[A-Z]{2}\ ?\d{2,4}/\ ?\d{5,6} | (?<![\d/])\d\d/\ ?\d{3},?\ ?\d{3}(?!\d)
    | (?:\bSer(?:ial|\.)?,?\ (?:Nos?\.?|[Nn]umbers?)|\bS\.\ ?N\.)\ ?(?P<serial>\d{1,3},?\d{3})(?![\d/]|,\d)
    | (?:\band|[;,])\ (?P<listed>\d{2,3},\d{3})(?=,?\ filed)""",
    re.VERBOSE | re.ASCII,
)
_FILED = re.compile(
    r"(?i:filed|filing date)[^.;\d]{0,45}?\b([A-Z][a-z]{2,8}\.? \d\d?,? \d{4}|\d\d?/\d\d?/\d{4})"
)
_GRANTED = re.compile(r"Pat(?:ent|\.)? (?:No\.? ?)?((?:(?:Des|Re|RE|D)\.? ?)?\d{1,3}(?:,\d{3}){1,2}|\d{7,8})")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{3})\. (?=(?:The|This|It|Th[eo]se|All|Each)\b)|\n")


def related(relation: str, number: str, filed: str = "", patent: str = "") -> RelatedApplication:
    filing_date = iso_date(filed)
    serial = application_number(number, filing_date) or number or None
    return {
        "relation": "provisional" if (serial or "").startswith(_PROVISIONAL_SERIES) else _relation(relation),
        "application_number": serial,
        "filing_date": filing_date,
        "patent_number": patent_number(patent),
    }


def from_table(rows: Iterable[list[str]], own_number: str | None) -> list[RelatedApplication]:
    """Rows of relation, application number, filing date and patent number."""
    found: list[RelatedApplication] = []
    seen = {own_number}
    for row in rows:
        entry = related(*row[:4])
        # AppFT repeats each child after its parent, as a bare number.
        if entry["application_number"] not in seen or entry["filing_date"] or entry["patent_number"]:
            found.append(entry)
        seen.add(entry["application_number"])
    return found


def from_continuity(lines: list[str]) -> tuple[list[RelatedApplication], list[str]]:
    """The applications under "Related U.S. Application Data", and the lines that are prose.

    Documents since about 2002 have coded lines. Older ones have the applicant's own paragraphs.
    """
    coded = {line: list(_CODED.finditer(line)) for line in lines if _IS_CODED.match(line)}
    prose = [line for line in lines if not coded.get(line)]
    found = [
        related(match["relation"] or "", match["number"], match["date"] or "", match["patent"] or "")
        for matches in coded.values()
        for match in matches
        if match["relation"] not in _NO_RELATION
    ]
    return found + from_prose(prose), prose


def from_prose(lines: list[str]) -> list[RelatedApplication]:
    """The relation stands before an application's number. Its date and its patent follow, as a rule.

    >>> (entry,) = from_prose(["A division of Ser. No. 12,345, filed May 1, 1975, now Pat. No. 4,000,001."])
    >>> list(entry.values())
    ['division', '012345', '1975-05-01', '4000001']
    """
    found: dict[str | None, RelatedApplication] = {}
    for sentence in _SENTENCE_END.split("\n".join(lines)):
        mentions = list(_MENTION.finditer(sentence))
        for place, mention in enumerate(mentions):
            before = sentence[mentions[place - 1].end() if place else 0 : mention.start()]
            after = sentence[
                mention.end() : mentions[place + 1].start() if place + 1 < len(mentions) else None
            ]
            # What follows the next relation is said of the next application.
            after = _RELATION.split(after, maxsplit=1)[0]
            filed = _FILED.search(after) or (None if place else _FILED.search(before))
            granted = _GRANTED.search(after)
            number = mention["serial"] or mention["listed"] or mention[0]
            entry = related(before, number, filed[1] if filed else "", granted[1] if granted else "")
            found.setdefault(entry["application_number"], entry)
    return list(found.values())


def completed(
    listed: list[RelatedApplication], told: list[RelatedApplication], *, has_gaps: bool = False
) -> list[RelatedApplication]:
    """A table's entries, with the series and the relation that only the prose gives.

    The prose has more slips than a table, so it gives dates and patents only to a table that `has_gaps`.
    """
    by_serial = {(entry["application_number"] or "")[-6:]: entry for entry in told}
    for entry in listed:
        number = entry["application_number"]
        same = by_serial.get((number or "")[-6:])
        if number and same:
            fuller = same["application_number"] or ""
            entry["application_number"] = fuller if fuller.endswith(number) else number
            entry["relation"] = entry["relation"] or same["relation"]
            if has_gaps:
                entry["filing_date"] = entry["filing_date"] or same["filing_date"]
                entry["patent_number"] = entry["patent_number"] or same["patent_number"]
    return listed


def _relation(words: str) -> str | None:
    """The last relation that the words name."""
    matches = list(_RELATION.finditer(words))
    return list(_RELATIONS)[(matches[-1].lastindex or 1) - 1] if matches else None
