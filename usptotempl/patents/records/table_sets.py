"""The cache's Parquet files. A set of them is a folder, whose name tells what they were made from.

So a file never has other rows than it had, and an open connection can go on reading it.
"""

from __future__ import annotations

import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock, Timeout

from usptotempl.common.files import writing_to

SETS, LEASES, LOCK = "parquet", ".open", ".lock"


class File(msgspec.Struct):
    path: str  # under the cache's folder
    size: int
    modified: int
    checksum: int

    @property
    def set_name(self) -> str:
        return self.path.split("/")[1]

    def is_whole_in(self, folder: Path) -> bool:
        """Its bytes are read only if it has been touched or copied, and then its new time is noted."""
        with suppress(OSError):
            status = os.stat(f"{folder}/{self.path}")  # noqa: PTH116  # there are thousands
            if status.st_size == self.size and (
                status.st_mtime_ns == self.modified or _checksum(folder / self.path) == self.checksum
            ):
                self.modified = status.st_mtime_ns
                return True
        return False


class TableSets:
    def __init__(self, cache: Path) -> None:
        self.cache, self._folder = cache, cache / SETS

    @contextmanager
    def writing(self, name: str, tables: Iterable[str], files: dict[str, File]) -> Iterator[dict[str, Path]]:
        """Gives a draft for each table. If the block succeeds they are put in place, and into `files`."""
        folder = self._folder / name
        drafts = {table: folder / f".{table}.draft" for table in tables}
        with writing_to(folder):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / LOCK):
                try:
                    yield drafts
                    for table, draft in drafts.items():
                        status = (path := draft.replace(folder / f"{table}.parquet")).stat()
                        place = f"{SETS}/{name}/{path.name}"
                        files[table] = File(place, status.st_size, status.st_mtime_ns, _checksum(path))
                finally:
                    for draft in drafts.values():
                        draft.unlink(missing_ok=True)

    def lease(self, names: Iterable[str]) -> BaseFileLock:
        """These sets are not swept away while the lock lives."""
        self._leased()  # which clears away those of ended processes
        (self._folder / LEASES).mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._folder / LEASES / f"{uuid.uuid4().hex}{LOCK}", thread_local=False)
        lock.acquire()
        Path(lock.lock_file).with_suffix(".txt").write_text(" ".join(names))
        return lock

    def sweep(self, is_outdated: Callable[[Path], bool]) -> None:
        """Delete these sets, but for any that is being read or written."""
        leased = self._leased()
        for folder in self._folder.glob("[!.]*"):
            with suppress(Timeout, OSError):
                if folder.name not in leased and is_outdated(folder):
                    with FileLock(folder / LOCK, timeout=0):
                        shutil.rmtree(folder, ignore_errors=True)

    def _leased(self) -> set[str]:
        names = set()
        for lease in self._folder.glob(f"{LEASES}/*.txt"):
            with suppress(OSError):
                try:
                    with FileLock(lease.with_suffix(LOCK), timeout=0):
                        lease.unlink()
                    lease.with_suffix(LOCK).unlink(missing_ok=True)
                except Timeout:
                    names.update(lease.read_text().split())
        return names


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
