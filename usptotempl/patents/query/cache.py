"""The Parquet files behind the views: for each date, a set with a file for each table."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from usptotempl.common.files import writing_to
from usptotempl.patents.query.manifest import Manifest
from usptotempl.patents.records.rows import TABLES
from usptotempl.patents.records.table_sets import File
from usptotempl.patents.records.weeks import WeekRecords

BY_TABLE, ORGANIZATIONS = "tables", "organizations"


class TableCache:
    """If the output folder is read-only, its cache is used, and what that lacks goes to a temporary one."""

    def __init__(self, weeks: WeekRecords) -> None:
        self.sets, own = weeks.sets, weeks.cache.output.cache.absolute()
        self._places = list(dict.fromkeys([self.sets.cache.absolute(), own]))
        self._found: dict[str, str] = {}
        self.manifest = Manifest.load(own / BY_TABLE)

    def find(self, file: File) -> str | None:
        """Its path. None if it is gone or damaged."""
        if file.path not in self._found:
            if not (place := next(filter(file.is_whole_in, self._places), None)):
                return None
            self._found[file.path] = f"{place}/{file.path}"
        return self._found[file.path]

    def files(self) -> Iterator[tuple[str, str, File]]:
        """Each with its table and its date."""
        for day, tables in self.manifest.dates.items():
            yield from ((table, day, file) for table, file in tables.files.items())
        if self.manifest.organizations:
            yield ORGANIZATIONS, "all", self.manifest.organizations

    def save(self) -> None:
        self.manifest.save(self.sets.cache / BY_TABLE)

    def link_by_table(self) -> None:
        """Give other programs a folder for each table. Hard links take no space."""
        wanted: dict[str, dict[str, File]] = {table: {} for table in (*TABLES, ORGANIZATIONS)}
        for table, day, file in self.files():
            wanted[table][f"{day}_{file.checksum:08x}{file.modified:x}.parquet"] = file
        for table, files in wanted.items() if len(self._places) == 1 else ():
            (folder := self.sets.cache / BY_TABLE / table).mkdir(exist_ok=True)
            there = set(os.listdir(folder))  # noqa: PTH208
            for name in there - files.keys():
                if name.endswith(".parquet"):
                    (folder / name).unlink()
            for name in files.keys() - there:
                _link(self.sets.cache / files[name].path, folder / name)


@contextmanager
def open_cache(weeks: WeekRecords) -> Iterator[TableCache]:
    """For one process at a time."""
    folder = weeks.sets.cache / BY_TABLE
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            cache = TableCache(weeks)
            yield cache
            cache.save()
            cache.link_by_table()


def _link(file: Path, link: Path) -> None:
    try:
        link.hardlink_to(file)
    except OSError:  # the disk has no such links
        Path(shutil.copy(file, link.parent.parent / ".draft")).replace(link)
