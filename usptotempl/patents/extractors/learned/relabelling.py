"""The smallest repair: a built-in extractor that is told what some new labels mean."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from usptotempl.common.errors import UnreadableFile
from usptotempl.page import Page, PageRefused
from usptotempl.patents.extractors import patft, ppubs
from usptotempl.patents.extractors.form import Form
from usptotempl.patents.extractors.recognise import PATFT, PPUBS, layout_of
from usptotempl.patents.extractors.sections import HEADING, LONGEST_LABEL, Labels
from usptotempl.patents.record import CONTENT_KEYS, NotAPatentPage, Patent, is_partial
from usptotempl.rules import json_format

KIND = "labels"
VERSION = 1
_LAYOUTS = {PPUBS: (ppubs.read_form, ppubs.LABELS), PATFT: (patft.read_form, patft.LABELS)}
_MOST_TRIES = 12  # texts that are tried as labels
_LEAST_LIKENESS = 0.5  # pages and JSON documents spell some values differently


class Relabelled(json_format.Saved, frozen=True):
    """Reads a page of a built-in `layout`, on which each of `labels` heads the section that it names."""

    layout: str
    labels: dict[str, str]

    @property
    def fields(self) -> tuple[str, ...]:
        return CONTENT_KEYS

    @property
    def lacking(self) -> tuple[str, ...]:
        return ()

    def __call__(self, page: Page) -> Patent:
        try:
            form = self.form(page)
        except PageRefused as refusal:
            raise NotAPatentPage(str(refusal)) from refusal
        if not any(cell.text in self.labels for cell in form.sections.cells):
            raise NotAPatentPage("the page has none of the labels that were learned")
        return form.patent

    def form(self, page: Page) -> Form:
        return _LAYOUTS[self.layout][0](page, _labels(self.layout, tuple(self.labels.items())))

    def to_json(self) -> dict[str, Any]:
        return {"kind": KIND, "version": VERSION, **json_format.encode(self)}

    @classmethod
    def from_json(cls, data: object) -> Relabelled:
        """Raises UnreadableFile if the data is damaged or comes from a newer release."""
        saved = json_format.load(cls, data, kind=KIND, version=VERSION)
        if saved.layout not in _LAYOUTS or not all(map(_could_be_label, saved.labels)):
            raise UnreadableFile("the rules are damaged: they name an unknown layout, or hold no label")
        return saved


@lru_cache(maxsize=16)
def _labels(layout: str, added: tuple[tuple[str, str], ...]) -> Labels:
    return Labels(_LAYOUTS[layout][1].printed | dict(added))


def relabel(lessons: Sequence[tuple[Page, Patent]]) -> Relabelled | None:
    """New labels under which most of the pages are whole and none is wrong, or None if there are none."""
    try:
        layout = lessons[0][0].derive(layout_of)
        if layout is None:
            return None
        extractor = Relabelled(layout, {})
        forms = before = [extractor.form(page) for page, _ in lessons]
        tried: set[str] = set()
        while len(tried) < _MOST_TRIES and (candidate := _next_candidate(forms, tried)):
            label, at = candidate
            tried.add(label)
            if name := _meaning(extractor, label, forms[at], *lessons[at]):
                extractor = Relabelled(layout, extractor.labels | {label: name})
                forms = [extractor.form(page) for page, _ in lessons]
    except (NotAPatentPage, PageRefused):
        return None
    whole = [at for at, form in enumerate(forms) if not is_partial(form.patent)]
    is_right = all(_gain(before[at].patent, forms[at].patent, lessons[at][1]) is not None for at in whole)
    return extractor if extractor.labels and is_right and 2 * len(whole) > len(lessons) else None


def _could_be_label(text: str) -> bool:
    return len(text) <= LONGEST_LABEL and re.match(r"[^\W\d_]{2}|\w\.\w", text) is not None


def _next_candidate(forms: Sequence[Form], tried: set[str]) -> tuple[str, int] | None:
    """The earliest text that is left over and could be a label, and a page that has it."""
    untried = []
    for at, form in enumerate(forms):
        texts = ("".join(text.partition(":")[:2]) for text in form.left)
        labels = [text for text in texts if _could_be_label(text) and ";" not in text]
        untried += [(rank, label, at) for rank, label in enumerate(labels) if label not in tried]
    return min(untried)[1:] if untried else None


def _meaning(extractor: Relabelled, label: str, form: Form, page: Page, truth: Patent) -> str | None:
    """The absent section that the label must head, to bring the page's record nearest the truth."""
    absent = {*_LAYOUTS[extractor.layout][1].printed.values()} - form.sections.by_name.keys()
    if any(cell.is_heading and cell.text == label for cell in form.sections.cells):
        absent.add(HEADING)
    else:
        absent.discard(HEADING)
    scored = []
    for name in sorted(absent):
        trial = Relabelled(extractor.layout, extractor.labels | {label: name}).form(page)
        gain = _gain(form.patent, trial.patent, truth)
        # A value may not be explained away: only a heading accounts for text without filling a key.
        if gain is not None and (gain > 0 or name == HEADING) and len(trial.left) < len(form.left):
            scored.append(((-gain, len(trial.left), len(trial.patent.warnings)), name, trial.patent))
    if not scored:
        return None
    best_score, best, record = min(scored, key=lambda each: each[0])
    return None if any(score == best_score and other != record for score, _, other in scored) else best


def _gain(before: Patent, after: Patent, truth: Patent) -> float | None:
    """How much nearer the truth the keys that changed have come. None if one is now unlike it."""
    gain = 0.0
    for key in CONTENT_KEYS:
        old, new, true = (getattr(patent, key) for patent in (before, after, truth))
        if old != new:
            likeness = _likeness(new, true)
            if likeness < _LEAST_LIKENESS:
                return None
            gain += likeness - _likeness(old, true)
    return gain


def _likeness(one: Any, other: Any) -> float:
    """The share of their words that two values have in common."""
    ours, theirs = (Counter(re.findall(r"\w+", _text_in(value).lower())) for value in (one, other))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if ours or theirs else 1.0


def _text_in(value: Any) -> str:
    if isinstance(value, dict | list):
        return " ".join(map(_text_in, value.values() if isinstance(value, dict) else value))
    return str(value or "")
