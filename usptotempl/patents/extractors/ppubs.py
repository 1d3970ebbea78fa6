"""The "Text View" pages of Patent Public Search: grants and published applications."""

from __future__ import annotations

import re
from itertools import takewhile

from usptotempl.page import Page, parse
from usptotempl.patents.extractors import leftovers
from usptotempl.patents.extractors.cells import Cell, known, lines, one_line, paragraphs, read_cells
from usptotempl.patents.extractors.ending import is_closed
from usptotempl.patents.extractors.escaping import fix_escaping
from usptotempl.patents.extractors.form import SHARED_LABELS, Form
from usptotempl.patents.extractors.recognise import PPUBS, require_layout
from usptotempl.patents.extractors.review import PARTY_KEYS, date_key, unreadable
from usptotempl.patents.extractors.sections import HEADING, NOTE, Labels
from usptotempl.patents.extractors.values import references, related
from usptotempl.patents.extractors.values.classes import cpc_codes, ipc_codes, uspc_codes
from usptotempl.patents.extractors.values.dates import iso_date, unambiguous_date
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import ForeignCitation, Patent, UsCitation

LABELS = Labels(
    {
        **SHARED_LABELS,
        "Filed (or PCT Filed):": "filing_date",
        "Related U.S. Application Data": "related_applications",
        "Publication Classification": HEADING,
        "Int. Cl.:": "ipc",
        "LOC Cl.:": "ipc",
        "U.S. Cl.:": "us_classes",
        "Field of Classification Search": "field_of_search",
        "Other Publications": "other_references",
        "Background/Summary": "background",
    }
)
_HEADING_LABELS = Labels(
    {"Kind Code": "kind", "Date of Patent": "date", "Publication Date": "date", "Inventor(s)": "inventor"}
)
_COLUMNS = Labels(
    {
        "Patent No.": "number",
        "Issued Date": "date",
        "Application Date": "date",
        "Patentee Name": "who",
        "Country": "who",
        "U.S. Cl.": NOTE,
        "CPC": NOTE,
    }
)
_NO_CLASS = re.compile(r"\b(?:CPC|USPC|None|N/A|1/1)\b")
_SCHEMES = {"us_classes": ("CPC", "USPC"), "field_of_search": ("CPC:", "USPC:")}
_BOTH_TEXTS_SINCE = "2001"
_CODED_RELATION = re.compile(r"(?:parent|child)-doc|\b\d{8} (?:19|20)\d{6}\b")


def read_page(page: Page) -> Patent:
    return read_form(page, LABELS).patent


def read_form(page: Page, labels: Labels) -> Form:
    require_layout(page, PPUBS)
    html = fix_escaping(page.text)
    form = Form(PPUBS, read_cells(page.root if html == page.text else parse(html)), labels)
    patent = form.patent
    for key in PARTY_KEYS:
        form.put_parties(key, form.cells(key))
    _read_heading(form)
    form.read_shared()
    if patent.pct:
        # The label is "Filed (or PCT Filed)".
        patent.pct["filing_date"] = patent.pct["filing_date"] or patent.filing_date
    _read_classes(form)
    form.put_priority_claims(_priority_rows(lines(form.cells("priority_claims"))))
    _read_citations(form)
    prose = _read_related(form)
    texts = lines(form.cells("background") + form.cells("description"))
    patent.description = paragraphs(lines(form.cells("government_interests")) + prose + texts)
    if images := html.count("img-content="):
        words = f"images in the text, such as formulae and rare characters, are left out: {images}"
        patent.warnings.append(Flaw(FlawKind.LEFT_OUT, words))
    # An older text may be all summary, or have none.
    if patent.type == "utility" and (patent.issue_date or "") >= _BOTH_TEXTS_SINCE:
        form.check_filled("background", "description")
    form.finish(is_whole=is_closed(page.text))
    return form


def _read_heading(form: Form) -> None:
    """Pairs of label and value, and then the title."""
    values: dict[str, str] = {}
    rest: list[Cell] = []
    name = None
    for cell in form.sections.head:
        if label := _HEADING_LABELS.name(cell.text):
            name = label
        elif name and not cell.is_heading:
            values[name], name = one_line([cell]), None
        elif cell.text:
            rest.append(cell)
    form.put_kind(values.get("kind"))
    form.put(date_key(form.patent), unambiguous_date(values.get("date", "")), values.get("date", ""))
    form.check_first_inventor(values.get("inventor", ""))
    form.put_title(rest, likely=[cell for cell in rest if cell.tag in ("h1", "h2")])


