"""Where a page holds a remembered value. It shows little by standing in a menu, or as last year's price."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate
from typing import Any, NamedTuple

from usptotempl.page import Element, Page
from usptotempl.page.figures import Figure, dates_on, figure_of, quantities_on
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.text import text_of
from usptotempl.page.transcript import Spot, Transcript, around, seen_transcript
from usptotempl.page.tree import Text, lineage
from usptotempl.page.words import LONG_TEXT, has_word, kinship, squeeze
from usptotempl.repair.values import texts_of
from usptotempl.rules.learning.unprinted import Unprinted
from usptotempl.rules.markup import WEB_ADDRESS, absolute, base_of
from usptotempl.rules.surroundings import is_box_of_related_items

NEAR = 4  # text nodes
LONGEST_LABEL = 40
MOST_PLACES = 20


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])", re.IGNORECASE)


_FORMER = _words(
    r"was|old|before|previous(?:ly)?|prev|former(?:ly)?|original(?:ly)?|reg|regular(?:ly)?|usually|retail"
    r"|list.?price|compare|rrp|m?srp|uvp|statt|vorher|avant|antes|pvpr?|prima|adviesprijs"
)
_OTHER_SUM = _words(
    r"tax|vat|shipping|delivery|postage|sav(?:e|ings?)|off|month(?:ly)?|mo|payments?|instal+ments?"
    r"|per|each|unit|deposit|over|coupon"
)
_PRESENT = _words("now|sale|only|our|today|price|offer")
_FRAME = _words("footer|sidebar|widget|menu|navbar|copyright")


class Setting(IntEnum):
    """What a place is a part of, the most telling first. The memory keeps these numbers."""

    CONTENT = 0
    FRAME = 1  # a menu, a sidebar, a footer or a related item
    DATA = 2  # a whole attribute, embedded JSON, the head or a closed panel
    CHANCE = 3  # code, running text or a part of an attribute
    FORMER = 4  # hidden, crossed out, or marked as an earlier price
    NOWHERE = 5


class Place(NamedTuple):
    setting: Setting
    slack: int  # characters of its text nodes that are not the value's
    text: str  # the value as it is spelled there
    at: int | None = None  # the number of its text node, if a reader sees it


def place_of(page: Page, value: Any, *, prefers_data: bool = False) -> Place:
    """The most telling place of a single value, in any spelling. Or else its own spelling, in data."""
    page, text = with_divs_closed(page), str(value)
    known = page.derive(_found_places)
    if (key := (text, isinstance(value, str), prefers_data)) not in known:
        figure = figure_of(value)
        written = _written(page, text, figure)
        if prefers_data and written.setting is Setting.DATA and written.text == text:
            known[key] = written
        else:
            printed = [
                *(_printed(page, text, figure) if isinstance(value, str) else ()),
                *_meant(page, figure),
            ]
            if not figure and all(place.setting is not Setting.CONTENT for place in printed):
                printed += _retyped(page, text)
            best = min(
                printed, key=lambda place: (place.setting, place.text != text, place.slack), default=None
            )
            # What a page calls an earlier price may linger in its data.
            is_told = best and (best.setting <= written.setting or best.setting is Setting.FORMER)
            known[key] = best if best and is_told else written
    return known[key]


def setting_of(page: Page, value: Any) -> Setting:
    """That of the value's least telling part."""
    parts = texts_of(value) if isinstance(value, list | dict) else [value] * bool(list(texts_of(value)))
    return max((place_of(page, part).setting for part in parts), default=Setting.NOWHERE)


def is_on(page: Page, value: Any, usual: int = Setting.CONTENT) -> bool:
    """Whether the page holds all of a value. A former price counts only if that is `usual`."""
    return setting_of(page, value) <= max(Setting.CHANCE, min(usual, Setting.FORMER))


def holder_of(page: Page, place: Place) -> Element | None:
    """The element whose text the place is."""
    if place.at is None:
        return None
    return _holders(with_divs_closed(page).derive(seen_transcript).nodes[place.at])[0]


def label_of(page: Page, place: Place) -> str:
    """What the page calls a figure that a reader sees."""
    if place.at is None:
        return ""
    page = with_divs_closed(page)
    return _label(page, place.at, page.derive(seen_transcript).nodes[place.at].text.partition(place.text)[0])


