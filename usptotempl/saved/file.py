"""A saved file: where it was found, and what it turned out to be."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile

from w3lib.url import url_query_cleaner

from usptotempl.page import Page


@dataclass(frozen=True, slots=True)
class SavedFile:
    """A page or a dataset; or the reason that the file is neither, and whether that is a failure."""

    name: str
    page: Page | None = None
    reason: str = ""
    failed: bool = False
    is_past_limit: bool = False  # of size or nesting, so that another try will fail too
    dataset: Path | None = None  # a file of many records, which the application reads itself
    is_copy: bool = False  # it only points to a file that was read
    is_resource: bool = False
    named_for: str | None = None  # a record; if another file gives that, this one's failure loses nothing


@dataclass(frozen=True, slots=True)
class FileOrigin:
    """What is known of a file apart from its bytes."""

    name: str
    url: str
    fetched_at: str | None = None
    content_type: str | None = None
    is_resource: bool = False  # of a page that a browser saved: a frame, an image, a script
    depth: int = 0  # archives around it
    path: Path | None = None  # if it is the whole of a file on disk, compressed or not

    def member(self, path: str, is_resource: bool = False) -> FileOrigin:
        path = printable(path).removeprefix("./")
        return FileOrigin(
            f"{self.name}/{path}", f"{self.url}#{quote(path)}", is_resource=is_resource, depth=self.depth
        )

    def served_at(self, url: str, content_type: str | None) -> FileOrigin:
        url = without_token(printable(url))
        return replace(
            self, name=f"{self.name}#{url}", url=url or self.url, content_type=content_type, path=None
        )

    def skipped(self, reason: str) -> SavedFile:
        return SavedFile(self.name, reason=reason)

    def failed(self, reason: str, is_past_limit: bool = False) -> SavedFile:
        return SavedFile(self.name, reason=reason, failed=True, is_past_limit=is_past_limit)


class Recogniser:
    """Tells the walk which files are an application's own. This one knows of none."""

    def dataset(self, origin: FileOrigin, start: bytes, text: str) -> SavedFile | None:
        """The file as a dataset, or its failure, if it is one. `text` is its `start`, decoded."""
        return None

    def dataset_members(self, archive: ZipFile) -> set[str]:
        """The members that make a zip on disk a dataset. The walk goes through the others."""
        return set()

    def document(self, origin: FileOrigin, text: str) -> SavedFile:
        """What becomes of notes, a PDF or a spreadsheet."""
        return origin.skipped("not HTML" if text else "an empty file")


def without_token(url: str) -> str:
    return (
        url_query_cleaner(url, ["requestToken"], remove=True, unique=False) if "requestToken" in url else url
    )


def printable(name: str) -> str:
    """File names need not be valid UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")
