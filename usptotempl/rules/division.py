"""Dividing a page into the parts that each hold one record: cards, table rows, or runs of siblings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

from lxml import etree

from usptotempl.page import Element
from usptotempl.page.sight import is_in_sight
from usptotempl.page.text import BLOCKS, has_text
from usptotempl.page.tree import Node, Text, children, preceding
from usptotempl.rules.grid import Grid
from usptotempl.rules.json_format import Position, Saved
from usptotempl.rules.steps import Finder, Match, Route
from usptotempl.rules.surroundings import is_beside_the_listing

RECORD = "record"  # the tag at the root of a part's copy
COLUMN = "data-column"  # in the copy of a row, each cell has its heading under this name
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class RecordNodes(NamedTuple):
    """The nodes of one record. A table row comes with its heading and its cell for each column."""

    nodes: tuple[Node, ...]
    cells: tuple[tuple[str, Element | None], ...] = ()

    def copy(self) -> Element:
        """A tree of its own, so that no rule can stray into the next record."""
        root = etree.Element(RECORD)
        for node in self.nodes:
            if not isinstance(node, Text):
                root.append(_copy(node))
            elif len(root):
                root[-1].tail = _NOT_XML.sub(" ", node.text)
            else:
                root.text = _NOT_XML.sub(" ", node.text)
        if self.cells:
            del root[0][:]
        for heading, cell in self.cells:
            root[0].append(etree.Element("td") if cell is None else _copy(cell))
            if heading:
                root[0][-1].set(COLUMN, heading)
        return root


def _copy(element: Element) -> Element:
    copy = deepcopy(element)
    copy.tail = None
    return copy


class Division(Saved, frozen=True):
    """The steps lead to an element for each record or, given a `boundary`, to the holders of runs."""

    steps: Route
    unless: tuple[Match, ...] = ()  # elements that are or open no records, such as adverts and headings
    boundary: Match | None = None  # it opens a run
    closes: bool = False  # the boundary ends a run instead
    opens_line: bool = False  # a boundary in the middle of a line does not count
    every: Position = 1  # only each second, or third, boundary counts
    until: tuple[Match, ...] = ()  # what follows the last run
    first_row_heads: bool = False
    headings: tuple[str, ...] = ()  # of the example's table: another may differ in its first alone
    as_seen: bool = True
    own_items: bool = False  # a sidebar or a box of related items holds no records

    def parts(self, finder: Finder) -> list[RecordNodes]:
        return self.divide(self.elements(finder))

    def elements(self, finder: Finder) -> list[Element]:
        found = (node for node in finder.find(self.steps) if not isinstance(node, Text))
        return [element for element in found if self.boundary or not self._rules_out(element)]

    def _rules_out(self, node: Node) -> bool:
        return any(match.fits(node) for match in self.unless)

    def divide(self, elements: list[Element]) -> list[RecordNodes]:
        """The parts that these elements are, or hold."""
        if self.as_seen:
            elements = list(filter(is_in_sight, elements))
        if self.own_items:
            elements = [element for element in elements if not is_beside_the_listing(element)]
        if self.boundary:
            runs = (run for holder in elements for run in self._runs(holder, self.boundary))
            return [RecordNodes(tuple(run)) for run in runs if not self._rules_out(run[0])]
        grids: dict[Element, Grid] = {}
        parts = []
        for element in elements:
            table = next(element.iterancestors("table"), None) if element.tag == "tr" else None
            if table is None:
                parts.append(RecordNodes((element,)))
                continue
            if table not in grids:
                grids[table] = self._grid(table)
            if grids[table].holds_data(element):
                parts.append(_row(element, grids[table]))
        return parts

    def _grid(self, table: Element) -> Grid:
        """The first heading often says what the rows are: "Class" in one table, "Interface" in the next."""
        grid = Grid(table, self.first_row_heads)
        if any(self.headings[1:]) and tuple(grid.headings[1:]) == self.headings[1:]:
            grid.headings = list(self.headings)
        return grid

    def _runs(self, holder: Element, boundary: Match) -> Iterator[list[Node]]:
        runs: list[list[Node]] = [[]]
        met = 0
        for node in children(holder):
            if met and any(match.fits(node) for match in self.until):
                break
            if boundary.fits(node) and (not self.opens_line or opens_line(node)):
                if (met + self.closes) % max(self.every, 1) == 0:
                    runs.append([])
                met += 1
            runs[-1].append(node)
        for run in runs if self.closes else runs[1:]:
            if not self.closes or any(map(has_text, run)):
                yield run


def _row(row: Element, grid: Grid) -> RecordNodes:
    """A cell that spans rows is in each of them. One that spans columns is in the first."""
    cells = grid.rows[row]
    once = (None if at and cell is cells[at - 1] else cell for at, cell in enumerate(cells))
    return RecordNodes((row,), tuple(zip(grid.headings, once, strict=False)))


def opens_line(node: Node) -> bool:
    for earlier in preceding(node):
        if not isinstance(earlier, Text) and (earlier.tag in BLOCKS or earlier.tag == "br"):
            return True
        if has_text(earlier):
            return False
    return True