def rivals_of(page: Page, value: Any) -> list[tuple[str, Figure]]:
    """The other amounts beside this one that may be the price, with their labels."""
    place = place_of(page, value) if figure_of(value) else None
    if not (place and place.at is not None and (figure := figure_of(place.text)) and figure.is_quantity):
        return []
    return _rivals(with_divs_closed(page), place.at, figure)


def is_in_data(page: Page, value: Any, name: str) -> bool:
    """Whether the page's embedded data gives this figure under the field's name."""
    figure, unprinted = figure_of(value), with_divs_closed(page).derive(Unprinted)
    for text in {
        spelled for each in (figure.meanings if figure else ()) for spelled in (str(each), f"{each:.2f}")
    }:
        keys = [path.keys[-1] for path in unprinted.paths(text)]
        keys += [each.element.get("itemprop", "") for each in unprinted.holders(text) if each.text == text]
        if any(kinship(name, key) == 1 for key in keys):
            return True
    return False


def path_of(link: str) -> str:
    return link.partition("//")[2].partition("/")[2] if WEB_ADDRESS.match(link) else link.lstrip("/")


def successor_of(page: Page, value: Any) -> Figure | None:
    """The price that has replaced one which the page crosses out or calls former, if that is plain."""
    page, figure = with_divs_closed(page), figure_of(value)
    place = place_of(page, value)
    if not figure or place.setting is not Setting.FORMER:
        return None
    # Both transcripts number their nodes alike.
    spots = page.derive(Transcript).spots(place.text)
    at = place.at if place.at is not None else spots[0].first
    rivals = {each.text: each for _, each in _rivals(page, at, figure_of(place.text) or figure)}
    if len(rivals) != 1:
        return None
    [rival] = rivals.values()
    words = rival.line[: rival.start] + rival.line[rival.end :]
    return rival if not has_word(words) or _PRESENT.search(rival.line[: rival.start]) else None


def _found_places(page: Page) -> dict[tuple[str, bool, bool], Place]:
    return {}


def _printed(page: Page, text: str, figure: Figure | None) -> Iterator[Place]:
    transcript = page.derive(seen_transcript)
    for spot in sorted(transcript.spots(text), key=lambda spot: spot.slack)[:MOST_PLACES]:
        before = _text_before(transcript, spot, text) if figure else ""
        if before is not None:
            yield Place(_setting(page, spot.first, spot.slack, figure, before), spot.slack, text, spot.first)


def _retyped(page: Page, text: str) -> Iterator[Place]:
    """Elements that have just these words, with other capitals, quotes or dashes."""
    transcript, (whole, starts), wanted = (
        page.derive(seen_transcript),
        page.derive(_letters_on),
        _letters(text),
    )
    start = -1
    while len(wanted) > 2 and (start := whole.find(wanted, start + 1)) >= 0:
        if (at := starts.get(start)) is not None and start + len(wanted) in starts:
            texts = (text_of([each], as_seen=True) for each in _holders(transcript.nodes[at])[:3])
            if spelled := next((each for each in texts if _letters(each) == wanted), None):
                yield Place(_setting(page, at, 0, None, ""), 0, spelled, at)


def _letters_on(page: Page) -> tuple[str, dict[int, int]]:
    """The page's letters and digits end to end, and which text node starts at each offset."""
    texts = list(map(_letters, page.derive(seen_transcript).texts))
    return "".join(texts), {start: at for at, start in enumerate(accumulate(map(len, texts), initial=0))}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", squeeze(text).casefold())


def _text_before(transcript: Transcript, spot: Spot, text: str) -> str | None:
    """None if the figure is only a part of a longer one."""
    if spot.first != spot.last:
        return ""
    sides = around(transcript.nodes[spot.first].text, text)
    return next((a for a, b in sides if not (re.search(r"\d[.,]?\Z", a) or re.match(r"[.,]?\d", b))), None)


def _meant(page: Page, figure: Figure | None) -> Iterator[Place]:
    if figure:
        for at, each in page.derive(quantities_on if figure.is_quantity else dates_on):
            slack = len(each.line) - len(each.text)
            if each.means(figure) and (each.currency or not figure.currency):
                yield Place(_setting(page, at, slack, each, each.line[: each.start]), slack, each.text, at)


