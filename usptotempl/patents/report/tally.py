"""What the report remembers of a run: counts, samples of bounded size, and listings that wait on disk."""

from __future__ import annotations

import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from usptotempl.page.sampling import RandomSample
from usptotempl.patents.extractors.review import NOT_LEARNED
from usptotempl.patents.organizations import Spelling, organizations
from usptotempl.patents.record import FRONT_PAGE, PARTIAL, Patent
from usptotempl.patents.report.paper_results import FEATURES, FeatureRow
from usptotempl.patents.report.reasons import Reasons, cause_of_duplicate, cause_of_partial, cause_of_skip
from usptotempl.patents.report.record_table import LONGEST_TEXT, Listing, Row, taught_details
from usptotempl.templates import Match, Template

CLUSTERED_PAGES = 50_000
COMPARED_PAGES = 8  # of each template
NAMED_UNKNOWN = 1_000
SHOWN_LETTERS = 160  # of a page's taught values, in its row
LEARNED = "learned:"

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


@dataclass
class LearnedTally:
    """The records that one set of learned rules gave."""

    records: int = 0
    partial: int = 0
    templates: set[str] = field(default_factory=set)
    left_empty: set[str] = field(default_factory=set)


class Tally:
    def __init__(self, saved: Iterable[Template] = (), every_page: bool = False) -> None:
        self._typical = {template.id: template.typical for template in saved}
        self.feature_rows: RandomSample[FeatureRow] = RandomSample(None if every_page else CLUSTERED_PAGES)
        self.templates: defaultdict[str, TemplateTally] = defaultdict(TemplateTally)
        self.unknown = 0
        self.first_unknown: list[str] = []

        self.patents, self.other_pages = Listing(), Listing()
        self.cut_values = 0  # pages whose taught values are too long to be searched whole
        self.partial = Reasons(cause_of_partial)
        self.set_aside = {"skipped": Reasons(cause_of_skip), "duplicate": Reasons(cause_of_duplicate)}
        self.learned: defaultdict[str, LearnedTally] = defaultdict(LearnedTally)
        self.from_documents = self.front_pages = 0
        self._owners: Counter[tuple[str, ...]] = Counter()  # patents, by the names of their assignees
        self.classes: dict[str, Counter[str]] = {scheme: Counter() for scheme in ("cpc", "ipc", "uspc")}

    @property
    def pages(self) -> int:
        return self.feature_rows.seen

    def add_patent(self, patent: Patent) -> None:
        if patent.features:
            self._add_page(patent.number, patent.url, patent.template, patent.variant, patent.features)
        if patent.template and patent.extractor:
            self.templates[patent.template].records += 1
            self.templates[patent.template].extractors[patent.extractor] += 1
        self.from_documents += patent.extractor == "ppubs-json"
        self.front_pages += FRONT_PAGE in patent.warnings
        self._owners[tuple(assignee["name"] for assignee in patent.assignees)] += 1
        # Sets, so that a patent counts once for a class, however often it repeats it.
        self.classes["cpc"].update({code[:4] for code in patent.cpc})
        self.classes["ipc"].update({code[:4] for code in patent.ipc})
        self.classes["uspc"].update({code.partition("/")[0] for code in patent.uspc})
        if flaw := "; ".join(_after(PARTIAL, patent.warnings)):
            self.partial.add(patent.number, flaw)
        if patent.extractor and patent.extractor.startswith(LEARNED):
            learned = self.learned[patent.extractor]
            learned.records += 1
            learned.partial += bool(flaw)
            learned.templates.add(patent.template or "unknown")
            learned.left_empty.update(*(keys.split(", ") for keys in _after(NOT_LEARNED, patent.warnings)))
        self.patents.add_patent(patent, flaw)

    def add_other_page(
        self,
        name: str,
        match: Match,
        features: Mapping[str, int],
        url: str | None,
        values: Mapping[str, Any] | None,
        outcome: str,
    ) -> None:
        self._add_page(name, url, match.template, match.variant, features)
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
        row = Row((name, match.template or "unknown", shown or outcome), searched)
        self.other_pages.add(row, {**taught, **about})

    def assignees(self, aliases: Mapping[Spelling, str]) -> Counter[str]:
        """The number of patents of each organization."""
        spellings = Counter(name for names in self._owners.elements() for name in names)
        shown = organizations(spellings, aliases)
        return Counter(firm for names in self._owners.elements() for firm in {shown[name] for name in names})

    def _add_page(
        self,
        name: str,
        url: str | None,
        template: str | None,
        variant: str | None,
        features: Mapping[str, int],
    ) -> None:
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
        if url and url == self._typical.get(template):
            tally.typical = name
        if variant is not None:
            tally.variants[variant] += 1


def _after(start: str, warnings: list[str]) -> list[str]:
    return [warning.removeprefix(start) for warning in warnings if warning.startswith(start)]
