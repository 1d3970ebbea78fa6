"""Getting each weekly zip once, whole, and within the portal's limits."""

from __future__ import annotations

import asyncio
import re
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from scrapy.http import Response

from usptotempl.common.files import stamp_of, writing_to
from usptotempl.patents.file_names import names_front_pages, period_of
from usptotempl.patents.runs.job import Job
from usptotempl.patents.sources.bulk.container import Container, DamagedFile
from usptotempl.patents.sources.bulk.data_portal import DataPortal
from usptotempl.patents.sources.bulk.products import ListedFile, file_for
from usptotempl.patents.sources.date_ranges import GRANTS
from usptotempl.patents.sources.pacing import LONGEST_PAUSE, asked_pause
from usptotempl.patents.sources.source import BadReply
from usptotempl.patents.store.weekly_files import note_reply, note_request, requests_within

T = TypeVar("T")

TRIES = 3  # for one file in one run
MOST_REFUSALS = 4  # 429s in a row; after them it is taken to be the yearly limit
MOST_A_YEAR = 15  # of the 20 that a key has, which leaves some for a download by hand
BURST, BURST_SECONDS = 5, 10
YEAR = 366 * 86_400
YEARLY_LIMIT = "a key may fetch a file only 20 times a year"
QUOTA_WORDS = re.compile(rb"(?i)\b(20 times|(per|a|this|one) year|yearly|annual)")


class GivenUp(BadReply):
    """Trying again in this run cannot help."""


