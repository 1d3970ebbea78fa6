"""Records as files. Each `open_*` gives a function that writes one record, in flat memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from usptotempl.common.errors import BadArgument, UserError
from usptotempl.feeds.schema import PLAIN, Columns, FeedRow, SheetStyle
from usptotempl.feeds.text_formats import open_csv, open_jsonl

FORMATS = ("jsonl", "csv", "parquet", "xlsx")

_EXTRAS = {"xlsx": "xlsxwriter"}


@contextmanager
def open_records(
    path: Path,
    format: str,  # noqa: A002
    fields: Columns | Sequence[str],
    style: SheetStyle = PLAIN,
) -> Iterator[Callable[[FeedRow], None]]:
    """One row a plain dict, with exactly these fields. One whose type is not given is text."""
    columns = fields if isinstance(fields, Mapping) else dict.fromkeys(fields, str)
    with open_writers(format, {"records": columns}, lambda _: path, style) as tables:
        yield tables["records"]


def check_format(name: str) -> None:
    """Raise unless the format can be written here."""
    if name not in FORMATS:
        raise BadArgument(f"unknown format {name!r}: choose from {', '.join(FORMATS)}")
    if name in _EXTRAS and find_spec(_EXTRAS[name]) is None:
        raise UserError(
            f"{name} needs {_EXTRAS[name]}, which is not installed. "
            f'In your clone of usptotempl, run: pip install ".[{name}]"'
        )


@contextmanager
def open_writers(
    format_name: str, tables: Mapping[str, Columns], path_of: Callable[[str], Path], style: SheetStyle = PLAIN
) -> Iterator[Mapping[str, Callable[[FeedRow], None]]]:
    """A writer for each table: to a file each, or to the sheets of one workbook at `path_of("tables")`."""
    check_format(format_name)
    with ExitStack() as stack:
        if format_name == "xlsx":
            from usptotempl.feeds.xlsx import open_workbook

            yield stack.enter_context(open_workbook(path_of("tables"), tables, style))
            return
        open_table: Callable[[Path, Columns], AbstractContextManager[Callable[[FeedRow], None]]]
        if format_name == "parquet":
            from usptotempl.feeds.parquet import open_parquet as open_table
        else:
            open_table = partial(open_csv, style=style) if format_name == "csv" else open_jsonl
        yield {name: stack.enter_context(open_table(path_of(name), tables[name])) for name in tables}
