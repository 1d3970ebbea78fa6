"""A user's examples, checked against their pages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from usptotempl.common.errors import BadArgument
from usptotempl.page import Html, Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.transcript import Transcript, seen_transcript
from usptotempl.page.words import squeeze
from usptotempl.rules.learning.unprinted import Unprinted
from usptotempl.rules.markup import WEB_ADDRESS

Texts: TypeAlias = str | Sequence[str | None] | None
Wanted: TypeAlias = Texts | Sequence[Mapping[str, Texts]]
Key: TypeAlias = tuple[str, ...]  # a field's name, after that of its records if it is in any


class ValueNotOnPage(BadArgument):
    """Examples give values that their pages do not hold. `fields` names each such field."""

    fields: tuple[str, ...] = ()


class Example:
    """One page and its values. Links are kept as the page writes them, and blanks in a list as ""."""

    def __init__(self, number: int, html: Html, values: Mapping[str, Wanted]) -> None:
        self.page = with_divs_closed(Page.of(html))
        self.title = self.page.url or f"example {number}"
        self.names = list(values)
        self.lists: set[Key] = set()
        self.links: set[Key] = set()  # those taught in absolute form
        self.faults: dict[Key, str] = {}  # a value that is not on the page
        self.cells: dict[str, list[str]] = {}
        self.records: dict[str, list[dict[str, list[str]]]] = {}
        for name, value in values.items():
            if isinstance(value, list | tuple) and value and all(isinstance(v, Mapping) for v in value):
                rows = [{key: _filled(self._cells((name, key), v[key])) for key in v} for v in value]
                self.records[name] = [row for row in rows if any(row.values())]
            else:
                self.cells[name] = self._cells((name,), value)

    @property
    def texts(self) -> list[str]:
        """Every value on the page that is known to be data."""
        cells = [texts for rows in self.records.values() for row in rows for texts in row.values()]
        return [text for texts in (*self.cells.values(), *cells) for text in _filled(texts)]

    def _cells(self, key: Key, value: object) -> list[str]:
        items: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
        if not all(isinstance(name, str) for name in key) or not all(
            isinstance(i, str | None) for i in items
        ):
            raise BadArgument(
                f"field {shown(key)!r} of {self.title}: give the text as the page prints it, "
                f"a list of texts, a list of records or nothing, not {value!r}"
            )
        if isinstance(value, list | tuple):
            self.lists.add(key)
        cells = [self._as_on_page(key, item.strip()) if item and squeeze(item) else "" for item in items]
        return cells if any(cells) else []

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
