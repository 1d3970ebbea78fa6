"""Getting each weekly zip once, whole, and within the portal's limits."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import date
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from scrapy.http import Response

from usptotempl.common.files import writing_to
from usptotempl.patents.runs.run import Run
from usptotempl.patents.sources.bulk.container import Container, DamagedFile
from usptotempl.patents.sources.bulk.data_portal import DataPortal
from usptotempl.patents.sources.bulk.products import ListedFile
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

    def __init__(self, portal: DataPortal, run: Run, folder: Path) -> None:
        self._portal, self._run = portal, run
        self.folder = folder / re.sub(r"[^\w.-]", "_", portal.host)
        self.fetched: set[str] = set()

    async def find(self, day: date, front: bool) -> ListedFile | None:
        async with self._alone():
            return await self._portal.find(day, front)

    async def read(self, file: ListedFile, reader: Callable[[Path], T]) -> T:
        """`reader` of the zip, run in a thread. An absent or damaged zip is fetched. Raises BadReply."""
        path, fault = self.folder / file.name, ""
        for tries in range(TRIES + 1):
            if _has_size(path, file):
                try:
                    return await asyncio.to_thread(reader, path)
                except DamagedFile as damage:
                    if await asyncio.to_thread(_is_whole, path):
                        raise BadReply(f"{file.name} came whole, but {damage}") from damage
                    fault = f"the zip is damaged ({damage})"
                    with writing_to(path):
                        path.unlink(missing_ok=True)
            if tries < TRIES:
                try:
                    await self._fetch(file, path)
                except GivenUp:
                    raise
                except BadReply as error:
                    fault = str(error)
                    await self._wait(2**tries / 4)
        raise BadReply(f"{file.name} did not come whole in {TRIES} tries: {fault}")

    async def _fetch(self, file: ListedFile, path: Path) -> None:
        part = path.with_name(f"{path.name}.part")
        async with self._alone():
            if _has_size(path, file):  # another crawl fetched it meanwhile
                return
            if requests_within(self._run.store, YEAR, self._portal.host, file.name) >= MOST_A_YEAR:
                raise GivenUp(
                    f"{file.name} was fetched {MOST_A_YEAR} times within a year, and {YEARLY_LIMIT}. "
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
        request, began = note_request(store, host, file.name), _written_at(part)
        try:
            return await self._portal.transfer(file, part)
        finally:
            note_reply(store, request, served=_written_at(part) != began)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """A key may make one request at a time, so crawls that share the folder take turns."""
        lock = FileLock(self.folder / ".lock")
        with writing_to(self.folder):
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


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _has_size(path: Path, file: ListedFile) -> bool:
    return _size(path) == file.size if file.size else _size(path) > 0


def _written_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _is_whole(path: Path) -> bool:
    with suppress(DamagedFile):
        Container(path).check()
        return True
    return False
