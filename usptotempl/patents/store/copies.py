"""Which of a patent's copies is the best. A crawl, an export and a query all go by `Rank`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from usptotempl.page import HTML, JSON
from usptotempl.patents.file_names import is_stray
from usptotempl.patents.store.database import Database
from usptotempl.patents.store.weekly_files import WeeklyFile, weekly_files

WEEKLY = "weekly"
COPIES = f"""
SELECT * FROM (
    SELECT number, source, format, id, date, state = 'accepted', fullness FROM pages
    UNION ALL
    SELECT number, source, '{WEEKLY}', id, date, whole, fullness FROM documents JOIN weekly_files ON file = id
)
WHERE number NOT NULL AND coalesce(date, '') BETWEEN ? AND ? AND source = coalesce(?, source) {{more}}
ORDER BY number
"""
# The numbers of pages, and of documents that have another copy. Only of these must the best be chosen.
CONTESTED = """
SELECT number FROM documents GROUP BY number HAVING count(*) > 1
UNION SELECT number FROM pages WHERE number NOT NULL
"""


class Rank(NamedTuple):
    """The greater is the better."""

    is_whole: bool  # with its full text, and not partial
    is_in_its_week: bool
    revision: int  # of a corrected weekly file
    fullness: int
    is_page: bool
    earliness: int

    @classmethod
    def of_page(cls, is_whole: bool, fullness: int, page_id: int) -> Rank:
        return cls(is_whole, True, 0, fullness, True, -page_id)

    @classmethod
    def of_document(
        cls, file: WeeklyFile, date: str | None, is_whole: bool, fullness: int, file_id: int = 0
    ) -> Rank:
        is_in_place, revision = not is_stray(file.name, date), 0 if file.front else file.revision
        return cls(is_whole and not file.front, is_in_place, revision, fullness, False, -file_id)


class BestCopy(NamedTuple):
    """Of one patent: in a weekly file, or else its best page and its best JSON document."""

    number: str
    page: int | None = None
    document: int | None = None
    weekly_file: int | None = None
    date: str | None = None

    @property
    def page_ids(self) -> list[int]:
        return [page_id for page_id in (self.page, self.document) if page_id]


class _Copy(NamedTuple):
    rank: Rank
    source: str
    format: str
    id: int
    date: str | None


def best_copies(
    store: Database, first: str = "", last: str = "9999", source: str | None = None, contested: bool = False
) -> Iterator[BestCopy]:
    """Each patent dated from `first` to `last`, once, in flat memory. Or only the `contested` ones."""
    files = weekly_files(store)

    def ranked(origin: str, form: str, key: int, date: str | None, is_whole: bool, fullness: int) -> _Copy:
        if form != WEEKLY:
            return _Copy(Rank.of_page(is_whole, fullness, key), origin, form, key, date)
        if key not in files:  # a crawl has just added it
            files.update(weekly_files(store))
        return _Copy(Rank.of_document(files[key], date, is_whole, fullness, key), origin, form, key, date)

    copies = COPIES.format(more=f"AND number IN ({CONTESTED})" if contested else "")
    for number, rows in groupby(store.each_row(copies, first, last, source), itemgetter(0)):
        yield _best_of(number, sorted((ranked(*row[1:]) for row in rows), reverse=True))


def _best_of(number: str, copies: list[_Copy]) -> BestCopy:
    best = copies[0]
    if best.format == WEEKLY:
        return BestCopy(number, weekly_file=best.id, date=best.date)
    pages = (copy.id for copy in copies if copy.format == HTML and copy.source == best.source)
    # A document in doubt adds nothing to a sound page.
    documents = (
        copy.id for copy in copies if copy.format == JSON and copy.rank.is_whole >= best.rank.is_whole
    )
    return BestCopy(number, next(pages, None), next(documents, None), date=best.date)
