"""The crawl of `source=bulk`: find the zips, say what they need, and then fetch, read and prove each week."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from usptotempl.common.words import counted
from usptotempl.page import timestamp
from usptotempl.patents.file_names import revision
from usptotempl.patents.gaps import GapKind
from usptotempl.patents.records.lists import list_in
from usptotempl.patents.records.version import digest
from usptotempl.patents.records.weeks import Week
from usptotempl.patents.runs.files.bulk_run import BulkRun
from usptotempl.patents.runs.files.downloads import Downloads, folder_name
from usptotempl.patents.runs.files.forecast import Forecast
from usptotempl.patents.runs.files.updates import DoneWeeks
from usptotempl.patents.runs.ledger import Status
from usptotempl.patents.sources.bulk.container import Container, DamagedFile, FilePastLimit
from usptotempl.patents.sources.bulk.data_portal import DataPortal
from usptotempl.patents.sources.bulk.number_list import NumberList
from usptotempl.patents.sources.bulk.products import FIRST_YEAR_WITH_LISTS, ListedFile
from usptotempl.patents.sources.source import BadReply
from usptotempl.patents.store.weekly_files import WeeklyFile, weekly_files
from usptotempl.spiders.base import RunSpider


class WeekZips(NamedTuple):
    """Each is a zip, or why it cannot be told whether there is one."""

    day: date
    file: ListedFile | BadReply | None
    with_list: ListedFile | BadReply | None  # the front-page zip, which has the USPTO's list of the week

    @property
    def files(self) -> list[ListedFile]:
        return [each for each in (self.file, self.with_list) if isinstance(each, ListedFile)]


class WeekCrawl:
    """With `front`, it takes the front-page files."""

    def __init__(self, run: BulkRun, portal: DataPortal, front: bool, spider: RunSpider) -> None:
        assert run.selection.dates
        self._run, self._front, self._spider, self._days = run, front, spider, run.selection.dates.issues()
        self._downloads = Downloads(portal, run, run.output.weekly_files / folder_name(portal))
        self._stored = {(file.path, file.digest): file for file in weekly_files(run.store).values()}
        portal.may_be_down = any(self._downloads.on_disk(day, front) for day in self._days)

    async def crawl(self) -> None:
        try:
            await (self._crawl_to_the_limit() if self._run.selection.limit else self._crawl_all())
        finally:
            await self._downloads.stop()
        self._run.finish()
        if fault := self._downloads.listing_fault:
            self._run.warn(f"Zips on disk were used without a check for corrections, since {fault}.")

    async def _crawl_to_the_limit(self) -> None:
        for day in self._days:
            if self._run.is_full:
                self._run.summary.limited = True
                break
            await self._take(await self._find(day))

    async def _crawl_all(self) -> None:
        run, weeks = self._run, [await self._find(day) for day in self._days]
        done = await self._done(weeks)
        weeks = [week for week in weeks if not (done and str(week.day) in done.states)]
        self._forecast(weeks)
        if done:
            run.keep_weeks(done)
            self._spider.say(f"Kept as the last run left them: {counted(len(done.states), 'week')}.")
        for at, week in enumerate(weeks):
            for file in (file for each in weeks[at : at + 2] for file in each.files):
                self._downloads.begin(file)  # so the next week comes while this one is read
            await self._take(week)

    async def _done(self, weeks: Sequence[WeekZips]) -> DoneWeeks | None:
        """The weeks that need no reading. A list or a correction that did not come is tried again."""
        if not (done := self._run.weeks_to_keep({str(week.day): self._state(week) for week in weeks})):
            return None
        kept = [week for week in weeks if str(week.day) in done.states]
        for file in (file for week in kept for file in week.files):
            await self._downloads.try_for(file)
        return None if self._downloads.fetched else done

    async def _find(self, day: date) -> WeekZips:
        file = await self._downloads.find(day, self._front)
        has_list = isinstance(file, ListedFile) and day.year >= FIRST_YEAR_WITH_LISTS
        with_list = await self._downloads.find(day, front=True) if has_list else None
        return WeekZips(
            day, file, None if isinstance(with_list, ListedFile) and with_list.is_yearly else with_list
        )

    def _state(self, week: WeekZips) -> str:
        return digest([(file.name, self._downloads.stamp_of(file)) for file in week.files])

    def _forecast(self, weeks: Sequence[WeekZips]) -> None:
        run, downloads = self._run, self._downloads
        zips = {week.file for week in weeks if isinstance(week.file, ListedFile)}
        read = {file.name for file in self._stored.values() if run.weeks.has_read(file)}
        forecast = Forecast(
            len(weeks),
            to_fetch=sum(map(downloads.bytes_to_fetch, {file for week in weeks for file in week.files})),
            to_read=sum(downloads.size_of(file) for file in zips if file.name not in read),
            to_write=sum(map(downloads.size_of, zips)) if run.selection.by_date_alone else 0,
            formats=run.folder.formats,
        )
        if zips:
            forecast.check(run.output.folder, self._front)
            self._spider.say(forecast.in_words(run.weeks.processes))

    async def _take(self, zips: WeekZips) -> None:
        run, (day, file, _) = self._run, zips
        if file is None:
            run.miss_week(day, GapKind.WEEK_NOT_ON_PORTAL, "the portal lists no file for it")
            return
        if isinstance(file, BadReply):
            run.miss_week(day, GapKind.WEEK_NOT_FETCHED, str(file))
            return
        if not (week := await self._week(day, file)):
            return
        fetched = week.file.name in self._downloads.fetched
        run.enter(day, week, file.is_yearly, await self._list(zips), fetched)
        records = counted(len(run.having(Status.READY)), "record")
        self._spider.say(f"{day}: {records} from {week.file.name}, {'fetched' if fetched else 'reused'}.")
        await self._spider.emit()
        run.check_running()
        run.forget_entries()
        run.done.states[str(day)] = self._state(zips)

    async def _week(self, day: date, file: ListedFile) -> Week | None:
        """A correction that cannot be had is missing, and the zip before it serves meanwhile."""
        try:
            return await self._downloads.read(file, partial(self._read, file))
        except BadReply as error:
            kind = (
                GapKind.PAST_LIMIT if isinstance(error.__cause__, FilePastLimit) else GapKind.WEEK_NOT_FETCHED
            )
            self._run.miss_week(day, kind, str(error), file.name)
        if (held := self._downloads.on_disk(day, self._front)) and revision(held.name) < revision(file.name):
            with suppress(BadReply):
                return await self._downloads.read(held, partial(self._read, held))
        return None

    def _read(self, listed: ListedFile, path: Path) -> Week:
        container = Container(path)
        if packed := container.packed_members():
            raise DamagedFile(
                f"it holds the archive {packed[0]}. Unpack it, and read that with `crawl pages`"
            )
        place, own = f"{path.parent.name}/{path.name}", container.digest
        fetched_at = timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
        url = listed.url.partition("?")[0] or None
        file = WeeklyFile(place, "bulk", own, self._front, revision(path.name), url, fetched_at)
        return self._run.weeks.read(self._stored.setdefault((place, own), file))

    async def _list(self, zips: WeekZips) -> NumberList | None:
        day, _, file = zips
        try:
            if isinstance(file, BadReply):
                raise file
            read = partial(list_in, day=str(day), cache=self._run.cache)
            listed = await self._downloads.read(file, read) if file else None
        except (BadReply, ValueError) as error:
            self._run.warn(f"The USPTO's list for {day} could not be used: {error}.")
            return None
        if listed and listed.doubt:
            self._run.warn(f"The USPTO's list for {day} is in doubt: {listed.doubt}.")
        return listed
