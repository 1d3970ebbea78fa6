"""Moving about a page in which text is a node too."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple, TypeAlias

from usptotempl.page.document import Element


class Text(NamedTuple):
    """The text that opens an element, or the tail that follows it."""

    owner: Element
    is_tail: bool

    @property
    def text(self) -> str:
        return (self.owner.tail if self.is_tail else self.owner.text) or ""


Node: TypeAlias = Element | Text


def parent(node: Node) -> Element | None:
    if isinstance(node, Text):
        return node.owner.getparent() if node.is_tail else node.owner
    return node.getparent()


def lineage(node: Node) -> list[Node]:
    """The root, and so on down to the node itself."""
    above = parent(node)
    return [node] if above is None else [node, above, *above.iterancestors()][::-1]


class Inherited:
    """A test that a node passes if it, or anything that holds it, passes `own`. Answers are remembered."""

    def __init__(self, own: Callable[[Node], bool]) -> None:
        self._own = own
        self._known: dict[Node | None, bool] = {None: False}

    def __call__(self, node: Node | None) -> bool:
        unknown = []
        while node is not None and node not in self._known:
            unknown.append(node)
            node = parent(node)
        passes = self._known[node]
        for each in reversed(unknown):
            self._known[each] = passes = passes or self._own(each)
        return passes


def fork(one: Node, other: Node) -> tuple[list[Node], list[Node], list[Node]]:
    """The ancestors that two nodes share, and the rest of the way down to each."""
    ours, theirs = lineage(one), lineage(other)
    shared = sum(a == b for a, b in zip(ours, theirs, strict=False))
    return ours[:shared], ours[shared:], theirs[shared:]


def children(node: Node) -> Iterator[Node]:
    if isinstance(node, Text):
        return
    if node.text:
        yield Text(node, False)
    yield from _with_tails(node)


def following(node: Node) -> Iterator[Node]:
    if isinstance(node, Text):
        return _with_tails(node.owner.itersiblings() if node.is_tail else node.owner)
    siblings = _with_tails(node.itersiblings())
    return chain([Text(node, True)], siblings) if node.tail else siblings


def preceding(node: Node) -> Iterator[Node]:
    """Earlier siblings, the nearest first."""
    if isinstance(node, Text):
        if not node.is_tail:
            return
        node = node.owner
        yield node
    for sibling in node.itersiblings(preceding=True):
        if sibling.tail:
            yield Text(sibling, True)
        yield sibling
    if (above := node.getparent()) is not None and above.text:
        yield Text(above, False)


def onward(node: Node) -> Iterator[Node]:
    return chain([node], following(node))


def column(cell: Node) -> list[Element]:
    """The cells of a table's column from the top down, or nothing if the node is in no regular column."""
    if isinstance(cell, Text) or (row := cell.getparent()) is None or row.tag != "tr":
        return []
    table = next(row.iterancestors("table"), row)
    rows = [other for part in table for other in ([part] if part.tag == "tr" else part)]
    return [other[row.index(cell)] for other in rows if len(other) == len(row)]


def below(cell: Node) -> Iterable[Node]:
    cells = column(cell)
    return cells[cells.index(cell) + 1 :] if cell in cells else ()


def _with_tails(elements: Iterable[Element]) -> Iterator[Node]:
    for element in elements:
        yield element
        if element.tail:
            yield Text(element, True)
