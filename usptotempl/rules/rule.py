"""A rule finds a field's value in one way. A field's rules vote."""

from __future__ import annotations

from typing import NamedTuple

from usptotempl.rules.cuts import Cut, split
from usptotempl.rules.nodes import Node, text_of
from usptotempl.rules.steps import Finder, Match, Route
from usptotempl.rules.text import Kind, Value, kind_of, squeeze_all


class Rule(NamedTuple):
    steps: Route
    join: bool = False  # the nodes of the last step are read as one text
    without: tuple[Match, ...] = ()  # elements whose text is left out
    cut: Cut = Cut()
    separators: tuple[str, ...] = ()
    item_cut: Cut = Cut()
    strip: str = ""  # punctuation that clings to the ends of items
    kind: Kind | None = None
    weight: float = 1.0

    def read(self, finder: Finder) -> list[str]:
        """Every value that the rule finds, in page order."""
        source = (self.steps, self.join, self.without)
        if source not in finder.texts:
            finder.texts[source] = self._texts(finder)
        return self.refine(finder.texts[source])

    def refine(self, texts: list[str]) -> list[str]:
        if any(self.cut):
            texts = [self.cut.apply(text) for text in texts]
        if self.separators:
            texts = [self.item_cut.apply(item) for text in texts for item in split(text, self.separators)]
        if self.strip:
            texts = [text.strip(self.strip) for text in texts]
        return [text for text in texts if text and self.kind in (None, self.kind and kind_of(text))]

    def _texts(self, finder: Finder) -> list[str]:
        if self.join:
            groups = [self.steps[-1].take(start) for start in finder.find(self.steps[:-1])]
        else:
            groups = [[node] for node in finder.find(self.steps)]
        return [text_of(group, self.leaves_out if self.without else None) for group in groups]

    def leaves_out(self, node: Node) -> bool:
        return any(match.fits(node) for match in self.without)


class Field(NamedTuple):
    rules: tuple[Rule, ...] = ()  # the heaviest first
    is_list: bool = False

    def read(self, finder: Finder) -> Value:
        votes: dict[tuple[str, ...], float] = {}
        values: dict[tuple[str, ...], list[str]] = {}
        uncast = sum(rule.weight for rule in self.rules)
        for rule in self.rules:
            uncast -= rule.weight
            if found := rule.read(finder)[: None if self.is_list else 1]:
                key = squeeze_all(found)
                values.setdefault(key, found)
                votes[key] = votes.get(key, 0) + rule.weight
                if 2 * votes[key] >= sum(votes.values()) + uncast:
                    break
        winner = values[max(votes, key=votes.__getitem__)] if votes else []
        return winner if self.is_list else next(iter(winner), None)
