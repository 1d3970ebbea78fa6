"""Finding where a value stands in the text of a page."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import accumulate, chain, islice
from typing import NamedTuple

from usptotempl.page.document import Page
from usptotempl.page.sight import is_unseen, text_nodes
from usptotempl.page.text import text_of
from usptotempl.page.tree import Node, following, preceding
from usptotempl.page.words import LONG_TEXT, has_word, squeeze

MOST_SPOTS = 10
LONGEST_SLACK = 400  # characters around a value, beyond which it is taken to occur by chance
LONGEST_GAP = 12  # text nodes that may interrupt a value, and more for a long one


class Spot(NamedTuple):
    """One occurrence of a value: from the text node `first` to `last`, by their numbers in the page."""

    first: int
    last: int
    start: int
    end: int
    slack: int  # characters of those nodes that are not the value's
    skipped: tuple[int, ...] = ()


class Transcript:
    """The text nodes of a page, and their squeezed text end to end. `as_seen` empties the unseen ones."""

    def __init__(self, page: Page, as_seen: bool = False) -> None:
        self.as_seen = as_seen
        pieces = [(node, squeeze(node.text)) for node in text_nodes([page.root])]
        self.nodes = [node for node, text in pieces if text]
        self.texts = [text for _, text in pieces if text]
        if as_seen:
            seen = set(text_nodes([page.root], is_unseen))
            self.texts = [
                text if node in seen else "" for node, text in zip(self.nodes, self.texts, strict=True)
            ]
        self.starts = [0, *accumulate(map(len, self.texts))]
        self.whole = "".join(self.texts)
        self._numbers = {node: number for number, node in enumerate(self.nodes)}

    def numbers(self, nodes: Sequence[Node]) -> list[int]:
        """Which text nodes lie in these nodes."""
        return [self._numbers[part] for part in text_nodes(nodes) if part in self._numbers]

    def shows(self, node: Node) -> bool:
        """Whether the node has a word or a number in this transcript."""
        numbers = (self._numbers[part] for part in text_nodes([node]) if part in self._numbers)
        return any(has_word(self.texts[number]) for number in numbers)

    def is_alone(self, node: Node) -> bool:
        return not any(map(self.shows, chain(preceding(node), following(node))))

    def spots(self, value: str) -> list[Spot]:
        """In page order. Parts of words count only if the value stands nowhere else."""
        wanted = squeeze(value)
        found = list(islice(self._unbroken(wanted), 2000))
        apart = [spot for spot in found if self._stands_apart(spot)]
        return apart or found or list(islice(self._interrupted(wanted), MOST_SPOTS))

    def best_spots(self, value: str) -> list[Spot]:
        """Those that fill their text nodes, and a few of those that nearly do."""
        spots = sorted(self.spots(value), key=lambda spot: spot.slack)
        exact = [spot for spot in spots if not spot.slack]
        partial = [spot for spot in spots if 0 < spot.slack <= max(LONGEST_SLACK, spots[0].slack)]
        return exact[:MOST_SPOTS] + partial[: max(2, MOST_SPOTS // 2 - len(exact))]

    def rows(self, items: Sequence[str]) -> list[list[Spot]]:
        """The places where all the items stand in order, the most compact first."""
        spots = [self.spots(item) for item in items]
        rows: dict[Spot, list[Spot]] = {}
        for head in spots[0][:200]:
            row = [head]
            for choices in spots[1:]:
                at = bisect_left(choices, row[-1].end, key=lambda spot: spot.start)
                row += choices[at : at + 1]
            if len(row) == len(items):
                rows[row[-1]] = row
        ranked = sorted(rows.values(), key=lambda row: row[-1].end - row[0].start + row[0].slack)
        return ranked[: MOST_SPOTS // 2]

    def nearest(self, value: str) -> str:
        """The text on the page that is most like a value which is not on it."""
        wanted = " ".join(value.split())[:200].lower()
        pairs = {wanted[at : at + 2] for at in range(len(wanted))}
        texts = dict.fromkeys(text_of([node])[:200] for node in self.nodes)
        likely = sorted(texts, key=lambda text: -sum(p in text.lower() for p in pairs) / (len(text) + 50))
        return max(likely[:50], key=lambda t: SequenceMatcher(None, wanted, t.lower()).ratio(), default="")

    def _unbroken(self, wanted: str) -> Iterator[Spot]:
        start = -1
        while (start := self.whole.find(wanted, start + 1)) >= 0:
            end = start + len(wanted)
            first, last = bisect_right(self.starts, start) - 1, bisect_left(self.starts, end) - 1
            yield Spot(first, last, start, end, self.starts[last + 1] - self.starts[first] - len(wanted))

    def _interrupted(self, wanted: str) -> Iterator[Spot]:
        """Whole text nodes that spell the value once headings, adverts and the like are passed over."""
        for first in (number for number, text in enumerate(self.texts) if text and wanted.startswith(text)):
            if kept := self._spelling(wanted, first):
                between = (number for number in range(first, kept[-1]) if self.texts[number])
                skipped = tuple(sorted(set(between).difference(kept)))
                if len(wanted) > sum(len(self.texts[number]) for number in skipped) / _room(len(wanted)):
                    yield Spot(first, kept[-1], self.starts[first], self.starts[kept[-1] + 1], 0, skipped)

    def _spelling(self, wanted: str, first: int) -> list[int]:
        """The nodes that spell it from this one on. A word in a box may fit by chance, so all are tried."""
        reach = LONGEST_GAP * _room(len(wanted)) ** 2
        ways = {len(self.texts[first]): [first]}  # by the number of characters that they spell
        for number in (number for number in range(first + 1, len(self.texts)) if self.texts[number]):
            text = self.texts[number]
            for done, kept in list(ways.items()):
                if wanted.startswith(text, done):
                    ways.setdefault(done + len(text), [*kept, number])
                elif number - kept[-1] > reach:
                    del ways[done]
            if not ways or len(wanted) in ways:
                break
        return ways.get(len(wanted), [])

    def _stands_apart(self, spot: Spot) -> bool:
        return self._is_edge(spot.first, spot.start) and self._is_edge(spot.last, spot.end)

    def _is_edge(self, number: int, offset: int) -> bool:
        text, at = self.texts[number], offset - self.starts[number]
        if at in (0, len(text)) or not text[at - 1 : at + 1].isalnum():
            return True
        return at in accumulate(len(squeeze(word)) for word in self.nodes[number].text.split())


def _room(length: int) -> int:
    """How many times its own length may stand between the parts of a value. Long ones are no coincidence."""
    return 3 if length > 2 * LONG_TEXT else 1


def seen_transcript(page: Page) -> Transcript:
    return Transcript(page, as_seen=True)


_squeezed_character = lru_cache(maxsize=4096)(squeeze)


def around(text: str, value: str) -> Iterator[tuple[str, str]]:
    """What stands before and after each occurrence of the value in a text."""
    squeezed = list(map(_squeezed_character, text))
    origin = [at for at, chars in enumerate(squeezed) for _ in chars]
    whole, wanted, start = "".join(squeezed), squeeze(value), -1
    while (start := whole.find(wanted, start + 1)) >= 0:
        yield text[: origin[start]], text[origin[start + len(wanted) - 1] + 1 :]
