"""The templates side by side: a sketch of a typical page of each, and what sets it apart."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from usptotempl.page import Page, PageRefused
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.report.found import FoundTable
from usptotempl.report.parts import PagePart, Shares, parts_of, texts_of
from usptotempl.report.sketch import Sketch
from usptotempl.report.tally import TemplateTally
from usptotempl.templates import Template

DRAWN = 36  # templates
SHOWN_VARIANTS = 8
NEARLY = 0.85  # the model's typical page may be a bare frame, which shows little

# Gives the pages of these names that can still be had, each with its name, in any order.
OpenPages: TypeAlias = Callable[[Collection[str]], Iterable[tuple[str, Page]]]


def no_pages(names: Collection[str]) -> Iterable[tuple[str, Page]]:
    return ()


@dataclass(eq=False)
class TemplateView:
    id: str
    tally: TemplateTally
    saved: Template | None
    typical: str = ""  # a page's name
    sketch: str | None = None  # the markup of its body
    shares: Shares = field(default_factory=Shares)
    nearest: TemplateView | None = None

    def apart_from(self, other: TemplateView) -> list[PagePart]:
        """What its sampled pages usually have, and the other's never."""
        return [part for part in self.shares.usual() if part not in other.shares]

    def blocks(self) -> list[tuple[str, int]]:
        """Each label with its pages, commonest first."""
        blocks: Counter[str] = Counter()
        for variant, pages in self.tally.variants.items():
            blocks.update(dict.fromkeys(_blocks_of(variant), pages))
        return ranked(blocks)

    def variants(self) -> list[tuple[set[str], int]]:
        """The commonest sets of blocks, each with its pages."""
        return [(_blocks_of(name), pages) for name, pages in ranked(self.tally.variants)[:SHOWN_VARIANTS]]


class Gallery:
    """`views` has every template, largest first. `drawn` has those with a sketch."""

    def __init__(
        self,
        tallies: Mapping[str, TemplateTally],
        saved: Mapping[str, Template],
        open_pages: OpenPages,
        found: Mapping[str, FoundTable],
    ) -> None:
        self.views = [
            TemplateView(name, tally, saved.get(name), tally.typical or "".join(tally.sample.in_order()[:1]))
            for name, tally in sorted(
                tallies.items(), key=lambda item: (-item[1].pages, len(item[0]), item[0])
            )
        ]
        typical = _typical_pages(self.views[:DRAWN], open_pages)
        self.drawn = [view for view in self.views if view in typical]
        usual = dict.fromkeys(part for view in self.drawn for part in view.shares.usual())
        self.numbers = {part: number for number, part in enumerate(usual)}
        counts = Counter(text for page in typical.values() for text in set(texts_of(replace(page).root)))
        common = {text for text, pages in counts.items() if pages > 1}
        for view, page in typical.items():
            root = with_divs_closed(replace(page)).root if view.id in found else replace(page).root
            view.sketch = Sketch(
                root, self.numbers, common, found[view.id].places(root) if view.id in found else {}
            ).html
            others = (other for other in self.drawn if other is not view)
            view.nearest = max(others, key=lambda other: other.shares.likeness(view.shares), default=None)

    def marks(self, parts: list[PagePart]) -> str:
        """The style that marks these words in a sketch."""
        return f":is({','.join(f'.p{self.numbers[part]}' for part in parts)}){{--own:1}}"

    def for_script(self) -> dict[str, object]:
        """What the page needs to compare any two templates."""
        templates = {
            view.id: {
                "page": view.typical,
                "nearest": view.nearest and view.nearest.id,
                "usual": [self.numbers[part] for part in view.shares.usual()],
                "seen": [self.numbers[part] for part in view.shares if part in self.numbers],
            }
            for view in self.drawn
        }
        return {"parts": list(self.numbers), "templates": templates}


def ranked(counts: Counter[str]) -> list[tuple[str, int]]:
    """Unlike `most_common`, the same whatever order the pages came in."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _typical_pages(views: list[TemplateView], open_pages: OpenPages) -> dict[TemplateView, Page]:
    """Sets each view's `shares` and `typical`: the model's choice, or else the most central of the sample."""
    owners = {name: view for view in views for name in (view.typical, *view.tally.sample.in_order())}
    samples: dict[TemplateView, dict[str, tuple[Page, list[PagePart]]]] = defaultdict(dict)
    for name, page in open_pages(owners) if owners else ():
        with suppress(PageRefused):
            samples[owners[name]][name] = replace(page), parts_of(page)  # a copy holds no tree
    typical = {}
    for view, sample in samples.items():
        view.shares = Shares.of([parts for _, parts in sample.values()])
        likeness = {name: view.shares.likeness(Shares.of([parts])) for name, (_, parts) in sample.items()}
        if likeness.get(view.tally.typical or "", -1) < NEARLY * max(likeness.values()):
            view.typical = max(likeness, key=likeness.__getitem__)
        typical[view] = sample[view.typical][0]
    return typical


def _blocks_of(variant: str) -> set[str]:
    """The reverse of `Match.variant`."""
    return set() if variant == "plain" else set(variant.split(" + "))
