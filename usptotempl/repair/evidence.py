"""Setting what rules find on a page against what that page gave before. Values may have changed since."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from usptotempl.page import Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.transcript import Transcript, seen_transcript
from usptotempl.page.words import squeeze
from usptotempl.repair.field_stats import FieldStats, shape_of
from usptotempl.repair.memory import Address, Memory, Past
from usptotempl.rules import Rules
from usptotempl.rules.learning.unprinted import Unprinted
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Finder
from usptotempl.templates import Match


class Outcome(Enum):
    SAME = auto()
    STILL_BLANK = auto()
    CHANGED = auto()  # the old value has left the page, and one like it is found
    GONE = auto()  # the old value has left the page, and none is found
    MISSED = auto()  # the old value is on the page, and none is found
    OTHER = auto()  # the old value is on the page, and another is found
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
    rules: str | None = None  # the name of the rules that take it
    kind: str | None = None
    values: dict[str, Any] | None = None
    is_sure: bool = False  # those rules are its template's own
    has_new_layout: bool = False  # no rules take it, and its layout is new
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # of each remembered field
    doubts: set[str] = field(default_factory=set)  # fields that may be lost or wrong


def outcome(page: Page, old: Any, new: Any, stats: FieldStats) -> Outcome:
    if not old:
        return Outcome.EXTRA if new else Outcome.STILL_BLANK
    if old == new or squeezed(old) == squeezed(new):
        return Outcome.SAME
    if new and isinstance(old, list) and isinstance(old[0], dict):
        return _outcome_of_records(page, old, new)
    is_there = is_on(page, old)
    if not new:
        return Outcome.MISSED if is_there else Outcome.GONE
    if stats.is_odd(shape_of(new)):
        return Outcome.GARBLED
    if not is_there:
        return Outcome.CHANGED
    ours, theirs = "".join(squeezed(old)), "".join(squeezed(new))
    is_cut = theirs in ours and len(theirs) > 3
    is_padded = ours in theirs and len(ours) > 3 and not isinstance(old, list)  # a list may grow
    return Outcome.GARBLED if is_cut or is_padded else Outcome.OTHER


def is_now_anothers(page: Page, name: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Whether the field's old value has replaced another's, as the full price does when a sale ends."""
    others = (other for other in old if other != name and squeezed(new.get(other)) == squeezed(old[name]))
    return any(old[other] and not is_on(page, old[other]) for other in others)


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


def is_on(page: Page, value: Any) -> bool:
    """Whether the page holds all of a value. One that is now crossed out or hidden does not count."""
    page = with_divs_closed(page)
    return all(_holds(page, text) for text in texts_of(value))


def is_same_page(page: Page, past: Past, memory: Memory, *, has_moved: bool = False) -> bool:
    """Whether the page still shows what it did, and is not an error page or a wall at that address.

    One that `has_moved` to another address has more to prove.
    """
    marks = memory.marks(past.entry)
    found = sum(is_on(page, mark) for mark in marks)
    return found > 0.55 * len(marks) if has_moved else 3 * found >= len(marks)


def still_on(page: Page, value: Any) -> Any:
    """What can be taught of an old value: all of it, or those of its records that are left, or None."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        text = with_divs_closed(page).derive(seen_transcript).whole

        def place(record: Any) -> int:  # a listing may be sorted anew
            return text.find(max((each for each in squeezed(record) if each in text), key=len, default=""))

        return sorted((record for record in value if is_on(page, record)), key=place) or None
    return value if is_on(page, value) else None


def is_anchored(rules: Rules, name: str, page: Page) -> bool:
    """Whether the field's leading rule goes by a label or a name that leads to just one value here."""
    own = rules.fields[name]
    if not own.rules or not goes_by_wording(own.rules[0]):
        return False
    found = own.rules[0].read(Finder(with_divs_closed(page).root, page.url))
    return bool(found) and (own.is_list or len(set(map(squeeze, found))) == 1)


def goes_by_wording(rule: Rule) -> bool:
    """As opposed to a position or a bare path, which finds something on any page."""
    if rule.json or rule.cut.words or any(step.match.label or step.column for step in rule.steps):
        return True
    last = rule.steps[-1].match if rule.steps else None
    is_named = last and (last.tag in ("h1", "title", "time") or any(value for _, value in last.attributes))
    return bool(is_named) and not any(step.position for step in rule.steps)


def texts_of(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from filter(None, [value])
    else:
        for each in value.values() if isinstance(value, dict) else value or ():
            yield from texts_of(each)


def squeezed(value: Any) -> tuple[str, ...]:
    return tuple(map(squeeze, texts_of(value)))


def _holds(page: Page, text: str) -> bool:
    wanted, seen = squeeze(text), page.derive(seen_transcript)
    if wanted in seen.whole or (len(wanted) > 80 and seen.spots(text)):
        return True
    unprinted = page.derive(Unprinted)
    if unprinted.has(unprinted.as_written(text, page.url)):
        return True
    return len(wanted) > 40 and wanted in page.derive(Transcript).whole  # in a closed panel


def _outcome_of_records(page: Page, old: list[Any], new: list[Any]) -> Outcome:
    """Records come and go, so only those that are still on the page must be found."""
    left, found = still_on(page, old) or [], set(map(squeezed, new))
    if not left:
        return Outcome.CHANGED
    kept = sum(squeezed(record) in found for record in left)
    return Outcome.SAME if kept >= 0.8 * len(left) else Outcome.GARBLED
