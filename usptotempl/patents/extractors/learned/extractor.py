"""Learned rules as an extractor of patents."""

from __future__ import annotations

from itertools import chain
from typing import Any, NamedTuple

import msgspec

from usptotempl.common.errors import UnreadableFile
from usptotempl.page import Page, PageRefused
from usptotempl.patents.extractors.ending import is_closed
from usptotempl.patents.extractors.escaping import fix_escaping
from usptotempl.patents.extractors.learned.assembly import assemble
from usptotempl.patents.extractors.learned.columns import BY_KEY, BY_NAME, MEMBERS
from usptotempl.patents.extractors.learned.people import place_of
from usptotempl.patents.extractors.learned.spellings import Spelling, visible_text
from usptotempl.patents.extractors.learned.wording import Wording
from usptotempl.patents.extractors.leftovers import broken_claim, left_over, misplaced_claims
from usptotempl.patents.extractors.review import (
    CUT_OFF,
    PARTY_KEYS,
    date_key,
    found_no,
    has_claims,
    not_learned,
    review,
    skipped_claims,
    unreadable,
)
from usptotempl.patents.extractors.values.countries import update_countries
from usptotempl.patents.extractors.values.numbers import patent_type
from usptotempl.patents.flaws import Flaw, FlawKind, joined
from usptotempl.patents.record import CONTENT_KEYS, NotAPatentPage, Patent, has_flaw
from usptotempl.rules import Rules, json_format
from usptotempl.rules.rule import Value

KIND = "patent"
VERSION = 2
DATE_KEYS = ("issue_date", "publication_date")


def with_text_escaped(page: Page) -> Page:
    """A new layout may well leave the `<` of formulae unescaped, as the old one does."""
    html = fix_escaping(page.text)
    return page if html == page.text else Page.of(html)


def texts_of(value: Value) -> list[str]:
    return [value] if isinstance(value, str) else value or []


def read_all(spelling: Spelling, texts: list[str]) -> list[Any] | None:
    """None if any of the texts is unreadable: half a list would be a wrong list."""
    values = [spelling.read(text) for text in texts]
    return values if all(values) else None


class Values(NamedTuple):
    patent: Patent
    used: dict[str, list[str]]  # the texts that went into the record, by column
    unused: list[str]  # those that were found and did not
    page: Page  # as the rules saw it


