"""Fields found with no example, on every labelled site. Name sites to run only those; `-v` prints the misses.

Each true field is scored by its best column. Beside ours: the most varied paths, trafilatura and extruct.
"""

from __future__ import annotations

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from statistics import median
from urllib.parse import urljoin

from benchmarks import rules as swde
from benchmarks import web, wild
from benchmarks.wild import Labelled
from tests.data import DATA
from usptotempl import discover
from usptotempl.page import Page

Rows = list[dict]
# The true fields of each sort, and the names that say so.
NAMES = {
    r"title|name": r"title|name|headline",
    r"date|published|reported|publication_date|date_posted": r"date|published",
    r"price": r"price",
    r"author": r"author",
}


def sites() -> Iterator[tuple[str, list[Labelled]]]:
    for folder in sorted((DATA / "wild/fields").iterdir()):
        yield folder.name, wild.load(folder)
    for folder in sorted((DATA / "web/details").iterdir()):
        pages = web.load(folder)
        lists = {name for _, values in pages for name, value in values.items() if isinstance(value, list)}
        yield (
            folder.name,
            [
                Labelled(
                    Page(body),
                    {name: [value] * bool(value) for name, value in values.items() if name not in lists},
                    {name: values[name] or [] for name in lists},
                )
                for body, values in pages
            ],
        )
    for number, site in enumerate(swde.sites(), 1):
        yield f"swde-{number}", [Labelled(Page(body), truth, {}) for body, truth in site]


def ours(pages: list[Page]) -> Rows:
    try:
        return list(map(discover(pages).extract, pages))
    except ValueError:
        return [{} for _ in pages]


def varied_paths(pages: list[Page]) -> Rows:
    rows, texts = [], defaultdict(set)
    for page in pages:
        rows.append({})
        for element in page.root.iter():
            if text := " ".join((element.text or "").split()):
                path = "/".join(
                    f"{each.tag}.{each.get('class', '')}" for each in (element, *element.iterancestors())
                )
                texts[path].add(rows[-1].setdefault(path, text))
    best = sorted(texts, key=lambda path: -len(texts[path]))[:20]
    return [{path: row.get(path) for path in best} for row in rows]


def trafilatura(pages: list[Page]) -> Rows:
    from trafilatura import extract

    found = (
        extract(page.text, output_format="json", with_metadata=True, include_comments=False) for page in pages
    )
    return [json.loads(each or "{}") for each in found]


def extruct(pages: list[Page]) -> Rows:
    from extruct import extract

    def leaves(value: object, path: str) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else ((0, each) for each in value):
                yield from leaves(each, f"{path}.{key}")
        else:
            yield path, str(value)

    syntaxes = ["json-ld", "microdata", "opengraph"]
    found = (extract(page.text.encode(), syntaxes=syntaxes, uniform=True, errors="ignore") for page in pages)
    return [dict(reversed(list(leaves(each, "")))) for each in found]


def is_right(name: str, found: object, truth: Labelled) -> bool:
    """A list of one counts as its item, and the reverse."""
    items = [each for each in (found if isinstance(found, list) else [found]) if isinstance(each, str)]
    if name in truth.lists:
        return wild.outcome(name, items, truth) == "right"
    return len(items) == 1 and wild.outcome(name, items[0], truth) == "right"


def field_scores(title: str, site: list[Labelled], rows: Rows) -> Counter[str]:
    counts: Counter[str] = Counter()
    columns = list(dict.fromkeys(name for row in rows for name in row))
    for name in site[0].fields | site[0].lists:
        having = [
            (row, truth)
            for row, truth in zip(rows, site, strict=True)
            if (truth.fields | truth.lists).get(name)
        ]
        right = {each: sum(is_right(name, row.get(each), truth) for row, truth in having) for each in columns}
        best = max(right, key=right.__getitem__, default="")
        counts.update(values=len(having), right=right.get(best, 0))
        for said in (said for true, said in NAMES.items() if re.fullmatch(true, name) and having):
            is_named = any(re.search(said, each) and 2 * right[each] > len(having) for each in columns)
            counts.update(nameable=1, named=is_named)
            if "-v" in sys.argv and not is_named and 2 * right.get(best, 0) > len(having):
                print(f"    {title}: {name} is called {best}")
        if "-v" in sys.argv and right.get(best, 0) < 0.85 * len(having):
            row, truth = next(pair for pair in having if not is_right(name, pair[0].get(best), pair[1]))
            true = (truth.fields | truth.lists)[name]
            score = f"{right.get(best, 0)}/{len(having)}"
            print(f"    {title}: {name} {score} {true!r:.70}, {best} {row.get(best)!r:.60}")
    return counts


def record_scores(title: str, site: web.Site, rows: Rows) -> Counter[str]:
    """A record is right if each true field is, in that field's best column."""

    def is_same(found: object, true: object) -> bool:
        is_link = isinstance(true, str) and isinstance(found, str) and true.startswith("http")
        return (
            web.same(urljoin(true, found) if is_link else found, true)
            if found and true
            else not (found or true)
        )

    listed = [
        next((v for v in row.values() if isinstance(v, list) and v and isinstance(v[0], dict)), [])
        for row in rows
    ]
    pairs = [
        pair
        for found, (_, truth) in zip(listed, site, strict=True)
        for pair in zip(found, truth["records"], strict=False)
    ]
    best = {
        name: max(
            pairs[0][0], key=lambda column: sum(is_same(ours[column], true[name]) for ours, true in pairs)
        )
        for name in (pairs[0][1] if pairs else ())
    }
    wrong = [[name for name in best if not is_same(ours[best[name]], true[name])] for ours, true in pairs]
    if "-v" in sys.argv:
        print(
            f"    {title}: {len(pairs)} records, {Counter(name for each in wrong for name in each)}, {best}"
        )
    return Counter(records=sum(len(truth["records"]) for _, truth in site), whole=wrong.count([]))


def main(names: list[str], methods: list[Callable[[list[Page]], Rows]]) -> None:
    print("| Method | Values right | Named so | Whole records | Columns, median |\n|---|---|---|---|---|")
    for method in methods:
        n, widths = Counter[str](), []
        for title, site in sites():
            if not names or title in names:
                rows = method([Page(each.page.body) for each in site])
                n += field_scores(title, site, rows)
                widths.append(len({name for row in rows for name in row}))
        for folder in sorted((DATA / "web/lists").iterdir()) if method is methods[0] else ():
            if not names or f"list-{folder.name}" in names:
                pages = web.load(folder)
                n += record_scores(folder.name, pages, method([Page(body) for body, _ in pages]))
        pairs = (("right", "values"), ("named", "nameable"), ("whole", "records"))
        cells = (f"{n[a]:,} of {n[b]:,}, {n[a] / n[b]:.1%}" if n[b] else "" for a, b in pairs)
        print(f"| {method.__name__} | {' | '.join(cells)} | {median(widths or [0]):g} |", flush=True)


if __name__ == "__main__":
    peers = [] if "-v" in sys.argv else [varied_paths, trafilatura, extruct]
    main([each for each in sys.argv[1:] if each != "-v"], [ours, *peers])
