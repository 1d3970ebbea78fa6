"""PatFT grants and AppFT applications, of every generation and however they were saved."""

from __future__ import annotations

import re
from itertools import takewhile

from usptotempl.page import Page
from usptotempl.patents.extractors import leftovers
from usptotempl.patents.extractors.cells import (
    BREAK,
    Cell,
    clean,
    lines,
    one_line,
    paragraphs,
    read_cells,
    table_rows,
)
from usptotempl.patents.extractors.ending import has_end_tag
from usptotempl.patents.extractors.form import SHARED_LABELS, Form
from usptotempl.patents.extractors.recognise import PATFT, require_layout
from usptotempl.patents.extractors.review import date_key
from usptotempl.patents.extractors.sections import HEADING, Labels
from usptotempl.patents.extractors.values import parties, references, related
from usptotempl.patents.extractors.values.classes import cpc_codes, ipc_codes, uspc_codes
from usptotempl.patents.extractors.values.dates import unambiguous_date
from usptotempl.patents.extractors.values.numbers import application_number
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import Patent

LABELS = Labels(
    {
        **SHARED_LABELS,
        "Issue Date:": "issue_date",
        "Assignee Name and Adress:": "assignees",  # as early AppFT pages spell it
        "Assignee Name and Address:": "assignees",
        "Serial No.:": "application_number",
        "Series Code:": "series",
        "Related U.S. Patent Documents": "related_applications",
        "Foreign Application Data": "priority_claims",
        "Current U.S. Class:": "uspc",
        "U.S. Current Class:": "uspc",
        "Class at Publication:": "uspc_at_publication",
        "U.S. Class at Publication:": "uspc_at_publication",
        "Current CPC Class:": "cpc",
        "Current International Class:": "ipc",
        "International Class:": "ipc",
        "Intern'l Class:": "ipc",
        "Field of Search:": "field_of_search",
        "References Cited [Referenced By]": HEADING,
        "Other References": "other_references",
        "Parent Case Text": "parent_case",
    }
)
_END_MARK = "* * * * *"
_MONTH_AND_YEAR = re.compile(r"[A-Z][a-z]{2,8}\.?,? \d{4}")
_APPLICANT_COLUMNS = ("Name", "City", "State", "Country")
_RELATED_COLUMNS = ["Application Number", "Filing Date", "Patent Number", "Issue Date"]
_WIDEST_US_CITATION = 4
_PRIORITY_COLUMNS = {"Date", "Code", "Application Number", ""}
# The engine leaves these template tags unfilled when it damages a document.
_UNFILLED = re.compile(r"<(?:PITW|BURL|pitw|burl)>")


def read_page(page: Page) -> Patent:
    return read_form(page, LABELS).patent


def read_form(page: Page, labels: Labels) -> Form:
    require_layout(page, PATFT)
    cells = read_cells(page.root)
    end = next((place for place in reversed(range(len(cells))) if cells[place].text == _END_MARK), None)
    form = Form(PATFT, _with_heading_restored(cells, labels), labels, end)
    patent = form.patent
    _read_parties(form)
    _read_heading(form)
    form.read_shared()
    if series := form.text("series"):
        serial = form.text("application_number")
        patent.application_number = application_number(f"{series}/{serial}", patent.filing_date)
    _read_classes(form)
    _read_tables(form)
    # Patent Public Search prints the first two as part of the description.
    texts = form.cells("government_interests") + form.cells("parent_case") + form.cells("description")
    patent.description = paragraphs(lines(texts))
    if not patent.claims and any(cell.text.startswith("Full text is not available") for cell in cells):
        words = "the full text is not available for this patent: the page gives only its date and classes"
        patent.warnings.append(Flaw(FlawKind.NO_FULL_TEXT, words))
    if _UNFILLED.search(page.text, len(page.text) - 20_000):
        words = "the site garbled the end of this page, so the description may lack characters"
        patent.warnings.append(Flaw(FlawKind.GARBLED, words, ["description"]))
    form.check_filled("abstract")
    form.finish(is_whole=end is not None and has_end_tag(page.text, page.text.rfind(_END_MARK)))
    return form


def _with_heading_restored(cells: list[Cell], labels: Labels) -> list[Cell]:
    """ "Other References" is served inside its table, and some savers move it to after the table."""
    for place in [place for place, cell in enumerate(cells) if cell.is_heading]:
        if labels.name(cells[place].text) == "other_references":
            before = next((at for at in reversed(range(place)) if cells[at].text), place)
            after = next((cell for cell in cells[place + 1 :] if cell.text), None)
            if after and labels.starts(after) and BREAK in cells[before].marked:
                cells[before], cells[place] = cells[place], cells[before]
    return cells


