"""The methods by name, and the row that each needs of a page."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from hashlib import sha256
from numbers import Integral
from typing import Any, NamedTuple

from usptotempl.common.errors import BadArgument
from usptotempl.page import Page
from usptotempl.templates import paper, rivals, structure
from usptotempl.templates.counted_pages import KEY_BYTES
from usptotempl.templates.features import DomFeatures, dom_features
from usptotempl.templates.outline import Label, outline
from usptotempl.templates.profiles import Nearest, Profile, ProfileIndex


class Method(NamedTuple):
    """A page becomes a signature, signatures become centres, and a finder gives the nearest centre."""

    signature: Callable[[Page], bytes]
    centres: Callable[[Sequence[bytes], int | None], Sequence[Profile | paper.Centroid]]
    finder: Callable[[Sequence[Any]], Callable[[Sequence[bytes]], Nearest]] = ProfileIndex
    has_radius: bool = False
    default_k: int | None = None
    max_pages: int | None = None


_rival = partial(Method, rivals.paths, finder=rivals.ClusterIndex)
_METHODS = {
    "structure": Method(
        lambda page: page.derive(outline).signature(), structure.find_layouts, has_radius=True
    ),
    "paper": Method(
        paper.five_features, paper.find_centroids, paper.CentroidIndex, default_k=paper.DEFAULT_K
    ),
    "text-mdl": _rival(rivals.text_mdl, max_pages=1_000),
    "minhash-jaccard": _rival(partial(rivals.minhash, coefficient=rivals.jaccard), max_pages=5_000),
    "minhash-dice": _rival(partial(rivals.minhash, coefficient=rivals.dice), max_pages=5_000),
}
METHODS = tuple(_METHODS)


class Row(NamedTuple):
    """All that a method needs to know of a page, so that its tree can be dropped."""

    key: int  # a digest of the bytes
    name: str  # for display only
    features: DomFeatures
    signature: bytes
    labels: tuple[Label, ...]


def row_of(page: Page, method: str) -> Row:
    """Read a page for the method of this name."""
    signature = page.derive(method_named(method).signature)
    key = int.from_bytes(sha256(page.body).digest()[:KEY_BYTES])
    return Row(key, page.url or "", dom_features(page), signature, page.derive(outline).labels)


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise BadArgument(f"there is no method called {name!r}; choose from {', '.join(METHODS)}")
    return _METHODS[name]


def check_k(k: object) -> None:
    if k is not None and (isinstance(k, bool) or not isinstance(k, Integral) or k < 1):
        raise BadArgument(f"the number of templates must be a whole number of at least 1, not {k!r}")


def check_size(method: str, pages: int) -> None:
    limit = method_named(method).max_pages
    if limit is not None and pages > limit:
        raise BadArgument(
            f"{method} compares every pair of pages, so it takes at most {limit:,} of them; "
            "use structure or paper for more"
        )
