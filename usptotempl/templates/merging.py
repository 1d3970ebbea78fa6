"""Merge groups of pages, closest first, for as long as a pair shows no sign of being two templates.

An optional block makes a difference in one direction: some pages have it and the others have nothing in
its place. Two templates differ in both: each always has parts that the other never has. That test, and
no score over the whole clustering, is what settles the number of templates.

Only a page's own content can make such a difference. Its frame, its wording and the classes of `body` can
confirm one. It is weighed against what the two have in common, and the frame counts towards that only up
to a limit, so that larger menus do not make two kinds of page more alike.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from usptotempl.templates.columns import Array, Columns, columns_of
from usptotempl.templates.profiles import SHARE_POWER, Profile

Mask: TypeAlias = NDArray[np.bool_]
Some: TypeAlias = slice | list[int]  # clusters, by number

_ALL = slice(None)

# Two groups are two templates when their own parts reach this share of what they have in common.
SEPARATION = 0.042
# So are groups that lie this far apart in any direction, as an error page does from a full one.
FAR = 0.55
_PSEUDO_PAGES = 0.3  # added to a group's size, so that "always" and "never" weigh less in a small one
_SMALL_LAYOUT = 20  # tokens added to the common part, so that one swapped element never splits a tiny layout
_USUAL = 0.8  # the share of pages above which a token is usual in them
# The most tokens of the frame that count as common, between pages without noise. Unless the markup calls
# them frame or two templates share them, they may be the body of a single one, and so more of them count.
_FRAME_LIMIT, _UNPROVEN_LIMIT = 30, 180
_MOST = 0.5  # the share of the templates that a proven frame is in
_NOISE = 8  # what each token of noise adds to that limit
_SPREAD = 1.5  # what each token that varies within a group adds to the common part
_FRINGE = 0.5  # how much more it takes to part a few pages from very many, which have oddities by chance
_CLEAR = 2  # evidence this many times above or below the threshold settles the question; more adds nothing
_WORD = 2  # what a word of the title, or a label, adds to a group's own parts
_HINT = 3  # the most that all of them add, and the most that the frame does
_BODY_CLASSES = 16  # what it adds if each group's `body` has only classes that the other's never has
_CONFIRMABLE = 3  # own parts of content, on both sides together, from which these three count in full


def merge(groups: Sequence[Profile], settled: int = 0, separation: float | None = None) -> list[list[int]]:
    """Which groups belong together, ordered by first member. The first `settled` never join each other.

    `separation` stands in for SEPARATION: a lower one gives more clusters.
    """
    threshold, columns = separation or SEPARATION, columns_of(groups)
    trial = _Clusters(columns)
    clusters = _merge_alike(trial, settled, threshold)
    if len(clusters) == 1:
        return clusters
    return _merge_alike(_Clusters(columns, trial.proven_frame(threshold)), settled, threshold)


def _merge_alike(state: _Clusters, settled: int, threshold: float) -> list[list[int]]:
    state.distances[:settled, :settled] = np.inf  # an average with infinity stays infinite
    candidates = state.distances.copy()
    while candidates.flat[best := int(candidates.argmin())] < np.inf:
        one, other = divmod(best, len(candidates))
        if state.separation(_only(one), _only(other)) < threshold:
            kept, gone = state.join(best)
            candidates[kept] = candidates[:, kept] = state.distances[kept]
            candidates[gone] = candidates[:, gone] = np.inf
            continue
        # The closest pair is nearly always alike, so whole rows are tested only once it is not.
        candidates[one, other] = candidates[other, one] = np.inf
        for index, apart in zip((one, other), state.separation([one, other]) >= threshold, strict=True):
            candidates[index, apart] = candidates[apart, index] = np.inf
    return list(state.members.values())


def merge_to(groups: Sequence[Profile], k: int) -> list[list[int]]:
    """The groups as `k` clusters. The pairs with the least evidence of being two templates are joined."""
    state = _Clusters(columns_of(groups))
    evidence = state.separation(_ALL)
    while len(state.members) > k:
        # Sizes count as in Ward's method, so that none of the k is spent on a stray page.
        sizes = 1 / (1 / state.pages[:, None] + 1 / state.pages)
        bounded = np.clip(evidence, SEPARATION / _CLEAR, SEPARATION * _CLEAR)
        kept, _ = state.join(int((bounded * state.distances * sizes).argmin()))
        evidence[kept] = evidence[:, kept] = state.separation(_only(kept))[0]
    return list(state.members.values())


class _Clusters:
    """Groups in the course of merging. `proven` marks the site's frame: by default, all usual columns."""

    def __init__(self, columns: Columns, proven: Mask | None = None) -> None:
        self.pages, self._counts = columns.pages.copy(), columns.counts.copy()
        self.members = {index: [index] for index in range(len(self.pages))}
        self._columns, self._layout = columns, columns.layout
        self._evidence = np.stack([columns.layout, columns.content, columns.frame, _WORD * columns.wording])
        self._shares, self._always, self._never = np.zeros((3, *self._counts.shape), np.float32)
        self._spread = np.zeros_like(self.pages)
        self._refresh(_ALL)
        self._usual = self.pages @ self._shares > _USUAL * self.pages.sum()
        self._frames = self._weigh_frames(self._usual if proven is None else proven)
        self._noise = self._find_noise()
        self.distances = self._find_distances()

    def proven_frame(self, threshold: float) -> Mask:
        """The columns that two clusters share which are two templates even if no frame is taken as proven."""
        self._frames, alive = self._weigh_frames(np.zeros_like(self._usual)), list(self.members)
        distinct = self.separation(alive, alive) >= threshold
        holds = (self._shares[alive] > _USUAL).astype(np.float32)
        return ((distinct @ holds) * holds).any(axis=0) & (holds.mean(axis=0) >= _MOST)  # type: ignore[no-any-return]

    def join(self, cell: int) -> tuple[int, int]:
        """Join the pair at this flat index of `distances`. Gives the cluster kept, and the one gone."""
        kept, gone = pair = sorted(divmod(cell, len(self.pages)))
        weights = self.pages[pair] / self.pages[pair].sum()
        self.distances[kept] = self.distances[:, kept] = weights @ self.distances[pair]
        self.distances[gone] = self.distances[:, gone] = np.inf
        self._noise[kept] = weights @ self._noise[pair]
        self._counts[kept] += self._counts[gone]
        self.pages[kept] += self.pages[gone]
        self.members[kept] += self.members.pop(gone)
        self._refresh(_only(kept))
        return kept, gone

    def separation(self, some: Some, others: Some = _ALL) -> Array:
        """The evidence that each of `some` clusters is another template than each of the `others`."""
        always, never, evidence = self._always, self._never, self._evidence[:, None]
        ours, theirs = (
            (always[some] * evidence) @ never[others].T,
            (never[some] * evidence) @ always[others].T,
        )
        parts, content, *hints = np.stack([ours, theirs], axis=1)
        confirming = np.minimum(hints, _HINT).sum(axis=0) + _BODY_CLASSES * self._swapped(some, others)
        our_side, their_side = content + np.minimum(content.sum(axis=0) / _CONFIRMABLE, 1) * confirming
        # A fraction of a part is chance, and a huge optional block on the other side must not magnify it.
        mutual = np.sqrt(our_side * their_side * np.minimum(np.minimum(our_side, their_side), 1))
        unsmoothed = (1 + _PSEUDO_PAGES / self.pages) ** SHARE_POWER
        apart = parts.sum(axis=0) * unsmoothed[some, None] * unsmoothed[others]
        shared, *frames = (self._shares[some] * self._frames[:, None]) @ self._shares[others].T
        return mutual / self._common(some, others, shared, *frames) + (apart > FAR * (apart + shared))  # type: ignore[no-any-return]

    def _swapped(self, some: Some, others: Some) -> Array:
        """The share of the classes of `body` that stand in each other's place. An added one is no sign."""
        shares, never, classes = self._shares, self._never, self._columns.classes
        ours, theirs = (shares[some] * classes) @ never[others].T, (never[some] * classes) @ shares[others].T
        return np.minimum(ours, theirs)  # type: ignore[no-any-return]

    def _weigh_frames(self, proven: Mask) -> Array:
        """The parts in each column: all of them, those that are usual, and those that are surely frame."""
        surely = np.where(proven, self._layout, self._columns.frame * self._usual)
        return np.stack([self._layout, self._layout * self._usual, surely])

    def _common(self, some: Some, others: Some, shared: Array, usual: Array, proven: Array) -> Array:
        """What a difference is weighed against. Groups whose pages vary a lot will differ by chance too."""
        excess = np.maximum(usual - _UNPROVEN_LIMIT, proven - _FRAME_LIMIT)
        excess -= _NOISE * np.minimum(self._noise[some, None], self._noise[others])
        spread = self._spread[some, None] + self._spread[others]
        common = shared - np.maximum(excess, 0) + _SPREAD * spread + _SMALL_LAYOUT
        ours, theirs = self.pages[some, None], self.pages[others]
        imbalance = (ours - theirs) / (ours + theirs)
        return common * (1 + _FRINGE * np.square(imbalance**2))  # type: ignore[no-any-return]

    def _find_noise(self) -> Array:
        """In how many tokens a group's pages differ from their like: for one page, from the nearest other."""
        sizes = self._shares @ self._layout
        gaps = sizes[:, None] + sizes - 2 * (self._shares * self._layout) @ self._shares.T
        np.fill_diagonal(gaps, sizes)
        return np.where(self.pages > 1, 2 * self._spread, gaps.min(axis=1))

    def _find_distances(self) -> Array:
        """Jaccard distance, weighted by how common a token is, so that a page's own content hardly counts."""
        weights = (self._layout + self._columns.wording) * (self.pages @ self._shares)
        shared = (self._shares * weights) @ self._shares.T
        sizes = self._shares @ weights
        distances: Array = 1 - shared / (sizes[:, None] + sizes - shared)
        np.fill_diagonal(distances, np.inf)
        return distances

    def _refresh(self, some: slice) -> None:
        counts, pages = self._counts[some], self.pages[some, None]
        self._shares[some] = shares = counts / pages
        self._always[some] = (counts / (pages + _PSEUDO_PAGES)) ** SHARE_POWER
        self._never[some] = ((pages - counts) / (pages + _PSEUDO_PAGES)) ** SHARE_POWER
        self._spread[some] = (shares * (1 - shares)) @ self._layout


def _only(index: int) -> slice:
    return slice(index, index + 1)
