"""What the two page layouts share: a heading with the number, then values under labels."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from usptotempl.patents.extractors import leftovers
from usptotempl.patents.extractors.cells import BOLD, Cell, known, lines, one_line, paragraphs
from usptotempl.patents.extractors.recognise import unreadable_page
from usptotempl.patents.extractors.review import CUT_OFF, could_not_read, found_no, review, skipped_claims
from usptotempl.patents.extractors.sections import CREDITS, HEADING, NOTE, Labels, Sections
from usptotempl.patents.extractors.values import notices, parties, references
from usptotempl.patents.extractors.values.claims import read_claims
from usptotempl.patents.extractors.values.countries import update_countries
from usptotempl.patents.extractors.values.dates import iso_date, unambiguous_date
from usptotempl.patents.extractors.values.numbers import application_number, patent_number, patent_type
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import CONTENT_KEYS, Patent

SHARED_LABELS = {
    "Abstract": "abstract",
    "Inventors:": "inventors",
    "Inventor:": "inventors",
    "Applicant:": "applicants",
    "Applicants:": "applicants",
    "Assignee:": "assignees",
    "Assignees:": "assignees",
    "Family ID:": "family_id",
    "Appl. No.:": "application_number",
    "Filed:": "filing_date",
    "PCT Filed:": "pct_filed",
    "PCT No.:": "pct_number",
    "PCT Pub. No.:": "pct_publication",
    "PCT Pub. Date:": "pct_published",
    "Prior Publication Data": "prior_publications",
    "Foreign Application Priority Data": "priority_claims",
    "U.S. Patent Documents": "us_citations",
    "Foreign Patent Documents": "foreign_citations",
    **dict.fromkeys(("Primary Examiner:", "Primary Examiners:"), "primary_examiner"),
    **dict.fromkeys(("Assistant Examiner:", "Assistant Examiners:"), "assistant_examiner"),
    **dict.fromkeys(("Attorney, Agent or Firm:", "Attorney, Agent, or Firm:"), "attorney"),
    # AppFT spells it the third way.
    **dict.fromkeys(
        ("Government Interests", "Government Interest", "Goverment Interests"), "government_interests"
    ),
    "Claims": "claims",
    "Description": "description",
    "References Cited": HEADING,
    **dict.fromkeys(
        ("371 Date:", "PCT 371 Date:", "371(c)(1),(2),(4) Date:", "371(c) Date:"), "national_stage_date"
    ),
    **dict.fromkeys(("102(e) Date:", "PCT 102(e) Date:", "Term:", "Term of Patent:", "Notice:"), NOTE),
    **dict.fromkeys(("Disclaimer Date:", "Terminal Disclaimer:"), "disclaimer"),
    **dict.fromkeys(("Latin Name:", "Variety Denomination:"), NOTE),
    **dict.fromkeys(("Correspondence Address:", "Correspondence Name and Address:"), NOTE),
}
_NEVER_EMPTY = (
    *("applicants", "assignees", "application_number", "assistant_examiner", "attorney", "pct_number"),
    *(
        "priority_claims",
        "prior_publications",
        "related_applications",
        "foreign_citations",
        "other_references",
    ),
    *("us_citations", "government_interests", "parent_case"),
)
_PUBLICATION_COLUMNS = ("Document Identifier", "Publication Date")
_KIND = re.compile(r"[A-Z]\d?")


class Form:
    """The labelled sections of one page, the record that is filled from them, and the text that is left over.

    `end` is the place of the cell that marks the document's end, in a layout that has one.
    """

    def __init__(self, layout: str, cells: list[Cell], labels: Labels, end: int | None = None) -> None:
        number, start = _find_number(cells, layout)
        self.patent = Patent(number=number, type=patent_type(number), extractor=layout)
        self.sections = Sections(cells[start:end], labels, has_end_mark=end is not None)
        if not self.sections.by_name:
            raise unreadable_page(layout)
        self.sections.check_outside(cells[:start] + (cells[end:] if end else []))
        self.left = self.sections.left
        self._unread = self.sections.by_name.keys() - {NOTE, HEADING}

    def cells(self, name: str) -> list[Cell]:
        """The cells under a label. The caller answers for them: what it cannot read, it adds to `left`."""
        self._unread.discard(name)
        return self.sections.by_name.get(name, [])

    def text(self, name: str) -> str:
        """The single value under a label."""
        return one_line([cell for cell in self.cells(name) if cell.text][:1])

    def put(self, key: str, value: Any, printed: str | None = None) -> None:
        setattr(self.patent, key, value)
        if not value:
            self.check(key, value, one_line(self.cells(key)) if printed is None else printed)

    def check(self, key: str, value: object, printed: str, or_key: str = "") -> None:
        """No value, where the page prints one, makes the record partial."""
        if not value and any(map(str.isalnum, printed)):
            keys = [key, or_key] if or_key else [key]
            self.patent.warnings.append(could_not_read(" or ".join(keys), printed, keys))

    def read(self, key: str, parse: Callable[[str], Any]) -> None:
        self.put(key, parse(self.text(key)), self.text(key))

    def put_kind(self, text: str | None) -> None:
        """`text` is None if the label is missing."""
        if text is None:
            self.patent.warnings.append(found_no("kind"))
        else:
            self.put("kind", text if _KIND.fullmatch(text) else None, text)

    def check_filled(self, *names: str) -> None:
        """These labels are printed only over a value."""
        by_name = self.sections.by_name
        for name in names:
            if name in by_name and not any(cell.text for cell in by_name[name]):
                words = f"found nothing under {self.sections.printed[name]!r}"
                self.patent.warnings.append(Flaw(FlawKind.ABSENT, words, {name}.intersection(CONTENT_KEYS)))

    def put_title(self, cells: list[Cell], likely: list[Cell]) -> None:
        """The title has no label: it is the only one of these cells, or else the only likely one."""
        cells = [cell for cell in cells if not self.sections.is_frame(cell)] if len(cells) > 1 else cells
        titles = cells if len(cells) == 1 else likely
        if len(titles) == 1 and "\n" not in titles[0].text:
            self.patent.title = known(titles[0].text)
            self.left += leftovers.in_title(titles[0])
            cells = [cell for cell in cells if cell is not titles[0]]
        self.sections.leave(cells)

    def put_parties(self, key: str, cells: list[Cell], countries_are_bold: bool = False) -> None:
        filled = [cell for cell in cells if cell.text]
        own = filled[:1] + list(takewhile(lambda cell: cell.tag == "li", filled[1:]))
        entries = parties.from_list(own, countries_are_bold=countries_are_bold)
        setattr(self.patent, key, parties.as_assignees(entries) if key == "assignees" else entries)
        self.left += leftovers.in_parties(own, entries, are_people=key == "inventors")
        if countries_are_bold and entries and BOLD not in own[0].marked:
            self.left.append(own[0].text)  # without the bold, a country would pass for a state
        self.sections.leave(filled[len(own) :])

    def put_priority_claims(self, rows: list[list[str]]) -> None:
        for row in rows:
            claim = references.priority_claim_in(row)
            if leftovers.is_priority_claim(row, claim):
                self.patent.priority_claims.append(claim)
            else:
                self.left += filter(known, row)

    def check_first_inventor(self, printed: str) -> None:
        """The heading repeats the first inventor, and says whether there are more."""
        if printed.endswith("et al.") and len(self.patent.inventors) == 1:
            self.left.append(printed)

    def read_shared(self) -> None:
        patent = self.patent
        self.read("filing_date", unambiguous_date)
        self.read("application_number", lambda text: application_number(text, patent.filing_date))
        family = self.text("family_id")
        patent.family_id = family if family.isdigit() else None  # designs have no family
        self.check("family_id", family.lstrip("-").isdigit(), family)
        for key in CREDITS:
            self.read(key, known)
            for cell in self.cells(key):
                self.left += leftovers.in_credit(cell, is_person=key != "attorney")
        self._read_pct()
        self._read_notices()
        patent.abstract = paragraphs(lines(self.cells("abstract")))
        # PatFT puts a stray full stop between the references.
        patent.other_references = [line.removesuffix(" .") for line in lines(self.cells("other_references"))]
        publications = [
            text for text in lines(self.cells("prior_publications")) if text not in _PUBLICATION_COLUMNS
        ]
        patent.prior_publications = references.prior_publications(publications)
        if len(publications) != sum(1 + bool(entry["date"]) for entry in patent.prior_publications):
            self.left += publications
        patent.claims = read_claims(lines(self.cells("claims")))
        self.left += leftovers.in_claims(self.cells("claims"), patent)

    def _read_pct(self) -> None:
        texts = list(map(self.text, ("pct_number", "pct_filed", "pct_publication", "pct_published")))
        self.patent.pct = references.pct(*texts)
        for date in texts[1::2]:
            self.check("pct", unambiguous_date(date), date)
        for number in texts[::2]:
            self.check("pct", any(map(str.isdigit, number)) and not iso_date(number), number)

    def _read_notices(self) -> None:
        """A page need not tell of a disclaimer, so without a word of one it is not known."""
        patent, notice = self.patent, one_line(self.cells(NOTE))
        self.read("national_stage_date", unambiguous_date)
        patent.government_interest = notices.government_interest(lines(self.cells("government_interests")))
        patent.term_extension_days = notices.extension_in(notice)
        if notices.is_disclaimer(notice) or any(cell.text for cell in self.cells("disclaimer")):
            patent.terminal_disclaimer = True

    def finish(self, *, is_whole: bool) -> None:
        """Add the warnings on the page as a whole. `is_whole` says that its markup shows no cut."""
        patent, sections = self.patent, self.sections
        if not is_whole:
            patent.warnings.append(CUT_OFF)
        elif (
            patent.claims
            and patent.type != "design"
            and not ("description" in sections.by_name and patent.description)
        ):
            patent.warnings.append(found_no("description"))
        for name in sorted(self._unread):
            sections.leave(sections.by_name[name])
        self.check_filled(*_NEVER_EMPTY)
        self.left += sections.in_menus()
        update_countries(patent)
        patent.warnings += skipped_claims(patent)
        if self.left:
            patent.warnings.append(leftovers.left_over(self.left))
        patent.warnings += review(patent)


def _find_number(cells: list[Cell], layout: str) -> tuple[str, int]:
    """The number that follows "United States Patent", and the place of its cell."""
    for place, cell in enumerate(cells):
        if cell.text.startswith("United States") and "Office" not in cell.text:
            for at, value in enumerate(cells[place + 1 : place + 4], place + 1):
                if number := patent_number(value.text):
                    return number, at
    raise unreadable_page(layout)
