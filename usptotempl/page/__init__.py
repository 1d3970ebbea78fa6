"""A page, and the one way of reading it: its tree, the text that a reader sees, and the shapes of values."""

from usptotempl.page.document import (
    HTML,
    JSON,
    MAX_PAGE_BYTES,
    Element,
    Html,
    Page,
    PageRefused,
    is_cut_short,
    parse,
    timestamp,
)

__all__ = [
    "HTML",
    "JSON",
    "MAX_PAGE_BYTES",
    "Element",
    "Html",
    "Page",
    "PageRefused",
    "is_cut_short",
    "parse",
    "timestamp",
]
