"""The values that a field's rules may not give: its neighbours', and the template's own words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from usptotempl.page.shapes import likeness
from usptotempl.page.words import squeeze, squeeze_all
from usptotempl.rules.learning.candidate import Candidate
from usptotempl.rules.learning.variants import Checks
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder

MOST_LOOKALIKES = 8  # more than these are a list, in which only the position counts
CLEARLY = 0.03  # more like the one than the other
LONGEST_BADGE = 40  # characters
MOSTLY_UNIQUE = (
    0.7  # the share of a field's values that must be one page's own, for a recurring text to be none
)


def template_texts(rule: Rule, checks: Checks, pages: Sequence[Finder]) -> tuple[str, ...]:
    """Texts that recur beside the value in its very markup, as "Sale" does, where each value is its own."""
    loose = _anywhere(rule)
    shown, found = (
        [{*squeeze_all(loose.read(page, MOST_LOOKALIKES))} for page in some]
        for some in ([page for page, _ in checks], pages)
    )
    counts, usual = Counter(text for texts in found for text in texts), max(map(len, shown))
    with_own = sum(any(counts[text] == 1 for text in texts) for texts in found)
    if with_own < MOSTLY_UNIQUE * sum(map(bool, found)):
        return ()

    def is_the_templates(text: str) -> bool:
        """It is always one more than the examples have, or they have it too, as nearly all pages do."""
        is_extra = all(len(texts) > usual for texts in found if text in texts)
        return is_extra or (any(text in texts for texts in shown) and counts[text] >= 0.8 * len(pages))

    read = {text for page in pages for text in squeeze_all(rule.read(page, 1))}
    read -= {squeeze(value) for _, values in checks for value in values}
    refused = {t for t in read if counts[t] > 1 and len(t) <= LONGEST_BADGE and is_the_templates(t)}
    is_list = sum(len(texts - refused) > usual for texts in found) > (1 - MOSTLY_UNIQUE) * len(found) / 2
    return () if is_list else tuple(sorted(refused))


def without_badges(candidates: list[Candidate], checks: Checks, pages: Sequence[Finder]) -> list[Candidate]:
    """Those that do not run such a text together with the value, as one for an outer element would."""
    leader = candidates[0]
    inner = (
        c for c in candidates if c.places & leader.places and c.answers != leader.answers and not c.wrong
    )
    badges = [text for each in islice(inner, 2) for text in template_texts(each.rule, checks, pages)]

    def is_padded(each: Candidate) -> bool:
        texts = [answer[0] for answer in each.answers if answer]
        return any(text != badge and text.startswith(badge) for badge in badges for text in texts)

    return [each for each in candidates if not is_padded(each)] or candidates


def refusing_lookalikes(rules: Sequence[Rule], checks: Checks, pages: Sequence[Finder]) -> list[Rule]:
    """The rules, made to refuse their neighbours' values. One that goes by the value's own sign may lead."""
    theirs = {sign for rule in rules for sign in _other_signs(rule, checks, pages)}
    wary = [_refusing(rule, theirs, checks) for rule in rules]
    if rules and (signed := _by_own_sign(rules[0], checks, pages)):
        return [signed._replace(weight=round(sum(rule.weight for rule in rules) + 1)), *wary]
    return (_counted_from_the_end(wary[0], checks, pages) or wary) if wary else []


def _counted_from_the_end(rule: Rule, checks: Checks, pages: Sequence[Finder]) -> list[Rule]:
    """If pages with fewer lookalikes give the rule a text like a later one's, an earlier one is missing."""
    loose, example = _anywhere(rule), next(page for page, values in checks if values)
    nodes = example.find(loose.steps) if _lookalikes(rule, example) else []
    own = next((at for at, node in enumerate(nodes) if node in example.find(rule.steps)[:1]), None)
    if own is None or rule.attribute:
        return []
    rows = {
        page: [rule.text([node]) for node in page.find(loose.steps)[: MOST_LOOKALIKES + 1]]
        for page in (example, *pages)
    }
    whole = [row for row in rows.values() if len(row) == len(nodes)]

    def fit(text: str, at: int) -> float:
        return fmean(likeness(text, row[at]) + (text.split()[:1] == row[at].split()[:1]) for row in whole)

    short = [
        row for page, row in rows.items() if len(row) < len(nodes) and own < len(row) and rule.read(page, 1)
    ]
    has_moved = [
        fit(row[own], own + len(nodes) - len(row)) > fit(row[own], own) + CLEARLY for row in short if row[own]
    ]
    backward = loose._replace(from_end=len(nodes) - own)
    is_right = all(squeeze_all(backward.read(page, 1)) == squeeze_all(values) for page, values in checks)
    is_fixed = all(len(row) <= len(nodes) for row in rows.values())  # and so no list, or run of paragraphs
    return [backward] if is_right and is_fixed and sum(has_moved) > 0.7 * len(has_moved) else []


