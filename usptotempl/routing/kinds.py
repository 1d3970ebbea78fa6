"""Which of the user's kinds a page is of, by its template, its fields and its URL."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Any

from usptotempl.page import Page
from usptotempl.routing.reading import TaughtValues
from usptotempl.rules import Rules
from usptotempl.rules.listing_account import is_rightly_empty, with_cards_passed_over
from usptotempl.rules.markup import WEB_ADDRESS
from usptotempl.rules.recognition import Recognition, recognise
from usptotempl.rules.steps import Finder
from usptotempl.rules.value_types import is_filled
from usptotempl.templates import Match, TemplateModel


class Trial:
    """One set of rules, tried on one page."""

    def __init__(self, name: str, rules: Rules, page: Page) -> None:
        self.name, self.rules, self._page = name, rules, rules.page(page)
        self._finder = Finder(self._page.root, page.url)
        self.values = rules.read(self._finder)

    @cached_property
    def shown(self) -> Recognition:
        return recognise(self.rules, self._finder, self.values)

    @cached_property
    def is_empty(self) -> bool:
        return is_rightly_empty(self.rules, self._finder, self.values)

    @property
    def is_full(self) -> bool:
        return all(is_filled(self.values.get(name)) for name in self.rules.layout.usual_fields)

    @property
    def is_alike(self) -> bool:
        """The test for rules that no template speaks for."""
        is_found = any(map(is_filled, self.values.values())) or not self.values
        return is_found and self.rules.layout.fits(self._page, self.values)

    @property
    def is_plausible(self) -> bool:
        """Whether there is enough for an odd page of the rules' own template."""
        return self.shown.is_possible or self.is_alike

    @property
    def suits_its_address(self) -> bool:
        """Whether there is enough for a page that stands where pages of this kind do."""
        shown, fields = self.shown, self.rules.fields
        if self.is_empty:
            return all(name in shown.placed for name in shown.usual if not fields[name].listing)
        return shown.is_possible and bool(shown.placed & shown.telling)

    @property
    def looks_like_its_own(self) -> bool:
        """Whether it is a loss if left unread: it has the fields, or the markup and several of them."""
        shown = self.shown
        has_several = len(shown.placed) > 1 and bool(shown.placed & shown.telling)
        return shown.is_near or (has_several and self.is_alike)

    def taken(self, *, is_sure: bool = False) -> TaughtValues:
        found = list(self.values.values())
        is_found = any(map(is_filled, found)) or (bool(found) and all(each is False for each in found))
        values = self.values if is_found or self.is_empty else None
        lacking = with_cards_passed_over(self.rules, self._finder, self.values)
        nulls = (name for name, value in self.values.items() if value is None)
        unreadable = tuple(name for name in nulls if self.rules.fields[name].has_unread_figure(self._finder))
        return TaughtValues(self.name, values, is_sure, lacking, self.is_empty, unreadable=unreadable)

    def taken_by_url(self) -> TaughtValues:
        """In a strange layout a bare path finds something, so only what stands at its own place is kept."""
        kept = self.shown.placed | self.shown.named
        blank: dict[str, Any] = {
            name: [] if each.is_list else None for name, each in self.rules.fields.items()
        }
        self.values = {name: value if name in kept else blank[name] for name, value in self.values.items()}
        return self.taken()


