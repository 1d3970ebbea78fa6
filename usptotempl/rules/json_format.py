"""Rules as JSON and back. Reading checks every value against the type that is declared for it."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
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


def load(
    shape: type[T], data: object, *, kind: str, version: int, upgrade: Callable[[Any], Any] | None = None
) -> T:
    """Read a saved object, which carries its `kind` and `version` beside the members of `shape`.

    `upgrade` translates the members of an earlier version.
    """
    if not isinstance(data, dict) or data.get("kind") != kind or type(data.get("version")) is not int:
        raise UnreadableFile(f'these are not saved rules: they lack "kind": "{kind}" or a version')
    if data["version"] > version:
        raise UnreadableFile(
            f"the rules have format version {data['version']}, and this release reads up to {version}: "
            "upgrade usptotempl"
        )
    members = {name: data[name] for name in data.keys() - {"kind", "version"}}
    if upgrade and data["version"] < version:
        with suppress(LookupError, TypeError, AttributeError):  # the check below names the damage
            members = upgrade(members)
    try:
        return msgspec.convert(members, shape)
    except msgspec.ValidationError as error:
        raise UnreadableFile(f"the rules are damaged: {error}") from None


def in_todays_dialect(rules: dict[str, Any]) -> dict[str, Any]:
    """Translate rules of version 1 or 2, so that they read what they did.

    Unless they say otherwise, they read hidden text too, and on a tree in which a `div` may stay open.
    """

    def field(old: dict[str, Any]) -> dict[str, Any]:
        own = [{"as_seen": False} | rule for rule in old.get("rules", [])]
        return old | {"rules": own, "parts": list(map(field, old.get("parts", [])))}

    def with_fields(old: dict[str, Any]) -> dict[str, Any]:
        return old | {"fields": {name: field(each) for name, each in old["fields"].items()}}

    new = with_fields(rules)
    new["listings"] = {name: with_fields(each) for name, each in rules.get("listings", {}).items()}
    new["leaves_divs_open"] = not new.pop("closes_divs", False)
    return new
