"""What the portal needs from a collection of patents, and how PPUBS spells their identifiers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple, Protocol

GRANTS, APPLICATIONS, SCANS = DATABASES = ("USPAT", "US-PGPUB", "USOCR")


def split_number(text: str) -> tuple[str, int] | None:
    """The prefix and serial of a number, however many zeros pad it.

    >>> split_number("pp03823"), split_number("4,159,541")
    (('PP', 3823), None)
    """
    match = re.fullmatch(r"([A-Z]{0,2})([0-9]{1,12})", text.upper())
    return (match[1], int(match[2])) if match else None


def plain_number(text: str) -> str:
    """A number as records spell it. Other text is left alone, and so names no patent."""
    parts = split_number(text)
    return f"{parts[0]}{parts[1]}" if parts else text


def padded_number(number: str, width: int) -> str:
    """
    >>> padded_number("PP3823", 7), padded_number("D645062", 8)
    ('PP03823', 'D0645062')
    """
    serial = number.lstrip("DEHPRTX")
    prefix = number.removesuffix(serial)
    return prefix + serial.zfill(width - len(prefix))


class CatalogueEntry(NamedTuple):
    """One line of a catalogue: enough to count, order and address a document without building it."""

    number: str
    kind: str
    day: date
    family: int | None
    database: str = GRANTS

    @property
    def printed_number(self) -> str:
        return padded_number(self.number, 7)

    @property
    def guid(self) -> str:
        return f"US-{self.printed_number}-{self.kind}"

    @property
    def family_key(self) -> str:
        """A document without a family, as every design is, stands alone."""
        return str(self.family or f"D-{self.number}")

    @property
    def composite_id(self) -> str:
        partition = "MXOC" if self.database == SCANS else "US"
        return f"{self.family_key}!{partition}-US-{padded_number(self.number, 8)}"


class Catalogue(Protocol):
    """The patents that a portal serves, by day and by number."""

    def days(self) -> Sequence[date]:
        """Every day on which something was published."""

    def undated_days(self) -> Sequence[date]:
        """The days searched by a query that names neither a date nor a number."""

    def entries(self, day: date) -> Iterable[CatalogueEntry]: ...

    def find(self, number: str) -> CatalogueEntry | None: ...

    def searchable(self, entry: CatalogueEntry, field: str) -> Sequence[str]:
        """The values of one search field, named as in `query_parser.FIELDS`."""

    def row(self, entry: CatalogueEntry) -> dict[str, Any]:
        """The entry's row in a search reply."""

    def page(self, entry: CatalogueEntry, redesign: str | None) -> bytes | None: ...

    def document(self, entry: CatalogueEntry) -> bytes | None: ...
