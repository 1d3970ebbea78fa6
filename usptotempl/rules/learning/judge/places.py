"""Whether the place that a rule reads is the page's own content, and the field's own element."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, islice
from typing import TypeAlias
from weakref import WeakKeyDictionary

from usptotempl.page.text import has_text, is_alone
from usptotempl.page.tree import Node, Text, lineage, parent
from usptotempl.rules.division import RECORD
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.routes import ICONS, plain
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder, Match
from usptotempl.rules.surroundings import is_in_menu

LINK_DEPTH = 5  # how far above a value its link, and the entry that holds that, may be

Markup: TypeAlias = tuple[Match, ...]  # the tag and classes of an element's parent, its own, and its icon's
_MARKUPS: WeakKeyDictionary[Finder, set[Markup]] = WeakKeyDictionary()


def reads_a_menu(candidate: Candidate) -> bool:
    """Whether it takes one of a menu's entries by position, and no other pages show that entry changing."""
    varies = len(set(filter(None, candidate.answers))) > 1
    is_counted = candidate.basis == "position" or candidate.finds_several
    return is_counted and not varies and all(map(is_in_menu, candidate.places))


def is_one_of_links(place: Node) -> bool:
    """Whether it is the text of a link, in an entry that stands beside others like it."""
    line = [each for each in lineage(place) if not isinstance(each, Text)][-LINK_DEPTH:]
    at = next((at for at, each in enumerate(line) if each.tag == "a" and each.get("href")), None)
    if at is None or any(each.tag == "h1" for each in line):
        return False
    for entry in line[at::-1]:
        beside = chain(islice(entry.itersiblings(), 6), islice(entry.itersiblings(preceding=True), 6))
        alike = [each for each in beside if plain(each) == plain(entry) and has_text(each)]
        if sum(next(each.iter("a"), None) is not None for each in alike) > 1:
            return True
        if not (is_alone(entry) or any(each.tag == "li" for each in line[: line.index(entry)][-1:])):
            break
    return False


class Neighbours:
    """The markup that the examples show to be other than the field's."""

    def __init__(
        self, candidates: Sequence[Candidate], examples: Sequence[Finder], pages: Sequence[Finder]
    ) -> None:
        self._examples, self._pages = examples, pages
        own = {_markup(node) for each in candidates for place in each.places for node in lineage(place)[-4:]}
        self._others = {markup for example in examples if pages for markup in _markups(example)} - own

    def are_read_by(self, candidate: Candidate) -> bool:
        """Whether on some page, where its own element is missing, it reads a neighbour's."""
        rule, examples, pages = candidate.rule, self._examples, self._pages
        if rule.join or rule.json or candidate.basis == "label":
            return False
        if candidate.finds_several:
            loose = rule._replace(kind=None)  # where its own is of another kind, it takes the next
            if rule.kind and any(rule.read(page, 1) not in ([], loose.read(page, 1)) for page in pages):
                return True
            if len({_column(page, rule) for page in (*examples, *pages)} - {None}) > 1:
                return True
        usual = {_markup(node) for at in candidate.right for node in examples[at].find(rule.steps)[:1]}
        return any(
            _markup(node) in self._others and usual.isdisjoint(_markups(page))
            for page, answer in zip(pages, candidate.answers, strict=True)
            for node in (page.find(rule.steps)[:1] if answer else ())
        )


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
