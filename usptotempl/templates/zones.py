"""Which elements are a page's own content, and which are the site's frame, as far as the markup says."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import cast

from lxml import etree

from usptotempl.page import Element

_PANELS = frozenset({"head", "nav", "aside"})
_MARGINS = frozenset({"header", "footer"})
_NAMED = frozenset({"div", "section", "ul", "table", "td"})
MAY_BE_FRAME = _PANELS | _MARGINS | _NAMED
_PANEL_NAME = re.compile(
    r"sidebar|(?<![a-z])(side|aside|menu|nav|navbar|navigation|breadcrumbs?)(?![a-z])"
    r"|(?<!\S)(widgets?|widget[-_]area|secondary)(?!\S)"  # whole, as page builders call all content widgets
)
_MARGIN_NAME = re.compile(r"(?<!\S)(site|page|main|global|top)?[-_]?(header|footer|masthead)")
_SIZE = etree.XPath("count(.//*)")
_MAX_TITLES = 5


class Zone(IntEnum):
    """Where a pair of parent and child stands. One that stands in several zones is in the first.

    The numbers make a token's mark, and so they are in saved models.
    """

    BODY = 0x7F4A7C14  # `body` and its children, whose pairs all change with any one of its classes
    CORE = 0x3C6EF372  # the content around the title: the children of `main` and of the ancestors of `h1`
    CONTENT = 0
    FRAME = 0x5851F42C


class Zones:
    """The zones of one page. Everything outside `main` is frame, and so are menus and side panels."""

    def __init__(self, root: Element) -> None:
        self._root = root
        titles = [list(title.iterancestors()) for title in islice(root.iter("h1"), _MAX_TITLES)]
        titles = [path for path in titles if not any(each.tag in _PANELS for each in path)]
        mains = [*islice(root.iter("main"), 1)]
        mains = mains or [each for path in titles for each in path if each.get(b"role") == "main"]
        self._main = mains[0] if mains and len(mains[0]) else None
        # The zone of the children of each element that leads to the content.
        self.spine = {each: Zone.CORE for path in titles if self._is_in_main(path) for each in path}
        if self._main is not None:
            self.spine |= dict.fromkeys(self._main.iterancestors(), Zone.FRAME) | {self._main: Zone.CORE}
        self._size = 0.0

    def is_frame(self, element: Element, tag: str, classes: str | None) -> bool:
        """For an element of MAY_BE_FRAME that is off the spine, and not inside the frame already."""
        if tag in _PANELS:
            return True
        if tag in _MARGINS:
            return self._is_margin(element)
        is_panel, is_margin = _named(classes, element.get(b"id"))
        if not (is_panel or (is_margin and self._is_margin(element))):
            return False
        # A wrapper of the whole content is often named after what stands beside it, as in `has-sidebar`.
        self._size = self._size or _size(self._root)
        return 2 * _size(element) < self._size

    def _is_in_main(self, path: list[Element]) -> bool:
        return self._main is None or self._main in path

    def _is_margin(self, element: Element) -> bool:
        """A header or footer is the site's, unless it is inside the content."""
        return self._main is None and next(element.iterancestors("article"), None) is None


def _size(element: Element) -> float:
    return cast("float", _SIZE(element))


@lru_cache(maxsize=8192)
def _named(classes: str | None, name: str | None) -> tuple[bool, bool]:
    names = f"{classes or ''} {name or ''}".lower()
    return bool(_PANEL_NAME.search(names)), bool(_MARGIN_NAME.search(names))
