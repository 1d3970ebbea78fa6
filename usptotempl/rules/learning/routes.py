"""Proposing routes to a node: by its name, by its position, and from a label."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple, TypeAlias

from usptotempl.page.text import has_text
from usptotempl.page.tree import Node, Text, below, following, fork, lineage, preceding
from usptotempl.rules.division import COLUMN
from usptotempl.rules.steps import TEXT, Axis, Finder, Match, Route, Step

# What a route relies on. A label or a name says what the value is; the others only say where it was.
Basis: TypeAlias = Literal["label", "name", "path", "position"]

NAMING = re.compile(r"id|itemprop|property|name|headers|data-(?:field|key|label|name|role|test-?id|qa)")
STYLING = ("size", "color", "role", "rel")
SELF_EXPLAINING = frozenset({"h1", "title", "address", "time"})
ICONS = frozenset({"i", "img", "span", "svg"})
_IDENTIFIER = re.compile(r"(?!.*\d{4})[\w:.+#$-]{1,80}")
_LINK_FOLDER = re.compile(r"(?:https?://[\w.-]+)?/[A-Za-z_-]{1,20}/|mailto:|tel:")
MOST_ANCHORS = 4


class Way(NamedTuple):
    route: Route
    basis: Basis
    trust: float
    clue: str = ""  # the label or the names that the route relies on


def plain(node: Node) -> Match:
    """The node's tag and class names."""
    if isinstance(node, Text):
        return Match(TEXT)
    names = " ".join(_class_names(node))
    return Match(node.tag, (("class", names),) if names else ())


def bare(node: Node) -> Match:
    return Match(TEXT if isinstance(node, Text) else node.tag)


def _class_names(node: Node) -> list[str]:
    names = [] if isinstance(node, Text) else node.get("class", "").split()
    return [name for name in names if _IDENTIFIER.fullmatch(name)]


def names(node: Node) -> list[Match]:
    """Each attribute that might single the node out."""
    if isinstance(node, Text):
        return []
    pairs = [
        (str(name), str(value))
        for name, value in node.items()
        if (NAMING.fullmatch(str(name)) or name in STYLING) and _IDENTIFIER.fullmatch(str(value))
    ]
    if heading := node.get(COLUMN):
        pairs.insert(0, (COLUMN, heading))
    pairs += [("class", name) for name in _class_names(node)[:3]]
    if folder := _LINK_FOLDER.match(node.get("href", "")):
        pairs.append(("href", folder[0]))
    found = [Match(node.tag, (pair,)) for pair in pairs]
    return list(dict.fromkeys([*found, plain(node)] if plain(node).attributes else found))


def pinned(step: Step, start: Node, goal: Node) -> Step:
    """The step, with a position if it would reach other nodes too."""
    found = step.take(start)
    return step._replace(position=found.index(goal) + 1) if len(found) > 1 else step


def down(line: Sequence[Node], *, pin: bool, classes: bool = True) -> Route:
    """Steps from the first node of a lineage to its last."""
    steps = [
        Step("child", plain(node) if classes else bare(node), outside_brackets=_has_remark(holder, node))
        for holder, node in pairwise(line)
    ]
    return tuple(map(pinned, steps, line, line[1:])) if pin else tuple(steps)


def _has_remark(holder: Node, node: Node) -> bool:
    """Whether brackets follow the node. What they hold is then never taken for it, however like it looks."""
    opens = not isinstance(node, Text) and (node.tail or "").lstrip().startswith("(")
    return opens and node in Step("child", outside_brackets=True).take(holder)


def unlabelled(node: Node, finder: Finder) -> Iterator[Way]:
    line = lineage(node)
    pins = down(line, pin=True)
    for depth, match in anchors(line):
        anchor, rest = Step("descendant", match), line[depth:]
        clue = " ".join(value for _, value in match.attributes)
        routes = [(anchor, *down(rest, pin=False)), (anchor, *pins[depth:])]
        if len(rest) > 2 and not isinstance(node, Text) and not pins[-1].outside_brackets:
            routes.append((anchor, Step("descendant", plain(node))))
        for route in dict.fromkeys(routes):
            found = finder.find(route)
            # A name that ends in a number, such as "row-3", is no better than a path.
            named = bool(clue and not clue[-1].isdigit()) or match.tag in SELF_EXPLAINING
            close = len(rest) <= 2 or bool(plain(node).attributes)
            trust = 0.98 ** len(route)
            if len(found) > 1 or any(step.position for step in route):
                yield Way(route, "position", 0.7 * trust, clue)
            elif named and close:
                yield Way(route, "name", trust, clue)
            else:
                yield Way(route, "path", trust * (0.9 if named else 0.8), clue)
        if (backward := _from_the_end(routes[1], rest)) != routes[1]:
            yield Way(backward, "position", 0.65 * 0.98 ** len(backward), clue)
    yield from _from_an_icon(line, finder)
    yield Way(down(line, pin=True, classes=False), "position", 0.4)


