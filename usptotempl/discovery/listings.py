"""Finding the records of a listing: siblings that are built alike, and differ in their words."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from usptotempl.discovery.sample import Sample, words_of
from usptotempl.discovery.slots import HEADINGS, holders_of, holds, line_of, shown
from usptotempl.page import Element
from usptotempl.page.figures import figure_of
from usptotempl.page.sight import is_unseen
from usptotempl.page.text import BLOCKS, pieces_of
from usptotempl.page.tree import Inherited, Node, Text, children
from usptotempl.rules.division import Division, RecordNodes
from usptotempl.rules.inserts import is_thread
from usptotempl.rules.steps import Match

MOST_OF_THE_PAGE = 0.5  # of its own text, which the records of a listing hold
FEWEST = 3  # records on some page
MOST_COMPARED = 60
HEADLINE = 4  # words
LONGEST_LEAD = 200  # characters of a teaser before its link

Content = dict[Element, list[str]]  # a page's texts, without its frame and noise


class Listing(NamedTuple):
    parts: list[list[RecordNodes]]  # of each page
    words: str  # the name of a record's element, or of what holds them
    is_the_content: bool  # and not a section of the page, as its reviews are
    share: float  # of the pages' own text
    depth: int

    @property
    def size(self) -> int:
        return sum(map(len, self.parts))

    @property
    def elements(self) -> list[Element]:
        nodes = (node for page in self.parts for record in page for node in record.nodes)
        return [node for node in nodes if isinstance(node, Element)]


def listings_in(sample: Sample) -> tuple[Listing | None, set[Element]]:
    """The records of the pages' own items, if any; and the elements of teasers for other pages."""
    found = list(_candidates(sample))
    best = _fullest([each for each in found if each.is_the_content])
    if best and best.is_the_content and best.share >= MOST_OF_THE_PAGE:
        return best, set()
    remarks = _fullest([each for each in found if not each.is_the_content])
    teasers = (each.elements for each in found if each.is_the_content and _are_teasers(each.elements))
    return remarks, {element for elements in teasers for element in elements}


def _fullest(found: Sequence[Listing]) -> Listing | None:
    """Rows of a grid hold as much as their cards do, so the most numerous wins, and then the outermost."""
    most_text = max((each.share for each in found), default=0)
    found = [each for each in found if each.share >= 0.85 * most_text]
    most_records = max((each.size for each in found), default=0)
    near = (each for each in found if each.size >= 0.85 * most_records)
    return min(near, key=lambda each: each.depth, default=None)


def _are_teasers(elements: Sequence[Element]) -> bool:
    """Whether most lead with a link that has a headline or a picture. A tag or an author has fewer words."""

    def is_teaser(element: Element) -> bool:
        lead = 0
        for each in element.iter():
            is_link = each.tag == "a" and not each.get("href", "#").startswith("#")
            if is_link and (len(line_of(each).split()) >= HEADLINE or holds(each, "img")):
                return lead <= LONGEST_LEAD
            lead += len((each.text or "").strip()) + len((each.tail or "").strip())
        return False

    return 2 * sum(map(is_teaser, elements)) > len(elements)


def _candidates(sample: Sample) -> Iterator[Listing]:
    is_remark = Inherited(_holds_remarks)
    contents = [_content_of(root, sample, is_remark) for root in sample.roots]
    fixed = _fixed_texts(contents)
    sizes = _own_text_sizes(contents, fixed)
    places: dict[tuple[str, ...], list[list[Element]]] = defaultdict(lambda: [[] for _ in sample.roots])
    for at, root in enumerate(sample.roots):
        for element in shown(root):
            if (element.tag in BLOCKS or element.tag == "a") and sizes[element] and element is not root:
                places[*sample.path_of(element)[:-1], element.tag][at].append(element)
    total = sum(sizes[root] for root in sample.roots) or 1
    for path, pages in places.items():
        is_repeated = max(map(len, pages)) >= FEWEST and 2 * sum(map(bool, pages)) >= len(pages)
        if not is_repeated or path[-1] == "p" or _is_a_layout([[sizes[e] for e in page] for page in pages]):
            continue
        elements = [each for page in pages for each in page]
        [(name, _)] = Counter(map(sample.name_of, elements)).most_common(1)
        parts = list(map(_runs, pages)) if _open_runs(elements) else [_called(name, p, sample) for p in pages]
        held = [[_size_of(record, sizes) for record in page] for page in parts]
        # Most of a site's tags list one post. Other things that seldom repeat are no records.
        firsts = [node for page in parts for record in page if isinstance(node := record.nodes[0], Element)]
        is_usual = median([len(page) for page in parts if page] or [0]) > 1 or _are_teasers(firsts)
        if is_usual and not _is_a_layout(held) and _are_records(parts, fixed):
            words = name or sample.name_of(holders_of(elements[0])[-2])
            yield Listing(parts, words, not is_remark(elements[0]), sum(map(sum, held)) / total, len(path))


