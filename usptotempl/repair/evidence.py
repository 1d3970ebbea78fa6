"""Setting what rules find on a page against what that page gave before. Values may have changed since."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from usptotempl.page import Page
from usptotempl.page.figures import figure_of
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.transcript import seen_transcript
from usptotempl.page.words import squeeze
from usptotempl.repair.address import Address
from usptotempl.repair.field_stats import FieldStats, shape_of
from usptotempl.repair.memory import Past
from usptotempl.repair.places import Setting, is_on, path_of, place_of, setting_of
from usptotempl.repair.values import is_records, squeezed
from usptotempl.routing.reading import TaughtValues
from usptotempl.rules import Rules
from usptotempl.rules.markup import WEB_ADDRESS, absolute, base_of
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder
from usptotempl.rules.value_types import ISO_DATE, is_filled
from usptotempl.templates import Match


class Outcome(Enum):
    SAME = auto()
    STILL_BLANK = auto()
    CHANGED = auto()  # the old value has left the page, and one like it is found
    GONE = auto()  # the old value has left the page, and none is found
    MISSED = auto()  # the old value is on the page, and none is found
    OTHER = auto()  # the old value is on the page, and another is found
    EDITED = auto()  # the old value is found with more words, which no markup parts from it
    GARBLED = auto()  # a part of the old value is found, or it and more, or a value of a new shape
    EXTRA = auto()  # there was none, and one is found


@dataclass(eq=False)
class Visit:
    """One page of a crawl, and the evidence on it. `match` and `values` are final once `is_held` is false."""

    page: Page
    address: Address
    match: Match
    past: Past | None = None  # what it gave in an earlier crawl
    is_held: bool = False
    taught: TaughtValues = field(default_factory=TaughtValues)  # as the rules read it
    rules: str | None = None  # the name of the rules that take it
    kind: str | None = None
    values: dict[str, Any] | None = None
    is_sure: bool = False  # it has a layout that those rules know
    looks_like: str | None = None  # a kind that does not take it
    has_new_layout: bool = False  # no rules take it, and its layout is new
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # of each remembered field
    doubts: set[str] = field(default_factory=set)  # fields that may be lost or wrong
    disputed: set[str] = field(default_factory=set)  # fields that are null since their witnesses disagree


def outcome(page: Page, old: Any, new: Any, stats: FieldStats) -> Outcome:
    if not is_filled(old):
        return Outcome.EXTRA if is_filled(new) else Outcome.STILL_BLANK
    if is_same(page, old, new):
        return Outcome.SAME
    if not is_filled(new):
        return Outcome.MISSED if is_on(page, old, stats.setting) else Outcome.GONE
    if is_records(old):
        return _outcome_of_records(page, old, new)
    if is_same(page, _respelled(page, old, stats.setting), new):
        return Outcome.SAME
    if stats.is_odd(shape_of(new)) and shape_of(old) != "text":
        return Outcome.GARBLED
    if not is_on(page, old, stats.setting):
        return Outcome.GARBLED if stats.is_odd(shape_of(new)) else Outcome.CHANGED
    ours, theirs = "".join(squeezed(old)), "".join(squeezed(new))
    if ours in theirs and len(ours) > 3 and isinstance(old, str):  # a list may grow
        slacks = (spot.slack for spot in with_divs_closed(page).derive(seen_transcript).spots(old))
        return Outcome.EDITED if len(theirs) - len(ours) in slacks else Outcome.GARBLED
    if stats.is_odd(shape_of(new)):
        return Outcome.GARBLED
    if setting_of(page, old) > stats.setting:  # it only lingers, as in the head or among related items
        return Outcome.CHANGED
    return Outcome.GARBLED if theirs in ours and len(theirs) > 3 else Outcome.OTHER


def is_same(page: Page, old: Any, new: Any) -> bool:
    """Whether two values mean the same: white space, a link's site and a figure's spelling do not count."""
    if old == new:
        return True
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(is_same(page, *pair) for pair in zip(old, new, strict=True))
    if isinstance(old, dict) and isinstance(new, dict):
        return all(is_same(page, value, new.get(key)) for key, value in old.items())
    if squeezed(old) == squeezed(new):
        return isinstance(old, bool) == isinstance(new, bool) and is_filled(old) == is_filled(new)
    if isinstance(old, str) and isinstance(new, str) and WEB_ADDRESS.match(new):
        return path_of(absolute(old, base_of(page.root, page.url))) == path_of(new)
    ours = figure_of(old)
    return bool(ours and (theirs := figure_of(new)) and ours.means(theirs))


def is_now_anothers(page: Page, name: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Whether the field's old value has replaced another's, as the full price does when a sale ends."""
    others = (other for other in old if other != name and is_same(page, old[name], new.get(other)))
    return any(is_filled(old[other]) and not is_on(page, old[other]) for other in others)


