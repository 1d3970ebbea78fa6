"""A value that stands in several places is one field. So is a value and a piece of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from typing import get_args

from usptotempl.discovery.columns import MOSTLY, Column
from usptotempl.discovery.slots import HEADING, LONGEST_LINE, MAIN_TEXT, Sort, holders_of
from usptotempl.page.figures import figure_of
from usptotempl.page.meaning import dates_in

OPENING = 80  # characters, by which a long text is known
SORTS = get_args(Sort)  # of two columns with the same values, the one of the earlier sort stays


def without_copies(columns: Sequence[Column]) -> list[Column]:
    """In the same order. Each column that stays knows its copies."""
    kept: list[Column] = []
    for column in sorted(columns, key=_precedence):
        same = next((other for other in kept if _agree(column, other, _is_same)), None)
        if same is None or _have_other_labels(column, same):
            kept.append(column)
        elif _is_fuller(column, same):
            kept[kept.index(same)], column.copies = column, (same, *same.copies)
        else:
            same.copies += (column,)
    whole = {one for one in kept if not any(_is_part_of(one, other) for other in kept if other is not one)}
    return list(filter(whole.__contains__, columns))


def _precedence(column: Column) -> tuple[int, ...]:
    return (
        column.is_in_frame,
        column.place != HEADING,
        not column.is_heading,
        SORTS.index(column.sort),
        column.place.way == "hint",
        -len(column.values),
        not column.is_list,
    )


def _is_fuller(column: Column, kept: Column) -> bool:
    """A label is the safer place, unless it only heads the main text on some pages."""
    may_replace = column.variety > 0 and (kept.sort != "label" or column.place == MAIN_TEXT)
    return may_replace and len(column.values) > 1.2 * len(kept.values)


def _have_other_labels(one: Column, other: Column) -> bool:
    """Two fields may often agree, as a book's author and its publisher do."""
    return one.place.way == other.place.way == "label" and one.squeezed != other.squeezed


def _agree(one: Column, other: Column, test: Callable[[Column, Column, int], bool]) -> bool:
    """Whether the test holds on most of the pages that have both."""
    both = one.values.keys() & other.values.keys()
    is_enough = 2 * len(both) >= min(len(one.values), len(other.values))
    misses = (at for at in both if not test(one, other, at))
    return is_enough and next(islice(misses, int((1 - MOSTLY) * len(both)), None), None) is None


def _is_same(one: Column, other: Column, at: int) -> bool:
    """A figure may be spelled otherwise, and a link be absolute. A time says more than its date."""
    ours, theirs = one.squeezed[at], other.squeezed[at]
    if ",".join(ours) == ",".join(theirs):
        return True
    if min(one.length, other.length) > LONGEST_LINE:
        return ours[0][:OPENING] == theirs[0][:OPENING] and 0.9 < len(ours[0]) / len(theirs[0]) < 1.1
    if "image" in (one.sort, other.sort):
        return ours[0].rpartition("/")[2] == theirs[0].rpartition("/")[2]
    a, b = one.figures.get(at), other.figures.get(at)
    return bool(a and b and a.means(b) and (":" in a.text) == (":" in b.text))


def _is_part_of(column: Column, other: Column) -> bool:
    """Whether it only repeats some of a long text or of a labelled value, or adds words to another column."""
    if other.length > LONGEST_LINE and column.length < other.length:
        is_text = column.sort in ("prose", "data") or (column.is_list and column.length > 60)
        return (
            is_text and column.length > 30 and column.place != MAIN_TEXT and _agree(column, other, _is_within)
        )
    if column.sort == "data" and not column.figures and other.sort != "data":
        is_telling = other.length > 10 and other.variety > 0.5
        is_cut = column.length > 30 and _agree(column, other, _is_within)
        return is_telling and (is_cut or _agree(other, column, _is_within))
    if column.sort != "text" or HEADING in column.places:
        return False
    if column.figures and column.mostly(
        lambda text: dates_in(text) or ((f := figure_of(text)) and f.currency)
    ):
        return False  # a date or an amount is of use without the words around it
    if other.sort == "label" and not column.is_heading and _agree(column, other, _stands_in):
        return not other.mostly(lambda text: "\n" in text)
    return _differ_by_fixed_words(column, other) and (other.sort == "label" or other.length < column.length)


def _differ_by_fixed_words(one: Column, other: Column) -> bool:
    """As "Reviews of Kite" and "Kite" do."""
    shorter, longer = sorted((one, other), key=lambda column: column.length)
    if shorter.variety < 0.2 or shorter.length < 4 or not _agree(shorter, longer, _is_within):
        return False
    both = shorter.values.keys() & longer.values.keys()
    rests = Counter(longer.squeezed[at][0].replace(shorter.squeezed[at][0], "") for at in both)
    return max(rests.values()) >= MOSTLY * len(both)


def _is_within(column: Column, outer: Column, at: int) -> bool:
    whole = "".join(outer.squeezed[at])
    return all(text.rstrip(".…")[:OPENING] in whole for text in column.squeezed[at][:3])


def _stands_in(column: Column, outer: Column, at: int) -> bool:
    """Whether it is in the node of the other's value, or beside it with words that the value has."""
    ours, theirs = holders_of(column.nodes[at]), holders_of(outer.nodes[at])
    return outer.nodes[at] in ours or (
        not {*ours[-2:]}.isdisjoint(theirs[-2:]) and _is_within(column, outer, at)
    )
