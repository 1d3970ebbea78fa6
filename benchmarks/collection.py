"""What collecting weekly files costs: time on the clock, disk and memory, through the users' commands.

`week` takes one large week from its zip to a first SQL answer. `update` adds a week to 100 smaller ones.
"""

from __future__ import annotations

import argparse
import os
import shutil
import tempfile
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from subprocess import TimeoutExpired

import psutil
from lxml import etree

from benchmarks.bulk_readers import build_week, samples
from tests.bulk.invented import zipped
from tests.bulk.portal import WITH_KEY, BulkPortal, bulk_portal, command
from tests.cli import Cli
from usptotempl.patents.sources.bulk.weekly_file import documents
from usptotempl.patents.sources.date_ranges import GRANTS

NO_FEEDS = ("-s", "USPTO_RUN_FEEDS=")
QUERY = ("query", "select count(*), count(distinct first_assignee) from patents")


def memory_of(process: psutil.Process) -> int:
    """Of it and its children. A page that they share counts once."""
    with suppress(psutil.Error):
        return sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)])
    return 0


def timed(
    cli: Cli, *commands: tuple[str, ...], cores: int = 2, env: dict[str, str] = WITH_KEY
) -> tuple[float, int]:
    """Seconds and peak megabytes."""
    allowed, began, peak = sorted(os.sched_getaffinity(0))[:cores], time.monotonic(), 0
    for each in commands:
        process = cli.start(*each, env=env, preexec_fn=lambda: os.sched_setaffinity(0, allowed))
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            peak = max(peak, memory_of(watched))
            with suppress(TimeoutExpired):
                process.wait(0.5)
        if (result := cli.finish(process)).status:
            raise SystemExit(result.text)
    return time.monotonic() - began, peak // 1_000_000


def disk_of(folder: Path) -> int:
    """A file with two names counts once."""
    return sum(
        {each.stat().st_ino: each.stat().st_size for each in folder.rglob("*") if each.is_file()}.values()
    )


def bodies(path: Path) -> Iterator[bytes]:
    with zipfile.ZipFile(path) as archive, archive.open(archive.namelist()[0]) as member:
        yield from (each.body for each in documents(member))


def readers(path: Path) -> dict[str, Callable[[], Iterator[object]]]:
    """Each unzips and parses on one core, and stores nothing."""
    import patpubrender
    from fastpat.parse import grant

    def fastpat() -> Iterator[object]:
        with zipfile.ZipFile(path) as archive:
            plain = archive.extract(archive.namelist()[0], path.parent)
        return grant.parse_wrapper(plain, "us-patent-grant", grant.parse_grant_gen3)

    return {
        "The bare pass": lambda: map(etree.fromstring, bodies(path)),
        "patpubrender, whole text": lambda: (
            patpubrender.parse_to_markdown(b.decode()) for b in bodies(path)
        ),
        "fastpat, part of the front page": fastpat,
    }


def add_week(portal: BulkPortal, folder: Path, weeks_ago: int, megabytes: int) -> Path:
    day = GRANTS.latest_issue() - timedelta(weeks=weeks_ago)
    path = folder / f"ipg{day:%y%m%d}.zip"
    build_week(path, "xml4", megabytes * 10**6, date=str(day), first=12_000_000 - 20_000 * weeks_ago)
    portal.products["PTGRXML"][path.name] = str(day), path.read_bytes()
    return path


