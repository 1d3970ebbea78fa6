"""A weekly file on disk: a zip or a bare file, with its documents and perhaps the USPTO's list of them."""

from __future__ import annotations

import gzip
import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import IO

from usptotempl.common.errors import UnreadableFile
from usptotempl.patents.extractors.bulk import format_of
from usptotempl.patents.sources.bulk.number_list import NumberList, read_list
from usptotempl.patents.sources.bulk.products import names_front_pages
from usptotempl.patents.sources.bulk.weekly_file import Document, documents

MAX_UNPACKED_BYTES = 20 * 2**30  # of one archive
START = 1 << 16  # a file names its format within this many bytes
LARGEST_LIST = 10 << 20
FRONT_PAGES_SEEN = 20  # in a row, before a file is taken to hold no full text
UNPACKING_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError)
LIST, REPORT = re.compile(r"(?i)lst\.txt$"), re.compile(r"(?i)rpt\.(html?|txt)$")
_DATA_NAME = re.compile(r"(?i)(^|/)(pftaps|pba|i?p[ga]b?)\d{6}[^/]*\.(txt|dat|xml|sgml?)$")
_ARCHIVE_NAME = re.compile(r"(?i)\.(zip|t?gz|tar|bz2|xz|7z)$")
_FULL_TEXT = re.compile(
    rb"<(?:description|claims|SDODE|SDOCL|subdoc-description|subdoc-claims)[\s>]|\n(?:BSUM|DRWD|DETD|CLMS)\s"
)


class DamagedFile(UnreadableFile):
    """The file is cut off, fails its checksum, or holds no document."""


class Container:
    """Every method raises DamagedFile. A zip's checksums are tested as `documents` reaches each end."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def documents(self, front: bool | None = None) -> Iterator[Document]:
        """In the file's order, counted from 1 across all its members.

        Whether they are front pages is found from each member's content, unless `front` says it for all.
        """
        position = 0
        with self._errors():
            for name, stream in self._streams():
                found = documents(stream)
                for document in self._marking_front_pages(found, name) if front is None else found:
                    position += 1
                    yield document._replace(position=position, front=front or document.front)
        if not position:
            raise DamagedFile("it holds no patent document")

    @cached_property
    def digest(self) -> str:
        with self._errors(), self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:32]

    @cached_property
    def members(self) -> list[zipfile.ZipInfo]:
        """The members of a zip that hold documents. One that is named so counts even if its start is lost."""
        if not self._is_zip:
            return []
        with self._errors(), zipfile.ZipFile(self.path) as archive:
            found = []
            for member in archive.infolist():
                with archive.open(member) as stream:
                    if format_of(stream.read(START)) or is_named_as_data(member.filename):
                        found.append(member)
        if sum(member.file_size for member in found) > MAX_UNPACKED_BYTES:
            raise DamagedFile(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB")
        return found

    def packed_members(self) -> list[str]:
        """The archives within a zip, whose documents `documents` does not reach."""
        with self._errors(), zipfile.ZipFile(self.path) as archive:
            return [name for name in archive.namelist() if _ARCHIVE_NAME.search(name)]

    @property
    def unpacked_size(self) -> int:
        return sum(member.file_size for member in self.members) or self.path.stat().st_size

    def number_list(self) -> NumberList | None:
        """The list in a front-page zip. Raises ValueError for one that is not understood."""
        if not self._is_zip:
            return None
        with self._errors(), zipfile.ZipFile(self.path) as archive:
            names = [member.filename for member in archive.infolist() if member.file_size < LARGEST_LIST]
            names = [name for name in names if not name.startswith("__MACOSX/")]
            lists, reports = (
                [archive.read(name) for name in filter(kind.search, names)] for kind in (LIST, REPORT)
            )
        return read_list(lists[0], reports[0] if reports else None) if len(lists) == 1 else None

    def check(self) -> None:
        """Test a zip's checksums without reading its documents."""
        with self._errors(), zipfile.ZipFile(self.path) as archive:
            if name := archive.testzip():
                raise DamagedFile(f"{name} fails its checksum")

    @cached_property
    def _magic(self) -> bytes:
        with self._errors(), self.path.open("rb") as file:
            return file.read(2)

    @property
    def _is_zip(self) -> bool:
        return self._magic == b"PK"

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
        if not self._is_zip:
            with gzip.open(self.path) if self._magic == b"\x1f\x8b" else self.path.open("rb") as stream:
                yield self.path.name, stream  # type: ignore[misc]
            return
        with zipfile.ZipFile(self.path) as archive:
            for member in self.members:
                with archive.open(member) as stream:
                    yield member.filename.rpartition("/")[2], stream

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except UNPACKING_ERRORS as error:
            raise DamagedFile(str(getattr(error, "strerror", None) or error)) from None


def is_named_as_data(name: str) -> bool:
    return bool(_DATA_NAME.search(name) and not (LIST.search(name) or REPORT.search(name)))
