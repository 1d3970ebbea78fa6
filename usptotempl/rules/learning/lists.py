"""Lists that are more than they seem: the first items of a longer one, or the columns of a listing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from usptotempl.page import Page
from usptotempl.page.text import BLOCKS, text_of
from usptotempl.page.transcript import around, seen_transcript
from usptotempl.page.tree import Text, parent, preceding
from usptotempl.page.words import has_word, squeeze
from usptotempl.rules.cuts import split as split_text
from usptotempl.rules.division import RecordNodes
from usptotempl.rules.learning.divisions import Divider, Split, traits
from usptotempl.rules.learning.families import classes
from usptotempl.rules.learning.records import RecordLearner, Row
from usptotempl.rules.learning.text_judge import by_opening
from usptotempl.rules.learning.unprinted import Unprinted
from usptotempl.rules.steps import Finder

Cells = Mapping[int, Sequence[str]]  # a list with its blanks, by the example's number

_NO_ITEM = re.compile(r"active|current|more|\ball\b", re.IGNORECASE)
_SEPARATOR = re.compile(r"\s*([,;|·•/])\s*")


def as_rows(columns: Mapping[str, Cells]) -> dict[int, list[Row]]:
    """Lists of one length as records. An example that lacks one of the lists is left out."""
    numbers = set.intersection(*(set(cells) for cells in columns.values()))
    return {
        number: [
            {name: [cell] if cell else [] for name, cell in zip(columns, row, strict=True)}
            for row in zip(*(cells[number] for cells in columns.values()), strict=True)
            if any(row)
        ]
        for number in sorted(numbers)
    }


def column_groups(lists: Mapping[str, Cells], records: RecordLearner) -> Iterator[dict[str, Cells]]:
    """The lists whose items stand side by side in the same parts of the page, and lone columns of tables."""
    waiting = dict(lists)
    while waiting:
        name = next(iter(waiting))
        group = {name: waiting.pop(name)}
        for other, cells in list(waiting.items()):
            are_alike = _lengths(cells) == _lengths(group[name]) and not _stand_apart(
                group[name], cells, records
            )
            if are_alike and _best_split(group | {other: cells}, records, 2):
                group[other] = waiting.pop(other)
        if len(group) > 1 or _is_column(_best_split(group, records, 1)):
            yield group


def _lengths(cells: Cells) -> dict[int, int]:
    return {number: len(items) for number, items in cells.items()}


def _stand_apart(one: Cells, other: Cells, records: RecordLearner) -> bool:
    """Whether each list is printed with no words between its items, where columns would take turns."""
    number = max(one, key=lambda at: len(one[at]))
    transcript = records.learner.pages[number].derive(seen_transcript)

    def is_unbroken(items: Sequence[str]) -> bool:
        rows = transcript.rows(items) if len(items) > 1 and all(items) else []
        gaps = ([transcript.whole[a.end : b.start] for a, b in pairwise(row)] for row in rows)
        return any(not any(map(has_word, each)) for each in gaps)

    return is_unbroken(one[number]) and is_unbroken(other[number])


def _best_split(columns: Mapping[str, Cells], records: RecordLearner, least: int) -> Split | None:
    rows = as_rows(columns)
    number = max(rows, key=lambda at: len(rows[at]))
    splits = records.splits(number, rows[number]) if len(rows[number]) >= least else []
    return next((split for split in splits[:1] if not split.skips), None)


def _is_column(split: Split | None) -> bool:
    if not split or not any(heading for heading, _ in split.parts[split.given[0]].cells):
        return False
    return len(split.given) > 1 or len(split.parts) == 1


def completed(name: str, number: int, items: list[str], records: RecordLearner) -> list[str]:
    """The items, and those that follow them in the same way on the example's page."""
    if len(items) < 2:
        return items
    page = records.learner.pages[number]
    is_printed = bool(page.derive(seen_transcript).rows(items))
    if not is_printed and len(array := page.derive(Unprinted).completed(items)) > len(items):
        return array
    if any(row[0].first == row[-1].last for row in page.derive(seen_transcript).rows(items)[:1]):
        return items + _rest_of_text(items, page)
    rows: list[Row] = [{name: [item]} for item in items]
    splits = [split for split in records.splits(number, rows) if not split.skips]
    if not splits:
        return items
    further = [list(_further(split, page.derive(Divider))) for split in splits]
    if not all(further[:1]) or any(
        not more and _holder(s) == _holder(splits[0]) for s, more in zip(splits, further, strict=True)
    ):
        return items
    listing = records.listing({number: rows}, split=splits[0], warns=False)  # these rules are not kept
    found = (listing.fields[name].read(Finder(part.copy())) for part in further[0]) if listing else ()
    return items + [item for item in found if isinstance(item, str)]


def _holder(split: Split) -> object:
    return parent(split.parts[split.given[0]].nodes[0])


def _further(split: Split, divider: Divider) -> Iterator[RecordNodes]:
    """The parts after the given ones, as far as a label, a heading or something of another make."""
    models = [split.parts[at] for at in split.given]
    is_spaced = any(divider.has_text_between(*pair) for pair in pairwise(models))
    usual = set.intersection(*map(traits, models))
    later = split.parts[split.given[-1] :]
    if not any(map(_is_in_brackets, models)):
        later = [part for part in later if not _is_in_brackets(part)]
    for at, (before, part) in enumerate(pairwise(later)):
        head = part.nodes[0]
        is_card = len(usual) > 1 or bool(part.cells)
        if not (is_spaced or is_card) and divider.has_text_between(before, part):
            return
        if isinstance(head, Text):
            yield part
            continue
        holder = parent(head)
        if holder is not parent(before.nodes[0]) and holder is not None:
            if divider.has_text_between(before, part) and not is_spaced:
                return
            if head.tag not in BLOCKS and not classes(head) and not classes(holder):
                return
        known = {name for model in models if not isinstance(n := model.nodes[0], Text) for name in classes(n)}
        strange = " ".join(set(classes(head)) - known)
        if _NO_ITEM.search(strange) or (not at and len(models) > 2 and strange and not is_card):
            return
        if _has_label(part) and not any(map(_has_label, models)) and not is_card:
            return
        yield part


def _is_in_brackets(part: RecordNodes) -> bool:
    """Such a part is a remark on the item before it, however like an item it looks."""
    texts = "".join(node.text for node in preceding(part.nodes[0]) if isinstance(node, Text))
    return texts.count("(") > texts.count(")")


def _has_label(part: RecordNodes) -> bool:
    return any(f"{match.label}:" in text_of(part.nodes) for match in by_opening(part.nodes[0]))


def _rest_of_text(items: list[str], page: Page) -> list[str]:
    """Further items of a list that is written in one line, with one separator."""
    transcript = page.derive(seen_transcript)
    for row in transcript.rows(items)[:1]:
        text = text_of([transcript.nodes[row[0].first]])
        for _, rest in around(text, items[0]):
            if separator := _SEPARATOR.match(rest):
                found = split_text(rest.removesuffix("."), (separator[1],))
                given = len(items) - 1
                if list(map(squeeze, found[:given])) == list(map(squeeze, items[1:])):
                    more = found[given:]
                    if separator[1] == "," and more:
                        more[-1:] = split_text(more[-1], (" and ",))
                    return [] if any(":" in item for item in more) else more
    return []
