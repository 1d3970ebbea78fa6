"""Closing a `div` where a browser closes it. libxml2 lets one that is left open swallow all that follows."""

from __future__ import annotations

import re
from dataclasses import replace

from usptotempl.page.document import Page

_ENDS_DIVS = """article aside blockquote button dd details dl dt fieldset figcaption figure footer h1 h2 h3 h4
h5 h6 header li main nav ol section summary ul""".split()  # noqa: SIM905
_WALLS = ("table", "td", "th")  # no other end tag reaches out of these
_RIVALS = {"li": ("li",), "dd": ("dd", "dt"), "dt": ("dd", "dt")}  # a start tag ends the item before it
_IGNORED_END = re.compile(rf"mismatch: (?:{'|'.join(_ENDS_DIVS)}) and ")
_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea|title)\b.*?(?:</\1|\Z)"
    rf"|<(/?)({'|'.join(['div', *_ENDS_DIVS, *_WALLS])})(?=[\s/>])",
    re.DOTALL | re.IGNORECASE,
)


def with_divs_closed(page: Page) -> Page:
    """The page itself, or a copy with the end tags that a browser implies."""
    return page.derive(_with_divs_closed) or page


def _with_divs_closed(page: Page) -> Page | None:
    errors = page.root.getroottree().parser.error_log
    if not any(_IGNORED_END.search(error.message) for error in errors):
        return None
    opened: list[str] = []

    def with_implied_ends(tag: re.Match[str]) -> str:
        if not tag[3]:
            return tag[0]
        name = tag[3].lower()
        if tag[2]:
            return _close(opened, name, passing=None) + tag[0]
        ends = "".join(_close(opened, rival, passing="div") for rival in _RIVALS.get(name, ()))
        opened.append(name)
        return ends + tag[0]

    text = _TAG.sub(with_implied_ends, page.text)
    if text == page.text:
        return None
    return replace(page, body=text.encode(errors="replace"), content_type="text/html; charset=utf-8")


def _close(opened: list[str], name: str, passing: str | None) -> str:
    """Take the innermost `name` off the stack, and give the end tags of the divs that are open in it."""
    for at in range(len(opened) - 1, -1, -1):
        if opened[at] == name:
            divs = opened[at + 1 :].count("div") if name in _ENDS_DIVS else 0
            del opened[at:]
            return "</div>" * divs
        is_wall = opened[at] in _WALLS and name != "table"
        if is_wall or (passing and opened[at] != passing) or (name == "li" and opened[at] in ("ul", "ol")):
            break
    return ""
