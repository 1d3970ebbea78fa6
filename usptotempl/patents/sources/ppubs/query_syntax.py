"""A selection in the PPUBS query language."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from usptotempl.common.errors import BadArgument
from usptotempl.patents.extractors.values.numbers import patent_type
from usptotempl.patents.sources.date_ranges import DateRange, parse_date
from usptotempl.patents.sources.selection import Selection, any_of, name_orders

# PatFT's field names and their PPUBS spellings. Those with @ are dates.
PATFT_FIELDS = {
    "TTL": "ti",
    "ABST": "ab",
    "ACLM": "clm",
    "SPEC": "spec",
    "AN": "asnm",
    "AANM": "aanm",
    "AC": "asci",
    "AS": "asst",
    "ACN": "asco",
    "IN": "in",
    "IC": "inci",
    "IS": "inst",
    "ICN": "inco",
    "EXP": "exp",
    "EXA": "exa",
    "LREP": "att",
    "APN": "apn",
    "GOVT": "gi",
    "PN": "pn",
    "REF": "urpn",
    "CCL": "ccls",
    "CPC": "cpc",
    "ICL": "ipc",
    "ISD": "@PD",
    "APD": "@APD",
}
PATFT_TERM = re.compile(
    rf'"[^"]*"|(?<![\w/])({"|".join(PATFT_FIELDS)})/("[^"]*"|\([^()]*\)|[^\s()]+(?<!\.)(?![^\s()]))',
    re.IGNORECASE,
)
MAX_TERMS = 120  # the service takes about 200, and a batch of numbers needs the rest
PADDED_DIGITS = {"PP": 5, "H": 6}  # the index pads these series with zeros


def build_query(selection: Selection, dates: DateRange | None, numbers: Sequence[str] = ()) -> str:
    """
    >>> selection = Selection.parse({"date": "1979-07-03", "assignee": 'Wilson" OR "x', "cpc": "A63B"})
    >>> print(build_query(selection, selection.dates))
    @PD="19790703" AND "Wilson OR x".asnm. AND A63B$.cpc.
    """
    terms = [
        dates and _dates(dates),
        numbers and number_query(numbers),
        *map(any_of, _alternatives(selection)),
    ]
    given = [str(term) for term in terms if term]
    if selection.query:
        given.append(f"({selection.query})" if given else selection.query)
    return " AND ".join(given)


def _alternatives(selection: Selection) -> list[list[str]]:
    """For each thing that is asked for, the terms of which one must hold."""
    groups = [
        [f'"{name}".asnm.' for name in selection.assignees],
        [f'"{order}".in.' for name in selection.inventors for order in name_orders(name)],
        [_cpc(code) for code in selection.cpc],
        [f'"{spelling}".urpn.' for number in selection.cites for spelling in _as_cited(number)],
    ]
    return [terms for terms in groups if terms]


def check_searchable(selection: Selection) -> None:
    """Raises BadArgument for a selection that PPUBS would answer with an error, or wrongly with no hits."""
    refuse_patft_syntax(selection.query or "")
    if (terms := sum(map(len, _alternatives(selection)))) > MAX_TERMS:
        raise BadArgument(
            f"The names, classes and cited numbers make {terms} search terms; the limit is {MAX_TERMS}. "
            "Divide them among several crawls, or use source=bulk."
        )


def number_query(numbers: Sequence[str]) -> str:
    spellings = dict.fromkeys(spelling for number in numbers for spelling in (number, _padded(number)))
    terms = " OR ".join(f'"{spelling}".pn.' for spelling in spellings)
    return terms if len(spellings) == 1 else f"({terms})"


def refuse_patft_syntax(query: str) -> None:
    """PPUBS would answer it with 200 and no hits."""
    fielded = _fielded_groups(query)
    respelt = PATFT_TERM.sub(
        lambda term: term[0] if any(term.start() in group for group in fielded) else _respell(term), query
    )
    if respelt != query:
        respelt = re.sub(r"(?i)\bANDNOT\b", "NOT", respelt)
        raise BadArgument(f"query: {query} is PatFT syntax. Patent Public Search spells it {respelt}")


def _fielded_groups(query: str) -> list[range]:
    """The parentheses that a PPUBS field code follows, as in `(AC/DC).ti.`. All inside them is words."""
    groups, opened = [], []
    for mark in re.finditer(r'"[^"]*"|(\()|(\))(\.[A-Za-z][A-Za-z,]*\.)?', query):
        if mark[1]:
            opened.append(mark.start())
        elif mark[2] and opened:
            group = range(opened.pop(), mark.end())
            groups += [group] if mark[3] else []
    return groups


def _respell(term: re.Match[str]) -> str:
    if not term[1]:
        return term[0]
    field, value = PATFT_FIELDS[term[1].upper()], term[2]
    if field.startswith("@"):
        ends = [_compact(end) for end in value.split("->")]
        return f'{field}="{ends[0]}"' if len(ends) == 1 else f"{field}>={ends[0]}<={ends[-1]}"
    return f"{value}.{field}." if re.search(r'["($]', value) else f'"{value}".{field}.'


def _compact(day: str) -> str:
    with suppress(BadArgument):
        return f"{parse_date(day):%Y%m%d}"
    return "YYYYMMDD"


def _dates(dates: DateRange) -> str:
    if dates.first == dates.last:
        return f'@PD="{dates.first:%Y%m%d}"'
    return f"@PD>={dates.first:%Y%m%d}<={dates.last:%Y%m%d}"


def _cpc(code: str) -> str:
    if "/" in code:
        return f'"{code}".cpc.'
    # The slash keeps main group 1 apart from main group 13.
    return f"{code}{'/' if len(code) > 4 else ''}$.cpc."


def _as_cited(number: str) -> list[str]:
    """Lists of references print an application as 2015/0342550."""
    other = f"{number[:4]}/{number[4:]}" if patent_type(number) == "application" else _padded(number)
    return list(dict.fromkeys([number, other]))


def _padded(number: str) -> str:
    series = number.rstrip("0123456789")
    return series + number.removeprefix(series).zfill(PADDED_DIGITS.get(series, 0))
