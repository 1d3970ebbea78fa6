"""The learned rules of one layout."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from usptotempl.page import Html, Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.words import squeeze
from usptotempl.rules import json_format
from usptotempl.rules.division import Division, RecordNodes
from usptotempl.rules.json_format import Position, Saved, in_todays_dialect
from usptotempl.rules.layout import Layout
from usptotempl.rules.rule import Field, Record
from usptotempl.rules.steps import Finder
from usptotempl.rules.surroundings import says_nothing_is_here
from usptotempl.rules.value_types import TypeName, is_filled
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
    notices: tuple[str, ...] = ()  # what an empty listing prints in place of a record, squeezed

    def read(self, finder: Finder) -> list[Record]:
        return list(self.find(finder).values())

    def find(self, finder: Finder) -> dict[RecordNodes, Record]:
        """Each record, by the part of the page that gave it."""
        key = id(self)  # the finder keeps these rules too, so that no others get their id
        if key not in finder.records:
            parts = {part: Finder(part.copy(), outer=finder) for part in self.division.parts(finder)}
            read = {
                part: {k: field.value(own) for k, field in self.fields.items()} for part, own in parts.items()
            }
            records = {part: each for part, each in read.items() if self._is_record(each)}
            text = lone_text(records)
            is_empty = text and (squeeze(text) in self.notices or says_nothing_is_here(text))
            finder.records[key] = self, {} if is_empty else records
        return finder.records[key][1]  # type: ignore[no-any-return]

    def _is_record(self, found: Record) -> bool:
        return is_filled(found.get(self.key)) or sum(map(is_filled, found.values())) >= self.least_fields


def lone_text(records: Mapping[RecordNodes, Record]) -> str:
    """The text of a listing's only record, if it may be a notice: one value, and no link."""
    for part, record in records.items() if len(records) == 1 else ():
        values = (value if isinstance(value, list) else [value] for value in record.values())
        texts = {str(item) for value in values for item in value if is_filled(item)}
        if len(texts) == 1 and part.copy().find(".//a") is None:
            return texts.pop()
    return ""


class Rules(Saved, frozen=True):
    """What `learn` gives: the rules for each field, and the layout of the pages that they were learned on.

    A page is given as text, bytes or a `Page`. Rules are immutable, and can be pickled or saved as JSON.
    """

    fields: dict[str, Field]
    layout: Layout
    listings: dict[str, RecordRules] = {}
    repaired: tuple[str, ...] = ()  # the fields whose rules self-repair has changed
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

    def only(self, names: Collection[str]) -> Rules:
        """The rules of these fields alone."""
        fields = {name: field for name, field in self.fields.items() if name in names}
        listings = {each.listing: self.listings[each.listing] for each in fields.values() if each.listing}
        layout = self.layout._replace(usual_fields=tuple(n for n in self.layout.usual_fields if n in fields))
        repaired = tuple(name for name in self.repaired if name in fields)
        return self._replace(fields=fields, layout=layout, listings=listings, repaired=repaired)

    def emptied(self, names: Collection[str]) -> Rules:
        """With nothing to read these fields by."""
        blanks = {name: self.fields[name].emptied() for name in names}
        kept = self.only(self.fields.keys() - blanks.keys())
        return kept._replace(fields=self.fields | blanks)

    def overlaid(self, newer: Rules) -> Rules:
        """These fields and those of `newer`, whose rules win where both have one."""
        kept = self.only(self.fields.keys() - newer.fields.keys())
        # A listing of several columns has the name of its first, which may have been taught anew.
        names = {name: name + "'" * (name in newer.listings) for name in kept.listings}
        fields = {k: each._replace(listing=names.get(each.listing, "")) for k, each in kept.fields.items()}
        return Rules(
            self.fields | fields | newer.fields,
            kept.layout.joined(newer.layout, kept.layout.usual_fields + newer.layout.usual_fields),
            {names[name]: each for name, each in kept.listings.items()} | newer.listings,
            kept.repaired + newer.repaired,
            newer.leaves_divs_open if newer.fields else self.leaves_divs_open,
        )

    def extract(self, html: Html, url: str | None = None) -> dict[str, Any]:
        """Each field's value: a text, number or flag, a list of these, or a dict for each record.

        One that the page lacks is None, or [] for a list. `url` is the page's, for making links absolute.
        """
        page = self.page(html)
        return self.read(Finder(page.root, url or page.url))

    def read(self, finder: Finder) -> dict[str, Any]:
        records = {name: listing.read(finder) for name, listing in self.listings.items()}
        values: dict[str, Any] = {}
        for name, field in self.fields.items():
            if field.column:  # a blank keeps its place, so that the columns stay in step
                cells = [record[field.column] for record in records.get(field.listing, [])]
                is_text = not self.listings[field.listing].fields[field.column].type
                cells = [cell or "" for cell in cells] if is_text else cells
                values[name] = cells if any(map(is_filled, cells)) else []
            else:
                values[name] = records[field.listing] if field.listing else field.value(finder)
        return values

    def types(self) -> dict[str, TypeName]:
        """The type of each field that is not text. A record's fields are "books.price"."""
        fields = {}
        for name, field in self.fields.items():
            inner = self.listings[field.listing].fields if field.listing else {}
            fields[name] = inner.get(field.column, field)
            fields |= {f"{name}.{key}": each for key, each in inner.items() if not field.column}
        return {name: field.type.name for name, field in fields.items() if field.type}

    def page(self, html: Html) -> Page:
        """The page as the rules read it."""
        return Page.of(html) if self.leaves_divs_open else with_divs_closed(Page.of(html))

    def recognises(self, html: Html) -> bool:
        """Whether the page has the layout that the rules were learned on."""
        page = Page.of(html)
        return self.layout.fits(self.page(page), self.extract(page))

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
