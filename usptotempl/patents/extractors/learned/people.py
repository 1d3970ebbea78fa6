"""How pages spell names and places. A name is kept as printed: turning it round would be a guess."""

from __future__ import annotations

import re
from functools import partial

from usptotempl.page import Page
from usptotempl.patents.extractors.cells import BOLD, END_BOLD, Cell
from usptotempl.patents.extractors.learned.spellings import Spelling, find_text, search
from usptotempl.patents.extractors.values.countries import printed_forms
from usptotempl.patents.extractors.values.parties import from_list
from usptotempl.patents.record import Party

_SUFFIX = r"(?i:[JS]r\.?|II|III|IV|deceased)"
_FIRM = r"(?i:\b(?:inc|ltd|llc|co|corp|corporation|company|limited|gmbh|ag|plc|s\.a|n\.v|l\.p)\b\.?)"
# What shows that a rule took too much or too little: a place, a cut list, half a bracket, a stray ending.
_NOT_A_NAME = re.compile(
    rf", [A-Z]{{2}}[)\]]|\bet al\b|^[^(]*\)|\([^)]*$|^(?:{_SUFFIX}|{_FIRM}|N/A|None|\W*)$|.{{250}}"
)
_SEVERAL = re.compile(rf"\n| [/·] |;.*;|;.*{_FIRM}|{_FIRM}(?:.*;|(?:,| and) (?!{_FIRM}).*{_FIRM})")
_JOINED = re.compile(r" and | & |[|·•/]")
_ORDERS = {"surname; given": "{surname}; {given}", "surname, given": "{surname}, {given}"}
_ORDERS["given surname"] = "{given} {surname}"


def _find_name(order: str, page: Page, name: str) -> str | None:
    surname, _, given = name.partition("; ")
    return find_text(page, order.format(surname=surname, given=given) if given else name)


def _read_name(text: str) -> str | None:
    return None if _NOT_A_NAME.search(text) or _SEVERAL.search(text) else text


def _read_person(order: str, text: str) -> str | None:
    """One person's name has just the punctuation that its order calls for."""
    name = _read_name(text) or ""
    core = re.sub(rf", {_SUFFIX}(?!\w)", "", name)
    if ";" in order:
        is_one = core.count(";") == 1 or " " not in core
    else:
        is_one = ";" not in core and core.count(",") == order.count(",")
    return name if name and is_one and not _JOINED.search(core) else None


PERSON = tuple(
    Spelling(name, partial(_find_name, order), partial(_read_person, order))
    for name, order in _ORDERS.items()
)
PERSON_OR_FIRM = tuple(
    Spelling(name, partial(_find_name, order), _read_name) for name, order in _ORDERS.items()
)


def place_of(entry: Party) -> str:
    return ", ".join(filter(None, (entry["city"], entry["region"], entry["country"])))


def placed(name: str, place: str) -> Party:
    return from_list([Cell(name, f"{BOLD}{name}{END_BOLD} ({place})", 0, 0, False)])[0]


def _find_place(page: Page, place: str) -> str | None:
    """With both codes, with the state alone, or with the country alone."""
    *rest, country = place.split(", ")
    ways = [place, ", ".join(rest), ", ".join([*rest[:-1], country])] if len(rest) > 1 else [place]
    ways += (", ".join([*rest, old]) for old in printed_forms(country)[1:])
    return next(filter(None, (search(page, re.escape(way), re.IGNORECASE) for way in ways)), None)


def _read_place(text: str) -> str | None:
    return text if re.fullmatch(r"(?:[^()\[\];\n]{1,100}, )?[A-Z]{2}[\dX]?", text) else None


PLACE = (Spelling("city, code", _find_place, _read_place),)
CITY = (
    Spelling("city", find_text, lambda text: None if re.search(r"[()\[\];\n]|, [A-Z]{2}\b", text) else text),
)
