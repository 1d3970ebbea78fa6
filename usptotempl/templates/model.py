"""The templates of a site: fitting them, keeping them up to date, and matching pages to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from usptotempl.page import Html, Page
from usptotempl.templates import modelfile
from usptotempl.templates.blocks import MAX_BLOCKS, find_blocks, texts
from usptotempl.templates.counted_pages import CountedPages
from usptotempl.templates.methods import Row, check_k, check_size, method_named, row_of
from usptotempl.templates.outline import Label, layout_of, outline, without_words
from usptotempl.templates.placing import OUTGROWN, distinct, grow, place, tie_order
from usptotempl.templates.profiles import Difference, Nearest, Profile, ProfileIndex, difference_to
from usptotempl.templates.structure import TWO_WAY, least_radius
from usptotempl.templates.template import LEARNED, Match, TaughtKind, Template


@dataclass(eq=False, repr=False)
class TemplateModel:
    """The templates of a site, by id and largest first. Make one with `fit` or `load`.

    `labels` holds the template id of each page last given, in order: None for a page near no template.

    >>> shop = ["<h1>Pen</h1><ul><li>red</ul>", "<h1>Ink</h1><ul><li>blue<li>black</ul>"]
    >>> model = TemplateModel.fit(shop)
    >>> model.labels, model.classify("<table><tr><td>Closed").template
    (['t1', 't1'], None)
    """

    method: str
    templates: dict[str, Template] = field(default_factory=dict)
    rules: dict[str, Any] = field(default_factory=dict)  # learned rules by name, kept through every refit
    k: int | None = None  # the number of templates that was asked for
    last_id: int = 0
    counted: CountedPages = field(default_factory=CountedPages)
    labels: list[str | None] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)  # the kind of page that each of the taught rules read
    taught_kinds: dict[str, TaughtKind] = field(default_factory=dict)

    @property
    def finds_layouts(self) -> bool:
        """Whether each template is one layout, so that a page of another layout is unknown.

        The other methods give every page its nearest template, however far that is.
        """
        return self.method == "structure"

    @classmethod
    def fit(cls, htmls: Iterable[Html], method: str = "structure", k: int | None = None) -> TemplateModel:
        """A model of these pages (text or bytes). Only one page's tree is held at a time.

        `method` is one of METHODS. `k` fixes the number of templates; without it the method chooses.
        Raises ValueError if there are no pages, or for an unknown method or an impossible `k`.
        """
        method_named(method)
        check_k(k)
        if isinstance(htmls, (str, bytes)):
            raise TypeError("htmls must be a collection of pages, not one page")
        rows: list[Row] = []
        for html in htmls:
            check_size(method, len(rows) + 1)
            rows.append(row_of(Page.of(html), method))
        if not rows:
            raise ValueError("there are no pages to fit: give at least one")
        return cls.fit_rows(rows, method, k)

    @classmethod
    def fit_rows(
        cls, rows: Iterable[Row], method: str, k: int | None = None, previous: TemplateModel | None = None
    ) -> TemplateModel:
        """`fit`, for pages that `row_of` has read. Templates that continue `previous` keep their ids."""
        check_k(k)
        rows = list(rows)
        pages = distinct(rows)
        check_size(method, len(pages))
        previous = previous or cls(method)
        model = cls(method, rules=dict(previous.rules), k=k and int(k), last_id=previous.last_id)
        model.kinds, model.taught_kinds = dict(previous.kinds), dict(previous.taught_kinds)
        if pages:
            centres = method_named(method).centres([row.signature for row in pages], k)
            drafts = [Template("", centre) for centre in centres]
            members = place(method_named(method), drafts, pages, [1.0] * len(pages))
            if previous.method == method:
                previous._pass_ids_to(members)
            model._adopt(members, pages)
        model.labels = model.labels_of(rows)
        return model

    def updated(self, rows: Iterable[Row], k: int | None = None, caution: float = 1) -> TemplateModel:
        """A new model that has also seen `rows`. Pages that this one has seen change nothing.

        With more `caution`, that many times less evidence makes two templates.
        """
        check_k(k)
        rows = list(rows)
        pages, method = distinct(rows), method_named(self.method)
        if self._needs_refit(pages, k):
            return self.fit_rows(rows, self.method, k or (self.k if self.templates else None), self)
        drafts = [replace(template) for template in self.templates.values()]
        model = replace(self, templates={draft.id: draft for draft in drafts}, rules=dict(self.rules))
        unknown = {row.key for row, name in zip(pages, self.labels_of(pages), strict=True) if name is None}
        if k is not None:  # their number is fixed, so pages of a new layout stay unknown
            pages, unknown = [row for row in pages if row.key not in unknown], set()
        weights = [self.counted.weight(row.key, row.key in unknown) for row in pages]
        if news := [row for row, weight in zip(pages, weights, strict=True) if weight or row.key in unknown]:
            if method.has_radius and k is None:
                grow(drafts, news, caution)
            model._adopt(place(method, drafts, pages, weights), pages)
        model.labels = model.labels_of(rows)
        return model

    def extended(self, groups: Sequence[Sequence[Row]]) -> TemplateModel:
        """A new model with a further template for each group of rows, which are known to differ in kind."""
        method, rows = method_named(self.method), [row for group in groups for row in group]
        drafts, pages = [replace(template) for template in self.templates.values()], distinct(rows)
        drafts += [Template("", method.centres([row.signature for row in each], 1)[0]) for each in groups]
        model = replace(self, templates={}, rules=dict(self.rules))
        model._adopt(place(method, drafts, pages, [1.0] * len(pages)), pages)
        model.labels = model.labels_of(rows)
        return model

    def parted(
        self, old: Template | None, staying: Sequence[bytes], leaving: Sequence[bytes], rows: Sequence[Row]
    ) -> TemplateModel:
        """A new `structure` model, in which the `leaving` signatures have a template of their own.

        Given the `staying` ones, `old` starts again from those. Its `rows` are shared between the two.
        """
        drafts = {name: replace(template) for name, template in self.templates.items()}
        model, seeds = replace(self, templates={}, rules=dict(self.rules)), [_seed(leaving)]
        own = [row for row, name in zip(rows, self.labels_of(rows), strict=True) if old and name == old.id]
        if old and staying:
            seeds.append(replace(_seed(staying), id=old.id, extractor=old.extractor, taught=old.taught))
            seeds[-1].typical, model.counted = old.typical, CountedPages()  # its pages must be learned anew
            del drafts[old.id]
        else:
            own = [row for row in own if row.signature in leaving]
        if own := distinct(own) if own else []:
            grow(seeds, own)
            place(method_named(self.method), seeds, own, [1.0] * len(own))
        model._adopt([*drafts.values(), *seeds], own)
        model.labels = model.labels_of(rows)
        return model

    def classify(self, html: Html) -> Match:
        """The template that a page belongs to, with its distance and its blocks. The model is unchanged."""
        page = Page.of(html)
        signature = page.derive(layout_of if self.finds_layouts else method_named(self.method).signature)
        return self._match(signature, page.derive(outline).labels)

    def classify_row(self, row: Row) -> Match:
        """`classify`, for a page that `row_of` has read."""
        return self._match(row.signature, row.labels)

    def is_typical(self, html: Html) -> bool:
        """Whether a page is surely of its `structure` template's kind, and does not just share its frame.

        It is not if it both lacks parts that the template always has, and has parts that it never has.
        """
        return self.is_typical_layout(Page.of(html).derive(layout_of))

    def is_typical_layout(self, signature: bytes) -> bool:
        difference, allowed = self._difference(without_words(signature))
        return difference.two_way <= allowed

    def has_seen_its_like(self, html: Html) -> bool:
        """Whether the page is typical, or its odd parts have been on other pages of its template."""
        difference, allowed = self._difference(Page.of(html).derive(layout_of))
        return difference.novelty <= allowed

    def template_of(self, signature: bytes) -> Template | None:
        return self.templates.get(self._match(signature, ()).template or "")

    def kind_of(self, rules: str) -> str:
        """The kind of page that these taught rules read: its name, or else that of its first rules."""
        return self.kinds.get(rules, rules)

    def name_of(self, rules: str | None) -> str | None:
        """That kind's name, if the user gave it one."""
        return self.name_of_kind(self.kinds.get(rules or "", LEARNED))

    @staticmethod
    def name_of_kind(kind: str) -> str | None:
        return None if kind.startswith(LEARNED) else kind

    def labels_of(self, rows: Sequence[Row]) -> list[str | None]:
        """The template of each row: what `classify_row` gives, and far quicker for many."""
        return [each.id if each else None for each, _ in self._nearest([row.signature for row in rows])]

    def save(self, path: str | Path) -> None:
        """Write the model, without `labels`, to a JSON file. A failure leaves the old file whole."""
        modelfile.write(Path(path), vars(self))

    @classmethod
    def load(cls, path: str | Path) -> TemplateModel:
        """The model that `save` wrote. Raises ValueError if the file is damaged, or too new."""
        return cls(**modelfile.read(Path(path)))

    def __repr__(self) -> str:
        return f"<TemplateModel {self.method}: {', '.join(self.templates) or 'no templates'}>"

    def _difference(self, layout: bytes) -> tuple[Difference, float]:
        """And what may be allowed: less for a template of few pages, whose neighbours may be unseen."""
        templates, index = self._finder if self.templates else ([], None)
        if not isinstance(index, ProfileIndex):
            return Difference(0, 0, 0, 0), 0
        difference = difference_to(index, layout)
        return difference, min(TWO_WAY, max(templates[difference.nearest].size, 1) ** 0.5)

    def _match(self, signature: bytes, labels: Iterable[Label]) -> Match:
        if self.templates and self.method == "structure":
            templates, index = self._finder
            nearest, distance, *_ = difference_to(index, without_words(signature))
            template = _within_radius(templates[nearest], distance)
        else:
            [(template, distance)] = self._nearest([signature])
        if template is None:
            return Match(None, distance)
        # Below its limit of blocks, a template also reports those seen only in other templates.
        known = self._blocks if len(template.blocks) < MAX_BLOCKS else template.blocks.keys()
        return Match(template.id, distance, texts(labels) & known, self.name_of(template.taught))

    def _nearest(self, signatures: Sequence[bytes]) -> Iterable[tuple[Template | None, float]]:
        if not self.templates:
            return [(None, 1.0)] * len(signatures)
        templates, finder = self._finder
        indexes, distances = finder(signatures)
        found = zip(map(templates.__getitem__, indexes.tolist()), distances.tolist(), strict=True)
        return ((_within_radius(each, distance), distance) for each, distance in found)

    @cached_property
    def _finder(self) -> tuple[list[Template], Callable[[Sequence[bytes]], Nearest]]:
        templates = sorted(self.templates.values(), key=tie_order)
        return templates, method_named(self.method).finder([template.centre for template in templates])

    @cached_property
    def _blocks(self) -> set[str]:
        return {label for template in self.templates.values() for label in template.blocks}

    def _needs_refit(self, pages: Sequence[Row], k: int | None) -> bool:
        method, known = method_named(self.method), sum(template.size for template in self.templates.values())
        if not self.templates or (not method.has_radius and len(pages) >= OUTGROWN * known):
            return True
        wanted, count = k or ((self.k or method.default_k) if method.default_k else None), len(self.templates)
        # A refit forgets the earlier pages, so it needs a batch that is large beside them.
        enough = known / 2 if k and k != self.k else 2 * known
        if wanted is None or wanted == count or len(pages) < enough:
            return False
        return len({row.signature for row in pages}) >= min(wanted, count + 1)

    def _pass_ids_to(self, members: dict[Template, list[Row]]) -> None:
        """Give each id to the new template with most of its pages, if they are most of that template."""
        overlaps = [
            (count, self.templates[name], new)
            for new, rows in members.items()
            for name, count in Counter(self.labels_of(rows)).items()
            if name and 2 * count >= len(rows)
        ]
        given = set()
        for _, old, new in sorted(overlaps, key=lambda overlap: -overlap[0]):
            new.taught = new.taught or old.taught  # both halves of a split are still of its kind
            if not new.id and old not in given:
                new.id, new.extractor = old.id, old.extractor
                given.add(old)

    def _adopt(self, drafts: Iterable[Template], pages: Sequence[Row]) -> None:
        """Make these the model's templates, naming the new ones and finding the blocks of all."""
        ordered = sorted(drafts, key=lambda draft: -draft.size)
        for draft, blocks in zip(ordered, find_blocks([draft.tally for draft in ordered]), strict=True):
            draft.blocks = blocks
            if not draft.id:
                self.last_id += 1
                draft.id = f"t{self.last_id}"
        self.templates = {draft.id: draft for draft in ordered}
        self.counted = self.counted.including(row.key for row in pages)


def _seed(signatures: Sequence[bytes]) -> Template:
    """A template that these pages belong to, whatever it learns later."""
    profile = Profile.merged(list(map(Profile.of, signatures)))
    centre = replace(profile, outliers=tuple(map(without_words, signatures)))
    return Template("", centre, radius=least_radius(1))


def _within_radius(template: Template, distance: float) -> Template | None:
    return template if template.radius is None or distance <= template.radius else None
