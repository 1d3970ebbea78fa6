"""CPU time of self-repair on real pages, as if no built-in extractor knew their layout."""

from __future__ import annotations

import time
from contextlib import suppress

from tests.data import DATA
from usptotempl.page import Page
from usptotempl.patents.extractors import extract
from usptotempl.patents.extractors.learned import teach
from usptotempl.patents.record import NotAPatentPage

FOLDERS = ("ppubs/html", "patft/grants")
TEACHERS, PAGES, ROUNDS = 10, 40, 2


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


def main() -> None:
    print("| Pages | Seconds | Keys learned | Values equal |\n|---|---|---|---|")
    for folder in FOLDERS:
        seconds, keys, equal = min(measure(folder) for _ in range(ROUNDS))
        print(f"| `{folder}` | {seconds:.1f} | {keys} | {equal} of {keys * PAGES} |", flush=True)


if __name__ == "__main__":
    main()
