"""The elements that play the same part in a page as a given one, and the routes that reach them all."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from usptotempl.page import Element
from usptotempl.page.text import has_text
from usptotempl.page.tree import Text, following, lineage
from usptotempl.rules.learning import routes
from usptotempl.rules.steps import Finder, Match, Route, Step

MOST_CLASSES = 4  # tried on their own, for a record's element
USUAL_SHARE = 0.8  # of the other pages, which must have a class for it to be the template's

_STATE = re.compile(r"[^\W\d]{2}\d+\b")
_SERIAL = re.compile(r"\d{3}|\d.*\d.*\d")


def classes(element: Element) -> list[str]:
    """Its class names, without those that number it."""
    return [name for name in element.get("class", "").split() if not _SERIAL.search(name)]


def shared_classes(elements: Sequence[Element]) -> list[str]:
    return [name for name in classes(elements[0]) if all(name in classes(other) for other in elements)]


def with_classes(tag: str, names: Sequence[str]) -> Match:
    return Match(tag, (("class", " ".join(names)),) if names else ())


def ancestry(element: Element) -> list[Element]:
    return [node for node in lineage(element) if not isinstance(node, Text)]


def family(element: Element, *, by_tags_alone: bool) -> list[Element]:
    """Those with its tag whose ancestors are like its own, in page order."""
    line = ancestry(element)
    found = line[:1]
    for model in line[1:]:
        found = [child for each in found for child in each if child.tag == model.tag]
        if model is not element and not by_tags_alone:
            found = [each for each in found if are_akin(each, model)]
    return found


def are_akin(one: Element, other: Element) -> bool:
    names = {each.get("id", "") for each in (one, other)}
    if len(names) > 1 and not any(map(str.isdigit, "".join(names))):
        return False
    ours, theirs = classes(one), classes(other)
    return ours[:1] == theirs[:1] or 2 * len(set(ours) & set(theirs)) >= len({*ours, *theirs})


def routes_to(members: Sequence[Element], page: Finder, others: Sequence[Finder]) -> Iterator[Route]:
    """Routes that may reach all the members, the likeliest to hold on other pages first."""
    levels = [list(dict.fromkeys(level)) for level in zip(*map(ancestry, members), strict=True)]
    line, shared = ancestry(members[0]), [shared_classes(level) for level in levels]
    usual = [
        [name for name in names if _is_usual(with_classes(element.tag, [name]), others)]
        for element, names in zip(line, shared, strict=True)
    ]
    lasts = [with_classes(line[-1].tag, [name]) for name in shared[-1][:MOST_CLASSES]]
    lasts += [with_classes(line[-1].tag, shared[-1]), Match(line[-1].tag)]
    # A class such as "level3" is more often a state, which these may share by chance, than what they are.
    lasts = sorted(dict.fromkeys(lasts), key=lambda last: any(_STATE.search(v) for _, v in last.attributes))
    starts = [
        (depth, match)
        for depth, match in routes.anchors(line[:-1])
        if all(map(match.fits, levels[depth])) and _is_usual(match, others)
    ]
    starts.sort(key=lambda start: not start[1].attributes)

    def steps(depth: int, most: int | None) -> Route:
        between = zip(line[depth + 1 : -1], usual[depth + 1 : -1], strict=True)
        return tuple(Step("child", with_classes(each.tag, names[:most])) for each, names in between)

    heads = [
        (Step("descendant", match), *steps(depth, most)) for most in (1, None) for depth, match in starts
    ]
    heads += [steps(0, None)]
    for last in lasts:
        yield from ((*head, Step("child", last)) for head in dict.fromkeys(heads))
        if last.attributes:
            yield (Step("descendant", last),)
    # Where the markup does not set them apart from others, a heading or a position must.
    top = max(depth for depth, level in enumerate(levels[:-1]) if len(level) == 1)
    ends = [(), *((routes.plain(node),) for node in islice(filter(has_text, following(members[-1])), 1))]
    for head in [*_from_a_heading(line[top], page), routes.down(line[: top + 1], pin=True, classes=False)]:
        for last in lasts:
            yield from ((*head, *steps(top, None), Step("child", last, until=end)) for end in ends)


def _is_usual(match: Match, others: Sequence[Finder]) -> bool:
    having = sum(bool(page.find((Step("descendant", match),))) for page in others)
    return having >= int(USUAL_SHARE * len(others) + 0.5)


def _from_a_heading(holder: Element, page: Finder) -> Iterator[Route]:
    headings = holder.xpath("(preceding::*|*[1])[self::h2 or self::h3 or self::h4 or self::caption][last()]")
    for heading in headings if isinstance(headings, list) else ():
        if isinstance(heading, Element) and (text := " ".join((heading.text or "").split())):
            for to_label, start in routes.to_label(Text(heading, False), text, page):
                yield from (to_label + rest for rest in routes.between(start, holder, "next"))
