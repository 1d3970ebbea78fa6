"""Slots that follow a label: words that the template's pages share, before words that they do not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from usptotempl.discovery.sample import Sample, opening_of, words_of
from usptotempl.discovery.slots import Name, Place, Slot, Value, holders_of, is_passed_over, line_of
from usptotempl.page import Element
from usptotempl.page.sight import text_nodes
from usptotempl.page.text import BLOCKS, first_words, has_text, is_alone
from usptotempl.page.tree import Node, Text, below, children, following, lineage
from usptotempl.page.words import has_word, label_words
from usptotempl.rules.division import RECORD
from usptotempl.rules.learning.label_markup import HEADINGS, is_marked
from usptotempl.rules.learning.routes import bare
from usptotempl.rules.surroundings import heads_other_items, is_in_menu

RAREST = 0.15  # the share of the pages that must have a label which is marked as one
USUAL = 0.6  # and one that is not
MOST_WORDS = 5
LONGEST_LABEL = 45
CELLS = ("td", "th", "dt")
_NEXT_LABEL = re.compile(r"[,;|·] [^\W\d]+(?: [^\W\d]+)?: ")


def labelled_slots(root: Element, sample: Sample) -> Iterator[Slot]:
    nodes = [node for node in text_nodes([root], is_passed_over) if has_word(node.text)]
    labels = {node for node in nodes if _is_label(node, sample)}
    openers = labels | {node for node in nodes if _inline_label(node, sample)}
    met = set()
    for node in filter(openers.__contains__, nodes):
        label = " ".join(node.text.split()) if node in labels else _inline_label(node, sample)
        holders = holders_of(node)
        is_firm = node not in labels or is_marked(node) or _is_heading(node)
        if is_in_menu(node) or sample.is_noise(holders[-1]) or heads_other_items(label):
            continue
        if (is_in_frame := sample.is_in_frame(holders[-1])) and not (is_firm and _is_in_side_panel(holders)):
            continue
        if node in labels:
            run = _after(_cell_of(node), openers)
            value = _value_of(run)
        else:
            run = [node, *_line(list(following(node)), openers)]
            value = line_of(*run).replace("：", ":", 1).partition(":")[2]
            value = _NEXT_LABEL.split(value)[0].strip()
        name = Name("label" if is_firm else "hint", label)
        if value and (place := Place(name.source, detail=(label_words(label),))) not in met:
            met.add(place)
            yield Slot(place, "label", value, (name,), run[0], is_in_frame)


def _is_label(node: Text, sample: Sample) -> bool:
    text = " ".join(node.text.split())
    is_too_long = len(text.split()) > MOST_WORDS or len(text) > LONGEST_LABEL
    if is_too_long or sample.texts[text] < 2 or text[0].isdigit() or text[0] in ",;":
        return False
    tags = [each.tag for each in holders_of(node)]
    if "h1" in tags or "title" in tags:
        return False
    if is_marked(node):
        return sample.share(text) >= RAREST
    if any(map(str.isdigit, text)) or "a" in tags[-2:]:
        return False
    if (tags[0] == RECORD or text[0].islower()) and not text.lower().endswith("by"):
        return False
    return sample.share(text) >= (2 * RAREST if _is_heading(node) else USUAL)


def _inline_label(node: Text, sample: Sample) -> str:
    label = opening_of(" ".join(node.text.split()))
    is_usual = sample.openings[label] >= max(2, RAREST * len(sample.roots))
    return label if is_usual and all(each.tag != "h1" for each in holders_of(node)) else ""


def _is_heading(node: Text) -> bool:
    line = lineage(node)
    holders = (at for at in range(len(line) - 1)[-2:] if bare(line[at]).tag in HEADINGS)
    return any(all(map(is_alone, line[at + 1 :])) for at in holders)


def _is_in_side_panel(holders: Sequence[Element]) -> bool:
    """A product's facts are often in one, beside its text."""
    return not any(
        each.tag in ("nav", "footer", "form") or "footer" in words_of(each) for each in holders[2:]
    )


def _cell_of(label: Text) -> Node:
    """The outermost node that holds nothing but the label."""
    cell: Node = label
    for holder in lineage(label)[-2:1:-1]:
        if not is_alone(cell) or bare(cell).tag in CELLS:
            break
        cell = holder
    return cell


def _after(cell: Node, openers: set[Text]) -> list[Node]:
    """The nodes of the value: the next cell, the blocks up to the next label, or the rest of the line."""
    tag = bare(cell).tag
    later = list(takewhile(lambda node: not _ends_a_section(node, openers), following(cell)))
    filled = list(filter(has_text, later))
    if tag in ("td", "th"):
        under = list(below(cell)) if tag == "th" and not filled else []
        return filled[:1] or (under if len(under) == 1 else [])
    if not filled:
        return []
    if tag == "dt":
        return list(takewhile(lambda node: bare(node).tag != "dt", filled))
    if tag in BLOCKS or bare(filled[0]).tag in BLOCKS:
        is_section = tag != "div" and (tag in HEADINGS or bare(filled[0]).tag == "p")
        blocks = filled if is_section else filled[:1]
        inner_labels = sum(node in openers and is_marked(node) for node in text_nodes(blocks))
        return blocks if inner_labels < 2 else []
    if _ends_a_line(filled[0]):  # an element that was left open
        return list(takewhile(lambda node: not _ends_a_line(node), children(filled[0])))
    line = _line(later[later.index(filled[0]) :], openers)
    is_marked_text = isinstance(cell, Text) and is_marked(cell)
    return line if is_marked_text or line_of(cell).endswith((":", "：")) else line[:1]


def _line(nodes: Sequence[Node], openers: set[Text]) -> list[Node]:
    """Up to the line's end, or the next label."""
    return list(takewhile(lambda node: not (_ends_a_line(node) or first_words(node) in openers), nodes))


def _ends_a_section(node: Node, openers: set[Text]) -> bool:
    if bare(node).tag in ("hr", "h1", "h2", "h3"):
        return True
    if (opener := first_words(node)) is None or opener not in openers:
        return False
    return is_marked(opener) or _is_heading(opener) or bool(opening_of(opener.text.strip()))


def _ends_a_line(node: Node) -> bool:
    if isinstance(node, Text):
        return False
    return node.tag == "br" or any(each.tag in BLOCKS for each in node.iter())


def _value_of(run: Sequence[Node]) -> Value:
    """A list, if items or links make up nearly all of it."""
    text = line_of(*run).strip(" :|·•,;")
    for tag in ("li", "dd", "a"):
        items = [item for node in run if not isinstance(node, Text) for item in _items(node, tag)]
        if len(items) > (tag == "dd") and sum(len(item) + 2 for item in items) >= 0.75 * len(text):
            return items
    return text if has_word(text) else ""


def _items(holder: Element, tag: str) -> Iterator[str]:
    """Of the innermost such elements. A link in brackets is a remark."""
    for each in holder.iter(tag):
        if (
            each.find(f".//{tag}") is None
            and not (each.tail or "").startswith(")")
            and (item := line_of(each))
        ):
            yield item
