"""Other forms that a field's label may take, as "Filed (or PCT Filed)" is of "Filed"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from usptotempl.page.text import text_of
from usptotempl.page.words import kinship, label_words, without_remarks
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import LONGEST_LABEL, Finder, Match, Route

_OTHER_CELL = {"th": "td", "td": "th"}


def aliases(name: str, rule: Rule, pages: Sequence[Finder], *, guess: bool) -> Iterator[Rule]:
    """The rule with each form that may stand in for its label, and is never seen beside it.

    With `guess`, that includes the similar wordings of the pages that lack the label.
    """
    at = next((at for at, step in enumerate(rule.steps) if step.match.label), None)
    if at is None:
        return
    own = rule.steps[at].match

    def route(match: Match) -> Route:
        return (*rule.steps[:at], rule.steps[at]._replace(match=match))

    bare = without_remarks(own.label).strip()
    forms = [own._replace(label=bare, any_remark=bare == own.label)] if label_words(bare) else []
    forms += [own._replace(tag=_OTHER_CELL[own.tag])] if own.tag in _OTHER_CELL else []
    labelled = [page for page in pages if page.find(route(own))]
    if guess:
        unlabelled = (page for page in pages if page not in labelled)
        nodes = (node for page in unlabelled for node in page.find(route(own._replace(label=""))))
        texts = dict.fromkeys(text_of([node]) for node in nodes if 0 < len(node.text or "") <= LONGEST_LABEL)
        forms += [own._replace(label=text) for text in texts if _are_alike(name, own.label, text)][:3]
    for form in forms:
        if all(set(page.find(route(form))) <= set(page.find(route(own))) for page in labelled):
            yield rule._replace(steps=route(form) + rule.steps[at + 1 :])


def _are_alike(name: str, label: str, other: str) -> bool:
    """Whether one label adds a word or two to the other, or both hold the field's whole name."""
    fewer, more = sorted((set(label_words(label)), set(label_words(other))), key=len)
    if not fewer or len(more) > 4 or len(other) > LONGEST_LABEL:
        return False
    return (fewer < more and len(more - fewer) <= 2) or min(kinship(name, label), kinship(name, other)) > 0.6
