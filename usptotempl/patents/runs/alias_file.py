"""aliases.csv: the user's own list of names that belong to one organization."""

from __future__ import annotations

import re
from pathlib import Path

from usptotempl.common.errors import BadArgument
from usptotempl.common.output import DEMO, Output
from usptotempl.patents.organizations import Spelling, is_legal_form
from usptotempl.saved.spreadsheets import Header, SheetRow, find_header, read_rows

ALIASES_FILE = "aliases.csv"
FORM = "Each row is a name and its organization, with quotes around any that holds a comma."

_NAME_HEADING = re.compile(r"(printed |assignee )?names?|alias(es)?|assignees?|spellings?|variants?|from")
_ORGANIZATION_HEADING = re.compile(r"(organi[sz]ation|firm|company|canonical)( name)?|to")


def aliases_file(output: Output) -> Path:
    """The demo shares the file of the folder that it lies in, unless it has one of its own."""
    own = output.folder / ALIASES_FILE
    shared = output.folder.parent / ALIASES_FILE
    return shared if output.folder.name == DEMO and not own.exists() else own


def read_aliases(output: Output) -> dict[Spelling, str]:
    """The organization to show for each name in the file, in either column. Chains are followed."""
    path = aliases_file(output)
    pairs = _pairs(path) if path.exists() else []
    given: dict[str, tuple[int, str]] = {}
    for line, name, organization in pairs:
        earlier, other = given.setdefault(Spelling.of(name).key, (line, organization))
        if Spelling.of(other).key != Spelling.of(organization).key:
            raise BadArgument(
                f"{path}, lines {earlier} and {line}: {name!r} is given to both {other!r} and "
                f"{organization!r}. {FORM}"
            )
    renamed = dict(given)
    for line, _, organization in pairs:  # it stands for itself, unless a row renames it with any legal form
        spelling = Spelling.of(organization)
        given.setdefault(spelling.key, renamed.get(spelling.stem, (line, organization)))
    return {Spelling.of(name): _last_of_chain(name, given, path) for _, *names in pairs for name in names}


def _last_of_chain(name: str, given: dict[str, tuple[int, str]], path: Path) -> str:
    seen, key = set(), Spelling.of(name).key
    while key not in seen:
        seen.add(key)
        line, name = given[key]
        if key == (key := Spelling.of(name).key):
            return name
    raise BadArgument(f"{path}, line {line}: the aliases of {name!r} go round in a circle. Choose one name.")


def _pairs(path: Path) -> list[tuple[int, str, str]]:
    """Line, name and organization."""
    rows = [(line, _rejoined(cells)) for line, cells in read_rows(path) if not cells[0].startswith("#")]
    header = find_header(rows, _columns) or Header(0, [], (0, 1))
    return [_pair(row, header.columns, len(header.cells) or 2, path) for row in header.body(rows)]


def _pair(row: SheetRow, columns: tuple[int, int], width: int, path: Path) -> tuple[int, str, str]:
    line, cells = row
    name, organization = (" ".join(cells[at].split()) if at < len(cells) else "" for at in columns)
    if any(cells[width:]) or not name:
        raise BadArgument(f"{path}, line {line}: cannot tell what {', '.join(cells)!r} joins. {FORM}")
    if not organization:
        raise BadArgument(f"{path}, line {line}: {name!r} has no organization. {FORM}")
    return line, name, organization


def _columns(cells: list[str]) -> tuple[int, int] | None:
    """If this is a row of headings, the places of the name and the organization."""
    headings = [" ".join(re.findall(r"[a-z]+", cell.lower())) for cell in cells]
    names = [at for at, heading in enumerate(headings) if _NAME_HEADING.fullmatch(heading)]
    firms = [at for at, heading in enumerate(headings) if _ORGANIZATION_HEADING.fullmatch(heading)]
    if not firms and "name" in headings and len(names) == 2:  # as in "alias,name"
        firms = [names.pop(names.index(headings.index("name")))]
    return (names[0], firms[0]) if names and firms else None


def _rejoined(cells: list[str]) -> list[str]:
    """Undo the split of an unquoted `Sample Co., Ltd.` at its comma."""
    joined: list[str] = []
    for cell in cells:
        if joined and joined[-1] and is_legal_form(cell) and not _ORGANIZATION_HEADING.match(cell.lower()):
            joined[-1] += f", {cell}"
        else:
            joined.append(cell)
    return joined if sum(map(bool, joined)) > 1 else cells
