"""Stored bytes to records, by today's extractors. Crawls and exports both read through here."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator

from usptotempl.extractors import BUILT_IN
from usptotempl.extractors.learned import LearnedExtractor
from usptotempl.extractors.ppubs_json import merge_details, read_document
from usptotempl.extractors.routing import route
from usptotempl.page import Page, PageRefused
from usptotempl.record import NotAPatentPage, Patent, is_partial
from usptotempl.store.model_file import ModelFile
from usptotempl.store.output import DEMO
from usptotempl.store.store import Holding, Store
from usptotempl.summary import Missing
from usptotempl.templates import Match, dom_features

logger = logging.getLogger(__name__)

SAMPLE_MARK = "an invented sample, made by the usptotempl demo portal"
SAMPLE_WARNING = "sample: an invented patent from the demo portal, not USPTO data"


class ExtractorCrash(Exception):
    """A fault of ours on one page. It costs that page alone."""


class Reader:
    def __init__(self, store: Store, model_file: ModelFile) -> None:
        self.store, self.model_file = store, model_file
        self.reload_rules()

    def reload_rules(self) -> None:
        self.learned = self.model_file.rule_sets("patent", LearnedExtractor.from_json)

    def read_page(self, source: str, page: Page, match: Match | None = None) -> Patent:
        """Raises NotAPatentPage, PageRefused or ExtractorCrash."""
        try:
            match = match or self.model_file.model.classify(page)
            patent = route(page, self.model_file.extractor_of(match), self.learned)
        except (NotAPatentPage, PageRefused):
            raise
        except Exception as error:
            raise _crash(page, error) from None
        patent.template, patent.variant = match.template, match.variant
        patent.features = dom_features(page)._asdict()
        return _with_origin(patent, source, page)

    def read_document(self, source: str, page: Page) -> Patent:
        """Raises NotAPatentPage or ExtractorCrash."""
        try:
            return _with_origin(read_document(page), source, page)
        except NotAPatentPage:
            raise
        except Exception as error:
            raise _crash(page, error) from None

    def records(self, holdings: Iterable[Holding], missing: list[Missing]) -> Iterator[Patent]:
        """What cannot be read today is added to `missing`."""
        for number, source, page_id, document_id in holdings:
            readings: list[Patent | None] = [None, None]
            for at, (stored, read) in enumerate(
                ((page_id, self.read_page), (document_id, self.read_document))
            ):
                try:
                    readings[at] = read(source, self.store.page(stored)) if stored else None
                except (NotAPatentPage, PageRefused, ExtractorCrash) as error:
                    reason = str(error)
            if patent := combined(*readings):
                yield patent
            else:
                missing.append({"number": number, "reason": reason})


def combined(from_page: Patent | None, from_document: Patent | None) -> Patent | None:
    """One record from a patent's page, its JSON document, or both."""
    if from_page is None or from_document is None:
        return from_page or from_document
    if is_partial(from_page) and from_page.extractor in BUILT_IN and not is_partial(from_document):
        return from_document  # a value on a damaged page may be cut short too
    return merge_details(from_page, from_document)


def _with_origin(patent: Patent, source: str, page: Page) -> Patent:
    patent.source, patent.url, patent.fetched_at = source, page.url, page.fetched_at
    if source == DEMO or SAMPLE_MARK in page.text:  # also when saved, or served by the portal on its own
        patent.warnings.insert(0, SAMPLE_WARNING)
    return patent


def _crash(page: Page, error: Exception) -> ExtractorCrash:
    logger.debug("The extractor crashed on %s", page.url, exc_info=True)
    return ExtractorCrash(
        f"the extractor crashed ({type(error).__name__}: {error}); the page is kept in the store"
    )
