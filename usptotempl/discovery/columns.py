"""From the slots of all the pages to a table's columns: those that enough pages have, and that vary."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median

from usptotempl.discovery.lines import parts_of
from usptotempl.discovery.slots import HEADING, IN_THE_TITLE, Name, Place, Slot, Sort, Value
from usptotempl.page.figures import Figure, figure_of
from usptotempl.page.tree import Node
from usptotempl.page.words import LONG_TEXT, has_word, squeeze_all

RAREST = 1 / 3  # the share of the pages that must have a value
RAREST_NAMED = 0.15  # if a label or a key says what it is
MOSTLY = 0.75
LONGEST_LIST = 60  # items
_FACT = re.compile(r"(?<![a-z])(?:author|brand|byline)s?(?![a-z])", re.IGNORECASE)


@dataclass(eq=False)
class Column:
    place: Place
    sort: Sort
    own_names: tuple[Name, ...]
    is_in_frame: bool
    values: dict[int, Value] = field(default_factory=dict)  # by the page's number
    nodes: dict[int, Node | None] = field(default_factory=dict)
    copies: tuple[Column, ...] = ()  # other places that have the same values

    @property
    def names(self) -> list[Name]:
        return [name for column in (self, *self.copies) for name in column.own_names]

    @property
    def places(self) -> set[Place]:
        return {column.place for column in (self, *self.copies)}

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

    @property
    def is_named(self) -> bool:
        return self.sort == "label" or any(name.source in ("label", "key") for name in self.own_names)

    @property
    def is_heading(self) -> bool:
        return self.place == HEADING or self.is_under("h1", "h2", "h3", within=2)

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

    def is_under(self, *tags: str, within: int = 0) -> bool:
        return any(step.partition(".")[0] in tags for step in self.place.path[-within:])

    def mostly(self, test: Callable[[str], object]) -> bool:
        return sum(bool(test(text)) for text in self.texts) >= MOSTLY * len(self.texts)

    def with_values(self, values: dict[int, Value]) -> Column:
        return replace(self, values={at: value for at, value in values.items() if value})


def columns_of(pages: Sequence[Sequence[Slot]]) -> list[Column]:
    """In the order of the pages."""
    found: dict[Place, Column] = {}
    for at, slots in enumerate(pages):
        for slot in slots:
            column = found.setdefault(slot.place, Column(slot.place, slot.sort, slot.names, slot.is_in_frame))
            column.values[at], column.nodes[at] = slot.value, slot.node
    # The values in one place make a list, or else a column each.
    lists = {place for place, column in found.items() if place.number is None and _is_a_list(column)}
    kept = (
        c for place, c in found.items() if (place.number is None) == (place._replace(number=None) in lists)
    )

    labels = {c.own_names[0].words for c in found.values() if c.place.way == "label"}

    def is_data(column: Column) -> bool:
        return _is_common(column, len(pages)) and _may_be_data(column) and not _is_a_label(column, labels)

    return [part for each in filter(is_data, kept) for part in _parts(_in_one_form(each)) if is_data(part)]


def _is_common(column: Column, pages: int) -> bool:
    is_short = all(len(value) <= LONGEST_LIST for value in column.values.values() if isinstance(value, list))
    return is_short and len(column.values) >= max(
        min(2, pages), (RAREST_NAMED if column.is_named else RAREST) * pages
    )


def _may_be_data(column: Column) -> bool:
    """What all the pages share is the template's, unless they call it a fact, as they may a brand."""
    if column.sort in ("image", "link", "button"):
        return column.variety > 0.2 and not column.is_in_frame
    if column.mostly(lambda text: text.endswith(":")):
        return False
    is_labelled = column.place.way == "label" and not column.is_in_frame
    is_called_a_fact = is_labelled or any(_FACT.search(name.words) for name in column.own_names)
    if is_called_a_fact and column.length < 50 and not column.is_list:
        return True
    if column.is_in_frame and column.sort != "label":
        return column.sort == "text" and column.variety > 0.4 and not (column.is_list or column.is_under("a"))
    if not column.is_named and column.variety < 0.2 and not column.figures:
        # A few short words may be a state, such as "Sold out". Anything else is the site's.
        return column.variety > 0 and 2 < column.length < 30 and not (column.is_list and column.is_under("a"))
    return column.variety > 0


def _is_a_label(column: Column, labels: Collection[str]) -> bool:
    """A row's heading varies where some pages have another row, such as "Editor" in place of "Author".

    Taught as a value, it would no longer serve as a label, and the editor would be read as the author.
    """
    if column.sort != "text" or not column.is_under("th", "dt", within=2):
        return False
    text, count = Counter(column.texts).most_common(1)[0]
    return text in labels and 2 * count > len(column.texts)


def _is_a_list(column: Column) -> bool:
    """Whether a place repeats as often as the page needs, and not once for each of a few fields."""
    counts = Counter(map(len, column.values.values()))
    usual = 0.9 if column.is_under("li", "a", "img", within=3) else 0.6
    is_fixed = max(counts.values()) >= usual * counts.total()
    return max(counts) > 1 and (not is_fixed or min(counts) > 4)


def _in_one_form(column: Column) -> Column:
    """All its values are lists, or none is. One that seldom has several items is its first."""
    lists = {at: [value] if isinstance(value, str) else value for at, value in column.values.items()}
    if column.sort == "image" and column.is_list:  # an icon is on most pages
        counts = Counter(item for items in lists.values() for item in set(items))
        lists = {
            at: [item for item in items if 2 * counts[item] <= len(lists)] for at, items in lists.items()
        }
    lists = {at: items for at, items in lists.items() if items}
    is_list = sum(len(items) > 1 for items in lists.values()) > 0.15 * len(lists)
    return column.with_values({at: items if is_list else items[0] for at, items in lists.items()})


def _parts(column: Column) -> Iterator[Column]:
    is_line = column.sort in ("text", "label") and not column.is_list and len(set(column.texts)) > 2
    if not is_line or column.length > LONG_TEXT or column.figures or "\n" in "".join(column.texts):
        yield column
        return
    lines = dict(zip(column.values, column.texts, strict=True))
    is_one_value = column.sort == "label" or column.is_heading or column.place == IN_THE_TITLE
    for before, values in parts_of(lines, is_one_value=is_one_value).items():
        part = column.with_values(dict(values))
        if before:
            part.place = part.place._replace(detail=(*part.place.detail, before))
        if has_word(before):
            part.own_names += (Name("hint", before),)
        yield part
