"""From the slots of all the pages to a table's columns: those that vary, each once, the most useful first."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from statistics import median

from usptotempl.discovery.lines import parts_of
from usptotempl.discovery.slots import LONGEST_LINE, Slot, Sort, Value
from usptotempl.page.figures import Figure, figure_of
from usptotempl.page.tree import Node, lineage
from usptotempl.page.words import LONG_TEXT, has_word, squeeze_all

RAREST = {"label": 0.15}  # the share of the pages that must have a value; for other sorts, a third
MOSTLY = 0.75
_FACT = re.compile(r"^(?:[^/]*/){0,5}[^/]*(?<![a-z])(?:author|brand|byline)s?(?![a-z])", re.IGNORECASE)
LONGEST_LIST = 60  # items
# Of two columns with the same values, the one of the earlier sort stays.
PRECEDENCE: tuple[Sort, ...] = ("label", "prose", "text", "image", "link", "data")


@dataclass(eq=False)
class Column:
    key: tuple[object, ...]
    sort: Sort
    values: dict[int, Value]  # by the page's number
    nodes: dict[int, Node | None]
    words: list[tuple[Sort, str]] = field(default_factory=list)  # what it, and each copy of it, is called
    is_in_frame: bool = False
    name: str = ""
    copies: set[tuple[object, ...]] = field(default_factory=set)  # their keys

    @cached_property
    def squeezed(self) -> dict[int, tuple[str, ...]]:
        return {at: squeeze_all(value) for at, value in self.values.items()}

    @cached_property
    def texts(self) -> list[str]:
        """The value on each page, or the first item."""
        return [value if isinstance(value, str) else value[0] for value in self.values.values()]

    @property
    def is_list(self) -> bool:
        return any(isinstance(value, list) for value in self.values.values())

    @cached_property
    def variety(self) -> float:
        """0 if all its values are one, and 1 if each is another."""
        return (len(set(self.squeezed.values())) - 1) / max(len(self.values) - 1, 1)

    @cached_property
    def length(self) -> float:
        return median(map(len, self.texts))

    @cached_property
    def figures(self) -> dict[int, Figure]:
        """Its dates, amounts and numbers, if that is what its values mostly are."""
        found = {at: figure for at, value in self.values.items() if (figure := figure_of(value))}
        return found if len(found) >= MOSTLY * len(self.values) else {}

    @property
    def may_be_data(self) -> bool:
        """What all the pages share is the template's, unless they call it a fact, as they may a brand."""
        is_labelled = self.sort == "label" and not self.words[0][1].endswith("?") and not self.is_in_frame
        is_fact = (
            self.length < 50 and not self.is_list and (is_labelled or bool(_FACT.search(self.words[0][1])))
        )
        if self.is_in_frame and self.sort != "label":
            return is_fact or (
                self.variety > 0.4
                and self.sort == "text"
                and not self.is_list
                and "a." not in "".join(step[:2] for step in _path(self))
            )
        return is_fact or self.variety > (0.2 if self.sort in ("image", "link") else 0)

    def mostly(self, test: Callable[[str], object]) -> bool:
        return sum(bool(test(text)) for text in self.texts) >= MOSTLY * len(self.texts)

    def with_values(self, values: dict[int, Value], *key: object) -> Column:
        return replace(
            self,
            key=(*self.key, *key),
            values={at: each for at, each in values.items() if each},
            words=[*self.words],
        )


def columns_of(pages: Sequence[Sequence[Slot]]) -> list[Column]:
    """Those that enough of the pages have, in the order of the pages. Copies are merged."""
    by_key: dict[tuple[object, ...], Column] = {}
    for at, slots in enumerate(pages):
        for slot in slots:
            column = by_key.setdefault(
                slot.key, Column(slot.key, slot.sort, {}, {}, [(slot.sort, slot.words)], slot.is_in_frame)
            )
            column.values[at], column.nodes[at] = slot.value, slot.node
    lists = {key[:-1] for key, column in by_key.items() if key[-1] == "all" and _is_a_list(column)}
    kept = (c for c in by_key.values() if (c.key[-1] == "all") == (c.key[:-1] in lists))
    parts = [
        part
        for column in kept
        if _is_common(column, len(pages)) and column.may_be_data
        for part in _parts(_in_one_form(column))
    ]
    return _without_copies(
        [part for part in parts if part.values and _is_common(part, len(pages)) and part.may_be_data]
    )


def _is_common(column: Column, pages: int) -> bool:
    is_short = all(len(value) <= LONGEST_LIST for value in column.values.values() if isinstance(value, list))
    return is_short and len(column.values) >= max(min(2, pages), RAREST.get(column.sort, 1 / 3) * pages)


def _is_a_list(column: Column) -> bool:
    """Whether a place repeats as often as the page needs, and not once for each of a few fields."""
    counts = Counter(map(len, column.values.values()))
    is_item = any(step.startswith(("li.", "a.", "img.")) for step in _path(column)[-3:])
    is_fixed = counts.most_common(1)[0][1] >= (0.9 if is_item else 0.6) * counts.total()
    return max(counts) > 1 and (not is_fixed or min(counts) > 4)


def _path(column: Column) -> tuple[str, ...]:
    return next((part for part in column.key if isinstance(part, tuple)), ())


