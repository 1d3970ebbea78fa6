"""A page as a flat list of cells, the runs of text that a reader sees apart, grouped under their labels.

Nothing here looks at classes, ids or paths, so wrappers, a new skin and a parser's repairs change nothing.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import groupby

from usptotempl.page import Element

# Marks in `Cell.marked`. They are control characters that `str.split` does not take for white space.
BREAK, BOLD, END_BOLD, LINK, OFFER = "\x01", "\x02", "\x03", "\x04", "\x05"

# How a page says that it holds back the rest of a text or a list.
MORE = re.compile(
    r"(?:\b(?:Show|View|Load|Read|Expand|Display|See(?= all| more))"
    r" (?:\d+ |the )?(?i:all|more|full|rest|remaining)\b"
    r"|\b(?:Next page|Page \d+ of \d+|Continue reading|Sign in to|Log in to)\b|\b\d+ more\b"
    r"|\bAll (?:\d+ )?claims\b)[^.\n]{0,40}\.*$"
)
_PAGER = re.compile(r"(?i)\bnext page\b|\bpage \d+ of \d+|\bmore (?:claims|text)\b")
_ONWARD = re.compile(r"(?i)\b(?:all|more|next|rest|full|expand|page \d+ of \d+)\b")

# What stands over other text and is no part of it. PatFT centres its headings.
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "button"}
_GRID_CELLS = {"td", "th", "span"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dialog", "dt", "fieldset", "figure", "footer", "form", "header", "hr", "html", "legend", "li", "main"),
    *("ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_RUNNING_TEXT = _HEADINGS | {"a", "b", "em", "font", "i", "li", "p", "strong", "td", "th"}
_UNSEEN = {"annotation", "nav", "noscript", "script", "style", "svg", "template", "title"}
_BOLD = {"b", "strong"}
_CONTROLS = {"button", "img", "input", "nav"}  # their words may be in an attribute
_AROUND_TEXT = {"body", "dialog", "footer", "header"}
_HOLDING_BACK = {"iframe", "noscript", "template"}
_STAND_INS = {"img": " ", **dict.fromkeys(_UNSEEN, "")}
_SPECIAL = {*_BLOCKS, *_BOLD, *_STAND_INS, *_CONTROLS, *_HOLDING_BACK, "span", "a"}
_WIDE_SPACES = [space for space in map(chr, range(0x80, 0x3001)) if space.isspace()]
_TO_SPACE = bytes(ord(" ") if code < 0x80 and chr(code).isspace() else code for code in range(256))
_MARKS = (BOLD + END_BOLD + LINK).encode()
_PLACEHOLDERS = ("N/A", "None", "None/None", "null")  # a set would hash every long text
_LONGEST_CENTRED_HEADING = 60


@dataclass(slots=True)
class Cell:
    """One run of text, with where it stands."""

    text: str  # clean lines, joined by "\n"
    marked: str  # as found, with the marks above
    row: int  # counts the table rows so far
    depth: int  # of the block that holds both this cell and the one before it
    is_heading: bool
    block: Element | None = None  # the innermost one

    @property
    def tag(self) -> str:
        return "" if self.block is None else self.block.tag


def read_cells(root: Element) -> list[Cell]:
    """The cells in page order. Only tables and grids have empty ones, which hold a column's place."""
    # libxml2 puts whatever follows a `</html>` beside the root.
    return _Reader().read(iter([root, *root.itersiblings("*")]))


def cells_within(element: Element) -> list[Cell]:
    """The cells of an element that `read_cells` passes over."""
    block = deepcopy(element)
    block.tag, block.tail = "div", None
    return read_cells(block)