def passes(outcomes: Counter[Outcome], *, least: int, has_wording: bool = True) -> bool:
    """Whether rules with these outcomes read the field. `least` pages must give their old value."""
    same, other = outcomes[Outcome.SAME], outcomes[Outcome.OTHER]
    checked = same + other + outcomes[Outcome.GARBLED] + outcomes[Outcome.MISSED]
    return (
        same >= least
        and other <= (0.34 if has_wording else 0.15) * checked  # a changed value may linger, as in the title
        and outcomes[Outcome.GARBLED] <= 0.1 * checked
        and outcomes[Outcome.MISSED] <= 0.2 * checked
        and outcomes[Outcome.EXTRA] <= 0.2 * (outcomes[Outcome.EXTRA] + outcomes[Outcome.STILL_BLANK])
    )


def still_on(page: Page, value: Any, usual: int = Setting.CONTENT) -> Any:
    """What is left of an old value, as the page now spells it: all of it, some of its records, or None."""
    if value is True:  # a flag has no text to look for
        return value
    if is_records(value):
        text = with_divs_closed(page).derive(seen_transcript).whole

        def position(record: Any) -> int:  # a listing may be sorted anew
            return text.find(max((each for each in squeezed(record) if each in text), key=len, default=""))

        left = [_respelled(page, record, usual) for record in value if is_on(page, record, usual)]
        return sorted(left, key=position) or None
    return _respelled(page, value, usual) if is_on(page, value, usual) else None


def is_anchored(rules: Rules, name: str, page: Page) -> bool:
    """Whether the field's leading rule goes by a label or a name that leads to just one value here."""
    own = rules.fields[name]
    if not own.rules or not goes_by_wording(own.rules[0]):
        return False
    found = own.rules[0].read(Finder(with_divs_closed(page).root, page.url))
    return bool(found) and (own.is_list or len(set(map(squeeze, found))) == 1)


def has_strayed(rules: Rules, name: str, page: Page, old: Any) -> bool:
    """Whether a text that has replaced the old one may be the next thing on the page, and no new value."""
    own = rules.fields[name]
    if not (own.rules and isinstance(old, str)) or figure_of(old):
        return False
    finder = Finder(with_divs_closed(page).root, page.url)
    if goes_by_wording(own.rules[0]):
        return not own.rules[0].read(finder, 1)
    shorter, longer = sorted((len(old), len(str(own.read(finder)))))
    return longer > 4 * shorter


def goes_by_wording(rule: Rule) -> bool:
    """As opposed to a position or a bare path, which finds something on any page."""
    if rule.json or rule.cut.words or any(step.match.label or step.column for step in rule.steps):
        return True
    last = rule.steps[-1].match if rule.steps else None
    is_named = last and (last.tag in ("h1", "title", "time") or any(value for _, value in last.attributes))
    return bool(is_named) and not any(step.position for step in rule.steps)


def _respelled(page: Page, value: Any, usual: int) -> Any:
    if isinstance(value, dict):
        return {key: _respelled(page, each, usual) for key, each in value.items()}
    if isinstance(value, list):
        return [_respelled(page, each, usual) for each in value]
    if not (isinstance(value, str) and value) or ISO_DATE.fullmatch(
        value
    ):  # `learn` finds a typed one itself
        return value
    return place_of(page, value, prefers_data=usual == Setting.DATA).text


def _outcome_of_records(page: Page, old: list[Any], new: list[Any]) -> Outcome:
    """Records come and go, so only those that are still on the page must be found."""
    found = set(map(squeezed, new))
    others = [record for record in old if squeezed(record) not in found]
    left = [record for record in others if is_on(page, record)]
    missed = sum(not any(is_same(page, record, each) for each in new) for record in left)
    if not (checked := len(old) - len(others) + len(left)):
        return Outcome.CHANGED
    return Outcome.SAME if missed <= 0.2 * checked else Outcome.GARBLED
