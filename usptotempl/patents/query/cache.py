"""The folder of Parquet files behind the views: a folder for each table, and in it a file for each date."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from usptotempl.common.files import scratch_folder, writing_to
from usptotempl.common.output import Output
from usptotempl.patents.query.manifest import File, Manifest


class TableCache:
    """A file's name tells what it was made from, so an open connection never meets other rows under it."""

    def __init__(self, folder: Path, read_only: Path | None = None) -> None:
        self._folder = folder
        self._folders = [folder, read_only] if read_only else [folder]
        self.manifest = Manifest.load(read_only or folder)

    def find(self, file: File) -> Path | None:
        """None if it is gone or damaged."""
        return next((folder / file.path for folder in self._folders if file.is_whole_in(folder)), None)

    def draft(self, table: str) -> Path:
        """Where to write the table's next file: outside its folder, where other programs would read it."""
        return self._folder / f".{table}.draft"

    def keep_draft(self, table: str, name: str, version: str) -> File:
        """Put the draft in place of the other versions of that name."""
        (self._folder / table).mkdir(exist_ok=True)
        for old in self._folder.glob(f"{table}/{name}_*.parquet"):
            old.unlink()
        path = f"{table}/{name}_{version[:12]}.parquet"
        self.draft(table).replace(self._folder / path)
        return File.of(self._folder, path)

    def save(self) -> None:
        self.manifest.save(self._folder)

    def sweep(self, tables: Iterable[str]) -> None:
        """Delete the files of these tables that belong to no date."""
        kept = {file.path for date in self.manifest.dates.values() for file in date.files.values()}
        for table in tables:
            for path in self._folder.glob(f"{table}/*.parquet"):
                if f"{table}/{path.name}" not in kept:
                    path.unlink()


@contextmanager
def open_cache(output: Output) -> Iterator[TableCache]:
    """For one process at a time. If the folder is read-only, what its cache lacks goes to a temporary one."""
    folder = (output.cache / "tables").absolute()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    read_only = None
    if not os.access(folder, os.W_OK):
        read_only, folder = folder, scratch_folder()
    with writing_to(folder), FileLock(folder / ".lock"):
        cache = TableCache(folder, read_only)
        yield cache
        cache.save()
