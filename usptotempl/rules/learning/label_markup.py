"""What the markup round a text says of its being a label."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from usptotempl.page.text import has_text, is_alone, text_of
from usptotempl.page.tree import Node, Text, children, following, lineage, preceding
from usptotempl.page.words import label_words
from usptotempl.rules.learning.routes import plain

LABEL_TAGS = frozenset({"th", "dt", "label", "legend", "caption", "summary"})
SECTION_HEADINGS = frozenset({"h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"})
HEADINGS = SECTION_HEADINGS | {"b", "strong"}
LABEL_CLASS = re.compile(r"label|lbl|\bkey\b|\bterm\b|caption", re.IGNORECASE)


def is_wordy(text: str) -> bool:
    """Whether the text is a few words without figures, as a label is."""
    return len(words := label_words(text)) <= 4 and not re.search(r"\d", "".join(words))


def wrappers_of(node: Text) -> list[Node]:
    """The text node and the elements that hold nothing else, the innermost first."""
    found: list[Node] = [node]
    for element in lineage(node)[-2:0:-1]:
        if not is_alone(found[-1]):
            break
        found.append(element)
    return found


def tags_around(node: Text) -> set[str]:
    return {plain(wrapper).tag for wrapper in wrappers_of(node)}


def is_marked(node: Text) -> bool:
    """Whether punctuation or markup says that the text is a label."""
    if node.text.rstrip().endswith((":", "：")) or tags_around(node) & LABEL_TAGS:
        return True
    classes = [value for wrapper in wrappers_of(node) for _, value in plain(wrapper).attributes]
    colon_follows = not node.is_tail and (node.owner.tail or "").lstrip().startswith(":")
    return colon_follows or any(map(LABEL_CLASS.search, classes))


def peers_of(node: Text) -> Iterator[str]:
    """The texts that hold the same place as this one in the pairs before and after its own."""
    cell = wrappers_of(node)[-1]
    row = lineage(cell)[-2]
    cells = with_text(children(row))
    at = cells.index(cell) if cell in cells else len(cells) - 1
    for other in cells[at % 2 :: 2] if len(cells) > 3 and len(cells) % 2 == 0 else ():
        if other != cell and plain(other) == plain(cell):
            yield text_of([other])
    if len(cells) > 1 and at in (0, len(cells) - 1):
        for other in with_text(preceding(row), 2) + with_text(following(row), 2):
            theirs = with_text(children(other))
            if len(theirs) > 1 and plain(peer := theirs[-1 if at else 0]) == plain(cell):
                yield text_of([peer])


def with_text(nodes: Iterator[Node], most: int = 200) -> list[Node]:
    return list(islice(filter(has_text, nodes), most))


def is_prominent(node: Text) -> bool:
    return is_marked(node) or bool(tags_around(node) & HEADINGS)
