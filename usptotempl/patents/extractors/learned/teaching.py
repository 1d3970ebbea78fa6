"""The teachers of a patent's columns, and the test that their rules must pass: right on every one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

from usptotempl.page import Page, PageRefused
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.transcript import Transcript
from usptotempl.page.words import LONG_TEXT, kinship, squeeze
from usptotempl.patents.extractors.ending import is_closed
from usptotempl.patents.extractors.learned.columns import BY_KEY, BY_NAME, COLUMNS, MEMBERS, Column
from usptotempl.patents.extractors.learned.extractor import (
    DATE_KEYS,
    LearnedExtractor,
    read_all,
    texts_of,
    with_text_escaped,
)
from usptotempl.patents.extractors.learned.relabelling import Relabelled, relabel
from usptotempl.patents.extractors.learned.spellings import Spelling
from usptotempl.patents.extractors.learned.wording import (
    TeacherText,
    Wording,
    learn_wording,
    remainders,
    text_tags,
)
from usptotempl.patents.record import NotAPatentPage, Patent
from usptotempl.repair.loop import Verdict, learn_and_check
from usptotempl.rules.learning.fields import FieldLearner
from usptotempl.rules.learning.labels import TextJudge
from usptotempl.rules.learning.learner import Learner, sample_pages
from usptotempl.rules.learning.weighing import Assumptions, RuleChooser
from usptotempl.rules.rule import Field

FIRST_EXAMPLES = 3
MOST_PLACES = 20
SEVERAL = 3  # items or lines; more teach nothing new, and take longer
UNLABELLED_BYTES, FEWEST_UNLABELLED = 400_000, 5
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


class _ShortPagesLearner(Learner):
    """Chooses among rules on the short pages. Those chosen are then checked on every teacher."""

    def __init__(self, examples: Sequence[tuple[Page, Sequence[str]]], unlabelled: Sequence[Page]) -> None:
        super().__init__(examples, unlabelled)
        self.wordings = [
            TextJudge(_shortest(other for other in self.pages if other.body != page.body), data)
            for page, data in examples
        ]

    def chooser(
        self, name: str, values: Mapping[int, list[str]], is_list: bool, assumptions: Assumptions
    ) -> RuleChooser:
        chooser = super().chooser(name, values, is_list, assumptions)
        finders = dict(zip(self.pages, self.finders, strict=True))
        short = _shortest(page for at, page in enumerate(self.pages) if at not in values)
        chooser.pages = [finders[page] for page in short]
        return chooser


def teach(
    lessons: Sequence[tuple[Page, Patent]], pages: Sequence[Page]
) -> LearnedExtractor | Relabelled | None:
    """An extractor for the layout of the lessons' pages, or None if number, title, date or inventors fail.

    Each lesson is a page and its true record. `pages` are more of the layout, without records.
    """
    teachers = list(
        {patent.number: Teacher(page, patent) for page, patent in lessons if _parses(page)}.values()
    )
    if len(teachers) < 2:
        return None
    if relabelled := relabel(teachers):
        return relabelled
    taught = {page.body for page, _ in teachers}
    others = sample_pages(_shortest(page for page in pages if page.body not in taught), besides=[])
    end_tag = all(is_closed(page.text) for page, _ in teachers)
    # What looks like a stray `<` on most pages is an odd tag of the template's own.
    stray = sum(with_text_escaped(page).text.count("<") < page.text.count("<") for page, _ in teachers)
    escapes_text = 2 * stray < len(teachers)
    teachers = [
        Teacher(with_divs_closed(with_text_escaped(page) if escapes_text else page), patent)
        for page, patent in teachers
    ]
    others = list(map(with_divs_closed, others))
    learner = _ShortPagesLearner([(teacher.page, _data(teacher.patent)) for teacher in teachers], others)
    passed: dict[str, Passed] = {}
    for key, columns in BY_KEY.items():
        passed |= (learned := _learn_key(columns, teachers, learner))
        if not learned and key in REQUIRED:
            return None
    # The columns were checked one by one. What counts is the record that they make together.
    wrong = _wrong_keys(_extractor(passed, teachers, learner), teachers)
    passed = {name: result for name, result in passed.items() if BY_NAME[name].key not in wrong}
    if wrong & {*ESSENTIAL} or passed.keys().isdisjoint(DATE_KEYS):
        return None
    extractor = _extractor(passed, teachers, learner)
    wording = learn_wording([_teacher_text(extractor, teacher) for teacher in teachers])
    lacking_shows = all(_leaves_over(extractor, wording, teacher) for teacher in teachers)
    members = [c for c in MEMBERS if c.key in extractor.fields and c.name not in extractor.spellings]
    lost = {c.name for teacher in teachers for c in _left_over(members, extractor, wording, teacher)}
    return extractor._replace(
        lacking=(*extractor.lacking, *sorted(lost)),
        end_tag=end_tag,
        escapes_text=escapes_text,
        wording=wording,
        lacking_shows=lacking_shows,
    )


def _leaves_over(extractor: LearnedExtractor, wording: Wording, teacher: Teacher) -> bool:
    """Whether each lacking key that the page holds is in its leftover text, and so can be seen to be lost."""
    learned = [BY_NAME[name] for name in extractor.spellings]
    held = [BY_KEY[key][0] for key in extractor.lacking if _holds(teacher, key, learned)]
    return _left_over(held, extractor, wording, teacher) == held


def _left_over(
    columns: list[Column], extractor: LearnedExtractor, wording: Wording, teacher: Teacher
) -> list[Column]:
    """Those of which a value is in the teacher's leftover text."""
    if not columns:
        return []
    _, texts, _, page = extractor.read(teacher.page)
    left = squeeze("".join(wording.left_over(page, [*chain(*texts.values())])))
    return [
        column
        for column in columns
        if any(
            squeeze(text) in left
            for value in filter(None, column.known(teacher.patent)[:3])
            for spelling in column.spellings
            if (text := spelling.find(page, value))
        )
    ]