def one_week(cli: Cli, portal: BulkPortal, megabytes: int, with_peers: bool) -> None:
    path, seconds = add_week(portal, cli.folder, 0, megabytes), {}
    print(
        f"A zip of {path.stat().st_size / 1e6:.0f} MB\n\n| Work | Seconds | Against the bare pass | Peak MB |"
    )
    print("|---|---|---|---|")

    def show(name: str, spent: float, peak: object = "") -> None:
        seconds[name] = spent
        print(f"| {name} | {spent:.1f} | {spent / seconds['The bare pass']:.2f} | {peak} |", flush=True)

    for name, read in list(readers(path).items())[: None if with_peers else 1]:
        began = time.monotonic()
        deque(read(), 0)
        show(name, time.monotonic() - began)
    for name, options, cores in (("No feeds", NO_FEEDS, 2), ("No feeds", NO_FEEDS, 1), ("Feeds", (), 2)):
        show(
            f"{name}, {cores} cores",
            *timed(cli, command(cli, portal, "latest", *options), QUERY, cores=cores),
        )
        shutil.rmtree(cli.output)
    print(f"\nTwo cores against one: {seconds['No feeds, 1 cores'] / seconds['No feeds, 2 cores']:.2f}")


def disk(cli: Cli) -> None:
    """On the samples as they are, since repeats would compress too well."""
    print(
        "\n| Format | Disk with no feeds, against the zip | JSON Lines | CSV | Parquet | xlsx |\n"
        + "|---" * 6
        + "|"
    )
    for name in ("xml4", "st32", "aps"):
        build_week(path := cli.folder / f"{name}.zip", name, sum(map(len, samples(name))))
        with zipfile.ZipFile(path) as archive:  # packed again, as tightly as the Office's
            content = zipped({"week": archive.read(archive.namelist()[0])})
        path.write_bytes(content)
        cli(
            "crawl",
            "pages",
            "-a",
            f"path={path}",
            "-a",
            "run=run",
            "-s",
            "USPTO_RUN_FEEDS=jsonl,csv,parquet,xlsx",
        )
        cli(*QUERY)
        held = disk_of(cli.output / "weekly-files") + disk_of(cli.output / "cache/parquet")
        feeds = [
            (cli.output / f"run/patents.{each}").stat().st_size
            for each in ("jsonl", "csv", "parquet", "xlsx")
        ]
        print(f"| {name} |", " | ".join(f"{size / path.stat().st_size:.2f}" for size in (held, *feeds)), "|")
        shutil.rmtree(cli.output)


def update(cli: Cli, portal: BulkPortal, megabytes: int, weeks: int) -> None:
    """The earlier zips are put on disk, since the portal's limits would pace their downloads."""
    (held := cli.output / "weekly-files/127.0.0.1").mkdir(parents=True)
    for weeks_ago in range(weeks, 0, -1):
        add_week(portal, held, weeks_ago, megabytes)
    first, last = (GRANTS.latest_issue() - timedelta(weeks=each) for each in (weeks, 1))
    spent, peak = timed(cli, command(cli, portal, f"{first}..{last}"), QUERY)
    print(f"\n{weeks} weeks of {megabytes} MB, with feeds and a query: {spent:.0f} s, at a peak of {peak} MB")
    add_week(portal, cli.folder, 0, megabytes)
    (alone := Cli(cli.folder / "alone")).folder.mkdir()
    print("\n| One more week | Added, seconds | Alone | Ratio |\n|---|---|---|---|")
    added, own = (
        [timed(each, job)[0] for job in (command(each, portal, dates), QUERY)]
        for each, dates in ((cli, f"{first}.."), (alone, "latest"))
    )
    for name, (ours, single) in {
        "The crawl": (added[0], own[0]),
        "And a query": (sum(added), sum(own)),
    }.items():
        print(f"| {name} | {ours:.1f} | {single:.1f} | {ours / single:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["week", "disk", "update"], help="default: all")
    parser.add_argument(
        "--megabytes", type=int, help="of each week, unzipped; default: 1,000, and 100 for update"
    )
    parser.add_argument("--weeks", type=int, default=100)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    parts = {
        "week": lambda cli, portal: one_week(cli, portal, options.megabytes or 1000, not options.no_peers),
        "disk": lambda cli, _: disk(cli),
        "update": lambda cli, portal: update(cli, portal, options.megabytes or 100, options.weeks),
    }
    for name in [options.part] if options.part else parts:
        with tempfile.TemporaryDirectory() as folder, bulk_portal() as portal:
            parts[name](Cli(Path(folder)), portal)


if __name__ == "__main__":
    main()