class Downloads:
    """The zips of one portal, in a folder of their own. `fetched` names those that came in this run."""

    def __init__(self, portal: DataPortal, run: Job, folder: Path) -> None:
        self._portal, self._run = portal, run
        self.folder = folder
        self.fetched: set[str] = set()
        self.listing_fault: BadReply | None = None  # once a zip on disk has stood in for a listed one
        self._begun: dict[str, asyncio.Task[None]] = {}
        self._latest: asyncio.Task[None] | None = None
        self._tries = Counter[str]()
        self._by_period = defaultdict(list)
        for path in sorted(self.folder.glob("*.zip")):
            self._by_period[period_of(path.name)].append(ListedFile(path.name, "", None, ""))

    def on_disk(self, day: date, front: bool) -> ListedFile | None:
        files = [
            *self._by_period[str(day)],
            *self._by_period[str(day.year)] * (day.weekday() == GRANTS.first.weekday()),
        ]
        return file_for(day, (file for file in files if names_front_pages(file.name) == front))

    async def find(self, day: date, front: bool) -> ListedFile | BadReply | None:
        """The week's zip, on the portal or on disk; or else why the portal could not be asked."""
        held = self.on_disk(day, front)
        try:
            async with self._alone():
                listed = await self._portal.find(day, front)
        except BadReply as fault:
            self.listing_fault = fault if held else self.listing_fault
            return held or fault
        return file_for(day, filter(None, (listed, held)))

    async def find_named(self, product: str, name: str) -> ListedFile | None:
        async with self._alone():
            return next((file for file in await self._portal.listing(product) if file.name == name), None)

    def size_of(self, file: ListedFile) -> int:
        return file.size or _size(self.folder / file.name)

    def bytes_to_fetch(self, file: ListedFile) -> int:
        path = self.folder / file.name
        return 0 if _has_size(path, file) else max((file.size or 0) - _size(_part_of(path)), 0)

    def stamp_of(self, file: ListedFile) -> tuple[int, int] | None:
        path = self.folder / file.name
        return stamp_of(path) if _has_size(path, file) else None

    def begin(self, file: ListedFile) -> None:
        """Fetch it if it is not here, once those that were begun before it are done."""

        async def in_turn(earlier: asyncio.Task[None] | None) -> None:
            if earlier:
                await asyncio.wait([earlier])
            await self._obtain(file)

        if file.name not in self._begun:
            self._latest = self._begun[file.name] = asyncio.create_task(in_turn(self._latest))

    async def try_for(self, file: ListedFile) -> None:
        """Fetch it if it is not here. `read` will tell of a failure."""
        if not self.stamp_of(file):
            self.begin(file)
            with suppress(BadReply):
                await self._begun[file.name]

    async def stop(self) -> None:
        for task in self._begun.values():
            task.cancel()
        await asyncio.gather(*self._begun.values(), return_exceptions=True)

    async def read(self, file: ListedFile, reader: Callable[[Path], T]) -> T:
        """`reader` of the zip, run in a thread. An absent or damaged zip is fetched. Raises BadReply."""
        path = self.folder / file.name
        self.begin(file)
        await self._begun[file.name]
        while True:
            try:
                return await asyncio.to_thread(reader, path)
            except DamagedFile as damage:
                if await asyncio.to_thread(_is_whole, path):
                    raise BadReply(f"{file.name} came whole, but {damage}") from damage
                if not file.url:
                    raise BadReply(f"{path} is damaged ({damage}), and the portal offers no other") from None
                with writing_to(path):
                    path.unlink(missing_ok=True)
                await self._obtain(file, f"the zip is damaged ({damage})")

    async def _obtain(self, file: ListedFile, fault: str = "it is no longer on disk") -> None:
        path = self.folder / file.name
        while not _has_size(path, file):
            if (tries := self._tries[file.name]) == TRIES or not file.url:
                raise BadReply(f"{file.name} did not come whole in {tries} tries: {fault}")
            self._run.check_running()
            self._tries[file.name] += 1
            try:
                await self._fetch(file, path)
            except GivenUp:
                raise
            except BadReply as error:
                fault = str(error)
                await self._wait(2**tries / 4)

    async def _fetch(self, file: ListedFile, path: Path) -> None:
        part = _part_of(path)
        async with self._alone():
            if _has_size(path, file):  # another crawl fetched it meanwhile
                return
            if requests_within(self._run.store, YEAR, self._portal.host, file.name) >= MOST_A_YEAR:
                raise GivenUp(
                    f"{file.name} was asked for {MOST_A_YEAR} times within a year, and {YEARLY_LIMIT}. "
                    f"Download it by hand to {path}"
                )
            if not (file.size and _has_size(part, file)):
                await self._request(file, part)
            with writing_to(path):
                if _size(part) > (file.size or _size(part)):
                    part.unlink()
                    raise BadReply(f"it is larger than the {file.size:,} bytes listed")
                if not _has_size(part, file):
                    raise BadReply(f"it has {_size(part):,} of the {file.size:,} bytes listed")
                part.replace(path)
            self.fetched.add(file.name)

    async def _request(self, file: ListedFile, part: Path) -> None:
        for refusals in range(1, MOST_REFUSALS + 1):
            reply = await self._in_turn(file, part)
            if reply.status != 429:
                break
            pause = asked_pause(reply)
            for_good = refusals == MOST_REFUSALS or pause > LONGEST_PAUSE or QUOTA_WORDS.search(reply.body)
            await self._wait(max(self._portal.shortest_pause, 0 if for_good else pause))
            if for_good:
                raise GivenUp(
                    f"the portal keeps answering 429 for {file.name}. "
                    f"The likely cause is that {YEARLY_LIMIT}. Put a copy of it in {self.folder}"
                )
        if reply.status == 416:  # what we hold is no start of this file
            part.unlink(missing_ok=True)
        if reply.status != 200 or reply.body or not part.exists():
            raise BadReply("the reply is not a zip" if reply.status == 200 else f"HTTP {reply.status}")

    async def _in_turn(self, file: ListedFile, part: Path) -> Response:
        """One request, noted in the store so that the limits hold across runs."""
        store, host = self._run.store, self._portal.host
        while requests_within(store, BURST_SECONDS, host) >= BURST:
            await self._wait(0.1)
        request = note_request(store, host, file.name)
        try:
            return await self._portal.transfer(
                file, part, partial(note_reply, store, request, is_issued=True)
            )
        finally:
            note_reply(store, request)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """A key may make one request at a time, so crawls that share the folder take turns."""
        shared = self._run.output.weekly_files / folder_name(self._portal)
        lock = FileLock(shared / ".lock")
        with writing_to(self.folder):
            shared.mkdir(parents=True, exist_ok=True)
            self.folder.mkdir(parents=True, exist_ok=True)
            while not lock.is_locked:
                with suppress(Timeout):
                    lock.acquire(blocking=False)
                await self._wait(0 if lock.is_locked else 0.1)
        try:
            yield
        finally:
            lock.release()

    async def _wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._run.check_running()
            await asyncio.sleep(min(left, 0.2))


def folder_name(portal: DataPortal) -> str:
    """Of its weekly files."""
    return re.sub(r"[^\w.-]", "_", portal.host)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _has_size(path: Path, file: ListedFile) -> bool:
    return _size(path) == file.size if file.size else _size(path) > 0


def _part_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.part")


def _is_whole(path: Path) -> bool:
    with suppress(DamagedFile):
        Container(path).check()
        return True
    return False
