"""Slots that follow a label: words that the template's pages share, before words that they do not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from usptotempl.discovery.slots import Sample, Slot, Value, is_passed_over, line_of, opening_of
from usptotempl.page import Element
from usptotempl.page.sight import text_nodes
from usptotempl.page.text import BLOCKS, first_words, has_text, is_alone
from usptotempl.page.tree import Node, Text, below, children, following, lineage
from usptotempl.page.words import has_word, label_words
from usptotempl.rules.division import RECORD
from usptotempl.rules.learning.labels import HEADINGS, is_marked
from usptotempl.rules.learning.routes import bare
from usptotempl.rules.surroundings import heads_other_items, is_in_menu

RAREST = 0.15  # the share of the pages that must have a label which is marked as one
USUAL = 0.6  # and one that is not
MOST_WORDS = 5
CELLS = ("td", "th", "dt")


def labelled_slots(root: Element, sample: Sample) -> Iterator[Slot]:
    nodes = [node for node in text_nodes([root], is_passed_over) if has_word(node.text)]
    labels = {node for node in nodes if _is_label(node, sample)}
    openers = labels | {node for node in nodes if _inline_label(node, sample)}
    met = set()
    for node in (node for node in nodes if node in openers):
        label = " ".join(node.text.split()) if node in labels else _inline_label(node, sample)
        holders = [each for each in lineage(node) if not isinstance(each, Text)]
        is_firm = node not in labels or is_marked(node) or _is_heading(node)
        if is_in_menu(node) or sample.is_noise(holders[-1]) or heads_other_items(label):
            continue
        if (is_in_frame := sample.is_in_frame(holders[-1])) and not (is_firm and _is_in_side_panel(holders)):
            continue
        if node in labels:
            run = _after(_cell_of(node), openers)
            value = _value_of(run)
        else:
            run = [node, *_rest_of_line(node, openers)]
            value = line_of(*run).replace("：", ":", 1).partition(":")[2].strip()
        if value and (key := ("label", label_words(label), is_firm)) not in met:
            met.add(key)
            yield Slot(key, "label", value, label if is_firm else f"{label}?", run[0], is_in_frame)


def _is_label(node: Text, sample: Sample) -> bool:
    text = " ".join(node.text.split())
    if len(text.split()) > MOST_WORDS or len(text) > 45 or sample.texts[text] < 2 or text[0].isdigit():
        return False
    if any(bare(each).tag in ("h1", "title") for each in lineage(node)):
        return False
    if is_marked(node):
        return sample.share(text) >= RAREST
    is_link = any(bare(each).tag == "a" for each in lineage(node)[-3:])
    if any(map(str.isdigit, text)) or (lineage(node)[0].tag == RECORD and not text.lower().endswith("by")):  # type: ignore[union-attr]
        return False
    is_in_a_sentence = text[0].islower() and not text.endswith("by")
    return not (is_link or is_in_a_sentence) and sample.share(text) >= (
        2 * RAREST if _is_heading(node) else USUAL
    )


def _inline_label(node: Text, sample: Sample) -> str:
    label = opening_of(" ".join(node.text.split()))
    is_usual = sample.openings[label] >= max(2, RAREST * len(sample.roots))
    return label if is_usual and not any(bare(each).tag == "h1" for each in lineage(node)) else ""


def _is_heading(node: Text) -> bool:
    line = lineage(node)
    holders = (at for at in range(len(line) - 1)[-2:] if bare(line[at]).tag in HEADINGS)
    return any(all(map(is_alone, line[at + 1 :])) for at in holders)


def _is_in_side_panel(holders: Sequence[Element]) -> bool:
    """A product's facts are often in one, beside its text."""
    return not any(
        each.tag in ("nav", "footer", "form") or "footer" in each.get("class", "") + each.get("id", "")
        for each in holders[2:]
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
    """The nodes of the value: the next cell, the rest of the line, or the blocks up to the next label."""
    tag = bare(cell).tag
    later = [*takewhile(lambda node: not _ends_a_section(node, openers), following(cell))]
    filled = [node for node in later if has_text(node)]
    if tag in ("td", "th"):
        under = [*below(cell)] if not filled and tag == "th" else []
        return filled[:1] or (under if len(under) == 1 else [])
    if tag == "dt":
        return [*takewhile(lambda node: bare(node).tag != "dt", filled)]
    if tag in BLOCKS or not filled or bare(filled[0]).tag in BLOCKS:
        is_section = tag in HEADINGS or bare(filled[0] if filled else cell).tag == "p"
        kept = filled if is_section and tag != "div" else filled[:1]
        inner = sum(node in openers and is_marked(node) for node in text_nodes(kept))
        return kept if inner < 2 else []
    start = later.index(filled[0])
    if _ends_a_line(filled[0]):  # an element that was left open
        return [*takewhile(lambda node: not _ends_a_line(node), children(filled[0]))]
    line = [*takewhile(lambda node: not (_ends_a_line(node) or first_words(node) in openers), later[start:])]
    return (
        line
        if isinstance(cell, Text) and is_marked(cell) or line_of(cell).endswith((":", "："))
        else line[:1]
    )


def _rest_of_line(node: Text, openers: set[Text]) -> list[Node]:
    later = takewhile(lambda each: not (_ends_a_line(each) or first_words(each) in openers), following(node))
    return list(later)


def _ends_a_section(node: Node, openers: set[Text]) -> bool:
    opener = first_words(node)
    is_firm = (
        opener in openers
        and opener is not None
        and (is_marked(opener) or _is_heading(opener) or bool(opening_of(opener.text.strip())))
    )
    return is_firm or bare(node).tag in ("hr", "h1", "h2", "h3")


def _ends_a_line(node: Node) -> bool:
    return not isinstance(node, Text) and (
        node.tag == "br" or any(each.tag in BLOCKS for each in node.iter())
    )


def _value_of(run: Sequence[Node]) -> Value:
    """A list, if items or links make up nearly all of it."""
    text = line_of(*run).strip(" :|·•,;")
    for tag in ("li", "dd", "a"):
        found = [
            each
            for node in run
            if not isinstance(node, Text)
            for each in node.iter(tag)
            if not (each.tail or "").startswith(")")
        ]
        items = [
            item
            for each in found
            if (item := line_of(each)) and next(each.iterdescendants(tag), None) is None
        ]
        if (
            items
            and sum(map(len, items)) >= 0.75 * len(text) - 2 * len(items)
            and (tag != "dd" or len(items) > 1)
        ):
            return items
    return text if has_word(text) else ""
