"""A field's value, whatever its type: whether there is one, and its texts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from usptotempl.page.words import squeeze
from usptotempl.rules.value_types import is_filled


def is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def texts_of(value: Any) -> Iterator[str]:
    """Each text or number in a value."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_of(each)
    elif is_filled(value) and value is not True:
        yield str(value)


def squeezed(value: Any) -> tuple[str, ...]:
    return tuple(map(squeeze, texts_of(value)))


def flattened(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each field's value. A field of records is followed by theirs, as "books.title", from any record."""
    for name, value in values.items():
        yield name, value
        if is_records(value):
            for key in value[0]:
                yield f"{name}.{key}", next(filter(is_filled, (record.get(key) for record in value)), None)