def _written(page: Page, text: str, figure: Figure | None) -> Place:
    """The best place that a reader does not see."""
    unprinted = page.derive(Unprinted)
    link = unprinted.as_written(text, page.url)
    if WEB_ADDRESS.match(text) and not unprinted.has(link):  # the site may have moved
        moved = absolute(f"/{path_of(text)}", base_of(page.root, page.url))
        if unprinted.has(written := unprinted.as_written(moved, page.url)):
            text, link = moved, written
    holders = unprinted.holders(link)
    names = [" ".join(path.keys) for path in unprinted.paths(link)]
    names += [each.name for each in holders if squeeze(each.text) == squeeze(link)]
    if names:
        is_former = figure and figure.is_quantity and all(map(_FORMER.search, names))
        return Place(Setting.CHANCE if is_former else Setting.DATA, 0, text)
    if figure and not figure.is_quantity:
        dates = (figure_of(each.get("datetime") or each.get("content")) for each in page.root.iter())
        if same := next((each for each in dates if each and each.means(figure)), None):
            return Place(Setting.DATA, 0, same.text)
    if holders:
        return Place(Setting.CHANCE, 0, text)
    if (
        squeeze(text) not in page.derive(Transcript).whole
        or squeeze(text) in page.derive(seen_transcript).whole
    ):
        return Place(Setting.NOWHERE, 0, text)
    return Place(Setting.DATA if len(text) > LONGEST_LABEL else Setting.FORMER, 0, text)


def _setting(page: Page, at: int, slack: int, figure: Figure | None, before: str) -> Setting:
    node = page.derive(seen_transcript).nodes[at]
    holders = _holders(node)
    tags = {each.tag for each in holders}
    is_called_former = figure and figure.is_quantity and _FORMER.search(_label(page, at, before))
    if figure and is_called_former and _rivals(page, at, figure):
        return Setting.FORMER
    if slack > LONG_TEXT or "pre" in tags:
        return Setting.CHANCE
    if "head" in tags:
        return Setting.DATA
    outer = (
        holders if tags.isdisjoint(("main", "article")) else [e for e in holders if e.tag in ("nav", "aside")]
    )
    is_in_frame = "©" in node.text or any(map(is_frame, outer)) or any(map(is_box_of_related_items, holders))
    return Setting.FRAME if is_in_frame else Setting.CONTENT


def is_frame(element: Element) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')}"
    is_named = element.tag in ("header", "footer", "nav", "aside") or _FRAME.search(names)
    return bool(is_named) and element.tag not in ("html", "body") and element.find(".//h1") is None


def _holders(node: Text) -> list[Element]:
    """The innermost first."""
    return [each for each in reversed(lineage(node)) if not isinstance(each, Text)]


def _label(page: Page, at: int, before: str) -> str:
    """What the page calls a figure: the words before it, and its classes."""
    transcript = page.derive(seen_transcript)
    holders = _holders(transcript.nodes[at])
    if not has_word(before) and at and has_word(transcript.texts[at - 1]):
        earlier = transcript.nodes[at - 1]
        others = _holders(earlier)
        is_heading = any(re.fullmatch(r"h\d|title", each.tag) for each in others[:2])
        before = "" if is_heading or {*others[:3]}.isdisjoint(holders[:3]) else earlier.text
    words = re.split(r"\d", before)[-1].strip()
    alone = [each for each in holders[:2] if len(transcript.numbers([each])) <= 3 and len(each) <= 1]
    return " ".join([words * (len(words) <= LONGEST_LABEL), *(each.get("class", "") for each in alone)])


def _rivals(page: Page, at: int, figure: Figure) -> list[tuple[str, Figure]]:
    texts = page.derive(seen_transcript).texts

    def is_near(other: int) -> bool:
        between = texts[min(at, other) + 1 : max(at, other)]
        return len(between) <= 3 * NEAR and sum(map(has_word, between)) < NEAR

    rivals = []
    for number, each in page.derive(quantities_on):
        is_alike = bool(each.currency) == bool(figure.currency) and each.meanings.isdisjoint(figure.meanings)
        if is_alike and is_near(number):
            label, after = _label(page, number, each.line[: each.start]), each.line[each.end :].strip()
            is_rate = after.startswith(("/", "%")) or _OTHER_SUM.match(after.removeprefix("a "))
            if not (is_rate or _FORMER.search(label) or _OTHER_SUM.search(label)):
                rivals.append((label, each))
    return rivals
