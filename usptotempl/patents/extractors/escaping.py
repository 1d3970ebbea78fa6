"""Fixes the escaping of Patent Public Search, which leaves some text unescaped and escapes some twice.

A parser takes the raw `<` of `0<f1/f<30` for a tag, and drops the text up to the next `>`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from lxml.html.defs import tags

_ATTRIBUTE = r"""\s++[\w:-]++"""
_VALUE = r"""\s*+=\s*+(?:"[^"]*+"|'[^'<]*+'|[^\s"'<>=]++)"""
_FREQUENT = (
    "b|i|br|span|figref|strong|div|section|article|h[1-4]|em|m(?:[ino]|row|su[bp]|text|t[dr]|frac|aths?)"
)
# Every `<` that is not plainly markup, and the tags of paragraphs.
_DOUBTFUL = re.compile(
    rf"""<(?! /?b> | /(?:{_FREQUENT})> | (?:{_FREQUENT}) (?:\ [a-z]++="[^"]*+")*+ \ ?/?>
            | !-- | !(?i:doctype) | \?[\w-]++[^<>]*+(?<=\?)> )
    (?: (?P<slash>/?) (?P<name>[A-Za-z][\w:-]*+) (?:{_ATTRIBUTE}{_VALUE})*+
        (?P<bare>{_ATTRIBUTE}(?:{_VALUE})?)*+ \s*+ (?P<end>/?>) )?""",
    re.VERBOSE,
)
# In a paragraph these come from a program listing, and as tags they would hide or end the text.
_NEVER_IN_A_PARAGRAPH = {
    *("body", "button", "head", "html", "iframe", "input", "nav", "noframes", "noscript"),
    *("script", "style", "svg", "template", "textarea", "title"),
}
_END_TAG = re.compile(r"</([\w:-]++)")
_ESCAPED_TWICE = re.compile(r"&amp;(?=(?:lt|gt|amp);)")


def fix_escaping(html: str) -> str:
    """The same markup, with each `<` that opens no real tag written as `&lt;`.

    >>> fix_escaping("<p>0<f1/f<30, a<b and c>d, <hkl><br />x<sub>1</sub>&amp;gt;2</p>")
    '<p>0&lt;f1/f&lt;30, a&lt;b and c>d, &lt;hkl><br />x<sub>1</sub>&gt;2</p>'
    """
    places = pairwise([-1, *_strays(html), len(html)])
    return _ESCAPED_TWICE.sub("&", "&lt;".join(html[before + 1 : after] for before, after in places))


def _strays(html: str) -> Iterator[int]:
    """The place of each `<` that opens no tag. A name that HTML lacks is real if it has an end tag."""
    found = list(_DOUBTFUL.finditer(html))
    # The end tags of MathML are among these, which spares most pages a second search.
    closed = {match["name"] for match in found if match["slash"]}
    all_closed = cache(lambda: set(_END_TAG.findall(html)))
    in_paragraph = False
    for match in found:
        slash, printed, bare, end = match.groups("")
        name = printed.lower()
        if not name or (bare and len(name) == 1) or (in_paragraph and name in _NEVER_IN_A_PARAGRAPH):
            yield match.start()
        elif name == "p":
            in_paragraph = not slash
        elif not (name in tags or end == "/>" or printed in closed or printed in all_closed()):
            yield match.start()
