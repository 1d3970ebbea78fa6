"""SQL over fifty years: a query beside one on a bare Parquet file, the cost of a new week, and memory."""

from __future__ import annotations

import argparse
import json
import resource
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tests.cli import Cli
from usptotempl.common.output import Output
from usptotempl.patents.query.collection import open_collection
from usptotempl.patents.query.duck import new_connection
from usptotempl.patents.query.refresh import SETTLED_SECONDS
from usptotempl.patents.record import Patent
from usptotempl.patents.records.cache import RecordCache, compressed
from usptotempl.patents.records.rows import TABLES
from usptotempl.patents.records.week_tables import batches_of
from usptotempl.patents.records.weeks import ReadDocument, Week, WeekRecords, key_of, set_name_of
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import HeldDocument, WeeklyFile, keep_documents

FIRST_DAY, FIRST_NUMBER, WEEK = date(1976, 1, 6), 3_930_000, 3_500
FIRMS = 600_000
GROUP_ROWS = 1_000  # as many real descriptions fill a group of rows
TOP_ASSIGNEES = """
    SELECT year(issue_date), organization, count(*) AS patents FROM {} GROUP BY 1, 2
    QUALIFY row_number() OVER (PARTITION BY year(issue_date) ORDER BY count(*) DESC, organization) <= 10
    ORDER BY 1, 3 DESC, 2"""
JOINED = "assignees JOIN patents USING (number)"


class AlteredSamples(WeekRecords):
    """Stands in for the weekly files, whose reading `benchmarks.collection` measures."""

    @cached_property
    def samples(self):
        """The tables of one week of the demo's patents, with short texts. Each number is its row."""
        lines = (self.cache.output.demo.folder / "samples/patents.jsonl").read_text("utf-8").splitlines()
        patents = [Patent(**json.loads(line)) for line in lines]
        short = (replace(each, description="A peg.", claims=each.claims[:2]) for each in patents * 5)
        return batches_of(
            {at: replace(each, number=str(at)) for at, each in zip(range(WEEK), short, strict=False)}
        )

    def _fill(self, file):
        day, numbers = day_of(int(file.digest)), numbers_of(int(file.digest))
        week = Week(file, [ReadDocument(at, number, date=day) for at, number in enumerate(numbers, 1)], {})
        with self.sets.writing(set_name_of(file), TABLES, week.tables) as drafts:
            for name, draft in drafts.items():
                table = altered(name, pa.table(self.samples[name]), int(numbers[0]), day)
                pq.write_table(table, draft, GROUP_ROWS if name == "patents" else None, compression="zstd")
        self.cache.put([(key_of(file), compressed(msgspec.msgpack.encode(week)))])
        return week


def day_of(week: int) -> str:
    return str(FIRST_DAY + timedelta(weeks=week))


def numbers_of(week: int) -> list[str]:
    return [str(FIRST_NUMBER + week * WEEK + place) for place in range(WEEK)]


def altered(name: str, table: pa.Table, first: int, day: str) -> pa.Table:
    """A few firms have most patents, and about half of the citations are in the set."""
    dice, rows = np.random.default_rng(first), len(table)
    firms = [f"Sample {firm} Co., Ltd." for firm in (FIRMS ** dice.random(rows)).astype(int).tolist()]
    changes = {
        "patents": {"issue_date": [date.fromisoformat(day)] * rows, "first_assignee": firms},
        "assignees": {"name": firms},
        "citations": {"cited_number": dice.integers(max(2 * FIRST_NUMBER - first - 1, 1), first, rows)},
    }
    for column, values in {
        "number": table["number"].cast("int64").to_numpy() + first,
        **changes.get(name, {}),
    }.items():
        at = table.schema.get_field_index(column)
        table = table.set_column(at, column, pa.array(values).cast(table.schema.types[at]))
    return table


