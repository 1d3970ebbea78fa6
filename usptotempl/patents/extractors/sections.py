"""A page's cells under their labels. Any cell of the document that no label holds is left over."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from usptotempl.patents.extractors.cells import Cell, cells_within
from usptotempl.patents.extractors.leftovers import ancestry, is_frame, is_menu_item, offer_of_more

# Sections for which the record has no key: a label with one value, and a heading over other labels.
NOTE, HEADING = "note", "heading"
_SHORTEST_LABEL, LONGEST_LABEL = 3, 60
CREDITS = ("primary_examiner", "assistant_examiner", "attorney")
_SINGLE = {
    *(NOTE, *CREDITS, "abstract", "family_id", "application_number", "series", "filing_date", "issue_date"),
    *("pct_filed", "pct_number", "pct_publication", "pct_published", "national_stage_date", "disclaimer"),
    *("cpc", "ipc", "uspc", "uspc_at_publication"),
}
# How many blocks each text takes. The background opens with the note on related applications.
_BLOCKS_OF_TEXT = {"background": 2} | dict.fromkeys(
    ("claims", "description", "government_interests", "parent_case", "other_references"), 1
)
_WITHIN_TEXT = {"td", "th", "caption", "pre", "li", "blockquote", "h4", "h5", "h6"}
_NEXT_CLAIM = "\n2. "
_BODY_DEPTH = 2
_LONGEST_BANNER = 600
_PARAGRAPH = re.compile(r"(?m)^(?:\(\d+\)|\[\d+\]|\d+\.) ")
# A footnote's star, an edition as in "LOC (14) Cl.", and dots and spaces.
_MARKS = re.compile(r"^\[?\s*\*+\s*\]?|\(\d\d\)|[\s.§]")


@lru_cache(maxsize=1024)
def _spelling(label: str) -> str:
    return _MARKS.sub("", label.lower())


class Labels:
    """The labels of one layout, each with the name of what follows it. Case, dots and spaces do not count."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self.printed = dict(names)
        self.names = {_spelling(label): name for label, name in names.items()}
        self._openings = {"[*", "[ ", "* ", "**", "§ ", "§1", "§3"} | {
            spelt(label[:2])
            for label in (*names, *self.names)
            for spelt in (str.lower, str.upper, str.capitalize)
        }
        inline = [label for label, name in names.items() if name in CREDITS]
        self._credits = tuple(inline)
        self._credit = re.compile(f"({'|'.join(map(re.escape, inline))})")

    def name(self, text: str) -> str | None:
        could_be = _SHORTEST_LABEL <= len(text) <= LONGEST_LABEL and not text[-1].isdigit()
        return self.names.get(_spelling(text)) if could_be else None

    def find(self, cells: list[Cell]) -> list[_Label]:
        """The labels among the cells. Most cells are told from one by their first two characters."""
        likely = (at for at, cell in enumerate(cells) if cell.text[:2] in self._openings)
        return [_Label(at, name) for at in likely if (name := self.name(cells[at].text))]

    def starts(self, cell: Cell) -> bool:
        return bool(self.name(cell.text)) or cell.text.startswith(self._credits)

    def detached(self, cells: list[Cell]) -> list[Cell]:
        """Both layouts run the labels of examiners and attorneys into the same cell as their values."""
        cells = cells.copy()
        for at in reversed([at for at, cell in enumerate(cells) if cell.text.startswith(self._credits)]):
            parts = self._credit.split(cells[at].text)[1:]
            cells[at : at + 1] = (replace(cells[at], text=part.strip()) for part in parts)
        return cells


class _Label(NamedTuple):
    place: int
    name: str


