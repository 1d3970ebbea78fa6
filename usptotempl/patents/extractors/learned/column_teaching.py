"""Learning the rules of one key's columns on some teachers, and checking them on the others."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from usptotempl.page import Page
from usptotempl.page.transcript import Transcript
from usptotempl.page.words import LONG_TEXT, kinship, squeeze
from usptotempl.patents.extractors.learned.columns import BY_KEY, COLUMNS, Column
from usptotempl.patents.extractors.learned.extractor import (
    DATE_KEYS,
    read_all,
    texts_of,
)
from usptotempl.patents.extractors.learned.spellings import Spelling
from usptotempl.patents.record import Patent
from usptotempl.repair.loop import Verdict, learn_and_check
from usptotempl.rules.learning.fields import FieldLearner
from usptotempl.rules.learning.learner import Learner
from usptotempl.rules.learning.weighing import Assumptions
from usptotempl.rules.rule import Field

FIRST_EXAMPLES = 3
MOST_PLACES = 20
SEVERAL = 3  # items or lines; more teach nothing new, and take longer
REQUIRED = ("number", "title", "inventors")
ESSENTIAL = (*REQUIRED, *DATE_KEYS)
USUAL = (*ESSENTIAL, "abstract", "filing_date", "application_number", "claims", "description")


class Teacher(NamedTuple):
    page: Page
    patent: Patent

    def printed(self, column: Column, spelling: Spelling) -> list[str] | None:
        """The column's values as the page prints them, or None if it does not print them all this way."""
        texts = []
        for value in column.known(self.patent):
            if not (text := value and spelling.find(self.page, value)):
                return None
            texts.append(text)
        return texts


class Passed(NamedTuple):
    field: Field
    spelling: Spelling


def learn_key(columns: Sequence[Column], teachers: Sequence[Teacher], learner: Learner) -> dict[str, Passed]:
    passed: dict[str, Passed] = {}
    for column in columns:
        # The last column of claims, and of parties, is only a second way to get the one before it.
        if {"claims", f"{column.key}.place"} & passed.keys():
            break
        attempts = (_learn_column(column, spelling, teachers, learner) for spelling in column.spellings)
        if result := next(filter(None, attempts), None):
            passed[column.name] = result
        elif not passed and column.key != "claims":
            break
    return passed


def _learn_column(
    column: Column, spelling: Spelling, teachers: Sequence[Teacher], learner: Learner
) -> Passed | None:
    """Rules that are right on every teacher, in this spelling."""
    printed = [teacher.printed(column, spelling) for teacher in teachers]
    if column.name == "claims" and not all(map(_numbers_show, printed, teachers)):
        return None  # a list that the browser numbers is the next column's to learn
    # Where a field is optional, its position is a neighbour's on the pages that lack it.
    is_optional = not all(printed) or column.key not in USUAL
    assumptions = Assumptions(
        guess=False,
        trust_in_positions=0 if is_optional and column.key not in ESSENTIAL else 0.5,
        more_lines=bool(column.source),  # it is gathered from any number of entries
    )
    shown = {at: texts for at, texts in enumerate(printed) if texts is not None}

    def learn(examples: Mapping[int, list[str]]) -> Field:
        wanted = {column.hint: (examples, column.is_list)}
        return FieldLearner(learner, [], assumptions).fields(wanted)[column.hint]

    def check(field: Field, examples: Collection[int]) -> Verdict[int]:
        found = [texts_of(field.read(finder)) for finder in learner.finders[: len(teachers)]]
        wrong = [
            at
            for at, teacher in enumerate(teachers)
            if not _is_right(spelling, found[at], printed[at], column.known(teacher.patent))
        ]
        if not wrong:
            return Verdict(not _is_mistakable(column, field, [teachers[at] for at in shown]), [])
        if not set(wrong).isdisjoint(examples):
            return Verdict(False, [])  # more examples cannot make a rule that fits these
        return Verdict(False, [at for at in wrong if _can_teach(column, printed[at], teachers[at].page)])

    best_first = dict(sorted(shown.items(), key=lambda each: _richness(each[1], teachers[each[0]].page)))
    field = learn_and_check(best_first, learn, check, first_examples=FIRST_EXAMPLES)
    return Passed(field, spelling) if field else None


def _places(text: str, page: Page) -> int:
    return page.derive(Transcript).whole.count(squeeze(text[:LONG_TEXT]))


def _can_teach(column: Column, texts: list[str] | None, page: Page) -> bool:
    """A list whose one item is found all over the page, as "CN" may be, shows nothing of its place."""
    if texts is None:
        return False
    return not (column.is_list and len(texts) == 1 and _places(texts[0], page) > MOST_PLACES)


def _richness(texts: list[str], page: Page) -> tuple[int, ...]:
    """The best examples sort first: several items, several lines, in few places on the page, and short."""
    if not texts:
        return (0,)
    lines = min(texts[0].count("\n"), SEVERAL) + (len(texts) == 1 and len(texts[0]) > LONG_TEXT)
    return -min(len(texts), SEVERAL), -lines, _places(texts[0], page), sum(map(len, texts))


def _numbers_show(printed: list[str] | None, teacher: Teacher) -> bool:
    claims = teacher.patent.claims
    return (
        not printed
        or not claims[0]["number"]
        or squeeze(printed[0]) != squeeze("".join(c["text"] for c in claims))
    )


def _is_right(spelling: Spelling, found: list[str], printed: list[str] | None, known: list[Any]) -> bool:
    values = read_all(spelling, found)
    if printed is None:  # the page does not print the value, or not so as to teach its spelling
        return not found or values == known or (values is None and None in known)
    return values is not None and plain(values) == plain(read_all(spelling, printed))


def plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: plain(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(plain, value))
    return squeeze(value).casefold() if isinstance(value, str) else value


def _is_mistakable(column: Column, field: Field, teachers: Sequence[Teacher]) -> bool:
    """Whether the rules may be reading another key, which neither a teacher nor a label rules out."""
    if column.key in REQUIRED or column != BY_KEY[column.key][0]:
        return False
    known = [column.known(teacher.patent) for teacher in teachers]
    twins = [
        other
        for other in COLUMNS
        if other.key != column.key and [other.known(teacher.patent) for teacher in teachers] == known
    ]
    return bool(twins) and not any(kinship(column.hint, text) > 0.5 for text in field.rules[0].wording)
