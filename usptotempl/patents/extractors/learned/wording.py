"""A learned layout's own text. What a page has beyond that and the values read from it is left over."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from usptotempl.page import Element, Page
from usptotempl.page.shapes import pattern_of
from usptotempl.patents.extractors.cells import Cell, read_cells
from usptotempl.patents.extractors.leftovers import ancestry, is_frame, is_menu_item, offer_of_more
from usptotempl.rules import json_format

_WORD = re.compile(r"[^\W\d_]+|\d+")
_COUNTER = re.compile(r"\b\d{1,4}\b")  # of a paragraph, a claim or a hit
_LONGEST_WORDING = 200
_SHORTEST_LANDMARK = 6  # letters of a value that shows where the document is
_JOINING_WORDS = ("and", "n a", "none")  # which a layout may print too rarely for a teacher to show
_LABEL_TAGS = ("th", "dt", "caption", "summary")
_WITHIN_ANY_TEXT = ("td", "th", "pre", "li")
_TAKEN = "|"


class Remainder(NamedTuple):
    """A run of words on a page that is in no value."""

    words: str  # without punctuation
    line: str
    cell: Cell
    is_inside: bool = True  # the document, as opposed to the page around it

    @property
    def phrase(self) -> str:
        return _COUNTER.sub("#", self.words.lower())

    def slot(self, label: str) -> str:
        """Where the words stand and what they look like."""
        return f"{label} > {self.cell.tag} > {' '.join(pattern_of(self.words).split()[:4])}"


class Wording(json_format.Saved, frozen=True):
    phrases: tuple[str, ...]  # labels and the like
    slots: tuple[str, ...]  # places of text that varies, and for which the record has no key
    around: tuple[str, ...]  # the phrases that also stand outside the document
    text_tags: tuple[str, ...]  # the kinds of block that long texts are made of

    def left_over(self, page: Page, values: Sequence[str]) -> list[str]:
        """The lines that hold more than this wording and these values, or that a value should not hold."""
        known = {*self.text_tags, *_WITHIN_ANY_TEXT}
        misplaced = [line for tag, line in text_tags(page, values).items() if tag not in known]
        return self._unread(remainders(page, values)) + misplaced

    def _unread(self, found: list[Remainder]) -> list[str]:
        """Unknown text within the document, and known labels beyond the part of it that was read."""
        inside = [rest for rest in found if rest.is_inside]
        unknown = _labelled(inside, {*self.phrases, *_JOINING_WORDS})
        labels = {*self.phrases} - {*self.around, *(rest.phrase for rest in inside)}
        return [rest.line for label, rest in unknown if rest.slot(label) not in self.slots] + [
            rest.line for rest in found if rest.phrase in labels and not is_menu_item(rest.cell)
        ]


class TeacherText(NamedTuple):
    """What is known of one teacher's page."""

    remainders: list[Remainder]
    text_tags: Iterable[str]
    missed: list[str]  # values of its true record, as it prints them, that the rules did not read

    def own_text(self) -> list[Remainder]:
        """The document's remainders, less those that hold a missed value or are a part of one."""
        missed = [f" {words} " for text in self.missed for words in map(_words, text.split("\n")) if words]
        by_word = defaultdict(set)  # a page may have a thousand of each
        for text in missed:
            for word in text.split():
                by_word[word].add(text)

        def is_data(rest: Remainder) -> bool:
            words, line = f" {rest.words} ", f" {_words(rest.line)} "
            near = (text for word in set(words.split()) for text in by_word.get(word, ()))
            return any(text in words or (words in text and (text in line or line in text)) for text in near)

        return [rest for rest in self.remainders if rest.is_inside and not is_data(rest)]


def learn_wording(teachers: Sequence[TeacherText]) -> Wording:
    """Whatever the teachers' pages have besides the values of their true records."""
    pages = [teacher.own_text() for teacher in teachers]
    counts = Counter(phrase for page in pages for phrase in {rest.phrase for rest in page})
    phrases = {phrase for phrase, count in counts.items() if count > 1}
    varying = [
        [(rest.slot(label), rest.phrase) for label, rest in _labelled(page, phrases)] for page in pages
    ]
    slots = Counter(slot for page in varying for slot in dict(page))
    phrases |= {
        phrase for slot, phrase in chain(*varying) if slots[slot] == 1 and len(phrase) <= _LONGEST_WORDING
    }
    around = {rest.phrase for teacher in teachers for rest in teacher.remainders if not rest.is_inside}
    return Wording(
        tuple(sorted(phrases)),
        tuple(sorted(slot for slot, count in slots.items() if count > 1)),
        tuple(sorted(phrases & around)),
        tuple(sorted({tag for teacher in teachers for tag in teacher.text_tags})),
    )


