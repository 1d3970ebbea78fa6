"""Teachers for when no remembered page comes back: values inferred from structure or labels."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from usptotempl.page import Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.text import BLOCKS, text_of
from usptotempl.page.transcript import seen_transcript
from usptotempl.page.tree import Node, Text, lineage
from usptotempl.page.words import has_word, kinship, label_words
from usptotempl.repair.field_stats import FieldStats, shape_of
from usptotempl.repair.field_teaching import Lessons
from usptotempl.repair.remembered import KindMemory
from usptotempl.repair.renaming import Renaming
from usptotempl.repair.specimen import words_of
from usptotempl.repair.values import squeezed, texts_of
from usptotempl.routing.router import Router
from usptotempl.rules.rule import Field

MOST_PAGES = 16
LONGEST_LABEL = 40
LEAST_KINSHIP = 0.5

_SERIAL = re.compile(r"(?!\d{4}-\d\d-\d\d)(?=.*\d)[\w-]{8,}")  # an ISBN or an article number

Label = tuple[str, ...]


class LayoutComparison:
    """Compares `pages`, which share a new layout, with the specimens of one kind of page."""

    def __init__(self, router: Router[Any], kind: str, memory: KindMemory, pages: Sequence[Page]) -> None:
        self._router, self._kind, self._memory = router, kind, memory
        self._pages = list(pages[:: len(pages) // MOST_PAGES + 1])
        kept = [(each, router.taught[each.rules]) for each in memory.specimens if each.rules in router.taught]
        fields = (field for _, rules in kept for field in rules.fields.values())
        words = words_of(
            self._pages, (word for field in fields for rule in field.rules for word in rule.wording)
        )
        self._specimens = [(each.page(words), rules) for each, rules in kept]
        self._values = [each.values for each, _ in kept]

    def lessons(self) -> list[Lessons]:
        """For pages that are known to be of this kind."""
        return [self._sifted(each) for each in (self._restored, self._labelled, self._relabelled)]

    def shows_the_kind(self, patterns: set[str]) -> bool:
        """Whether the pages, whose addresses have these patterns, are of this kind."""
        ours, theirs = patterns & {*self._memory.patterns}, patterns & {*self._memory.other_patterns}
        if theirs and not ours:
            return False
        is_at_home = bool(ours - theirs)
        labelled = {name for _, values in self._sifted(self._labelled) for name in values}
        has_labels = len(labelled) >= max(1 if is_at_home else 2, 0.75 * len(self._labels))
        if has_labels and (is_at_home or (ours and self._has_same_wording)):
            return True
        # A site's other kinds of page keep the names of the frame that they share.
        is_renamed = self._has_same_wording and (is_at_home or self._renaming.share >= 0.5)
        return is_renamed and 2 * len(self._restored) > len(self._pages)

    @cached_property
    def _renaming(self) -> Renaming:
        data = {text for entry in self._memory.entries for text in texts_of(entry.values)}
        return Renaming([page for page, _ in self._specimens], self._pages, data)

    @cached_property
    def _restored(self) -> Lessons:
        """What the old rules read on each page that has its old template once it has its old names."""
        return self._read_undone(labels=False)

    @cached_property
    def _relabelled(self) -> Lessons:
        """The same with its old labels too. A new label may name something else, so that is not enough."""
        lessons = self._read_undone(labels=True) if self._renaming.labels else []
        return _keeping(self._is_relabelled, lessons)

    def _is_relabelled(self, name: str, values: list[Any]) -> bool:
        """Whether the new label is a like word, or the values are the field's own or have its rare format."""
        fields = (rules.fields[name] for _, rules in self._specimens if name in rules.fields)
        wording = {label_words(word) for field in fields for rule in field.rules[:1] for word in rule.wording}
        pairs = ((new, old) for new, old in self._renaming.labels.items() if label_words(old) in wording)
        if any(kinship(f"{name} or {old}", new) >= LEAST_KINSHIP for new, old in pairs):
            return True
        old = [text for entry in self._memory.entries for text in texts_of(entry.values.get(name))]
        new = list(texts_of(values))
        if len(shared := {*old} & {*new}) >= 2 and 2 * sum(text in shared for text in new) >= len(new):
            return True
        formats = {(shape_of(text), len(text)) for text in old + new}
        return len(formats) == 1 and min(len({*old}), len({*new})) >= 3 and bool(_SERIAL.fullmatch(old[0]))

    def _read_undone(self, *, labels: bool) -> Lessons:
        lessons, model = [], self._router.model
        for page in self._pages if self._specimens else ():
            if undone := self._renaming.undone(page, labels=labels):
                rules, values, *_ = self._router.read_taught(undone, model.classify(undone))
                if rules and model.kind_of(rules) == self._kind:
                    lessons.append((page, values or {}))
        return lessons

    @cached_property
    def _has_same_wording(self) -> bool:
        """Two kinds of page differ both ways: each always has fixed texts that the other never has."""
        old = [page.derive(_wording) for page, _ in self._specimens]
        new = [page.derive(_wording) for page in self._pages]
        if not old:
            return False
        lost, gained = set.intersection(*old).difference(*new), set.intersection(*new).difference(*old)
        return min(len(lost), len(gained)) <= max(1, 0.03 * len(set.intersection(*old)))

    @cached_property
    def _labels(self) -> dict[str, tuple[Label, Field]]:
        """The label of each field whose value is what follows that label on the specimens."""
        labels = {}
        for (page, rules), values in zip(self._specimens, self._values, strict=True):
            for name, field in rules.fields.items():
                for label in page.derive(_after_labels) if values.get(name) and not field.is_list else ():
                    if _names_it(label, name, field) and _read(page, label, field) == values[name]:
                        labels[name] = label, field
        return labels

    @cached_property
    def _labelled(self) -> Lessons:
        labels = self._labels.items()
        return [(page, {name: _read(page, *label) for name, label in labels}) for page in self._pages]

    def _sifted(self, lessons: Lessons) -> Lessons:
        """Without the fields whose values are unlike those that are remembered."""
        return _keeping(self._is_credible, lessons)

    def _is_credible(self, name: str, values: list[Any]) -> bool:
        if not self._memory.stats_by_field.get(name, FieldStats()).fits(values):
            return False
        found = set(map(squeezed, filter(None, values)))
        known = {
            (field, squeezed(value))
            for entry in self._memory.entries
            for field, value in entry.values.items()
        }
        shared = Counter(field for field, value in known if value in found)
        return bool(shared[name]) or max(shared.values(), default=0) < max(2, len(found) / 2)  # another's


