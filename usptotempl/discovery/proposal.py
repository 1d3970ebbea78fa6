"""From pages of one kind to examples, and from those to rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from usptotempl.common.errors import BadArgument
from usptotempl.discovery.columns import Column, columns_of
from usptotempl.discovery.embedded import embedded_slots
from usptotempl.discovery.labelled import labelled_slots
from usptotempl.discovery.listings import Listing, listing_of
from usptotempl.discovery.naming import MOST_COLUMNS, named, snake_case
from usptotempl.discovery.slots import Sample, line_of
from usptotempl.discovery.unlabelled import unlabelled_slots
from usptotempl.page import Element, Html, Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.tree import lineage
from usptotempl.page.words import squeeze, squeeze_all
from usptotempl.rules import Rules, learn
from usptotempl.rules.learning.learner import sample_pages
from usptotempl.rules.learning.shortening import shortened

FEWEST_PAGES = 3
MOST_EXAMPLES = 3
MOST_RECORDS = 120  # that are compared
GIVEN_RECORDS = 2
MOST_RECORD_COLUMNS = 10
JUDGING_PAGES = 12

Values = dict[str, Any]


class Table(NamedTuple):
    """What discovery itself reads on a sample of the pages."""

    pages: list[Page]
    rows: list[Values]
    sure: set[str]  # the fields that a page surely lacks where its row has none


class Proposal(NamedTuple):
    examples: list[tuple[Page, Values]]
    rules: Rules


def discover(pages: Iterable[Html]) -> Rules:
    """Rules for the fields that these pages of one kind have, as `learn` would give for examples of them.

    Raises ValueError if there are too few pages to compare, or if nothing differs between them.

    >>> page = "<h1>{}</h1><p><b>Maker:</b> {}</p><p>{}</p>".format
    >>> toys = [("Kite", "Ann", "£4.50"), ("Oar", "Cy", "£7.25"), ("Top", "Eve", "£2.00")]
    >>> discover(page(*toy) for toy in toys).extract(page("Drum", "Gus", "£9.10"))
    {'title': 'Drum', 'price': '£9.10', 'maker': 'Gus'}
    """
    return propose(pages).rules


def propose(pages: Iterable[Html]) -> Proposal:
    if isinstance(pages, str | bytes):
        raise BadArgument("pages must be a list of pages, not one page")
    table = table_of([with_divs_closed(page) for page in sample_pages(pages, ())])
    examples = _examples(table)
    others = table.pages[:: len(table.pages) // JUDGING_PAGES + 1]
    rules = learn(examples, others, strict=False) if examples else None
    found = [rules.extract(page) for page in table.pages] if rules else []
    kept = [
        name
        for name in dict.fromkeys(n for row in table.rows for n in row)
        if rules and _holds(name, rules, table, found, examples)
    ]
    if not (rules and kept):
        raise BadArgument("nothing that could be read differs between these pages")
    return Proposal(
        [(page, {n: values[n] for n in kept if n in values}) for page, values in examples], rules.only(kept)
    )


def table_of(pages: Sequence[Page]) -> Table:
    """Raises BadArgument if they are too few. One page of a listing has enough records to compare."""
    sample = Sample([shortened(page).root for page in pages])
    listing = listing_of(sample) if pages else None
    if len(pages) < FEWEST_PAGES and not (listing and listing.is_the_content):
        raise BadArgument(
            f"it takes {FEWEST_PAGES} different pages of a kind to tell its data from its template"
        )
    records = [
        {n for part in parts for n in part.nodes if isinstance(n, Element)}
        for parts in (listing.parts if listing else [[]] * len(pages))
    ]
    slots = [
        [
            *(
                s
                for s in labelled_slots(root, sample)
                if s.node is None or not own or own.isdisjoint(lineage(s.node))
            ),
            *unlabelled_slots(root, sample, own),
            *embedded_slots(root),
        ]
        for root, own in zip(sample.roots, records, strict=True)
    ]
    is_listing = bool(listing and listing.is_the_content)
    columns = _own(columns_of(slots), sample) if len(pages) >= FEWEST_PAGES else []
    columns = named(columns, len(pages), MOST_COLUMNS - bool(listing))
    if is_listing:  # all else on such a page is about paging through it
        columns = [each for each in columns if each.name in ("title", "category") and each.sort != "data"]
    rows: list[Values] = [{each.name: each.values.get(at) for each in columns} for at in range(len(pages))]
    if listing:
        name = _name_of(listing, {each.name for each in columns})
        for at, found in enumerate(_records(listing)):
            rows[at] = {name: found} | rows[at] if is_listing else rows[at] | {name: found}
    return Table(list(pages), rows, {each.name for each in columns if each.sort == "label"})


def _own(columns: Sequence[Column], sample: Sample) -> list[Column]:
    """Without those that name other pages, as a link to the next one does."""
    own_headings = [{squeeze(line_of(each)) for each in root.iter("h1")} for root in sample.roots]
    headings = set().union(*own_headings)

    def is_of_others(column: Column) -> bool:
        others = sum(
            not (headings - own_headings[at]).isdisjoint(texts) for at, texts in column.squeezed.items()
        )
        own = sum(not own_headings[at].isdisjoint(texts) for at, texts in column.squeezed.items())
        return others > max(own, 0.3 * len(column.values)) and column.variety > 0.3

    return [each for each in columns if not is_of_others(each)]


def _name_of(listing: Listing, taken: set[str]) -> str:
    words = snake_case(listing.words)
    known = next(
        (w for w in ("review", "comment", "product", "post", "article", "quote", "result") if w in words),
        "item",
    )
    return next(name for name in (f"{known}s", "records", "listed_records") if name not in taken)


def _records(listing: Listing) -> Iterator[list[Values]]:
    """Those of each page. A record is a small page, whose columns are found in the same way."""
    most = MOST_RECORDS // len(listing.parts) + GIVEN_RECORDS
    pages = [[part.copy() for part in parts[:most]] for parts in listing.parts]
    sample = Sample([root for roots in pages for root in roots])
    slots = [[*labelled_slots(root, sample), *unlabelled_slots(root, sample, ())] for root in sample.roots]
    columns = named(columns_of(slots), len(slots), MOST_RECORD_COLUMNS)
    numbers = iter(range(len(slots)))
    for roots in pages:
        found = (
            {each.name: each.values.get(at) for each in columns}
            for _, at in zip(roots, numbers, strict=False)
        )
        yield [record for record in found if any(record.values())]


def _examples(table: Table) -> list[tuple[Page, Values]]:
    """The fullest pages, and those that have what these lack."""

    def fields(row: Values) -> set[tuple[str, ...]]:
        own = {(name,) for name, value in row.items() if value}
        inner = {
            (name, key)
            for name, value in row.items()
            for record in _records_in(value)
            for key in record
            if record[key]
        }
        several = {(name, "") for name, value in row.items() if isinstance(value, list) and len(value) > 1}
        return own | inner | several

    chosen: list[int] = []
    covered: set[tuple[str, ...]] = set()
    for _ in range(min(MOST_EXAMPLES, len(table.rows))):
        left = (at for at in range(len(table.rows)) if at not in chosen)
        best = max(left, key=lambda at: (len(fields(table.rows[at]) - covered), len(fields(table.rows[at]))))
        chosen.append(best)
        covered |= fields(table.rows[best])
    given = [
        {
            name: _records_in(value) or value
            for name, value in table.rows[at].items()
            if value or name in table.sure
        }
        for at in chosen
    ]
    return [
        (table.pages[at], values) for at, values in zip(chosen, given, strict=True) if any(values.values())
    ]


def _records_in(value: Any) -> list[Values]:
    """The first few, up to the last that has a field which none before it has."""
    records = [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
    firsts = (
        next((at for at, each in enumerate(records[:8], 1) if each[key]), 0)
        for key in (records[0] if records else ())
    )
    return records[: max([GIVEN_RECORDS, *firsts])]


def _holds(
    name: str, rules: Rules, table: Table, found: Sequence[Values], examples: Sequence[tuple[Page, Values]]
) -> bool:
    """Whether the learned rules read what discovery did, on most of the pages."""
    if name not in rules.fields:
        return False
    if any(_records_in(row[name]) for row in table.rows):
        return any(each[name] for each in found)
    pairs = [(row[name], each[name]) for row, each in zip(table.rows, found, strict=True) if row[name]]
    same = sum(squeeze_all(ours)[0][:60] == (squeeze_all(theirs) or ("",))[0][:60] for ours, theirs in pairs)
    return 2 * same > len(pairs)