def _labelled(found: Iterable[Remainder], phrases: set[str]) -> Iterator[tuple[str, Remainder]]:
    """The remainders that are no known phrase, each with the last label before it."""
    label = ""
    for rest in found:
        if rest.phrase not in phrases:
            yield label, rest
        elif rest.line.endswith(":") or rest.cell.is_heading or rest.cell.tag in _LABEL_TAGS:
            label = rest.phrase


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text))


def _cells(page: Page) -> list[Cell]:
    return [cell for cell in read_cells(page.root) if cell.text]


def text_tags(page: Page, values: Sequence[str]) -> dict[str, str]:
    """The kinds of block that hold the values of several lines, each with one such line."""
    wanted = {line for value in values if "\n" in value for line in value.split("\n")}
    openings = [(cell.tag, cell.text.partition("\n")[0]) for cell in page.derive(_cells)]
    counts = Counter(line for _, line in openings)
    return {tag: line for tag, line in openings if line in wanted and counts[line] == 1}


def remainders(page: Page, values: Iterable[str]) -> list[Remainder]:
    """What remains of the page's text once the values are taken out, without banners, menus and footers."""
    cells = page.derive(_cells)
    wanted = {line for value in values for line in value.split("\n")}
    lines = [(at, line) for at, cell in enumerate(cells) for line in cell.text.split("\n")]
    counts = Counter(line for _, line in lines)
    # Most text stands on lines of its own. The rest shares a line with a label, or runs over several cells.
    parts = {_words(line) for line in wanted if not counts[line] or len(line) < _LONGEST_WORDING} - {""}
    spread = _TAKEN.join(f" {_words(line)} " for line in wanted if not counts[line])
    longest_first = sorted(parts, key=lambda part: (-len(part), part))
    landmarks: list[int] = []
    found: list[tuple[int, str, str]] = []
    for at, line in lines:
        runs = [] if line in wanted else _without(_words(line), longest_first, spread)
        size = sum(map(len, runs))
        if counts[line] == 1 and len(line) >= 2 * size + _SHORTEST_LANDMARK:
            landmarks.append(at)
        found += ((at, run, line) for run in runs)
    first, last = (landmarks[0], landmarks[-1]) if landmarks else (0, len(cells) - 1)
    document, own = _extent(cells, first, last), cells[landmarks[len(landmarks) // 2] if landmarks else 0]
    framed = {at for at in {at for at, _, _ in found} if is_frame(cells[at], ancestry(own))}
    offers = [
        (offer, cell) for cell in cells[document.start : document.stop + 1] if (offer := offer_of_more(cell))
    ]
    return [
        Remainder(run, line, cells[at], at in document) for at, run, line in found if at not in framed
    ] + [Remainder(_words(offer), offer, cell) for offer, cell in offers]


def _without(words: str, parts: Sequence[str], spread: str) -> list[str]:
    """The runs of words that are left when each part is taken out."""
    text = f" {words} "
    if text in spread:
        return []
    for part in parts:
        if part in text:
            # Twice, since neighbours share the space between them.
            text = text.replace(f" {part} ", f" {_TAKEN} ").replace(f" {part} ", f" {_TAKEN} ")
    return [run for run in map(str.strip, text.split(_TAKEN)) if run]


def _extent(cells: list[Cell], first: int, last: int) -> range:
    """The cells of the element that holds both, or else of the body's children from one to the other."""
    opening, closing = ancestry(cells[first]), ancestry(cells[last])
    shared = [element for element in opening if element in closing]
    depth = len(shared) + (not shared or shared[0].tag in ("body", "html"))

    def is_within(at: int, edge: list[Element]) -> bool:
        return 0 <= at < len(cells) and len(edge) >= depth and edge[-depth] in ancestry(cells[at])

    while is_within(first - 1, opening):
        first -= 1
    while is_within(last + 1, closing):
        last += 1
    return range(first, last + 1)
