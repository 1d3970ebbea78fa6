from __future__ import annotations

import argparse

from usptotempl.base_commands.stored import StoredCommand
from usptotempl.patents.report import REPORT_FILE, Report
from usptotempl.patents.runs.alias_file import read_aliases
from usptotempl.patents.runs.folder import RunFolder
from usptotempl.patents.runs.stored.snapshot import Snapshot
from usptotempl.templates import TemplateModel


class Command(StoredCommand):
    """Write report.html from the store: the verdict, the templates and the paper's figures.

    Example: usptotempl report --run 1979-07-03 --tables
    """

    default_folder = "report"
    every_page = True

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--tables", action="store_true", help="also write the paper's tables as CSV")
        super().add_own_options(parser)

    def write(
        self, folder: RunFolder, snapshot: Snapshot, model: TemplateModel, opts: argparse.Namespace
    ) -> None:
        aliases = read_aliases(snapshot.output)
        report = folder.report = Report(model, every_page=opts.tables)
        folder.formats = ()
        snapshot.write(folder)
        snapshot.add_other_pages(report)
        folder.tally()
        report.write(folder.draft / REPORT_FILE, snapshot.summary, aliases, snapshot.open_pages)
        folder.write_summary()
        if opts.tables:
            report.write_tables(folder.draft / "tables")
