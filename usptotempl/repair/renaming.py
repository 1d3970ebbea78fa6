"""Undoing a renaming of classes, tags or labels, by laying a new page over an old one of the same shape."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import islice

from lxml import etree

from usptotempl.page import Element, Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.words import kinship
from usptotempl.repair.field_stats import shape_of

NAMING = ("class", "id")
PARTS = ("text", "tail")
MOST_SIBLINGS = 60  # further ones repeat these
PAGES_COMPARED = 4
LEAST_LIKENESS = 0.2
LONGEST_LABEL = 40
TAG, LABEL = "tag", "label"

Name = tuple[str, str]  # an attribute and one of its words; or TAG and a tag; or LABEL and a label


class Renaming:
    """The old name for each new one. `data` are words that are values, as in `class="stars Three"`.

    Only a name that no new page has is given back, and only in place of one that no old page has.
    """

    def __init__(self, old: Sequence[Page], new: Sequence[Page], data: Collection[str]) -> None:
        before, after = (
            Counter(name for page in each for name in page.derive(_names)) for each in (old, new)
        )
        self._lost = {name for name in before.keys() - after.keys() if name[1] not in data}
        gained = after.keys() - before.keys()
        # A new text that only one page has is a value.
        self._gained = {
            name for name in gained if name[1] not in data and (name[0] != LABEL or after[name] > 1)
        }
        names = [name for name in before if name[0] in NAMING]
        self.share = len(self._lost.intersection(names)) / max(len(names), 1)  # of the old classes and ids
        self._votes: dict[Hashable, Counter[str]] = defaultdict(Counter)
        gone = {tag for key, tag in self._lost if key == TAG}
        for ours in old if self._lost else ():
            for theirs in new[:PAGES_COMPARED]:
                for pair in _counterparts(ours, theirs, gone):
                    self._vote(*pair)
        leaders = {key: counts.most_common(1)[0] for key, counts in self._votes.items()}
        self._old = {key: old for key, (old, n) in leaders.items() if n >= 0.6 * self._votes[key].total()}
        successors: dict[str, list[str]] = defaultdict(list)
        for name in (name for name in self._gained if name[0] == LABEL and name in self._old):
            successors[self._old[name]].append(name[1])
        self.labels: dict[str, str] = {}
        for label, rivals in successors.items():  # where a row is optional, its neighbour can pass for it
            likely = [each for each in rivals if kinship(label, each)] or rivals
            self.labels |= {likely[0]: label} if len(likely) == 1 else {}

    def undone(self, page: Page, *, labels: bool = False) -> Page | None:
        """A copy of the page with the old names, and perhaps the old labels. None if it has no new ones."""
        original = with_divs_closed(page).root
        root = deepcopy(original)
        tags = {each: next(filter(None, map(self._old.get, _places(each))), each.tag) for each in root.iter()}
        for element, tag in tags.items():
            if tag != element.tag:
                element.tag = tag
            for key in NAMING:
                words = element.get(key, "").split()
                if any((key, word) in self._old for word in words):
                    old = (self._old.get((key, word), word) for word in words)
                    element.set(key, " ".join(filter(str.isprintable, old)).strip())
            for part in PARTS if labels else ():
                text = " ".join((getattr(element, part) or "").split())
                if (label := _label(text)) in self.labels and (self.labels[label] + text).isprintable():
                    setattr(element, part, f" {text.replace(label, self.labels[label], 1)} ")
        body = etree.tostring(root, method="html", encoding="utf-8")
        if body == etree.tostring(original, method="html", encoding="utf-8"):
            return None
        return replace(page, body=body, content_type="text/html; charset=utf-8")

    def _vote(self, before: Element, after: Element) -> None:
        for place in _places(after):
            self._votes[place][before.tag] += 1
        for key in NAMING:
            was = [word for word in before.get(key, "").split() if (key, word) in self._lost]
            now = [word for word in after.get(key, "").split() if (key, word) in self._gained]
            if len(was) != len(now):  # a new tag comes with a class that says what it stands for
                was = [" ".join(was), *[""] * len(now)] if was or before.tag != after.tag else []
            for old_word, new_word in zip(was, now, strict=False):
                self._votes[key, new_word][old_word] += 1
        for part in PARTS:
            old, new = ((LABEL, _label(getattr(each, part))) for each in (before, after))
            if old in self._lost and new in self._gained:
                self._votes[new][old[1]] += 1


def _counterparts(old: Page, new: Page, gone: Collection[str]) -> Iterator[tuple[Element, Element]]:
    """Pairs of elements with the likest content, under parents that are a pair.

    They have the same tag, unless the old one is among those that are `gone`.
    """
    old, new = with_divs_closed(old), with_divs_closed(new)
    ours, theirs = old.derive(_contents), new.derive(_contents)
    pairs = [(old.root, new.root)]
    while pairs:
        before, after = pairs.pop()
        yield before, after
        offers = [
            (-len(ours[a] & theirs[b]) / len(ours[a] | theirs[b]), abs(i - j), i, j)
            for i, a in enumerate(islice(before, MOST_SIBLINGS))
            for j, b in enumerate(islice(after, MOST_SIBLINGS))
            if a.tag == b.tag or a.tag in gone
        ]
        taken: set[int] = set()
        for unlikeness, _, i, j in sorted(offers):
            if -unlikeness >= LEAST_LIKENESS and taken.isdisjoint((i, ~j)):
                taken |= {i, ~j}
                pairs.append((before[i], after[j]))


def _places(element: Element) -> list[Hashable]:
    """What tells which tag an element used to have, the most telling first."""
    line = [element, *islice(element.iterancestors(), 2)]
    kinds = tuple((each.tag, each.get("class")) for each in line)
    return [(kinds, element.getprevious() is None), kinds, *(kinds[:1] if element.get("class") else ())]


def _label(text: str | None) -> str:
    label = " ".join((text or "").partition(":")[0].split())
    return label if len(label) <= LONGEST_LABEL and not any(map(str.isdigit, label)) else ""


def _names(page: Page) -> set[Name]:
    names: set[Name] = set()
    for each in page.root.iter():
        names.update((key, word) for key in NAMING for word in each.get(key, "").split())
        names.update([(TAG, each.tag), (LABEL, _label(each.text)), (LABEL, _label(each.tail))])
    return names - {(LABEL, "")}


def _contents(page: Page) -> dict[Element, set[str]]:
    """What each element holds, apart from names: tags, other attributes, labels and shapes of text."""
    contents: dict[Element, set[str]] = {}
    for element in reversed(list(page.root.iter())):
        own = {f"<{element.tag}", f"{min(len(element), 4)} children"}
        own.update(f"@{key!s}" for key in element.attrib if key not in NAMING)
        if text := " ".join((element.text or "").split()):
            own |= {f"={shape_of(text)}", f"#{len(text).bit_length() // 2}", _label(text)}
        contents[element] = own.union(*(contents[child] for child in element))
    return contents
