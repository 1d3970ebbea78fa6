"""Learning on sites that others labelled, with trafilatura beside it for bodies. Name sites to run them."""

from __future__ import annotations

import json
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.rules import plain
from tests.data import DATA
from usptotempl.page import Page
from usptotempl.page.open_divs import with_divs_closed
from usptotempl.rules import learn
from usptotempl.rules.learning.examples import Example

BODY = "body"
LEAST_F1 = 0.9


class Labelled(NamedTuple):
    page: Page
    fields: dict[str, list[str]]  # the accepted values of each
    lists: dict[str, list[str]]


def load(folder: Path, truth: str = "truth.jsonl") -> list[Labelled]:
    rows = map(json.loads, (folder / truth).read_text(encoding="utf-8").splitlines())
    return [Labelled(Page((folder / r["page"]).read_bytes()), r["fields"], r.get("lists", {})) for r in rows]


def taught(example: Labelled) -> dict:
    """Each field with the first accepted value that is on the page."""

    def is_on_page(value: str) -> bool:
        return not Example(1, with_divs_closed(example.page), {"field": value}).faults

    return {name: next(filter(is_on_page, ok), None) for name, ok in example.fields.items()} | example.lists


def f1(found: str, true: str) -> float:
    """Over character 5-grams."""
    ours, theirs = (Counter(t[at : at + 5] for at in range(len(t) - 4)) for t in (plain(found), plain(true)))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


def outcome(name: str, found: object, truth: Labelled) -> str | None:
    """None for a value that is rightly absent."""
    accepted = truth.lists[name] if name in truth.lists else truth.fields[name]
    if not found:
        return "blank" if accepted else None
    if name in truth.lists:
        is_right = list(map(plain, found)) == list(map(plain, accepted))
    elif name == BODY:
        is_right = any(f1(found, each) >= LEAST_F1 for each in accepted)
    else:
        is_right = plain(found) in map(plain, accepted)
    return "right" if is_right else "wrong"


def results(site: list[Labelled]) -> Iterator[tuple[str, object, Labelled]]:
    """Each field's name and value on each page but the first, which is the example."""
    example, *rest = site
    values = taught(example)
    rules = learn([(example.page, values)], [each.page for each in rest], strict=False)
    for truth in rest:
        found = rules.extract(truth.page)
        yield from ((name, found[name], truth) for name in values if name in truth.fields | truth.lists)


def trafilatura_bodies(site: list[Labelled]) -> Iterator[str | None]:
    import trafilatura

    for truth in site[1:] if BODY in site[0].fields else ():
        text = trafilatura.extract(truth.page.text, include_comments=False) or ""
        first, _, rest = text.partition("\n")
        yield outcome(BODY, rest if plain(first) in map(plain, truth.fields["title"]) else text, truth)


def scores(site: list[Labelled]) -> dict[str, Counter]:
    counts = {"fields": Counter(), "bodies": Counter(), "trafilatura": Counter(trafilatura_bodies(site))}
    for name, found, truth in results(site):
        counts["bodies" if name == BODY else "fields"][outcome(name, found, truth)] += 1
    return counts


def row(title: str, counts: dict[str, Counter]) -> str:
    def cells(each: Counter) -> str:
        total = each.total() - each[None]
        return f"{each['right']} of {total}, {each['wrong']} wrong" if total else ""

    return f"| {title} | {' | '.join(map(cells, counts.values()))} |"


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore")
    totals: dict[str, Counter] = {}
    for folder in sorted((DATA / "wild" / "fields").iterdir()):
        if not names or folder.name in names:
            counts = scores(load(folder))
            if not totals:
                print(f"| Site | {' | '.join(counts)} |\n" + "|---" * (len(counts) + 1) + "|")
            totals = {measure: totals.get(measure, Counter()) + each for measure, each in counts.items()}
            print(row(folder.name, counts), flush=True)
    print(row("all", totals))


if __name__ == "__main__":
    main(sys.argv[1:])
