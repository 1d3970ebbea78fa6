"""Finding an example's value in attributes and embedded JSON, and proposing the rules that read it there."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from usptotempl.page import Element, Page
from usptotempl.page.sight import is_in_sight
from usptotempl.page.words import kinship, squeeze, squeeze_all
from usptotempl.rules.division import COLUMN
from usptotempl.rules.learning import marks
from usptotempl.rules.learning.proposals import KINSHIP_BONUS, Proposal, Proposer, prominence
from usptotempl.rules.markup import (
    WEB_ADDRESS,
    Attribute,
    JsonPath,
    absolute,
    base_of,
    flat,
    json_text,
    things_in,
    types_of,
)
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import Route

MOST_PLACES = 8
DEEPEST_KEY = 12
LONGEST_ATTRIBUTE = 2000  # characters of one that a value may be a part of
MEANT_AS_DATA = frozenset({"href", "src", "content", "datetime", "alt", "value"})
LINKS = re.compile(r".*(?:href|src|url|link).*|action|content|poster|data-original")
COMMON_KEYS = frozenset({"name", "url", "description", "image", "@id"})  # any type of thing may have these

# How far a reading is trusted, beside 1 for the whole of an attribute that is meant as data.
OTHER_ATTRIBUTE, PART_OF_ATTRIBUTE = 0.9, 0.8
ONLY_OTHER_WORD, WORD_WITH_PREFIX, NEXT_WORD = 0.95, 1.0, 0.8
JSON_LD, OTHER_JSON, ANY_TYPE, NTH_VALUE, PER_KEY = 1.0, 0.8, 0.9, 0.8, 0.97


class Holder(NamedTuple):
    element: Element
    name: str  # of the attribute
    text: str


class Unprinted:
    """A page's attributes and embedded JSON, by value."""

    def __init__(self, page: Page) -> None:
        self.root = page.root
        self._holders: dict[str, list[Holder]] = defaultdict(list)
        for element in page.root.iter():
            for name, text in element.items():
                if name != COLUMN:
                    self._holders[squeeze(str(text))].append(Holder(element, str(name), str(text)))
        self.things = things_in(page.root)
        self._paths: dict[str, list[JsonPath]] = defaultdict(list)
        self._json_texts: list[str] = []
        by_id = {str(thing["@id"]): thing for thing in self.things if "@id" in thing}
        for thing in self.things:
            for keys, text in _leaves(thing, (), by_id):
                self._json_texts.append(text)
                self._paths[squeeze(text)].append(JsonPath(keys, next(iter(types_of(thing)), "")))

    @property
    def texts(self) -> list[str]:
        """The values of its attributes, and those in its JSON."""
        return [*(some[0].text.strip() for some in self._holders.values()), *self._json_texts]

    def holders(self, value: str) -> list[Holder]:
        """The attributes that are the value, or else those that have it as a word or a part."""
        wanted = squeeze(value)
        if whole := self._holders.get(wanted):
            return whole
        apart = re.compile(rf"(?<![^\W_]){re.escape(' '.join(value.split()))}(?![^\W_])")
        holders = (each for text, some in self._holders.items() if wanted in text for each in some)
        found = [each for each in holders if len(each.text) < LONGEST_ATTRIBUTE and apart.search(each.text)]
        return sorted(found, key=lambda each: value not in each.text.split())

    def paths(self, value: str) -> list[JsonPath]:
        return list(dict.fromkeys(self._paths.get(squeeze(value), ())))

    def has(self, value: str) -> bool:
        return bool(self.paths(value) or self.holders(value))

    def as_written(self, link: str, url: str | None) -> str:
        """An absolute link as the page writes it. Where the page's URL is unknown, its end must match."""
        if not WEB_ADDRESS.match(link):
            return link
        whole = self._holders.get(squeeze(link), [])
        base = base_of(self.root, url)
        links = [each for some in self._holders.values() for each in some if LINKS.fullmatch(each.name)]
        written = [each.text.strip() for each in links if each.name != "content" or "/" in each.text]
        if any(each.name != "content" for each in whole):
            return link
        if base:
            return next((text for text in written if text and absolute(text, base) == link), link)
        ends = [text for text in written if (end := text.lstrip("./")) and link.endswith(_from_a_slash(end))]
        return link if whole else max(ends, key=lambda text: len(text.lstrip("./")), default=link)

    def completed(self, items: list[str]) -> list[str]:
        """All the items of the JSON array that begins with these."""
        arrays = (path.read(self.things) for path in self.paths(items[0]))
        wanted = squeeze_all(items)
        return min((a for a in arrays if squeeze_all(a[: len(items)]) == wanted), key=len, default=items)


