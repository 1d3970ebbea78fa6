"""The text of a page, laid out as a browser would."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from usptotempl.page.document import Element
from usptotempl.page.sight import NOT_TEXT, Skip, is_unseen, text_nodes, walk
from usptotempl.page.tree import Node, Text, following, fork, lineage, preceding
from usptotempl.page.words import has_word

BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table title tr
    ul""".split()  # noqa: SIM905
)

_BREAK = "\0"  # the parser never lets this character through
_GAPS = dict.fromkeys(BLOCKS, _BREAK * 2) | {"br": _BREAK, "td": " ", "th": " "}
_BREAKS = re.compile(r" ?\0[\0 ]*")
_RAISED_CLASS = re.compile(r"cents|fraction|decimal|\bsup", re.IGNORECASE)
_KEPT_SPACE = re.compile(r"white-space\s*:\s*pre(?!-line)")
# Noncharacters stand in for the white space of preformatted text while the rest is collapsed.
_PROTECT = str.maketrans(" \xa0\t\n", "\ufdd0\ufdd0\ufdd1\ufdd2", "\r")
_RESTORE = str.maketrans("\ufdd0\ufdd1\ufdd2", " \t\n")
_EDGE_OF_BLOCK = re.compile("(?:^|(?<=\0))\ufdd2+|[\ufdd0-\ufdd2]+(?=\0\0|$)")


def text_of(
    nodes: Sequence[Node], skip: Skip = None, *, as_seen: bool = False, keep_layout: bool = False
) -> str:
    """White space collapsed, a line break for `br`, and a blank line between paragraphs.

    `as_seen` leaves out what a reader does not see, and parts a figure from its raised digits.
    With `keep_layout` too, preformatted text keeps its white space.

    >>> from usptotempl.page import Page
    >>> root = Page.of("<p>19<sup>50</sup> <i hidden>net</i><br>each<script>pay()</script>").root
    >>> text_of([root]), text_of([root], as_seen=True)
    ('1950 net\\neach', '19 50\\neach')
    """
    if len(nodes) == 1 and not (skip or as_seen) and _is_leaf(nodes[0]):
        return " ".join((nodes[0].text or "").split())
    pieces: list[str] = []
    previous: Text | None = None
    has_layout = False
    for node in walk(nodes, _or_unseen(skip) if as_seen else skip):
        if not isinstance(node, Text):
            pieces.append(_GAPS.get(node.tag, ""))
            continue
        text = node.text
        if as_seen and previous and text[:1].isdigit() and _is_raised(previous, node):
            pieces.append(" ")
        if ("\n" in text or "  " in text or "\t" in text) and _is_preformatted(node, as_seen):
            has_layout = as_seen and keep_layout
            text = text.translate(_PROTECT) if has_layout else text.replace("\n", _BREAK)
        pieces.append(text)
        previous = node
    if has_layout:
        return _laid_out(_EDGE_OF_BLOCK.sub("", "".join(pieces))).translate(_RESTORE)
    return _laid_out("".join(pieces))


def block_of(node: Node) -> Element:
    """The innermost block or cell that is the node, or holds it."""
    line = [each for each in lineage(node) if not isinstance(each, Text)]
    return next((each for each in reversed(line) if each.tag in BLOCKS or each.tag in ("td", "th")), line[0])


def pieces_of(element: Element, skip: Skip = None) -> Iterator[str]:
    """The text of each text node that has any, with its white space collapsed."""
    return filter(None, (" ".join(node.text.split()) for node in text_nodes([element], skip)))


def opening_of(node: Node) -> str:
    """Its first piece of text. Saved labels are matched against this, in which even a script counts."""
    text = (node.text or "").strip()
    if text or isinstance(node, Text) or not len(node):
        return text
    return next(filter(None, (str(piece).strip() for piece in node.itertext())), "")


def first_words(node: Node) -> Text | None:
    """Its first text node with a word or a number."""
    return next((each for each in text_nodes([node]) if has_word(each.text)), None)


def has_text(node: Node) -> bool:
    return first_words(node) is not None


def is_alone(node: Node) -> bool:
    return not any(map(has_text, chain(preceding(node), following(node))))


def _or_unseen(skip: Skip) -> Skip:
    return (lambda element: is_unseen(element) or skip(element)) if skip else is_unseen


def _laid_out(text: str) -> str:
    """Collapse the white space, and turn the gaps into line breaks."""
    text = " ".join(text.split())
    if _BREAK not in text:
        return text
    return _BREAKS.sub(lambda gap: "\n" * min(gap[0].count(_BREAK), 2), text).strip()


def _is_leaf(node: Node) -> bool:
    if isinstance(node, Text):
        return node.owner.tag != "pre"
    return not len(node) and node.tag != "pre" and node.tag not in NOT_TEXT


def _is_raised(one: Text, other: Text) -> bool:
    """Whether one of two neighbouring figures is set apart, as the cents are in `19<sup>50</sup>`."""
    if not one.text[-1:].isdigit():
        return False
    _, ours, theirs = fork(one, other)
    return any(
        node.tag in ("sup", "sub", "small") or _RAISED_CLASS.search(node.get("class", ""))
        for node in ours + theirs
        if not isinstance(node, Text)
    )


def _is_preformatted(text: Text, as_seen: bool) -> bool:
    if not as_seen:
        return text.owner.tag == "pre" and not text.is_tail
    holder = text.owner.getparent() if text.is_tail else text.owner
    if holder is None:
        return False
    if holder.tag in ("pre", "textarea") or _KEPT_SPACE.search(holder.get("style", "")):
        return True
    return next(holder.iterancestors("pre"), None) is not None
