"""A rule finds a field's value in one way. A field's rules vote."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import Any, Literal, TypeAlias

import msgspec

from usptotempl.page import Element
from usptotempl.page.shapes import Form, Kind, Shape, trimmed_to
from usptotempl.page.text import block_of, text_of
from usptotempl.page.tree import Node, Text, parent
from usptotempl.page.words import squeeze, squeeze_all
from usptotempl.rules.cuts import Cut, split
from usptotempl.rules.inserts import TESTS, Insert, heads_comments
from usptotempl.rules.json_format import Position, Saved, Weight
from usptotempl.rules.markup import Attribute, JsonPath, absolute
from usptotempl.rules.signs import signs_of
from usptotempl.rules.steps import Finder, Match, Route, Step
from usptotempl.rules.surroundings import (
    is_in_closed_panel,
    is_in_one_of_cards,
    is_in_remark,
    is_interruption,
    may_be_anothers,
    says_nothing_is_here,
    with_later_blocks,
)
from usptotempl.rules.value_types import ValueType

Value: TypeAlias = str | list[str] | None
Record: TypeAlias = dict[str, Any]

WEAK_VOTE = 0.05  # of a rule's weight. That is less than any stand-in has, and more than a spare


class Rule(Saved, frozen=True):
    steps: Route
    join: bool = False  # the nodes of the last step are read as one text
    without: tuple[Match, ...] = ()  # elements whose text is left out
    cut: Cut = Cut()
    separators: tuple[str, ...] = ()
    item_cut: Cut = Cut()
    strip: str = ""  # punctuation to strip from the ends of items
    kind: Kind | None = None
    weight: Weight = 1.0
    as_seen: bool = True  # what a reader does not see is left out; off for a value that is hidden
    attribute: Attribute | None = None  # read in place of the node's text
    json: JsonPath | None = None  # read in place of any node
    absolute: bool = False  # the value is a link, to be made absolute
    form: Form | None = None
    own_item: bool = False  # related items, in the markup or in JSON, are passed over
    # The text goes on in the blocks of its class that follow.
    later_blocks: Literal["none", "to a heading", "all"] = msgspec.field(default="none", name="sequels")
    no_asides: bool = False  # adverts within the text, and nodes within a remark, are no part of the value
    omits: tuple[Insert, ...] = ()  # nor are these sorts of insert
    sign: str = ""  # of the nodes found, the only one with this sign is read
    from_end: Position = 0  # of the nodes found, only the one that is this far from the end is read
    other_signs: tuple[str, ...] = ()  # a node with one of these is a neighbour's
    is_single: bool = False  # it found one value on the examples, so its vote is weak where it finds more

    def read(self, finder: Finder, most: int | None = None) -> list[str]:
        """The values that the rule finds, in page order."""
        others = finder.other_things if self.json and self.own_item else ()
        texts = self.json.read(finder.things, others) if self.json else self.texts(finder)
        values = list(islice(self.refine(texts), most))
        return [absolute(link, finder.base) for link in values] if self.absolute and finder.base else values

    def refine(self, texts: Iterable[str]) -> Iterator[str]:
        for text in map(self.cut.apply, texts) if self.cut.marks else texts:
            items = map(self.item_cut.apply, split(text, self.separators)) if self.separators else [text]
            for item in items:
                item = trimmed_to(self.form, item.strip(self.strip)) if self.form else item.strip(self.strip)
                if item and (not self.kind or Shape.of(item).is_of_kind(self.kind)):
                    yield item

    def texts(self, finder: Finder) -> Iterator[str]:
        last = self.steps[-1] if self.join and self.steps else None
        found = finder.find(self.steps[:-1] if last else self.steps)
        if self.sign:
            signed = [node for node in found if self.sign in self.signs_at(node)]
            found = signed if len(signed) == 1 else []
        if self.from_end:
            found = found[::-1][self.from_end - 1 : self.from_end]
        is_whole = not (self.cut.marks or self.separators)
        reading = (
            last,
            self.without,
            self.as_seen,
            self.attribute,
            self.later_blocks,
            self.no_asides,
            self.omits,
            is_whole,
        )
        for node in _shown(found, last, finder) if self.as_seen else found:
            key = (node, reading)
            if key not in finder.texts:
                finder.texts[key] = self._text_at(node, last, is_whole)
            text = finder.texts[key]
            if self._is_a_neighbour(node, text):
                return
            is_doubtful = self.own_item and self.cut.apply(text)  # the tests are too slow for every node
            if not (
                is_doubtful
                and (finder.is_among_related_items(parent(node)) or is_in_one_of_cards(node, found))
            ):
                yield text

    def _is_a_neighbour(self, node: Node, text: str) -> bool:
        if self.no_asides and not self.cut.words and is_in_remark(node):
            return True
        signs = signs_of(node, self.attribute, text) if self.other_signs else ()
        return any(sign in self.other_signs for sign in signs)

    def signs_at(self, node: Node) -> list[str]:
        """What the node's text, or the attribute that the rule reads, tells of itself."""
        return signs_of(node, self.attribute, self._text_at(node, None, False))

    def line_of(self, text: str, finder: Finder) -> str:
        """The whole text of the block in which it reads this value, or "" if it does not."""
        if self.json or self.attribute or text not in self.read(finder, 1):
            return ""
        nodes = finder.find(self.steps)
        own = (node for node in nodes if self.join or text in self.refine([self._text_at(node, None, False)]))
        return next((self.text([block_of(node)]) for node in own), "")

    def gives_value_at(self, node: Node) -> bool:
        return any(self.refine([self._text_at(node, None, False)]))

    def _text_at(self, node: Node, last: Step | None, is_whole: bool) -> str:
        if self.attribute:
            return "" if isinstance(node, Text) else self.attribute.read(node)
        if self.later_blocks == "none":
            return self.text(last.take(node) if last else [node], keep_layout=is_whole)
        blocks = with_later_blocks(node, past_headings=self.later_blocks == "all")
        texts = (self.text(last.take(block) if last else [block], keep_layout=is_whole) for block in blocks)
        return "\n\n".join(filter(None, texts))

    def text(self, nodes: Sequence[Node], *, keep_layout: bool = False) -> str:
        """The text of these nodes, before any cut."""

        def is_left_out(node: Element) -> bool:
            if self.without and self.leaves_out(node):
                return True
            if node is whole:
                return False
            return (self.no_asides and is_interruption(node)) or any(TESTS[sort](node) for sort in self.omits)

        if "comments" in self.omits and self.join:
            nodes = list(takewhile(lambda node: not heads_comments(node), nodes))
        whole = nodes[0] if nodes and (len(nodes) == 1 or "controls" not in self.omits) else None
        skip = is_left_out if self.without or self.no_asides or self.omits else None
        return text_of(nodes, skip, as_seen=self.as_seen, keep_layout=keep_layout)

    @property
    def wording(self) -> list[str]:
        """The labels and names that the rule goes by."""
        matches = [step.match for step in self.steps]
        names = [value for match in matches for _, value in match.attributes]
        return [match.label for match in matches if match.label] + self.cut.words + names

    def leaves_out(self, node: Node) -> bool:
        return any(match.fits(node) for match in self.without)


