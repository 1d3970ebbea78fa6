"""A saved file: where it was found, and what it turned out to be."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from urllib.parse import quote

from w3lib.url import url_query_cleaner

from usptotempl.page import Page, PageRefused
from usptotempl.patents.sources.bulk.container import Container

# A page with such a title is a patent's, so failing to read it is no reason to skip it.
PATENT_TITLE = re.compile(
    r"United States Patent( Application)?: *\w*\d|\bUS[- ]?[A-Z]{0,2}\d{5,}[- ]?[A-Z]\d?\b"
)


@dataclass(frozen=True, slots=True)
class SavedFile:
    """A page or a weekly file; or the reason that the file is neither, and whether that is a failure."""

    name: str
    page: Page | None = None
    reason: str = ""
    failed: bool = False
    weekly: Container | None = None
    is_copy: bool = False  # it only points to a file that was read
    is_resource: bool = False
    named_for: str | None = None  # a patent; if another file gives that, this one's failure loses nothing


@dataclass(frozen=True, slots=True)
class Place:
    """What is known of a file apart from its bytes."""

    name: str
    url: str
    fetched_at: str | None = None
    content_type: str | None = None
    is_resource: bool = False  # of a page that a browser saved: a frame, an image, a script
    depth: int = 0  # archives around it

    def member(self, path: str, is_resource: bool = False) -> Place:
        path = printable(path).removeprefix("./")
        return Place(
            f"{self.name}/{path}", f"{self.url}#{quote(path)}", is_resource=is_resource, depth=self.depth
        )

    def served_at(self, url: str, content_type: str | None) -> Place:
        url = without_token(printable(url))
        return replace(self, name=f"{self.name}#{url}", url=url or self.url, content_type=content_type)

    def skipped(self, reason: str) -> SavedFile:
        return SavedFile(self.name, reason=reason)

    def failed(self, reason: str) -> SavedFile:
        return SavedFile(self.name, reason=reason, failed=True)


def has_patent_title(page: Page) -> bool:
    """True too of a page past the limits, which may be anything."""
    try:
        return bool(PATENT_TITLE.search(page.root.findtext(".//title") or ""))
    except PageRefused:
        return True


def without_token(url: str) -> str:
    return (
        url_query_cleaner(url, ["requestToken"], remove=True, unique=False) if "requestToken" in url else url
    )


def printable(name: str) -> str:
    """File names need not be valid UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")
