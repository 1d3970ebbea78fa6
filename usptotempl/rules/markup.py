"""Values that a page holds but does not print: attributes, words of a class, and embedded JSON."""

from __future__ import annotations

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any
from urllib.parse import urljoin

from usptotempl.page import Element
from usptotempl.page.text import text_of
from usptotempl.page.words import label_words
from usptotempl.rules.json_format import Position, Saved

LEAST_SHARED = 0.6  # of 2, for a name whose words are just those of the heading
WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)
_WRAPPING = re.compile(r"^[\s/*]*(?:<!--|<!\[CDATA\[)[\s/*]*|[\s/*;]*(?:-->|\]\]>)?[\s/*]*\Z")
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_PLACEHOLDER = re.compile(r"^data:|(?:blank|spacer|pixel|lazy|loading|placeholder)\.(?:gif|png|svg)$")
_SHORT_FORMS = ("name", "url")  # JSON-LD may give a thing as an object, or as just one of these


class Attribute(Saved, frozen=True):
    """An attribute's value. With any of the other members, the only word of it that they leave."""

    name: str
    besides: tuple[str, ...] = ()
    prefix: str = ""
    after: str = ""  # the word before it

    def read(self, element: Element) -> str:
        attributes = {str(name): str(value) for name, value in element.items()}
        text = attributes.get(self.name, "")
        if self.name in _SOURCES:  # only the first images of a page are loaded at once
            sources = (attributes.get(name, "") for name in _SOURCES)
            real = (source for source in (text, *sources) if source and not _PLACEHOLDER.search(source))
            text = next(real, text)
        words = text.split()
        if self.after:
            words = words[words.index(self.after) + 1 :][:1] if self.after in words else []
        if self.besides or self.prefix:
            words = [word for word in words if word.startswith(self.prefix) and word not in self.besides]
            return words[0] if len(words) == 1 else ""
        return " ".join(words)


class JsonPath(Saved, frozen=True):
    """The keys that lead to a value in embedded JSON. Arrays are passed through, and `@id` is followed."""

    keys: tuple[str, ...]
    type: str = ""  # the `@type` of the object that it starts from
    position: Position = 0  # among the values found: 1 is the first, -1 the last, 0 all of them

    def read(self, things: Sequence[dict[str, Any]], besides: Sequence[dict[str, Any]] = ()) -> list[str]:
        """It starts from none of the things that are `besides`."""
        by_id = {str(thing["@id"]): thing for thing in things if "@id" in thing and len(thing) > 1}
        found: list[Any] = [thing for thing in things if not self.type or self.type in types_of(thing)]
        found = [thing for thing in found if thing not in besides]
        for depth, key in enumerate(self.keys, 1):
            may_be_short = depth == len(self.keys) and key in _SHORT_FORMS
            found = [item for each in found for item in flat(_member(each, key, by_id, may_be_short))]
        texts = list(filter(None, map(json_text, found)))
        return texts[self.position - 1 : self.position] if self.position > 0 else texts[self.position :]


def _member(thing: Any, key: str, by_id: dict[str, Any], may_be_short: bool) -> Any:
    if not isinstance(thing, dict):
        is_of_its_kind = (key == "url") == bool(WEB_ADDRESS.match(str(thing)))
        return thing if may_be_short and is_of_its_kind else None
    return thing[key] if key in thing else by_id.get(str(thing.get("@id")), {}).get(key)


def things_in(root: Element) -> list[dict[str, Any]]:
    """The outermost objects of the page's JSON-LD and JSON scripts. Numbers stay as they are written."""
    things = []
    for script in root.iter("script"):
        if "json" in script.get("type", "").lower():
            with suppress(ValueError, RecursionError):  # a broken block holds no value
                text = (script.text or "").strip()
                text = text if text.endswith(("}", "]")) else _WRAPPING.sub("", text)
                for thing in flat(json.loads(text, strict=False, parse_float=str, parse_int=str)):
                    things += [thing, *flat(thing.pop("@graph", None))] if isinstance(thing, dict) else []
    return [thing for thing in things if isinstance(thing, dict)]


def about_other_items(things: Sequence[dict[str, Any]], root: Element) -> list[dict[str, Any]]:
    """The things whose names are not the page's heading or title, or are less like it than another's is."""
    titles = [
        {*label_words(text_of([each]))} for tag in ("h1", "title") for each in islice(root.iter(tag), 3)
    ]
    named: dict[str, list[tuple[float, dict[str, Any]]]] = defaultdict(list)
    for thing in things if titles else ():
        if words := {*label_words(json_text(thing.get("name") or thing.get("headline")))}:
            shared = max(
                len(words & title) / len(words) + len(words & title) / len(words | title) for title in titles
            )
            named[" ".join(types_of(thing))].append((shared, thing))
    best = {sort: max(shared for shared, _ in each) for sort, each in named.items()}
    return [
        thing
        for sort, each in named.items()
        for shared, thing in each
        if shared < max(best[sort], LEAST_SHARED)
    ]


def flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from flat(item)
    elif value is not None:
        yield value


def types_of(thing: dict[str, Any]) -> list[str]:
    return [name for name in flat(thing.get("@type")) if isinstance(name, str)]


def json_text(value: Any) -> str:
    if isinstance(value, bool):
        return json.dumps(value)
    return " ".join(html.unescape(value).split()) if isinstance(value, str) else ""


def base_of(root: Element, url: str | None) -> str:
    """The web address that the page's links start from, or "" if it is not known."""
    base = next((each.get("href", "") for each in root.iter("base") if each.get("href")), "")
    base = absolute(base.strip(), url or "")
    return base if WEB_ADDRESS.match(base) else ""


def absolute(link: str, base: str) -> str:
    with suppress(ValueError):  # what is no URL stays as it is written
        return link if WEB_ADDRESS.match(link) else urljoin(base, link)
    return link
