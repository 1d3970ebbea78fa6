"""A weekly file on disk: a zip or a bare file, with its documents and perhaps the USPTO's list of them."""

from __future__ import annotations

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import IO

from usptotempl.common.errors import UnreadableFile
from usptotempl.patents.extractors.bulk import format_of
from usptotempl.patents.file_names import names_front_pages
from usptotempl.patents.sources.bulk.number_list import NumberList, read_list
from usptotempl.patents.sources.bulk.weekly_file import Document, documents
from usptotempl.saved.streams import (
    ERRORS,
    MAX_UNPACKED_BYTES,
    START,
    TOO_LARGE,
    Stream,
    Unreadable,
    decompressed,
    without_bom,
)

LARGEST_LIST = 10 << 20
FRONT_PAGES_SEEN = 20  # in a row, before a file is taken to hold no full text
LIST, REPORT = re.compile(r"(?i)lst\.txt$"), re.compile(r"(?i)rpt\.(html?|txt)$")
_DATA_NAME = re.compile(r"(?i)(^|/)(pftaps|pba|i?p[ga]b?)\d{6}[^/]*\.(txt|dat|xml|sgml?)$")
_ARCHIVE_NAME = re.compile(r"(?i)\.(zip|t?gz|tar|bz2|xz|7z)$")
_FULL_TEXT = re.compile(
    rb"<(?:description|claims|SDODE|SDOCL|subdoc-description|subdoc-claims)[\s>]|\n(?:BSUM|DRWD|DETD|CLMS)\s"
)


class DamagedFile(UnreadableFile):
    """The file is cut off, fails its checksum, or holds no document."""


class FilePastLimit(DamagedFile):
    """It unpacks to too much, so another try will fail too."""


class Container:
    """Every method raises DamagedFile. A zip's checksums are tested as `documents` reaches each end."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def documents(self, front: bool | None = None) -> Iterator[Document]:
        """In the file's order, counted from 1 across all its members.

        Whether they are front pages is found from each member's content, unless `front` says it for all.
        """
        position = 0
        with _errors():
            for name, stream in self._streams():
                found = documents(stream, has_checksum=self.is_zip)
                for document in self._marking_front_pages(found, name) if front is None else found:
                    position += 1
                    yield document._replace(position=position, front=front or document.front)
        if not position:
            raise DamagedFile("it holds no patent document")

    @cached_property
    def digest(self) -> str:
        with _errors(), self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]

    @cached_property
    def members(self) -> list[zipfile.ZipInfo]:
        if not self.is_zip:
            return []
        with self._zip() as archive:
            return weekly_members(archive)

    def packed_members(self) -> list[str]:
        """The archives within a zip, whose documents `documents` does not reach."""
        with self._zip() as archive:
            return [name for name in archive.namelist() if _ARCHIVE_NAME.search(name)]

    @property
    def unpacked_size(self) -> int:
        return sum(member.file_size for member in self.members) or self.path.stat().st_size

    def number_list(self) -> NumberList | None:
        """The list in a front-page zip. Raises ValueError for one that is not understood."""
        if not self.is_zip:
            return None
        with self._zip() as archive:
            names = [member.filename for member in archive.infolist() if member.file_size < LARGEST_LIST]
            names = [name for name in names if not name.startswith("__MACOSX/")]
            lists, reports = (
                [archive.read(name) for name in filter(kind.search, names)] for kind in (LIST, REPORT)
            )
        return read_list(lists[0], reports[0] if reports else None) if len(lists) == 1 else None

    def check(self) -> None:
        """Test a zip's checksums without reading its documents."""
        with self._zip() as archive:
            if name := archive.testzip():
                raise DamagedFile(f"{name} fails its checksum")

    @cached_property
    def is_zip(self) -> bool:
        with _errors(), self.path.open("rb") as file:
            return file.read(2) == b"PK"

    @contextmanager
    def _zip(self) -> Iterator[zipfile.ZipFile]:
        with _errors(), zipfile.ZipFile(self.path) as archive:
            yield archive

    def _marking_front_pages(self, found: Iterator[Document], name: str) -> Iterator[Document]:
        """Several documents without any full text are front pages. Of a lone one, only the name can tell."""
        first = []
        for document in islice(found, FRONT_PAGES_SEEN):
            first.append(document)
            if _FULL_TEXT.search(document.body):
                yield from chain(first, found)
                return
        is_front = len(first) > 1 or names_front_pages(self.path.name) or names_front_pages(name)
        for document in chain(first, found):
            is_front = is_front and not _FULL_TEXT.search(document.body)  # files can be joined end to end
            yield document._replace(front=is_front)

    def _streams(self) -> Iterator[tuple[str, IO[bytes]]]:
        if self.is_zip:
            with self._zip() as archive:
                for member in self.members:
                    with archive.open(member) as stream:
                        yield member.filename.rpartition("/")[2], stream
            return
        with self.path.open("rb") as file:
            layer = Stream(file)
            while content := decompressed(layer):
                layer = Stream(content)
            yield self.path.name, io.BufferedReader(layer)


def weekly_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The members that hold documents. One that is named so counts even if its start is lost."""
    found = []
    for member in archive.infolist():
        with _errors(), archive.open(member) as stream:
            if starts_as_data(stream.read(START)) or is_named_as_data(member.filename):
                found.append(member)
    if sum(member.file_size for member in found) > MAX_UNPACKED_BYTES:
        raise FilePastLimit(f"it {TOO_LARGE}")
    return found


def starts_as_data(start: bytes) -> bool:
    return bool(format_of(without_bom(start)))


def is_named_as_data(name: str) -> bool:
    return bool(_DATA_NAME.search(name)) and not is_list_or_report(name)


def is_list_or_report(name: str) -> bool:
    return bool(LIST.search(name) or REPORT.search(name))


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except (*ERRORS, Unreadable) as error:
        raise DamagedFile(str(getattr(error, "strerror", None) or error)) from None