def _from_a_slash(end: str) -> str:
    return end if end.startswith(("?", "#")) else f"/{end}"


def _leaves(
    value: Any, keys: tuple[str, ...], by_id: dict[str, Any]
) -> Iterator[tuple[tuple[str, ...], str]]:
    for item in flat(value):
        if not isinstance(item, dict):
            yield keys, json_text(item)
        elif len(keys) < DEEPEST_KEY:
            is_reference = len(keys) == 1  # further ones are not followed: they may run in circles
            members = by_id.get(str(item.get("@id")), {}) | item if is_reference else item
            for key, member in members.items():
                yield from _leaves(member, (*keys, key), by_id)


def proposals(
    name: str, values: Sequence[str], unprinted: Unprinted, proposer: Proposer, *, is_list: bool
) -> Iterator[Proposal]:
    """Rules for one value, or for a list that begins with `values[0]`."""
    for holder in unprinted.holders(values[0])[:MOST_PLACES]:
        ways = proposer.ways_to_element(holder.element, values)
        prior = prominence(holder.element) * (1 if holder.name in MEANT_AS_DATA else OTHER_ATTRIBUTE)
        as_seen = is_in_sight(holder.element)
        for way, (reading, trust) in product(ways, list(_readings(holder, values[0], proposer.judge))):
            is_named = way.basis == "position" and not any(step.position for step in way.route)
            basis = "path" if is_list and is_named else way.basis
            kin = max(kinship(name, way.clue), kinship(name, holder.name))
            weight = prior * trust * way.trust * (1 + KINSHIP_BONUS * kin)
            route = _any_choice(way.route) if as_seen else way.route
            rule = reading._replace(steps=route, as_seen=as_seen, weight=weight)
            yield Proposal(rule, basis, holder.element, way.clue)
    for path in unprinted.paths(values[0])[:MOST_PLACES]:
        clue = " ".join(path.keys)
        prior = (JSON_LD if path.type else OTHER_JSON) * PER_KEY ** len(path.keys)
        prior *= 1 + KINSHIP_BONUS * kinship(name, clue)
        for variant, trust in _variants(path, values[0], unprinted.things, is_list):
            yield Proposal(Rule((), json=variant, weight=prior * trust), "name", unprinted.root, clue)


def _any_choice(route: Route) -> Route:
    """Of the options of a choice only the chosen one is seen, wherever it stands."""
    return tuple(step._replace(position=0) if step.match.tag == "option" else step for step in route)


def _readings(holder: Holder, value: str, judge: marks.Judge) -> Iterator[tuple[Rule, float]]:
    whole, words = Attribute(holder.name), holder.text.split()
    if holder.name == "class" and value in words and len(words) > 1:
        others = tuple(word for word in words if word != value)
        yield Rule((), attribute=whole._replace(besides=others)), ONLY_OTHER_WORD
        if prefix := re.match(r".+?[-_]+(?=[^-_])", value):
            for start in dict.fromkeys([value[: max(map(value.rfind, "-_")) + 1], prefix[0]]):
                twins = tuple(word for word in others if word.startswith(start))
                yield Rule((), attribute=whole._replace(prefix=start, besides=twins)), WORD_WITH_PREFIX
        if at := words.index(value):
            yield Rule((), attribute=whole._replace(after=words[at - 1], besides=others)), NEXT_WORD
        return
    for cut, trust in marks.cuts(" ".join(words), value, judge):
        yield Rule((), attribute=whole, cut=cut), trust * (PART_OF_ATTRIBUTE if cut.marks else 1)


def _variants(
    path: JsonPath, value: str, things: Sequence[dict[str, Any]], is_list: bool
) -> Iterator[tuple[JsonPath, float]]:
    found = squeeze_all(path.read(things))
    if is_list or found[:1] == (squeeze(value),):
        yield path, 1.0
        if path.type and path.keys[0] not in COMMON_KEYS:  # an Article here may be a BlogPosting there
            yield path._replace(type=""), ANY_TYPE
        return
    for at in islice((at for at, text in enumerate(found) if text == squeeze(value)), 1):
        yield path._replace(position=at + 1), NTH_VALUE
        if at == len(found) - 1:
            yield path._replace(position=-1), NTH_VALUE
