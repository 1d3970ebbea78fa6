"""Slots that a page has for machines: meta tags, microdata and JSON-LD."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from usptotempl.discovery.slots import Name, Place, Slot
from usptotempl.page import Element
from usptotempl.rules.markup import about_other_items, flat, json_text, things_in, types_of

# Any other meta tag may be a token, or about the request.
_META = re.compile(
    r"(?:og|article|product|book|video|music|dc|dcterms)[:.].*|citation_.*|author|description|keywords|date",
    re.I,
)
_OF_THE_SITE = frozenset(
    {"BreadcrumbList", "WebSite", "Organization", "ItemList", "ImageObject", "Person", "SearchAction"}
)
_IDLE = re.compile(
    r"@.*|.*(?:width|height|type|locale|url|site_name|id|mainEntityOfPage|logo|wordCount|inLanguage|alt)"
    r"|potentialAction|isPartOf|review|isRelatedTo|isSimilarTo"
)
DEEPEST = 2


def embedded_slots(root: Element) -> Iterator[Slot]:
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    for meta in root.iter("meta"):
        key = meta.get("property") or meta.get("name") or ""
        key = key if _META.fullmatch(key) else meta.get("itemprop", "")
        if key and not _IDLE.fullmatch(key) and (content := " ".join(meta.get("content", "").split())):
            found["meta", key].append(content)
    things = [each for each in things_in(root) if types_of(each) and _OF_THE_SITE.isdisjoint(types_of(each))]
    # A lone thing is the page's own, whatever its name.
    others = about_other_items(things, root) if len(things) > 1 else []
    for thing in (each for each in things if each not in others):
        for keys, text in _leaves(thing, ()):
            found[types_of(thing)[0], " ".join(keys)].append(text)
    for (home, key), texts in found.items():
        yield Slot(
            Place("embedded", detail=(home, key)), "data", list(dict.fromkeys(texts)), (Name("key", key),)
        )


def _leaves(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    for item in flat(value):
        if not isinstance(item, dict):
            yield from [(keys, text)] if (text := json_text(item)) else []
        elif len(keys) < DEEPEST:
            for key, member in item.items():
                if not _IDLE.fullmatch(key) or (keys, key) == (("image",), "url"):
                    yield from _leaves(member, (*keys, key))
