"""A table as the grid that a reader sees: cells that span, under headings."""

from __future__ import annotations

from collections.abc import Iterable

from usptotempl.page import Element, PageRefused
from usptotempl.page.sight import is_unseen, text_nodes
from usptotempl.page.text import text_of
from usptotempl.page.words import label_words

WIDEST = 200  # columns that one cell may span
MOST_CELLS = 1_000_000  # of a grid, in which a cell counts in each row and column that it spans


class Grid:
    """`rows` gives each `tr` its cell in each column, and `headings` each column's words.

    With `first_row_heads`, the first row is the headings however it is marked up.
    """

    def __init__(self, table: Element, first_row_heads: bool = False) -> None:
        self.rows: dict[Element, list[Element | None]] = {}
        hanging: dict[int, tuple[Element, int]] = {}  # by column: a cell from above, and its last row
        group, size = None, 0
        rows = (row for row in table.iter("tr") if next(row.iterancestors("table"), table) is table)
        for number, row in enumerate(rows):
            if row.getparent() is not group:  # no cell reaches out of its tbody
                group, hanging = row.getparent(), {}
            cells = {at: cell for at, (cell, last) in hanging.items() if last >= number}
            at = 0
            for cell in row.iterchildren("td", "th"):
                while at in cells:
                    at += 1
                last = number + (_span(cell, "rowspan") or 2**16) - 1
                for column in range(at, at + min(_span(cell, "colspan") or 1, WIDEST)):
                    cells[column] = cell
                    hanging[column] = cell, last
                if size + len(cells) > MOST_CELLS:
                    break
            if (size := size + max(cells, default=0) + 1) > MOST_CELLS:
                raise PageRefused(f"a table has more than the limit of {MOST_CELLS:,} cells, with its spans")
            self.rows[row] = [cells.get(column) for column in range(max(cells, default=-1) + 1)]
        self.head: list[Element] = []
        for row in filter(self._has_columns, self.rows):
            if not (_is_heading(row) or (not self.head and (first_row_heads or _is_bold(row)))):
                break
            self.head.append(row)
        width = max(map(len, self.rows.values()), default=0)
        self.headings = [self._heading(column) for column in range(width)]

    def holds_data(self, row: Element) -> bool:
        """Headings hold none, and nor does a note across the table."""
        if row in self.head or (self.head and _is_heading(row)):
            return False
        return self._has_columns(row) or len(self.rows[row]) == 1

    def row_heading(self, row: Element) -> str:
        return _words(self.rows[row][:1])

    def _has_columns(self, row: Element) -> bool:
        return len(set(self.rows[row])) > 1

    def _heading(self, column: int) -> str:
        return _words(
            dict.fromkeys(cell for row in self.head for cell in self.rows[row][column : column + 1])
        )


def refuse_huge_tables(root: Element) -> None:
    """Raises PageRefused if spans take a table past the limit."""
    for table in root.iter("table"):
        if any(cell.get("rowspan") or cell.get("colspan") for cell in table.iter("td", "th")):
            Grid(table)


def cells_under(table: Element, heading: str, row_heading: str) -> list[Element]:
    """The data cells of the first column with this heading; with `row_heading`, only in such rows."""
    if next(table.iter("th", "thead"), None) is None or heading not in (grid := Grid(table)).headings:
        return []
    at = grid.headings.index(heading)
    rows = [row for row in filter(grid.holds_data, grid.rows) if row_heading in ("", grid.row_heading(row))]
    return [cell for row in rows for cell in grid.rows[row][at : at + 1] if cell is not None]


def _words(cells: Iterable[Element | None]) -> str:
    """A heading may be only a sign, such as "#"."""
    text = " ".join(text_of([cell], as_seen=True) for cell in cells if cell is not None)
    return "-".join(label_words(text)) or "".join(filter(str.isprintable, "".join(text.split())))


def _span(cell: Element, name: str) -> int:
    text = cell.get(name, "").strip()
    return int(text) if text.isdecimal() and len(text) < 6 else 1


def _is_heading(row: Element) -> bool:
    if next(row.iterancestors("thead", "table"), row).tag == "thead":
        return True
    if row.find("th") is None:
        return False
    filled = [cell for cell in row if _text(cell) and not is_unseen(cell)]
    return len(filled) > 1 and all(cell.tag == "th" for cell in filled)


def _is_bold(row: Element) -> bool:
    texts = [(_text(cell), "".join(map(_text, cell.iter("b", "strong")))) for cell in row]
    return sum(bool(text) for text, _ in texts) > 1 and all(text == bold for text, bold in texts)


def _text(element: Element) -> str:
    return "".join(node.text for node in text_nodes([element])).strip()
