"""Noticing a rule that, where its own element is missing, reads what the examples show to be another's."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TypeAlias
from weakref import WeakKeyDictionary

from usptotempl.page.text import has_text
from usptotempl.page.tree import Node, Text, lineage, parent
from usptotempl.rules.division import RECORD
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.routes import ICONS, plain
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder, Match

Markup: TypeAlias = tuple[Match, ...]  # the tag and classes of an element's parent, its own, and its icon's
_MARKUPS: WeakKeyDictionary[Finder, set[Markup]] = WeakKeyDictionary()


def without_neighbour_readers(
    candidates: list[Candidate], examples: Sequence[Finder], pages: Sequence[Finder]
) -> list[Candidate]:
    """The candidates that take no neighbour's value on any page, unless only those fit the examples."""
    if not candidates:
        return []
    own = {_markup(node) for each in candidates for place in each.places for node in lineage(place)[-4:]}
    others = {markup for example in examples for markup in _markups(example)} - own

    def reads_a_neighbour(candidate: Candidate) -> bool:
        rule = candidate.rule
        if rule.join or rule.json or candidate.basis == "label":
            return False
        if candidate.finds_several and rule.kind:  # where its own is of another kind, it takes the next
            loose = rule._replace(kind=None)
            if any(rule.read(page, 1) not in ([], loose.read(page, 1)) for page in pages):
                return True
        if (
            candidate.finds_several
            and len({_column(page, rule) for page in (*examples, *pages)} - {None}) > 1
        ):
            return True
        usual = {_markup(node) for at in candidate.right for node in examples[at].find(rule.steps)[:1]}
        return any(
            _markup(node) in others and usual.isdisjoint(_markups(page))
            for page, answer in zip(pages, candidate.answers, strict=True)
            for node in (page.find(rule.steps)[:1] if answer else ())
        )

    kept = [each for each in candidates if not reads_a_neighbour(each)]
    leader = candidates[0]
    return kept if kept and kept[0].right >= leader.right and kept[0].wrong <= leader.wrong else candidates


def _column(page: Finder, rule: Rule) -> int | None:
    """If the page is a record's table row, the number of the cell in which the rule first finds a node."""
    for node in page.find(rule.steps)[:1] if page.root.tag == RECORD else ():
        line = [each for each in lineage(node) if not isinstance(each, Text)]
        if len(line) > 2 and line[1].tag == "tr":
            return line[1].index(line[2])
    return None


def _markup(node: Node) -> Markup:
    above = parent(node)
    if above is None or isinstance(node, Text):
        return () if above is None else _markup(above)
    icons = (each for each in islice(node, 1) if each.tag in ICONS and not has_text(each))
    return plain(above), plain(node), *map(plain, icons)


def _markups(page: Finder) -> set[Markup]:
    if page not in _MARKUPS:
        _MARKUPS[page] = set(map(_markup, page.root.iter()))
    return _MARKUPS[page]