class _Reader:
    """Most of an extractor's time is spent here, so elements without children take short cuts."""

    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self.pieces: list[str] = []
        self.blocks: list[
            tuple[Element, str, int]
        ] = []  # those now open, with the count of cells before each
        self.row = self.depth = self.headings = 0

    def read(self, elements: Iterator[Element]) -> list[Cell]:  # noqa: C901 - calls cost more than branches
        pieces = self.pieces  # of the cell that is being read; white space before it is dropped
        parents: list[tuple[Element, str, Iterator[Element]]] = []  # pages nest too deep for recursion
        while True:
            for element in elements:
                tag = element.tag
                if tag == "br":
                    pieces.append(BREAK)
                elif len(element) and tag not in _UNSEEN:
                    if tag in _SPECIAL:
                        self.open(element, tag)
                    if (text := element.text) and (pieces or not text.isspace()):
                        pieces.append(text)
                    parents.append((element, tag, elements))
                    elements = iter(element)
                    break
                elif tag in _BOLD:
                    pieces.append(f"{BOLD}{element.text or ''}{END_BOLD}")
                elif tag in _BLOCKS or (tag == "span" and self.stands_alone(element)):
                    self.read_leaf_block(element, tag)
                elif text := self.inline_text(element, tag) if tag in _SPECIAL else element.text:
                    pieces.append(text)
                if (text := element.tail) and (pieces or not text.isspace()):
                    pieces.append(text)
            else:
                if not parents:
                    return self.cells
                element, tag, elements = parents.pop()
                if tag in _SPECIAL:
                    self.close(element, tag)
                if (text := element.tail) and (pieces or not text.isspace()):
                    pieces.append(text)

    def inline_text(self, element: Element, tag: str) -> str | None:
        if tag == "a":
            text = element.text
            return LINK + text if text and not text[-1].isdigit() else text
        if tag in _CONTROLS or tag in _HOLDING_BACK:
            self.read_offer(element, tag)
        return _STAND_INS.get(tag, element.text)

    def read_offer(self, element: Element, tag: str) -> None:
        """An element that shows no running text gets a cell if it leads to, or holds, the rest of a text."""
        words = element.get("alt" if tag == "img" else "value") or element.get("aria-label", "")
        if tag != "img":
            words = clean(" ".join([words, *map(str, element.itertext())]))
        if tag in _HOLDING_BACK:
            is_offer = bool(words or element.get("src")) and self.follows_text()
        elif not _ONWARD.search(words) or (tag == "img" and next(element.iterancestors("a"), None) is None):
            return
        else:
            is_offer = bool(_PAGER.search(words)) or self.follows_text()
        if is_offer:
            self.end_cell()
            text = words or f"<{tag}>"
            self.cells.append(Cell(text, OFFER + text, self.row, self.depth, True, element))

    def follows_text(self) -> bool:
        """Whether running text comes just before, in the same part of the page."""
        if "".join(self.pieces).strip(f" \n{BREAK}{LINK}"):
            return True
        last, (block, tag, _) = self.cells[-1] if self.cells else None, self.blocks[-1]
        if last is None or last.block is None or last.is_heading or {tag, last.tag} & _AROUND_TEXT:
            return False
        return block in (last.block, last.block.getparent())

    def read_leaf_block(self, element: Element, tag: str) -> None:
        if self.pieces:
            self.end_cell()
        marked = element.text or ""
        text = " ".join(marked.split()) if marked.isprintable() else clean(marked)
        if text or tag in _GRID_CELLS:
            self.cells.append(
                Cell(text, marked, self.row, self.depth, self.headings > 0 or tag in _HEADINGS, element)
            )
            self.depth = len(self.blocks)
        elif tag == "button":
            self.read_offer(element, tag)

    def open(self, element: Element, tag: str) -> None:
        if tag in _BOLD:
            self.pieces.append("" if _is_highlight(element) else BOLD)
        elif tag == "a":
            self.pieces.append(LINK if element.text else "")
        elif tag != "span" or self.stands_alone(element):
            if self.pieces:
                self.end_cell()
            self.blocks.append((element, tag, len(self.cells)))
            if tag == "tr":
                self.row += 1
            elif tag in _HEADINGS:
                self.headings += 1

    def close(self, element: Element, tag: str) -> None:
        blocks = self.blocks
        if tag in _BOLD:
            self.pieces.append("" if _is_highlight(element) else END_BOLD)
        elif blocks and blocks[-1][0] is element:
            keep_empty = tag in _GRID_CELLS and blocks[-1][2] == len(self.cells)
            if self.pieces or keep_empty:
                self.end_cell(keep_empty)
            if blocks.pop()[2] == len(self.cells) and tag == "button":
                self.read_offer(element, tag)
            self.depth = min(self.depth, len(blocks))
            if tag in _HEADINGS:
                self.headings -= 1

    def stands_alone(self, span: Element) -> bool:
        """Whether a span is a cell of a grid, as opposed to a few words of running text."""
        if (span.tail or "").strip() or (self.pieces and "".join(self.pieces[-6:]).strip()):
            return False
        parent = span.getparent()
        return parent is not None and parent.tag not in _RUNNING_TEXT

    def end_cell(self, keep_empty: bool = False) -> None:
        marked = "".join(self.pieces).strip()
        self.pieces.clear()
        if (text := clean(marked)) or keep_empty:
            block, tag, _ = self.blocks[-1] if self.blocks else (None, "", 0)
            is_heading = self.headings > 0 or (tag == "center" and len(text) <= _LONGEST_CENTRED_HEADING)
            self.cells.append(Cell(text, marked, self.row, self.depth, is_heading, block))
            self.depth = len(self.blocks)


def _is_highlight(bold: Element) -> bool:
    """PatFT sets search terms in bold italics, and that must not pass for the bold of a name or a country."""
    return not bold.text and len(bold) == 1 and bold[0].tag == "i" and not bold[0].tail


def clean(marked: str) -> str:
    """Without marks, blank lines or runs of white space."""
    if BREAK not in marked:
        return " ".join(marked.replace(BOLD, "").replace(END_BOLD, "").replace(LINK, "").split())
    # The same for a long text, where splitting into words would take longer than parsing the page.
    for space in () if marked.isascii() else _WIDE_SPACES:
        marked = marked.replace(space, " ")
    data = marked.encode().translate(_TO_SPACE, _MARKS)
    data = b" ".join(filter(None, map(bytes.strip, data.split(b"  "))))
    return b"\n".join(filter(None, map(bytes.strip, data.split(BREAK.encode())))).decode()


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
