"""Learning the records of a listing. Each part of the page is a small page, whose fields are learned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias

from lxml import etree

from usptotempl.page import Page
from usptotempl.page.text import BLOCKS
from usptotempl.page.words import squeeze, squeeze_all
from usptotempl.rules.division import Division, RecordNodes
from usptotempl.rules.learning.divisions import Divider, Split, routed
from usptotempl.rules.learning.fields import FieldLearner
from usptotempl.rules.learning.learner import Learner
from usptotempl.rules.rule import Field
from usptotempl.rules.ruleset import RecordRules, lone_text
from usptotempl.rules.steps import Finder

Row: TypeAlias = Mapping[str, list[str]]  # one record's texts, by field
MOST_SPLITS = 4
MOST_UNLABELLED = 60  # records
USUAL_SHARE = 0.9  # of the records, which must have a field for it to be a sign of one
FULL_ENOUGH = 0.7  # the share of values found, below which another division is tried
CLEARLY = 1.5
RARE = 1 / 3  # of the records: a field that all the given ones have, and fewer than these, may be misread


class Attempt(NamedTuple):
    """The listing that one division gives."""

    listing: RecordRules
    fill: float  # the share of its records' values that are found
    size: int  # its parts, on all the pages
    warnings: list[str]

    def is_clearly_fuller_than(self, other: Attempt) -> bool:
        return self.fill > CLEARLY * other.fill and self.fill * self.size > CLEARLY * other.fill * other.size


class RecordLearner:
    """Learns listings on the pages of `learner`. What the user should know is added to `warnings`."""

    def __init__(self, learner: Learner, warnings: list[str]) -> None:
        self.learner, self._warnings = learner, warnings

    def splits(self, number: int, rows: Sequence[Row]) -> list[Split]:
        """The likeliest ways to divide the example with this number."""
        return self.learner.pages[number].derive(Divider).splits(list(map(_texts, rows)))[:MOST_SPLITS]

    def listing(
        self,
        rows: Mapping[int, Sequence[Row]],
        lists: frozenset[str] = frozenset(),
        split: Split | None = None,
        *,
        warns: bool = True,
    ) -> RecordRules | None:
        """Rules that give these records, by example, and all the others. `lists` are the fields that are."""
        number = max(rows, key=lambda at: len(rows[at]))
        finders, divider = self.learner.finders, self.learner.pages[number].derive(Divider)
        others = [finder for at, finder in enumerate(finders) if at != number and rows.get(at, True)]
        best: Attempt | None = None
        for each in [split] if split else self.splits(number, rows[number]):
            attempt = self._read(routed(each, divider, finders[number], others), rows, lists)
            if attempt and (not best or attempt.is_clearly_fuller_than(best)):
                best = attempt
            if best and best.fill >= FULL_ENOUGH:
                break
        self._warnings += best.warnings if best and warns else []
        return _with_notices(best.listing, finders, rows) if best else None

    def _read(
        self, division: Division, rows: Mapping[int, Sequence[Row]], lists: frozenset[str]
    ) -> Attempt | None:
        parts = [division.parts(finder) for finder in self.learner.finders]
        examples: dict[RecordNodes, Row] = {}
        for number, given in rows.items():
            found = self.learner.pages[number].derive(Divider).align(parts[number], list(map(_texts, given)))
            if found is None:
                return None
            examples |= {parts[number][at]: row for at, row in zip(found, given, strict=True)}
        rest = [part for part in chain(*parts) if part not in examples]
        shown = [(_page_of(part), _texts(row)) for part, row in examples.items()]
        learner = Learner(shown, list(map(_page_of, rest[:: len(rest) // MOST_UNLABELLED + 1])))
        wanted = {
            name: ({at: row[name] for at, row in enumerate(examples.values()) if name in row}, name in lists)
            for name in dict.fromkeys(chain(*examples.values()))
        }
        warnings: list[str] = []
        fields = FieldLearner(learner, warnings).fields(wanted)
        for name, (values, _) in wanted.items():
            wrong = sum(
                squeeze_all(fields[name].read(learner.finders[at])) != squeeze_all(v)
                for at, v in values.items()
            )
            if 2 * wrong >= sum(map(bool, values.values())) > 0:
                return None
        fills = {name: sum(bool(field.read(p)) for p in learner.finders) for name, field in fields.items()}
        warnings += [
            f"field {name!r} is in each record that was given, but in only {fills[name]} of "
            f"{len(learner.finders)} in all. If more have it, give one of those as well."
            for name, (values, _) in wanted.items()
            if len(values) > 1 and all(values.values()) and fills[name] < RARE * len(learner.finders)
        ]
        fill = sum(fills.values()) / len(fills) / len(learner.finders)
        return Attempt(_record_rules(division, fields, fills), fill, sum(map(len, parts)), warnings)


def _with_notices(
    listing: RecordRules, pages: Sequence[Finder], given: Mapping[int, Sequence[Row]]
) -> RecordRules:
    """A lone record that several pages have, and that none lists beside others, is a notice."""
    found = [listing.find(page) for page in pages]
    lone = [squeeze(lone_text(each)) for at, each in enumerate(found) if not given.get(at)]
    listed = {
        text
        for at, each in enumerate(found)
        if len(each) > 1 or given.get(at)
        for record in each.values()
        for value in record.values()
        for text in squeeze_all(value)
    }
    return listing._replace(notices=tuple(sorted({t for t in lone if t and lone.count(t) > 1} - listed)))


def _record_rules(division: Division, fields: dict[str, Field], fills: Mapping[str, int]) -> RecordRules:
    """The less the markup says that a part is a record, the more of the usual fields it must have."""
    usual = [name for name, fill in fills.items() if fill >= USUAL_SHARE * max(fills.values())]
    match = division.boundary or division.steps[-1].match
    if any(value for _, value in match.attributes) or match.tag == "tr":
        return RecordRules(division, fields)
    if division.boundary and match.tag not in BLOCKS:  # any link might open a run
        return RecordRules(division, fields, least_fields=len(usual) // 2 + 1)
    return RecordRules(division, fields, key=usual[0], least_fields=(len(usual) + 1) // 2)


def _texts(row: Row) -> list[str]:
    return list(chain(*row.values()))


def _page_of(part: RecordNodes) -> Page:
    root = part.copy()
    page = Page(etree.tostring(root))
    page.root = root  # parsed again, a row would lose its cells
    return page