def _in_one_form(column: Column) -> Column:
    """All its values are lists, or none is. One that seldom has several items is its first."""
    if column.sort == "image" and column.is_list:  # an icon is on most pages
        counts = Counter(item for value in column.values.values() for item in {*value})
        own = {
            at: [item for item in value if 2 * counts[item] <= len(column.values)]
            for at, value in column.values.items()
        }
        column = column.with_values(dict(own))
    several = sum(isinstance(value, list) and len(value) > 1 for value in column.values.values())
    if several > 0.15 * len(column.values):
        return column.with_values({at: [v] if isinstance(v, str) else v for at, v in column.values.items()})
    return column.with_values(dict(zip(column.values, column.texts, strict=True)))


def _parts(column: Column) -> Iterator[Column]:
    is_line = column.sort in ("text", "label") and not column.is_list and len(set(column.texts)) > 2
    if not is_line or column.length > LONG_TEXT or column.figures or "\n" in "".join(column.texts):
        yield column
        return
    lines = dict(zip(column.values, column.texts, strict=True))
    is_one_value = column.sort == "label" or _is_heading(column) or column.key == ("titled",)
    for before, values in parts_of(lines, is_one_value=is_one_value).items():
        part = column.with_values(dict(values), *[before] * bool(before))
        part.words += [("label", f"{before}?")] * has_word(before)
        yield part


def _without_copies(columns: Sequence[Column]) -> list[Column]:
    kept: list[Column] = []
    for column in sorted(
        columns,
        key=lambda c: (
            c.is_in_frame,
            c.key != ("h1",),
            not _is_heading(c) or c.sort == "label",
            PRECEDENCE.index(c.sort),
            c.words[0][1].endswith("?"),
            -len(c.values),
            not c.is_list,
        ),
    ):
        same = next((other for other in kept if _agree(column, other, _is_same)), None)
        if same and _have_other_labels(column, same):
            kept.append(column)
        elif same and len(column.values) > 1.2 * len(same.values) and column.variety and same.sort != "label":
            kept[kept.index(same)], column.words = column, column.words + same.words
            column.copies = {same.key, *same.copies}
        elif same:
            same.words += column.words
            same.copies = {column.key, *same.copies}
        else:
            kept.append(column)
    whole = [
        each for each in kept if not any(_is_part_of(each, other) for other in kept if other is not each)
    ]
    return sorted(whole, key=list(columns).index)


def _have_other_labels(one: Column, other: Column) -> bool:
    """Two fields may often agree, as a patent's applicant and its assignee do."""
    are_firm = one.sort == other.sort == "label" and one.key[2] and other.key[2]
    return bool(are_firm) and one.key[1] != other.key[1] and one.squeezed != other.squeezed


def _is_heading(column: Column) -> bool:
    return column.key == ("h1",) or any(step.startswith(("h1.", "h2.", "h3.")) for step in _path(column)[-2:])


def _agree(one: Column, other: Column, test: Callable[[Column, Column, int], bool]) -> bool:
    both = one.values.keys() & other.values.keys()
    is_enough = len(both) >= 0.5 * min(len(one.values), len(other.values))
    misses = (at for at in both if not test(one, other, at))
    return is_enough and next(islice(misses, int((1 - MOSTLY) * len(both)), None), None) is None


def _is_same(one: Column, other: Column, at: int) -> bool:
    """A figure may be spelled otherwise, and a link be absolute. A time says more than its date."""
    ours, theirs = one.squeezed[at], other.squeezed[at]
    if ours == theirs or (len(ours) != len(theirs) and ",".join(ours) == ",".join(theirs)):
        return True
    if "image" in (one.sort, other.sort):
        return ours[0].rpartition("/")[2] == theirs[0].rpartition("/")[2]
    a, b = one.figures.get(at), other.figures.get(at)
    return bool(a and b and a.means(b) and (":" in a.text) == (":" in b.text))


def _is_part_of(column: Column, other: Column) -> bool:
    """Whether it only repeats some of a long text or of a list, or is another column with words added."""

    def is_within(one: Column, outer: Column, at: int) -> bool:
        return all(
            text.rstrip(".…")[:LONGEST_LINE] in "".join(outer.squeezed[at]) for text in one.squeezed[at][:3]
        )

    if other.length > LONGEST_LINE and column.length < other.length:
        is_text = column.sort in ("prose", "data") or (column.is_list and column.length > 60)
        return is_text and column.length > 30 and column.key != ("main",) and _agree(column, other, is_within)
    if (
        column.sort == "data"
        and not column.figures
        and other.sort != "data"
        and other.length > 10
        and other.variety > 0.5
    ):
        return _agree(other, column, is_within) or (column.length > 30 and _agree(column, other, is_within))
    is_line = other.sort == "label" and not other.mostly(lambda text: "\n" in text)
    return is_line and column.sort == "text" and not _is_heading(column) and _is_inside(column, other)


def _is_inside(column: Column, other: Column) -> bool:
    """Whether it is a piece of a labelled value, and no date or amount beside other words."""
    is_there = _agree(
        column,
        other,
        lambda one, outer, at: one.nodes[at] is not None and outer.nodes[at] in lineage(one.nodes[at]),
    )  # type: ignore[arg-type]
    return is_there and not (column.figures and not column.is_list)