def _anywhere(rule: Rule) -> Rule:
    """The rule without its positions."""
    return rule._replace(steps=tuple(step._replace(position=0) for step in rule.steps), kind=None)


def _lookalikes(rule: Rule, page: Finder) -> list[list[str]]:
    """The signs of each node that only a position tells from the rule's own."""
    nodes = [] if rule.json or rule.join else page.find(_anywhere(rule).steps)
    return list(map(rule.signs_at, nodes)) if 1 < len(nodes) <= MOST_LOOKALIKES else []


def _own_signs(rule: Rule, checks: Checks) -> list[list[str]]:
    """The signs of the node that the rule reads on each example."""
    read = (filter(rule.gives_value_at, page.find(rule.steps)) for page, values in checks if values)
    return [rule.signs_at(node) for nodes in read for node in islice(nodes, 1)]


def _other_signs(rule: Rule, checks: Checks, pages: Sequence[Finder]) -> list[str]:
    met = {sign for page, _ in checks for signs in _lookalikes(rule, page) for sign in signs}
    met |= _labels_that_move(rule, pages)
    theirs = met.difference(*_own_signs(rule, checks)) if met else met
    return [sign for sign in theirs if sign.startswith("label ") or _is_usual(sign, rule, pages)]


def _labels_that_move(rule: Rule, pages: Sequence[Finder]) -> set[str]:
    """Those that several of the other pages have on a lookalike, beside the node that the rule reads."""
    own = ({sign for node in page.find(rule.steps)[:1] for sign in rule.signs_at(node)} for page in pages)
    found = ({sign for signs in _lookalikes(rule, page) for sign in signs} for page in pages)
    counts = Counter(sign for ours, signs in zip(own, found, strict=True) for sign in signs - ours)
    return {sign for sign, count in counts.items() if count > 1 and sign.startswith("label ")}


def _refusing(rule: Rule, signs: set[str], checks: Checks) -> Rule:
    if not signs:
        return rule
    wary = rule._replace(other_signs=tuple(sorted(signs)))
    return wary if all(wary.read(page, 1) == rule.read(page, 1) for page, _ in checks) else rule


def _by_own_sign(rule: Rule, checks: Checks, pages: Sequence[Finder]) -> Rule | None:
    if not any(_lookalikes(rule, page) for page, _ in checks):
        return None
    for sign in next(iter(_own_signs(rule, checks)), []):
        signed = _anywhere(rule)._replace(sign=sign)
        is_right = all(squeeze_all(signed.read(page)) == squeeze_all(values) for page, values in checks)
        if is_right and not sign.startswith("picture") and _is_usual(sign, rule, pages):
            return signed
    return None


def _is_usual(sign: str, rule: Rule, pages: Sequence[Finder]) -> bool:
    """Whether it marks one of the lookalikes on enough of the other pages to be the template's."""
    found = (page.find(_anywhere(rule).steps)[:MOST_LOOKALIKES] for page in pages)
    marked = sum(sum(sign in rule.signs_at(node) for node in nodes) == 1 for nodes in found)
    return marked >= len(pages) // 3
