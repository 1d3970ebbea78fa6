"""The PPUBS query language: text in, a condition out."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from usptotempl.demo.catalogue import Catalogue, CatalogueEntry, plain_number

FIELDS = {
    "ti": "title",
    "ttl": "title",
    "ab": "abstract",
    "clm": "claims",
    "in": "inventor",
    "innm": "inventor",
    "as": "assignee",
    "asnm": "assignee",
    "aanm": "applicant",
    "cpc": "cpc",
    "ccls": "uspc",
    "urpn": "cites",
}
_CODE_FIELDS = ("cpc", "uspc", "cites")
_DATE_FIELDS = {"pd": "issued", "ad": "filed", "apd": "filed"}
# The portal keeps no word positions, so the proximity operators only ask for both sides.
_CONJUNCTIONS = re.compile(r"AND|NOT|SAME|WITH|(?:ADJ|NEAR)\d*")
_TOKEN = re.compile(
    r"""\s*(?:
        @(?P<compared>[a-z]+)(?P<bounds>(?:\s*(?:[<>]=?|=)\s*(?:"\d{8}"|\d{8}))+)
      | (?P<text>[()] | "[^"]*" | [^\s()"@]+?) (?:\.(?P<field>[a-z]+)\.)?
    )(?:(?<=[()])|(?=[\s()]|$))""",
    re.VERBOSE | re.IGNORECASE,
)
_MAX_DEPTH = 50


class BadSyntax(ValueError):
    """The service answers such a query with 200 and no hits."""


class Condition(NamedTuple):
    holds: Callable[[CatalogueEntry, Catalogue], bool]
    # Whether to scan a day for matches. None means that the condition says nothing of dates.
    wants: Callable[[date], bool | None] = lambda day: None
    numbers: frozenset[str] = frozenset()  # to be looked up directly
    reads_text: bool = True  # more than a number and an issue date is needed to decide


def _not(part: Condition) -> Condition:
    return Condition(lambda entry, catalogue: not part.holds(entry, catalogue), reads_text=part.reads_text)


def _joined(parts: list[Condition], *, every: bool) -> Condition:
    """The condition that every part holds, or that any does."""
    if len(parts) == 1:
        return parts[0]
    combine, precedence = (all, [False, True, None]) if every else (any, [True, None, False])
    return Condition(
        lambda entry, catalogue: combine(part.holds(entry, catalogue) for part in parts),
        lambda day: min((part.wants(day) for part in parts), key=precedence.index),
        frozenset().union(*(part.numbers for part in parts)),
        any(part.reads_text for part in parts),
    )


def parse(query: str, default_operator: str = "OR") -> Condition:
    """`default_operator` joins terms that have none between them. AND and NOT bind tighter than OR."""
    tokens, position = [], 0
    query = query.rstrip()
    while position < len(query):
        token = _TOKEN.match(query, position)
        if not token:
            raise BadSyntax(query[position:])
        tokens.append(token)
        position = token.end()
    return _expression(tokens, None, default_operator.upper(), 0)


def _expression(tokens: list[re.Match[str]], field: str | None, default: str, depth: int) -> Condition:
    alternatives: list[list[Condition]] = []
    operator: str | None = "OR"
    position = 0
    while position < len(tokens):
        token = tokens[position]
        word = token[0].strip().upper()
        position += 1
        if word == "OR" or _CONJUNCTIONS.fullmatch(word):
            if operator and (operator, word) != ("AND", "NOT"):
                raise BadSyntax(f"nothing before {word}")
            operator = word
            continue
        if word == "(" and depth < _MAX_DEPTH:
            end = _closing(tokens, position)
            term = _expression(tokens[position:end], tokens[end]["field"] or field, default, depth + 1)
            position = end + 1
        else:
            term = _term(token, field)
        if (operator or default) == "OR":
            alternatives.append([])
        alternatives[-1].append(_not(term) if operator == "NOT" else term)
        operator = None
    if operator:
        raise BadSyntax("a term is missing")
    return _joined([_joined(parts, every=True) for parts in alternatives], every=False)


def _closing(tokens: list[re.Match[str]], start: int) -> int:
    depth = 1
    for position in range(start, len(tokens)):
        depth += {"(": 1, ")": -1}.get(tokens[position]["text"], 0)
        if depth == 0:
            return position
    raise BadSyntax("a parenthesis is left open")


def _term(token: re.Match[str], group_field: str | None) -> Condition:
    if token["compared"]:
        return _dates(token["compared"].lower(), token["bounds"])
    text, field = token["text"], (token["field"] or group_field or "").lower()
    if text in ("(", ")"):
        raise BadSyntax("a parenthesis is out of place")
    bare = text.strip('"')
    if field == "pn":
        numbers = frozenset([plain_number(bare)])
        return Condition(lambda entry, _: entry.number in numbers, lambda _: False, numbers, reads_text=False)
    if field in _DATE_FIELDS and re.fullmatch(r"\d{8}", bare):
        return _dates(field, f"={bare}")
    if not field and "/" not in text:
        return _words(("title", "abstract"), _pattern(text, is_code=False))
    if field not in FIELDS:
        raise BadSyntax(token[0])
    return _words((FIELDS[field],), _pattern(text, is_code=FIELDS[field] in _CODE_FIELDS))


def _dates(field: str, bounds: str) -> Condition:
    if field not in _DATE_FIELDS:
        raise BadSyntax(f"@{field} is no date")
    first, last = 0, 99_999_999
    for sign, digits in re.findall(r'([<>=]+)\s*"?(\d{8})', bounds):
        if "<" not in sign:
            first = max(first, int(digits) + (sign == ">"))
        if ">" not in sign:
            last = min(last, int(digits) - (sign == "<"))

    def on_day(day: date) -> bool:
        return first <= day.year * 10_000 + day.month * 100 + day.day <= last

    def filed_then(entry: CatalogueEntry, catalogue: Catalogue) -> bool:
        return any(first <= int(day) <= last for day in catalogue.searchable(entry, "filed"))

    if _DATE_FIELDS[field] == "filed":
        return Condition(filed_then)
    return Condition(lambda entry, _: on_day(entry.day), on_day, reads_text=False)


def _words(fields: tuple[str, ...], pattern: re.Pattern[str]) -> Condition:
    def holds(entry: CatalogueEntry, catalogue: Catalogue) -> bool:
        return any(pattern.search(value) for field in fields for value in catalogue.searchable(entry, field))

    return Condition(holds)


def _pattern(text: str, *, is_code: bool) -> re.Pattern[str]:
    """A code matches whole; words match in a row, or as plurals. Wildcards work only outside quotes."""
    is_quoted = text.startswith('"')
    words = [text.strip('"')] if is_code else re.findall(r"\w+" if is_quoted else r"[\w$?]+", text)
    if not words:
        raise BadSyntax(f"no word in {text}")
    body = r"\W+".join(map(re.escape, words))
    if not is_quoted:
        anything = "." if is_code else r"\w"
        body = re.sub(r"(\\\$)+", lambda _: f"{anything}*", body).replace(r"\?", anything)
    return re.compile(f"^{body}$" if is_code else rf"\b{body}s?\b", re.IGNORECASE)
