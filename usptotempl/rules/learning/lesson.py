"""`learn`: gives each of a user's fields to the learner for its shape, and checks what comes of it."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from usptotempl.common.errors import BadArgument
from usptotempl.common.words import counted
from usptotempl.page import Html, Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.shapes import likeness
from usptotempl.page.text import pieces_of
from usptotempl.page.words import squeeze_all
from usptotempl.rules.layout import NO_LAYOUT
from usptotempl.rules.learning import lists
from usptotempl.rules.learning.examples import Example, Key, ValueNotOnPage, Wanted, shown
from usptotempl.rules.learning.fields import FieldLearner, Values
from usptotempl.rules.learning.learner import Learner, sample_pages
from usptotempl.rules.learning.main_text import nearest_passage, with_other_layouts
from usptotempl.rules.learning.records import RecordLearner
from usptotempl.rules.learning.shortening import shortened
from usptotempl.rules.learning.typist import Typist
from usptotempl.rules.rule import Field
from usptotempl.rules.ruleset import RecordRules, Rules
from usptotempl.rules.steps import Finder


class DoubtfulExample(UserWarning):
    """Rules were learned, but the examples may have meant something else."""


def learn(
    examples: Iterable[tuple[Html, Mapping[str, Wanted]]], pages: Iterable[Html] = (), *, strict: bool = True
) -> Rules:
    """Learn rules from pages with their wanted values, and from any more pages of the same layout.

    Each example is a page (text or bytes) and its values by field name: a text as the page prints or writes
    it, a number, a date, True or False, a list, a list of records (dicts of these), or None if the page lacks
    the field. Of a list the first two are enough, and of a long text its ends, with "…" between them.
    `pages` need no values; they help to tell labels from data.

    Raises ValueError, naming every field whose value is not on its page or which no rule can pick out.
    If not `strict`, such a value is passed over instead, and such a field has no rules.

    >>> page = "<h1>{}</h1><p>Filed: {}</p>".format
    >>> rules = learn([(page("Kite", "May 1, 1978"), {"title": "Kite", "filed": "May 1, 1978"})])
    >>> rules.extract(page("Oar lock", "June 30, 1977"))
    {'title': 'Oar lock', 'filed': 'June 30, 1977'}
    """
    if isinstance(pages, str | bytes):
        raise BadArgument("pages must be a list of pages, not one page")
    whole = [(with_divs_closed(Page.of(html)), values) for html, values in examples]
    unlabelled = [with_divs_closed(page) for page in sample_pages(pages, [page for page, _ in whole])]
    short = [(shortened(page, list(_texts_in(values))), values) for page, values in whole]
    if short != whole:
        with suppress(BadArgument):  # a value may have been among the rows that were left out
            lesson = _lesson(short, unlabelled, strict=True)
            pairs = zip(short, whole, strict=True)
            if all(_reads_alike(lesson.rules, one, other) for (one, _), (other, _) in pairs):
                return lesson.finish(strict)
    return _lesson(whole, unlabelled, strict).finish(strict)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, Mapping | list | tuple):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(each)
    elif isinstance(value, str):
        yield value


def _reads_alike(rules: Rules, one: Page, other: Page) -> bool:
    """Whether no single value is found by counting rows that only one of the two has."""
    single = rules.only([name for name, field in rules.fields.items() if not field.is_list])
    return single.extract(one) == single.extract(other)


def _lesson(
    examples: Sequence[tuple[Page, Mapping[str, Wanted]]], pages: Sequence[Page], strict: bool
) -> Lesson:
    given = [Example(number, page, values) for number, (page, values) in enumerate(examples, 1)]
    if not any(example.texts or example.flags for example in given):
        raise BadArgument("there is nothing to learn from: give at least one example with a value")
    if strict and any(example.faults for example in given):
        error = ValueNotOnPage("\n".join(fault for example in given for fault in example.faults.values()))
        error.fields = tuple(dict.fromkeys(shown(key) for example in given for key in example.faults))
        raise error
    lesson = Lesson(given, list(map(shortened, pages)))
    if strict and lesson.failures:
        raise BadArgument("\n".join(lesson.failures))
    return lesson


class Lesson:
    """One call of `learn`. An example that does not mention a field says nothing about it."""

    def __init__(self, examples: Sequence[Example], pages: Sequence[Page]) -> None:
        self.warnings: list[str] = []
        self.failures: list[str] = []
        self._examples = examples
        self._lists = {key for example in examples for key in example.lists}
        self._links = {key for example in examples for key in example.links}
        self._learner = Learner([(example.page, example.texts) for example in examples], pages)
        self._texts = FieldLearner(self._learner, self.warnings)
        self._records = RecordLearner(self._learner, self.warnings)
        self._fields: dict[str, Field] = {}
        self._listings: dict[str, RecordRules] = {}
        self._typist = Typist(examples, self._learner.finders, self.warnings, self.failures)
        self.rules = self._learn()

    def finish(self, warns: bool) -> Rules:
        for message in dict.fromkeys(self.warnings) if warns else ():
            warnings.warn(message, DoubtfulExample, stacklevel=3)
        return self.rules

    def _learn(self) -> Rules:
        names = list(dict.fromkeys(name for example in self._examples for name in example.names))
        for name in names:
            if any((name,) in example.flags for example in self._examples):
                self._fields[name] = self._typist.flag(name)
            elif any(name in example.records for example in self._examples):
                self._learn_records(name)
        cells = {name: self._cells(name) for name in names if name not in self._fields}
        filled = {name: each for name, each in cells.items() if (name,) in self._lists and any(each.values())}
        for group in lists.column_groups(filled, self._records):
            self._learn_columns(group)
        self._learn_texts(
            {
                name: {at: list(filter(None, texts)) for at, texts in each.items()}
                for name, each in cells.items()
                if name not in self._fields
            }
        )
        fields = {name: self._with_links((name,), self._fields[name]) for name in names}
        self._compare(Rules(fields, NO_LAYOUT, self._listings))
        self._name_doubts()
        typed = {
            name: each if each.listing else self._typist.typed((name,), each) for name, each in fields.items()
        }
        listings = {
            name: self._typist.columns(each) if fields[name].column else self._typist.records(name, each)
            for name, each in self._listings.items()
        }
        return self._learner.rules(typed, listings)

    def _cells(self, name: str) -> dict[int, list[str]]:
        return {
            at: example.cells[name]
            for at, example in enumerate(self._examples)
            if name in example.cells and (name,) not in example.faults
        }

    def _learn_records(self, name: str) -> None:
        rows: dict[int, list[dict[str, list[str]]]] = {}
        for at, example in enumerate(self._examples):
            if example.cells.get(name):
                raise BadArgument(f"field {name!r} is a list of records in one example, and text in another")
            if name in example.names:
                sound = (
                    {key: texts for key, texts in row.items() if (name, key) not in example.faults}
                    for row in example.records.get(name, [])
                )
                rows[at] = [row for row in sound if any(row.values())]
        inner_lists = frozenset(key[1] for key in self._lists if len(key) > 1 and key[0] == name)
        listing = self._records.listing(rows, inner_lists) if any(rows.values()) else None
        self._fields[name] = Field(is_list=True, listing=name if listing else "")
        if listing:
            fields = {key: self._with_links((name, key), field) for key, field in listing.fields.items()}
            self._listings[name] = listing._replace(fields=fields)
        else:
            self.failures.append(
                f"field {name!r}: its values are on the page, but not each record's in a card, row or run of "
                "its own. Give the first two records in the page's order, with only what each of them holds"
            )

    def _learn_columns(self, columns: Mapping[str, lists.Cells]) -> None:
        if listing := self._records.listing(lists.as_rows(columns)):
            first = next(iter(columns))
            fields = {name: self._with_links((name,), field) for name, field in listing.fields.items()}
            self._listings[first] = listing._replace(fields=fields)
            self._fields |= {name: Field(is_list=True, listing=first, column=name) for name in columns}

    def _learn_texts(self, given: Mapping[str, Values]) -> None:
        wanted = {name: (values, (name,) in self._lists) for name, values in given.items()}
        for name, (values, is_list) in wanted.items():
            if not is_list:
                wanted[name] = self._in_best_spelling(name, values), False
            else:
                whole = {at: lists.completed(name, at, items, self._records) for at, items in values.items()}
                wanted[name] = whole, True
        for name, field in self._texts.fields(wanted).items():
            values, is_list = wanted[name]
            if is_list and values != given[name] and len(values) > 1 and not self._gives(field, values):
                # The other examples show that the list was whole as it was given.
                as_given = self._texts.fields({name: (given[name], True)})[name]
                field = as_given if self._gives(as_given, given[name]) else field
            if is_list and not field.rules and any(values.values()):
                self._learn_columns({name: values})
                field = self._fields.get(name) or self._texts.item_by_item(name, given[name])
            if not is_list:
                field = field if field.rules else self._nearly(name, values)
                field = with_other_layouts(field, self._learner.finders, self._learner.of_other_layouts)
            self._fields[name] = field
            if any(values.values()) and not (field.rules or field.parts or field.listing):
                self.failures.append(
                    f"field {name!r}: its text is on the page, but no rule picks out just that text. "
                    "Give whole paragraphs, and the items of a list in the page's order"
                )

    def _in_best_spelling(self, name: str, values: Values) -> Values:
        """A number or a date may stand on the page in several ways, of which one has the soundest rule."""
        ways = {
            at: [text for text, _ in self._examples[at].meanings[name,]] or texts
            for at, texts in values.items()
        }
        if max(map(len, ways.values()), default=0) < 2:
            return values
        choices = [
            {at: [max(own, key=partial(likeness, model))] if own else [] for at, own in ways.items()}
            for model in max(ways.values(), key=len)
        ]
        best = max(choices, key=partial(self._texts.soundness, name))
        for at, texts in best.items():
            self._examples[at].cells[name] = texts
        return best

    def _nearly(self, name: str, values: Values) -> Field:
        """For a long text that has, or lacks, a stray line which no rule could tell from the rest."""
        pages = self._learner.pages
        near = {at: [nearest_passage(text, pages[at]) for text in texts] for at, texts in values.items()}
        is_near = any(near.values()) and all(map(all, near.values()))
        return self._texts.fields({name: (near, False)})[name] if is_near else Field()

    def _gives(self, field: Field, values: Values) -> bool:
        finders = self._learner.finders
        return all(squeeze_all(field.read(finders[at])) == squeeze_all(texts) for at, texts in values.items())

    def _with_links(self, key: Key, field: Field) -> Field:
        if key not in self._links:
            return field
        rules, rivals = (
            tuple(rule._replace(absolute=bool(rule.attribute or rule.json)) for rule in some)
            for some in (field.rules, field.rivals)
        )
        parts = tuple(self._with_links(key, part) for part in field.parts)
        return field._replace(rules=rules, rivals=rivals, parts=parts)

    def _name_doubts(self) -> None:
        """The page that is in doubt for the most fields would teach most."""
        doubts = {name: pages for name, pages in self._texts.doubts.items() if pages}
        counts = Counter(page for pages in doubts.values() for page in pages)
        for finder in sorted(self._learner.finders, key=lambda each: -counts[each])[: bool(doubts)]:
            page = self._learner.pages[self._learner.finders.index(finder)]
            fields = ", ".join(f"{name!r} ({counted(len(pages), 'page')})" for name, pages in doubts.items())
            title = page.url or f"the page that begins {next(pieces_of(page.root), '')[:80]!r}"
            self.warnings.append(f"in doubt: {fields}. As a second example, {title} would teach most.")

    def _compare(self, rules: Rules) -> None:
        """Warn of each example that the rules do not give back. A list may go on after its first two."""
        for example in self._examples:
            finder = Finder(example.page.root)
            finder.base = ""  # links stay as they are written
            found = rules.read(finder)
            for name in (
                name for name in example.names if not rules.fields[name].type
            ):  # only flags are typed yet
                given: list[Any] = example.records.get(name) or list(
                    filter(None, example.cells.get(name, []))
                )
                got = found[name] if isinstance(found[name], list) else [found[name]]
                got = list(filter(None, got))
                if len(got) < len(given) or not all(map(_is_same, given, got)) or (got and not given):
                    self.warnings.append(
                        f"field {name!r}: the rules do not give just its value on {example.title}."
                    )
                elif 2 < len(given) < len(got):
                    self.warnings.append(
                        f"field {name!r}: {len(given)} items were given, and {example.title} has {len(got)} "
                        "of their kind. The rules take them all."
                    )


def _is_same(given: Any, found: Any) -> bool:
    if isinstance(given, dict):
        return all(squeeze_all(texts) == squeeze_all(found.get(key)) for key, texts in given.items())
    return squeeze_all(given) == squeeze_all(found)
