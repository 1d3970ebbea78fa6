"""The USPTO's list of a week's numbers, from the front-page zip that holds it."""

from __future__ import annotations

from pathlib import Path

import msgspec

from usptotempl.common.files import stamp_of
from usptotempl.patents.records.cache import CacheKey, RecordCache, compressed
from usptotempl.patents.records.version import WEEK_CODE, code_version, digest
from usptotempl.patents.sources.bulk.container import Container
from usptotempl.patents.sources.bulk.number_list import NumberList


def list_in(path: Path, day: str, cache: RecordCache) -> NumberList | None:
    """Raises DamagedFile, and ValueError for a list that is not understood or not of that day."""
    key = CacheKey(f"list {path.parent.name}/{path.name}", digest(code_version(*WEEK_CODE), stamp_of(path)))
    listed: NumberList | None
    if known := cache.get(key):
        listed = msgspec.msgpack.decode(known, type=NumberList | None)
    else:
        (container := Container(path)).check()
        listed = container.number_list()
        cache.put([(key, compressed(msgspec.msgpack.encode(listed)))])
    if listed and listed.date not in (None, day):
        raise ValueError(f"it is the list of {listed.date}")
    return listed
