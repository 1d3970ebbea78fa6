"""Finding how a page divides into records, from the values of the first few."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise

from usptotempl.page import Element, Page
from usptotempl.page.sight import is_in_sight
from usptotempl.page.text import BLOCKS, has_text, opening_of, text_of
from usptotempl.page.transcript import Transcript, seen_transcript
from usptotempl.page.tree import Node, Text, following, lineage, parent, preceding
from usptotempl.rules.division import Division, RecordNodes, opens_line
from usptotempl.rules.learning import families
from usptotempl.rules.learning.families import classes, shared_classes, with_classes
from usptotempl.rules.learning.proposals import FRAME_TAGS
from usptotempl.rules.learning.unprinted import Unprinted
from usptotempl.rules.steps import LONGEST_LABEL, Finder, Match
from usptotempl.rules.surroundings import heads_other_items, is_beside_the_listing

MOST_STARTS = 8  # occurrences of the first record's value, from which a division is looked for
MOST_BOUNDARIES = 6  # elements on either side of a value that are tried as the boundary of its run
LONGEST_PERIOD = 4  # siblings with one tag that make a record
FINER = 1.5  # a division of smaller elements must give this many times the records to be preferred
MOST_OTHER_PAGES = 8


@dataclass
class Split:
    """The example's page in parts. `given` says which of them are the records that the user gave."""

    division: Division  # without its steps
    parts: list[RecordNodes]
    given: list[int]
    strangers: list[RecordNodes]  # beside the parts, but unlike them
    mentions: int  # how many of the given values their parts only have within longer text
    is_askew: bool  # a value of the second record also stands before its part, with the first or after it

    @property
    def skips(self) -> bool:
        return self.given[-1] - self.given[0] >= len(self.given)

    def elements(self, parts: Sequence[RecordNodes]) -> list[Element]:
        """What the division's steps must reach to give these parts."""
        depth = -2 if self.division.boundary else -1
        nodes = (lineage(part.nodes[0])[depth] for part in parts)
        return list(dict.fromkeys(node for node in nodes if not isinstance(node, Text)))


class Divider:
    """Divides one example's page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._transcript = page.derive(Transcript)
        self._places = cache(self._find)
        self._holders = cache(lambda value: {up for node in self._places(value) for up in lineage(node)})
        self._exact_holders = cache(lambda value: {up for node in self._exact(value) for up in lineage(node)})

    def splits(self, records: Sequence[Sequence[str]]) -> list[Split]:
        """The divisions in which each record's values are in a part of their own, the likeliest first."""
        rarest = min(records[0], key=lambda value: len(self._places(value)))
        as_seen = all(any(map(is_in_sight, self._places(values[0])[:50])) for values in records)
        places = self._places(rarest)[:MOST_STARTS]
        found: list[Split] = []
        for node in dict.fromkeys(node for place in places for node in lineage(place)[2:]):
            blank = Division((), as_seen=as_seen, own_items=not is_beside_the_listing(node))
            own = list(islice(self._as_element(node, blank, records), 1))
            found += own
            if not own or len(records[0]) > 1:  # an element may only happen to repeat its neighbour's value
                found += self._in_run(node, blank, records)[:1]
        return _ranked(found)

    def align(self, parts: Sequence[RecordNodes], records: Sequence[Sequence[str]]) -> list[int] | None:
        """The number of the part that holds each record."""
        numbers = iter(range(len(parts)))
        given = [next((at for at in numbers if self._holds(parts[at], values)), -1) for values in records]
        return None if -1 in given else given

    def has_text_between(self, one: RecordNodes, other: RecordNodes) -> bool:
        return bool(self.text_between(one, other))

    def text_between(self, one: RecordNodes, other: RecordNodes) -> str:
        between = self._between(one, other)
        return " ".join(n.text for n in between if has_text(n) and n.text.strip() not in ("and", "or"))

    def _between(self, one: RecordNodes, other: RecordNodes) -> list[Text]:
        ours, theirs = self._transcript.numbers(one.nodes), self._transcript.numbers(other.nodes)
        return self._transcript.nodes[ours[-1] + 1 : theirs[0]] if ours and theirs else []

    def _find(self, value: str) -> list[Node]:
        spots = self._page.derive(seen_transcript).spots(value) + self._transcript.spots(value)
        printed = [self._transcript.nodes[spot.first] for spot in sorted(spots, key=lambda s: bool(s.slack))]
        unprinted = [holder.element for holder in self._page.derive(Unprinted).holders(value)]
        return list(dict.fromkeys([*printed, *unprinted]))

    def _exact(self, value: str) -> list[Node]:
        return [
            self._transcript.nodes[spot.first] for spot in self._transcript.spots(value) if not spot.slack
        ]

    def _holds(self, part: RecordNodes, values: Sequence[str]) -> bool:
        nodes = [*part.nodes, *(cell for _, cell in part.cells)]
        return all(not self._holders(value).isdisjoint(nodes) for value in values)

    def _as_element(self, node: Node, blank: Division, records: Sequence[Sequence[str]]) -> Iterator[Split]:
        """Divisions in which this node is the first record's element."""
        if not isinstance(node, Text) and (node.tag == "tr" or self._holds(RecordNodes((node,)), records[0])):
            for by_tags_alone in (False, True):
                yield from self._checked(blank, families.family(node, by_tags_alone=by_tags_alone), records)

    def _in_run(self, node: Node, blank: Division, records: Sequence[Sequence[str]]) -> list[Split]:
        """Divisions in which this node is in the first record's run."""
        holder = parent(node)
        if holder is None or not self._holds(RecordNodes((holder,)), records[0]):
            return []
        kin = families.family(holder, by_tags_alone=False)
        holders = [each for each in kin if families.are_akin(each, holder)]
        divisions = _run_divisions(node, blank)
        runs = [split for each in divisions for split in self._checked(each, holders, records)]
        return sorted(
            runs,
            key=lambda s: (
                s.skips,
                s.mentions,
                s.is_askew,
                s.division.every,
                s.given[0] > 0,
                len(s.strangers),
            ),
        )

    def _checked(
        self, division: Division, elements: list[Element], records: Sequence[Sequence[str]]
    ) -> Iterator[Split]:
        parts = division.divide(elements)
        given = self.align(parts, records)
        if given is None:
            return
        lacks_headings = len(parts[0].cells) > 1 and not any(heading for heading, _ in parts[0].cells)
        if given[0] == 1 and lacks_headings and not division.first_row_heads:
            yield from self._checked(division._replace(first_row_heads=True), elements, records)
        models = [parts[at] for at in given]
        if any(headings := tuple(heading for heading, _ in models[0].cells)) and not division.headings:
            yield from self._checked(division._replace(headings=headings), elements, records)
            return
        if division.boundary and not division.until and (until := _end_of_listing(parts, given)):
            yield from self._checked(division._replace(until=until), elements, records)
            return
        alike = [part for part in parts if part in models or is_like(part, models)]
        strangers = [part for part in parts if part not in alike]
        mentions = sum(
            self._exact_holders(value).isdisjoint(part.nodes)
            for part, values in zip(models, records, strict=True)
            for value in values
        )
        is_askew = len(models) > 1 and self._stands_before(set(records[1]) - set(records[0]), *models[:2])
        yield Split(division, alike, [alike.index(model) for model in models], strangers, mentions, is_askew)

    def _stands_before(self, values: set[str], first: RecordNodes, second: RecordNodes) -> bool:
        between = set(self._between(first, second))
        return any(
            between.intersection(self._exact(value)) or self._exact_holders(value).intersection(first.nodes)
            for value in values
        )


