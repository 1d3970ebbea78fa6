"""Which patents the user asked for."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from usptotempl.common.errors import BadArgument
from usptotempl.common.words import counted
from usptotempl.patents.sources.date_ranges import (
    GRANTS,
    SERIES,
    DateRange,
    Series,
    in_words,
    issue_dates,
    parse_ends,
)
from usptotempl.patents.sources.given_numbers import GivenNumbers, parse_numbers

# The arguments that take several values, and what stands between those. No name holds it, as many do a comma.
TAKE_SEVERAL, BETWEEN = ("assignee", "inventor", "cpc", "cites", "numbers"), "|"


@dataclass(frozen=True)
class Selection:
    """Everything that is given must hold. Of several values for one thing, any will do."""

    dates: DateRange | None = None
    assignees: tuple[str, ...] = ()
    inventors: tuple[str, ...] = ()
    cpc: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    query: str | None = None
    numbers: tuple[str, ...] = ()
    limit: int | None = None
    # Before the cut to the latest issue, so that an open range is the same selection from week to week.
    typed_dates: tuple[date, date | None] | None = None
    series: Series = GRANTS
    given: GivenNumbers = field(default_factory=GivenNumbers, compare=False)  # `numbers`, line by line

    @classmethod
    def parse(cls, arguments: Mapping[str, str]) -> Selection:
        days, numbers = arguments.get("date"), arguments.get("numbers")
        if not (series := SERIES.get(arguments.get("documents", GRANTS.name).lower())):
            raise BadArgument(f"documents: {arguments['documents']!r} is not one of {' and '.join(SERIES)}.")
        given = parse_numbers(numbers) if numbers else GivenNumbers()
        selection = cls(
            series=series,
            dates=issue_dates(days, series) if days else None,
            assignees=_names(arguments, "assignee"),
            inventors=_names(arguments, "inventor"),
            cpc=_classes(arguments["cpc"]) if "cpc" in arguments else (),
            cites=_cited(arguments["cites"], series) if "cites" in arguments else (),
            query=_query(arguments["query"]) if "query" in arguments else None,
            numbers=tuple(given.numbers),
            given=given,
            limit=parse_limit(arguments.get("limit")),
            typed_dates=parse_ends(days, series) if days else None,
        )
        if not (selection.dates or selection.terms or selection.numbers):
            raise BadArgument(
                "Say which patents to get: -a date=1979-07-03, or assignee, inventor, cpc, cites, query "
                "or numbers."
            )
        return selection

    @property
    def terms(self) -> dict[str, str]:
        several = {
            "assignee": self.assignees,
            "inventor": self.inventors,
            "cpc": self.cpc,
            "cites": self.cites,
        }
        terms = {name: " or ".join(values) for name, values in several.items()} | {"query": self.query or ""}
        return {name: value for name, value in terms.items() if value}

    @property
    def by_date_alone(self) -> bool:
        return not (self.terms or self.numbers)

    @property
    def run_name(self) -> str:
        """
        >>> Selection.parse({"date": "July 3, 1979", "assignee": "Wilson", "limit": "20"}).run_name
        '1979-07-03_assignee-wilson_limit-20'
        """
        parts = []
        if self.typed_dates:
            first, last = self.typed_dates
            parts.append(str(first) if first == last else f"{first}_to_{last or 'latest'}")
        parts += [self.series.name] if self.series is not GRANTS else []
        parts += [f"{name}-{slug(value)}" for name, value in self.terms.items()]
        parts += [f"numbers-{slug('-'.join(self.numbers))}"] if self.numbers else []
        parts += [f"limit-{self.limit}"] if self.limit else []
        return "_".join(parts)

    def __str__(self) -> str:
        noun, verb = self.series.noun, self.series.verb
        words = [f"{counted(len(self.numbers), noun)} by number" if self.numbers else f"{noun}s"]
        if self.typed_dates:
            first, last = self.typed_dates
            words.append(
                f"{verb} {DateRange(first, last)}" if last else f"{verb} on or after {in_words(first)}"
            )
        words += [
            f"that cite {value}" if name == "cites" else f"with {name} {value}"
            for name, value in self.terms.items()
        ]
        return " ".join(words)


def slug(text: str) -> str:
    """A safe piece of a file name. Where it loses something, a digest keeps different texts apart."""
    plain = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:32]
    if plain == text.lower().replace(" ", "-"):
        return plain
    return f"{plain}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}".lstrip("-")


def spider_arguments(given: list[str]) -> dict[str, str]:
    """The values of `-a`, by name. A repeated one is joined where it takes several, and else refused."""
    values: dict[str, list[str]] = {}
    for text in dict.fromkeys(given):
        name, equals, value = text.partition("=")
        if not equals:
            raise BadArgument(f"-a takes NAME=VALUE, and was given {text}.")
        values.setdefault(name, []).append(value)
    for name, several in values.items():
        if len(several) > 1 and name not in TAKE_SEVERAL:
            hint = " Give a range, as in date=1979-07-03..1979-08-03." if name == "date" else ""
            raise BadArgument(f"{name}: it takes one value, and was given {' and '.join(several)}.{hint}")
    return {name: BETWEEN.join(several) for name, several in values.items()}


def parse_limit(text: str | None) -> int | None:
    if text is not None and not re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
        raise BadArgument(f"limit: {text!r} is not a whole number of 1 or more.")
    return int(text) if text else None


def _names(arguments: Mapping[str, str], argument: str) -> tuple[str, ...]:
    """Each name as a phrase. Neither service can escape a quote, and neither indexes one."""
    names = arguments[argument].split(BETWEEN) if argument in arguments else []
    if blank := [name for name in names if not re.search(r"\w", name)]:
        raise BadArgument(f"{argument}: {blank[0]!r} holds no name.")
    return tuple(dict.fromkeys(" ".join(re.sub(r'["“”\\]', " ", name).split()) for name in names))


def _cited(text: str, series: Series) -> tuple[str, ...]:
    if series is not GRANTS:
        raise BadArgument("cites: published applications list no references. Only grants do.")
    given = parse_numbers(text, "cites")
    if lost := [line for line in given.lines if line.is_loss]:
        raise BadArgument(f"cites: {lost[0].place}: {lost[0].reason}.")
    return tuple(given.numbers)


def name_orders(name: str) -> list[str]:
    """The phrases to search for an inventor. The index has the surname first, which may be several words.

    >>> name_orders("Jan van Berg"), name_orders("Berg; Jan"), name_orders("Berg, Jan")
    (['Jan van Berg', 'van Berg Jan', 'Berg Jan van'], ['Berg; Jan'], ['Berg, Jan'])
    """
    if re.search(r";|,(?! ?(?:[JS]r|II|III|IV)\.?$)", name):
        return [name]
    words = name.split()
    return [" ".join(words[at:] + words[:at]) for at in range(len(words))]


def any_of(terms: list[str]) -> str:
    """Query terms joined by OR, as both services spell it."""
    return terms[0] if len(terms) == 1 else f"({' OR '.join(terms)})"


def _classes(text: str) -> tuple[str, ...]:
    codes = re.split(r"(?i)\s*[,;|]\s*|\s+(?:or\s+)?(?=[A-HY]\d\d[A-Z])|\s+or\s+", text.strip(",;| "))
    return tuple(dict.fromkeys(map(_cpc, codes)))


def _cpc(text: str) -> str:
    code = "".join(text.upper().split()).rstrip("$*/")
    if not re.fullmatch(r"[A-HY](\d\d([A-Z](\d{1,4}(/\d{2,6})?)?)?)?", code):
        raise BadArgument(f"cpc: {text!r} is not a CPC code (G02B13/004) or the start of one (G02B).")
    return re.sub(r"(?<=^.{4})0+(?=\d)", "", code)  # some lists pad the group: G02B013/004


def _query(text: str) -> str:
    """Unbalanced, a query would reach out of its parentheses and change the other terms."""
    query = re.sub("[“”]", '"', text)
    rest = re.sub(r'"[^"]*"|[^"()]', "", query)
    while "()" in rest:
        rest = rest.replace("()", "")
    if rest:
        raise BadArgument(f"query: {text} has a quote or a parenthesis without its partner.")
    return query