def _read_classes(form: Form) -> None:
    patent = form.patent
    form.put("ipc", ipc_codes("; ".join(lines(form.cells("ipc")))))
    form.left += leftovers.in_codes(lines(form.cells("ipc")))
    classes, searched = _codes(form, "us_classes"), _codes(form, "field_of_search")
    patent.cpc, patent.uspc = cpc_codes(classes), uspc_codes(classes)
    form.check("cpc", patent.cpc or patent.uspc, _NO_CLASS.sub("", classes), or_key="uspc")
    patent.field_of_search = cpc_codes(searched) + uspc_codes(searched)


def _codes(form: Form, name: str) -> str:
    """The schemes' names head the lists inside a section, and the codes' forms tell the lists apart."""
    texts, is_headed = [], False
    for cell in filter(lambda cell: cell.text, form.cells(name)):
        if cell.text in _SCHEMES[name]:
            is_headed = True
        elif is_headed:
            texts += lines([cell])
            is_headed = False
        elif known(cell.text):
            form.left.append(cell.text)
    form.left += leftovers.in_codes(texts)
    return "; ".join(texts)


def _priority_rows(texts: list[str]) -> list[list[str]]:
    """Country, number and date follow each other with nothing to mark a row, and a row may lack one."""
    kinds = [
        "country"
        if len(text) <= 3 and text[:2].isalpha()
        else "date"
        if text[0].isalpha() and iso_date(text)
        else "number"
        for text in texts
    ]
    has_whole_rows = len(set(kinds)) == 3 and kinds == kinds[:3] * (len(kinds) // 3)
    order = kinds[:3] if has_whole_rows else ["country", "number", "date"]
    rows: list[list[str]] = []
    for at, text in enumerate(texts):
        if not at or order.index(kinds[at]) <= order.index(kinds[at - 1]):
            rows.append([])
        rows[-1].append(text)
    return rows


def _read_related(form: Form) -> list[str]:
    """Returns the applicant's own paragraphs, which belong to the description."""
    cells = form.cells("related_applications")
    form.patent.related_applications, prose = related.from_continuity(lines(cells))
    form.left += filter(_CODED_RELATION.search, prose)
    form.left += (cell.text for cell in cells[1:] if cell.text in prose and not cell.text.endswith("."))
    return prose


def _read_citations(form: Form) -> None:
    patent = form.patent
    patent.us_citations = [references.us_citation(*row) for row in _grid(form, "us_citations")]
    patent.foreign_citations = [references.foreign_citation(*row) for row in _grid(form, "foreign_citations")]
    citations: list[UsCitation | ForeignCitation] = [*patent.us_citations, *patent.foreign_citations]
    # The service prints every date as December of the year before. Another month would show it fixed.
    if {citation["date"][4:] for citation in citations if citation["date"]} == {"-12"}:
        for citation in citations:
            citation["date"] = None
        words = "citation dates are left out, since this page prints false ones; details=json has them"
        patent.warnings.append(
            Flaw(FlawKind.FALSE_DATES, words, ["us_citations.date", "foreign_citations.date"])
        )


def _grid(form: Form, key: str) -> list[tuple[str, str, str]]:
    """Number, date and name or country. The cells are flat, so the column headings give a row's width."""
    texts = [cell.text.replace("\n", " ") for cell in form.cells(key)]
    columns = list(takewhile(bool, map(_COLUMNS.name, texts)))
    width = len(columns)
    if not {"number", "date", "who"} <= set(columns):
        form.left += filter(None, texts)
        return []
    number, date, who = (texts[width + columns.index(name) :: width] for name in ("number", "date", "who"))
    rows = list(zip(number, date, who, strict=False))
    is_foreign = key == "foreign_citations"
    fitting = list(takewhile(lambda row: leftovers.is_citation(*row, is_foreign), rows))
    if len(texts) % width:
        form.patent.warnings.append(unreadable(key, "a table with a broken row"))
    form.left += filter(known, texts[width * (len(fitting) + 1) :])
    return [row for row in fitting if known(row[0])]
