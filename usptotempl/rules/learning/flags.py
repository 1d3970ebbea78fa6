"""Learning a flag: whether a thing, such as a badge, is on the page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from usptotempl.page import Element
from usptotempl.page.sight import is_in_sight, is_struck
from usptotempl.page.text import text_of
from usptotempl.page.tree import Text
from usptotempl.page.words import label_words
from usptotempl.rules.cuts import Cut, Mark
from usptotempl.rules.learning.families import classes
from usptotempl.rules.learning.label_markup import is_marked
from usptotempl.rules.learning.routes import bare, names, plain
from usptotempl.rules.markup import Attribute
from usptotempl.rules.rule import Field, Rule
from usptotempl.rules.steps import Finder, Match, Step
from usptotempl.rules.surroundings import is_in_frame, is_in_menu
from usptotempl.rules.value_types import ValueType, answer_of

FLAG = ValueType("flag")
LONGEST_BADGE = 40  # characters
MOST_SIGNS = 8
_FILLERS = frozenset(label_words("is has have had was are can on in of at with"))


class Sign(NamedTuple):
    rule: Rule
    is_named: bool  # by the words of the field's name
    is_badge: bool  # a few words, or a crossed-out price, in an element that is known by its markup
    is_answer: bool = False  # its place is there either way, and its words say which


def learned_flag(name: str, pages: Sequence[Finder], given: Mapping[int, bool]) -> Field:
    """`given` says, by number, which of the `pages` have the thing. With no rules if nothing shows it."""
    having = [at for at, is_there in given.items() if is_there]
    signs = dict.fromkeys(_signs(name, pages[having[0]].root)) if having else {}
    if len(having) == len(given):
        signs = {sign: None for sign in signs if sign.is_named}

    fields = {sign: Field((sign.rule,), type=_type_of(sign, pages, given)) for sign in signs}

    def reading(sign: Sign, some: Sequence[Finder]) -> tuple[bool, ...]:
        return tuple(bool(fields[sign].value(page)) for page in some)

    shown = [pages[at] for at in given]
    fitting = {sign: reading(sign, pages) for sign in signs if reading(sign, shown) == tuple(given.values())}
    # What only the example has is its own text or number, and what every page has tells nothing.
    telling = [
        sign for sign, found in fitting.items() if not all(found) and (sign.is_named or sum(found) > 1)
    ]
    is_alone = len(pages) == len(given)
    likely = telling or [
        sign for sign in fitting if is_alone or sign.is_named or not sign.rule.steps[0].match.label
    ]
    best = max(((sign.is_named, sign.is_badge) for sign in likely), default=None)
    chosen = [sign for sign in likely if (sign.is_named, sign.is_badge) == best]
    if chosen and chosen[0].is_named:
        return fields[chosen[0]]
    # Without a name, any of them may be the thing. One of each sort is kept, and they must agree.
    sorts = {sign if is_alone else fitting[sign]: sign.rule for sign in reversed(chosen)}
    return Field(tuple(sorts.values())[-MOST_SIGNS:], type=FLAG)


def _type_of(sign: Sign, pages: Sequence[Finder], given: Mapping[int, bool]) -> ValueType:
    """With the examples' answers, unless one that is false shows that it is enough to be there."""
    if not (sign.is_answer and sign.is_named):
        return FLAG
    found = {at: sign.rule.read(pages[at], 1) for at in given}
    if not all(found.values()):
        return FLAG
    yes, no = ({answer_of(found[at][0]) for at in given if given[at] is side} for side in (True, False))
    return FLAG._replace(yes=tuple(sorted(yes)), no=tuple(sorted(no)))


def _signs(name: str, root: Element) -> Iterator[Sign]:
    """The most exact first, for each element of the page's own content."""
    for element in root.iterdescendants():
        if not is_in_sight(element) or is_in_frame(element) or is_in_menu(element):
            continue
        text = text_of([element], as_seen=True) if len(element) < 3 else ""
        text = text if len(text) <= LONGEST_BADGE else ""
        own = (element.text or "").strip()
        label, colon, rest = own.partition(":")
        if own and len(label) <= LONGEST_BADGE and (colon or is_marked(Text(element, False))):
            rule = _after_label(element, label, is_inline=bool(rest.strip()))
            yield Sign(rule, _is_named(name, label) or _is_named(name, rest), False, True)
            continue
        is_badge = bool(text and plain(element).attributes) or is_struck(element)
        for match in [*names(element), *[bare(element)] * is_struck(element)]:
            if match.attributes[:1] != (("class", " ".join(classes(element))),) or len(classes(element)) < 2:
                words = " ".join(value for _, value in match.attributes)
                rule = _finding(match, has_text=bool(text))
                if _is_named(name, words, whole=True):
                    yield Sign(rule, True, is_badge)
                else:  # as in `<p class="stock">In stock</p>`
                    is_answer = _is_named(name, words) and _is_named(name, text)
                    yield Sign(rule, is_answer, is_badge, is_answer)
        if (
            own
            and text
            and element.tag != "h1"
            and not re.search(r"\d", wording := re.sub(r"\(.*\)", "", own))
        ):
            match = Match(element.tag, label=wording.strip(), any_remark=True)
            is_named = _is_named(name, wording) or _is_named(name, element.get("class", ""))
            yield Sign(_finding(match, has_text=True), is_named, is_badge)


def _finding(match: Match, *, has_text: bool) -> Rule:
    """An element with no text is read by the attribute that names it."""
    attribute = None if has_text or not match.attributes else Attribute(match.attributes[0][0])
    return Rule((Step("descendant", match),), attribute=attribute, own_item=True)


def _after_label(element: Element, label: str, *, is_inline: bool) -> Rule:
    """What follows a label may say "No"."""
    to_label = Step("descendant", Match(element.tag, label=label, inline=True))
    if is_inline:
        return Rule((to_label,), cut=Cut(Mark(":", 1)), own_item=True)
    return Rule((to_label, Step("next", until=(bare(element), Match("br")))), join=True, own_item=True)


def _is_named(name: str, text: str, *, whole: bool = False) -> bool:
    """Whether the text has the name's words. A class must have its small words too, or else only those."""
    ours, theirs = (label_words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", each)) for each in (name, text))
    telling = [word for word in ours if word not in _FILLERS] or list(ours)
    if whole and "in" in ours:  # the class "stock" also holds "Out of stock"
        return "".join(ours) in "".join(theirs)
    is_denied = not {"no", "not", "out"}.isdisjoint({*theirs} - {*ours})
    return not is_denied and ({*telling} <= {*theirs} or "".join(ours) == "".join(theirs))