def _ranked(splits: list[Split]) -> list[Split]:
    """Outer elements come before inner ones, unless they are rows of a grid that hold several records."""

    def faults(split: Split) -> tuple[int, ...]:
        tags = {
            node.tag for node in lineage(split.parts[split.given[0]].nodes[0]) if not isinstance(node, Text)
        }
        is_run = bool(split.division.boundary)
        return (
            split.skips,
            len(split.parts) < 2,
            bool(tags & FRAME_TAGS),
            split.mentions,
            split.is_askew,
            split.division.every,
            split.given[0] > 0,
            is_run,
        )

    ranked: list[Split] = []
    for split in sorted(splits, key=faults):
        is_finer = ranked and faults(split) == faults(ranked[0])
        ranked.insert(
            0 if is_finer and len(split.parts) >= FINER * len(ranked[0].parts) else len(ranked), split
        )
    return ranked


def _run_divisions(node: Node, blank: Division) -> Iterator[Division]:
    """Ways to divide the node's siblings into runs: at an element before it, or at a rule or break after."""
    before = (each for each in [node, *preceding(node)] if not isinstance(each, Text))
    for element in islice(before, MOST_BOUNDARIES):
        names = classes(element)[:1]
        match = Match(element.tag, (("class", names[0] if names else ""),))
        is_inline = element.tag not in BLOCKS and element.tag != "br"
        division = blank._replace(boundary=match, opens_line=is_inline and opens_line(element))
        yield from (division._replace(every=every) for every in range(1, LONGEST_PERIOD + 1))
    after = (each for each in following(node) if not isinstance(each, Text))
    for tag in sorted({each.tag for each in islice(after, MOST_BOUNDARIES)} & {"hr", "br"}, reverse=True):
        division = blank._replace(boundary=Match(tag), closes=True)
        yield from (division._replace(every=every) for every in range(1, LONGEST_PERIOD + 1))


def _kind(element: Element) -> Match:
    return with_classes(element.tag, classes(element)[:1])


def _end_of_listing(parts: Sequence[RecordNodes], given: Sequence[int]) -> tuple[Match, ...]:
    """The blocks in the last run that no other run has, such as the links to further pages."""
    if given[-1] == len(parts) - 1:
        return ()
    inner = [node for part in parts[:-1] for node in part.nodes]
    blocks = (node for node in parts[-1].nodes if not isinstance(node, Text) and node.tag in BLOCKS)
    return tuple(dict.fromkeys(kind for kind in map(_kind, blocks) if not any(map(kind.fits, inner))))


