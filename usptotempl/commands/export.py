from __future__ import annotations

import argparse

from usptotempl.base_commands.stored import StoredCommand
from usptotempl.feeds import FORMATS
from usptotempl.patents.runs.folder import DEFAULT_FORMATS, RunFolder
from usptotempl.patents.runs.stored.snapshot import Snapshot
from usptotempl.templates import TemplateModel


class Command(StoredCommand):
    """Write the stored patents and taught records again, offline, with today's extractors.

    Example: usptotempl export --date 1979-07-01..1979-07-31 --format parquet --tables
    """

    default_folder = "export"

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--format", action="append", choices=FORMATS, help="may be repeated; default: jsonl and csv"
        )
        parser.add_argument(
            "--tables",
            action="store_true",
            help="also write tidy tables: patents, inventors, assignees, classes, citations and claims",
        )
        super().add_own_options(parser)

    def write(
        self, folder: RunFolder, snapshot: Snapshot, model: TemplateModel, opts: argparse.Namespace
    ) -> None:
        folder.formats, folder.with_tables = list(dict.fromkeys(opts.format or DEFAULT_FORMATS)), opts.tables
        snapshot.write(folder)
        folder.tally()
        folder.write_summary()
