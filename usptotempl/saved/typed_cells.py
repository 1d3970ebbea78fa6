"""Numbers and flags in an examples file that is CSV, where every cell is text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from usptotempl.common.errors import BadArgument
from usptotempl.page import Page
from usptotempl.page.text import pieces_of

_HEADING = re.compile(r"(.+?)\s*:\s*(number|flag|text)", re.IGNORECASE)
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+|,\d\d?)?")  # a comma, as some spreadsheets write it
_FLAGS = {"true": True, "false": False}


def typed_cell(cell: Any) -> Any:
    """The number or flag that the cell spells, or else the cell.

    >>> typed_cell(["12", "9,5", "TRUE", "007", "1,299"])
    [12, 9.5, True, '007', '1,299']
    """
    if not isinstance(cell, str):
        return list(map(typed_cell, cell)) if isinstance(cell, list) else cell
    if not _NUMBER.fullmatch(cell):
        return _FLAGS.get(cell.lower(), cell)
    return int(cell) if cell.lstrip("-").isdecimal() else float(cell.replace(",", "."))


def give_types(examples: Sequence[tuple[Page, dict[str, Any]]]) -> None:
    """A column has the type that its heading names, or else one that its cells spell and their pages lack."""
    rows = [(page, row) for page, values in examples for row in (values, *_records(values))]
    typed = set()
    for heading in {key for _, row in rows for key in row}:
        own = ((page, cell) for page, row in rows for cell in _items(row.get(heading)))
        if _is_typed(heading, [(page, cell) for page, cell in own if isinstance(cell, str) and cell]):
            typed.add(heading)
    for _, row in rows:
        for heading in list(row):
            named, value = _HEADING.fullmatch(heading), row.pop(heading)
            row[named[1] if named else heading] = typed_cell(value) if heading in typed else value


def _is_typed(heading: str, cells: Sequence[tuple[Page, str]]) -> bool:
    if not (named := _HEADING.fullmatch(heading)):
        types = {_type_of(cell) for _, cell in cells}
        return types in ({"number"}, {"flag"}) and not all(_holds(page, cell) for page, cell in cells)
    wanted = named[2].lower()
    if odd := [cell for _, cell in cells if wanted not in ("text", _type_of(cell))]:
        raise BadArgument(f"Column {heading!r}: {odd[0]!r} will not do. Write it as in 1299.5, or true.")
    return wanted != "text"


def _records(values: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (item for value in values.values() for item in _items(value) if isinstance(item, dict))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _type_of(cell: str) -> str:
    value = typed_cell(cell)
    return "text" if isinstance(value, str) else "flag" if isinstance(value, bool) else "number"


def _holds(page: Page, cell: str) -> bool:
    """Whether it is a text of the page. Any page has `true` in its markup, so there only print counts."""
    if _type_of(cell) == "flag":
        return cell in pieces_of(page.root)
    return bool(re.search(rf"(?<!\d)(?<!\d[.,]){re.escape(cell)}(?![.,]?\d)", page.text))
