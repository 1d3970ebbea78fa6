"""Rules as JSON and back. Reading checks every value against the type that is declared for it."""

from __future__ import annotations

import json
from typing import Annotated, Any, Self, TypeAlias, TypeVar

import msgspec

from usptotempl.common.errors import UnreadableFile

T = TypeVar("T")
Position: TypeAlias = Annotated[int, msgspec.Meta(gt=-(2**31), lt=2**31)]
Weight: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=2**53)]


class Saved(msgspec.Struct, frozen=True, order=True, omit_defaults=True, forbid_unknown_fields=True):
    """An immutable part of the rules. It is saved as an object, and members with a default may be absent."""

    def _replace(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)


def encode(value: Saved) -> Any:
    return json.loads(json.dumps(msgspec.to_builtins(value)))  # with lists in place of tuples


def load(shape: type[T], data: object, *, kind: str, version: int) -> T:
    """Read a saved object, which carries its `kind` and `version` beside the members of `shape`."""
    if not isinstance(data, dict) or data.get("kind") != kind or type(data.get("version")) is not int:
        raise UnreadableFile(f'these are not saved rules: they lack "kind": "{kind}" or a version')
    if data["version"] > version:
        raise UnreadableFile(
            f"the rules have format version {data['version']}, and this release reads up to {version}: "
            "upgrade usptotempl"
        )
    try:
        return msgspec.convert({name: data[name] for name in data.keys() - {"kind", "version"}}, shape)
    except msgspec.ValidationError as error:
        raise UnreadableFile(f"the rules are damaged: {error}") from None
