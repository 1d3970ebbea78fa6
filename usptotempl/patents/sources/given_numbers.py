"""A list of patent numbers, typed or in a file. Every line of a file is accounted for."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from usptotempl.common.errors import BadArgument
from usptotempl.patents.sources.number_spellings import (
    EXAMPLES,
    LINK,
    looks_like_number,
    names_the_us,
    numbers_in,
)
from usptotempl.saved.spreadsheets import SheetRow, find_header, is_workbook, read_rows, read_sheets

AS_GIVEN = "as given"  # the heading of a list that has none
# Headings of the column to read, the surest first.
HEADINGS = (
    r"(us|u\.s\.)?[ _]?pat(ent|\.)?s?[ _-]?(numbers?|nummer|num|nos?\.?|nr\.?|id|#)?|pn",
    r"(publication|pub\.?|document|doc\.?|grant)[ _-]?(numbers?|no\.?|id)",
    r"numbers?",
)
COUNTRY_HEADING = re.compile(
    r"((patent|publication|publn|pub\.?|issuing)[ _-]?)?(country|ctry|cc|jurisdiction|auth(ority)?|office)"
    r"([ _-]?code|/region)?"
)
SOMEONE_ELSES = re.compile(r"assignee|inventor|applicant|owner|priority|origin|state|family")
THE_US = re.compile(r"(?i)U\.? ?S\.?(A\.?|PTO)?|United States( of America)?")
OFFICE = re.compile(r"(?i)EPO?|WO|WIPO|JP|CN|KR|DE|GB|FR|CA|AU|TW|IN|Japan|China|Europe|Germany|Korea")


@dataclass
class GivenLine:
    """One row of the user's file: the numbers that it asks for, or the reason that it gives none."""

    place: str
    cells: dict[str, str]  # by heading
    numbers: list[str] = field(default_factory=list)
    reason: str = ""
    is_loss: bool = False  # it seems to ask for a patent, as a title or a note does not


@dataclass
class GivenNumbers:
    """`numbers` are in the record's form, in the order given, each once. A typed list has no `lines`."""

    numbers: list[str] = field(default_factory=list)
    lines: list[GivenLine] = field(default_factory=list)
    from_workbook: bool = False


def parse_numbers(text: str, argument: str = "numbers") -> GivenNumbers:
    """Lists and paths, with `|` between them.

    >>> parse_numbers("4,159,541, Des. 252,199,RE28436; US4159541A").numbers
    ['4159541', 'D252199', 'RE28436']
    """
    given = GivenNumbers()
    # os.path, since Path raises on an unknown user, and on a list too long for a file name.
    for part in [text] if os.path.exists(text) else map(str.strip, text.split("|")):  # noqa: PTH110
        if os.path.exists(path := os.path.expanduser(part)):  # noqa: PTH110, PTH111
            lines = list(_read_file(Path(path), argument))
            numbers = [number for line in lines for number in line.numbers]
            given.lines += lines
            given.from_workbook |= is_workbook(Path(path))
        else:
            lines, numbers = [], _typed(part, argument)
        if not numbers:
            lost = next((f" {line.place}: {line.reason}." for line in lines if line.is_loss), "")
            raise BadArgument(f"{argument}: {part} holds no patent number, {EXAMPLES}.{lost}")
        given.numbers += numbers
    given.numbers = list(dict.fromkeys(given.numbers))
    return given


def _typed(text: str, argument: str) -> list[str]:
    if re.search(r"\.[a-z]{3,4}$|^[.~]*/|\\", text, re.IGNORECASE) and not numbers_in(text):
        raise BadArgument(f"{argument}: there is no file {text}.")
    pieces = _rejoin_thousands([piece.strip() for piece in re.split(r"[,;\n]", text)])
    if unread := [piece for piece in pieces if piece and not numbers_in(piece)]:
        raise BadArgument(f"{argument}: {unread[0]!r} is not a US patent number, {EXAMPLES}.")
    return [number for piece in pieces for number in numbers_in(piece)]


def _read_file(path: Path, argument: str) -> Iterator[GivenLine]:
    if not is_workbook(path):
        yield from _Table(read_rows(path), f"{path.name}, line", argument, is_text=True).lines()
        return
    for name, rows in read_sheets(path).items():
        yield from _Table(rows, f"{path.name}, {name}, row", argument, is_text=False).lines()


