"""Self-repair on real redesigns. Name sites to run only those, and `-v` prints each miss and each alarm.

The first page is taught with `learn`, which is given the others without their values, unless `--no-pages`
is set. A spider with the add-on crawls the site as it was, and then twice as it was after the redesign.
"""

from __future__ import annotations

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.web import same
from tests.cli import ENVIRONMENT, Cli
from tests.data import DATA
from tests.forking import ForkServer
from tests.routing.user import crawl, teach

CRAWLS = {"Before": "before", "After": "after", "Next crawl": "after"}
RESULTS = ("right", "wrong", "blank")


def load(site: Path, when: str) -> dict[str, tuple[bytes, dict]]:
    """By path, each page with the accepted values of its fields."""
    rows = map(json.loads, (site / f"truth-{when}.jsonl").read_text(encoding="utf-8").splitlines())
    return {
        f"/pages/{row['page']}": (
            (site / when / row["page"]).read_bytes(),
            row["fields"] | {name: [items] if items else [] for name, items in row.get("lists", {}).items()},
        )
        for row in rows
    }


def trial(site: Path, is_alone: bool, is_verbose: bool) -> dict[str, Counter[str]]:
    (body, accepted), *others = load(site, "before").values()
    example = {name: values[0] for name, values in accepted.items() if values}
    counts = {title: Counter[str]() for title in CRAWLS}
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.json"
        teach(model, [(body, example)], [] if is_alone else [each for each, _ in others], "item")
        for title, when in CRAWLS.items():
            pages = load(site, when)
            crawled = crawl(model, {path: body for path, (body, _) in pages.items()})
            for path, (_, accepted) in pages.items():
                for name in example:
                    found, truths = (crawled.values[path] or {}).get(name), accepted.get(name, [])
                    if not (found or truths):  # rightly absent
                        continue
                    is_right = any(same(found, true) for true in truths)
                    counts[title]["right" if is_right else "wrong" if found else "blank"] += 1
                    if is_verbose and not is_right:
                        print("   ", title, path, name, repr(found)[:90], repr(truths)[:90])
            if is_verbose:
                print(title, *crawled.alarms)
    return counts


def line(title: str, counts: dict[str, Counter[str]]) -> str:
    shares = (
        " / ".join(f"{100 * each[result] / each.total():.1f}" for result in RESULTS)
        for each in counts.values()
    )
    return f"| {title} | {counts['After'].total()} | {' | '.join(shares)} |"


def main(arguments: list[str]) -> None:
    names = [each for each in arguments if not each.startswith("-")]
    print("Shares are right / wrong / blank, in percent.\n")
    print(f"| Site | Values | {' | '.join(CRAWLS)} |\n" + "|---" * 5 + "|")
    totals = {title: Counter[str]() for title in CRAWLS}
    for site in sorted((DATA / "wild/redesigns").iterdir()):
        if not names or site.name in names:
            counts = trial(site, "--no-pages" in arguments, "-v" in arguments)
            totals = {title: total + counts[title] for title, total in totals.items()}
            print(line(site.name, counts), flush=True)
    print(line("All", totals))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as compiled:
        Cli.fork_server = ForkServer(ENVIRONMENT, compiled)
        main(sys.argv[1:])
