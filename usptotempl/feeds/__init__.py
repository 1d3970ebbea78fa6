"""Records as files. Each `open_*` gives a function that writes one record, in flat memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path

from usptotempl.common.errors import BadArgument, UserError
from usptotempl.feeds.schema import (
    FLAT_COLUMNS,
    RECORD_COLUMNS,
    TIDY_TABLES,
    Columns,
    Row,
    flat_row,
    record,
    tidy_rows,
)
from usptotempl.feeds.text_formats import open_csv, open_jsonl
from usptotempl.patents.record import Patent

FORMATS = ("jsonl", "csv", "parquet", "xlsx")

_TEXT_FORMATS = {"jsonl": open_jsonl, "csv": open_csv}
_EXTRAS = {"parquet": "pyarrow", "xlsx": "xlsxwriter"}


@contextmanager
def open_feed(path: Path, format: str) -> Iterator[Callable[[Patent], None]]:  # noqa: A002
    """One row a patent: the whole record where the format can nest, and flat columns where it cannot."""
    check_format(format)
    columns, row = (FLAT_COLUMNS, flat_row) if format in ("csv", "xlsx") else (RECORD_COLUMNS, record)
    with _open_tables(format, {"patents": columns}, lambda _: path) as tables:
        yield lambda patent: tables["patents"](row(patent))


@contextmanager
def open_tables(folder: Path, format: str) -> Iterator[Callable[[Patent], None]]:  # noqa: A002
    """The tidy tables, joined by patent number: a file each, or the sheets of `tables.xlsx`."""
    check_format(format)
    folder.mkdir(parents=True, exist_ok=True)
    with _open_tables(format, TIDY_TABLES, lambda name: folder / f"{name}.{format}") as tables:

        def write(patent: Patent) -> None:
            for name, row in tidy_rows(patent):
                tables[name](row)

        yield write


@contextmanager
def open_records(
    path: Path,
    format: str,  # noqa: A002
    fields: Columns | Sequence[str],
) -> Iterator[Callable[[Row], None]]:
    """One row a plain dict, with exactly these fields. One whose type is not given is text."""
    check_format(format)
    columns = fields if isinstance(fields, Mapping) else dict.fromkeys(fields, str)
    with _open_tables(format, {"records": columns}, lambda _: path) as tables:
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
def _open_tables(
    format_name: str, tables: Mapping[str, Columns], path_of: Callable[[str], Path]
) -> Iterator[Mapping[str, Callable[[Row], None]]]:
    with ExitStack() as stack:
        if format_name == "xlsx":
            from usptotempl.feeds.xlsx import open_workbook

            yield stack.enter_context(open_workbook(path_of("tables"), tables))
            return
        open_table: Callable[[Path, Columns], AbstractContextManager[Callable[[Row], None]]]
        if format_name == "parquet":
            from usptotempl.feeds.parquet import open_parquet as open_table
        else:
            open_table = _TEXT_FORMATS[format_name]
        yield {name: stack.enter_context(open_table(path_of(name), tables[name])) for name in tables}
