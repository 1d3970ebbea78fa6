"""Whether a page came whole, told from its markup. A parser closes whatever is open, and so hides a cut."""

from __future__ import annotations

import re

_END_TAG = re.compile(r"</html\s*+>", re.IGNORECASE)
_OPENING = re.compile(r"<(?:html|HTML|body|BODY)[\s>]")
_BODY = re.compile("<body", re.IGNORECASE)
_DOCUMENT_TAGS = re.compile(
    r"<!--.{0,2000}?-->|<script\b.*?</script|<(?P<end>/?)(?P<name>html|body)[\s>]", re.IGNORECASE | re.DOTALL
)
_NEAR_THE_END = 200


def is_closed(html: str) -> bool:
    """Whether the document runs to an end tag of its own."""
    return has_end_tag(html, _inside(html)) and not breaks_off(html)


def has_end_tag(html: str, start: int) -> bool:
    near_the_end = max(len(html) - _NEAR_THE_END, start)
    return bool(_END_TAG.search(html, near_the_end) or _END_TAG.search(html, start))


def breaks_off(html: str) -> bool:
    """Whether the document stops part-way, though the end tag of another one may follow.

    >>> breaks_off("<html><p>1. A pe<html><h1>502 Bad Gateway</h1></html>")
    True
    >>> breaks_off("<html><p>1. A peg.</html><html>Archived in 2020</html>")
    False
    """
    last_section = html.rfind("</section")
    if html.find("<section", max(last_section, 0)) >= 0:
        return True
    start = _inside(html)
    openings = [match.start() for match in _OPENING.finditer(html, start)]
    if not openings or html.find(">Claims<", openings[-1]) >= 0:  # a program listing may hold one too
        return False
    depths = {"html": 1, "body": 1 if _BODY.search(html, 0, start) else 0}
    reopened = set()
    for tag in _DOCUMENT_TAGS.finditer(html, start):
        if name := (tag["name"] or "").lower():
            depths[name] = max(depths[name] - 1, 0) if tag["end"] else depths[name] + 1
            if not tag["end"] and depths[name] > 1:
                reopened.add(name)
    return any(depths[name] for name in reopened)


def _inside(html: str) -> int:
    """A place within the patent's own document, which a banner's may come before."""
    first = _OPENING.search(html)
    return max(html.find("nventor"), first.end() if first else 0)
