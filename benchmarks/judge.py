"""What each piece of the judge's evidence is worth on real pages. Name pieces to measure only those.

Every labelled site is learned from each of several example pages: with the cost of one piece at nothing, and
then as it is set. Each cell has the wrong and the blank values.
"""

from __future__ import annotations

import sys
import warnings
from collections import Counter
from unittest.mock import patch

from benchmarks import wild
from tests.data import DATA
from usptotempl.rules.learning.judge.score import COSTS

STARTS = (0, 2, 6, 11)


def misses(sites: list[list[wild.Labelled]]) -> str:
    turned = (site[at % len(site) :] + site[: at % len(site)] for site in sites for at in STARTS)
    results = (each for site in turned for each in wild.results(site) if each[0] != wild.BODY)
    counts = Counter(wild.outcome(*each) for each in results)
    return f"{counts['wrong']} / {counts['blank']} of {counts.total() - counts[None]:,}"


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore")
    sites = [wild.load(folder) for folder in sorted((DATA / "wild/fields").iterdir())]
    print(f"| Without | Wrong / blank |\n|---|---|\n| Nothing | {misses(sites)} |")
    for name, without in {"any": COSTS, **{name: [name] for name in COSTS}}.items():
        if not names or name in names:
            with patch.dict(COSTS, dict.fromkeys(without, 0)):
                print(f"| {name} | {misses(sites)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
