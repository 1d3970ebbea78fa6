"""The JSON document of Patent Public Search, read into the same record as its page."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from itertools import product, zip_longest
from typing import Any

from usptotempl.page import Page, parse
from usptotempl.patents.extractors.cells import clean, known, lines, paragraphs, read_cells
from usptotempl.patents.extractors.escaping import fix_escaping
from usptotempl.patents.extractors.review import PARTY_KEYS, date_key, found_no, not_learned, review
from usptotempl.patents.extractors.values import notices, parties, references, related
from usptotempl.patents.extractors.values.claims import read_claims
from usptotempl.patents.extractors.values.classes import cpc_codes, ipc_codes, uspc_codes
from usptotempl.patents.extractors.values.countries import update_countries
from usptotempl.patents.extractors.values.dates import iso_date
from usptotempl.patents.extractors.values.numbers import application_number, patent_number, patent_type
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import (
    CONTENT_KEYS,
    CutOff,
    NotAPatentPage,
    OnlyAScan,
    Party,
    Patent,
    RelatedApplication,
    flaws_of,
    is_partial,
    losses,
)

_HIGHLIGHT = re.compile(r"</?span\b[^<>]*+>")
_EMPTY: tuple[object, ...] = (None, "", [])
_SURROGATE = re.compile("[\ud800-\udfff]")


class JsonFields:
    """Gives every value as clean text, whether it is absent, null, a number, a string or a list."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self.unread: set[str] = set()  # keys that were asked for, and hold a value of another type

    def items(self, key: str) -> list[list[str]]:
        value = self.values.get(key)
        items = value if isinstance(value, list) else [] if value is None else [value]
        if any(item and type(item) not in (str, int) for item in items):
            self.unread.add(key)
        return [_lines(str(item)) if type(item) in (str, int) else [] for item in items]

    def column(self, key: str) -> list[str]:
        return [" ".join(item) for item in self.items(key)]

    def rows(self, *keys: str) -> list[tuple[str, ...]]:
        """Parallel lists side by side. One that is not as long as the first is left out."""
        columns = [self.column(key) for key in keys]
        return list(
            zip_longest(*(each if len(each) == len(columns[0]) else [] for each in columns), fillvalue="")
        )

    def lines(self, *keys: str) -> list[str]:
        return [line for key in keys for item in self.items(key) for line in item]

    def text(self, key: str) -> str:
        return next(filter(known, self.column(key)), "")

    def codes(self, *keys: str) -> str:
        return "; ".join(self.lines(*keys))


