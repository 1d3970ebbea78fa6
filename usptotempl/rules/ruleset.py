"""The learned rules of one layout."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from usptotempl.page import Html, Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.rules import json_format
from usptotempl.rules.division import Division
from usptotempl.rules.json_format import Position, Saved, in_todays_dialect
from usptotempl.rules.layout import Layout
from usptotempl.rules.rule import Field, Record
from usptotempl.rules.steps import Finder
from usptotempl.rules.xpath import division_to_xpath, field_to_xpath

KIND = "fields"
VERSION = 3


class RecordRules(Saved, frozen=True):
    """How a listing divides into parts, and the rules that read each.

    A part is a record if it has the field `key`, or any `least_fields` of them.
    """

    division: Division
    fields: dict[str, Field]
    key: str = ""
    least_fields: Position = 1

    def read(self, finder: Finder) -> list[Record]:
        parts = (Finder(part.copy(), outer=finder) for part in self.division.parts(finder))
        records = ({name: field.read(part) for name, field in self.fields.items()} for part in parts)
        return [
            record
            for record in records
            if record.get(self.key) or sum(map(bool, record.values())) >= self.least_fields
        ]


class Rules(Saved, frozen=True):
    """What `learn` gives: the rules for each field, and the layout of the pages that they were learned on.

    A page is given as text, bytes or a `Page`. Rules are immutable, and can be pickled or saved as JSON.
    """

    fields: dict[str, Field]
    layout: Layout
    listings: dict[str, RecordRules] = {}
    leaves_divs_open: bool = False  # only for old rules, whose paths may lead through a `div` left open

    def __post_init__(self) -> None:
        for name, field in self.fields.items():
            listing = self.listings.get(field.listing)
            if field.listing and (not listing or (field.column and field.column not in listing.fields)):
                raise ValueError(f"field {name!r} has no listing")

    @classmethod
    def without_fields(cls, pages: Iterable[Page]) -> Rules:
        """Rules that only recognise the layout of these pages."""
        return cls({}, Layout.of(list(map(with_divs_closed, pages)), ()))

    def extract(self, html: Html, url: str | None = None) -> dict[str, Any]:
        """Each field's value: a text, a list of texts, or a dict for each record.

        One that the page lacks is None, or [] for a list. `url` is the page's, for making links absolute.
        """
        page = self.page(html)
        return self.read(Finder(page.root, url or page.url))

    def read(self, finder: Finder) -> dict[str, Any]:
        records = {name: listing.read(finder) for name, listing in self.listings.items()}
        values: dict[str, Any] = {}
        for name, field in self.fields.items():
            if field.column:  # a blank keeps its place, so that the columns stay in step
                cells = [record[field.column] or "" for record in records.get(field.listing, [])]
                values[name] = cells if any(cells) else []
            else:
                values[name] = records[field.listing] if field.listing else field.read(finder)
        return values

    def page(self, html: Html) -> Page:
        """The page as the rules read it."""
        return Page.of(html) if self.leaves_divs_open else with_divs_closed(Page.of(html))

    def recognises(self, html: Html) -> bool:
        """Whether the page has the layout that the rules were learned on."""
        return self.values_if_recognised(Page.of(html)) is not None

    def values_if_recognised(self, page: Page) -> dict[str, Any] | None:
        """`recognises` and `extract` in one reading."""
        values = self.extract(page)
        return values if self.layout.fits(self.page(page), values) else None

    def xpaths(self) -> dict[str, str]:
        """The leading rule of each field that has one, for display. A record's fields are "books.title"."""
        paths = {}
        for name, field in self.fields.items():
            if listing := self.listings.get(field.listing):
                parts = division_to_xpath(listing.division)
                inner = {key: field_to_xpath(each, listing.division) for key, each in listing.fields.items()}
                paths[name] = parts + inner[field.column].removeprefix(".") if field.column else parts
                if not field.column:
                    paths |= {
                        f"{name}.{key}": path for key, path in inner.items() if listing.fields[key].rules
                    }
            elif path := field_to_xpath(field):
                paths[name] = path
        return paths

    def to_json(self) -> dict[str, Any]:
        """The rules as plain data, for `json.dump` and `from_json`."""
        return {"kind": KIND, "version": VERSION, **json_format.encode(self)}

    @classmethod
    def from_json(cls, data: object) -> Rules:
        """The rules that `to_json` gave. Raises UnreadableFile if they are damaged, or too new."""
        return json_format.load(cls, data, kind=KIND, version=VERSION, upgrade=in_todays_dialect)
