"""What an application tells the writers about its tables."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, NewType, TypeAlias

FeedRow: TypeAlias = Mapping[str, Any]
Columns: TypeAlias = Mapping[str, Any]  # name -> Python type; in a row, a date is ISO text
LooseDate = NewType("LooseDate", str)  # one that is usually known only to the month


class SheetStyle(NamedTuple):
    """How columns are laid out in CSV and xlsx."""

    parallel: Collection[Collection[str]] = ()  # groups of lists that are in step, and so are cut together
    widths: Mapping[str, int] = {"title": 60, "text": 60, "warnings": 60, "name": 40, "url": 40}


PLAIN = SheetStyle()


class FlatTable(NamedTuple):
    """How one class of item becomes a spreadsheet's row."""

    columns: Collection[str]
    row_of: Callable[[Any], FeedRow]
    style: SheetStyle = PLAIN