def traits(part: RecordNodes) -> set[object]:
    """The kinds of element in the part, below its own; for a row with headings, these."""
    if headings := {heading for heading, _ in part.cells if heading}:
        return set(headings)
    elements = [node for node in part.nodes if not isinstance(node, Text)]
    inner = [each for element in elements for each in element.iterdescendants()]
    return {_kind(each) for each in (inner + elements if len(part.nodes) > 1 else inner)}


def is_like(part: RecordNodes, models: Sequence[RecordNodes]) -> bool:
    """Whether the part is built as the given records are. One of another class must have all their parts."""
    usual = set.intersection(*map(traits, models))
    shared = len(usual & traits(part))
    nodes = [node for each in (part, *models) for node in each.nodes]
    cards = [node for node in nodes if not isinstance(node, Text)]
    if (
        len(cards) == len(nodes) == len(models) + 1
        and not part.cells
        and (names := shared_classes(cards[1:]))
    ):
        if classes(cards[0])[:1] == names[:1] or shared == len(usual) > 1:
            return True
        if set(names).isdisjoint(classes(cards[0])):
            return False
    return 2 * shared >= len(usual)


def routed(split: Split, divider: Divider, page: Finder, others: Sequence[Finder]) -> Division:
    """The split's division, with the steps that best find its parts here and like ones on other pages."""
    others = others[:MOST_OTHER_PAGES]
    models = [split.parts[at] for at in split.given]
    wanted = _intended_parts(split, divider)
    heading = _heading(split)
    wanted = [part for part in wanted if not (heading and part is split.parts[0])]
    unwanted = [part for part in split.parts + split.strangers if part not in wanted]
    blank = split.division._replace(unless=_marks_of(unwanted, wanted) + heading)
    divide = cache(lambda finder, found: blank.divide(list(found)))
    heads = {part.nodes[0] for part in wanted}

    def parts(division: Division, finder: Finder) -> list[RecordNodes]:
        return divide(finder, tuple(division.elements(finder)))

    def errors(division: Division) -> tuple[int, int]:
        found = parts(division, page)
        extra = [part for part in found if part.nodes[0] not in heads]
        return len(heads) - len(found) + len(extra), sum(is_like(part, models) for part in extra)

    @cache
    def merit_on(finder: Finder, found: tuple[Element, ...]) -> tuple[int, int]:
        likes = [is_like(part, models) for part in divide(finder, found)]
        return sum(likes), len(likes) - sum(likes)

    def merit(division: Division) -> tuple[int, int, int]:
        counts = [merit_on(finder, tuple(division.elements(finder))) for finder in others]
        strangers = sum(unlike for _, unlike in counts) + len(parts(division, page))
        return sum(bool(like) for like, _ in counts), sum(like for like, _ in counts), -strangers

    options = [
        blank._replace(steps=route) for route in families.routes_to(split.elements(wanted), page, others)
    ]
    fewest = min(map(errors, options))
    return max((option for option in options if errors(option) == fewest), key=merit)


def _heading(split: Split) -> tuple[Match, ...]:
    """A row of headings that is built like a record: a few words, before the first that the user gave."""
    head, words = split.parts[0].nodes[0], text_of(split.parts[0].nodes)
    if split.given[0] != 1 or isinstance(head, Text) or any(map(str.isdigit, words)) or len(split.given) < 2:
        return ()
    if split.parts[0].copy().find(".//a") is not None or len(words) > 2 * LONGEST_LABEL:
        return ()
    match = Match(head.tag, label=" ".join(opening_of(head).split()))
    return () if any(match.fits(part.nodes[0]) for part in split.parts[1:]) else (match,)


def _intended_parts(split: Split, divider: Divider) -> list[RecordNodes]:
    """All the parts, unless the given ones are set apart from the rest by a heading or the like."""
    parts, first, last = split.parts, split.given[0], split.given[-1]
    if split.skips:
        skipped = [parts[at] for at in range(first, last) if at not in split.given]
        marks = _marks_of(skipped, [parts[at] for at in split.given])
        return [part for part in parts if not any(mark.fits(part.nodes[0]) for mark in marks)]
    gaps = [at for at, pair in enumerate(pairwise(parts), 1) if divider.has_text_between(*pair)]
    if first in gaps:
        return parts[first : next((gap for gap in gaps if gap > last), None)]
    if len(split.given) > 2 and gaps[:1] == [last + 1]:
        return parts[: last + 1]
    later = (at for at in gaps if at > last)
    offers = (at for at in later if heads_other_items(divider.text_between(*parts[at - 1 : at + 1])))
    return parts[: next(offers, None)]


def _marks_of(unwanted: Sequence[RecordNodes], wanted: Sequence[RecordNodes]) -> tuple[Match, ...]:
    """For the element that is or opens each unwanted part, a class that no wanted one has."""

    def heads(parts: Sequence[RecordNodes]) -> list[Element]:
        return [head for part in parts if not isinstance(head := part.nodes[0], Text)]

    taken = {name for element in heads(wanted) for name in classes(element)}
    own = ((each.tag, [name for name in classes(each) if name not in taken]) for each in heads(unwanted))
    return tuple(dict.fromkeys(with_classes(tag, names[:1]) for tag, names in own if names))