class Sections:
    """`head` holds the cells before the first label, `by_name` those under each, and `left` all other text.

    `cells` begins with the document's number. `has_end_mark` says that it also ends where the document does.
    """

    def __init__(self, cells: list[Cell], labels: Labels, has_end_mark: bool) -> None:
        self.labels, self.cells = labels, labels.detached(cells)
        self.by_name: dict[str, list[Cell]] = {}
        self.printed: dict[str, str] = {}  # each section's label
        self.left: list[str] = []
        self._seen: set[str] = set()
        cells, found = self.cells, labels.find(self.cells)
        self._labels: list[Cell] = []
        found = [
            label for label in found if not (is_menu_item(cell := cells[label.place]) and self.is_frame(cell))
        ]
        found = found if has_end_mark else self._without_footer(found)
        self._labels = [cells[place] for place, name in found if name != NOTE]
        self.head = cells[1 : found[0].place] if found else []
        if found:
            ends = [
                *(label.place for label in found[1:]),
                len(cells) if has_end_mark else self._end(found[-1]),
            ]
            for label, end in zip(found, ends, strict=True):
                self.leave(self._open(label.name, cells[label.place], cells[label.place + 1 : end]))
            self.check_outside(cells[ends[-1] :])

    def leave(self, cells: list[Cell]) -> None:
        self.left += (cell.text for cell in cells if _says_anything(cell) and not self.is_frame(cell))

    def is_frame(self, cell: Cell) -> bool:
        """An element that holds the number or a label is the document's, whatever its class."""
        return is_frame(cell, ancestry(self.cells[0])) and is_frame(
            cell, {element for own in (self.cells[0], *self._labels) for element in ancestry(own)}
        )

    def check_outside(self, cells: list[Cell]) -> None:
        """Before and after the document, only a section that has strayed from it is left over."""
        for cell in cells:
            name = self.labels.name(cell.text.partition(":")[0] + ":") or self.labels.name(cell.text)
            has_strayed = name and name not in (NOTE, HEADING, *self.by_name) and not is_menu_item(cell)
            if has_strayed or (len(cell.text) > _LONGEST_BANNER and _PARAGRAPH.search(cell.text)):
                self.leave([cell])

    def in_menus(self) -> list[str]:
        """A menu is never read, so it may hold no section that the page lacks, and no paragraphs."""
        found = []
        for menu in ancestry(self.cells[0])[-1].iter("nav"):
            cells = [
                cell
                for cell in self.labels.detached(cells_within(menu))
                if cell.text and not is_menu_item(cell)
            ]
            cells[:0] = [label for label in self._labels if label.block is menu.getprevious()]
            filled = {name for name, own in self.by_name.items() if any(cell.text for cell in own)}
            for cell, following in pairwise(cells):
                name = self.labels.name(cell.text)
                if name and name not in (NOTE, HEADING, *filled) and not self.labels.name(following.text):
                    found.append(cell.text)
            found += (cell.text for cell in cells if "\n" in cell.text and _PARAGRAPH.search(cell.text))
        return found

    def _without_footer(self, found: list[_Label]) -> list[_Label]:
        """A footer may use the document's words: "Claims", "Notice:"."""
        while found:
            place, name = found[-1]
            cell, is_new = self.cells[place], all(name != other.name for other in found[:-1])
            if is_new and name != NOTE and not is_menu_item(cell) and not self.is_frame(cell):
                break
            found.pop()
        return found

    def _end(self, last: _Label) -> int:
        """Where the element that holds the document ends. If that is the body, the last section does."""
        depth = min(cell.depth for cell in self.cells[1 : last.place + 1])
        rest = self.cells[last.place + 1 :]
        if depth > _BODY_DEPTH:
            ends = (at for at, cell in enumerate(rest) if cell.depth < depth)
        else:
            ends = (at for at, cell in enumerate(rest) if cell.depth <= depth and (at or self.is_frame(cell)))
        return last.place + 1 + next(ends, len(rest))

    def _open(self, name: str, label: Cell, cells: list[Cell]) -> list[Cell]:
        """Give a section its cells, and return those that follow it."""
        if name not in (NOTE, HEADING) and label.text in self._seen:
            return [label, *cells]
        self._seen.add(label.text)
        self.printed[name] = label.text
        end = _size(name, cells)
        own = cells[:end]
        self.by_name.setdefault(name, []).extend(own)
        if own and name != NOTE and (offer := offer_of_more(own[-1])):
            self.left.append(offer)
        return cells[end:]


def _size(name: str, cells: list[Cell]) -> int:
    """How many of the cells after its label belong to the section."""
    filled = (at for at, cell in enumerate(cells) if cell.text)
    if name == HEADING:
        return next(filled, len(cells))
    if name in _SINGLE:
        cells = cells[: next(filled, len(cells)) + 1]
    depth = cells[0].depth if cells else 0  # of the block that holds the label
    for at, cell in enumerate(cells):
        if cell.depth < depth or (cell.is_heading and cell.text and not _is_within_text(name, cell)):
            cells = cells[:at]
            break
    return _text_size(name, cells) if name in _BLOCKS_OF_TEXT and len(cells) > 1 else len(cells)


def _text_size(name: str, cells: list[Cell]) -> int:
    """A text without tables or lists is made of blocks of one kind."""
    filled = [at for at, cell in enumerate(cells) if cell.text]
    if any(_is_within_text(name, cells[at]) for at in filled):
        return len(cells)
    strangers = [at for at in filled if cells[at].tag != cells[filled[0]].tag]
    # Where breaks part the paragraphs, a further block is no paragraph.
    if any((_NEXT_CLAIM if name == "claims" else "\n") in cells[at].text for at in filled):
        strangers += filled[_BLOCKS_OF_TEXT[name] :]
    return min(strangers, default=len(cells))


def _is_within_text(name: str, cell: Cell) -> bool:
    return name in ("description", "background") and cell.tag in _WITHIN_TEXT


def _says_anything(cell: Cell) -> bool:
    return any(map(str.isalnum, cell.text))