def encodable(text: str) -> str:
    """JSON can spell half a surrogate pair, which no file or database takes."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _lines(html: str) -> list[str]:
    html = encodable(html)
    if "<" not in html and "&" not in html:
        return clean(html).splitlines()
    return lines(read_cells(parse(fix_escaping("<p>" + _HIGHLIGHT.sub("", html)))))


def read_document(page: Page) -> Patent:
    """The record of a JSON document. An error reply, a scan or any other text raises NotAPatentPage."""
    document, number = _load(page)
    patent = read_values(document, number)
    update_countries(patent)
    patent.warnings += review(patent)
    if patent.claims and patent.type != "design" and not patent.description:
        patent.warnings.append(found_no("description"))
    if document.unread:
        words = f"values of an unknown form in {', '.join(sorted(document.unread))}"
        patent.warnings.append(Flaw(FlawKind.UNREADABLE, words))
    return patent


def read_values(document: JsonFields, number: str) -> Patent:
    """The record of a document or of a search row, which has some of its keys, without warnings."""
    filing_date = iso_date(document.text("applicationFilingDate"))
    patent = Patent(
        number=number,
        kind=document.text("kindCode") or None,
        type=patent_type(number),
        title=document.text("inventionTitle") or None,
        abstract=paragraphs(document.lines("abstractHtml")),
        filing_date=filing_date,
        application_number=application_number(document.text("applicationNumber"), filing_date),
        family_id=document.text("familyIdentifierCur") or None,
        inventors=_parties(document, "inventorsName", "inventor"),
        applicants=_parties(document, "applicantName", "applicant"),
        assignees=parties.as_assignees(
            _parties(document, "assigneeName", "assignee"), document.column("assigneeTypeCode")
        ),
        primary_examiner=document.text("primaryExaminer") or None,
        assistant_examiner=document.text("assistantExaminer") or None,
        attorney=_attorney(document),
        claims=read_claims(document.lines("claimsHtml")),
        extractor="ppubs-json",
        art_unit=notices.art_unit(document.text("examinerGroup")),
        national_stage_date=iso_date(document.text("pct371c124Date")),
        term_extension_days=notices.count(document.text("termOfExtension")),
        government_interest=notices.government_interest(document.lines("governmentInterest")),
        stated_claim_count=notices.count(document.text("numberOfClaims")),
        figure_count=notices.count(document.text("numberOfFigures")),
        drawing_sheet_count=notices.count(document.text("numberOfDrawingSheets")),
    )
    setattr(patent, date_key(patent), iso_date(document.text("datePublished")))
    _read_classes(document, patent)
    _read_references(document, patent)
    patent.related_applications, prose = _related(document)
    body = document.lines("backgroundTextHtml", "briefHtml", "descriptionHtml")
    patent.description = paragraphs(document.lines("governmentInterest") + prose + body)
    return patent


def _load(page: Page) -> tuple[JsonFields, str]:
    text = page.text
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CutOff("not a patent document: the JSON is cut off, or is not JSON") from error
    document = JsonFields(values if isinstance(values, dict) else {})
    number = patent_number(document.text("guid")) or patent_number(
        document.text("publicationReferenceDocumentNumber")
    )
    if not number:
        message = document.text("message") or document.text("error")
        reason = f"it is the error {message[:100]!r}" if message else "the JSON has no patent number"
        raise NotAPatentPage(f"not a patent document: {reason}")
    if document.text("type") == "USOCR":
        raise OnlyAScan(f"{number} exists only as a scan")
    return document, number


def _parties(document: JsonFields, names: str, role: str) -> list[Party]:
    keys = (names, f"{role}City", f"{role}State", f"{role}Country")
    return parties.from_columns(*map(document.column, keys))


def _attorney(document: JsonFields) -> str | None:
    """The firm, then the people, run together as PatFT prints them."""
    names = document.lines("legalFirmName", "principalAttorneyName", "associateAttorneyName", "attorneyName")
    return " ".join(dict.fromkeys(names)) or None


def _read_classes(document: JsonFields, patent: Patent) -> None:
    patent.cpc = cpc_codes(
        document.codes(
            "cpcInventive",
            "cpcAdditional",
            "cpcInventiveFlattened",
            "cpcAdditionalFlattened",
            "cpcCombinationTallyCur",
        )
    )
    current = (f"curIntlPatentClassification{rank}" for rank in ("Primary", "Secondary", "Noninvention"))
    # As on PatFT: the current classes, and for older patents those of the day, which this key holds.
    patent.ipc = ipc_codes(document.codes(*current, "ipcCodeFlattened", "locarnoMainClassification"))
    patent.ipc = patent.ipc or ipc_codes(document.codes("issuedIpcClassificationFull"))
    current_us = document.codes("mainClassificationCode", "uspcFullClassificationFlattened")
    patent.uspc = uspc_codes(current_us) or uspc_codes(document.codes("issuedUsClassificationFull"))
    searched = document.rows("fieldOfSearchMainClassNational", "fieldOfSearchSubclasses")
    patent.field_of_search = cpc_codes(document.codes("fieldOfSearchCpcClassification"))
    patent.field_of_search += uspc_codes("; ".join(map("/".join, searched)))


def _read_references(document: JsonFields, patent: Patent) -> None:
    cited = document.rows("urpn", "usRefIssueDate", "usRefPatenteeName", "usRefGroup")
    patent.us_citations = [references.us_citation(*row) for row in cited if known(row[0])]
    cited = document.rows(
        "foreignRefPatentNumber", "foreignRefPubDate", "foreignRefCountryCode", "foreignRefGroup"
    )
    patent.foreign_citations = [references.foreign_citation(*row) for row in cited if known(row[0])]
    patent.other_references = document.lines("otherRefPub")
    claimed = document.rows("priorityClaimsCountry", "priorityClaimsDocNumber", "priorityClaimsDate")
    patent.priority_claims = [references.priority_claim(*row) for row in claimed]
    published = document.rows("priorPublishedDocNumber", "priorPublishedDocDate")
    patent.prior_publications = references.prior_publications(text for row in published for text in row)
    patent.pct = references.pct(
        *map(document.text, ("pctFilingNumber", "pctFilingDate", "pctPubNumber", "pctPubDate"))
    )


def _related(document: JsonFields) -> tuple[list[RelatedApplication], list[str]]:
    continuity = document.lines("continuityData")
    told, prose = related.from_continuity(continuity)
    rows = document.rows("relatedApplNumber", "relatedApplFilingDate", "relatedApplPatentNumber")
    if prose != continuity or not rows:
        return told, prose
    # Beside prose, an old document lists the same applications as PatFT's table does.
    return related.completed([related.related("", *row) for row in rows], told, has_gaps=True), prose


def merge_details(patent: Patent, document: Patent) -> Patent:
    """A page's record, with what only the JSON document knows. Neither argument is changed."""
    if document.number != patent.number:
        raise NotAPatentPage(f"the document is that of {document.number}, not of {patent.number}")
    merged = deepcopy(patent)
    is_whole = not is_partial(document)
    overrides_page = is_partial(patent) and is_whole
    unlearned = {
        _whole_key(key) for flaw in flaws_of(patent) if flaw.kind is FlawKind.NOT_LEARNED for key in flaw.keys
    }
    for key in CONTENT_KEYS:
        ours, theirs = getattr(patent, key), getattr(document, key)
        if theirs not in _EMPTY and (
            overrides_page or ours in _EMPTY or (is_whole and key in unlearned and len(theirs) >= len(ours))
        ):
            setattr(merged, key, deepcopy(theirs))
    for key in PARTY_KEYS:
        _fill(getattr(merged, key), getattr(document, key), "name", "country", ("city", "region", "country"))
    _fill(merged.assignees, document.assignees, "name", "type", ("type",))
    for key, part in product(("us_citations", "foreign_citations"), ("date", "cited_by")):
        _fill(getattr(merged, key), getattr(document, key), "number", part, (part,))

    settled = set(review(patent))
    if overrides_page:
        settled.update(losses(patent))
    cited = [
        (merged.us_citations, document.us_citations),
        (merged.foreign_citations, document.foreign_citations),
    ]
    if all(theirs or not ours for ours, theirs in cited) and is_whole:
        settled.update(flaw for flaw in flaws_of(patent) if flaw.kind is FlawKind.FALSE_DATES)
    # Where a key is as a whole document has it, what is still empty the patent does not have.
    vouched = {key for key in unlearned if is_whole and getattr(merged, key) == getattr(document, key)}
    kept = (_still_true(flaw, merged, vouched) for flaw in flaws_of(patent) if flaw not in settled)
    merged.warnings = [*filter(None, kept), *review(merged)]
    return merged


def _whole_key(key: str) -> str:
    return key.partition(".")[0]


def _still_true(flaw: Flaw, merged: Patent, vouched: set[str]) -> Flaw | None:
    """A key that the document has filled is no longer left empty."""
    if flaw.kind is not FlawKind.NOT_LEARNED:
        return flaw
    empty = [key for key in flaw.keys if not (getattr(merged, key, None) or _whole_key(key) in vouched)]
    return not_learned(empty) if empty else None


def _fill(entries: list[Any], details: list[Any], identity: str, lacking: str, keys: tuple[str, ...]) -> None:
    """An entry that lacks a value takes `keys` from its namesake. Repeats pair up in order."""
    namesakes = defaultdict(list)
    for detail in reversed(details):
        namesakes[detail[identity].casefold()].append(detail)
    for entry in entries:
        if waiting := namesakes[entry[identity].casefold()]:
            detail = waiting.pop()
            if detail[lacking] and not entry[lacking]:
                entry.update({key: detail[key] for key in keys})
