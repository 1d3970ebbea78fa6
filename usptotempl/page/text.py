"""The text of a page, laid out as a browser would."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from usptotempl.page.sight import UNSEEN, is_unseen
from usptotempl.page.tree import Node, Text, children, following, fork, preceding
from usptotempl.page.words import has_word

BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table title tr
    ul""".split()  # noqa: SIM905
)

BREAK = "\0"  # the parser never lets this character through
_EDGES = dict.fromkeys(BLOCKS, BREAK * 2) | {"td": " ", "th": " "}
_BREAKS = re.compile(r" ?\0[\0 ]*")
_RAISED_CLASS = re.compile(r"cents|fraction|decimal|\bsup", re.IGNORECASE)
_KEPT_SPACE = re.compile(r"white-space\s*:\s*pre(?!-line)")
# Noncharacters stand in for the white space of preformatted text while the rest is collapsed.
_PROTECT = str.maketrans(" \xa0\t\n", "\ufdd0\ufdd0\ufdd1\ufdd2", "\r")
_RESTORE = str.maketrans("\ufdd0\ufdd1\ufdd2", " \t\n")
_EDGE_OF_BLOCK = re.compile("(?:^|(?<=\0))\ufdd2+|[\ufdd0-\ufdd2]+(?=\0\0|$)")


def flow(nodes: Iterable[Node], skip: Callable[[Node], bool] | None = None) -> Iterator[Text | str]:
    """The visible text nodes in order, with the gaps that the markup puts between them."""
    stack: list[tuple[Iterator[Node], str]] = [(iter(nodes), "")]
    while stack:
        for node in stack[-1][0]:
            if isinstance(node, Text):
                yield node
            elif node.tag == "br":
                yield BREAK
            elif node.tag not in UNSEEN:
                yield (edge := _EDGES.get(node.tag, ""))
                if not (skip and skip(node)):
                    stack.append((children(node), edge))
                    break
        else:
            yield stack.pop()[1]


def text_of(nodes: Sequence[Node], skip: Callable[[Node], bool] | None = None) -> str:
    """White space collapsed, a line break for `br`, and a blank line between paragraphs."""
    if len(nodes) == 1 and _is_leaf(nodes[0]) and not skip:
        return " ".join((nodes[0].text or "").split())
    return laid_out("".join(map(_printed, flow(nodes, skip))))


def laid_out(text: str) -> str:
    """Collapse the white space of a flow's text, and turn its gaps into line breaks."""
    text = " ".join(text.split())
    if BREAK not in text:
        return text
    return _BREAKS.sub(lambda gap: "\n" * min(gap[0].count(BREAK), 2), text).strip()


def _is_leaf(node: Node) -> bool:
    if isinstance(node, Text):
        return node.owner.tag != "pre"
    return not len(node) and node.tag != "pre" and node.tag not in UNSEEN


def has_text(node: Node) -> bool:
    """Whether the node shows a word or a number."""
    return any(isinstance(part, Text) and has_word(part.text) for part in flow([node]))


def is_alone(node: Node) -> bool:
    return not any(map(has_text, chain(preceding(node), following(node))))


def _printed(part: Text | str) -> str:
    if isinstance(part, str):
        return part
    return part.text.replace("\n", BREAK) if part.owner.tag == "pre" and not part.is_tail else part.text


def seen_text(nodes: Sequence[Node], skip: Callable[[Node], bool] | None, *, keep_layout: bool) -> str:
    """Like `text_of`, without what is unseen. With `keep_layout`, preformatted text keeps its white space."""
    pieces: list[str] = []
    previous: Text | None = None
    has_layout = False
    for part in flow(nodes, (lambda node: is_unseen(node) or skip(node)) if skip else is_unseen):
        if isinstance(part, str):
            pieces.append(part)
            continue
        text = part.text
        if previous and previous.text[-1:].isdigit() and text[:1].isdigit() and _is_raised(previous, part):
            pieces.append(" ")
        if ("\n" in text or "  " in text or "\t" in text) and _is_preformatted(part):
            text = text.translate(_PROTECT) if keep_layout else text.replace("\n", BREAK)
            has_layout = keep_layout
        pieces.append(text)
        previous = part
    if has_layout:
        return laid_out(_EDGE_OF_BLOCK.sub("", "".join(pieces))).translate(_RESTORE)
    return laid_out("".join(pieces))


def _is_raised(one: Text, other: Text) -> bool:
    """Whether one of two neighbouring texts is set apart, as the cents are in `19<sup>50</sup>`."""
    _, ours, theirs = fork(one, other)
    return any(
        node.tag in ("sup", "sub", "small") or _RAISED_CLASS.search(node.get("class", ""))
        for node in ours + theirs
        if not isinstance(node, Text)
    )


def _is_preformatted(text: Text) -> bool:
    holder = text.owner.getparent() if text.is_tail else text.owner
    if holder is None:
        return False
    if holder.tag in ("pre", "textarea") or _KEPT_SPACE.search(holder.get("style", "")):
        return True
    return next(holder.iterancestors("pre"), None) is not None
