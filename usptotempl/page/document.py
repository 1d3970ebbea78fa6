"""A page: the bytes and origin of one document, decoded and parsed once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeAlias, TypeVar, cast

from lxml import etree
from w3lib.encoding import html_to_unicode

from usptotempl.common.errors import UserError

MAX_PAGE_BYTES = 50 * 2**20
MAX_DEPTH = 2048  # libxml2's own ceiling
HTML, JSON = "html", "json"

Element: TypeAlias = etree._Element
T = TypeVar("T")


class PageRefused(UserError, ValueError):
    """The page is past a limit on size, nesting or cells, so no part of it can be trusted to be whole."""


@dataclass(eq=False, repr=False)
class Page:
    """One document. Its text and tree are worked out when first asked for, and then kept."""

    body: bytes
    url: str | None = None
    fetched_at: str | None = None
    content_type: str | None = None
    format: str = HTML  # only HTML has a tree and a template
    witness: dict[str, Any] = field(default_factory=dict)  # what its source says of it elsewhere
    _derived: dict[Callable[[Page], Any], Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, html: Html) -> Page:
        if isinstance(html, Page):
            return html
        if isinstance(html, str):
            return cls(html.encode(errors="replace"), content_type="text/html; charset=utf-8")
        if isinstance(html, bytes):
            return cls(html)
        raise TypeError(f"html must be bytes or str, not {type(html).__name__}")

    @cached_property
    def text(self) -> str:
        if len(self.body) > MAX_PAGE_BYTES:
            raise PageRefused(f"the page is larger than the limit of {MAX_PAGE_BYTES >> 20} MB")
        return html_to_unicode(self.content_type, self.body)[1]

    @cached_property
    def root(self) -> Element:
        """The DOM tree. Everything that reads the page shares it, so nothing may change it."""
        return parse(self.text)

    def derive(self, compute: Callable[[Page], T]) -> T:
        """`compute(self)`, worked out once for this page."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast("T", self._derived[compute])

    def remember(self, compute: Callable[[Page], T], value: T) -> None:
        """Spare `derive` the work, which another process has done."""
        self._derived[compute] = value


Html: TypeAlias = bytes | str | Page


def parse(text: str) -> Element:
    """Elements and text only. An empty document is a bare `html` element."""
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(text.encode(), parser)
    if is_cut_short(parser):
        raise PageRefused(f"the page nests deeper than the limit of {MAX_DEPTH:,} elements")
    if root is None:
        return etree.Element("html")
    # What follows an early </html> becomes further roots. A browser shows it at the end of the body.
    for extra in list(root.itersiblings()):
        extra.tag = "div"
        etree.strip_tags(extra, "body")
        next(root.iter("body"), root).append(extra)
    return root


def is_cut_short(parser: Any) -> bool:
    """libxml2 cuts a page off at a limit without raising, and says so only in its log."""
    return any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log)


def timestamp(moment: datetime | None = None) -> str:
    """A moment in UTC, or now, in the form of `fetched_at`."""
    return f"{moment or datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
