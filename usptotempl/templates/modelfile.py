"""The model as versioned JSON: what a person may want to read comes first, and packed numbers last."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np
from msgspec import Meta, Struct, convert, structs, to_builtins

from usptotempl.common.errors import UnreadableFile
from usptotempl.common.files import replacing
from usptotempl.templates.blocks import Count, Tally
from usptotempl.templates.counted_pages import KEY_BYTES, CountedPages
from usptotempl.templates.methods import method_named
from usptotempl.templates.outline import PRIVATE, pack, unpack
from usptotempl.templates.paper import Centroid
from usptotempl.templates.profiles import Profile
from usptotempl.templates.rivals import Cluster
from usptotempl.templates.template import TaughtKind, Template, public_name

FORMAT = 3

Positive: TypeAlias = Annotated[int, Meta(ge=1, le=2**53)]
Measure: TypeAlias = Annotated[float, Meta(ge=0, le=2**53)]


class _Profile(Struct, omit_defaults=True):
    pages: Count
    tokens: bytes
    counts: bytes
    members: bytes | None = None
    outliers: tuple[bytes, ...] = ()


class _Template(Struct, kw_only=True):
    id: Annotated[str, Meta(pattern=r"^t[1-9][0-9]*\Z")]
    size: Count
    typical: str
    extractor: str | None
    taught: str | None = None
    radius: Measure | None
    blocks: dict[str, Measure]
    centre: _Profile | Annotated[list[Measure], Meta(min_length=5, max_length=5)]
    tally: Tally


class _CountedPages(Struct):
    limit: Positive
    keys: bytes


class _Kind(Struct, omit_defaults=True):
    urls: tuple[str, ...] = ()
    names_files: bool = False
    examples: tuple[Annotated[bytes, Meta(min_length=4)], ...] = ()


class _Header(Struct):
    format: Positive


class _Model(_Header):
    method: str
    k: Positive | None
    rules: dict[str, Any]
    last_id: Count
    templates: list[_Template]
    census: _CountedPages
    kinds: dict[str, str] = {}
    taught_kinds: dict[str, _Kind] = {}


def write(path: Path, model: dict[str, Any]) -> None:
    """Save a model, given as its attributes."""
    counted: CountedPages = model["counted"]
    census = _CountedPages(counted.limit, b"".join(key.to_bytes(KEY_BYTES) for key in sorted(counted.keys)))
    templates = [
        _Template(**vars(each) | {"centre": _packed(each.centre)}) for each in model["templates"].values()
    ]
    saved = _Model(FORMAT, model["method"], model["k"], model["rules"], model["last_id"], templates, census)
    saved.kinds = model["kinds"]
    saved.taught_kinds = {name: _Kind(**each._asdict()) for name, each in model["taught_kinds"].items()}
    text = json.dumps(to_builtins(saved), indent=1, ensure_ascii=False) + "\n"
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")  # file names may hold surrogates


def read(path: Path) -> dict[str, Any]:
    """A saved model's attributes. Everything is checked here, so that a model that loads also works."""
    try:
        data = json.loads(path.read_bytes())
        if (version := convert(data, _Header).format) <= FORMAT:
            return _attributes(convert(data, _Model))
    except (ValueError, RecursionError, re.error) as error:
        raise UnreadableFile(f"{path} is damaged, or not a template model: {error}") from None
    raise UnreadableFile(
        f"{path} is from a newer release: it has format {version}, and this one reads up to {FORMAT}"
    )


def _attributes(saved: _Model) -> dict[str, Any]:
    has_radius, templates = method_named(saved.method).has_radius, {}
    for each in saved.templates:
        if each.id in templates or int(each.id[1:]) > saved.last_id:
            raise ValueError(f"the template id {each.id} is repeated, or is beyond last_id")
        if has_radius != (each.radius is not None) or (each.tally.shown and not each.tally.pages):
            raise ValueError(f"the radius or the tally of {each.id} is impossible")
        rules = saved.rules.get(each.extractor or "")
        # Format 1 names taught rules in `extractor`.
        if saved.format == 1 and isinstance(rules, dict) and rules.get("kind") == "fields":
            each.extractor, each.taught = None, each.extractor
        if saved.format < 3:
            _clean(each)
        members: dict[str, Any] = structs.asdict(each) | {"centre": _unpacked(each, saved.method)}
        templates[each.id] = Template(**members)
    packed = saved.census.keys
    keys = frozenset(int.from_bytes(packed[at : at + KEY_BYTES]) for at in range(0, len(packed), KEY_BYTES))
    plain = {name: getattr(saved, name) for name in ("method", "k", "rules", "last_id", "kinds")}
    kinds = {name: _checked(each) for name, each in saved.taught_kinds.items()}
    counted = CountedPages(keys, saved.census.limit)
    return plain | {"templates": templates, "counted": counted, "taught_kinds": kinds}


def _clean(template: _Template) -> None:
    """Earlier formats kept a whole URL, and could take an address for a label."""
    template.typical = public_name(template.typical)
    for counts in (template.blocks, template.tally.labels, template.tally.shown):
        for text in list(filter(PRIVATE.search, counts)):
            del counts[text]


def _checked(kind: _Kind) -> TaughtKind:
    for pattern in kind.urls:
        re.compile(pattern)
    for example in kind.examples:
        unpack(example)
    return TaughtKind(**structs.asdict(kind))


def _packed(centre: Profile | Centroid) -> _Profile | Centroid:
    if not isinstance(centre, Profile):
        return centre
    members = pack(sorted(centre.members)) if isinstance(centre, Cluster) else None
    return _Profile(
        centre.pages, pack(centre.tokens.tolist()), pack(centre.counts.tolist()), members, centre.outliers
    )


def _unpacked(template: _Template, method: str) -> Profile | Centroid:
    centre = template.centre
    if isinstance(centre, list) and method == "paper":
        return centre
    if isinstance(centre, list) or method == "paper" or (centre.members is None) != (method == "structure"):
        raise ValueError(f"the centre of {template.id} is not one of the method {method}")
    tokens, counts = unpack(centre.tokens), unpack(centre.counts).astype(np.int64)
    if not 0 < len(tokens) == len(counts) or not 0 < counts.min() <= counts.max() <= centre.pages:
        raise ValueError(f"the tokens and counts of {template.id} do not match")
    if not all(len(unpack(outlier)) for outlier in centre.outliers):
        raise ValueError(f"an outlier of {template.id} is empty")
    if centre.members is None:
        return Profile(tokens, counts, centre.pages, outliers=centre.outliers)
    return Cluster(tokens, counts, centre.pages, frozenset(unpack(centre.members).tolist()))
