"""A page as a flat list of cells, the runs of text that a reader sees apart, grouped under their labels.

Nothing here looks at classes, ids or paths, so wrappers, a new skin and a parser's repairs change nothing.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple

from lxml import etree

from usptotempl.page import Element

# Marks in `Cell.marked`. They are control characters that `str.split` does not take for white space.
BREAK, BOLD, END_BOLD = "\x01", "\x02", "\x03"

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_GRID_CELLS = {"td", "th", "span"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *(
        "dt",
        "fieldset",
        "figure",
        "footer",
        "form",
        "header",
        "hr",
        "html",
        "legend",
        "li",
        "main",
        "ol",
        "p",
    ),
    *("pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_RUNNING_TEXT = _HEADINGS | {"a", "b", "em", "font", "i", "li", "p", "strong", "td", "th"}
_UNSEEN = {"annotation", "button", "nav", "noscript", "script", "style", "svg", "template", "title"}
_BOLD = {"b", "strong"}
_SPECIAL = _BLOCKS | _UNSEEN | _BOLD | {"br", "img", "span"}
_PLACEHOLDERS = {"N/A", "None", "None/None", "null"}
_LONGEST_LABEL = 60


class Cell(NamedTuple):
    text: str  # clean lines, joined by "\n"
    marked: str  # as found, with the marks above
    row: int  # counts the table rows so far
    depth: int  # of the block that holds both this cell and the one before it
    is_heading: bool


def read_cells(root: Element) -> list[Cell]:
    """The cells in page order. The only empty ones are those of tables and grids, which hold a column's place."""
    reader = _Reader()
    # libxml2 puts whatever follows a `</html>` beside the root.
    for tree in (root, *root.itersiblings("*")):
        reader.read(tree)
    return reader.cells


class _Reader:
    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.pieces: list[str] = []
        self.blocks: list[tuple[Element, int]] = []  # those now open, each with the count of cells before it
        self.row = self.depth = self.headings = 0

    def read(self, tree: Element) -> None:
        add = self.pieces.append
        walk = etree.iterwalk(tree, events=("start", "end"))
        for event, element in walk:
            tag = element.tag
            if event == "end":
                if tag in _SPECIAL:
                    self.close(element, tag)
                text = element.tail
            elif tag in _UNSEEN:
                walk.skip_subtree()  # type: ignore[attr-defined]
                continue
            else:
                if tag in _SPECIAL:
                    self.open(element, tag)
                text = element.text
            if text:
                add(text)

    def open(self, element: Element, tag: str) -> None:
        if tag in _BOLD:
            if not _is_highlight(element):
                self.pieces.append(BOLD)
        elif tag == "br":
            self.pieces.append(BREAK)
        elif tag == "img":
            self.pieces.append(" ")
        elif tag != "span" or self.stands_alone(element):
            self.end_cell()
            self.blocks.append((element, len(self.cells)))
            self.row += tag == "tr"
            self.headings += tag in _HEADINGS

    def close(self, element: Element, tag: str) -> None:
        if tag in _BOLD:
            if not _is_highlight(element):
                self.pieces.append(END_BOLD)
        elif self.blocks and self.blocks[-1][0] is element:
            self.end_cell(keep_empty=tag in _GRID_CELLS and self.blocks[-1][1] == len(self.cells))
            self.blocks.pop()
            self.depth = min(self.depth, len(self.blocks))
            self.headings -= tag in _HEADINGS

    def stands_alone(self, span: Element) -> bool:
        """Whether a span is a cell of a grid, as opposed to a few words of running text."""
        parent = span.getparent()
        return (
            parent is not None
            and parent.tag not in _RUNNING_TEXT
            and not (span.tail or "").strip()
            and all(map(str.isspace, reversed(self.pieces)))
        )

    def end_cell(self, keep_empty: bool = False) -> None:
        marked = "".join(self.pieces)
        self.pieces.clear()
        text = clean(marked) if marked.strip() else ""
        if text or keep_empty:
            self.cells.append(Cell(text, marked, self.row, self.depth, self.headings > 0))
            self.depth = len(self.blocks)


def _is_highlight(bold: Element) -> bool:
    """PatFT sets search terms in bold italics, and that must not pass for the bold of a name or a country."""
    return not bold.text and len(bold) == 1 and bold[0].tag == "i" and not bold[0].tail


def clean(marked: str) -> str:
    """Without marks, blank lines or runs of white space."""
    text = " ".join(marked.replace(BOLD, "").replace(END_BOLD, "").split())
    return "\n".join(filter(None, map(str.strip, text.split(BREAK)))) if BREAK in text else text


def known(text: str) -> str | None:
    """None for a blank and for the words that the USPTO prints in place of a value."""
    return text if text and text not in _PLACEHOLDERS else None


def lines(cells: Iterable[Cell]) -> list[str]:
    return [line for cell in cells if known(cell.text) for line in cell.text.split("\n")]


def one_line(cells: Iterable[Cell]) -> str:
    return " ".join(lines(cells))


def paragraphs(texts: Iterable[str]) -> str | None:
    return "\n\n".join(texts) or None


def table_rows(cells: Iterable[Cell]) -> list[list[str]]:
    """The rows that hold anything, with their empty cells."""
    rows = (
        [cell.text.replace("\n", " ") for cell in row] for _, row in groupby(cells, lambda cell: cell.row)
    )
    return [row for row in rows if any(row)]


def _spelling(label: str) -> str:
    return "".join(label.lower().replace(".", "").split())


class Labels:
    """The labels of one layout, each with the name of what follows it. Case, dots and spaces do not count."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self.names = {_spelling(label): name for label, name in names.items()}

    def name(self, text: str) -> str | None:
        return self.names.get(_spelling(text)) if 0 < len(text) <= _LONGEST_LABEL else None

    def split(self, cells: Iterable[Cell]) -> tuple[defaultdict[str, list[Cell]], list[str]]:
        """The cells under each label, with those before the first under "", and the labels that are not known."""
        sections: defaultdict[str, list[Cell]] = defaultdict(list)
        unknown = []
        section, in_form = sections[""], False
        for cell in _detach_credits(cells):
            if name := self.name(cell.text):
                section, in_form = sections[name], cell.text.endswith(":")
            elif in_form and cell.text.endswith(":") and len(cell.text) <= _LONGEST_LABEL:
                unknown.append(cell.text)
                section = []
            else:
                section.append(cell)
        return sections, unknown


_CREDIT = re.compile(r"((?:Primary|Assistant) Examiners?:|Attorney, Agent,? or Firm:)")


def _detach_credits(cells: Iterable[Cell]) -> Iterable[Cell]:
    """Both layouts run the labels of examiners and attorneys into the same cell as their values."""
    for cell in cells:
        if _CREDIT.match(cell.text):
            yield from (cell._replace(text=part.strip()) for part in _CREDIT.split(cell.text)[1:])
        else:
            yield cell