class Kinds:
    """Reads pages by these taught rules, and by the templates that `model` gives them."""

    def __init__(self, model: TemplateModel, taught: dict[str, Rules]) -> None:
        self.model, self._taught = model, taught
        self._bound = {each.taught for each in model.templates.values()}
        newest = {model.kind_of(name): name for name in taught}
        # Rules that a repair has replaced have no template, and take no page.
        self._in_use = [name for name in reversed(taught) if name in self._bound or name in newest.values()]
        # Kinds that only their URLs tell apart share a template.
        self._sharing = [
            (model.template_of(example), newest[kind])
            for kind, given in model.taught_kinds.items()
            for example in (given.examples if kind in newest and model.finds_layouts else ())
        ]

    def by_url(self, url: str | None) -> dict[str, bool]:
        """Whether the URL is of each kind whose URLs the user has named."""
        verdicts = {}
        for kind, given in self.model.taught_kinds.items():
            is_match = any(re.search(pattern, url or "") for pattern in given.urls)
            if given.urls and (is_match or given.names_files or WEB_ADDRESS.match(url or "")):
                verdicts[kind] = is_match
        return verdicts

    def read(
        self, page: Page, match: Match, *, was_clustered: bool = False, claimed_by: str = ""
    ) -> TaughtValues:
        """The rules that take this page, if any do.

        A template tells kinds apart better than one page can, so its rules come first. Any other page must
        show the fields of a kind. One that `was_clustered` into the model is never undecided.
        `claimed_by` is a kind whose URL the page is taken to have.
        """
        model, verdicts = self.model, {claimed_by: True} if claimed_by else self.by_url(page.url)
        is_claimed = any(verdicts.values())
        names = [name for name in self._in_use if verdicts.get(model.kind_of(name), not is_claimed)]
        if not names:
            return TaughtValues()
        owner = self._owner(match, names)
        own = Trial(owner, self._taught[owner], page) if owner else None
        is_known = was_clustered or (bool(match.template) and model.has_seen_its_like(page))
        is_typical = is_claimed or (is_known and model.is_typical(page))
        if own and model.finds_layouts and is_typical and own.is_full:
            return own.taken(is_sure=True)
        others = [Trial(name, self._taught[name], page) for name in names if name != owner]
        trials = sorted(filter(None, [own, *others]), key=lambda trial: -len(trial.shown.placed))
        plain = next((each for each in trials if each.shown.is_plain), None)
        if own and plain and model.kind_of(own.name) != model.kind_of(plain.name) and own.shown.is_possible:
            plain = None  # the fields of two kinds are there, so the templates must tell
        if plain:
            return plain.taken(is_sure=plain is own and is_known and model.finds_layouts)
        if own and model.finds_layouts and (is_typical or (is_known and own.is_plausible)):
            is_weak = not is_typical and own.shown.placed.isdisjoint(own.shown.telling)
            return own.taken(is_sure=True)._replace(needs_address=is_weak)
        if is_claimed:
            best = trials[0]
            return best.taken_by_url() if best.shown.is_possible else TaughtValues(looks_like=best.name)
        if alike := next((each for each in trials if self._judges(each, match) and each.is_alike), None):
            return alike.taken()
        return (
            _untaken(trials) if is_known or not model.finds_layouts else self._undecided(trials, own, match)
        )

    def _owner(self, match: Match, names: list[str]) -> str | None:
        template = self.model.templates.get(match.template or "")
        if template is None or template.taught in names:
            return template.taught if template else None
        return next((name for home, name in self._sharing if home is template and name in names), None)

    def _judges(self, trial: Trial, match: Match) -> bool:
        """Whether these rules must go by the likeness of the markup, as no template can tell."""
        model, kind = self.model, self.model.kind_of(trial.name)
        if not model.finds_layouts or trial.name in self._bound:
            return not model.finds_layouts
        has_template = any(model.kind_of(name) == kind for name in self._bound if name)
        is_placed = has_template or any(home and name == trial.name for home, name in self._sharing)
        return not is_placed or (has_template and not match.template and bool(trial.rules.fields))

    def _undecided(self, trials: list[Trial], own: Trial | None, match: Match) -> TaughtValues:
        """A page unlike any that the model has seen. Until it is clustered, its likeness must do."""
        near = [each for each in trials if each is own or (each.rules.fields and not match.template)]
        alike = next((each for each in near if each.is_alike), None)
        is_possible = any(each.is_plausible for each in trials if each is own or each.rules.fields)
        return (alike.taken() if alike else _untaken(trials))._replace(is_undecided=is_possible)


def _untaken(trials: list[Trial]) -> TaughtValues:
    near = next((each.name for each in trials if each.looks_like_its_own), None)
    suited = tuple(each.taken() for each in trials if each.suits_its_address)
    return TaughtValues(looks_like=near, at_their_addresses=suited)
