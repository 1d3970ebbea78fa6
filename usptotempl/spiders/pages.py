"""The spider for saved pages."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from usptotempl.addon.alarms import AlarmReporter, watch_over
from usptotempl.common.errors import BadArgument, UserError
from usptotempl.common.output import output_of
from usptotempl.common.parallel import in_batches
from usptotempl.patents.runs.files.saved_run import SavedRun, cost_of
from usptotempl.patents.setting_values import processes
from usptotempl.patents.sources.bulk.container import Container, DamagedFile, FilePastLimit
from usptotempl.patents.sources.saved_patents import saved_files
from usptotempl.patents.sources.selection import parse_limit, slug
from usptotempl.patents.summary import Summary
from usptotempl.saved import SavedFile
from usptotempl.spiders.base import RunSpider
from usptotempl.spiders.saved_reading import read_pages, watched


class PagesSpider(RunSpider):
    """Reads weekly bulk files, saved pages of PPUBS, PatFT or AppFT, and any site taught with `learn`."""

    name = "pages"
    example = "-a path=saved/"
    arguments = {
        "path": "a folder, a page, or an archive such as a zip, a tar or a WARC",
        "limit": "read only this many pages or documents, for a trial",
        "run": "the name of the run's folder",
    }
    current_run: SavedRun

    def open_run(self, arguments: dict[str, str]) -> SavedRun:
        if "path" not in arguments:
            raise BadArgument(
                "Say where the saved pages are: -a path=saved/ (a folder, a page or an archive)."
            )
        path, output = Path(arguments["path"]).expanduser(), output_of(self.settings)
        self.origin = str(path)
        self.most_pages = parse_limit(arguments.get("limit"))
        self._taken = 0  # pages and documents
        self.files = saved_files(path, ignore=output.folder)
        name = f"pages-{slug(path.resolve().name)}" + (f"_limit-{self.most_pages}" if self.most_pages else "")
        summary = Summary(
            run=arguments.get("run", name), source=self.name, selection=f"saved pages in {path}"
        )
        self._watch, self._folder = watch_over(self.open_router(output), self.settings), str(path.resolve())
        self._reporter = AlarmReporter(self.crawler, lambda message: self.current_run.warn(message))
        return SavedRun(summary, output, self.router, processes(self.settings))

    async def crawl(self) -> None:
        run = self.current_run
        for is_weekly, files in groupby(self._within_limit(), key=lambda file: bool(file.dataset)):
            if is_weekly:
                for file in files:
                    await self._read_week(file)
            else:
                await self._read_pages(files)
        if not run.entries:
            raise BadArgument(f"{self.origin} holds no file.")
        run.summary.proven = True
        await self._raise_alarms()
        self.cluster()
        run.conclude()
        await self.emit()
        if not (run.summary.extracted or run.error):
            run.warn(
                f"No page in {self.origin} gave a record; files.csv says why. `learn` teaches other sites."
            )

    def publish(self, fault: UserError | None) -> None:
        if not (fault or self.current_run.error):
            with self.current_run.stopped_by_errors():
                self._watch.finish()
        super().publish(fault)

    async def _raise_alarms(self) -> None:
        self._watch.review()
        for warning in self._watch.warnings():
            self.current_run.warn(warning)
        alarms = self._watch.alarms()
        await self._reporter.report(alarms)
        self.current_run.summary.alarms = sum(not alarm.is_repaired for alarm in alarms)
        if alarms and self._reporter.closes_spider:
            raise UserError("A template has changed, and TEMPLATE_ALARM_CLOSESPIDER is set.")

    def _within_limit(self) -> Iterator[SavedFile]:
        for file in self.files:
            if (file.page or file.dataset) and self._taken == self.most_pages:
                self.current_run.summary.limited = True
                return
            self._taken += bool(file.page)
            yield file

    async def _read_pages(self, files: Iterable[SavedFile]) -> None:
        run = self.current_run
        items = read_pages(self.router, run.add_pages(files), run.weeks.processes)
        for batch in in_batches(watched(self._watch, self._folder, items), lambda item: cost_of(item.page)):
            with run.store.transaction():
                for item in batch:
                    self.steps.take(item)
            await asyncio.sleep(0)  # so that an interrupt is heard
            run.check_running()

    async def _read_week(self, saved: SavedFile) -> None:
        run, listed = self.current_run, None
        assert saved.dataset
        container = Container(saved.dataset)
        try:
            file, is_new = run.store_weekly_file(container)
            week = await asyncio.to_thread(run.weeks.read, file)
        except DamagedFile as damage:
            reason, is_past_limit = f"a damaged weekly file: {damage}", isinstance(damage, FilePastLimit)
            run.add(SavedFile(saved.name, reason=reason, failed=True, is_past_limit=is_past_limit))
            return
        try:
            listed = container.number_list()
        except ValueError as error:
            run.warn(f"The list in {saved.name} could not be used: {error}.")
        most = self.most_pages - self._taken if self.most_pages else None
        run.add_week(saved.name, week, listed, is_new, most)
        self._taken += len(week.documents[:most])
