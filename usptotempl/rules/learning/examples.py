"""A user's examples, checked against their pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

from usptotempl.common.errors import BadArgument
from usptotempl.page import Page
from usptotempl.page.meaning import Meaning
from usptotempl.page.shapes import likeness
from usptotempl.page.transcript import Transcript, seen_transcript
from usptotempl.page.words import squeeze
from usptotempl.rules.learning.main_text import by_its_ends
from usptotempl.rules.learning.spellings import meaning_of, spellings, type_of
from usptotempl.rules.learning.unprinted import Unprinted
from usptotempl.rules.markup import WEB_ADDRESS
from usptotempl.rules.value_types import TypeName

Given: TypeAlias = str | int | float | Decimal | date | None  # a flag is an int
Texts: TypeAlias = Given | Sequence[Given]
Wanted: TypeAlias = Texts | Sequence[Mapping[str, Texts]]
Key: TypeAlias = tuple[str, ...]  # a field's name, after that of its records if it is in any


class ValueNotOnPage(BadArgument):
    """Examples give values that their pages do not hold. `fields` names each such field."""

    fields: tuple[str, ...] = ()


class Example:
    """One page and its values. Links, numbers and dates are kept as the page writes them."""

    def __init__(self, number: int, page: Page, values: Mapping[str, Wanted]) -> None:
        self.page = page
        self.title = self.page.url or f"example {number}"
        self.names = list(values)
        self.lists: set[Key] = set()
        self.links: set[Key] = set()  # those taught in absolute form
        self.faults: dict[Key, str] = {}  # a value that is not on the page
        self.types: dict[Key, TypeName] = {}
        # Each spelling of each typed value.
        self.meanings: dict[Key, list[tuple[str, Meaning]]] = defaultdict(list)
        self.flags: dict[Key, list[bool | None]] = {}  # one for the page, or one for each record
        self.cells: dict[str, list[str]] = {}
        self.records: dict[str, list[dict[str, list[str]]]] = {}
        for name, value in values.items():
            if isinstance(value, list | tuple) and value and all(isinstance(v, Mapping) for v in value):
                self._note_records(name, value)
            elif isinstance(value, bool):
                self.flags[name,] = [value]
            else:
                self.cells[name] = self._cells((name,), value)

    @property
    def texts(self) -> list[str]:
        """Every value on the page that is known to be data."""
        cells = [texts for rows in self.records.values() for row in rows for texts in row.values()]
        return [text for texts in (*self.cells.values(), *cells) for text in _filled(texts)]

    def _note_records(self, name: str, records: Sequence[Any]) -> None:
        flags = dict.fromkeys(
            key for each in records for key, value in each.items() if isinstance(value, bool)
        )
        rows = [
            {key: _filled(self._cells((name, key), each[key])) for key in each if key not in flags}
            for each in records
        ]
        for key in {key for row in rows for key in row if (name, key) in self.types}:
            self._spell_alike((name, key), [row[key] for row in rows if len(row.get(key, ())) == 1])
        self.records[name] = [row for row in rows if any(row.values())]
        for key in flags:
            self.flags[name, key] = [
                each.get(key) for each, row in zip(records, rows, strict=True) if any(row.values())
            ]

    def _spell_alike(self, key: Key, cells: Sequence[list[str]]) -> None:
        """One record's 5 may be another's "$5.00". Take the spelling in which all the records have theirs."""
        meanings = self.meanings[key]
        ways = [
            [text for text, meaning in meanings if (cell[0], meaning) in meanings] or [cell[0]]
            for cell in cells
        ]
        choices = [[max(own, key=partial(likeness, model)) for own in ways] for model in chain(*ways[:1])]
        best = max(choices, key=lambda texts: sum(likeness(texts[0], text) for text in texts), default=[])
        for cell, text in zip(cells, best, strict=True):
            cell[0] = text

    def _cells(self, key: Key, value: object) -> list[str]:
        items: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(name, str) for name in key) or not all(
            isinstance(item, str | None) or meaning_of(item) is not None for item in items
        ):
            raise BadArgument(
                f"field {shown(key)!r} of {self.title}: give the text as the page prints it, a number, "
                f"a date, true or false, a list, a list of records or nothing, not {value!r}"
            )
        if isinstance(value, list | tuple):
            self.lists.add(key)
        cells = [self._cell(key, item.strip() if isinstance(item, str) else item) for item in items]
        return cells if any(cells) else []

    def _cell(self, key: Key, item: Any) -> str:
        if item is None or (isinstance(item, str) and not squeeze(item)):
            return ""
        if isinstance(item, str) and (self._prints(item) or self.page.derive(Unprinted).has(item)):
            return self._as_on_page(key, item)
        if (meaning := meaning_of(item)) is None:
            return self._as_on_page(key, by_its_ends(item, self.page) or item)
        if self.types.get(key) != "number":
            self.types[key] = type_of(item)
        found = spellings(meaning, self.page)
        self.meanings[key] += [(text, meaning) for text in found]
        if not found:
            self.faults.setdefault(
                key, f"field {shown(key)!r}: {item} is not on {self.title}, in any spelling"
            )
        return found[0] if found else str(item)

    def _as_on_page(self, key: Key, text: str) -> str:
        is_link = WEB_ADDRESS.match(text) is not None
        if is_link:
            self.links.add(key)
        if self._prints(text):
            return text
        written = self.page.derive(Unprinted).as_written(text, self.page.url)
        if not self.page.derive(Unprinted).has(written) and key not in self.faults:
            # Of a long text, the paragraph at fault says more than the opening does.
            text = next((p for p in text.splitlines() if squeeze(p) and not self._prints(p)), text)
            nearest = self.page.derive(Transcript).nearest(text)
            hint = f"the nearest text is {nearest!r}" if nearest else "the page has no text"
            start = text if len(text) <= 200 else f"{text[:200]}..."
            self.faults[key] = f"field {shown(key)!r}: {start!r} is not on {self.title}; {hint}"
        return written

    def _prints(self, text: str) -> bool:
        return any(self.page.derive(each).spots(text) for each in (seen_transcript, Transcript))


def shown(key: Key) -> str:
    return ".".join(map(str, key))


def _filled(cells: list[str]) -> list[str]:
    return list(filter(None, cells))
