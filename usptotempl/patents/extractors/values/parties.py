"""Inventors, applicants and assignees, with their places."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from usptotempl.patents.extractors.cells import BOLD, BREAK, END_BOLD, Cell, clean, known
from usptotempl.patents.extractors.values.notices import count
from usptotempl.patents.record import Assignee, Party

# Each of these is a US state and also a country: Israel and Illinois, Canada and California...
_SHARED_CODES = "AL AR AZ CA CO DE GA ID IL IN KY LA MA MD ME MN MO MS MT NC NE PA SC SD TN VA"
_OTHER_STATES = "AK AS CT DC FL GU HI IA KS MI MP ND NH NJ NM NV NY OH OK OR PR RI TX UT VI VT WA WI WV WY"
_STATE_OR_COUNTRY = set(_SHARED_CODES.split())
_STATES = _STATE_OR_COUNTRY | set(_OTHER_STATES.split())
# Old records add a third character: GB2 is England, JPX is Japan.
_CODE = re.compile(r"[A-Z]{2}[\dX]?")
_MARKS = re.compile(f"([{BOLD}{END_BOLD}])")
_PLAIN_PLACE = re.compile(r"\((?:[^()]*, )?(?:[A-Z]{2}|N/A)\)(?=[,;\n]|$)")


def country_code(text: str | None) -> str | None:
    return text[:2] if text and _CODE.fullmatch(text) else known(text or "")


def party(name: str, city: str = "", region: str = "", country: str = "") -> Party:
    """From a source that says which code is the state and which the country."""
    code = country_code(country) or ("US" if region in _STATES else None)
    return {"name": name, "city": known(city), "region": known(region), "country": code}


def as_assignees(entries: Sequence[Party], types: Sequence[str] = ()) -> list[Assignee]:
    """Codes that cannot be lined up with the names are left out."""
    codes = types if len(types) == len(entries) else [""] * len(entries)
    return [{**entry, "type": count(code) or None} for entry, code in zip(entries, codes, strict=True)]


def from_columns(
    names: list[str], cities: list[str], regions: list[str], countries: list[str]
) -> list[Party]:
    """A column with gaps cannot be lined up with the names, and is left out."""
    if len(regions) != len(names) and len(regions) == countries.count("US"):
        states = iter(regions)
        regions = [next(states) if country == "US" else "" for country in countries]
    columns = [
        column if len(column) == len(names) else [""] * len(names) for column in (cities, regions, countries)
    ]
    return [party(*row) for row in zip(names, *columns, strict=True) if known(row[0])]


def from_list(cells: Sequence[Cell], *, countries_are_bold: bool = False) -> list[Party]:
    """From bold names, each followed by `(City, XX)`."""
    marked = BREAK.join(cell.marked for cell in cells)
    entries = _bold_entries(marked) if BOLD in marked else _plain_entries(clean(marked))
    found = (_placed(name, place, countries_are_bold) for name, place in entries)
    return [entry for entry in found if known(entry["name"])]


def from_addresses(cells: Sequence[Cell]) -> list[Party]:
    """From AppFT's assignees: name, city and code on lines of their own, then a blank line."""
    found = []
    for address in re.split(rf"{BREAK}\s*+{BREAK}", BREAK.join(cell.marked for cell in cells)):
        name, *place = clean(address).split("\n")
        if known(name):
            found.append(_placed(name, ", ".join(place), countries_are_bold=False))
    return found


def has_ambiguous_region(entry: Party) -> bool:
    """Whether the code in `region` may as well be a country."""
    return entry["country"] is None and entry["region"] in _STATE_OR_COUNTRY


def _bold_entries(marked: str) -> Iterator[tuple[str, str]]:
    """A name is bold text outside the brackets of a place. Names hold commas and brackets too."""
    name: list[str] = []
    place: list[str] = []
    bold = brackets = 0
    for piece in _MARKS.split(marked):
        if piece in (BOLD, END_BOLD):
            bold = bold + 1 if piece == BOLD else max(bold - 1, 0)
        elif not bold:
            brackets = max(brackets + piece.count("(") - piece.count(")"), 0)
            (place if place or piece.strip() else name).append(piece)
        elif brackets:
            place.append(BOLD + piece)
        elif piece.strip():
            # PatFT sets the comma between two names inside the second, even when the first has no place.
            if place or (piece.startswith((", ", "; ")) and ";" in "".join(name)):
                yield "".join(name), "".join(place)
                name, place = [], []
            name.append(piece)
        else:
            name.append(piece)
    yield "".join(name), "".join(place)


def _plain_entries(text: str) -> Iterator[tuple[str, str]]:
    start = 0
    for place in _PLAIN_PLACE.finditer(text):
        yield text[start : place.start()], place[0]
        start = place.end()
    yield text[start:], ""


def _placed(name: str, place: str, countries_are_bold: bool) -> Party:
    name = clean(name).replace("\n", " ").lstrip(",; ")
    text = clean(place).replace("\n", " ").strip(",; ")
    text = text[1:-1] if text.startswith("(") and text.endswith(")") else text
    parts = [part for part in map(str.strip, text.split(",")) if known(part)]
    code = parts.pop() if parts and _CODE.fullmatch(parts[-1]) else ""
    if code and len(parts) > 1 and (code == "US" or code not in _STATES) and _CODE.fullmatch(parts[-1]):
        return party(name, ", ".join(parts[:-1]), parts[-1], code)
    city = ", ".join(parts)
    if code not in _STATES or (countries_are_bold and BOLD + code in place):
        return party(name, city, country=code)
    if countries_are_bold or code not in _STATE_OR_COUNTRY:
        return party(name, city, region=code)
    return {"name": name, "city": known(city), "region": code, "country": None}