def _read_heading(form: Form) -> None:
    """After the number come the kind code (AppFT), the first inventor, the date, notices and the title."""
    cells = [cell for cell in form.sections.head if cell.text and not cell.text.startswith("**")]
    if len(cells) > 1 and cells[0].text == "Kind Code":
        form.put_kind(cells[1].text)
        del cells[:2]
    elif form.patent.type == "application":
        form.put_kind(None)
    # A star before the date marks a terminal disclaimer.
    dates = [unambiguous_date(cell.text.lstrip("* ")) for cell in cells[:2]]
    if any(dates):
        place = 0 if dates[0] else 1
        setattr(form.patent, date_key(form.patent), dates[place])
        form.patent.terminal_disclaimer = cells[place].text.startswith("*") or None
        form.check_first_inventor(one_line(cells[:place]))
        rest = cells[place + 1 :]
        form.put_title(rest, likely=list(takewhile(lambda cell: not cell.is_heading, rest)))
    else:
        setattr(form.patent, date_key(form.patent), unambiguous_date(form.text("issue_date")))
        form.sections.leave(cells)


def _read_parties(form: Form) -> None:
    is_grant = form.patent.type != "application"
    form.put_parties("inventors", form.cells("inventors"), countries_are_bold=is_grant)
    _read_applicants(form)
    if is_grant:
        form.put_parties("assignees", form.cells("assignees"), countries_are_bold=True)
    else:
        form.patent.assignees = parties.as_assignees(parties.from_addresses(form.cells("assignees")))


def _read_applicants(form: Form) -> None:
    """A table with one row, in which a break comes before each applicant's value."""
    cells = form.cells("applicants")
    row = next((cell.row for cell in cells if cell.text == "Name"), None)
    if row is None:
        form.put_parties("applicants", cells, countries_are_bold=True)
        return
    names = [cell.text for cell in cells if cell.row == row]
    below = [cell for cell in cells if cell.row > row]
    values = dict(zip(names, (cell.marked for cell in below), strict=False))
    columns = [_column(values.get(name, "")) for name in _APPLICANT_COLUMNS]
    form.patent.applicants = parties.from_columns(*columns)
    form.left += (name for name in names if name not in (*_APPLICANT_COLUMNS, "Type", ""))
    form.left += (code for code in columns[3] if len(code) > len("N/A"))
    form.sections.leave([cell for cell in cells if cell.row < row] + below[len(names) :])
    if not any(columns[0]):
        form.sections.leave(below or cells)


def _column(marked: str) -> list[str]:
    values = [clean(value) for value in marked.split(BREAK)]
    return values if values[0] else values[1:]


def _read_classes(form: Form) -> None:
    form.read("cpc", cpc_codes)
    form.read("ipc", ipc_codes)
    form.patent.uspc = uspc_codes(form.text("uspc")) or uspc_codes(form.text("uspc_at_publication"))
    form.left += leftovers.in_codes(lines(form.cells("uspc_at_publication")))
    searched = form.text("field_of_search")
    form.patent.field_of_search = cpc_codes(searched) + uspc_codes(searched)
    form.sections.leave([cell for cell in form.cells("field_of_search") if cell.text][1:])
    form.left += leftovers.in_codes([searched, *map(form.text, ("cpc", "ipc", "uspc"))])


def _read_tables(form: Form) -> None:
    patent = form.patent
    rows = [row for row in table_rows(form.cells("related_applications")) if not _heads_related(row)]
    form.left += (text for row in rows if not leftovers.is_related(row) for text in row if text)
    listed = related.from_table((row for row in rows if len(row) > 1), patent.application_number)
    told = related.from_prose(lines(form.cells("parent_case"))) if listed else []
    patent.related_applications = related.completed(listed, told)
    rows = table_rows(form.cells("priority_claims"))
    form.put_priority_claims([row for row in rows if not _PRIORITY_COLUMNS.issuperset(row)])
    patent.us_citations = [references.us_citation(*row) for row in _citations(form, "us_citations")]
    patent.foreign_citations = [
        references.foreign_citation(*row) for row in _citations(form, "foreign_citations")
    ]


def _heads_related(row: list[str]) -> bool:
    texts = list(filter(None, row))
    return texts == _RELATED_COLUMNS[: len(texts)]


def _citations(form: Form, key: str) -> list[tuple[str, str, str]]:
    """Number, date and name or country. The tables have no headings, and the foreign one has spacer cells."""
    found, is_foreign = [], key == "foreign_citations"
    for row in table_rows(form.cells(key)):
        texts = list(filter(None, row))
        number, *rest = ["", *texts] if _MONTH_AND_YEAR.fullmatch(texts[0]) else texts
        date = _MONTH_AND_YEAR.match(rest[0]) if rest else None
        who = "".join(rest[1:2] if date else rest[-1:])
        printed_date = date[0] if date else "".join(rest[:-1])
        fits = len(rest) <= 2 and (is_foreign or len(row) <= _WIDEST_US_CITATION)
        if not (fits and leftovers.is_citation(number, printed_date, who, is_foreign)):
            form.left += texts
        elif number:
            found.append((number, date[0] if date else "", who))
    return found
