"""One entry for everything that a run must account for."""

from __future__ import annotations

import json
import os
import tempfile
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from usptotempl.files import writing_to
from usptotempl.record import KEYS, Patent
from usptotempl.sources.source import Hit
from usptotempl.store.compression import zstd
from usptotempl.templates import Row


class Status(Enum):
    WANTED = auto()  # its page is still to be fetched or read
    HELD = auto()  # its page is here, but no extractor reads it in full
    WAITING = auto()  # it has a record, which a later page may call into question
    ABSENT = auto()  # the service says that it has no page
    NO_PAGE = auto()  # its page did not come, or could not be read
    EXTRACTED = auto()
    DUPLICATE = auto()
    SKIPPED = auto()
    FAILED = auto()


@dataclass(slots=True, eq=False)
class Entry:
    name: str  # the patent's number, or the saved file's name
    hit: Hit | None = None
    status: Status = Status.WANTED
    reason: str = ""
    number: str | None = None  # of its record
    attempts: int = 0
    fetched: bool = False  # in this run, as opposed to reused
    page_id: int | None = None
    accepted_before: bool = False
    row: Row | None = None
    extractor: str | None = None
    misrouted: bool = False
    record: Spooled | None = None

    def settle(self, status: Status, reason: str = "") -> None:
        self.status, self.reason = status, reason


Spooled = tuple[int, int]  # offset and length


class Spool:
    """Records wait on disk until the run's folder is written. The file vanishes with the process."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        with writing_to(folder):
            self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115

    def put(self, data: Any) -> Spooled:
        packed = zstd.compress(json.dumps(data).encode(), 1)
        with writing_to(self._folder):
            offset = self._file.seek(0, os.SEEK_END)
            rest = memoryview(packed)
            while rest:  # a write to a nearly full disk is short; the next one raises
                rest = rest[self._file.write(rest) :]
        return offset, len(packed)

    def get(self, place: Spooled) -> Any:
        self._file.seek(place[0])
        return json.loads(zstd.decompress(self._file.read(place[1])))

    def put_patent(self, patent: Patent) -> Spooled:
        return self.put({key: getattr(patent, key) for key in KEYS})

    def get_patent(self, place: Spooled) -> Patent:
        return Patent(**self.get(place))

    def close(self) -> None:
        self._file.close()
