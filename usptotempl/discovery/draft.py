"""The values that discovery itself sees on a sample of one kind's pages. They only serve as examples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

from usptotempl.common.errors import BadArgument
from usptotempl.discovery.columns import Column, columns_of
from usptotempl.discovery.copies import without_copies
from usptotempl.discovery.embedded import embedded_slots
from usptotempl.discovery.labelled import labelled_slots
from usptotempl.discovery.listings import HEADLINE, Listing, listings_in
from usptotempl.discovery.naming import named, snake_case
from usptotempl.discovery.sample import Sample
from usptotempl.discovery.slots import HEADING, IN_THE_TITLE, Slot, holders_of, holds, line_of
from usptotempl.discovery.unlabelled import unlabelled_slots
from usptotempl.page import Element, Page
from usptotempl.page.words import label_words, squeeze
from usptotempl.rules.learning.shortening import shortened

FEWEST_PAGES = 3
MOST_COLUMNS = 20
MOST_RECORD_COLUMNS = 10
MOST_RECORDS = 120  # that are compared
HEADING_ROWS = 3
_OF_A_LISTING = {"title": "page_title", "category": "category"}  # its records have titles of their own
_RECORD_NAMES = ("review", "comment", "product", "post", "article", "quote", "result")

Values = dict[str, Any]


class Draft(NamedTuple):
    pages: list[Page]
    rows: list[Values]
    sure: set[str]  # the fields that a page surely lacks where its row has none


def draft_of(pages: Sequence[Page]) -> Draft:
    """Raises BadArgument if they are too few. One page of a listing has enough records to compare."""
    sample = Sample([shortened(page).root for page in pages])
    listing, teasers = listings_in(sample) if pages else (None, set())
    is_listing = listing is not None and listing.is_the_content
    columns: dict[str, Column] = {}
    if len(pages) >= FEWEST_PAGES:
        left_out = teasers.union(listing.elements if listing else ())
        slots = [_slots(root, sample, left_out) for root in sample.roots]
        found = _own(without_copies(columns_of(slots)), sample)
        columns = named(found, len(pages), MOST_COLUMNS - bool(listing), least_worth=1.2)
    elif not is_listing:
        raise BadArgument(
            f"it takes {FEWEST_PAGES} different pages of a kind to tell its data from its template"
        )
    if is_listing:  # all else on such a page is about paging through it
        kept = {name: c for name, c in columns.items() if name in _OF_A_LISTING and c.sort != "data"}
        columns = {_OF_A_LISTING[name]: column for name, column in kept.items()}
    rows = [_row(columns, at) for at in range(len(pages))]
    if listing:
        name = _name_of(listing, set(columns))
        listed = ({name: each} for each in _records(listing))
        rows = [own | row if is_listing else row | own for row, own in zip(rows, listed, strict=True)]
    return Draft(list(pages), rows, {name for name, column in columns.items() if column.sort == "label"})


def _slots(root: Element, sample: Sample, left_out: set[Element]) -> list[Slot]:
    def is_own(slot: Slot) -> bool:
        inner = slot.node.iter() if isinstance(slot.node, Element) else ()
        return left_out.isdisjoint([*holders_of(slot.node), *inner])

    labelled = filter(is_own, labelled_slots(root, sample))
    return [*labelled, *unlabelled_slots(root, sample, left_out), *embedded_slots(root)]


def _row(columns: Mapping[str, Column], at: int) -> Values:
    return {name: column.values.get(at) for name, column in columns.items()}


def _own(columns: Sequence[Column], sample: Sample) -> list[Column]:
    """Without those that name other pages, as a link to the next one does."""
    own_headings = [{squeeze(line_of(each)) for each in root.iter("h1")} for root in sample.roots]
    headings = set[str]().union(*own_headings)

    def is_of_others(column: Column) -> bool:
        named = [(own_headings[at], headings.intersection(texts)) for at, texts in column.squeezed.items()]
        others = sum(bool(found - own) for own, found in named)
        ours = sum(bool(found & own) for own, found in named)
        return others > max(ours, 0.3 * len(named)) and column.variety > 0.3

    return [each for each in columns if not (is_of_others(each) or _is_a_linked_headline(each))]


def _is_a_linked_headline(column: Column) -> bool:
    if column.sort != "text" or {HEADING, IN_THE_TITLE} & column.places:
        return False
    node = next(iter(column.nodes.values()))
    is_link = column.is_under("a") or (node is not None and column.is_heading and holds(node, "a"))
    return is_link and column.mostly(lambda text: len(text.split()) >= HEADLINE)


def _name_of(listing: Listing, taken: set[str]) -> str:
    noun = next((each for each in _RECORD_NAMES if each in snake_case(listing.words)), "item")
    return next(name for name in (f"{noun}s", "records", "listed_records") if name not in taken)


def _records(listing: Listing) -> Iterator[list[Values]]:
    """The first few of each page. A record is a small page, whose columns are found in the same way."""
    most = MOST_RECORDS // len(listing.parts) + 2
    pages = [[part.copy() for part in parts[:most]] for parts in listing.parts]
    sample = Sample([root for roots in pages for root in roots])
    slots = [[*labelled_slots(root, sample), *unlabelled_slots(root, sample)] for root in sample.roots]
    all_columns = without_copies(columns_of(slots))
    printed = _printed_headings(listing)
    for column in all_columns:
        column.own_names = tuple(n._replace(words=printed.get(n.words, n.words)) for n in column.own_names)
    # A wide table keeps every column that has a heading.
    width = max(MOST_RECORD_COLUMNS, sum(column.is_named for column in all_columns))
    columns = named(all_columns, len(slots), width, least_worth=0.5)
    numbers = count()
    for roots in pages:
        found = [_row(columns, next(numbers)) for _ in roots]
        yield [record for record in found if any(record.values())]


def _printed_headings(listing: Listing) -> dict[str, str]:
    """A record knows its cells by the stems of their headings, such as "statu" and "addres"."""
    tables = (table for row in listing.elements[:1] for table in row.iterancestors("table"))
    cells = (cell for table in tables for row in islice(table.iter("tr"), HEADING_ROWS) for cell in row)
    return {"-".join(label_words(text)): text for text in reversed(list(map(line_of, cells)))}
