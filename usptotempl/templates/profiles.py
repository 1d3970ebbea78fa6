"""A template's centre as token counts, and the distance from a page to such centres."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from usptotempl.templates.outline import Tokens, is_word, unpack

Matrix: TypeAlias = NDArray[np.float64]
Nearest: TypeAlias = tuple[NDArray[np.intp], NDArray[np.float64]]  # which centre, and how far

# A token on a share p of the pages is required with weight p**4 and foreign with weight (1-p)**4: the
# chances that four pages all have it, or all lack it. So optional parts cost next to nothing either way.
SHARE_POWER = 4
_CHUNK = 128
_MAX_TOKENS = 5_000


@dataclass(frozen=True, eq=False)
class Profile:
    """How many of `pages` pages hold each of the sorted `tokens`.

    `outliers` are the layouts of own pages that lie nearer to another profile. Each is a further centre.
    """

    tokens: Tokens
    counts: NDArray[np.int64]
    pages: int
    outliers: tuple[bytes, ...] = field(default=(), kw_only=True)

    @classmethod
    def of(cls, signature: bytes, pages: int = 1) -> Profile:
        tokens = unpack(signature)
        return cls(tokens, np.full(len(tokens), pages), pages)

    @classmethod
    def merged(cls, profiles: Sequence[Profile]) -> Profile:
        """Their sum, less the tokens that are too rare to bear on any distance."""
        tokens, places = np.unique(np.concatenate([each.tokens for each in profiles]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([each.counts for each in profiles])).astype(np.int64)
        pages = sum(each.pages for each in profiles)
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MAX_TOKENS])
        kept = commonest[100 * counts[commonest] >= pages]
        outliers = tuple(outlier for each in profiles for outlier in each.outliers)
        return cls(tokens[kept], counts[kept], pages, outliers=outliers)


class Difference(NamedTuple):
    """How one page differs from the profile nearest to it."""

    nearest: int
    distance: float
    two_way: float  # the geometric mean of the missing and the foreign tokens
    novelty: float  # the same, but only tokens that the profile has never had count as foreign


class ProfileIndex:
    """Finds the nearest profile through an inverted index, so that unrelated profiles cost nothing.

    The distance is Jaccard's, (missing + foreign) / (missing + foreign + shared), over layout tokens.
    """

    def __init__(self, profiles: Sequence[Profile]) -> None:
        outliers = [(home, outlier) for home, each in enumerate(profiles) for outlier in each.outliers]
        self._home = np.array([*range(len(profiles)), *(home for home, _ in outliers)])
        profiles = [*profiles, *(Profile.of(outlier) for _, outlier in outliers)]
        tokens = np.concatenate([each.tokens for each in profiles])
        order = np.argsort(tokens, kind="stable")
        order = order[~is_word(tokens[order])]
        shares = np.concatenate([each.counts / each.pages for each in profiles])[order]
        self._tokens = tokens[order]
        self._owners = np.repeat(np.arange(len(profiles)), [len(each.tokens) for each in profiles])[order]
        self._shares = shares
        # A token that a page has is then neither missing nor wholly foreign.
        self._needed, self._familiar = shares**SHARE_POWER, 1 - (1 - shares) ** SHARE_POWER
        self._required = np.bincount(self._owners, self._needed, len(profiles))

    def __call__(self, signatures: Sequence[bytes]) -> Nearest:
        nearest, distance = np.zeros(len(signatures), np.intp), np.zeros(len(signatures))
        for start in range(0, len(signatures), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            distances = self._distances(signatures[chunk])
            nearest[chunk], distance[chunk] = distances.argmin(axis=1), distances.min(axis=1)
        return self._home[nearest], distance

    def differences(self, signatures: Sequence[bytes]) -> tuple[NDArray[np.intp], Matrix, Matrix]:
        """Each page's nearest profile, its distance, and the geometric mean of missing and foreign tokens."""
        missing, foreign, shared = self._parts(signatures)
        distances = _jaccard(missing, foreign, shared)
        nearest = distances.argmin(axis=1)
        cells = np.arange(len(signatures)), nearest
        return self._home[nearest], distances[cells], np.sqrt(np.abs(missing[cells] * foreign[cells]))

    def difference(self, layout: bytes) -> Difference:
        missing, foreign, shared = (each[0] for each in self._parts([layout]))
        distances = _jaccard(missing, foreign, shared)
        at = distances.argmin()
        unseen = np.isin(unpack(layout), self._tokens[self._owners == at], invert=True).sum()
        means = np.sqrt(np.abs(missing[at] * np.array([foreign[at], unseen])))
        return Difference(self._home[at].item(), distances[at].item(), *means.tolist())

    def _distances(self, signatures: Sequence[bytes]) -> Matrix:
        return _jaccard(*self._parts(signatures))

    def _parts(self, signatures: Sequence[bytes]) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The missing, foreign and shared tokens, each by page and centre."""
        height, width = len(signatures), len(self._required)
        tokens = unpack(b"".join(signatures))
        pages = np.arange(height).repeat([len(signature) // 4 for signature in signatures])
        parts = ~is_word(tokens)
        tokens, pages = tokens[parts], pages[parts]
        first = self._tokens.searchsorted(tokens)
        hits = self._tokens.searchsorted(tokens, side="right") - first
        entries = (first + hits - hits.cumsum()).repeat(hits)
        entries += np.arange(len(entries))
        cells = pages.repeat(hits) * width + self._owners[entries]
        shared, needed, familiar = (
            np.bincount(cells, weights[entries], height * width).reshape(height, width)
            for weights in (self._shares, self._needed, self._familiar)
        )
        sizes = np.bincount(pages, minlength=height)
        return self._required - needed, sizes[:, None] - familiar, shared


@lru_cache(maxsize=1024)
def difference_to(index: ProfileIndex, layout: bytes) -> Difference:
    """Most of a site's pages repeat the layout of an earlier one."""
    return index.difference(layout)


def _jaccard(missing: Matrix, foreign: Matrix, shared: Matrix) -> Matrix:
    apart = np.maximum(missing + foreign, 0)
    return (apart / (apart + shared)).round(6)
