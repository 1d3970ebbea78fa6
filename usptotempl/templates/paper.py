"""The `paper` method: k-medians on the five features, and the nearest centroid wins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from usptotempl.page import Page
from usptotempl.templates.features import DomFeatures, dom_features
from usptotempl.templates.kmedians import KMedians, Matrix, cityblock
from usptotempl.templates.outline import pack, unpack
from usptotempl.templates.profiles import Nearest

Centroid: TypeAlias = list[float]

DEFAULT_K = 5


def five_features(page: Page) -> bytes:
    return pack(dom_features(page))


def find_centroids(signatures: Sequence[bytes], k: int | None) -> list[Centroid]:
    count = min(k or DEFAULT_K, len(set(signatures)))
    return list(KMedians(count).fit(_matrix(signatures)).cluster_centers_.tolist())


class CentroidIndex:
    def __init__(self, centroids: Sequence[Centroid]) -> None:
        self._centroids = np.array(centroids)

    def __call__(self, signatures: Sequence[bytes]) -> Nearest:
        distances = cityblock(_matrix(signatures), self._centroids)
        return distances.argmin(axis=1), distances.min(axis=1)


def _matrix(signatures: Sequence[bytes]) -> Matrix:
    return unpack(b"".join(signatures)).reshape(-1, len(DomFeatures._fields)).astype(np.float64)
