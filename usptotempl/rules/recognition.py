"""What a page shows of being the rules' own: its fields at their own labels and names."""

from __future__ import annotations

from typing import Any, NamedTuple

from usptotempl.page import Element
from usptotempl.page.tree import Node, Text, parent
from usptotempl.page.words import LONG_TEXT, squeeze
from usptotempl.rules.rule import Field, Rule
from usptotempl.rules.ruleset import RecordRules, Rules
from usptotempl.rules.steps import Finder
from usptotempl.rules.surroundings import is_in_frame
from usptotempl.rules.value_types import is_filled

MOST_RULES = 4  # of each field, the heaviest
IN_HEAD = ("title", "meta", "link")
NEARLY_ALL = 0.75  # of the usual fields


class Recognition(NamedTuple):
    """Each set has the names of fields that the page has just once."""

    usual: frozenset[str]  # that the rules' own pages nearly always have, and that a page can show
    placed: frozenset[str]  # at their label, or in an element and a parent that the examples have
    named: frozenset[str]  # at their label or name, in any parent
    telling: frozenset[str]  # those of `named` that not every page has, as it has a heading and a text

    @property
    def is_plain(self) -> bool:
        """Whether the fields alone show that the page is of their kind."""
        return self._are_enough(self.placed)

    @property
    def is_near(self) -> bool:
        """Whether they would, if only they stood where they used to."""
        return self._are_enough(self.named)

    @property
    def is_possible(self) -> bool:
        return 2 * len(self.usual & (self.placed | self.named)) >= len(self.usual)

    def _are_enough(self, fields: frozenset[str]) -> bool:
        is_most = len(fields & self.usual) >= NEARLY_ALL * len(self.usual)
        return is_most and len(fields) > 1 and bool(fields & self.telling)


class _Find(NamedTuple):
    is_placed: bool = False
    is_named: bool = False
    is_telling: bool = False


def recognise(rules: Rules, finder: Finder, values: dict[str, Any]) -> Recognition:
    """`values` are what the rules have read with this finder."""
    finds = {
        name: [_find_records(rules, rules.listings[field.listing], finder)]
        if field.listing
        else [_find(rules, field, rule, finder, values[name]) for rule in _own_rules(field)]
        for name, field in rules.fields.items()
        if is_filled(values[name]) and values[name] is not True
    }
    return Recognition(
        frozenset(name for name in rules.layout.usual_fields if _may_show(rules.fields[name])),
        frozenset(name for name, each in finds.items() if any(find.is_placed for find in each)),
        frozenset(name for name, each in finds.items() if any(find.is_named for find in each)),
        frozenset(name for name, each in finds.items() if any(find.is_telling for find in each)),
    )


def _own_rules(field: Field) -> list[Rule]:
    """Those that may tell one page from another. Every page has a title and meta tags."""
    tags = ((rule, rule.steps[-1].match.tag if rule.steps else "") for rule in field.rules)
    return [rule for rule, tag in tags if tag not in IN_HEAD and not (rule.json and not rule.json.type)][
        :MOST_RULES
    ]


def _may_show(field: Field) -> bool:
    return bool(field.listing or _own_rules(field))


def _find(rules: Rules, field: Field, rule: Rule, finder: Finder, value: Any) -> _Find:
    value = field.read(finder) if field.type else value
    texts, found = value if field.is_list else [value], rule.read(finder)
    if not found or squeeze(found[0]) != squeeze(texts[0]):
        return _Find()
    is_once = field.is_list or len(set(map(squeeze, found))) == 1
    if rule.json:
        return _Find(is_once, is_once, is_once and len(rule.json.keys) > 1)
    elements = [_element(node) for node in finder.find(rule.steps[:-1] if rule.join else rule.steps)]
    first = elements[0]
    is_generic = first.tag == "h1" or len(texts[0]) > LONG_TEXT or is_in_frame(first)
    if any(step.match.label or step.column for step in rule.steps) or (rule.cut.words and not is_generic):
        return _Find(is_once, is_once, is_once and not is_generic)
    known = list(filter(rules.layout.knows, elements))
    is_placed = first in known[:1] and (is_once or len(known) == 1)
    has_name = any(text for step in rule.steps[-2:] for _, text in step.match.attributes)
    is_named = has_name and (is_once or is_placed) and not any(step.position for step in rule.steps)
    return _Find(is_placed, is_named, is_named and not is_generic)


def _find_records(rules: Rules, listing: RecordRules, finder: Finder) -> _Find:
    """One card, or cards in another holder, may be any page's related items."""
    parts = listing.division.parts(finder)
    is_placed = len(parts) > 1 and rules.layout.knows(_element(parts[0].nodes[0]))
    return _Find(is_placed, is_placed, is_placed)


def _element(node: Node) -> Element:
    element = parent(node) if isinstance(node, Text) else node
    assert element is not None
    return element
