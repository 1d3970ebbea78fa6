"""Counting pages into their nearest templates: sizes, typical pages, radii and labels."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import cast

import numpy as np

from usptotempl.templates import structure
from usptotempl.templates.merging import SEPARATION
from usptotempl.templates.methods import Method, Row
from usptotempl.templates.profiles import Matrix, Profile
from usptotempl.templates.template import Template, public_name

OUTGROWN = 4  # a batch this many times larger than the pages seen replaces what they taught
_SLACK = 1.1  # a centre moves a little as it learns, and its farthest page should stay inside


def distinct(rows: Sequence[Row]) -> list[Row]:
    """One row for each page, sorted by digest so that the order of the input does not matter."""
    keys = np.array([row.key for row in rows], np.uint64)
    order = keys.argsort()
    # numpy has done the sorting, which for a million rows takes Python seconds. This only settles ties.
    ordered = sorted(map(rows.__getitem__, order.tolist()))
    is_last_copy = np.append(np.diff(keys[order]) > 0, True)
    return list(compress(ordered, is_last_copy.tolist()))


def tie_order(template: Template) -> list[float]:
    """A page that is equally near two templates goes to the same one, whatever their ids and sizes."""
    centre = template.centre
    return [-centre.pages, *centre.tokens.tolist()] if isinstance(centre, Profile) else centre


def grow(templates: list[Template], rows: Sequence[Row], caution: float = 1) -> None:
    """Let `structure` templates learn from the rows that fit them, and add one for each new layout."""
    known = [cast("Profile", template.centre) for template in templates]
    centres = structure.grow_layouts(known, [row.signature for row in rows], SEPARATION / caution)
    for template, centre in zip(templates, centres, strict=False):
        template.centre = centre
    templates += [Template("", centre) for centre in centres[len(known) :]]


def place(
    method: Method, templates: Iterable[Template], rows: Sequence[Row], weights: Sequence[float]
) -> dict[Template, list[Row]]:
    """Count each `distinct` row in its nearest template. One with neither an id nor a row is left out."""
    ordered = sorted(templates, key=tie_order)
    nearest, distances = method.finder([each.centre for each in ordered])([row.signature for row in rows])
    shares = np.split(nearest.argsort(kind="stable"), np.bincount(nearest, minlength=len(ordered)).cumsum())
    members = {}
    for template, share in zip(ordered, shares, strict=False):
        places = share.tolist()
        own = [rows[index] for index in places]
        if own:
            _count(template, own, distances[share], [weights[index] for index in places], method.has_radius)
        if own or template.id:
            members[template] = own
    return members


def _count(
    template: Template, rows: list[Row], distances: Matrix, weights: list[float], has_radius: bool
) -> None:
    """A row's weight is the number of new pages that it stands for."""
    added = round(sum(weights))
    if added >= template.size:
        template.typical = public_name(rows[distances.argmin()].name)
    if has_radius:
        earlier = 0.0 if added >= OUTGROWN * template.size else template.radius or 0.0
        least = structure.least_radius(max(template.size + added, 1))
        template.radius = round(max(least, earlier, _SLACK * float(distances.max())), 3)
    template.size += added
    template.tally = template.tally.including([row.labels for row in compress(rows, weights)])
