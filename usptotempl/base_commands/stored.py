"""What `export` and `report` share: choosing patents in the store, and writing a folder from them."""

from __future__ import annotations

import argparse
import sys
from abc import abstractmethod
from contextlib import closing
from datetime import date

from usptotempl.base_commands.command import ProjectCommand, add_demo_option, user_path
from usptotempl.common.errors import BadArgument
from usptotempl.patents.records.reading import PATENTS
from usptotempl.patents.runs.console import closing_lines
from usptotempl.patents.runs.folder import RunFolder
from usptotempl.patents.runs.stored.snapshot import Snapshot
from usptotempl.patents.setting_values import week_records
from usptotempl.patents.sources.date_ranges import parse_ends
from usptotempl.patents.store.store import Store
from usptotempl.patents.summary import judge
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router
from usptotempl.templates import TemplateModel


class StoredCommand(ProjectCommand):
    """A command that reads the store, and takes `--demo`, `--run` and `--date`."""

    default_folder: str
    every_page = False  # whether saved pages that give no record count too

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--run", metavar="NAME", help="only this run's patents")
        parser.add_argument("--date", metavar="DATE", help="only this issue date, or this range")
        parser.add_argument(
            "-o", "--output", metavar="FOLDER", type=user_path, help=f"default: output/{self.default_folder}"
        )
        add_demo_option(parser)

    @abstractmethod
    def write(
        self, folder: RunFolder, snapshot: Snapshot, model: TemplateModel, opts: argparse.Namespace
    ) -> None: ...

    def execute(self, opts: argparse.Namespace) -> int:
        output = self.stored_output(opts.demo)
        path = opts.output or output.folder / self.default_folder
        if path.suffix in (".csv", ".json", ".jsonl", ".parquet", ".xlsx", ".html"):
            raise BadArgument(f"-o names a folder, and {path} looks like a file.")
        router = Router(ModelFile.from_settings(self.settings, output.model), PATENTS)
        with closing(Store(output.store, create=False)) as store:
            snapshot = Snapshot(
                store,
                router,
                week_records(self.settings, output),
                opts.run,
                _dates(opts.date),
                self.every_page,
            )
            folder = RunFolder(path, snapshot.summary)
            with folder.drafted():
                self.write(folder, snapshot, router.model, opts)
        summary = snapshot.summary
        print(
            *closing_lines(summary, str(output.store), router.model, folder.files),
            *summary.warnings,
            sep="\n",
            file=sys.stderr,
        )
        return judge(summary)


def _dates(text: str | None) -> tuple[date, date] | None:
    if not text:
        return None
    first, last = parse_ends(text)
    return first, last or date.today()
