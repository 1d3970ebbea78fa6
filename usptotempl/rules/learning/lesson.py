"""`learn`: gives each of a user's fields to the learner for its shape, and checks what comes of it."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from usptotempl.common.errors import BadArgument
from usptotempl.common.words import counted
from usptotempl.page import Html
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.text import pieces_of
from usptotempl.page.words import squeeze_all
from usptotempl.rules.learning import lists
from usptotempl.rules.learning.examples import Example, Key, ValueNotOnPage, Wanted, shown
from usptotempl.rules.learning.fields import FieldLearner, Values
from usptotempl.rules.learning.learner import Learner, sample_pages
from usptotempl.rules.learning.main_text import nearest_passage, with_other_layouts
from usptotempl.rules.learning.records import RecordLearner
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
    it, a list of such texts, a list of records (dicts of these), or None if the page lacks the field. Of a
    list, the first two are enough. `pages` need no values; they help to tell labels from data.

    Raises ValueError, naming every field whose value is not on its page or which no rule can pick out.
    If not `strict`, such a value is passed over instead, and such a field has no rules.

    >>> page = "<h1>{}</h1><p>Filed: {}</p>".format
    >>> rules = learn([(page("Kite", "May 1, 1978"), {"title": "Kite", "filed": "May 1, 1978"})])
    >>> rules.extract(page("Oar lock", "June 30, 1977"))
    {'title': 'Oar lock', 'filed': 'June 30, 1977'}
    """
    if isinstance(pages, str | bytes):
        raise BadArgument("pages must be a list of pages, not one page")
    given = [Example(number, html, values) for number, (html, values) in enumerate(examples, 1)]
    if not any(example.texts for example in given):
        raise BadArgument("there is nothing to learn from: give at least one example with a value")
    if strict and any(example.faults for example in given):
        error = ValueNotOnPage("\n".join(fault for example in given for fault in example.faults.values()))
        error.fields = tuple(dict.fromkeys(shown(key) for example in given for key in example.faults))
        raise error
    lesson = Lesson(given, pages)
    rules = lesson.rules()
    if strict and lesson.failures:
        raise BadArgument("\n".join(lesson.failures))
    for message in dict.fromkeys(lesson.warnings) if strict else ():
        warnings.warn(message, DoubtfulExample, stacklevel=2)
    return rules


class Lesson:
    """One call of `learn`. An example that does not mention a field says nothing about it."""

    def __init__(self, examples: Sequence[Example], pages: Iterable[Html]) -> None:
        self.warnings: list[str] = []
        self.failures: list[str] = []
        self._examples = examples
        self._lists = {key for example in examples for key in example.lists}
        self._links = {key for example in examples for key in example.links}
        unlabelled = [
            with_divs_closed(page) for page in sample_pages(pages, [each.page for each in examples])
        ]
        self._learner = Learner([(example.page, example.texts) for example in examples], unlabelled)
        self._texts = FieldLearner(self._learner, self.warnings)
        self._records = RecordLearner(self._learner, self.warnings)
        self._fields: dict[str, Field] = {}
        self._listings: dict[str, RecordRules] = {}

    def rules(self) -> Rules:
        names = list(dict.fromkeys(name for example in self._examples for name in example.names))
        for name in names:
            if any(name in example.records for example in self._examples):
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
        rules = self._learner.rules(fields, self._listings)
        self._compare(rules)
        self._name_doubts()
        return rules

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
            if is_list:
                whole = {at: lists.completed(name, at, items, self._records) for at, items in values.items()}
                wanted[name] = whole, True
        for name, field in self._texts.fields(wanted).items():
            values, is_list = wanted[name]
            if values != given[name] and len(values) > 1 and not self._gives(field, values):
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
            for name in example.names:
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
