"""Self-repair: learning a changed layout from the JSON documents of a few of its pages."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from usptotempl.crawl.ledger import Entry, Status
from usptotempl.crawl.service_run import ServiceRun
from usptotempl.errors import BadArgument
from usptotempl.extractors.learned import LearnedExtractor, teach
from usptotempl.extractors.routing import blank_fields
from usptotempl.page import Page
from usptotempl.templates import TemplateModel, row_of

TEACHERS = 10  # for each template
FEWEST_PAGES = 3  # with fewer, none is left to check the rules on
UNLABELLED_PAGES = 30


@dataclass
class Repair:
    """The suspect pages of one layout, in the order read."""

    run: ServiceRun
    template: str | None
    entries: list[Entry]

    def teachers(self) -> list[Entry]:
        """Spread over the pages for variety. Where fields faded, the latest pages are the ones to show it."""
        if held := [entry for entry in self.entries if entry.status is Status.HELD]:
            return _spread(held, TEACHERS)
        return [entry for entry in self.entries if entry.status is Status.WAITING][-TEACHERS:]

    def attempt(self) -> list[Entry]:
        """Learn from the teachers' documents. Returns the entries to read again, by the new rules."""
        run = self.run
        documents = {entry: document for entry in self.teachers() if (document := run.document(entry))}
        lost = {
            name
            for entry, document in documents.items()
            for name in run.blanks.get(entry, frozenset()) - blank_fields(document)
        }
        suspects = [
            entry
            for entry in self.entries
            if entry.status is Status.HELD or lost & run.blanks.get(entry, frozenset())
        ]
        if not suspects:
            if not documents:
                fields = ", ".join(sorted(run.fading_fields()))
                run.warn(f"The last pages all lack {fields}, and no JSON document came to check that.")
            return []
        lessons = [(self._page(entry), document) for entry, document in documents.items()]
        unlabelled = [self._page(entry) for entry in _spread(suspects, UNLABELLED_PAGES)]
        extractor = teach(lessons, unlabelled) if lessons else None
        if extractor and lost <= set(extractor.fields):
            self._bind(extractor)
        else:
            extractor = None
            for entry in suspects:
                if entry.status is Status.WAITING:
                    entry.settle(Status.HELD, f"the page no longer gives {', '.join(sorted(lost))}")
        run.summary.repairs.append(
            {
                "template": self.template or "unknown",
                "pages": len(suspects),
                "repaired": extractor is not None,
                "learned": list(extractor.fields) if extractor else [],
                # Where a built-in extractor still reads the page, the rules need only what it lost.
                "lacking": list(extractor.lacking) if extractor and not lost else [],
            }
        )
        return suspects if extractor else []

    def _bind(self, extractor: LearnedExtractor) -> None:
        """Saved at once: from here on, accepted pages depend on these rules."""
        with self.run.model_file.editing():
            self.run.model_file.add_rules(self.template, extractor.to_json())
        self.run.reader.reload_rules()

    def _page(self, entry: Entry) -> Page:
        assert entry.page_id
        return self.run.store.page(entry.page_id)


def needed_repairs(run: ServiceRun) -> list[Repair]:
    """Cluster the pages that nothing reads in full, or whose fields have stopped being filled."""
    fading = run.fading_fields()
    suspects = run.having(Status.HELD) + [entry for entry, blanks in run.blanks.items() if blanks & fading]
    if len(suspects) < FEWEST_PAGES:
        return []
    try:
        with run.model_file.editing():
            labels = run.cluster()
    except BadArgument:  # reported at the close
        labels = {}
    layouts = [labels.get(entry) for entry in suspects]
    if run.model_file.method != "structure":  # the others do not group by layout
        rows = [row_of(run.store.page(entry.page_id or 0), "structure") for entry in suspects]
        layouts = TemplateModel.fit_rows(rows, "structure").labels
    groups: dict[str | None, list[Entry]] = defaultdict(list)
    for layout, entry in zip(layouts, suspects, strict=True):
        groups[layout].append(entry)
    large = sorted((group for group in groups.values() if len(group) >= FEWEST_PAGES), key=len, reverse=True)
    return [Repair(run, labels.get(group[-1]), group) for group in large]


def _spread(entries: list[Entry], count: int) -> list[Entry]:
    return entries if len(entries) <= count else [entries[at * len(entries) // count] for at in range(count)]
