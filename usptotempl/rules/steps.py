"""The way to a value: a few steps through the page, as in XPath but kept as data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, Literal, TypeAlias

from usptotempl.page import Element, tree
from usptotempl.page.sight import is_unseen
from usptotempl.page.text import opening_of
from usptotempl.page.tree import Inherited, Node, Text
from usptotempl.page.words import label_words, without_remarks
from usptotempl.rules.grid import cells_under
from usptotempl.rules.json_format import Position, Saved
from usptotempl.rules.markup import about_other_items, base_of, things_in
from usptotempl.rules.surroundings import is_box_of_related_items

ANY = "*"
TEXT = "#text"
LONGEST_LABEL = 60

Axis: TypeAlias = Literal["descendant", "child", "parent", "next", "previous", "onward", "below", "cell"]


class Match(Saved, frozen=True):
    """What a node must be. It may have more class names and a longer `href`, but "" stands for none."""

    tag: str = ANY
    attributes: tuple[tuple[str, str], ...] = ()
    label: str = ""
    any_remark: bool = False  # the label may have a remark in brackets
    inline: bool = False  # a colon and more text may follow the label

    def fits(self, node: Node) -> bool:
        if isinstance(node, Text):
            if self.tag != ANY and (self.tag != TEXT or node.text.isspace()):
                return False
        elif self.tag not in (node.tag, ANY):
            return False
        else:
            for name, wanted in self.attributes:
                found = node.get(name, "")
                if found != wanted and not (wanted and _extends(name, found, wanted)):
                    return False
        return not self.label or self._opens(node)

    def _opens(self, node: Node) -> bool:
        """Whether the label is the node's first text."""
        text = opening_of(node).partition(":")[0] if self.inline else opening_of(node)
        words = label_words(self.label)
        # Most texts are turned away by the first two tests, which are cheap.
        if len(text) > 2 * LONGEST_LABEL or (words and words[0][:-1] not in text.lower()):
            return False
        return label_words(without_remarks(text) if self.any_remark else text) == words


def _extends(name: str, found: str, wanted: str) -> bool:
    if name == "class":
        return wanted.partition(" ")[0] in found and set(found.split()).issuperset(wanted.split())
    return name == "href" and found.startswith(wanted)


class Step(Saved, frozen=True):
    """A move from a node, along an axis, to the nodes that match."""

    axis: Axis
    match: Match = Match()
    position: Position = 0  # among the nodes that match: 1 is the first, -1 the last, 0 all of them
    until: tuple[Match, ...] = ()  # the walk ends before a node that fits any of these
    outside_brackets: bool = False
    column: str = ""  # for the cells of a table: the words of their column's heading
    row: str = ""  # and, if given, those of their row's

    def take(self, start: Node) -> list[Node]:
        met = _descendants(start, self.match) if self.axis == "descendant" else self._neighbours(start)
        if self.until:
            met = takewhile(lambda node: not any(stop.fits(node) for stop in self.until), met)
        if self.outside_brackets:
            met = _outside_brackets(met)
        found = filter(self.match.fits, met)
        if self.position > 0:
            return list(islice(found, self.position - 1, self.position))
        return list(found)[self.position :]

    def _neighbours(self, start: Node) -> Iterable[Node]:
        if self.axis == "cell":
            return () if isinstance(start, Text) else cells_under(start, self.column, self.row)
        elements_will_do = self.match.tag not in (ANY, TEXT) and not (self.until or self.outside_brackets)
        if self.axis == "child" and elements_will_do and not isinstance(start, Text):
            return start
        return _AXES[self.axis](start)


Route: TypeAlias = tuple[Step, ...]

_AXES: dict[Axis, Callable[[Node], Iterable[Node]]] = {
    "child": tree.children,
    "parent": lambda node: [] if (above := tree.parent(node)) is None else [above],
    "next": tree.following,
    "previous": tree.preceding,
    "onward": tree.onward,
    "below": tree.below,
}


def _descendants(start: Node, match: Match) -> Iterable[Node]:
    if isinstance(start, Text):
        return ()
    found = start.iterdescendants(match.tag if match.tag.isalnum() else ANY)
    if not match.attributes:
        return found
    # Most of the time of an extraction is spent here, so the many misses are weeded out cheaply.
    name, wanted = match.attributes[0]
    part = wanted.partition(" ")[0]
    return (element for element in found if part in element.get(name, ""))


def _outside_brackets(siblings: Iterable[Node]) -> Iterator[Node]:
    depth = 0
    for node in siblings:
        if not depth:
            yield node
        if isinstance(node, Text):
            depth = max(0, depth + node.text.count("(") - node.text.count(")"))


class Finder:
    """Follows routes through one page. Routes that begin alike share the work."""

    def __init__(self, root: Element, url: str | None = None, outer: Finder | None = None) -> None:
        """`outer` is the whole page's finder, if `root` is the copy of one record."""
        self.root, self._url, self._outer = root, url, outer
        self._found: dict[Route, list[Node]] = {(): [root]}
        self.texts: dict[object, str] = {}
        self.records: dict[int, Any] = {}  # see `RecordRules.find`
        self.is_out_of_sight = Inherited(is_unseen)
        self.is_among_related_items = Inherited(is_box_of_related_items)

    @cached_property
    def base(self) -> str:
        return self._outer.base if self._outer else base_of(self.root, self._url)

    @cached_property
    def things(self) -> list[dict[str, Any]]:
        return things_in(self.root)

    @cached_property
    def other_things(self) -> list[dict[str, Any]]:
        return about_other_items(self.things, self.root)

    def find(self, route: Route) -> list[Node]:
        known = len(route)
        while (found := self._found.get(route[:known])) is None:
            known -= 1
        for step in route[known:]:
            known += 1
            found = list(dict.fromkeys(node for start in found for node in step.take(start)))
            self._found[route[:known]] = found
        return found
