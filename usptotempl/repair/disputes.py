"""Two witnesses say where a field is: its label or class, and the value that the page gave before.

Where they disagree and the page does not settle it, either may be wrong, so the value is null.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from usptotempl.page import Element, Page
from usptotempl.page.figures import figure_of
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.text import text_of
from usptotempl.page.words import kinship
from usptotempl.repair.evidence import Outcome, Visit, is_anchored, is_same
from usptotempl.repair.field_stats import FEWEST_PAGES, FieldStats
from usptotempl.repair.places import Setting, holder_of, is_in_data, label_of, place_of, rivals_of
from usptotempl.repair.remembered import KindMemory
from usptotempl.rules import Rules
from usptotempl.rules.value_types import is_filled

MOST_SLACK = 30  # characters beside a value that stands for itself
NEAR = 8  # text nodes


class Disputes:
    """Those of one kind of page, where its rules still find a field at its own label or class."""

    def __init__(self, memory: KindMemory) -> None:
        self._memory = memory
        # By field, the sorts of element that hold its other witness.
        self.sorts = defaultdict(set, {name: set(sorts) for name, sorts in memory.disputed.items()})
        self._against: dict[tuple[str, str], set[str]] = defaultdict(set)  # addresses, by field and sort
        self._agreeing: Counter[str] = Counter()
        self._known_sorts = cache(
            lambda: {sort for each in memory.specimens for sort in _by_sort(each.page({}))}
        )

    def weigh(self, visit: Visit, name: str) -> Outcome:
        """The outcome for a field that has a new value, while the old one stands elsewhere on the page.

        It stays OTHER only if the old value has moved, and is telling enough for a repair to follow it.
        """
        assert visit.past
        page, before, now = visit.page, visit.past.entry.values, visit.values or {}
        old = before[name]
        place = None if isinstance(old, list) else place_of(page, old)
        if not place or (holder := holder_of(page, place)) is None:
            return Outcome.CHANGED
        heirs = [other for other in before if other != name and not is_same(page, old, before[other])]
        heirs = [other for other in heirs if is_same(page, old, now.get(other))]
        is_swapped = any(is_same(page, before[other], now[name]) for other in heirs)
        if heirs and not is_swapped:  # the page names it as something else, such as the full price
            return Outcome.CHANGED
        sort, figure = _sort_of(holder), figure_of(place.text)
        is_new, is_amount = is_swapped or sort not in self._known_sorts(), bool(figure and figure.currency)
        # Within a sentence, only an amount in a new element is a witness.
        if not ((is_new and is_amount) if place.slack > MOST_SLACK else (is_new or is_amount)):
            return Outcome.CHANGED
        holders = sum(entry.values.get(name) == old for entry in self._memory.entries)
        if not (figure and figure.is_quantity) and holders < FEWEST_PAGES:
            return Outcome.OTHER
        (against := self._against[name, sort]).add(visit.address.key)
        ours = place_of(page, now[name]).at
        is_beside = ours is not None and place.at is not None and abs(ours - place.at) <= NEAR
        if (is_amount and is_new and is_beside) or len(against) > max(1, self._agreeing[name]):
            self.sorts[name].add(sort)
        visit.doubts.add(name)  # further pages may tip the balance
        return Outcome.CHANGED

    def note(self, visit: Visit) -> None:
        """Count a page whose reading is final."""
        self._agreeing.update(name for name, each in visit.outcomes.items() if each is Outcome.SAME)

    def withhold(self, visit: Visit) -> None:
        """Make each field null that has another witness on this page, be the page remembered or new."""
        for name, sorts in self.sorts.items():
            if not (sorts and visit.values and is_filled(value := visit.values.get(name))):
                continue
            holders = with_divs_closed(visit.page).derive(_by_sort)
            others = {
                sort for sort in sorts if any(_differs(visit.page, e, value) for e in holders.get(sort, ()))
            }
            if visit.outcomes.get(name) is Outcome.SAME:  # so here that element holds something else
                sorts -= {sort for sort in others if not self._against[name, sort]}
            elif others:
                visit.values[name] = None
                visit.disputed.add(name)
                visit.doubts.discard(name)
                visit.outcomes.pop(name, None)


def is_disputed(
    name: str, old: Mapping[Page, Any], known: Sequence[Rules], stats: FieldStats, taken: Mapping[Page, Any]
) -> bool:
    """Whether most pages of a changed layout have a second amount with as good a claim as the `old` one.

    `taken` has the remembered values of each page's other fields, which claim nothing.
    """
    claims = []
    for page, value in old.items():
        found = [rules.extract(page)[name] for rules in known if is_anchored(rules, name, page)]
        if any(is_same(page, value, each) for each in found):
            continue
        found = [
            each for each in found if is_filled(each) and place_of(page, each).setting is Setting.CONTENT
        ]
        if not (stats.has_rival or is_in_data(page, value, name)):
            ours = kinship(name, label_of(page, place_of(page, value)))
            found += [
                rival.text
                for label, rival in rivals_of(page, value)
                if kinship(name, label) >= ours and rival.currency
            ]
        figures = filter(None, map(figure_of, found))
        others = [each for each in figures if not any(is_same(page, v, each.text) for v in taken[page])]
        claims += [each.text for each in others if each.is_quantity][:1]
    return 2 * len(claims) > len(old) and len({*claims}) >= min(2, len({*map(str, old.values())}))


def _differs(page: Page, holder: Element, value: Any) -> bool:
    text = text_of([holder], as_seen=True)
    is_like = bool(text) and (not figure_of(value) or any(map(str.isdigit, text)))
    return is_like and not is_same(page, value, text)


def _sort_of(element: Element) -> str:
    """Its tag and classes, after those of its parent."""
    line = (each for each in (element.getparent(), element) if each is not None)
    return " ".join(".".join([each.tag, *each.get("class", "").split()]) for each in line)


def _by_sort(page: Page) -> dict[str, list[Element]]:
    found: dict[str, list[Element]] = defaultdict(list)
    for element in page.root.iter():
        found[_sort_of(element)].append(element)
    return found
