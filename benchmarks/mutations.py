"""Pages changed at random: how many records are right, marked as partial, or wrong in silence."""

from __future__ import annotations

import json
import random
from collections import Counter
from datetime import date

from tests.extractors.mutations import demo_pages, outcomes, real_pages
from usptotempl import extract
from usptotempl.demo import SampleCatalogue, render_document, render_page
from usptotempl.page import Page
from usptotempl.patents.extractors.learned import teach
from usptotempl.patents.extractors.ppubs_json import read_document
from usptotempl.patents.record import is_partial

FOLDERS = ("ppubs/html", "patft/grants", "patft/applications")
REDESIGNS = ("classes", "tables", "labels", "order", "dates")
VERDICTS = ("right", "marked", "silent", "false alarm")
SEED, ROUNDS, LEARNED_ROUNDS, TEACHERS = 2026, 400, 60, 10


def report(name: str, pages: list[str], rounds: int, read=extract) -> None:
    found = outcomes(pages, rounds, random.Random(SEED), read)
    totals = Counter()
    for (_, verdict), count in found.items():
        totals[verdict] += count
    marked = sum(is_partial(read(Page.of(html))) for html in pages)
    silent = ", ".join(
        f"{change} {count}" for (change, verdict), count in found.items() if verdict == "silent"
    )
    cells = [name, len(pages), marked, totals.total(), *(totals[verdict] for verdict in VERDICTS), silent]
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    headings = ("Pages", "Count", "Marked unchanged", "Changes", *map(str.capitalize, VERDICTS), "Silent by")
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for folder in FOLDERS:
        report(f"`{folder}`", real_pages(folder), ROUNDS)
    report("Demo", demo_pages(200), ROUNDS)
    catalogue = SampleCatalogue(per_week=60)
    teachers = list(catalogue.issued_on(date(1979, 7, 3)))[:TEACHERS]
    for redesign in REDESIGNS:
        lessons = [
            (Page.of(render_page(each, redesign)), read_document(Page.of(json.dumps(render_document(each)))))
            for each in teachers
        ]
        # Rules that lack a key mark every record. Without that mark, each page has to speak for itself.
        rules = teach(lessons, [])._replace(lacking=())
        pages = [render_page(each, redesign) for each in catalogue.issued_on(date(1979, 7, 10))]
        report(f"Demo `{redesign}`, learned", pages, LEARNED_ROUNDS, rules)


if __name__ == "__main__":
    main()
