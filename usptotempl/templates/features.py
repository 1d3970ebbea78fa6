"""The paper's five features of a DOM tree. libxml2 does the counting, so no element reaches Python."""

from __future__ import annotations

from bisect import bisect_left
from functools import cache
from typing import NamedTuple, cast

from lxml import etree

from usptotempl.page import Element, Html, Page

_NODES = etree.XPath("count(descendant-or-self::*)")
_BRANCHES_BELOW = etree.XPath("count(descendant::*/node()[1])")


class DomFeatures(NamedTuple):
    nodes: int
    internal_nodes: int
    edges: int
    depth: int
    branch_nodes: int


def dom_features(html: Html) -> DomFeatures:
    """Count a page's elements, those with any child (without and with the root), its edges and its depth.

    >>> dom_features("<p>One<br>two</p>")
    DomFeatures(nodes=4, internal_nodes=2, edges=3, depth=4, branch_nodes=3)
    """
    return Page.of(html).derive(_count)


def _count(page: Page) -> DomFeatures:
    root = page.root
    nodes = int(cast("float", _NODES(root)))
    internal = int(cast("float", _BRANCHES_BELOW(root)))
    return DomFeatures(nodes, internal, nodes - 1, _depth(root), internal + (nodes > 1 or bool(root.text)))


def _depth(root: Element) -> int:
    beyond = 16
    while _reaches(beyond)(root):
        beyond *= 2
    return bisect_left(range(beyond), True, lo=2, key=lambda depth: not _reaches(depth)(root)) - 1


@cache
def _reaches(depth: int) -> etree.XPath:
    return etree.XPath(f"boolean(self::*{'/*' * (depth - 1)})")