class _Table:
    """Finds the row of headings, the column of numbers and the column of countries, where there are any."""

    def __init__(self, rows: list[SheetRow], place: str, argument: str, is_text: bool) -> None:
        self._place, self._argument = place, argument
        split = [(line, _rejoin_thousands(cells) if is_text else cells) for line, cells in rows]
        self._start, self._column = _head(split)
        above = rows[self._start - 1][1] if self._start else [""]
        below = split[self._start][1] if self._start < len(rows) else []
        has_headings = _heading_at(above) is not None or (
            _is_wide(above) and 1 < len(below) <= len(above) and not _is_comment(above)
        )
        self._headings = above if has_headings else []
        # A row no wider than its headings was not split inside a number.
        self._rows = [
            row if len(row[1]) <= len(self._headings) else joined
            for row, joined in zip(rows, split, strict=True)
        ]
        body = [cells for _, cells in self._rows[self._start :] if not _is_comment(cells)]
        if self._column is None:
            self._column = self._only_column(body)
        self._country = self._country_column(body)
        self._has_foreign = any(not _is_us(_at(cells, self._country) or "US") for cells in body)
        self._names = _distinct(self._headings, max((len(cells) for _, cells in self._rows), default=0))

    def lines(self) -> Iterator[GivenLine]:
        for at, (number, cells) in enumerate(self._rows):
            place, text = f"{self._place} {number}", ", ".join(filter(None, cells))
            row = (
                dict(zip(self._names, cells, strict=False)) if self._column is not None else {AS_GIVEN: text}
            )
            if at == self._start - 1 and _heading_at(cells) is not None:
                continue
            if at < self._start or _is_comment(cells):
                is_title = _is_wide(self._headings) and at < self._start - 1
                is_loss = not (is_title or _is_comment(cells)) and _may_hide_number(text)
                yield GivenLine(
                    place, row if is_loss else {}, [], f"{text!r} is not a patent number", is_loss
                )
            elif self._column is None:
                for before, cell in pairwise(["", *filter(None, cells)]):
                    office = before if OFFICE.fullmatch(before) else None
                    yield _read_cell(GivenLine(place, {AS_GIVEN: cell}), cell, office)
            elif cell := _at(cells, self._column):
                country = _at(cells, self._country) if self._has_foreign else None
                yield _read_cell(GivenLine(place, row), cell, country)
            else:
                yield GivenLine(place, row, reason=f"{text!r} has nothing in the column of numbers")

    def _only_column(self, body: list[list[str]]) -> int | None:
        """The one column that holds numbers, or None if the file is numbers throughout."""
        cells = [(at, cell) for row in body for at, cell in enumerate(row) if cell]
        numbers = [(at, cell) for at, cell in cells if looks_like_number(cell)]
        columns, is_table = {at for at, _ in numbers}, _is_wide(self._headings)
        if is_table:  # a search's export has links beside its numbers
            columns = {at for at, cell in numbers if not LINK.search(cell)} or columns
        if len(columns) == 1:
            return columns.pop()
        if {at for at, _ in cells} == columns and not (cells and is_table):
            return None
        raise BadArgument(
            f"{self._argument}: several columns of {self._place.rpartition(',')[0]} hold numbers. "
            "Head the right one 'patent number'."
        )

    def _country_column(self, body: list[list[str]]) -> int | None:
        """By its heading; or else by holding nothing but patent offices."""
        headings = [heading.lower() for heading in self._headings]
        for at, heading in enumerate(headings):
            if COUNTRY_HEADING.fullmatch(heading):
                return at
        for at in range(max(map(len, body), default=0)) if self._column is not None else ():
            values = {row[at] for row in body if at < len(row) and row[at]}
            are_offices = any(THE_US.fullmatch(value) or OFFICE.fullmatch(value) for value in values) and all(
                re.fullmatch("[A-Z]{2}", value) or THE_US.fullmatch(value) or OFFICE.fullmatch(value)
                for value in values
            )
            if are_offices and not SOMEONE_ELSES.search(_at(headings, at)):
                return at
        return None


def _read_cell(line: GivenLine, cell: str, country: str | None) -> GivenLine:
    """`country` is None where the file gives no cause to doubt that the number is the US's."""
    is_meant = bool(re.search(r"\d{3}|^=", cell)) or looks_like_number(cell)
    if not (numbers := numbers_in(cell) if is_meant else []):
        line.reason, line.is_loss = f"{cell!r} is not a US patent number", is_meant
    elif country is None or _is_us(country) or names_the_us(cell):
        line.numbers = numbers
    else:
        line.reason = f"{cell!r} is a number of {country}" if country else f"{cell!r} is given no country"
        line.is_loss = True
    return line


def _at(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _is_us(country: str) -> bool:
    return bool(THE_US.fullmatch(unicodedata.normalize("NFKC", country)))


def _head(rows: list[SheetRow]) -> tuple[int, int | None]:
    """Where the numbers start, and the column that a heading gives them."""
    ends = (
        at for at, (_, cells) in enumerate(rows) if any(looks_like_number(c) and numbers_in(c) for c in cells)
    )
    above = reversed(rows[: next(ends, len(rows))])
    if header := find_header((row for row in above if _is_wide(row[1])), _heading_at):
        return rows.index((header.line, header.cells)) + 1, header.columns
    starts = (at for at, (_, cells) in enumerate(rows) if any(map(looks_like_number, cells)))
    return next(starts, len(rows)), None


def _heading_at(cells: list[str]) -> int | None:
    names = [" ".join(cell.lower().split()).lstrip("# ").rstrip(":") for cell in cells]
    return next(
        (at for heading in HEADINGS for at, name in enumerate(names) if re.fullmatch(heading, name)), None
    )


def _distinct(headings: list[str], width: int) -> list[str]:
    """A name for each column, even if its heading is blank or repeated."""
    names: list[str] = []
    for at in range(width):
        heading = _at(headings, at)
        is_usable = heading and heading not in names
        names.append(heading if is_usable else f"{heading or 'column'} {at + 1}" if width > 1 else AS_GIVEN)
    return names


def _is_wide(cells: list[str]) -> bool:
    """Otherwise it is a title, or the heading of a plain list."""
    return sum(map(bool, cells)) > 1


def _is_comment(cells: list[str]) -> bool:
    return bool(re.match(r"#(?!\d)", cells[0])) and not any(map(numbers_in, filter(looks_like_number, cells)))


def _may_hide_number(text: str) -> bool:
    pieces = re.findall(r"[A-Z]{0,2}\d[\d,]*", re.sub(r"(?<=\d), (?=\d{3}\b)", ",", text))
    return any(map(looks_like_number, pieces)) or "://" in text


def _rejoin_thousands(cells: list[str]) -> list[str]:
    """Undo the split of an unquoted 4,159,541 at its commas."""
    joined: list[str] = []
    for cell in cells:
        is_group = re.match(r"\d{3}(?![\d/])", cell)
        if joined and is_group and re.search(r"(?<![\d,])\d{1,3}(,\d{3})?$", joined[-1]):
            joined[-1] += f",{cell}"
        else:
            joined.append(cell)
    return joined
