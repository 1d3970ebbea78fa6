"""Finding the records of a listing: siblings that are built alike, and differ in their words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from usptotempl.discovery.slots import Sample, shown
from usptotempl.page import Element
from usptotempl.page.sight import is_unseen
from usptotempl.page.text import BLOCKS, pieces_of
from usptotempl.page.tree import Inherited, Node, children
from usptotempl.rules.division import Division, RecordNodes
from usptotempl.rules.inserts import is_thread
from usptotempl.rules.steps import Match

MOST_OF_THE_PAGE = 0.5  # of its own text, which the records of a listing hold
FEWEST = 3  # records on some page


class Listing(NamedTuple):
    parts: list[list[RecordNodes]]  # of each page
    words: str  # the name of a record's element, or of what holds them
    is_the_content: bool  # and not a section of the page, as its reviews are


def listing_of(sample: Sample) -> Listing | None:
    """The records that hold the most of these pages' own text, if they are of the pages' own items."""
    groups: dict[tuple[str, ...], list[list[Element]]] = defaultdict(lambda: [[] for _ in sample.roots])
    sizes: Counter[Element] = Counter()
    is_remark = Inherited(_holds_remarks)
    for at, root in enumerate(sample.roots):
        for element in reversed(list(shown(root))):
            own = (
                " ".join(text.split()) for text in (element.text, *(each.tail for each in element)) if text
            )
            is_counted = not sample.is_in_frame(element) and (
                is_remark(element) or not sample.is_noise(element)
            )
            sizes[element] += is_counted * sum(
                len(text) for text in own if sample.share(text) <= 0.5 or len(sample.roots) < 3
            )
            sizes[element.getparent()] += sizes[element]  # type: ignore[index]
            if element.tag in BLOCKS | {"a"} and sizes[element] and element.getparent() is not None:
                groups[(*sample.path_of(element)[:-1], element.tag)][at].insert(0, element)
    total = sum(sizes[root] for root in sample.roots) or 1
    found = [
        (sum(sizes[each] for page in pages for each in page) / total, len(path), listing)
        for path, pages in groups.items()
        if max(map(len, pages)) >= FEWEST and 2 * sum(map(bool, pages)) >= len(pages)
        if not _is_a_layout(pages, sizes)
        for listing in _as_records(pages, sample)
    ]
    best = max((share for share, _, _ in found), default=0)
    # Rows of a grid hold as much as their cards do, so the most numerous wins, and then the outermost.
    near = (each for each in found if each[0] >= 0.85 * best)
    share, _, listing = max(
        near, key=lambda each: (sum(map(len, each[2].parts)) ** 0.1 // 0.02, -each[1]), default=(0, 0, None)
    )
    if listing is None:
        return None
    first = next(part.nodes[0] for parts in listing.parts for part in parts)
    is_section = is_remark(first)
    return (
        listing._replace(is_the_content=not is_section) if share >= MOST_OF_THE_PAGE or is_section else None
    )


def _is_a_layout(pages: Sequence[Sequence[Element]], sizes: Counter[Element]) -> bool:
    """Whether they are a page's rows or columns, of which one has the content."""
    several = [[sizes[each] for each in page] for page in pages if len(page) >= FEWEST]
    return 2 * sum(max(page) > 0.6 * sum(page) for page in several) > len(several)


def _holds_remarks(node: Node) -> bool:
    """Whether it holds readers' comments or reviews."""
    if (
        not isinstance(node, Element)
        or node.tag in ("html", "body")
        or next(node.iter("h1"), None) is not None
    ):
        return False
    return "review" in f"{node.get('class')} {node.get('id')}".lower() or is_thread(node)


def _as_records(pages: Sequence[Sequence[Element]], sample: Sample) -> Iterator[Listing]:
    """The commonest sort among these elements, if each holds several values in the same places."""
    first = next(each for page in pages for each in page)
    [(name, _)] = Counter(sample.name_of(each) for page in pages for each in page).most_common(1)
    division = Division((), boundary=Match("dt") if first.tag == "dt" else None)
    if division.boundary:
        parts = [division.divide([*dict.fromkeys(each.getparent() for each in page)]) for page in pages]  # type: ignore[list-item]
    else:
        alike = (
            [
                each
                for each in page
                if each.tag == "tr" or name in (sample.name_of(each), *each.get("class", "").split())
            ]
            for page in pages
        )
        parts = list(map(division.divide, alike))
    records = [part for page in parts for part in page][:60]
    if len(records) < FEWEST or first.tag in ("p", "a") or median(len(page) for page in parts if page) < 2:
        return
    shapes = [_places(part) for part in records]
    usual = {
        place for place, n in Counter(p for each in shapes for p in each).items() if n >= 0.7 * len(shapes)
    }
    openings = Counter(next(pieces_of(part.copy(), is_unseen), "") for part in records)
    labels = [n for text, n in openings.items() if sample.share(text) > 0.5 and len(sample.roots) > 2]
    is_of_labels = sum(labels) > 0.5 * len(records) and len(labels) > 0.5 * median(
        len(page) for page in parts if page
    )
    if len(usual) > 1 and not is_of_labels:
        holder = first.getparent()
        yield Listing(parts, name or (sample.name_of(holder) if holder is not None else ""), True)


def _places(part: RecordNodes) -> set[tuple[object, ...]]:
    """Where it has a text or a link."""
    root, places = part.copy(), set[tuple[object, ...]]()
    for element in root.iter():
        path = tuple(
            (each.tag, each.get("class", "").split()[:1] == [] or each.get("class", "").split()[0])
            for each in [element, *element.iterancestors()][:-2]
        )
        number = element.getparent().index(element) if element.tag == "td" else 0  # type: ignore[union-attr]
        if any(node.text.strip() for node in children(element) if not isinstance(node, Element)):
            places.add((*path, number))
        if element.get("href"):
            places.add((*path, "link"))
    return places
