"""From pages of one kind to examples, and from those to rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from usptotempl.common.errors import BadArgument
from usptotempl.discovery.draft import Draft, Values, draft_of
from usptotempl.page import Html, Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.words import squeeze_all
from usptotempl.rules import Rules, learn
from usptotempl.rules.learning.learner import sample_pages

MOST_EXAMPLES = 3
FEWEST_GIVEN_RECORDS, MOST_GIVEN_RECORDS = 2, 12
JUDGING_PAGES = 12
COMPARED = 40  # characters of a long text


class Proposal(NamedTuple):
    examples: list[tuple[Page, Values]]
    rules: Rules
    other_pages: list[Page]  # with no values; the examples alone may give other rules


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
    draft = draft_of([with_divs_closed(page) for page in sample_pages(pages, ())])
    proposal = _learned(draft)
    listings = {name for row in draft.rows for name, value in row.items() if _first_records(value)}
    if listings and not (proposal and listings.issubset(proposal.rules.fields)):
        # One column that cannot be learned must not cost all the records.
        proposal = _learned(_with_plain_records(draft, listings.pop())) or proposal
    if proposal is None:
        raise BadArgument("nothing that could be read differs between these pages")
    return proposal


def _with_plain_records(draft: Draft, name: str) -> Draft:
    """Only the columns of which nearly every record has one value."""
    records = [record for row in draft.rows for record in row[name]]
    plain = [key for key in records[0] if sum(isinstance(r[key], str) for r in records) >= 0.9 * len(records)]
    rows = [row | {name: [{key: each[key] for key in plain} for each in row[name]]} for row in draft.rows]
    return draft._replace(rows=rows) if plain else draft


def _learned(draft: Draft) -> Proposal | None:
    if examples := _examples(draft):
        others = draft.pages[:: len(draft.pages) // JUDGING_PAGES + 1]
        rules = learn(examples, others, strict=False)
        found = [rules.extract(page) for page in draft.pages]
        if kept := [
            name for name in draft.rows[0] if name in rules.fields and _holds(name, draft.rows, found)
        ]:
            examples = [(page, {name: row[name] for name in kept if name in row}) for page, row in examples]
            return Proposal([each for each in examples if any(each[1].values())], rules.only(kept), others)
    return None


def _examples(draft: Draft) -> list[tuple[Page, Values]]:
    """The fullest pages, and those that have what these lack."""
    left = {at: _shown_by(row) for at, row in enumerate(draft.rows) if any(row.values())}
    covered: set[tuple[str, ...]] = set()
    examples: list[tuple[Page, Values]] = []
    while left and len(examples) < MOST_EXAMPLES:
        best = max(left, key=lambda at: (len(left[at] - covered), len(left[at])))
        covered |= left.pop(best)
        known = {name: value for name, value in draft.rows[best].items() if value or name in draft.sure}
        examples.append((draft.pages[best], {name: _first_records(v) or v for name, v in known.items()}))
    return examples


def _shown_by(row: Values) -> set[tuple[str, ...]]:
    """What this row would teach: its fields, those of its records, and which have several items."""
    shown: set[tuple[str, ...]] = {(name,) for name, value in row.items() if value}
    for name, value in row.items():
        shown |= {(name, key) for record in _first_records(value) for key in record if record[key]}
        shown |= {(name, "")} if isinstance(value, list) and len(value) > 1 else set()
    return shown


def _first_records(value: Any) -> list[Values]:
    """Up to the last that has a field which none before it has. Empty for any other value."""
    if not (isinstance(value, list) and value and isinstance(value[0], dict)):
        return []
    records = value[:MOST_GIVEN_RECORDS]
    firsts = (next((at for at, record in enumerate(records, 1) if record[key]), 0) for key in records[0])
    return records[: max(FEWEST_GIVEN_RECORDS, *firsts)]


def _holds(name: str, rows: Sequence[Values], found: Sequence[Values]) -> bool:
    """Whether the learned rules read what discovery saw, on most of the pages."""
    if any(_first_records(row[name]) for row in rows):
        return any(each[name] for each in found)
    pairs = [(row[name], each[name]) for row, each in zip(rows, found, strict=True) if row[name]]
    return 2 * sum(_agree(ours, theirs) for ours, theirs in pairs) > len(pairs)


def _agree(ours: Any, theirs: Any) -> bool:
    """A list is known by its first item. A long text is known by its middle, as its ends are unsure."""
    seen, read = ("".join(squeeze_all(value)[:1]) for value in (ours, theirs))
    return seen[len(seen) // 2 :][:COMPARED] in read if len(seen) > 4 * COMPARED else seen == read
