"""Where things go in a chart. `charts.html` draws them as SVG."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from usptotempl.report.paper_results import FEATURES, PaperResults
from usptotempl.templates.kmedians import Matrix

# The plotting area, in the units of the SVG's viewBox.
LEFT, RIGHT, TOP, BOTTOM = 62, 424, 12, 218
SPOT = 2  # pages within this many units share a dot, which bounds the drawing whatever their number
LOG_ABOVE = 12  # largest over smallest; past this a few long pages would squash the rest into a corner


class Axis:
    """Maps values from `low` to `high` to places from `start` to `end`, and has round ticks."""

    def __init__(self, low: float, high: float, start: int, end: int, least_step: float = 1) -> None:
        self.is_log = low > 0 and high / low > LOG_ABOVE
        if self.is_log:
            self._values = (low / 1.2, high * 1.2)
            self.ticks = _log_ticks(*self._values)
        else:
            self.ticks = _even_ticks(low, high, least_step)
            self._values = (self.ticks[0], self.ticks[-1])
        self._places = (start, end)

    def place(self, values: ArrayLike) -> Matrix:
        scale = np.log if self.is_log else np.asarray
        return np.round(np.interp(scale(values), scale(self._values), self._places), 1)


class DrawnCluster(NamedTuple):
    name: str
    pages: int
    dots: list[list[int]]
    centre: list[float]


class Scatter(NamedTuple):
    x: Axis
    y: Axis
    clusters: list[DrawnCluster]


class Curve(NamedTuple):
    x: Axis
    y: Axis
    values: Mapping[int, float]


def scatters(results: PaperResults) -> dict[int, Scatter]:
    """Figure 3, by k: internal nodes against nodes. Under three distinct pages give one panel."""
    across, up = FEATURES.index("nodes"), FEATURES.index("internal_nodes")
    matrix = results.matrix
    x = Axis(matrix[:, across].min(), matrix[:, across].max(), LEFT, RIGHT)
    y = Axis(matrix[:, up].min(), matrix[:, up].max(), BOTTOM, TOP)

    def place(rows: Matrix) -> Matrix:
        return np.column_stack([x.place(rows[:, across]), y.place(rows[:, up])])

    spots = (place(matrix) / SPOT).round().astype(int) * SPOT
    panels = {}
    for k, (numbers, centres, labels, prefix) in results.panels.items():
        members = (spots[labels == cluster] for cluster in range(k))
        clusters = [
            DrawnCluster(f"{prefix}{number}", len(own), np.unique(own, axis=0).tolist(), centre.tolist())
            for number, own, centre in zip(numbers, members, place(centres), strict=True)
        ]
        panels[k] = Scatter(x, y, clusters)
    return panels


def curve(values: Mapping[int, float], least_step: float) -> Curve:
    """A value against k, on an axis that includes zero."""
    x = Axis(1, max(values), LEFT, RIGHT)
    x.ticks = list(range(1, max(values) + 1))
    return Curve(x, Axis(min(0, *values.values()), max(values.values()), BOTTOM, TOP, least_step), values)


def _even_ticks(low: float, high: float, least_step: float) -> list[float]:
    """
    >>> _even_ticks(157, 674, 1), _even_ticks(9, 9, 1)
    ([0, 200, 400, 600, 800], [8, 9, 10])
    """
    if low == high:
        low, high = max(0, low - least_step), high + least_step
    rough = max((high - low) / 5, least_step)
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
    return [round(step * n, 6) for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _log_ticks(low: float, high: float) -> list[float]:
    """
    >>> _log_ticks(157, 4000)
    [200, 500, 1000, 2000]
    """
    multiples = (1, 2, 5) if high / low < 100 else (1, 3) if high / low < 1000 else (1,)
    powers = range(max(0, math.floor(math.log10(low))), math.ceil(math.log10(high)) + 1)
    return [tick for power in powers for times in multiples if low <= (tick := times * 10**power) <= high]
