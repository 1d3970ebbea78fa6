"""From examples to rules: find each value, propose rules for it, and keep the best."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from usptotempl.errors import BadArgument
from usptotempl.page import Html, Page, PageRefused
from usptotempl.rules.labels import Wording
from usptotempl.rules.layout import Layout, of_same_layout, traits
from usptotempl.rules.proposals import Proposal, Proposer
from usptotempl.rules.rule import Field
from usptotempl.rules.ruleset import Rules
from usptotempl.rules.spots import Transcript
from usptotempl.rules.steps import Finder
from usptotempl.rules.text import Value, squeeze
from usptotempl.rules.weighing import choose

SAMPLE = 30  # unlabelled pages


class ValueNotOnPage(BadArgument):
    """An example gives a value that its page does not show."""


class Example:
    def __init__(self, number: int, html: Html, values: Mapping[str, Value]) -> None:
        self.page = Page.of(html)
        self.title = self.page.url or f"example {number}"
        self.lists = {name for name, value in values.items() if isinstance(value, list | tuple)}
        self.values = {name: self._texts(name, value) for name, value in values.items()}
        self.transcript = Transcript(self.page)
        self.finder = Finder(self.page.root)
        for name, texts in self.values.items():
            for text in texts:
                self._must_show(name, text)

    def _texts(self, name: str, value: Value) -> list[str]:
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        if not isinstance(name, str) or not all(isinstance(item, str) for item in items):
            raise BadArgument(
                f"field {name!r} of {self.title}: give the text as the page prints it, a list of texts "
                f"or nothing, not {value!r}"
            )
        return [item for item in items if squeeze(item)]

    def _must_show(self, name: str, text: str) -> None:
        if not self.transcript.spots(text):
            # Of a long text, the paragraph at fault says more than the opening does.
            text = next((p for p in text.splitlines() if squeeze(p) and not self.transcript.spots(p)), text)
            nearest = self.transcript.nearest(text)
            hint = f"the nearest text is {nearest!r}" if nearest else "the page has no text"
            shown = text if len(text) <= 200 else f"{text[:200]}..."
            raise ValueNotOnPage(f"field {name!r}: {shown!r} is not on {self.title}; {hint}")


def learn(examples: Iterable[tuple[Html, Mapping[str, Value]]], pages: Iterable[Html] = ()) -> Rules:
    """Learn rules from pages with their wanted values, and from any more pages of the same layout.

    >>> page = "<h1>{}</h1><p>Filed: {}</p>".format
    >>> rules = learn([(page("Kite", "May 1, 1978"), {"title": "Kite", "filed": "May 1, 1978"})])
    >>> rules.extract(page("Oar lock", "June 30, 1977"))
    {'title': 'Oar lock', 'filed': 'June 30, 1977'}
    """
    if isinstance(pages, str | bytes):
        raise BadArgument("pages must be a list of pages, not one page")
    taught = [Example(number, html, values) for number, (html, values) in enumerate(examples, 1)]
    if not any(texts for example in taught for texts in example.values.values()):
        raise BadArgument("there is nothing to learn from: give at least one example with a value")
    shown = [example.page for example in taught]
    others = of_same_layout(shown, _sample(pages, shown))
    finders = [Finder(page.root) for page in others]
    wordings = [
        Wording(
            [page for page in shown + others if page.body != example.page.body],
            [text for texts in example.values.values() for text in texts],
        )
        for example in taught
    ]
    names = dict.fromkeys(name for example in taught for name in example.values)
    fields = {name: _field(name, taught, wordings, finders) for name in names}
    everywhere = [example.finder for example in taught] + finders
    fills = {name: sum(bool(field.read(finder)) for finder in everywhere) for name, field in fields.items()}
    usual = [name for name, fill in fills.items() if fill >= 0.8 * max(fills.values())]
    return Rules(fields, Layout.of(shown + others, usual))


def _field(name: str, taught: Sequence[Example], wordings: Sequence[Wording], pages: list[Finder]) -> Field:
    is_list = any(name in example.lists for example in taught)

    def proposals() -> Iterator[Iterator[Proposal]]:
        for example, wording in zip(taught, wordings, strict=True):
            if texts := example.values.get(name):
                proposer = Proposer(name, example.transcript, example.finder, wording)
                yield proposer.for_list(texts) if is_list else proposer.for_text(texts[0])

    # An example that does not mention the field says nothing about it.
    checks = [(example.finder, example.values[name]) for example in taught if name in example.values]
    return choose(name, proposals(), checks, pages, is_list=is_list)


def _sample(pages: Iterable[Html], examples: Sequence[Page]) -> list[Page]:
    """An even sample in one pass. Only the chosen pages are kept and parsed."""
    chance = random.Random(0)
    chosen: list[Html] = []
    for seen, html in enumerate(pages):
        if seen < SAMPLE:
            chosen.append(html)
        elif (slot := chance.randrange(seen + 1)) < SAMPLE:
            chosen[slot] = html
    sample, bodies = [], {example.body for example in examples}
    for page in map(Page.of, chosen):
        with suppress(PageRefused):
            if page.body not in bodies and page.derive(traits):
                bodies.add(page.body)
                sample.append(page)
    return sample
