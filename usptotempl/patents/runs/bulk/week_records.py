"""The records of one weekly file. They are read once, on all cores, into a cache that is safe to delete."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

import msgspec
from filelock import FileLock

from usptotempl.common.compression import zstd
from usptotempl.common.errors import UserError
from usptotempl.common.files import writing_to
from usptotempl.common.output import Output
from usptotempl.common.parallel import in_parallel
from usptotempl.patents.extractors.bulk import read_document
from usptotempl.patents.extractors.version import extractors_version
from usptotempl.patents.flaws import FRONT_PAGE, FlawKind
from usptotempl.patents.record import NotAPatentPage, Patent, from_data, fullness, is_partial, losses, to_data
from usptotempl.patents.sources.bulk.container import Container, DamagedFile
from usptotempl.patents.sources.bulk.matching import Facts
from usptotempl.patents.sources.bulk.progress import byte_bar
from usptotempl.patents.sources.bulk.weekly_file import Document, number_in
from usptotempl.patents.store.weekly_files import WeeklyFile

# A cache file is a frame for each record, then a frame with the index, then the index's offset.
OFFSET_BYTES = 8
FRAME: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.checksum_flag: 1,
}
# The key of the record that each filter of a selection looks at.
FILTERED_KEYS = {"assignees": "assignees", "inventors": "inventors", "cpc": "cpc", "cites": "us_citations"}


class Read(msgspec.Struct, array_like=True):
    """What one document gave: a record, which is in the cache, or a fault."""

    position: int
    number: str | None
    fault: str | None = None
    date: str | None = None
    fullness: int = 0
    is_partial: bool = False
    facts: Facts = Facts([], [], [], [])
    doubts: dict[str, str] = {}  # a warning for each key that a filter looks at, and that may lack a value
    offset: int = 0
    length: int = 0


class CachedRecord(NamedTuple):
    """Where one record lies in a cache file."""

    cache: Path
    offset: int
    length: int

    def patent(self) -> Patent:
        try:
            with self.cache.open("rb") as file:
                file.seek(self.offset)
                return from_data(msgspec.json.decode(zstd.decompress(file.read(self.length))))
        except (OSError, zstd.ZstdError):
            with suppress(OSError):
                self.cache.unlink()
            raise UserError(
                f"The cache {self.cache} was damaged or removed. Run the same command again."
            ) from None


class WeekRecords:
    """`reads` has every document of `file`, and `fullest` the best copy of each number."""

    def __init__(self, file: WeeklyFile, cache: Path, reads: list[Read]) -> None:
        self.file, self.reads, self._cache = file, reads, cache
        self.fullest: dict[str, Read] = {}
        for read in reads:
            if (
                read.number
                and not read.fault
                and read.fullness > self.fullest.setdefault(read.number, read).fullness
            ):
                self.fullest[read.number] = read

    @property
    def name(self) -> str:
        return self.file.path.rpartition("/")[2]

    def record(self, read: Read) -> CachedRecord:
        return CachedRecord(self._cache, read.offset, read.length)


@dataclass
class WeekReader:
    """Reads the weekly files of an output folder. `check_running` may raise, to stop it."""

    output: Output
    processes: int | None = None
    check_running: Callable[[], None] = lambda: None

    def read(self, file: WeeklyFile) -> WeekRecords:
        """Raises DamagedFile, and then nothing of the file counts."""
        stem = hashlib.sha256(file.path.encode()).hexdigest()[:16]
        state = hashlib.sha256(repr((file, extractors_version())).encode()).hexdigest()[:16]
        cache = self._folder / "weeks" / stem / f"{state}.records"
        if (reads := _index(cache)) is None:
            with writing_to(cache.parent):
                cache.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(cache.with_name("lock")):
                    reads = _index(cache) or self._fill(cache, file)
        return WeekRecords(file, cache, reads)

    @cached_property
    def _folder(self) -> Path:
        if os.access(self.output.folder, os.W_OK):
            return self.output.cache
        self._temporary = TemporaryDirectory()  # it goes when this reader does
        return Path(self._temporary.name)

    def _fill(self, cache: Path, file: WeeklyFile) -> list[Read]:
        draft = cache.with_name("draft")  # a killed run's is written over
        try:
            with draft.open("wb") as target:
                reads = self._write(target, file)
            for stale in cache.parent.glob("*.records"):
                stale.unlink()
            draft.replace(cache)
        finally:
            draft.unlink(missing_ok=True)
        return reads

    def _write(self, target: BinaryIO, file: WeeklyFile) -> list[Read]:
        container = Container(self.output.weekly_files / file.path)
        if container.digest != file.digest:
            raise DamagedFile("it has changed since it was stored")
        front = file.front if file.source == "bulk" else None
        reads, work = [], partial(_packed, file=file)
        for read, frame in in_parallel(work, self._documents(container, front), _size, self.processes):
            read.offset, read.length = target.tell(), target.write(frame)
            reads.append(read)
        offset = target.tell().to_bytes(OFFSET_BYTES)
        target.write(zstd.compress(msgspec.msgpack.encode(reads), options=FRAME) + offset)
        return reads

    def _documents(self, container: Container, front: bool | None) -> Iterator[Document]:
        with byte_bar(f"reading {container.path.name}", container.unpacked_size) as bar:
            for document in container.documents(front):
                self.check_running()
                bar.update(len(document.body))
                yield document


def record_of(document: Document, source: str, url: str | None, fetched_at: str | None) -> Patent:
    """The document's record, with the keys that say where it came from. Raises NotAPatentPage."""
    patent = read_document(document.body, document.format, front=document.front)
    patent.source, patent.url, patent.fetched_at, patent.routed_by = source, url, fetched_at, "format"
    if document.front:
        patent.warnings.append(FRONT_PAGE)
    return patent


def _packed(document: Document, file: WeeklyFile) -> tuple[Read, bytes]:
    try:
        patent = record_of(document, file.source, file.url, file.fetched_at)
    except NotAPatentPage as refusal:
        return Read(document.position, number_in(document), fault=str(refusal)), b""
    date = patent.issue_date or patent.publication_date
    read = Read(
        document.position, patent.number, None, date, fullness(patent), is_partial(patent), Facts.of(patent)
    )
    read.doubts = _doubts(patent)
    return read, zstd.compress(msgspec.json.encode(to_data(patent)), options=FRAME)


def _doubts(patent: Patent) -> dict[str, str]:
    return {
        key: loss.words
        for loss in losses(patent)
        for key in FILTERED_KEYS.values()
        if loss.kind is FlawKind.LOST_LINES or key in loss.keys
    }


def _size(document: Document) -> int:
    return len(document.body)


def _index(cache: Path) -> list[Read] | None:
    """None if there is no such cache, or it is damaged."""
    with suppress(OSError, ValueError, zstd.ZstdError, msgspec.DecodeError), cache.open("rb") as file:
        end = file.seek(-OFFSET_BYTES, 2)
        start = file.seek(min(int.from_bytes(file.read()), end))
        return msgspec.msgpack.decode(zstd.decompress(file.read(end - start)), type=list[Read])
    return None
