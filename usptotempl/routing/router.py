"""The router: which template a page has, what its extractor reads on it, and the templates' upkeep."""

from __future__ import annotations

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Generic

from usptotempl.common.errors import NotMyPage, UserError
from usptotempl.page import HTML, Page, PageRefused
from usptotempl.routing.kinds import Kinds
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.reading import Extractors, R, Reading, TaughtValues
from usptotempl.rules import Rules
from usptotempl.templates import Match, Row, TemplateModel, row_of
from usptotempl.templates.outline import without_words
from usptotempl.templates.template import TaughtKind

logger = logging.getLogger(__name__)


class Router(Generic[R]):
    """Reads documents by the model in `file`. With no `extractors` it gives templates and taught fields only.

    `classify`, `read` and `read_taught` do no I/O and change nothing, so a copy can run in another process.
    """

    def __init__(self, file: ModelFile, extractors: Extractors[R] | None = None) -> None:
        self.file, self.extractors = file, extractors or Extractors()
        # What the next update learns from, under keys of the caller's choice.
        self.rows: dict[Hashable, Row] = {}
        self.read_by: dict[Hashable, str | None] = {}
        self.taken_by: dict[Hashable, str | None] = {}
        self._load_rules()

    @property
    def model(self) -> TemplateModel:
        return self.file.model

    def classify(self, page: Page) -> Match | None:
        """The paper's steps 5 and 6: the nearest template. None if it is not HTML, or past the limits."""
        with suppress(PageRefused):
            return page.derive(self.model.classify) if page.format == HTML else None
        return None

    def read(self, document: Page) -> Reading[R]:
        """The document's record and taught fields, or the reason that it has none. Never raises."""
        reading: Reading[R] = Reading()
        try:
            if document.format == HTML:
                reading.match = document.derive(self.model.classify)
                self.set_taught(reading, self.read_taught(document, reading.match))
                self._route(document, reading)
            else:
                reading.record = self.extractors.by_format[document.format](document)
                self.extractors.check(reading.record, document)
                reading.routed_by = "format"
        except (NotMyPage, PageRefused) as refusal:
            reading.reason, reading.failed = str(refusal), isinstance(refusal, PageRefused)
            reading.refusal = type(refusal)
        except Exception as error:  # a fault of ours costs this document alone
            logger.debug("The extractor crashed on %s", document.url, exc_info=True)
            reading.reason = f"the extractor crashed ({type(error).__name__}: {error}); the page is kept"
            reading.failed = True
        return reading

    def set_taught(self, reading: Reading[R], taught: TaughtValues) -> None:
        """Give a reading its taught fields."""
        name = taught.rules
        reading.taught_by = name if name and name in self.taught and self.taught[name].fields else None
        reading.taught, reading.taught_values = taught, taught.values
        reading.taught_types = self.taught[reading.taught_by].types() if reading.taught_by else {}

    def read_taught(self, page: Page, match: Match) -> TaughtValues:
        """The user's rules that take this page, if any do."""
        return self.kinds.read(page, match)

    def observe(self, page: Page, key: Hashable | None = None) -> Row:
        """The paper's steps 1 to 3: keep the page's features for the next update. Raises PageRefused."""
        row = row_of(page, self.file.method)
        key = row.key if key is None else key
        self.rows[key] = row
        if self.taught and self.model.method != self.file.method:  # no id survives a change of method
            self.taken_by[key] = self.read_taught(page, page.derive(self.model.classify)).rules
        return row

    def observe_all(self, pages: Iterable[Page], refused: list[str]) -> list[Row]:
        """The rows of these pages. Those past the limits are named in `refused`."""
        rows = []
        for page in pages:
            try:
                rows.append(self.observe(page))
            except PageRefused as refusal:
                refused.append(f"{page.url}: {refusal}")
        return rows

    def match_of(self, key: Hashable) -> Match | None:
        """An observed page's template by the model as it is now, so that even a first crawl has templates."""
        return self.match_row(self.rows.get(key))

    def match_row(self, row: Row | None) -> Match | None:
        return self.model.classify_row(row) if row and self.model.method == self.file.method else None

    def update(self, earlier: Callable[[], Iterable[Page]] = tuple, refit: bool = False) -> None:
        """Cluster the observed pages into the model on disk, and save it. See `cluster`."""
        with self.editing():
            self.cluster(earlier, refit)

    def cluster(self, earlier: Callable[[], Iterable[Page]] = tuple, refit: bool = False) -> None:
        """The paper's step 4: add the observed pages to the templates, or with `refit` fit these anew.

        A change of method refits too, and so does one of count if there are `earlier` pages.
        Only those two read them.
        """
        file = self.file
        is_new_count = file.count not in (None, self.model.k, len(self.model.templates))
        is_recount = is_new_count and bool(self.model.templates) and any(True for _ in earlier())
        if not refit and (self.model.method != file.method or is_recount):
            refit = True
            self.observe_all(earlier(), refused=[])
        rows = list(self.rows.values())
        if refit:
            file.model = TemplateModel.fit_rows(rows, file.method, file.count, previous=self.model)
        else:
            file.model = self.model.updated(rows, file.count)
        self._bind_extractors()
        self._bind_taught()
        self.keep_kinds_apart()

    def keep_kinds_apart(self) -> None:
        """See that each example lies in a template of its own kind. One that holds two kinds is parted."""
        file = self.file
        newest = {file.model.kind_of(name): name for name in file.rule_sets({"fields": dict})}
        for kind, given in (
            file.model.taught_kinds.items() if file.model.finds_layouts and not file.count else ()
        ):
            for example in given.examples if kind in newest else ():
                self._place_example(example, kind, newest[kind])
        self._load_rules()

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Change the model as it is on disk, under its lock. Afterwards the router reads by the result."""
        with self.file.editing():
            self._load_rules()
            yield
        self._load_rules()

    def change(self, edit: Callable[[], None]) -> None:
        """Make an edit under `editing`. If the file cannot be written, it holds for this crawl alone."""
        try:
            with self.editing():
                edit()
        except UserError:  # the close hook meets the same fault, and reports it
            edit()
            self._load_rules()

    def _load_rules(self) -> None:
        self.taught = self.file.rule_sets({"fields": Rules.from_json})
        self.kinds = Kinds(self.model, self.taught)
        self.learned = self.file.rule_sets(self.extractors.loaders)

    def _bind_extractors(self) -> None:
        """Give each template the extractor that read most of its pages, unless its own still serves."""
        readers: dict[str, Counter[str]] = defaultdict(Counter)
        for key, label in zip(self.rows, self.model.labels, strict=True):
            if label and (extractor := self.read_by.get(key)):
                readers[label][extractor] += 1
        for label, counts in readers.items():
            template = self.model.templates[label]
            if template.extractor not in counts and template.extractor not in self.model.rules:
                template.extractor = counts.most_common(1)[0][0]

    def _bind_taught(self) -> None:
        """A template with no taught rules gets those that took most of its pages."""
        takers: dict[str, Counter[str | None]] = defaultdict(Counter)
        for key, label in zip(self.rows, self.model.labels, strict=True) if self.taken_by else ():
            if label and not self.model.templates[label].taught:
                takers[label][self.taken_by.get(key)] += 1
        for label, counts in takers.items():
            [(name, pages)] = counts.most_common(1)
            if name in self.model.rules and 2 * pages > counts.total():
                self.model.templates[label].taught = name

    def _place_example(self, example: bytes, kind: str, rules: str) -> None:
        model = self.model
        home = model.template_of(example)
        owner = model.kind_of(home.taught) if home and home.taught else None
        theirs = model.taught_kinds.get(owner or "", TaughtKind())
        staying = [each for each in theirs.examples if model.template_of(each) is home]
        if owner == kind or without_words(example) in map(without_words, staying):
            return
        if owner and (theirs.urls or model.taught_kinds[kind].urls) and model.is_typical_layout(example):
            return  # their URLs tell them apart
        if not (home and not owner and model.is_typical_layout(example)):
            kinds = {model.kind_of(each.taught) for each in model.templates.values() if each.taught}
            if not owner and kind in kinds:  # a layout that the site has left behind
                return
            self.file.model = model.parted(home if owner else None, staying, [example], [*self.rows.values()])
        if (home := self.model.template_of(example)) and not home.taught:
            home.taught = rules

    def _route(self, page: Page, reading: Reading[R]) -> None:
        """Ask the template's extractor first, and probe the others if it refuses.

        A built-in extractor knows more fields than learned rules do. So where it still reads a page whole,
        the rules only fill what it leaves blank.
        """
        template = self.model.templates.get((reading.match and reading.match.template) or "")
        bound, extractors = template.extractor if template else None, self.extractors
        refusals: dict[str, type[NotMyPage]] = {}
        name, record = self._first_reading(page, extractors.built_in, bound, refusals)
        readers = {name}
        if record is None or not extractors.is_whole(record):
            other_name, other = self._first_reading(page, self.learned, bound, {})
            if other:
                name, record = other_name, other
        elif blanks := extractors.blank_fields(record):
            other_name, other = self._first_reading(page, self.learned, bound, {})
            readers.add(other_name)
            if other and (found := blanks - extractors.blank_fields(other)):
                name, record = other_name, replace(record, **{key: getattr(other, key) for key in found})  # type: ignore[type-var]
        elif bound in self.learned:
            readers.add(bound)  # nothing was left for its rules to do
        if record is None:
            kind = max(refusals.values(), key=lambda kind: len(kind.__mro__), default=NotMyPage)  # most exact
            raise kind("; ".join(refusals))
        reading.record, reading.extractor = record, name
        reading.routed_by = "model" if bound and bound in {name, *readers} else "probe"
        reading.misrouted = bool(bound) and reading.routed_by == "probe"

    def _first_reading(
        self,
        page: Page,
        extractors: Mapping[str, Callable[[Page], R]],
        bound: str | None,
        refusals: dict[str, type[NotMyPage]],
    ) -> tuple[str | None, R | None]:
        """The name and record of the first extractor that takes the page: the bound one, then the newest."""
        newest_first = reversed(list(extractors))
        for name in sorted(newest_first, key=lambda name: name != bound):
            try:
                record = extractors[name](page)
            except NotMyPage as refusal:
                refusals[str(refusal)] = type(refusal)
            else:
                self.extractors.check(record, page)
                return name, record
        return None, None
