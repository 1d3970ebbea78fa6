"""The paper's experiment, repeated on a run's pages: regression, clusters for each k, and its tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, permutations
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from usptotempl.templates import DomFeatures, KMedians, TemplateModel
from usptotempl.templates.kmedians import Matrix, cityblock

FEATURES = DomFeatures._fields
PAPER_K = 5
FIGURE_KS = (3, 4, 5, 6)
LARGEST_K = 8
FEW_PAGES = 200
QUICK_STARTS = 5
SAMPLE_PAGES = 7
SILHOUETTE_PAGES = 1_000  # it needs the distance between every two of them

Value: TypeAlias = str | float | None


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[Value]]


class Regression(NamedTuple):
    r_squared: float
    slope: float
    intercept: float


class FeatureRow(NamedTuple):
    name: str
    template: str | None
    features: bytes  # unsigned 32-bit counts


class Clusters(NamedTuple):
    numbers: list[int]
    centres: Matrix
    labels: NDArray[np.intp]  # each page's place in `numbers`
    prefix: str = ""  # "t" where the clusters are the saved templates


class PaperResults:
    """Clusters are numbered from 1, smallest pages first.

    A `model` of the paper's own method gives its centroids and their ids to Tables 2 and 3.
    """

    def __init__(self, rows: Sequence[FeatureRow], model: TemplateModel | None = None) -> None:
        self.names = [row.name for row in rows]
        self._templates = [row.template or "unknown" for row in rows]
        counts = np.frombuffer(b"".join(row.features for row in rows), np.uint32)
        self.matrix = counts.astype(np.float64).reshape(-1, len(FEATURES))
        self.distinct = len({row.features for row in rows})
        self.fits = {k: self._fit(k) for k in range(1, min(LARGEST_K, self.distinct) + 1)}
        self.costs = {k: fit.inertia_ for k, fit in self.fits.items()}
        self.silhouettes = self._silhouettes()
        columns = dict(zip(FEATURES, self.matrix.T, strict=True))
        self.lines = {(y, x): regress(columns[y], columns[x]) for y, x in permutations(FEATURES, 2)}

        self.chosen = self._saved(model) or self._clusters(min(PAPER_K, self.distinct))
        self.k = len(self.chosen.numbers)
        shown = [k for k in FIGURE_KS if k in self.fits] or [min(PAPER_K, self.distinct)]
        self.panels = {k: self.chosen if k == self.k else self._clusters(k) for k in shown if k}

    def tables(self) -> dict[str, Table]:
        """By file name. The rows can be read once."""
        clusters = [f"cluster_{number}" for number in self.chosen.numbers]
        panels = [f"cluster_for_k{k}" for k in self.panels]
        return {
            "table1-features": Table(["page", *FEATURES], self._features()),
            "regression": Table(["dependent", "independent", *Regression._fields], self._regression()),
            "figure3-clusters": Table(["page", *FEATURES[:2], "template", *panels], self._figure()),
            "cluster-counts": Table(["k", "total_distance", "silhouette"], self._cluster_counts()),
            "table2-centroids": Table(["cluster", "pages", *FEATURES], self._centroids()),
            "table3-distances": Table(["page", *FEATURES, *clusters, "nearest"], self._distances()),
        }

    def templates_in(self, place: int) -> Counter[str]:
        """The templates of the pages in one of the chosen clusters."""
        return Counter(compress(self._templates, (self.chosen.labels == place).tolist()))

    def _clusters(self, k: int) -> Clusters:
        if not k:
            return Clusters([], self.matrix, np.empty(0, np.intp))
        return Clusters(list(range(1, k + 1)), self.fits[k].cluster_centers_, self.fits[k].labels_)

    def _saved(self, model: TemplateModel | None) -> Clusters | None:
        if not (model and model.method == "paper" and self.names):
            return None
        ids = sorted(model.templates, key=lambda name: (len(name), name))
        places = {name: place for place, name in enumerate(ids) if name[1:].isdecimal()}
        if len(places) < len(ids) or not places.keys() >= set(self._templates):
            return None
        centres = np.array([model.templates[name].centre for name in ids], np.float64)
        labels = np.array([places[name] for name in self._templates], np.intp)
        return Clusters([int(name[1:]) for name in ids], centres, labels, "t")

    def _fit(self, k: int) -> KMedians:
        """Full effort goes to Table 2, and to Figure 3 of a few pages, where starts differ most."""
        is_thorough = k == PAPER_K or (k in FIGURE_KS and len(self.matrix) <= FEW_PAGES)
        return KMedians(k, n_init=None if is_thorough else QUICK_STARTS).fit(self.matrix)

    def _features(self) -> Iterator[list[Value]]:
        for name, row in zip(self.names, self.matrix, strict=True):
            yield [name, *_tidy(row)]

    def _regression(self) -> Iterator[list[Value]]:
        for pair, line in self.lines.items():
            yield [*pair, *(_tidy(line) if line else [None] * len(Regression._fields))]

    def _cluster_counts(self) -> Iterator[list[Value]]:
        for k, cost in self.costs.items():
            yield [k, *_tidy([cost, self.silhouettes.get(k)])]

    def _figure(self) -> Iterator[list[Value]]:
        for page, (name, template) in enumerate(zip(self.names, self._templates, strict=True)):
            numbers = (each.numbers[each.labels[page]] for each in self.panels.values())
            yield [name, *_tidy(self.matrix[page, :2]), template, *numbers]

    def _centroids(self) -> Iterator[list[Value]]:
        numbers, centres, labels, _ = self.chosen
        for place, number in enumerate(numbers):
            yield [number, int((labels == place).sum()), *_tidy(centres[place])]

    def _distances(self) -> Iterator[list[Value]]:
        numbers, centres, labels, _ = self.chosen
        for page in self._sample(SAMPLE_PAGES):
            [distances] = cityblock(self.matrix[[page]], centres)
            yield [self.names[page], *_tidy([*self.matrix[page], *distances]), numbers[labels[page]]]

    def _silhouettes(self) -> dict[int, float]:
        sample = self._sample(SILHOUETTE_PAGES)
        distances = cityblock(self.matrix[sample], self.matrix[sample])
        scores = {k: silhouette(distances, fit.labels_[sample]) for k, fit in self.fits.items()}
        return {k: score for k, score in scores.items() if score is not None}

    def _sample(self, size: int) -> NDArray[np.int64]:
        return np.sort(np.random.default_rng(0).permutation(len(self.matrix))[:size])


def regress(y: Matrix, x: Matrix) -> Regression | None:
    """The least-squares line, or None where either feature never varies."""
    if not len(x) or not np.ptp(x) or not np.ptp(y):
        return None
    dx, dy = x - x.mean(), y - y.mean()
    slope = (dx * dy).sum() / (dx * dx).sum()
    return Regression(slope * (dx * dy).sum() / (dy * dy).sum(), slope, y.mean() - slope * x.mean())


def silhouette(distances: Matrix, labels: NDArray[np.intp]) -> float | None:
    """The mean silhouette (Rousseeuw, 1987), or None for one cluster or a cluster for each page."""
    _, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(labels):
        return None
    pages = np.arange(len(labels))
    totals = np.array([distances[own == cluster].sum(axis=0) for cluster in range(len(sizes))])
    within = totals[own, pages] / np.maximum(sizes[own] - 1, 1)
    totals[own, pages] = np.inf
    between = (totals / sizes[:, None]).min(axis=0)
    return float(np.where(sizes[own] > 1, (between - within) / np.maximum(within, between), 0).mean())


def _tidy(values: Iterable[float | None]) -> list[Value]:
    """Plain Python numbers, whole where they can be."""
    rounded = (None if value is None else round(float(value), 6) for value in values)
    return [int(value) if value is not None and value.is_integer() else value for value in rounded]
