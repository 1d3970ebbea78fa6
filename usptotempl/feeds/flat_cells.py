"""Values as spreadsheet cells: lists that can be split again, no formulas, nothing over Excel's limit."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping
from itertools import accumulate
from typing import Any, TypeAlias

from usptotempl.feeds.schema import PLAIN, FeedRow, SheetStyle

Cell: TypeAlias = str | int | float

SEPARATOR = " | "
CELL_LIMIT = 32_767  # in UTF-16 units, as Excel counts
CUT = "[cut]"

_ROOM = CELL_LIMIT - len(f"'{SEPARATOR}{CUT}")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")


def csv_cells(row: FeedRow, names: Collection[str], style: SheetStyle = PLAIN) -> list[Cell]:
    """The row's cells, with an apostrophe before any that a spreadsheet would run as a formula.

    >>> csv_cells({"a": "=1+1", "b": ["x | y", None, "z"], "c": -1}, "abcd")
    ["'=1+1", 'x \\\\| y |  | z', -1, '']
    """
    return [
        f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
        for cell in cells(row, names, style)
    ]


def cells(row: FeedRow, names: Collection[str], style: SheetStyle = PLAIN) -> list[Cell]:
    """A cell for each name. What had to be cut is named in `warnings`, or else marked in the cell itself."""
    found = [_cell(row.get(name)) for name in names]
    too_long = [name for name, cell in zip(names, found, strict=True) if _overflows(cell)]
    if not too_long:
        return found
    shorter = dict(row)
    notes = [
        _cut(shorter, name, style, mark="warnings" not in names) for name in too_long if name != "warnings"
    ]
    if "warnings" in names:
        earlier = row.get("warnings") or []
        shorter["warnings"] = [*filter(None, notes), *(earlier if _is_list(earlier) else [earlier])]
        _cut(shorter, "warnings", style, mark=True)
    return [_cell(shorter.get(name)) for name in names]


def fits_a_cell(value: Any) -> bool:
    return not _overflows(_cell(value))


def _cut(row: dict[str, Any], name: str, style: SheetStyle, mark: bool) -> str | None:
    """Shorten a value in place, and its parallel columns with it. Returns what was done, in words."""
    value = row[name]
    if not _overflows(_cell(value)):
        return None
    if _is_list(value):
        siblings = next((group for group in style.parallel if name in group), [name])
        lists = [sibling for sibling in siblings if _is_list(row.get(sibling))]
        kept = min(_items_that_fit(row[sibling]) for sibling in lists)
        for sibling in lists:
            row[sibling] = list(row[sibling])[: kept or 1] + ([CUT] if mark and kept else [])
        if kept:
            return f"{lists[0]}: only the first {kept} of {len(value)} fit in a spreadsheet cell"
    # Text, or a list whose first item is too long by itself: its beginning is better than nothing.
    start = str(_cell(row[name])).encode("utf-16-le", "replace")[: 2 * _ROOM].decode("utf-16-le", "ignore")
    row[name] = f"{start} {CUT}"
    return f"{name}: cut to fit a spreadsheet cell"


def _items_that_fit(values: Iterable[Any]) -> int:
    return bisect_right(list(accumulate(_length(item) + len(SEPARATOR) for item in _items(values))), _ROOM)


def _cell(value: Any) -> Cell:
    if type(value) in (str, int, float):
        return value  # type: ignore[no-any-return]
    return SEPARATOR.join(_items(value)) if _is_list(value) else _text(value)


def _items(values: Iterable[Any]) -> list[str]:
    return [_text(value).replace("|", r"\|") for value in values]


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool | Mapping) or _is_list(value):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple, set, frozenset))


def _overflows(cell: Cell) -> bool:
    # The first test spares nearly every cell the encoding. One unit is kept for the apostrophe.
    return isinstance(cell, str) and len(cell) > CELL_LIMIT // 2 - 1 and _length(cell) >= CELL_LIMIT


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
