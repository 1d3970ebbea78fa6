"""SQL over all the patents in an output folder. DuckDB and PyArrow are imported only when it is asked for."""

from __future__ import annotations

import os
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from usptotempl.common.errors import BadArgument, UserError
from usptotempl.common.output import Output

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def connect(folder: str | os.PathLike[str] = "output", *, demo: bool = False) -> DuckDBPyConnection:
    """A DuckDB connection with the views of docs/query.md, such as patents and citations.

    They hold what `folder` holds at this moment. Whatever is incomplete there is told in a UserWarning.
    The demo's invented patents are read with `demo`, or if the folder has no others.
    """
    check_installed()
    from usptotempl.patents.query.collection import open_collection
    from usptotempl.patents.records.cache import RecordCache
    from usptotempl.patents.records.weeks import WeekRecords

    output = Output(Path(folder).expanduser())
    if demo or (not output.store.exists() and output.demo.store.exists()):
        output = output.demo
    if not output.store.exists():
        raise BadArgument(f"There is no store at {output.store}. Crawl first, or name another folder.")
    collection = open_collection(WeekRecords(RecordCache(output)), output.model)
    notes = collection.notes
    if not demo and output.folder != Path(folder).expanduser():
        notes = [f"Reading the demo's invented samples in {output.store}.", *notes]
    if notes:
        warnings.warn("\n".join(notes), stacklevel=2)
    return collection.connection


def check_installed() -> None:
    if find_spec("duckdb") is None:
        raise UserError('A query needs duckdb. In your clone of usptotempl, run: pip install ".[query]"')
