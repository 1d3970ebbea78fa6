"""The records of a weekly file. Its documents are read once, on all cores."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import msgspec

from usptotempl.common.parallel import in_batches, in_parallel
from usptotempl.patents.extractors.bulk import read_document
from usptotempl.patents.flaws import FRONT_PAGE, FlawKind
from usptotempl.patents.record import NotAPatentPage, Patent, from_data, fullness, is_partial, losses, to_data
from usptotempl.patents.records.cache import CacheKey, RecordCache, compressed, packed
from usptotempl.patents.records.version import WEEK_CODE, code_version, digest
from usptotempl.patents.sources.bulk.container import Container, DamagedFile
from usptotempl.patents.sources.bulk.matching import Facts
from usptotempl.patents.sources.bulk.progress import byte_bar
from usptotempl.patents.sources.bulk.weekly_file import Document, number_in
from usptotempl.patents.store.copies import Rank
from usptotempl.patents.store.weekly_files import WeeklyFile

# The key of the record that each filter of a selection looks at.
FILTERED_KEYS = {"assignees": "assignees", "inventors": "inventors", "cpc": "cpc", "cites": "us_citations"}


class ReadDocument(msgspec.Struct, array_like=True):
    """What one document gave: a record, which is in the cache, or a fault."""

    position: int
    number: str | None
    fault: str | None = None
    date: str | None = None
    fullness: int = 0
    is_partial: bool = False
    is_front: bool = False
    facts: Facts = Facts([], [], [], [])
    doubts: dict[str, str] = {}  # a warning for each key that a filter looks at, and that may lack a value

    @property
    def is_whole(self) -> bool:
        return not (self.is_partial or self.is_front)


class Week:
    """`documents` has every document of `file`, and `best` the best copy of each number."""

    def __init__(self, file: WeeklyFile, documents: list[ReadDocument]) -> None:
        self.file, self.documents = file, documents
        best_last = sorted((each for each in reversed(documents) if not each.fault), key=self.rank)
        self.best = {document.number: document for document in best_last if document.number}

    @property
    def name(self) -> str:
        return self.file.path.rpartition("/")[2]

    def rank(self, document: ReadDocument) -> Rank:
        return Rank.of_document(self.file, document.is_whole, document.fullness)


@dataclass
class WeekRecords:
    """Reads the weekly files of an output folder. `check_running` may raise, to stop it."""

    cache: RecordCache
    processes: int | None = None
    check_running: Callable[[], None] = lambda: None

    def read(self, file: WeeklyFile) -> Week:
        """Raises DamagedFile, and then nothing of the file counts."""
        index = self.cache.get(self.key(file))
        return Week(
            file, msgspec.msgpack.decode(index, type=list[ReadDocument]) if index else self._fill(file)
        )

    def key(self, file: WeeklyFile, position: int = 0) -> CacheKey:
        """Of the record at this position, or of the list of all the file's documents."""
        return CacheKey(f"week {file.path} {position}", _state(file))

    def record(self, file: WeeklyFile, position: int) -> Patent:
        key = self.key(file, position)
        if not (data := self.cache.data(key)):
            self._fill(file)
            if not (data := self.cache.data(key)):
                raise self.cache.lost()
        return from_data(data)

    def _fill(self, file: WeeklyFile) -> list[ReadDocument]:
        container = Container(self.cache.output.weekly_files / file.path)
        if container.digest != file.digest:
            raise DamagedFile("it has changed since it was stored")
        unread = self._documents(container, file.front if file.source == "bulk" else None)
        found = in_parallel(partial(_read, file=file), unread, lambda each: len(each.body), self.processes)
        documents = []
        for batch in in_batches(found, lambda pair: len(pair[1])):
            self.cache.put((self.key(file, each.position), record) for each, record in batch if record)
            documents += [document for document, _ in batch]
        # The list goes last: only now is the zip's checksum known to be right.
        self.cache.put([(self.key(file), compressed(msgspec.msgpack.encode(documents)))])
        return documents

    def _documents(self, container: Container, front: bool | None) -> Iterator[Document]:
        with byte_bar(f"reading {container.path.name}", container.unpacked_size) as bar:
            for document in container.documents(front):
                self.check_running()
                bar.update(len(document.body))
                yield document


def record_of(document: Document, source: str, url: str | None, fetched_at: str | None) -> Patent:
    """The document's record, with the keys that say where it came from. Raises NotAPatentPage."""
    patent = read_document(document.body, document.format, front=document.front, is_closed=document.is_closed)
    patent.source, patent.url, patent.fetched_at, patent.routed_by = source, url, fetched_at, "format"
    if document.front:
        patent.warnings.append(FRONT_PAGE)
    return patent


@lru_cache(64)
def _state(file: WeeklyFile) -> str:
    return digest(code_version(*WEEK_CODE), file)


def _read(document: Document, file: WeeklyFile) -> tuple[ReadDocument, bytes]:
    try:
        patent = record_of(document, file.source, file.url, file.fetched_at)
    except NotAPatentPage as refusal:
        return ReadDocument(document.position, number_in(document), fault=str(refusal)), b""
    read = ReadDocument(
        document.position,
        patent.number,
        date=patent.issue_date or patent.publication_date,
        fullness=fullness(patent),
        is_partial=is_partial(patent),
        is_front=document.front,
        facts=Facts.of(patent),
        doubts=_doubts(patent),
    )
    return read, packed(to_data(patent))


def _doubts(patent: Patent) -> dict[str, str]:
    return {
        key: loss.words
        for loss in losses(patent)
        for key in FILTERED_KEYS.values()
        if loss.kind is FlawKind.LOST_LINES or key in loss.keys
    }
