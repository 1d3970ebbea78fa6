"""CPU time and peak memory of whole crawls: against a bare spider on real pages, and as the demo grows."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from benchmarks.stopwatch import MARK
from tests.cli import DAY, ROOT, serving
from tests.data import DATA
from usptotempl.demo import FolderCatalogue, Portal, SampleCatalogue

ROUNDS = 9
PER_WEEK = 1000
STOPWATCH = ("-s", "ADDONS=" + json.dumps({"benchmarks.stopwatch.Stopwatch": 0}))
QUIET = ("-L", "ERROR", "-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0")


def measure(*command):
    """CPU seconds of the crawl and of its report, CPU seconds in all, and peak megabytes."""
    environment = os.environ | {"PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [sys.executable, "-m", *map(str, command), *STOPWATCH, *QUIET],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, text
    crawl, report = map(float, re.search(rf"{MARK} (\S+) (\S+)", text).groups())
    return crawl, report, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def ours(url, *arguments):
    named = [f"-a{argument}" for argument in arguments]
    return measure(
        "usptotempl", "crawl", "uspto", *named, f"-sUSPTO_BASE_URL={url}", "-sUSPTO_REQUESTS_PER_MINUTE=0"
    )


def against_a_bare_spider(scratch):
    ppubs = {file.name.split("-")[1]: file for file in sorted((DATA / "ppubs/html").iterdir())}
    patft = {file.stem: file for file in sorted((DATA / "patft/grants").iterdir()) if file.stem.isalnum()}

    def by_number(request):
        file = (ppubs | patft).get(request.path.rpartition("/")[2])
        return (200, {"Content-Type": "text/html"}, file.read_bytes()) if file else (404, {}, b"")

    print("| Real pages | Count | Bare spider, ms a page | Whole crawl, ms a page | Ratio | Range |")
    print("|---|---|---|---|---|---|")
    with serving(by_number) as plain, Portal(FolderCatalogue(DATA / "ppubs/html")) as portal:
        for source, pages, url in (("ppubs", ppubs, portal.url), ("patft", patft, plain.url)):
            (scratch / "numbers").write_text("\n".join(pages))
            (scratch / "urls").write_text("\n".join(f"{plain.url}/{number}" for number in pages))
            bare_spider = ("scrapy", "runspider", ROOT / "benchmarks/stopwatch.py", f"-aurls={scratch}/urls")
            rounds = [
                (measure(*bare_spider)[0], ours(url, f"source={source}", f"numbers={scratch}/numbers")[0])
                for _ in range(ROUNDS)
            ]
            bare, whole = (
                1000 * statistics.median(times) / len(pages) for times in zip(*rounds, strict=True)
            )
            ratios = [second / first for first, second in rounds]
            ratio = f"{statistics.median(ratios):.1f} | {min(ratios):.1f} to {max(ratios):.1f}"
            print(f"| {source} | {len(pages)} | {bare:.1f} | {whole:.1f} | {ratio} |", flush=True)


def as_the_demo_grows(sizes):
    print("\n| Demo pages | CPU, ms a page | Against the first | Report's share of all CPU | Peak MB |")
    print("|---|---|---|---|---|")
    first = None
    for pages in sizes:
        weeks = pages // PER_WEEK
        with Portal(SampleCatalogue(per_week=PER_WEEK)) as portal:
            crawl, report, total, peak = ours(portal.url, f"date={DAY}..{DAY + timedelta(weeks=weeks - 1)}")
        each = 1000 * crawl / pages
        first = first or each
        print(
            f"| {pages:,} | {each:.1f} | {each / first:.2f} | {report / total:.0%} | {peak:.0f} |",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["real", "scale"], help="default: both")
    parser.add_argument("--pages", type=int, nargs="+", default=[50_000, 200_000], help="multiples of 1,000")
    options = parser.parse_args()
    if options.part != "scale":
        with tempfile.TemporaryDirectory() as scratch:
            against_a_bare_spider(Path(scratch))
    if options.part != "real":
        as_the_demo_grows(options.pages)


if __name__ == "__main__":
    main()