def _from_an_icon(line: Sequence[Node], finder: Finder) -> Iterator[Way]:
    """An icon that opens the value's row names it as a label would."""
    for depth in range(len(line) - 1, max(len(line) - 3, 0), -1):
        before = [node for node in preceding(line[depth]) if not isinstance(node, Text) or has_text(node)]
        if len(before) == 1 and bare(icon := before[0]).tag in ICONS and not has_text(icon):
            for match in names(icon):
                if finder.find(start := (Step("descendant", match),)) == [icon]:
                    step = Step("next", bare(line[depth]), position=1)
                    route = (*start, step, *down(line[depth:], pin=True))
                    yield Way(route, "label", 0.98 ** len(route), match.attributes[0][1])


def _from_the_end(route: Route, line: Sequence[Node]) -> Route:
    """The same route with "the last" in place of each position that is the last."""
    return tuple(
        step._replace(position=-1)
        if step.position > 1 and not any(map(step.match.fits, following(node)))
        else step
        for step, node in zip(route, line, strict=True)
    )


def anchors(line: Sequence[Node]) -> Iterator[tuple[int, Match]]:
    """Where a route may start: at the last few nodes of a lineage, or at a named one further up."""
    named = 0
    for depth in range(len(line) - 1, 0, -1):
        node = line[depth]
        if isinstance(node, Text) or named == MOST_ANCHORS:
            continue
        matches = names(node)
        named += bool(matches)
        if not matches and (len(line) - depth <= 3 or depth == 1):
            matches = [bare(node)]
        yield from ((depth, match) for match in matches)


def to_label(label: Text, text: str, finder: Finder) -> Iterator[tuple[Route, Node]]:
    """Routes to a label, with the node that each ends at. A label that repeats is told apart by its place."""
    line = lineage(label)
    end = label if label.is_tail else label.owner
    holder = line[-2]
    route: Route = (Step("descendant", plain(holder)._replace(label="" if label.is_tail else text)),)
    if label.is_tail:
        route += (Step("child", Match(TEXT, label=text)),)
    yield route, end
    for depth, match in anchors(line[:-2]):
        scoped = (
            Step("descendant", match),
            *down(line[depth:-2], pin=False),
            route[0]._replace(axis="child"),
        )
        if finder.find(scoped + route[1:]) == [end]:
            yield scoped + route[1:], end
            return
    if len(finder.find(route)) > 1:
        yield (*down(line[:-2], pin=True), route[0]._replace(axis="child"), *route[1:]), end


def between(start: Node, goal: Node, axis: Axis) -> Iterator[Route]:
    """Routes from a label to a node near it. None of them passes another label with the same markup."""
    if axis == "below":
        yield from _down_the_column(start, goal)
        return
    shared, ours, theirs = fork(start, goal)
    route: Route = (Step("parent"),) * len(ours[1:] if theirs else ours)
    if ours and theirs:
        walk = following(ours[0]) if axis == "next" else preceding(ours[0])
        passed = [*takewhile(lambda node: node != theirs[0], walk), theirs[0]]
        step = Step(axis, plain(theirs[0]), until=stops(ours[0], passed))
        if theirs[0] not in (found := step.take(ours[0])):
            return
        route += (step._replace(position=found.index(theirs[0]) + 1),)
    rest = theirs if ours else [shared[-1], *theirs]
    yield route + down(rest, pin=True)
    if ours and theirs:  # stripes and states change class names from page to page
        step = route[-1]._replace(match=bare(theirs[0]), position=0)
        step = step._replace(position=step.take(ours[0]).index(theirs[0]) + 1)
        yield (*route[:-1], step, *down(rest, pin=True, classes=False))


def _down_the_column(start: Node, goal: Node) -> Iterator[Route]:
    ours, theirs = lineage(start), lineage(goal)
    for up, head in enumerate(reversed(ours)):
        cells = list(below(head))
        if cell := [node for node in theirs if node in cells]:
            step = Step("below", position=cells.index(cell[0]) + 1)
            yield (*[Step("parent")] * up, step, *down(theirs[theirs.index(cell[0]) :], pin=True))
            return


def stops(label: Node, passed: Sequence[Node]) -> tuple[Match, ...]:
    """What would begin the next field after a label, given that none of the passed nodes does."""
    fitting = [
        match
        for match in (bare(label), plain(label), Match("br"), Match("hr"))
        if not any(map(match.fits, passed))
    ]
    return tuple(
        match for match in dict.fromkeys(fitting) if not match.attributes or bare(label) not in fitting
    )
