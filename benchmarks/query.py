"""SQL over 500,000 records: a query beside one on a bare Parquet file, the cost of a new week, and memory."""

from __future__ import annotations

import argparse
import json
import random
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
from types import SimpleNamespace

from tests.cli import Cli
from usptotempl.common.output import Output
from usptotempl.patents.query.collection import open_collection
from usptotempl.patents.query.refresh import SETTLED_SECONDS
from usptotempl.patents.query.views import new_connection
from usptotempl.patents.record import Patent
from usptotempl.patents.records.cache import RecordCache
from usptotempl.patents.records.weeks import WeekRecords
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import HeldDocument, WeeklyFile, keep_documents

FIRST_DAY, FIRST_NUMBER, WEEK = date(2022, 1, 4), 11_000_000, 6_250
FIRMS = 60_000
TOP_ASSIGNEES = """
    SELECT year(issue_date), organization, count(*) AS patents FROM {} GROUP BY 1, 2
    QUALIFY row_number() OVER (PARTITION BY year(issue_date) ORDER BY count(*) DESC, organization) <= 10
    ORDER BY 1, 3 DESC, 2"""
JOINED = "assignees JOIN patents USING (number)"


class AlteredSamples(WeekRecords):
    """Stands in for the weekly files, whose parsing `benchmarks.bulk_readers` measures."""

    @cached_property
    def samples(self):
        lines = (self.cache.output.demo.folder / "samples/patents.jsonl").read_text("utf-8").splitlines()
        return [Patent(**json.loads(line)) for line in lines]

    def read(self, file):
        return SimpleNamespace(best={n: SimpleNamespace(position=n) for n in numbers_of(int(file.path))})

    def record(self, file, position):
        return altered(self.samples, position, day_of(int(file.path)))


def day_of(week: int) -> str:
    return str(FIRST_DAY + timedelta(weeks=week))


def numbers_of(week: int) -> list[str]:
    return [str(FIRST_NUMBER + week * WEEK + place) for place in range(WEEK)]


def altered(samples: list[Patent], number: str, day: str) -> Patent:
    """A few firms have most patents, each has three spellings, and half of the citations are in the set."""
    dice = random.Random(int(number))
    sample = dice.choice(samples)
    spelling = dice.choice(["Sample {} Co., Ltd.", "SAMPLE {} CO., LTD", "Sample {} Company Limited"])
    assignees = [each | {"name": spelling.format(int(FIRMS ** dice.random()))} for each in sample.assignees]
    earliest = 2 * FIRST_NUMBER - int(number) - 1
    cited = [each | {"number": str(dice.randrange(earliest, int(number)))} for each in sample.us_citations]
    return replace(sample, number=number, issue_date=day, assignees=assignees, us_citations=cited)


def add_weeks(output: Output, weeks: range) -> None:
    with closing(Store(output.store)) as store:
        for week in weeks:
            documents = [HeldDocument(number, day_of(week), 1, True) for number in numbers_of(week)]
            keep_documents(store, WeeklyFile(str(week), "bulk", "", False, 0, None, None), documents)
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
        "joined": f"SELECT issue_date, assignees.* FROM {JOINED}",
    }.items():
        path = str(output.folder / f"{name}.parquet")
        ours.sql(select).write_parquet(path, compression="zstd")
        bare.read_parquet(path).create_view(name)
    first = "(SELECT issue_date, first_assignee AS organization FROM patents)"
    ways = {
        "the views, joined": (ours, TOP_ASSIGNEES.format(JOINED)),
        "a bare file for each table, joined": (bare, TOP_ASSIGNEES.format(JOINED)),
        "the view patents alone, by first_assignee": (ours, TOP_ASSIGNEES.format(first)),
        "a bare file of patents, by first_assignee": (bare, TOP_ASSIGNEES.format(first)),
        "one bare file, joined beforehand": (bare, TOP_ASSIGNEES.format("joined")),
    }
    times, answers = {name: [] for name in ways}, []
    for _ in range(9):
        for name, (connection, sql) in ways.items():
            began = time.process_time()
            answers.append(connection.sql(sql).fetchall())
            times[name].append(time.process_time() - began)
    assert answers[0] == answers[1] == answers[4]
    assert answers[2] == answers[3]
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
    add_weeks(output, range(1))
    step(f"Build the first week, of {WEEK:,} records")
    add_weeks(output, range(1, weeks))
    step(f"Build the rest, to {weeks * WEEK:,} records")
    step("Connect, with nothing new")
    step("Connect, and top assignees by year", TOP_ASSIGNEES.format(JOINED))
    step("Connect, and the most cited", "SELECT number FROM patents ORDER BY cited_by_count DESC LIMIT 10")
    step("Connect, and a phrase in the claims", "SELECT count(*) FROM claims WHERE text ILIKE '%is hollow%'")
    print("\n| Top assignees by year, on | CPU ms |\n|---|---|")
    for name, seconds in apart(querying, output).items():
        print(f"| {name} | {seconds * 1000:.0f} |")
    add_weeks(output, range(weeks, weeks + 1))
    print()
    step("Add one more week")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=80)
    parser.add_argument("--folder", type=Path, help="an empty folder to keep the collection in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Cli(options.folder or Path(folder)), options.weeks)


if __name__ == "__main__":
    main()
