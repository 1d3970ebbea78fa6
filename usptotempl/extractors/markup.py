"""Patent Public Search leaves `<` unescaped in text, where a parser takes `0<f1/f<30` for a tag and drops what follows."""

from __future__ import annotations

import re

from lxml.html.defs import tags

_VALUE = r"""\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>=]++)"""
# Every `<` that is not plainly markup. `a<b and c>d` is text, so an attribute needs a value.
_DOUBTFUL = re.compile(
    rf"""<(?! /[A-Za-z][\w:-]*+\s*+> | (?:b|i|p|m[inor]|mrow|figref|span)> | br\ ?/?>
            | !-- | !(?i:doctype) | \?[\w-]++[^<>]*+(?<=\?)> )
    (?: (?P<name>[A-Za-z][\w:-]*+) (?:\s++[\w:-]++{_VALUE})*+ (?P<bare>\s++[\w:-]++(?:{_VALUE})?)*+ \s*+ (?P<end>/?>) )?""",
    re.VERBOSE,
)


def escape_stray_brackets(html: str) -> str:
    """The same markup, with each `<` that opens no real tag written as `&lt;`.

    >>> escape_stray_brackets("<p>0<f1/f<30, a<b and c>d, <hkl><br />x<sub>1</sub></p>")
    '<p>0&lt;f1/f&lt;30, a&lt;b and c>d, &lt;hkl><br />x<sub>1</sub></p>'
    """
    closed: set[str] = set()

    def is_tag(match: re.Match[str]) -> bool:
        name = match["name"]
        if not name or (match["bare"] and len(name) == 1):
            return False
        if name.lower() in tags or match["end"] == "/>":
            return True
        if not closed:
            closed.update(re.findall(r"</([\w:-]++)", html), [""])
        return name in closed

    return _DOUBTFUL.sub(lambda match: match[0] if is_tag(match) else "&lt;" + match[0][1:], html)
