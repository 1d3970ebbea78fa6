"""What the report remembers of a run's patents, beside its pages."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from usptotempl.patents.flaws import FlawKind, joined
from usptotempl.patents.organizations import Spelling, organizations
from usptotempl.patents.record import Patent, flaws_of, is_front_page, losses
from usptotempl.patents.report.patent_rows import PatentTable
from usptotempl.patents.report.reasons import DUPLICATES, LOSSES, SKIPS, Reasons
from usptotempl.report import PageTally
from usptotempl.report.search_table import SearchTable
from usptotempl.templates import TemplateModel

LEARNED = "learned:"
SCHEMES = ("cpc", "ipc", "locarno", "uspc")


@dataclass
class LearnedTally:
    """The records that one set of learned rules gave."""

    records: int = 0
    partial: int = 0
    templates: set[str] = field(default_factory=set)
    left_empty: set[str] = field(default_factory=set)
    lost: set[str] = field(default_factory=set)  # the keys that its partial records' flaws touch


class RunTally(PageTally):
    def __init__(self, model: TemplateModel | None = None, every_page: bool = False) -> None:
        super().__init__(model, every_page)
        self.patents = PatentTable()
        self.partial = Reasons(LOSSES)
        self.set_aside = {"skipped": Reasons(SKIPS), "duplicate": Reasons(DUPLICATES)}
        self.learned: defaultdict[str, LearnedTally] = defaultdict(LearnedTally)
        self.from_documents = self.front_pages = 0
        self._owners: Counter[tuple[str, ...]] = Counter()  # patents, by the names of their assignees
        self.classes: dict[str, Counter[str]] = {scheme: Counter() for scheme in SCHEMES}

    def search_tables(self) -> dict[str, SearchTable]:
        return {"patents": self.patents, **super().search_tables()}

    def add_patent(self, patent: Patent) -> None:
        if patent.features:
            self.count_page(patent.number, patent.url, patent.template, patent.variant, patent.features)
        if patent.template and patent.extractor:
            self.templates[patent.template].records += 1
            self.templates[patent.template].extractors[patent.extractor] += 1
        self.from_documents += patent.extractor == "ppubs-json"
        self.front_pages += is_front_page(patent)
        self._owners[tuple(assignee["name"] for assignee in patent.assignees)] += 1
        # Sets, so that a patent counts once for a class, however often it repeats it.
        self.classes["cpc"].update({code[:4] for code in patent.cpc})
        self.classes["ipc"].update({code[:4] for code in patent.ipc if not code[0].isdigit()})
        self.classes["locarno"].update({code[:4] for code in patent.ipc if code[0].isdigit()})
        self.classes["uspc"].update({code.partition("/")[0] for code in patent.uspc})
        if loss := joined(lost) if (lost := losses(patent)) else None:
            self.partial.add(patent.number, loss.kind, loss.words)
        if patent.extractor and patent.extractor.startswith(LEARNED):
            learned = self.learned[patent.extractor]
            learned.records += 1
            learned.partial += bool(loss)
            learned.templates.add(patent.template or "unknown")
            for flaw in flaws_of(patent):
                if flaw.kind is FlawKind.NOT_LEARNED:
                    learned.left_empty.update(flaw.keys)
                elif flaw.is_loss:
                    learned.lost.update(flaw.keys)
        self.patents.add_patent(patent, loss.words if loss else "")

    def assignees(self, aliases: Mapping[Spelling, str]) -> tuple[Counter[str], dict[str, list[str]]]:
        """The number of patents of each organization, and the names that it has in them."""
        shown = organizations(Counter(name for names in self._owners.elements() for name in names), aliases)
        printed = defaultdict(list)
        for name, firm in shown.items():
            printed[firm].append(name)
        owners = self._owners.elements()
        return Counter(firm for names in owners for firm in {shown[name] for name in names}), printed
