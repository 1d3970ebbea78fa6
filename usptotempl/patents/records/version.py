"""What tells a cache that its contents were made from something else."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

# All the code that decides what record a weekly file's document gives, and what a page gives.
WEEK_CODE = (
    "feeds/parquet.py",
    "page",
    "saved/streams.py",
    "patents/extractors",
    "patents/flaws.py",
    "patents/record.py",
    "patents/records",
    "patents/sources/bulk",
    "patents/tables.py",
)
PAGE_CODE = (*WEEK_CODE, "routing", "rules", "templates", "patents/gaps.py")


@cache
def code_version(*names: str) -> str:
    """A digest of these files and folders of the package, so that no one has to raise a number."""
    places = (files("usptotempl").joinpath(*name.split("/")) for name in names)
    return hashlib.sha256(b"".join(source for place in places for source in _sources(place))).hexdigest()[:12]


def digest(*parts: object) -> str:
    """Of plain JSON data."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


def _sources(place: Traversable) -> Iterator[bytes]:
    if place.name.endswith(".py"):
        yield place.read_bytes()
        return
    for child in sorted(place.iterdir(), key=lambda child: child.name):
        if child.is_dir() or child.name.endswith(".py"):
            yield from _sources(child)
