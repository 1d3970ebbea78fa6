"""Search rows and JSON documents, with the keys and forms that PPUBS uses."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

from usptotempl.demo import html_text
from usptotempl.demo.catalogue import APPLICATIONS, GRANTS, SCANS, CatalogueEntry, padded_number
from usptotempl.demo.html_text import escape
from usptotempl.demo.samples.patent import NOTICE, Party, SamplePatent

Json = dict[str, Any]
SCAN_TITLE = "OCR SCANNED DOCUMENT"


@cache
def _blank(name: str) -> Json:
    """Every key of a row, or every further key of a document. Most stay null."""
    return dict.fromkeys(files("usptotempl.demo").joinpath(f"{name}_keys.txt").read_text("utf-8").split())


def _stamp(day: date) -> str:
    return f"{day}T00:00:00Z"


def _texts(values: Iterable[str | None]) -> list[str] | None:
    """PPUBS has null for an empty list."""
    return [escape(value) for value in values if value] or None


def bare_row(entry: CatalogueEntry, title: str) -> Json:
    return _blank("row") | {
        "guid": entry.guid,
        "type": entry.database,
        "databaseName": {GRANTS: "USPT", APPLICATIONS: "PGPB", SCANS: "USOC"}.get(entry.database),
        "compositeId": entry.composite_id,
        "documentId": entry.guid.replace("-", " "),
        "publicationReferenceDocumentNumber": entry.printed_number,
        "publicationReferenceDocumentNumber1": padded_number(entry.number, 8),
        "publicationReferenceDocumentNumberOne": padded_number(entry.number, 8),
        "kindCode": [entry.kind],
        "datePublished": _stamp(entry.day),
        "inventionTitle": escape(title),
        "familyIdentifierCur": entry.family,
        "languageIndicator": "EN",
        "previouslyViewed": False,
        "unused": False,
        "score": 1.0,
    }


def render_row(patent: SamplePatent) -> Json:
    cited = _texts(html_text.cited_number(each.number) for each in patent.us_citations)
    return bare_row(patent.entry, patent.title) | {
        "inventorsShort": escape(patent.inventors_short),
        "applicantName": _texts(party.name for party in patent.applicants),
        "assigneeName": _texts(party.name for party in patent.assignees),
        "applicationNumber": patent.application_number.replace("29/", "D/"),
        "applicationFilingDate": [_stamp(patent.filing_date)],
        "mainClassificationCode": patent.uspc[0],
        "uspcFullClassificationFlattened": ";".join(patent.uspc[1:]) or None,
        "ipcCodeFlattened": ";".join(patent.ipc) or None,
        "cpcInventiveFlattened": ";".join(patent.cpc) or None,
        "primaryExaminer": escape(patent.primary_examiner),
        "assistantExaminer": _texts([patent.assistant_examiner]),
        "urpn": cited,
        "urpnCode": cited,
        "priorityClaimsDate": _texts(_stamp(claim.date) for claim in patent.priority_claims),
        "relatedApplFilingDate": _texts(_stamp(parent.filing_date) for parent in patent.related_applications),
    }


def render_scan(entry: CatalogueEntry) -> Json:
    return _document(entry, bare_row(entry, SCAN_TITLE)) | {"descriptionHtml": f"(1) {NOTICE}"}


def render_document(patent: SamplePatent) -> Json:
    """The reply of the highlight endpoint for a patent."""
    series, _, serial = patent.application_number.partition("/")
    is_person = ";" in (patent.attorney or "")
    return {
        **_document(patent.entry, render_row(patent)),
        "inventorsName": _texts(party.name for party in patent.inventors),
        **_places("inventor", patent.inventors, patent),
        **_places("applicant", patent.applicants, patent),
        **_places("assignee", patent.assignees, patent),
        "applicationSeriesCode": "D" if series == "29" else series,
        "applicationSerialNumber": [serial],
        "applicationSeriesAndNumber": series + serial if patent.is_modern or series == "29" else None,
        "applicationFilingDateInt": int(f"{patent.filing_date:%Y%m%d}"),
        "applicationYear": str(patent.filing_date.year),
        "principalAttorneyName" if is_person else "legalFirmName": _texts([patent.attorney]),
        **_classes(patent),
        **_earlier_filings(patent),
        **_citations(patent),
        "abstractHtml": patent.abstract and escape(patent.abstract),
        "briefHtml": html_text.paragraphs_html(patent, patent.summary) or None,
        "descriptionHtml": html_text.paragraphs_html(patent, patent.description),
        "claimStatement": "CLAIM" if patent.type == "design" else "What is claimed is:",
        "claimsHtml": html_text.claims_html(patent),
        "numberOfClaims": str(len(patent.claims)),
    }


def _document(entry: CatalogueEntry, row: Json) -> Json:
    term = entry.guid.replace("-", "").lower()
    return {
        **row,
        **_blank("document"),
        "documentId": f'<span term="{term}" class="highlight18">{row["documentId"]}</span>',
        "queryId": 1,
        "country": "US",
        "familyIdentifierCurStr": entry.family and str(entry.family),
        "pubRefDocNumber": entry.printed_number,
        "pubRefDocNumber1": padded_number(entry.number, 8),
        "applicationKindCode": entry.kind,
        "datePublYear": str(entry.day.year),
    }


def _places(role: str, parties: list[Party], patent: SamplePatent) -> Json:
    """Old grants name no country beside a US state."""
    return {
        f"{role}City": _texts(party.city for party in parties),
        f"{role}State": _texts(party.region or "N/A" for party in parties),
        f"{role}Country": _texts(
            "N/A" if party.region and not patent.is_modern else party.country for party in parties
        ),
    }


def _classes(patent: SamplePatent) -> Json:
    searched_class, searched_subclasses = html_text.searched_classes(patent)
    common = {
        "cpcInventive": _texts(f"{code} 20130101" for code in patent.cpc),
        "curIntlPatentClassificationPrimary": _texts(f"{code} 20060101" for code in patent.ipc[:1]),
        "curIntlPatentClassificationSecondary": _texts(f"{code} 20060101" for code in patent.ipc[1:]),
        "currentUsOriginalClassification": patent.uspc[0],
        "currentUsCrossReferenceClassification": _texts(patent.uspc[1:]),
        "issuedUsOrigClassification": patent.uspc[0],
        "issuedUsCrossRefClassification": _texts(patent.uspc[1:]),
        "issuedUsClassificationFull": patent.uspc,
        "fieldOfSearchMainClassNational": [searched_class],
        "fieldOfSearchSubclasses": [searched_subclasses],
        "fieldOfSearchClassSubclassHighlights": patent.field_of_search,
    }
    if not patent.is_modern:
        padded = _texts(map(html_text.padded_ipc, patent.ipc))
        return common | {"issuedIpcClassificationFull": padded, "locarnoMainClassification": padded}
    ipc = [f"{code} 20060101 {html_text.padded_ipc(code)}" for code in patent.ipc]
    return common | {
        "issuedIpcClassificationFull": _texts(ipc),
        "intlPubClassificationPrimary": _texts(ipc[:1]),
        "intlPubClassificationSecondary": _texts(ipc[1:]),
    }


def _earlier_filings(patent: SamplePatent) -> Json:
    parents, published = patent.related_applications, patent.prior_publications
    pct = [patent.pct] if patent.pct else []
    serials = [parent.application_number for parent in parents]
    return {
        "priorityClaimsCountry": _texts(claim.country for claim in patent.priority_claims),
        "priorityClaimsDocNumber": _texts(claim.number for claim in patent.priority_claims),
        "continuityData": [html_text.lines_html(html_text.continuity(patent))] if parents else None,
        "relatedApplNumber": _texts(
            serial.replace("/", "") if patent.is_modern else serial[3:].lstrip("0") for serial in serials
        ),
        "relatedApplPatentNumber": _texts(parent.patent_number for parent in parents),
        "priorPublishedDocNumber": _texts(each.number for each in published),
        "priorPublishedDocIdentifier": _texts(f"US {each.number} A1" for each in published),
        "priorPublishedDocDate": _texts(_stamp(each.date) for each in published),
        "pctFilingNumber": _texts(each.number for each in pct),
        "pctFilingDate": _texts(_stamp(each.filing_date) for each in pct),
        "pctPubNumber": _texts(each.publication_number for each in pct),
        "pctPubDate": _texts(_stamp(each.publication_date) for each in pct),
    }


def _citations(patent: SamplePatent) -> Json:
    us, foreign = patent.us_citations, patent.foreign_citations
    if patent.is_modern:
        us_form = "US {0.number} {1} {0.name} {0.date:%Y%m}00 cited by examiner"
        foreign_form = "{0.country} {0.number} {0.date:%Y%m}00 cited by applicant"
    else:
        us_form = "{0.number} {0.date:%Y%m}00 {0.name}"
        foreign_form = "{0.number} {0.date:%Y%m}00 {0.country}"
    return {
        "usRefGroup": _texts(us_form.format(each, "A1" if len(each.number) == 11 else "A") for each in us),
        "usRefIssueDate": _texts(f"{each.date:%Y%m}00" for each in us),
        "usRefPatenteeName": _texts(each.name for each in us),
        "usRefClassification": _texts("N/A" for _ in us),
        "foreignRefGroup": _texts(map(foreign_form.format, foreign)),
        "foreignRefPatentNumber": _texts(each.number for each in foreign),
        "foreignRefPubDate": _texts(f"{each.date:%Y%m}00" for each in foreign),
        "foreignRefCountryCode": _texts(each.country for each in foreign),
        "otherRefPub": [html_text.other_references_html(patent)] if patent.other_references else None,
    }
