"""A slot is a place in a template that holds a value. This has what all ways of finding slots share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from usptotempl.page import Element
from usptotempl.page.sight import is_drawn, is_unseen
from usptotempl.page.text import text_of
from usptotempl.page.tree import Node, Text, lineage
from usptotempl.rules.division import RECORD

# A "button" is a link whose words are the template's, such as "Download". "data" is meant for machines.
Sort: TypeAlias = Literal["label", "prose", "text", "image", "link", "button", "data"]
Value: TypeAlias = str | list[str]

LONGEST_LINE = 300  # characters of a value that is no prose
HEADINGS = ("h1", "h2", "h3", "h4")


class Place(NamedTuple):
    """Equal for the same slot on other pages."""

    way: str  # how it was found
    path: tuple[str, ...] = ()
    detail: tuple[object, ...] = ()
    number: int | None = 0  # among the values in this place; None for the list of them all


MAIN_TEXT, HEADING, IN_THE_TITLE = Place("main text"), Place("heading"), Place("in the title")


class Name(NamedTuple):
    """Something that the page calls a value. A hint is fixed words before it, not marked as a label."""

    source: Literal["label", "key", "hint", "class"]
    words: str
    distance: int = 0  # how many elements above the value a class is


class Slot(NamedTuple):
    place: Place
    sort: Sort
    value: Value
    names: tuple[Name, ...] = ()
    node: Node | None = None
    is_in_frame: bool = False


def is_passed_over(element: Element) -> bool:
    """Whether a reader does not see it. With no `body` tag, the content may be in the head."""
    return element.tag != "head" and (not is_drawn(element) or is_unseen(element))


def shown(root: Element) -> Iterator[Element]:
    """The elements that a reader sees, in order."""
    waiting = [root]
    while waiting:
        if not is_passed_over(element := waiting.pop()):
            yield element
            waiting += reversed(element)


def holders_of(node: Node | None) -> list[Element]:
    """The elements from the root down to the node."""
    return [] if node is None else [each for each in lineage(node) if not isinstance(each, Text)]


def is_in_record(element: Element) -> bool:
    return element.getroottree().getroot().tag == RECORD


def holds(node: Node, *tags: str) -> bool:
    return not isinstance(node, Text) and next(node.iter(*tags), None) is not None


def line_of(*nodes: Node) -> str:
    return text_of(nodes, as_seen=True)
