"""The records of saved pages whose fields a user taught, gathered for `records.jsonl`."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from types import GenericAlias
from typing import Any, TypedDict, get_args

from usptotempl.page import Page
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.records.cache import CacheKey, RecordCache, packed
from usptotempl.patents.records.version import digest
from usptotempl.routing.reading import Reading
from usptotempl.templates import DomFeatures, Match, dom_features

TYPES: dict[str, type] = {"integer": int, "number": float, "date": date, "flag": bool}


@dataclass(slots=True, eq=False)
class TaughtPage:
    name: str
    match: Match
    features: DomFeatures
    is_patent: bool
    key: CacheKey
    url: str | None


class TaughtPages(list[TaughtPage]):
    """The values wait in the cache, since the columns are known only once every page is read."""

    def __init__(self, cache: RecordCache) -> None:
        self._cache = cache
        self._fields: dict[str, Any] = {}
        self._listings: dict[str, dict[str, Any]] = {}  # the fields of each list of records

    @cached_property
    def columns(self) -> dict[str, Any]:
        """The type of each key of a page's row."""
        nested = {
            name: GenericAlias(list, TypedDict("Record", fields))  # type: ignore[operator]
            for name, fields in self._listings.items()
        }
        return {"page": str, **self._fields, **nested, "template": str}

    @property
    def flat_columns(self) -> dict[str, Any]:
        """The type of each key of `flat_rows`."""
        columns: dict[str, Any] = {}
        for name, kind in self.columns.items():
            inner = self._listings.get(name)
            columns |= {self._heading(name, key): inner[key] for key in inner} if inner else {name: kind}
        return columns

    def flat_rows(self, row: dict[str, Any]) -> list[dict[str, Any]]:
        """One for each record of a listing, with its page's single fields. A page with none has one."""
        single = {name: value for name, value in row.items() if name not in self._listings}
        records = [
            {self._headings[name][key]: value for key, value in record.items()}
            for name in self._listings
            for record in _records(row[name])
        ]
        return [single | record for record in records or [{}]]

    @cached_property
    def _headings(self) -> dict[str, dict[str, str]]:
        return {
            name: {key: self._heading(name, key) for key in keys} for name, keys in self._listings.items()
        }

    def _heading(self, listing: str, key: str) -> str:
        """A record's field goes by its own name, unless another column has that."""
        taken = {"page", "template", *self._fields} - self._listings.keys()
        taken.update(*(keys for name, keys in self._listings.items() if name != listing))
        return f"{listing}.{key}" if key in taken else key

    def add(self, name: str, page_id: int, page: Page, reading: Reading[Any]) -> TaughtPage:
        assert reading.match
        assert reading.taught_values
        types = reading.taught_types
        for field, value in reading.taught_values.items():
            _note_type(self._fields, field, value, types.get(field))
            for record in _records(value):
                for key_name, inner in record.items():
                    _note_type(
                        self._listings.setdefault(field, {}),
                        key_name,
                        inner,
                        types.get(f"{field}.{key_name}"),
                    )
        key = CacheKey(f"page {page_id} fields {reading.taught_by}", digest(reading.taught_values))
        self._cache.put([(key, packed(reading.taught_values))])
        self.append(TaughtPage(name, reading.match, dom_features(page), bool(reading.record), key, page.url))
        return self[-1]

    def values(self, page: TaughtPage) -> dict[str, Any]:
        if not (values := self._cache.data(page.key)):
            raise self._cache.lost()
        return dict(values)


def _note_type(columns: dict[str, Any], name: str, value: object, taught: str | None) -> None:
    """A column holds what all its pages have: one fraction makes it a float, and one text makes it text."""
    is_list, known = isinstance(value, list), columns.get(name)
    items = value if isinstance(value, list) else [value]
    kinds = {float if any(isinstance(item, float) for item in items) else TYPES.get(taught or "", str)}
    kinds.update(filter(None, get_args(known) or [known]))
    kind = kinds.pop() if len(kinds) == 1 else float if kinds == {int, float} else str
    columns[name] = GenericAlias(list, kind) if is_list or get_args(known) else kind


def _records(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def nothing_found(reading: Reading[Any]) -> Gap:
    """The reason to give for a page of a taught template that has none of its fields."""
    template = reading.match and reading.match.template
    return Gap(
        GapKind.RULES_FIND_NOTHING, f"it has template {template}, whose learned rules find nothing on it"
    )
