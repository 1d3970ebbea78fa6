"""What `discover` shows on a template's card."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from usptotempl.page import Element


class FoundField(NamedTuple):
    name: str
    fill_rate: float
    samples: Sequence[str]


class FoundTable(NamedTuple):
    fields: Sequence[FoundField]
    rows: Sequence[Sequence[str]]  # the first few
    places: Callable[[Element], Mapping[Element, Sequence[str]]]  # the fields in each element of a page
