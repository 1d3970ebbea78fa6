"""What a report remembers of the pages: counts, samples of bounded size, and a table that waits on disk."""

from __future__ import annotations

import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from usptotempl.page.sampling import RandomSample
from usptotempl.report.found import FoundTable
from usptotempl.report.paper_results import FEATURES, FeatureRow, PaperResults
from usptotempl.report.search_table import LONGEST_TEXT, SearchRow, SearchTable, taught_details
from usptotempl.templates import Match, TemplateModel
from usptotempl.templates.template import public_name

CLUSTERED_PAGES = 50_000
COMPARED_PAGES = 8  # of each template
NAMED_UNKNOWN = 1_000
SHOWN_LETTERS = 160  # of a page's taught values, in its row

_in_order = itemgetter(*FEATURES)
_pack = struct.Struct(f"={len(FEATURES)}I").pack


@dataclass
class TemplateTally:
    pages: int = 0
    records: int = 0
    variants: Counter[str] = field(default_factory=Counter)
    extractors: Counter[str] = field(default_factory=Counter)
    sample: RandomSample[str] = field(default_factory=lambda: RandomSample(COMPARED_PAGES))
    typical: str | None = None  # the name of the model's typical page, if this run has that page


class PageTally:
    """`model` holds the templates. With `every_page`, the paper's results take no sample of the pages."""

    def __init__(self, model: TemplateModel | None = None, every_page: bool = False) -> None:
        self.follow(model)
        self.feature_rows: RandomSample[FeatureRow] = RandomSample(None if every_page else CLUSTERED_PAGES)
        self.templates: defaultdict[str, TemplateTally] = defaultdict(TemplateTally)
        self.unknown = 0
        self.first_unknown: list[str] = []
        self.other_pages = SearchTable()
        self.found: dict[str, FoundTable] = {}  # by template, what `discover` proposes
        self.cut_values = 0  # pages whose taught values are too long to be searched whole
        self._results: PaperResults | None = None

    def follow(self, model: TemplateModel | None) -> None:
        self.model = model
        self.saved = model.templates if model else {}
        self._typical = {template.id: template.typical for template in self.saved.values()}

    @property
    def pages(self) -> int:
        return self.feature_rows.seen

    def search_tables(self) -> dict[str, SearchTable]:
        """By the id of the section that shows each."""
        return {"pages": self.other_pages}

    def paper_results(self) -> PaperResults:
        if self._results is None:
            self._results = PaperResults(self.feature_rows.in_order(), self.model)
        return self._results

    def add_page(
        self,
        name: str,
        match: Match,
        features: Mapping[str, int],
        url: str | None = None,
        values: Mapping[str, Any] | None = None,
        outcome: str = "",
    ) -> None:
        """Count a page, and list it with its `values`, or with what became of it."""
        self.count_page(name, url, match.template, match.variant, features)
        taught = taught_details(values or {})
        if match.template and taught:
            self.templates[match.template].records += 1
            self.templates[match.template].extractors["taught rules"] += 1
        words = " · ".join(
            each if isinstance(each, str) else ", ".join(each or ()) for each in taught.values()
        )
        about = {
            "Page’s blocks": sorted(match.blocks),
            "Page’s features": ", ".join(f"{key.replace('_', ' ')} {features[key]:,}" for key in FEATURES),
        }
        shown = words if len(words) <= SHOWN_LETTERS else f"{words[:SHOWN_LETTERS]}…"
        self.cut_values += len(words) > LONGEST_TEXT
        searched = words[:LONGEST_TEXT] if shown != words else ""
        row = SearchRow((name, match.template or "unknown", shown or outcome), searched)
        self.other_pages.add(row, {**taught, **about})

    def count_page(
        self,
        name: str,
        url: str | None,
        template: str | None,
        variant: str | None,
        features: Mapping[str, int],
    ) -> None:
        self._results = None
        self.feature_rows.add(
            FeatureRow(name, template and sys.intern(template), _pack(*_in_order(features)))
        )
        if template is None:
            self.unknown += 1
            if len(self.first_unknown) < NAMED_UNKNOWN:
                self.first_unknown.append(name)
            return
        tally = self.templates[template]
        tally.pages += 1
        tally.sample.add(name)
        if url and not tally.typical and public_name(url) == self._typical.get(template):
            tally.typical = name
        if variant is not None:
            tally.variants[variant] += 1
