"""Patents as the router's kind of record."""

from __future__ import annotations

from dataclasses import replace

from usptotempl.common.output import DEMO
from usptotempl.page import JSON, Page
from usptotempl.patents.extractors import BUILT_IN
from usptotempl.patents.extractors.learned import LearnedExtractor, Relabelled, teach
from usptotempl.patents.extractors.ppubs_json import merge_details, read_document
from usptotempl.patents.extractors.witness import document_witness, mark_conflicts
from usptotempl.patents.flaws import Flaw, FlawKind
from usptotempl.patents.record import Patent, is_partial
from usptotempl.routing.reading import Extractors, Reading
from usptotempl.templates import dom_features

SAMPLE_WARNING = Flaw(FlawKind.SAMPLE, "sample: an invented patent from the demo portal, not USPTO data")


def is_whole(patent: Patent) -> bool:
    return not is_partial(patent)


def check(patent: Patent, page: Page) -> None:
    if page.witness:
        mark_conflicts(patent, page.witness)


PATENTS = Extractors(
    built_in=BUILT_IN,
    by_format={JSON: read_document},
    is_whole=is_whole,
    check=check,
    # Not CPC classes: older pages print none, though their JSON documents have them.
    usual_fields={
        "abstract": 3,
        "application_number": 3,
        "filing_date": 3,
        "primary_examiner": 3,
        "assignees": 8,
        "us_citations": 8,
    },
    teach=teach,
    loaders={"patent": LearnedExtractor.from_json, "labels": Relabelled.from_json},
)


def patent_of(reading: Reading[Patent], page: Page, source: str) -> Patent | None:
    """The reading's record, with the keys that say where it came from and how it was read."""
    if not (patent := reading.record):
        return None
    patent.source, patent.url, patent.fetched_at = source, page.url, page.fetched_at
    if match := reading.match:
        patent.template, patent.variant = match.template, match.variant
        patent.routed_by, patent.extractor = reading.routed_by, reading.extractor
        patent.features = dom_features(page)._asdict()
    if source == DEMO:
        patent.warnings.insert(0, SAMPLE_WARNING)
    return patent


def combined(from_page: Patent | None, from_document: Patent | None) -> Patent | None:
    """One record from a patent's page, its JSON document, or both."""
    if from_page is None or from_document is None:
        return from_page or from_document
    from_page = replace(from_page, warnings=[*from_page.warnings])
    mark_conflicts(from_page, document_witness(from_document))
    if is_partial(from_page) and from_page.extractor in BUILT_IN and not is_partial(from_document):
        return from_document  # a value on a damaged page may be cut short too
    return merge_details(from_page, from_document)
