"""The records of a weekly file. Its documents are read once, on all cores, into Parquet files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

import msgspec

from usptotempl.common.parallel import in_batches, in_parallel
from usptotempl.patents.extractors.bulk import read_document
from usptotempl.patents.flaws import FRONT_PAGE
from usptotempl.patents.record import NotAPatentPage, Patent, fullness, is_partial, misprints
from usptotempl.patents.records.cache import CacheKey, RecordCache, compressed
from usptotempl.patents.records.table_sets import SETS, File, TableSets
from usptotempl.patents.records.version import WEEK_CODE, code_version, digest
from usptotempl.patents.sources.bulk.container import Container, DamagedFile
from usptotempl.patents.sources.bulk.progress import byte_bar
from usptotempl.patents.sources.bulk.weekly_file import Document, number_in
from usptotempl.patents.store.copies import Rank
from usptotempl.patents.store.weekly_files import WeeklyFile

if TYPE_CHECKING:  # PyArrow stays off the start-up path
    from pyarrow import RecordBatch

    from usptotempl.patents.records.week_tables import WeekTables

WEEKS_AT_HAND = 3  # numbers rise with the weeks, so few are needed at once


class ReadDocument(msgspec.Struct, array_like=True, gc=False):
    """What one document gave: a record, which is in the cache, or a fault."""

    position: int
    number: str | None
    fault: str | None = None
    date: str | None = None
    fullness: int = 0
    is_partial: bool = False
    is_front: bool = False
    misprints: tuple[str, ...] = ()  # the key that each is in, if any

    @property
    def is_whole(self) -> bool:
        return not (self.is_partial or self.is_front)


class Week(msgspec.Struct, dict=True):
    """`documents` has every document of `file`. `tables` have a row for each that gave a record."""

    file: WeeklyFile
    documents: list[ReadDocument]
    tables: dict[str, File]

    @cached_property
    def best(self) -> dict[str, ReadDocument]:
        """The best copy of each number."""
        best: dict[str, ReadDocument] = {}
        for each in (each for each in self.documents if not each.fault):
            if (other := best.setdefault(str(each.number), each)) is not each:
                best[str(each.number)] = max(other, each, key=self.rank)
        return best

    def rank(self, document: ReadDocument) -> Rank:
        return Rank.of_document(self.file, document.date, document.is_whole, document.fullness)


@dataclass
class WeekRecords:
    """Reads the weekly files of an output folder. `check_running` may raise, to stop it.

    Its methods raise DamagedFile, and then nothing of the file counts.
    """

    cache: RecordCache
    processes: int | None = None
    check_running: Callable[[], None] = lambda: None
    _open: dict[WeeklyFile, WeekTables] = field(default_factory=dict)

    @cached_property
    def sets(self) -> TableSets:
        return TableSets(self.cache.path.parent)

    def read(self, file: WeeklyFile, with_tables: bool = True) -> Week:
        """Without `with_tables`, it is not made sure that they are still there."""
        if index := self.cache.get(key_of(file)):
            week = msgspec.msgpack.decode(index, type=Week)
            if not with_tables or all(each.is_whole_in(self.sets.cache) for each in week.tables.values()):
                return week
        return self._fill(file)

    def has_read(self, file: WeeklyFile) -> bool:
        return (self.sets.cache / SETS / set_name_of(file)).exists()

    def record(self, file: WeeklyFile, position: int, with_texts: bool = True) -> Patent:
        from pyarrow import ArrowException

        for find in (self.read, self._fill):
            with suppress(OSError, ArrowException):
                tables = self._open.get(file) or self._opened(find(file))
                return tables.record(position) if with_texts else tables.front(position)
            self._open.pop(file, None)
        raise self.cache.lost()

    def close(self) -> None:
        """Free the memory of the records that were last asked for."""
        self._open.clear()

    def _opened(self, week: Week) -> WeekTables:
        from usptotempl.patents.records.week_tables import WeekTables

        self._open = dict(list(self._open.items())[1 - WEEKS_AT_HAND :])
        paths = {table: self.sets.cache / file.path for table, file in week.tables.items()}
        return self._open.setdefault(week.file, WeekTables(paths))

    def _fill(self, file: WeeklyFile) -> Week:
        from usptotempl.patents.records.week_tables import WEEK_TABLES, open_week_tables

        container = Container(self.cache.output.weekly_files / file.path)
        if container.digest != file.digest:
            raise DamagedFile("it has changed since it was stored")
        unread = in_batches(self._documents(container, file), lambda each: len(each.body))
        week, name = Week(file, [], {}), set_name_of(file)
        self.sets.sweep(lambda other: other.name != name and other.stem == name.rpartition(".")[0])
        with self.sets.writing(name, WEEK_TABLES, week.tables) as drafts, open_week_tables(drafts) as write:
            for documents, batches in in_parallel(
                partial(_read, file=file), unread, _size_of, self.processes
            ):
                week.documents += documents
                write(batches)
        # The list goes last: only now is the zip's checksum known to be right.
        self.cache.put([(key_of(file), compressed(msgspec.msgpack.encode(week)))])
        return week

    def _documents(self, container: Container, file: WeeklyFile) -> Iterator[Document]:
        with byte_bar(f"reading {file.name}", container.unpacked_size) as bar:
            for document in container.documents(file.front if file.source == "bulk" else None):
                self.check_running()
                bar.update(len(document.body))
                yield document


@lru_cache(64)
def key_of(file: WeeklyFile) -> CacheKey:
    return CacheKey(f"week {file.path}", digest(code_version(*WEEK_CODE), file))


def set_name_of(file: WeeklyFile) -> str:
    """Other versions of the file's tables differ after the dot."""
    return f"week-{digest(file.path)[:12]}.{key_of(file).state[:12]}"


def record_of(document: Document, source: str, url: str | None, fetched_at: str | None) -> Patent:
    """The document's record, with the keys that say where it came from. Raises NotAPatentPage."""
    patent = read_document(document.body, document.format, front=document.front, is_closed=document.is_closed)
    patent.source, patent.url, patent.fetched_at, patent.routed_by = source, url, fetched_at, "format"
    if document.front:
        patent.warnings.append(FRONT_PAGE)
    return patent


def _size_of(documents: list[Document]) -> int:
    return sum(len(each.body) for each in documents)


def _read(documents: list[Document], file: WeeklyFile) -> tuple[list[ReadDocument], dict[str, RecordBatch]]:
    """A worker's job. It gives the rows in their final form, for the files to take as they are."""
    from usptotempl.patents.records.week_tables import batches_of

    reads, patents = [], {}
    for document in documents:
        try:
            patent = patents[document.position] = record_of(document, file.source, file.url, file.fetched_at)
        except NotAPatentPage as refusal:
            reads.append(ReadDocument(document.position, number_in(document), fault=str(refusal)))
            continue
        reads.append(
            ReadDocument(
                document.position,
                patent.number,
                date=patent.issue_date or patent.publication_date,
                fullness=fullness(patent),
                is_partial=is_partial(patent),
                is_front=document.front,
                misprints=tuple("".join(flaw.keys[:1]) for flaw in misprints(patent)),
            )
        )
    return reads, batches_of(patents)