def _keeping(test: Callable[[str, list[Any]], bool], lessons: Lessons) -> Lessons:
    """With only the fields whose name and values pass the test."""
    names = {name for _, values in lessons for name in values}
    kept = {name for name in names if test(name, [values.get(name) for _, values in lessons])}
    return [(page, {name: values.get(name) for name in kept}) for page, values in lessons]


def _names_it(label: Label, name: str, field: Field) -> bool:
    wording = (label_words(word) for rule in field.rules for word in rule.wording)
    return label in wording or kinship(name, " ".join(label)) >= LEAST_KINSHIP


def _read(page: Page, label: Label, field: Field) -> str | None:
    """The value after a label that the page has once."""
    texts = page.derive(_after_labels).get(label, [])
    if len(set(texts)) != 1 or not field.rules:
        return None
    rule = field.rules[0]
    if rule.cut.after and label_words(rule.cut.after.text) == label:
        rule = rule._replace(cut=rule.cut._replace(after=None))
    return next(rule.refine(texts[:1]), None)


def _wording(page: Page) -> set[str]:
    return {text for text in page.derive(seen_transcript).texts if text and not any(map(str.isdigit, text))}


def _after_labels(page: Page) -> dict[Label, list[str]]:
    found: dict[Label, list[str]] = {}
    for label, text in _pairs(with_divs_closed(page)):
        found.setdefault(label_words(label), []).append(text)
    return found


def _pairs(page: Page) -> Iterator[tuple[str, str]]:
    """Each short text, with what follows its colon or else with the next text in the same row."""
    transcript = page.derive(seen_transcript)
    nodes = [node for node, text in zip(transcript.nodes, transcript.texts, strict=True) if has_word(text)]
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        label, _, rest = " ".join(node.text.split()).partition(":")
        if len(label) > LONGEST_LABEL:
            continue
        if rest.strip():
            yield label, rest.strip()
        elif following is not None and (holder := _beside(node, following)) is not None:
            yield label, text_of([holder]).lstrip(": ")


def _beside(label: Text, value: Text) -> Node | None:
    """The node of the value that is a sibling of the label's, unless that is a block of several."""
    ours = lineage(label)
    holder = next(node for node in lineage(value) if node not in ours)
    steps_up = sum(node not in lineage(value) for node in ours)
    is_row = steps_up <= 3 and (isinstance(holder, Text) or holder.tag not in ("tr", "li", "dt", "th"))
    blocks = 0 if isinstance(holder, Text) else sum(1 for _ in holder.iterdescendants(*BLOCKS, "td"))
    return holder if is_row and blocks <= 1 else None
