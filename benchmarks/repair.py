"""CPU time of self-repair on real pages, as if no built-in extractor knew their layout.

Give the folder of another release to time the two in turns. Each runs its own copy of this file.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.data import DATA
from usptotempl.page import Page
from usptotempl.patents.extractors import extract
from usptotempl.patents.extractors.learned import teach
from usptotempl.patents.record import NotAPatentPage

FOLDERS = ("ppubs/html", "patft/grants")
TEACHERS, PAGES, ROUNDS = 10, 40, 2
TIMED = "--timed"


def measure(folder: str) -> tuple[float, int, int]:
    """Seconds, keys learned, and how many of their values on all the pages equal the built-in extractor's."""
    paths = sorted((DATA / folder).iterdir())
    bodies = [path.read_bytes() for path in paths[:: len(paths) // PAGES][:PAGES]]
    lessons = [(Page(body), extract(body)) for body in bodies[:: PAGES // TEACHERS]]
    began = time.process_time()
    rules = teach(lessons, [Page(body) for body in bodies])
    seconds, equal = time.process_time() - began, 0
    for body in bodies:
        with suppress(NotAPatentPage):
            learned, truth = rules(Page(body)), extract(body)
            equal += sum(getattr(learned, key) == getattr(truth, key) for key in rules.fields)
    return seconds, len(rules.fields), equal


def measure_in(release: Path, folder: str) -> list[float]:
    environment = os.environ | {"USPTO_TEST_DATA": str(DATA)}
    command = [sys.executable, "-m", "benchmarks.repair", TIMED, folder]
    return json.loads(subprocess.check_output(command, cwd=release, env=environment))


def main(others: list[str]) -> None:
    releases = [Path(__file__).parents[1], *map(Path, others)]
    print("| Pages | Release | Seconds | Keys learned | Values equal |\n|---|---|---|---|---|")
    for folder in FOLDERS:
        rounds = [[measure_in(release, folder) for release in releases] for _ in range(ROUNDS)]
        for release, results in zip(releases, zip(*rounds, strict=True), strict=True):
            seconds, keys, equal = min(results)
            print(f"| `{folder}` | {release.name} | {seconds:.1f} | {keys} | {equal} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == [TIMED]:
        print(json.dumps(measure(sys.argv[2])))
    else:
        main(sys.argv[1:])
