"""The disk and the time that some weekly files need. docs/benchmarks.md has the measurements."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from usptotempl.common.errors import UserError
from usptotempl.common.words import counted
from usptotempl.patents.runs.console import duration

# Each of these is for one byte of a zip.
CACHE_BYTES = 1.05
FEED_BYTES = {"jsonl": 3.6, "csv": 0.25, "parquet": 0.9, "xlsx": 0.1}
READING_SECONDS, FEED_SECONDS = 0.26e-6, 0.11e-6  # the first is shared among the cores
FRONT_PAGES = 0.14  # their zip, against that of the full text


class Forecast(NamedTuple):
    """The sizes are those of zips."""

    weeks: int
    to_fetch: int
    to_read: int
    to_write: int  # into the feeds
    formats: Sequence[str]

    @property
    def without_feeds(self) -> float:
        return self.to_fetch + CACHE_BYTES * self.to_read

    @property
    def disk(self) -> float:
        return self.without_feeds + self.to_write * sum(FEED_BYTES[name] for name in self.formats)

    def in_words(self, processes: int | None) -> str:
        cores = processes or os.cpu_count() or 1
        seconds = READING_SECONDS * self.to_read / cores + FEED_SECONDS * self.to_write * bool(self.formats)
        return (
            f"{counted(self.weeks, 'week')} to do, with {_size(self.to_fetch)} to download. That needs about "
            f"{_size(self.disk)} of disk, and about {duration(seconds)} beside the time to download."
        )

    def check(self, folder: Path, is_front: bool) -> None:
        """Raises UserError, which says what would fit, if this does not."""
        if self.disk <= (free := shutil.disk_usage(folder).free):
            return
        ways = (
            {"No feeds (-s USPTO_RUN_FEEDS=)": self.without_feeds} if self.disk > self.without_feeds else {}
        )
        if not is_front:
            ways["Front pages alone (-a parts=front), with no feeds,"] = FRONT_PAGES * self.without_feeds
        advice = [
            f"{way} would need about {_size(size)}, which {'fits' if size <= free else 'is still too much'}."
            for way, size in ways.items()
        ]
        fault = f"This needs about {_size(self.disk)} of disk, and {folder} has {_size(free)} free."
        others = "Or take fewer weeks, or give USPTO_OUTPUT_DIR a larger disk. Nothing was downloaded."
        raise UserError(" ".join([fault, *advice, others]))


def _size(count: float) -> str:
    """
    >>> [_size(count) for count in (900, 171e6, 1.26e9, 3.2e12)]
    ['0.0 MB', '171.0 MB', '1.3 GB', '3.2 TB']
    """
    unit, name = (1e12, "TB") if count >= 1e12 else (1e9, "GB") if count >= 1e9 else (1e6, "MB")
    return f"{count / unit:,.1f} {name}"
