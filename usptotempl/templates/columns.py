"""Groups of pages as one table of token counts, with what each column weighs as evidence."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from usptotempl.templates.outline import is_word, marks_of
from usptotempl.templates.profiles import Profile
from usptotempl.templates.zones import Zone

Array: TypeAlias = NDArray[np.float32]


class Columns(NamedTuple):
    """Token counts by group. Tokens with the same count in every group share one column."""

    pages: Array
    counts: Array
    layout: Array  # how many parts each column stands for; those of the core count twice
    content: Array  # how many of them are the page's own
    frame: Array  # and how many the markup gives to the frame
    wording: Array  # how many recurring words of titles, and labels
    classes: Array  # what share of the classes of `body`


def columns_of(groups: Sequence[Profile]) -> Columns:
    tokens, places = np.unique(np.concatenate([group.tokens for group in groups]), return_inverse=True)
    owners = np.repeat(np.arange(len(groups)), [len(group.tokens) for group in groups])
    counts = np.concatenate([group.counts for group in groups])
    fingerprints = np.bincount(places, counts * np.random.default_rng(0).random(len(groups))[owners])
    columns = np.unique(fingerprints, return_inverse=True)[1]
    matrix = np.zeros((len(groups), columns.max() + 1), np.float32)
    matrix[owners, columns[places]] = counts
    pages, totals = np.array([group.pages for group in groups], np.float32), np.bincount(places, counts)

    # A token is in a zone by the share of its pages that mark it so. With no mark it is plain content.
    marks = np.stack([marks_of(tokens, zone) for zone in (Zone.CORE, Zone.FRAME, Zone.BODY)])
    found = tokens.searchsorted(marks) % len(tokens)
    is_marked = tokens[found] == marks
    core, frame, body = np.minimum(is_marked * totals[found] / totals, 1)
    parts, words = ~is_word(tokens), is_word(tokens) & (totals > 1)
    words[found[is_marked]] = False
    classes_a_page = (is_word(tokens) * body) @ totals / pages.sum()
    weights = (
        parts * (1 + core),
        parts * np.maximum(1 + core - frame - body, 0),
        parts * frame,
        words * (1 - body),
        words * body / max(classes_a_page, 2),
    )
    return Columns(pages, matrix, *(np.bincount(columns, each).astype(np.float32) for each in weights))