def _content_of(root: Element, sample: Sample, is_remark: Inherited) -> Content:
    def texts_of(element: Element) -> list[str]:
        if sample.is_in_frame(element) or (sample.is_noise(element) and not is_remark(element)):
            return []
        return [" ".join(node.text.split()) for node in children(element) if isinstance(node, Text)]

    return {element: texts_of(element) for element in shown(root)}


def _fixed_texts(pages: Sequence[Content]) -> set[str]:
    """The template's. The frame does not count, since a cart there may name the records on every page."""
    counts = Counter(text for page in pages for text in set[str]().union(*page.values()))
    return {text for text, count in counts.items() if 2 * count > len(pages) > 2}


def _own_text_sizes(pages: Sequence[Content], fixed: set[str]) -> Counter[Element | None]:
    """How much text each element holds that is neither the template's nor noise."""
    sizes: Counter[Element | None] = Counter()
    for element, texts in (each for page in pages for each in reversed(page.items())):
        sizes[element] += sum(len(text) for text in texts if text not in fixed)
        sizes[element.getparent()] += sizes[element]
    return sizes


def _holds_remarks(node: Node) -> bool:
    """Whether it holds readers' comments or reviews."""
    if not isinstance(node, Element) or node.tag in ("html", "body"):
        return False
    return ("review" in words_of(node) or is_thread(node)) and not holds(node, "h1")


def _size_of(record: RecordNodes, sizes: Counter[Element | None]) -> int:
    return sum(len(node.text.strip()) if isinstance(node, Text) else sizes[node] for node in record.nodes)


def _is_a_layout(sizes: Sequence[Sequence[int]]) -> bool:
    """Whether they are a page's rows or columns, of which one has the content."""
    several = [page for page in sizes if len(page) >= FEWEST]
    return 2 * sum(max(page) > 0.6 * sum(page) for page in several) > len(several)


def _open_runs(elements: Sequence[Element]) -> bool:
    """Whether each opens a record that has no element of its own: it is a term, or a linked headline."""
    if (tag := elements[0].tag) == "dt":
        return True
    is_bare = tag in (*HEADINGS, "a") and not any(holds(each, "div", "p") for each in elements)
    return is_bare and _are_teasers(elements)


def _runs(openers: Sequence[Element]) -> list[RecordNodes]:
    if not openers:
        return []
    tag, holders = openers[0].tag, dict.fromkeys(holders_of(each)[-2] for each in openers)
    return Division((), boundary=Match(tag), opens_line=tag == "a").divide(list(holders))


def _called(name: str, elements: Sequence[Element], sample: Sample) -> list[RecordNodes]:
    def is_one(element: Element) -> bool:
        return element.tag == "tr" or name in (sample.name_of(element), *element.get("class", "").split())

    return Division(()).divide(list(filter(is_one, elements)))


def _are_records(pages: Sequence[Sequence[RecordNodes]], fixed: set[str]) -> bool:
    """Whether each holds several values in the same places, and they are no table of labels and values."""
    records = [part.copy() for page in pages for part in page[:MOST_COMPARED]][:MOST_COMPARED]
    if len(records) < FEWEST:
        return False
    places = Counter(place for record in records for place in _places(record))
    openings = Counter(next(pieces_of(record, is_unseen), "") for record in records)
    labels = [n for text, n in openings.items() if " ".join(text.split()) in fixed and not figure_of(text)]
    is_of_labels = 2 * sum(labels) > len(records) and 2 * len(labels) > median(
        len(page) for page in pages if page
    )
    return sum(n >= 0.7 * len(records) for n in places.values()) > 1 and not is_of_labels


def _places(record: Element) -> set[tuple[object, ...]]:
    """Where it has a text or a link."""
    places = set[tuple[object, ...]]()
    for element in record.iter():
        path = [(each.tag, *each.get("class", "").split()[:1]) for each in holders_of(element)[2:]]
        if any(node.text.strip() for node in children(element) if isinstance(node, Text)):
            places.add((*path, len(list(element.itersiblings("td", preceding=True)))))
        if element.get("href"):
            places.add((*path, "link"))
    return places
