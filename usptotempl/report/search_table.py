"""A table of pages or records that the report's script can search. Its data waits on disk, compressed."""

from __future__ import annotations

import json
import tempfile
import weakref
import zlib
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

PLAIN_ROWS = 1_000  # written as HTML, for a reader with no script
SEARCHED_ROWS = 50_000
CHUNK = 500  # rows that are compressed together; a click unpacks the details of one chunk
LONGEST_TEXT = 2_000
MOST_VALUES = 30

Details = Mapping[str, str | Sequence[str] | None]


class SearchRow(NamedTuple):
    cells: Sequence[str]
    words: str = ""  # searched, but not shown
    mark: str = ""  # such as "partial"


class SearchTable:
    """Counts every row, and keeps the first SEARCHED_ROWS."""

    def __init__(self) -> None:
        self.count = 0
        self.plain: list[SearchRow] = []
        self._rows: list[SearchRow] = []
        self._details: list[Details] = []
        self._file = tempfile.SpooledTemporaryFile(2**20)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    @property
    def is_full(self) -> bool:
        return self.count >= SEARCHED_ROWS

    def add(self, row: SearchRow, details: Details) -> None:
        if self.count < PLAIN_ROWS:
            self.plain.append(row)
        if not self.is_full:
            self._rows.append(row)
            self._details.append({label: _cut(value) for label, value in details.items() if value})
        self.count += 1
        if len(self._rows) == CHUNK:
            self._file.write(self._chunk())
            self._rows, self._details = [], []

    def chunks(self) -> Iterator[list[str]]:
        """The rows and the details of each chunk: JSON, deflated, in base 64."""
        self._file.seek(0)
        for line in self._file:
            yield line.decode().split()
        if self._rows:
            yield self._chunk().decode().split()

    def _chunk(self) -> bytes:
        packed = (zlib.compress(json.dumps(data).encode(), 1) for data in (self._rows, self._details))
        return b" ".join(map(b64encode, packed)) + b"\n"


def taught_details(values: Mapping[str, Any]) -> Details:
    """
    >>> taught_details({"name": "Pen", "offers": [{"shop": "A", "price": None, "sizes": ["S", "M"]}]})
    {'name': 'Pen', 'offers': ['shop: A · sizes: S, M']}
    """
    return {
        name: [_in_words(each) for each in value] if isinstance(value, list) else _in_words(value)
        for name, value in values.items()
        if value or value == 0
    }


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return " · ".join(f"{key}: {_in_words(each)}" for key, each in value.items() if each or each == 0)
    return ", ".join(map(_in_words, value)) if isinstance(value, list) else str(value)


def _cut(value: str | Sequence[str]) -> str | Sequence[str]:
    if isinstance(value, str):
        return value if len(value) <= LONGEST_TEXT else f"{value[:LONGEST_TEXT]}… (cut short here)"
    shown = [text if len(text) <= LONGEST_TEXT else str(_cut(text)) for text in value[:MOST_VALUES]]
    return [*shown, f"and {len(value) - MOST_VALUES:,} more"] if len(value) > MOST_VALUES else shown