class LearnedExtractor(json_format.Saved, frozen=True):
    """Call it with a page for its Patent. It raises NotAPatentPage for a page of another layout."""

    rules: Rules  # a field for each column that passed
    spellings: dict[str, str]  # how each of them is spelt
    lacking: tuple[str, ...]  # keys, and members of keys, that the teachers' pages hold and the rules miss
    end_tag: bool  # whole pages close their `html` element
    escapes_text: bool = msgspec.field(name="mends")  # a `<` that opens no known tag is text
    wording: Wording | None = None  # rules saved by the first release have none, and leave nothing over
    lacking_shows: bool = False  # on every teacher, the lacking keys were left over

    @property
    def fields(self) -> tuple[str, ...]:
        """The record keys that were learned."""
        learned = {BY_NAME[name].key for name in self.spellings}
        return tuple(key for key in CONTENT_KEYS if key in learned)

    def __call__(self, page: Page) -> Patent:
        patent, used, unused, page = self.read(page)
        if self.wording and not has_flaw(patent, FlawKind.CUT_OFF):
            unused += self.wording.left_over(page, [*chain(*used.values())])
        patent.warnings += self._warnings(
            patent, unused + misplaced_claims(patent.claims) + broken_claim(patent.claims)
        )
        return patent

    def read(self, page: Page) -> Values:
        """What the rules find on the page, before it is checked for text that is left over."""
        try:
            is_cut_off = self.end_tag and not is_closed(page.text)
            page = self.rules.page(with_text_escaped(page) if self.escapes_text else page)
            found = self._find(page, is_cut_off)
        except PageRefused as refusal:
            raise NotAPatentPage(str(refusal)) from refusal
        numbers = read_all(self._spelling("number"), found.get("number", []))
        if not numbers:
            raise NotAPatentPage("the learned rules find no patent number on the page")
        patent = Patent(number=numbers[0], type=patent_type(numbers[0]))
        used = {"number": found.pop("number")}
        for key in BY_KEY:
            if key not in DATE_KEYS or key == date_key(patent):
                used |= self._fill(patent, key, found)
        if is_cut_off and not (patent.title or getattr(patent, date_key(patent))):
            raise NotAPatentPage("the page is cut off before its title and date")
        if is_cut_off:
            patent.warnings.append(CUT_OFF)
        update_countries(patent)
        unused = [
            text
            for name in found.keys() - used.keys()
            if BY_NAME[name].key not in DATE_KEYS
            for text in found[name]
        ]
        return Values(patent, used, sorted(unused), page)

    def _find(self, page: Page, is_cut_off: bool) -> dict[str, list[str]]:
        """The texts of each column that the page has."""
        values = self.rules.extract(page)
        found = {name: texts_of(value) for name, value in values.items() if value}
        if is_cut_off:  # too little may be left to recognise, and the last value is not whole
            text = page.derive(visible_text)
            return {name: texts for name, texts in found.items() if not text.endswith(texts[-1][-40:])}
        if not self.rules.layout.fits(page, values):
            raise NotAPatentPage("the page does not have the layout that the rules were learned on")
        return found

    def _spelling(self, name: str) -> Spelling:
        return next(way for way in BY_NAME[name].spellings if way.name == self.spellings[name])

    def _fill(self, patent: Patent, key: str, found: dict[str, list[str]]) -> dict[str, list[str]]:
        """Set one key. Returns the texts that went into it, by column."""
        names = [column.name for column in BY_KEY[key] if column.name in self.spellings]
        if not names or names[0] not in found:
            return {}
        columns = {name: read_all(self._spelling(name), found.get(name, [])) or [] for name in names}
        if columns[names[0]] and (value := assemble(key, columns, patent)):
            setattr(patent, key, value)
            if gaps := [name for name in names if len(columns[name]) != len(columns[names[0]])]:
                words = f"{', '.join(gaps)} could not be read for every entry, and is left out"
                patent.warnings.append(Flaw(FlawKind.LEFT_OUT, words, gaps))
            return {name: found[name] for name in names if name not in gaps}
        patent.warnings.append(unreadable(key, "; ".join(found[names[0]])))
        return {}

    def _warnings(self, patent: Patent, left: list[str]) -> list[Flaw]:
        fields, date = self.fields, date_key(patent)
        usual = ("filing_date", "claims", "description") if has_claims(patent) else ("filing_date",)
        expected = [key for key in usual if key in fields]
        warnings = [flaw for flaw in review(patent) if not flaw.is_loss]
        if missing := [key for key in ("title", date, "inventors", *expected) if not getattr(patent, key)]:
            warnings.append(found_no(*missing))
        numbers = [claim["number"] or 0 for claim in patent.claims]
        if numbers != sorted(numbers):
            warnings.append(Flaw(FlawKind.INCONSISTENT, "the claims are out of order", ["claims"]))
        losses = list(skipped_claims(patent))
        if left:
            losses.append(left_over(left))
        # A place that is missed may be another party's too, and so not be left over.
        losses += (
            Flaw(FlawKind.ABSENT, f"found no places of {key}", [f"{key}.place"])
            for key in PARTY_KEYS
            if f"{key}.place" in self.spellings and any(not place_of(entry) for entry in getattr(patent, key))
        )
        if self.lacking and (losses or not self.lacking_shows):
            words = f"the learned rules miss {', '.join(self.lacking)}, which such pages hold"
            losses.insert(0, Flaw(FlawKind.RULES_MISS, words, self.lacking))
        if losses:
            warnings.append(joined(losses))
        unlearned = [key for key in BY_KEY if key not in fields and (key not in DATE_KEYS or key == date)]
        unlearned += [
            f"{key}.place"
            for key in PARTY_KEYS
            if key in fields and not {f"{key}.place", f"{key}.city"} & self.spellings.keys()
        ]
        unlearned += [c.name for c in MEMBERS if getattr(patent, c.key) and c.name not in self.spellings]
        if unlearned:
            warnings.append(not_learned(unlearned))
        return warnings

    def to_json(self) -> dict[str, Any]:
        return {"kind": KIND, "version": VERSION, **json_format.encode(self)}

    @classmethod
    def from_json(cls, data: object) -> LearnedExtractor:
        """Raises UnreadableFile if the data is damaged or comes from a newer release."""
        extractor = json_format.load(cls, data, kind=KIND, version=VERSION, upgrade=_upgraded)
        for name in {"number", *extractor.spellings, *extractor.rules.fields}:
            column, field = BY_NAME.get(name), extractor.rules.fields.get(name)
            is_spelt = column and extractor.spellings.get(name) in [way.name for way in column.spellings]
            has_lead = column and (
                column.key == "claims" or BY_KEY[column.key][0].name in extractor.spellings
            )
            if not (is_spelt and has_lead and field):
                raise UnreadableFile(f"the rules are damaged at rules.spellings.{name}")
        return extractor


def _upgraded(old: dict[str, Any]) -> dict[str, Any]:
    return old | {"rules": json_format.in_todays_dialect(old["rules"])}
