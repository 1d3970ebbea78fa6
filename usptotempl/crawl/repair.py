"""Self-repair: learning a changed layout from the JSON documents of a few of its pages."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from usptotempl.crawl.ledger import Entry, Status
from usptotempl.crawl.service_run import ServiceRun
from usptotempl.errors import BadArgument
from usptotempl.extractors import BUILT_IN
from usptotempl.extractors.learned import LearnedExtractor, teach
from usptotempl.extractors.routing import blank_fields
from usptotempl.templates import TemplateModel, row_of

TEACHERS = 10  # for each template
FEWEST_PAGES = 3  # with fewer, none is left to check the rules on
UNLABELLED_PAGES = 30


@dataclass
class Repair:
    """The suspect pages of one layout: those that nothing reads in full, and those whose fields faded."""

    run: ServiceRun
    template: str | None
    held: list[Entry]
    faded: list[Entry]  # in the order read

    def teachers(self) -> list[Entry]:
        """Spread over the pages for variety. Faded fields show best in the latest utility patents."""
        self.held = [entry for entry in self.held if entry.status is Status.HELD]  # other rules may read some
        latest = sorted(self.faded, key=lambda entry: entry.name.isdigit())[-TEACHERS:]
        return _spread(self.held, TEACHERS) or latest

    def attempt(self) -> list[Entry]:
        """Learn from the teachers' documents. Returns the entries to read again, by the new rules."""
        run, blanks = self.run, self.run.drift.blanks
        documents = {entry: document for entry in self.teachers() if (document := run.document(entry))}
        lost = {
            name
            for entry, document in documents.items()
            if entry in self.faded
            for name in blanks[entry] - blank_fields(document)
        }
        if self.held:  # the faded pages have no teachers of their own, so they share the others' fate
            lost = run.drift.fading() if self.faded else set()
        elif self.faded and not documents:
            fields = ", ".join(sorted(run.drift.fading()))
            run.warn(f"The last pages all lack {fields}, and no JSON document came to check that.")
        faded = [entry for entry in self.faded if lost & blanks[entry]]
        if not (suspects := self.held + faded):
            return []
        lessons = [(run.page_of(entry), document) for entry, document in documents.items()]
        unlabelled = [run.page_of(entry) for entry in _spread(suspects, UNLABELLED_PAGES)]
        extractor = teach(lessons, unlabelled) if lessons else None
        if extractor:  # what no page of this run gave, and the teachers' pages do not print, is not lost
            lost &= {*extractor.fields, *extractor.lacking, *run.drift.ever_filled}
            if not (lost or self.held):
                return []
        if extractor is None or not lost <= set(extractor.fields):
            self._note(suspects, None)
            for entry in faded:
                entry.settle(Status.HELD, f"the page has stopped giving {', '.join(sorted(lost))}")
            return []
        self._note(suspects, extractor)
        with run.model_file.editing():  # saved at once: from here on, accepted pages depend on these rules
            run.model_file.add_rules(self.template, extractor.to_json())
        run.reader.reload_rules()
        return run.having(Status.HELD) + faded

    def _note(self, suspects: list[Entry], extractor: LearnedExtractor | None) -> None:
        only_fills_blanks = not self.held and suspects[-1].extractor in BUILT_IN
        self.run.summary.repairs.append(
            {
                "template": self.template or "unknown",
                "pages": len(suspects),
                "repaired": extractor is not None,
                "learned": list(extractor.fields) if extractor else [],
                "lacking": list(extractor.lacking) if extractor and not only_fills_blanks else [],
            }
        )


def needed_repairs(run: ServiceRun) -> list[Repair]:
    """Cluster the suspect pages. The largest layout comes first."""
    suspects = run.having(Status.HELD) + run.drift.suspects()
    if len(suspects) < FEWEST_PAGES:
        return []
    try:
        with run.model_file.editing():
            labels = run.cluster()
    except BadArgument:  # reported at the close
        labels = {}
    layouts = [labels.get(entry) for entry in suspects]
    if run.model_file.method != "structure":  # the others do not group by layout
        rows = [row_of(run.page_of(entry), "structure") for entry in suspects]
        layouts = TemplateModel.fit_rows(rows, "structure").labels
    groups: dict[str | None, list[Entry]] = defaultdict(list)
    for layout, entry in zip(layouts, suspects, strict=True):
        groups[layout].append(entry)
    return [
        Repair(
            run,
            labels.get(group[-1]),
            held=[entry for entry in group if entry.status is Status.HELD],
            faded=[entry for entry in group if entry.status is Status.WAITING],
        )
        for group in sorted(groups.values(), key=len, reverse=True)
        if len(group) >= FEWEST_PAGES or group[-1].status is Status.WAITING
    ]


def _spread(entries: list[Entry], count: int) -> list[Entry]:
    return entries if len(entries) <= count else [entries[at * len(entries) // count] for at in range(count)]