def add_weeks(output: Output, weeks: range) -> None:
    records = AlteredSamples(RecordCache(output))
    with closing(Store(output.store)) as store:
        for week in weeks:
            file = WeeklyFile(
                f"ipg{day_of(week).replace('-', '')}.zip", "bulk", str(week), False, 0, None, None
            )
            records.read(file)
            keep_documents(
                store, file, [HeldDocument(each, day_of(week), 1, True) for each in numbers_of(week)]
            )
    time.sleep(SETTLED_SECONDS)


def connection_to(output: Output):
    return open_collection(AlteredSamples(RecordCache(output)), output.model).connection


def opening(output: Output, sql: str = "SELECT 1") -> tuple[float, int]:
    """CPU seconds and peak megabytes."""
    began = time.process_time()
    connection_to(output).sql(sql).fetchall()
    return time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000


def querying(output: Output) -> dict[str, float]:
    """Median CPU seconds, over rounds in which each way runs once."""
    ours, bare = connection_to(output), new_connection()
    for name, select in {
        "patents": "SELECT number, issue_date, first_assignee FROM patents",
        "assignees": "SELECT * FROM assignees",
    }.items():
        path = str(output.folder / f"{name}.parquet")
        ours.sql(select).write_parquet(path, compression="zstd")
        bare.read_parquet(path).create_view(name)
    first = "(SELECT issue_date, first_assignee AS organization FROM {})".format
    ways = {
        "the views, joined": (ours, TOP_ASSIGNEES.format(JOINED)),
        "one bare file for each table, joined": (bare, TOP_ASSIGNEES.format(JOINED)),
        "the view patents, by first_assignee": (ours, TOP_ASSIGNEES.format(first("patents"))),
        "its files, read bare": (
            bare,
            TOP_ASSIGNEES.format(first(f"'{output.cache}/tables/patents/*.parquet'")),
        ),
        "one bare file of those columns": (bare, TOP_ASSIGNEES.format(first("patents"))),
    }
    times, answers = {name: [] for name in ways}, []
    for _ in range(3):
        for name, (connection, sql) in ways.items():
            began = time.process_time()
            answers.append(connection.sql(sql).fetchall())
            times[name].append(time.process_time() - began)
    assert answers[0] == answers[1]
    assert answers[2] == answers[3] == answers[4]
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def apart(work, *arguments):
    """In a new process, so that its memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def measure(cli: Cli, weeks: int) -> None:
    def step(name: str, *sql: str) -> None:
        seconds, megabytes = apart(opening, output, *sql)
        print(f"| {name} | {seconds:.2f} | {megabytes} |", flush=True)

    output = Output(cli.output)
    cli("crawl", "uspto", "-a", "date=1979-07-03", "-a", "source=demo", "-a", "run=samples")
    print("| Step | CPU seconds | Peak MB |\n|---|---|---|")
    apart(add_weeks, output, range(weeks))
    step(f"The first connection to {weeks:,} weeks, of {weeks * WEEK:,} records")
    step("Connect, with nothing new")
    step("Connect, and top assignees by year", TOP_ASSIGNEES.format(JOINED))
    step("Connect, and the most cited", "SELECT number FROM patents ORDER BY cited_by_count DESC LIMIT 10")
    step(
        "Connect, and the largest family", "SELECT family FROM patents GROUP BY 1 ORDER BY -count(*) LIMIT 1"
    )
    step("Connect, and a phrase in the claims", "SELECT count(*) FROM claims WHERE text ILIKE '%is hollow%'")
    print("\n| Top assignees by year, on | CPU ms |\n|---|---|")
    for name, seconds in apart(querying, output).items():
        print(f"| {name} | {seconds * 1000:.0f} |")
    apart(add_weeks, output, range(weeks, weeks + 1))
    print()
    step("The first connection after one more week")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=2_600)
    parser.add_argument("--folder", type=Path, help="an empty folder to keep the collection in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Cli(options.folder or Path(folder)), options.weeks)


if __name__ == "__main__":
    main()
