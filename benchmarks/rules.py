"""Learning by example beside autoscraper: accuracy, speed, and the two real patent layouts."""

from __future__ import annotations

import csv
import html
import json
import time
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import fmean, median

from lxml import etree

from tests.data import DATA
from tests.rules.real_layouts import FOLDERS, accuracy, printed_values
from usptotempl.page import Page
from usptotempl.rules import learn

Truth = dict[str, list[str]]
Site = list[tuple[bytes, Truth]]
Extract = Callable[[bytes], dict]
STARTS = (0, 3, 6)  # where in a site's pages the examples begin; 0 is the usual split


def sites() -> list[Site]:
    found: dict[str, dict[str, Truth]] = defaultdict(lambda: defaultdict(dict))
    with (DATA / "sites" / "fields.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            found[row["path"].rpartition("/")[0]][row["path"]][row["field"]] = json.loads(row["values_json"])
    return [
        [((DATA / "sites" / path).read_bytes(), site[path]) for path in sorted(site)]
        for site in found.values()
    ]


def ours(examples: Site, pages: list[bytes], unlabelled: bool = True) -> Extract:
    taught = [(body, {name: next(iter(v), None) for name, v in truth.items()}) for body, truth in examples]
    return learn(taught, pages if unlabelled else ()).extract


def autoscraper(examples: Site, pages: list[bytes]) -> Extract:
    from autoscraper import AutoScraper

    scraper = AutoScraper()
    for body, truth in examples:
        wanted = {name: [html.unescape(values[0])] for name, values in truth.items() if values}
        scraper.build(html=Page(body).text, wanted_dict=wanted, update=True)

    def extract(body: bytes) -> dict:
        found = scraper.get_result_exact(html=Page(body).text, group_by_alias=True)
        return {name: values[0] for name, values in found.items() if values}

    return extract


def plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", html.unescape(text)).split())


def f1(found: list[str | None], accepted: list[list[str]]) -> float:
    right = sum(bool(v) and plain(v) in map(plain, ok) for v, ok in zip(found, accepted, strict=True))
    return 2 * right / (sum(map(bool, found)) + sum(map(bool, accepted)))


def timed(work: Callable, *arguments: object) -> tuple:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def run(method: Callable[[Site, list[bytes]], Extract], corpus: list[Site], count: int, start: int) -> str:
    scores, learning, extracting, parsing = [], [], 0.0, 0.0
    for site in corpus:
        turned = site[start:] + site[:start]
        bodies, truths = zip(*turned[count:], strict=True)
        extract, seconds = timed(method, turned[:count], list(bodies))
        learning.append(seconds)
        results = []
        for body in bodies:
            result, seconds = timed(extract, body)
            results.append(result)
            extracting += seconds
            parsing += timed(lambda body: etree.HTML(body) is None, body)[1]
        for name in truths[0]:
            if any(accepted := [truth[name] for truth in truths]):
                scores.append(f1([result.get(name) for result in results], accepted))
    speed = f"{median(learning):.2f} s | {max(learning):.2f} s | {extracting / parsing:.1f}x"
    return f"{count} | {start + 1} | {fmean(scores):.3f} | {speed}"


def main() -> None:
    corpus = sites()
    print("| Method | Examples | From page | F1 | Learning, median | Slowest | Extraction / parse |")
    print("|---|---|---|---|---|---|---|")
    methods = [
        ("ours", ours, STARTS),
        ("ours, no unlabelled pages", partial(ours, unlabelled=False), STARTS[:1]),
        ("autoscraper", autoscraper, STARTS[:1]),
    ]
    for name, method, starts in methods:
        for count in (1, 3):
            for start in starts:
                print(f"| {name} | {run(method, corpus, count, start)} |", flush=True)
    print("\n| Layout | Pages | From page | Title | Date | Filed | Inventors | Assignees |")
    print("|---|---|---|---|---|---|---|---|")
    for name in FOLDERS:
        pages = printed_values(name)
        for start in (0, 100):
            shares = accuracy(pages[start:] + pages[:start]).values()
            print(f"| {name} | {len(pages)} | {start + 1} |", " | ".join(f"{s:.1%}" for s in shares), "|")


if __name__ == "__main__":
    main()
