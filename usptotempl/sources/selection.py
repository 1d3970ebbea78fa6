"""Which patents the user asked for."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass

from usptotempl.errors import BadArgument
from usptotempl.sources.dates import DateRange, issue_dates, parse_ends
from usptotempl.sources.number_lists import parse_numbers


@dataclass(frozen=True)
class Selection:
    """Everything that is given must hold."""

    dates: DateRange | None = None
    assignee: str | None = None
    inventor: str | None = None
    cpc: str | None = None
    query: str | None = None
    numbers: tuple[str, ...] = ()
    limit: int | None = None
    typed_dates: str | None = None  # in ISO, before the cut: an open range keeps its name from week to week

    @classmethod
    def parse(cls, arguments: Mapping[str, str]) -> Selection:
        date, numbers = arguments.get("date"), arguments.get("numbers")
        selection = cls(
            dates=issue_dates(date) if date else None,
            assignee=_name(arguments, "assignee"),
            inventor=_name(arguments, "inventor"),
            cpc=_cpc(arguments["cpc"]) if "cpc" in arguments else None,
            query=_query(arguments["query"]) if "query" in arguments else None,
            numbers=tuple(parse_numbers(numbers)) if numbers else (),
            limit=parse_limit(arguments.get("limit")),
            typed_dates=_typed_dates(date) if date else None,
        )
        if not (selection.dates or selection.terms or selection.numbers):
            raise BadArgument(
                "Say which patents to get: -a date=1979-07-03, or assignee, inventor, cpc, query or numbers."
            )
        return selection

    @property
    def terms(self) -> dict[str, str]:
        given = {"assignee": self.assignee, "inventor": self.inventor, "cpc": self.cpc, "query": self.query}
        return {name: value for name, value in given.items() if value}

    @property
    def run_name(self) -> str:
        """
        >>> Selection.parse({"date": "July 3, 1979", "assignee": "Wilson", "limit": "20"}).run_name
        '1979-07-03_assignee-wilson_limit-20'
        """
        parts = [self.typed_dates] if self.typed_dates else []
        parts += [f"{name}-{slug(value)}" for name, value in self.terms.items()]
        parts += [f"numbers-{slug('-'.join(self.numbers))}"] if self.numbers else []
        parts += [f"limit-{self.limit}"] if self.limit else []
        return "_".join(parts)

    def __str__(self) -> str:
        words = [f"{len(self.numbers):,} patents by number" if self.numbers else "patents"]
        words += [f"issued {self.dates}"] if self.dates else []
        words += [f"with {name} {value}" for name, value in self.terms.items()]
        return " ".join(words)


def slug(text: str) -> str:
    """A safe piece of a file name. Where it loses something, a digest keeps different texts apart."""
    plain = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:32]
    if plain == text.lower().replace(" ", "-"):
        return plain
    return f"{plain}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}".lstrip("-")


def parse_limit(text: str | None) -> int | None:
    if text is not None and not re.fullmatch(r"0*[1-9][0-9]{0,8}", text):
        raise BadArgument(f"limit: {text!r} is not a whole number of 1 or more.")
    return int(text) if text else None


def _typed_dates(text: str) -> str:
    first, last = parse_ends(text)
    return str(first) if first == last else f"{first}_to_{last or 'latest'}"


def _name(arguments: Mapping[str, str], argument: str) -> str | None:
    """A name as a phrase. Neither service can escape a quote, and neither indexes one."""
    if argument not in arguments:
        return None
    if not re.search(r"\w", arguments[argument]):
        raise BadArgument(f"{argument}: {arguments[argument]!r} holds no name.")
    return " ".join(re.sub(r'["“”\\]', " ", arguments[argument]).split())


def _cpc(text: str) -> str:
    code = "".join(text.upper().split()).rstrip("$*/")
    if not re.fullmatch(r"[A-HY](\d\d([A-Z](\d{1,4}(/\d{2,6})?)?)?)?", code):
        raise BadArgument(f"cpc: {text!r} is not a CPC code (G02B13/004) or the start of one (G02B).")
    return code


def _query(text: str) -> str:
    """Unbalanced, a query would reach out of its parentheses and change the other terms."""
    query = re.sub("[“”]", '"', text)
    rest = re.sub(r'"[^"]*"|[^"()]', "", query)
    while "()" in rest:
        rest = rest.replace("()", "")
    if rest:
        raise BadArgument(f"query: {text} has a quote or a parenthesis without its partner.")
    return query
