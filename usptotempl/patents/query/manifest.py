"""What the Parquet cache holds, and what each file was made from. No file is read on any other word."""

from __future__ import annotations

import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from usptotempl.common.files import replacing
from usptotempl.patents.gaps import Gap

FORMAT = 2
MANIFEST_FILE = "manifest.json"


class File(msgspec.Struct):
    path: str  # under the cache's folder
    size: int
    modified: int
    checksum: int

    @classmethod
    def of(cls, folder: Path, path: str) -> File:
        status = (folder / path).stat()
        return cls(path, status.st_size, status.st_mtime_ns, _checksum(folder / path))

    def is_whole_in(self, folder: Path) -> bool:
        """Its bytes are read only if it has been touched or copied, and then its new time is noted."""
        with suppress(OSError):
            status = (folder / self.path).stat()
            if status.st_size == self.size and (
                status.st_mtime_ns == self.modified or _checksum(folder / self.path) == self.checksum
            ):
                self.modified = status.st_mtime_ns
                return True
        return False


class DateTables(msgspec.Struct, kw_only=True):
    """The patents of one date."""

    state: str | None  # a digest of their bytes and of the code that read them; None to read them again
    routes: str  # a digest of where the model sent their pages
    model: str  # the model for which `routes` was last found to hold
    files: dict[str, File]  # by table
    patents: int
    partial: int
    front_pages: int  # records without claims or description, as `parts=front` gives them
    unread: list[Gap]


class Gaps(msgspec.Struct):
    """What the collection lacks, in words."""

    faults: list[str] = []  # what was asked for and is not there
    dates: dict[str, str] = {}  # why each incomplete date is so


class Manifest(msgspec.Struct):
    format: int = FORMAT
    stamp: str | None = None  # of the store, the model and the code, once every date agrees with them
    dates: dict[str, DateTables] = {}
    gaps: Gaps = msgspec.field(default_factory=Gaps)
    organizations: File | None = None

    @classmethod
    def load(cls, folder: Path) -> Manifest:
        """An empty one, if there is none that this release can read."""
        with suppress(OSError, ValueError):
            manifest = msgspec.json.decode((folder / MANIFEST_FILE).read_bytes(), type=cls)
            if manifest.format == FORMAT:
                return manifest
        return cls()

    def save(self, folder: Path) -> None:
        path, text = folder / MANIFEST_FILE, msgspec.json.encode(self)
        if not path.exists() or path.read_bytes() != text:
            with replacing(path) as draft:
                draft.write_bytes(text)


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
