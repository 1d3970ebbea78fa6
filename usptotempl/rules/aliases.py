"""Finding other wordings of a label on the unlabelled pages, as "Filed (or PCT Filed)" is of "Filed"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from usptotempl.rules.nodes import text_of
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import LONGEST_LABEL, Finder, Route
from usptotempl.rules.text import label_words

_REMARK = re.compile(r"\([^()]*\)")


def reworded(rule: Rule, pages: Sequence[Finder], *, guess: bool) -> Iterator[Rule]:
    """The rule with each label that stands in for its own, and never stands beside it.

    Labels may differ by a remark in brackets. With `guess`, they may differ by a word or two.
    """
    at = next((at for at, step in enumerate(rule.steps) if step.match.label), None)
    if at is None:
        return
    label = rule.steps[at].match.label

    def route(text: str) -> Route:
        return (*rule.steps[:at], rule.steps[at]._replace(match=rule.steps[at].match._replace(label=text)))

    with_label = [page for page in pages if page.find(route(label))]
    nodes = (node for page in pages if page not in with_label for node in page.find(route("")))
    for text in dict.fromkeys(text_of([node]) for node in nodes if len(node.text or "") <= LONGEST_LABEL):
        is_alike = 0 < len(text) <= LONGEST_LABEL and _are_alike(label, text, guess)
        if is_alike and not any(page.find(route(text)) for page in with_label):
            yield rule._replace(steps=route(text) + rule.steps[at + 1 :])


def _are_alike(label: str, other: str, guess: bool) -> bool:
    if bool(_REMARK.search(label)) != bool(_REMARK.search(other)):
        return label_words(_REMARK.sub("", label)) == label_words(_REMARK.sub("", other))
    fewer, more = sorted((set(label_words(label)), set(label_words(other))), key=len)
    return guess and bool(fewer) and fewer < more and len(more - fewer) <= 2
