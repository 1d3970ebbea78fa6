"""A slot is a place in a template that holds a value. This has what all ways of finding slots share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from usptotempl.page import Element
from usptotempl.page.sight import is_drawn, is_unseen, text_nodes
from usptotempl.page.text import text_of
from usptotempl.page.tree import Inherited, Node
from usptotempl.rules.division import RECORD
from usptotempl.rules.inserts import is_thread
from usptotempl.rules.surroundings import is_box_of_related_items, is_interruption

Sort: TypeAlias = Literal["label", "text", "prose", "image", "link", "data"]
Value: TypeAlias = str | list[str]

LONGEST_LINE = 300  # characters of a value that is no prose

HEADINGS = ("h1", "h2", "h3", "h4")
_CONTROLS = frozenset({"button", "form", "select", "textarea", "svg", "iframe"})
_FRAME = re.compile(
    r"(?<![a-z])(?:sidebar|side|menu|nav|navbar|navigation|widgets?|footer|masthead)(?![a-z])"
)
_NOISE = re.compile(
    r"(?<![a-z])(?:pagination|pager|prev|previous|next|share|sharing|social|cookie|modal|popup|login|toolbar|promo"
    r"|sponsor\w*|ads?|advert\w*)(?![a-z])"
)
_NUMBERED = re.compile(r"\d\d|\d$")


class Slot(NamedTuple):
    key: tuple[object, ...]  # equal for the same place on other pages
    sort: Sort
    value: Value
    words: str  # what the page calls it: a label, a key or a class
    node: Node | None = None
    is_in_frame: bool = False


class Sample:
    """Some pages of one template, or some records of one listing, and what recurs in them."""

    def __init__(self, roots: Sequence[Element]) -> None:
        self.roots = roots
        self.texts = Counter(text for root in roots for text in set(_pieces(root)))
        self.openings = Counter(text for root in roots for text in {*map(opening_of, _pieces(root))} if text)
        self._names = Counter(name for root in roots for name in {n for e in root.iter() for n in _names(e)})
        self._paths: dict[Element, tuple[str, ...]] = {}
        self._frame, self._noise = Inherited(self._is_frame), Inherited(self._is_noise)
        headed = ({self.path_of(each) for top in root.iter(*HEADINGS) for each in top} for root in roots)
        self._in_headings = Counter(path for paths in headed for path in paths)
        self._headings = Counter(text_of([each]) for root in roots for each in root.iter("h1"))
        self._sizes = {root: len(text_of([root])) for root in roots}

    def share(self, text: str) -> float:
        return self.texts[text] / len(self.roots)

    def name_of(self, element: Element) -> str:
        """The id or class that says what it is. A state, such as "active", is on fewer pages than that."""
        names = [name for name in _names(element) if self._names[name] > 1]
        usual = max(map(self._names.__getitem__, names), default=0)
        return next((name for name in names if self._names[name] >= 0.8 * usual), "")

    def path_of(self, element: Element) -> tuple[str, ...]:
        if element not in self._paths:
            above = element.getparent()
            own = () if element.tag in ("tbody", "body") else (f"{element.tag}.{self.name_of(element)}",)
            self._paths[element] = () if above is None else self.path_of(above) + own
        return self._paths[element]

    def is_in_frame(self, element: Element) -> bool:
        """Whether it is in a menu, a side panel or a margin. A page's own facts may stand there too."""
        return self._frame(element)

    def is_noise(self, element: Element) -> bool:
        """Whether it is among other items, adverts, readers' comments or controls."""
        return self._noise(element)

    def is_usual(self, element: Element) -> bool:
        """Whether nearly all the pages have such an element in a heading."""
        return self._in_headings[self.path_of(element)] >= 0.8 * len(self.roots)

    def _is_frame(self, node: Node) -> bool:
        assert isinstance(node, Element)
        is_margin = (
            node.tag in ("header", "footer") and next(node.iterancestors("article", "main"), None) is None
        )
        return bool(
            node.tag in ("nav", "aside") or is_margin or _FRAME.search(_words(node))
        ) and self._is_aside(node)

    def _is_noise(self, node: Node) -> bool:
        assert isinstance(node, Element)
        is_of_others = node.getroottree().getroot().tag != RECORD and is_thread(node)
        is_named = node.tag in _CONTROLS or _NOISE.search(_words(node)) or is_of_others
        return bool(is_named or is_box_of_related_items(node) or is_interruption(node)) and self._is_aside(
            node
        )

    def _is_aside(self, element: Element) -> bool:
        """A wrapper of the content is often named after what stands beside it, as in `has-sidebar`."""
        has_heading = any(
            2 * self._headings[text_of([each])] <= len(self.roots) for each in element.iter("h1")
        )
        return not has_heading and 2 * len(text_of([element])) < self._sizes[element.getroottree().getroot()]


def _words(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')}".lower()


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


def line_of(*nodes: Node) -> str:
    return text_of(nodes, as_seen=True)


def opening_of(text: str) -> str:
    """The label of "Label: value"."""
    found = re.match(r"([^\W\d][^:：,;|]{0,30}?) ?(?:：|: )\s*\S", text)
    return found[1] if found and len(found[1].split()) <= 4 else ""


def _pieces(root: Element) -> Iterator[str]:
    return filter(None, (" ".join(node.text.split()) for node in text_nodes([root])))


def _names(element: Element) -> list[str]:
    names = [element.get("itemprop", ""), *element.get("class", "").split(), element.get("id", "")]
    return [name for name in names if name and not _NUMBERED.search(name)]
