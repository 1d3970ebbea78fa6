"""Some pages of one template, or some records of one listing, and what recurs in them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from usptotempl.discovery.slots import HEADINGS, is_in_record
from usptotempl.page import Element
from usptotempl.page.sight import text_nodes
from usptotempl.page.text import text_of
from usptotempl.page.tree import Inherited, Node
from usptotempl.rules.inserts import is_thread
from usptotempl.rules.surroundings import is_box_of_related_items, is_interruption

NEARLY_ALL = 0.8
_CONTROLS = frozenset({"button", "form", "select", "textarea", "svg", "iframe"})
_FRAME = re.compile(r"(?<![a-z])(?:side(?:bar)?|menu|nav(?:bar|igation)?|widgets?|footer|masthead)(?![a-z])")
_NOISE = re.compile(
    r"(?<![a-z])(?:pagination|pager|prev|previous|next|share|sharing|social|cookie|modal|popup|login|toolbar"
    r"|promo|sponsor\w*|ads?|advert\w*)(?![a-z])"
)
_NUMBERED = re.compile(r"\d\d|\d$")
_OPENING = re.compile(r"([^\W\d][^:：,;|]{0,30}?) ?(?:：|: )\s*\S")


class Sample:
    def __init__(self, roots: Sequence[Element]) -> None:
        self.roots = roots
        texts = [{" ".join(node.text.split()) for node in text_nodes([root])} - {""} for root in roots]
        # Each of these counts pages.
        self.texts = Counter(text for page in texts for text in page)
        self.openings = Counter(label for page in texts for label in {*map(opening_of, page)} - {""})
        self._names = Counter(name for root in roots for name in _names_under(root))
        self._paths: dict[Element, tuple[str, ...]] = {}
        self._in_headings = Counter(path for root in roots for path in self._paths_in_headings(root))
        self._headings = Counter(text_of([each]) for root in roots for each in root.iter("h1"))
        self._sizes = {root: len(text_of([root])) for root in roots}
        self._frame, self._noise = Inherited(self._is_frame), Inherited(self._is_noise)

    def share(self, text: str) -> float:
        return self.texts[text] / len(self.roots)

    def name_of(self, element: Element) -> str:
        """The id or class that says what it is. A state, such as "active", is on fewer pages than that."""
        names = [name for name in _names(element) if self._names[name] > 1]
        usual = max(map(self._names.__getitem__, names), default=0)
        return next((name for name in names if self._names[name] >= NEARLY_ALL * usual), "")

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

    def is_usual_in_headings(self, element: Element) -> bool:
        return self._in_headings[self.path_of(element)] >= NEARLY_ALL * len(self.roots)

    def _paths_in_headings(self, root: Element) -> set[tuple[str, ...]]:
        return {self.path_of(each) for heading in root.iter(*HEADINGS) for each in heading}

    def _is_frame(self, node: Node) -> bool:
        assert isinstance(node, Element)
        is_margin = node.tag in ("header", "footer") and not any(
            True for _ in node.iterancestors("article", "main")
        )
        is_named = node.tag in ("nav", "aside") or _FRAME.search(words_of(node))
        return bool(is_margin or is_named) and self._is_aside(node)

    def _is_noise(self, node: Node) -> bool:
        assert isinstance(node, Element)
        is_named = node.tag in _CONTROLS or _NOISE.search(words_of(node))
        is_of_others = (is_thread(node) and not is_in_record(node)) or is_box_of_related_items(node)
        return bool(is_named or is_of_others or is_interruption(node)) and self._is_aside(node)

    def _is_aside(self, element: Element) -> bool:
        """A wrapper of the content is often named after what stands beside it, as in `has-sidebar`."""
        counts = (self._headings[text_of([each])] for each in element.iter("h1"))
        has_own_heading = any(2 * count <= len(self.roots) for count in counts)
        page_size = self._sizes[element.getroottree().getroot()]
        return not has_own_heading and 2 * len(text_of([element])) < page_size


def opening_of(text: str) -> str:
    """The label of "Label: value"."""
    found = _OPENING.match(text)
    return found[1] if found and len(found[1].split()) <= 4 else ""


def words_of(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')}".lower()


def _names_under(root: Element) -> set[str]:
    return {name for element in root.iter() for name in _names(element)}


def _names(element: Element) -> list[str]:
    names = [element.get("itemprop", ""), *element.get("class", "").split(), element.get("id", "")]
    return [name for name in names if name and not _NUMBERED.search(name)]