def _shown(found: Sequence[Node], run: Step | None, finder: Finder) -> Iterator[Node]:
    """The nodes that are in sight or, if there are none, those that a click would show."""

    def subject(node: Node) -> Node:
        """A run may start after a label that only a screen reader is given."""
        return above if run and run.axis == "next" and (above := parent(node)) is not None else node

    is_any_seen = False
    for node in found:
        if not finder.is_out_of_sight(subject(node)):
            is_any_seen = True
            yield node
    if not is_any_seen:
        yield from (node for node in found if is_in_closed_panel(subject(node)))


class Field(Saved, frozen=True):
    rules: tuple[Rule, ...] = ()  # the heaviest first
    is_list: bool = False
    parts: tuple[Field, ...] = ()  # in place of rules, for a list whose items have nothing in common
    listing: str = ""  # in place of rules, the name of the listing whose records are the value
    column: str = ""  # only this field of each of those records, as a list
    passes_over: tuple[str, ...] = ()  # the template's texts that may stand in the value's place, squeezed
    rivals: tuple[Rule, ...] = ()  # with as good a claim: where one gives another value, there is none
    type: ValueType | None = None  # without one, the value is text

    def emptied(self) -> Field:
        """With nothing to read it by."""
        return Field(is_list=self.is_list, type=self.type)

    def value(self, finder: Finder) -> Any:
        """What `read` gives, in the field's type."""
        if not self.type:
            return self.read(finder)
        if self.type.name == "flag":
            return self._flag(finder, self.type)
        found = self.read(finder)
        if isinstance(found, list):
            return list(map(self.type.value_of, found))
        return found and self.type.value_of(
            found, self.line_of(found, finder) if self.type.reads_line else ""
        )

    def has_unread_figure(self, finder: Finder) -> bool:
        """For a field that is null: whether its best rule finds figures that make no single value."""
        if self.type and self.type.name == "flag":
            return False
        best = [rule for rule in self.rules[:1] if rule.steps and rule.form not in (None, "phrase")]
        texts = (rule.cut.apply(text) for rule in best for text in rule.texts(finder))
        return any(each.isdigit() for text in (self.read(finder) or "", *texts) for each in text)

    def line_of(self, text: str, finder: Finder) -> str:
        """The whole text of the block in which the rules have read this one."""
        return next(filter(None, (rule.line_of(text, finder) for rule in self.rules)), "")

    def _flag(self, finder: Finder, flag: ValueType) -> bool | None:
        """Each rule looks for one sign of the thing. Where they disagree, it is not known."""

        def shown_by(rule: Rule) -> Any:
            if not (found := rule.read(finder, 1)):
                return False
            return None if all(map(may_be_anothers, finder.find(rule.steps))) else flag.value_of(found[0])

        signs = set(map(shown_by, self.rules))
        return signs.pop() if len(signs) == 1 else None

    def read(self, finder: Finder) -> Value:
        """The text with the most weight of rules behind it."""
        if self.parts:
            return [item for part in self.parts if isinstance(item := part.read(finder), str)]
        winner = self._winner(finder)
        claims = (self._vote(rival, finder)[0] for rival in self.rivals if winner)
        if any(claim and squeeze_all(claim) != squeeze_all(winner) for claim in claims):
            winner = []
        if self.is_list and len(winner) == 1 and says_nothing_is_here(winner[0]):
            return []
        return winner if self.is_list else next(iter(winner), None)

    def _winner(self, finder: Finder) -> list[str]:
        votes: dict[tuple[str, ...], float] = {}
        values: dict[tuple[str, ...], list[str]] = {}
        uncast = sum(rule.weight for rule in self.rules)
        for rule in self.rules:
            uncast -= rule.weight
            found, weight = self._vote(rule, finder)
            if found:
                key = squeeze_all(found)
                values.setdefault(key, found)
                votes[key] = votes.get(key, 0) + weight
                if 2 * votes[key] >= sum(votes.values()) + uncast:
                    break
        return values[max(votes, key=votes.__getitem__)] if votes else []

    def _vote(self, rule: Rule, finder: Finder) -> tuple[list[str], float]:
        """What one rule finds, and how much that counts."""
        found = rule.read(finder, None if self.is_list else 1 + rule.is_single + len(self.passes_over))
        if self.passes_over:
            found = [text for text in found if squeeze(text) not in self.passes_over]
        if self.is_list or not (found and rule.is_single):
            return found if self.is_list else found[:1], rule.weight
        is_misshapen = rule.form == "number" and "number" not in Shape.of(found[0]).forms
        is_weak = is_misshapen or len({*squeeze_all(found)}) > 1
        return found[:1], rule.weight * (WEAK_VOTE if is_weak else 1)
