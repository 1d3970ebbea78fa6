"""What the Parquet cache holds, and what each file was made from. No file is read on any other word."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

import msgspec

from usptotempl.common.files import replacing
from usptotempl.patents.gaps import Gap
from usptotempl.patents.records.table_sets import File

FORMAT = 3
MANIFEST_FILE = "manifest.json"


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