def _teacher_text(extractor: LearnedExtractor, teacher: Teacher) -> TeacherText:
    patent, texts, _, page = extractor.read(teacher.page)
    missed = [
        text
        for column in COLUMNS
        if column.name not in texts and not any(column.known(patent))
        for value in filter(None, column.known(teacher.patent))
        for spelling in column.spellings
        if (text := spelling.find(page, value))
    ]
    values = [*chain(*texts.values())]
    return TeacherText(remainders(page, values), text_tags(page, values), missed)


def _shortest(pages: Iterable[Page]) -> list[Page]:
    """Every rule is tried on each unlabelled page, and short ones show the template as well as long ones."""
    by_size = sorted(pages, key=lambda page: len(page.body))
    totals = accumulate(len(page.body) for page in by_size)
    within = sum(total <= UNLABELLED_BYTES for total in totals)
    return by_size[: max(within, FEWEST_UNLABELLED)]


def _parses(page: Page) -> bool:
    try:
        return page.root is not None
    except PageRefused:
        return False


def _data(patent: Patent) -> list[str]:
    return [value for column in COLUMNS for value in column.known(patent)[:20] if value and len(value) < 200]


def _learn_key(columns: Sequence[Column], teachers: Sequence[Teacher], learner: Learner) -> dict[str, Passed]:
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
    return values is not None and _plain(values) == _plain(read_all(spelling, printed))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _plain(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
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


def _extractor(passed: dict[str, Passed], teachers: Sequence[Teacher], learner: Learner) -> LearnedExtractor:
    learned = [column for column in COLUMNS if column.name in passed]
    missed = BY_KEY.keys() - {column.key for column in learned}
    rules = learner.rules({name: result.field for name, result in passed.items()})
    usual = tuple(name for name in rules.layout.usual_fields if BY_NAME[name].key in ESSENTIAL)
    return LearnedExtractor(
        rules._replace(layout=rules.layout._replace(usual_fields=usual)),
        {name: result.spelling.name for name, result in passed.items()},
        tuple(key for key in BY_KEY if key in missed and any(_holds(t, key, learned) for t in teachers)),
        end_tag=False,  # these two are for pages as they were fetched, which the teachers' no longer are
        escapes_text=False,
    )


def _holds(teacher: Teacher, key: str, learned: Sequence[Column]) -> bool:
    """Whether the page shows the key, even in part, and not just as the value of a key that was learned."""
    column = BY_KEY[key][0]
    transcript = teacher.page.derive(Transcript)
    for value in filter(None, column.known(teacher.patent)[:3]):
        accounted = sum(value in other.known(teacher.patent) for other in learned)
        middle = len(value) // 2
        if len(value) > 200 and squeeze(value[middle : middle + 80]) in transcript.whole:
            return True
        for text in filter(None, (spelling.find(teacher.page, value) for spelling in column.spellings)):
            if len(transcript.spots(text)) > accounted:
                return True
    return False


def _wrong_keys(extractor: LearnedExtractor, teachers: Sequence[Teacher]) -> set[str]:
    """The keys that differ from a teacher's record, of those that are not kept as printed."""
    wrong = set()
    for page, truth in teachers:
        try:
            patent = extractor(page)
        except NotAPatentPage:
            return {"number"}
        wrong |= {
            key for key in extractor.fields if not _agrees(key, getattr(patent, key), getattr(truth, key))
        }
    return wrong


def _agrees(key: str, ours: Any, truth: Any) -> bool:
    if key in ("number", "title", *DATE_KEYS, "claims"):
        return bool(_plain(ours) == _plain(truth))
    if key in ("cpc", "ipc", "uspc", "field_of_search"):
        return not ours or set(ours) == set(truth)
    if key == "inventors":
        return len(ours) == len(truth)
    if key in ("kind", "filing_date", "application_number", "related_applications"):
        return not ours or bool(ours == truth)
    return True
