"""Records wait on disk until the run's folder is written, which keeps memory flat."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

import msgspec

from usptotempl.common.compression import zstd
from usptotempl.common.files import writing_to

Place = tuple[int, int]  # offset and length


class Spool:
    """A file in `folder`, or among the system's temporary files, that vanishes with the process."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or Path(tempfile.gettempdir())
        with writing_to(self._folder):
            self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115

    def put(self, record: object) -> Place:
        packed = zstd.compress(msgspec.json.encode(record), 1)
        with writing_to(self._folder):
            offset = self._file.seek(0, os.SEEK_END)
            rest = memoryview(packed)
            while rest:  # a write to a nearly full disk is short; the next one raises
                rest = rest[self._file.write(rest) :]
        return offset, len(packed)

    def get(self, place: Place) -> Any:
        """The record as a dict."""
        self._file.seek(place[0])
        return msgspec.json.decode(zstd.decompress(self._file.read(place[1])))

    def close(self) -> None:
        self._file.close()
