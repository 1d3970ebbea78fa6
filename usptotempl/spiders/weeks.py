"""The crawl of `source=bulk`: week by week, find the zip, fetch it, read it and prove it."""

from __future__ import annotations

from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path

from usptotempl.common.words import counted
from usptotempl.page import timestamp
from usptotempl.patents.gaps import GapKind
from usptotempl.patents.records.weeks import Week
from usptotempl.patents.runs.files.bulk_run import BulkRun
from usptotempl.patents.runs.files.downloads import Downloads
from usptotempl.patents.runs.ledger import Status
from usptotempl.patents.sources.bulk.container import Container, DamagedFile, FilePastLimit
from usptotempl.patents.sources.bulk.data_portal import DataPortal
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.sources.bulk.products import FIRST_YEAR_WITH_LISTS, ListedFile, revision
from usptotempl.patents.sources.source import BadReply
from usptotempl.patents.store.weekly_files import WeeklyFile, weekly_files
from usptotempl.spiders.base import RunSpider


class WeekCrawl:
    """With `front`, it takes the front-page files."""

    def __init__(self, run: BulkRun, portal: DataPortal, front: bool, spider: RunSpider) -> None:
        self._run, self._front, self._spider = run, front, spider
        self._downloads = Downloads(portal, run, run.output.weekly_files)
        self._stored = {(file.path, file.digest): file for file in weekly_files(run.store).values()}

    async def crawl(self) -> None:
        run = self._run
        assert run.selection.dates
        for day in run.selection.dates.issues():
            if run.is_full:
                run.summary.limited = True
                break
            try:
                if not (file := await self._downloads.find(day, self._front)):
                    run.miss_week(day, GapKind.WEEK_NOT_ON_PORTAL, "the portal lists no file for it")
                    continue
                week = await self._downloads.read(file, partial(self._read, file))
            except BadReply as error:
                is_past_limit = isinstance(error.__cause__, FilePastLimit)
                run.miss_week(
                    day, GapKind.PAST_LIMIT if is_past_limit else GapKind.WEEK_NOT_FETCHED, str(error)
                )
                continue
            fetched = file.name in self._downloads.fetched
            run.enter(day, week, file.is_yearly, await self._list(day), fetched)
            how = "fetched" if fetched else "reused"
            self._spider.say(
                f"{day}: {counted(len(run.having(Status.READY)), 'record')} from {file.name}, {how}."
            )
            await self._spider.emit()
            run.check_running()
            run.forget_entries()
        run.finish()

    def _read(self, listed: ListedFile, path: Path) -> Week:
        container = Container(path)
        if packed := container.packed_members():
            raise DamagedFile(
                f"it holds the archive {packed[0]}. Unpack it, and read that with `crawl pages`"
            )
        place, digest = f"{path.parent.name}/{path.name}", container.digest
        fetched_at = timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
        url = listed.url.partition("?")[0]
        file = WeeklyFile(place, "bulk", digest, self._front, revision(path.name), url, fetched_at)
        return self._run.weeks.read(self._stored.setdefault((place, digest), file))

    async def _list(self, day: date) -> NumberList | None:
        """The USPTO's list of the week's numbers, which comes in the week's front-page zip."""
        if day.year < FIRST_YEAR_WITH_LISTS:
            return None
        try:
            file = await self._downloads.find(day, front=True)
            listed = await self._downloads.read(file, _list_in) if file and not file.is_yearly else None
            if listed and listed.date not in (None, str(day)):
                raise ValueError(f"it is the list of {listed.date}")
        except (BadReply, ValueError) as error:
            self._run.warn(f"The USPTO's list for {day} could not be used: {error}.")
            return None
        if listed and listed.doubt:
            self._run.warn(f"The USPTO's list for {day} is in doubt: {listed.doubt}.")
        return listed


def _list_in(path: Path) -> NumberList | None:
    container = Container(path)
    container.check()
    return container.number_list()
