"""What tells a cache of records that the extractors have changed."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

# All the code that decides what record a document gives.
READING_CODE = (
    "page",
    "rules",
    "saved/streams.py",
    "patents/extractors",
    "patents/sources/bulk",
    "patents/runs/bulk/week_records.py",
    "patents/flaws.py",
    "patents/record.py",
)


@cache
def extractors_version(*more_code: str) -> str:
    """A digest of the code itself, so that no one has to remember to raise a number."""
    digest = hashlib.sha256()
    for name in (*READING_CODE, *more_code):
        for source in _sources(files("usptotempl").joinpath(*name.split("/"))):
            digest.update(source)
    return digest.hexdigest()[:12]


def _sources(place: Traversable) -> Iterator[bytes]:
    if place.is_dir():
        for child in sorted(place.iterdir(), key=lambda child: child.name):
            yield from _sources(child)
    elif place.name.endswith(".py"):
        yield place.read_bytes()
