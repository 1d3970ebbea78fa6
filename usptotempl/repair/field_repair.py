"""Self-repair of taught fields: which kind of page each changed layout is, and who can teach it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

from usptotempl.page import Page
from usptotempl.page.text import text_of
from usptotempl.repair.comparison import LayoutComparison
from usptotempl.repair.evidence import Outcome, Visit
from usptotempl.repair.field_teaching import FieldTeacher, RepairedRules, differing_fields
from usptotempl.repair.memory import Memory, Past
from usptotempl.repair.places import is_on
from usptotempl.repair.remembered import title_of
from usptotempl.repair.suspects import UNLABELLED_PAGES, by_layout, spread
from usptotempl.repair.values import texts_of
from usptotempl.routing.router import Router
from usptotempl.rules import Rules
from usptotempl.templates import TemplateModel, row_of


class Change(NamedTuple):
    """What one repair did."""

    fields: tuple[str, ...]
    is_new_layout: bool


class FieldRepair:
    """Repairs groups of visits. `changes` has the outcome of each repair, by the name of its rules."""

    def __init__(self, router: Router[Any], memory: Memory) -> None:
        self._router, self._memory = router, memory
        self.changes: dict[str, Change] = {}
        self.disputed: dict[str, set[str]] = defaultdict(set)  # by kind, fields that could not be repaired
        self._groups: list[list[Visit]] = []  # of all the pages of new layouts that are being judged
        self.templates_of_no_kind: set[str | None] = set()  # those that had pages which no rules take
        self.kinds_in_old_layout: set[str] = set()  # met in this crawl, in a layout from before it

    def repair_in_place(self, rules: str, visits: Sequence[Visit], wanted: set[str]) -> None:
        """Repair some fields of pages that these rules still take."""
        kind, wanted = self._router.model.kind_of(rules), {name.partition(".")[0] for name in wanted}
        self._repair(kind, visits, wanted, own=rules)

    def layouts(self, visits: Sequence[Visit]) -> Iterator[list[Visit]]:
        """The pages in groups of one layout and one kind, for `repair_layout`."""
        groups = by_layout(visits, lambda visit: visit.page)
        self._groups = sorted(chain.from_iterable(map(self._split, groups)), key=len, reverse=True)
        yield from self._groups
        self._groups = []

    def is_of(self, past: Past, visit: Visit) -> bool:
        """Whether a page that no rules can read is still the one that it was, and no notice in its place."""
        return self._memory.is_same_page(visit.page, past) and not _only_names(visit.page, past)

    def _split(self, visits: list[Visit]) -> list[list[Visit]]:
        """Part pages that look alike, but used to be of different kinds. The rest join the nearest part."""
        parts: dict[str | None, list[Visit]] = defaultdict(list)
        for visit in visits:
            if visit.past or self._memory.was_other(visit.address):
                parts[visit.past.kind if visit.past else None].append(visit)
        if len(parts) < 2:
            return [visits]
        rows = {visit: row_of(visit.page, "structure") for visit in visits}
        seeds = [group for part in parts.values() for group in by_layout(part, lambda visit: visit.page)]
        model = TemplateModel("structure").extended([[rows[visit] for visit in seed] for seed in seeds])
        groups: dict[str | None, list[Visit]] = defaultdict(list)
        for visit, label in zip(visits, model.labels_of(list(rows.values())), strict=True):
            groups[label].append(visit)
        return list(groups.values())

    def repair_layout(self, visits: Sequence[Visit]) -> None:
        """Give rules to pages of one new layout, if they can be shown to be of a known kind."""
        [(rules, taken)] = Counter(visit.rules for visit in visits).most_common(1)
        if rules and 2 * taken > len(visits) and not any(visit.past and visit.doubts for visit in visits):
            # Nothing shows that they have changed: they may be a variant that lacks a field.
            self.repair_in_place(rules, visits, {name for visit in visits for name in visit.doubts})
        elif kind := self._kind_of(visits) or self._variant_of(visits):
            allowed = [each for each in visits if self._router.kinds.by_url(each.page.url).get(kind, True)]
            if allowed:
                self._repair(kind, allowed, wanted=None, own=None)

    def _variant_of(self, visits: Sequence[Visit]) -> str | None:
        """The kind whose repaired rules know these pages too, if no memory speaks against it."""
        for name in self.changes:
            kind, rules = self._router.model.kind_of(name), self._router.taught[name]
            memory, patterns = self._memory.kinds[kind], {visit.address.pattern for visit in visits}
            is_foreign = any(self._memory.was_other(each.address) or each.past for each in visits)
            is_at_home = patterns & {*memory.patterns} or not patterns & {*memory.other_patterns}
            if (
                rules.fields
                and is_at_home
                and not is_foreign
                and all(rules.recognises(v.page) for v in visits)
            ):
                return kind
        return None

    def _kind_of(self, visits: Sequence[Visit]) -> str | None:
        kinds, teachers = self._memory.kinds, self._teachers(visits)
        remembered = sum(bool(self._memory.at(visit.address)) for visit in visits)
        others = sum(self._memory.was_other(visit.address) for visit in visits)
        if votes := Counter(past.kind for past in teachers.values()):
            [(kind, count)] = votes.most_common(1)
            is_clear = count >= max(0.8 * (votes.total() + others), 0.5 * remembered)
            # One page alone may be a notice that names the item, unless the others have changed too.
            fewest = 1 if self._has_moved(kind) else min(2, len(kinds[kind].entries))
            if kind in self.kinds_in_old_layout and all(
                _only_names(visit.page, past) for visit, past in teachers.items()
            ):
                return None
            if is_clear and len({visit.page.body for visit in teachers}) >= fewest:
                return kind
        elif remembered or others:
            return None
        patterns, pages = {visit.address.pattern for visit in visits}, [visit.page for visit in visits]
        comparisons = {
            kind: LayoutComparison(self._router, kind, memory, pages) for kind, memory in kinds.items()
        }
        shown = [kind for kind, comparison in comparisons.items() if comparison.shows_the_kind(patterns)]
        return shown[0] if len(shown) == 1 else None

    def _has_moved(self, kind: str) -> bool:
        return any(self._router.model.kind_of(rules) == kind for rules in self.changes)

    def _teachers(self, visits: Sequence[Visit]) -> dict[Visit, Past]:
        memory = self._memory
        return {each: each.past for each in visits if each.past and memory.is_same_page(each.page, each.past)}

    def _repair(self, kind: str, visits: Sequence[Visit], wanted: set[str] | None, own: str | None) -> None:
        router, memory = self._router, self._memory.kinds[kind]
        names = [name for name in reversed(router.taught) if router.model.kind_of(name) == kind]
        known = [router.taught[name] for name in sorted(names, key=lambda name: name != own)]
        pages = [visit.page for visit in visits]
        infer = cache(lambda: LayoutComparison(router, kind, memory, pages).lessons())
        wanted = set(known[0].fields) if wanted is None else wanted
        teacher = FieldTeacher(
            known,
            wanted,
            memory.stats_by_field,
            infer,
            own is not None,
            _moved(visits),
            spread(pages, UNLABELLED_PAGES),
        )
        teachers = self._teachers(visits).items()
        repaired = teacher.repair(
            [(each.page, past.entry.values) for each, past in teachers if past.kind == kind]
        )
        self.disputed[kind].update(repaired.disputed)
        router.change(partial(self._keep, kind, visits, own, repaired))

    def _keep(self, kind: str, visits: Sequence[Visit], own: str | None, repaired: RepairedRules) -> None:
        router = self._router
        if own and repaired.rules.fields == _comparable(router.taught[own]):
            return
        templates = [each.id for each in router.model.templates.values() if each.taught == own]
        if not visits[0].is_sure:
            templates = self._new_templates(visits, kind)
            if not templates and router.model.finds_layouts and not router.file.count:
                return  # no template sets them apart from other pages
        old = router.taught[own or [name for name in router.taught if router.model.kind_of(name) == kind][-1]]
        marked = tuple(dict.fromkeys([*old.repaired, *differing_fields(repaired.rules, old)]))
        name = router.file.bind(templates, repaired.rules._replace(repaired=marked).to_json(), kind)
        earlier = self.changes.get(own or "", Change((), not own))
        self.changes[name] = earlier._replace(fields=tuple({*earlier.fields, *repaired.fields}))

    def _new_templates(self, visits: Sequence[Visit], kind: str) -> list[str]:
        """Add these pages to the model, and the site's other new layouts, which could pass for them."""
        file, own = self._router.file, set(visits)
        groups = [visits, *([each for each in group if each not in own] for group in self._groups)]
        rows = [[row_of(each.page, file.model.method) for each in group] for group in groups if group]

        def templates_in(model: TemplateModel) -> list[str]:
            sizes, ours = Counter(model.labels), Counter(filter(None, model.labels[: len(visits)]))
            pure = [
                each for each in ours if ours[each] >= 0.9 * sizes[each] and self._is_free(model, each, kind)
            ]
            return pure if sum(map(ours.__getitem__, pure)) >= 0.8 * len(visits) else []

        model = file.model.updated(chain.from_iterable(rows), file.count)
        if not templates_in(model) and model.finds_layouts and not file.count:
            model = file.model.extended(rows)
        if templates := templates_in(model):
            file.model = model
        return templates

    def _is_free(self, model: TemplateModel, template: str, kind: str) -> bool:
        """Whether new rules may have this template, and will take no other kind's pages with it."""
        taught = model.templates[template].taught
        return model.kind_of(taught) == kind if taught else template not in self.templates_of_no_kind


def _only_names(page: Page, past: Past) -> bool:
    """Whether the page names its item and has none of its other values, as a notice of withdrawal does."""
    names = " ".join([page.derive(title_of), *(text_of([each]) for each in page.root.iter("h1"))])
    others = [value for value in past.entry.values.values() if next(texts_of(value), "") not in names]
    return bool(others) and not any(is_on(page, value) for value in others)


def _moved(visits: Sequence[Visit]) -> set[str]:
    """The fields whose remembered value stands in a new place on most pages."""
    counts = Counter(pair for visit in visits for pair in visit.outcomes.items())
    others = {name: count for (name, each), count in counts.items() if each is Outcome.OTHER}
    return {
        name
        for name, n in others.items()
        if n > max(1, counts[name, Outcome.SAME] + counts[name, Outcome.CHANGED])
    }


def _comparable(rules: Rules) -> dict[str, Any]:
    return {name: each._replace(listing=name if each.listing else "") for name, each in rules.fields.items()}
