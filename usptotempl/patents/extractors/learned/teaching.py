"""Teaching an extractor of patents, and the test that it must pass: right on every teacher."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any

from usptotempl.page import Page, PageRefused
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.page.transcript import Transcript
from usptotempl.page.words import squeeze
from usptotempl.patents.extractors.ending import is_closed
from usptotempl.patents.extractors.learned.column_teaching import (
    ESSENTIAL,
    REQUIRED,
    Passed,
    Teacher,
    learn_key,
    plain,
)
from usptotempl.patents.extractors.learned.columns import BY_KEY, BY_NAME, COLUMNS, MEMBERS, Column
from usptotempl.patents.extractors.learned.extractor import (
    DATE_KEYS,
    LearnedExtractor,
    with_text_escaped,
)
from usptotempl.patents.extractors.learned.relabelling import Relabelled, relabel
from usptotempl.patents.extractors.learned.wording import (
    TeacherText,
    Wording,
    learn_wording,
    remainders,
    text_tags,
)
from usptotempl.patents.record import NotAPatentPage, Patent
from usptotempl.rules.learning.learner import Learner, sample_pages
from usptotempl.rules.learning.text_judge import TextJudge
from usptotempl.rules.learning.weighing import Assumptions, RuleChooser

UNLABELLED_BYTES, FEWEST_UNLABELLED = 400_000, 5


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
        passed |= (learned := learn_key(columns, teachers, learner))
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
        return bool(plain(ours) == plain(truth))
    if key in ("cpc", "ipc", "uspc", "field_of_search"):
        return not ours or set(ours) == set(truth)
    if key == "inventors":
        return len(ours) == len(truth)
    if key in ("kind", "filing_date", "application_number", "related_applications"):
        return not ours or bool(ours == truth)
    return True
