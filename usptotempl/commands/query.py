from __future__ import annotations

import argparse
import os
import sys
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from usptotempl.base_commands.command import ProjectCommand, add_demo_option, user_path
from usptotempl.common.errors import COMPLETE, INCOMPLETE, BadArgument, UserError
from usptotempl.common.words import counted
from usptotempl.feeds import FORMATS, check_format
from usptotempl.patents.query import check_installed
from usptotempl.patents.records.rows import TABLES
from usptotempl.patents.setting_values import week_records
from usptotempl.routing.model_file import ModelFile

if TYPE_CHECKING:
    from usptotempl.patents.query.collection import Collection

SCREEN_ROWS = 100


class Command(ProjectCommand):
    """Answer SQL about all the stored patents, offline. Without SQL, list the views and the dates held.

    Example: usptotempl query "select organization, count(*) from assignees group by 1" -o firms.csv
    """

    def add_own_options(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("sql", metavar="SQL", nargs="?", help="in DuckDB's dialect, and in quotes")
        parser.add_argument(
            "-o", "--output", metavar="FILE", type=user_path, help="write a .csv, .jsonl, .parquet or .xlsx"
        )
        add_demo_option(parser)

    def execute(self, opts: argparse.Namespace) -> int:
        check_installed()
        from usptotempl.patents.query.collection import open_collection

        if opts.output:
            _check_output(opts.output, opts.sql)
        output = self.stored_output(opts.demo)
        model = ModelFile.from_settings(self.settings, output.model)
        collection = open_collection(week_records(self.settings, output), model.path)
        if opts.sql is None:
            _print(_overview(collection))
        else:
            _answer(collection, opts.sql, opts.output)
        release = [str(collection.release)] if collection.release else []
        for note in dict.fromkeys([*collection.notes, *release]):
            print(note, file=sys.stderr)
        return INCOMPLETE if collection.manifest.gaps.faults and opts.sql else COMPLETE


def _check_output(path: Path, sql: str | None) -> None:
    if sql is None:
        raise BadArgument("-o needs SQL, such as 'select * from patents'.")
    if _format_of(path) not in FORMATS or path.is_dir():
        raise BadArgument(f"-o names a file that ends in .{', .'.join(FORMATS)}, and {path} is not one.")
    check_format(_format_of(path))


def _format_of(path: Path) -> str:
    return path.suffix[1:].lower()


def _answer(collection: Collection, sql: str, path: Path | None) -> None:
    import duckdb

    from usptotempl.patents.query import answers

    try:
        with answers.interruptible(collection.connection):
            if (relation := answers.answer(collection.connection, sql)) is None:
                if path:
                    raise BadArgument(f"The SQL gives no table to write to {path}.")
            elif path:
                _tell_written(path, *answers.write_file(relation, path, _format_of(path)))
            else:
                _print(answers.table_lines(relation, SCREEN_ROWS if sys.stdout.isatty() else None))
    except duckdb.OutOfMemoryException as error:
        advice = "To allow more, begin the SQL with: SET memory_limit = '4GB';"
        raise UserError(f"{str(error).splitlines()[0]}\n{advice}") from None
    except NotImplementedError as error:  # PyArrow's, for a type that Parquet lacks
        raise BadArgument(f"{error}. Cast that column to text.") from None
    except duckdb.Error as error:
        if not all(Path(file).exists() for file in collection.files):
            raise UserError("The cache was renewed or removed during the query. Ask again.") from None
        raise BadArgument(str(error)) from None


def _tell_written(path: Path, rows: int, cut: int) -> None:
    print(f"Wrote {counted(rows, 'row')} to {path}.", file=sys.stderr)
    if cut:
        advice = "A .jsonl or .parquet file holds it whole."
        print(f"In {counted(cut, 'row')}, a value was cut to fit a cell. {advice}", file=sys.stderr)


def _overview(collection: Collection) -> Iterator[str]:
    for table in TABLES:
        view = collection.connection.view(table)
        columns = (
            name if kind.id == "varchar" else f"{name}:{str(kind).lower()}"
            for name, kind in zip(view.columns, view.types, strict=True)
        )
        yield textwrap.fill(
            ", ".join(columns), 100, initial_indent=f"{table:10} ", subsequent_indent=" " * 11
        )
    yield "\nColumns without a type are text.\n\ndate        patents"
    for day, tables in collection.manifest.dates.items():
        reason = collection.manifest.gaps.dates.get(day)
        yield f"{day:10}  {tables.patents:7,}  " + (f"incomplete: {reason}" if reason else "complete")


def _print(lines: Iterable[str]) -> None:
    try:
        for line in lines:
            print(line)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
