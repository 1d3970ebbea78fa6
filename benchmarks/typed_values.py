"""Dates and prices taught as typed values, on every labelled site that has them. `-v` prints each miss.

The true values are the labelled texts as dateparser and price-parser read them, each text alone.
"""

from __future__ import annotations

import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterator

import dateparser
from price_parser import Price

from benchmarks import rules, web, wild
from tests.data import DATA
from usptotempl import learn
from usptotempl.page import Page

Site = list[tuple[Page, dict[str, list[str]]]]  # each page with the accepted texts of its fields
SORTS = {"dates": re.compile(r"date|published|reported"), "prices": re.compile(r"price")}


def sites() -> Iterator[tuple[str, Site]]:
    for folder in sorted((DATA / "wild/fields").iterdir()):
        yield folder.name, [(each.page, each.fields) for each in wild.load(folder)]
    for folder in sorted((DATA / "web/details").iterdir()):
        pages = web.load(folder)
        yield (
            folder.name,
            [(Page(body), {k: [v] * bool(v) for k, v in values.items()}) for body, values in pages],
        )
    for number, site in enumerate(rules.sites(), 1):
        yield f"SWDE {number}", [(Page(body), truth) for body, truth in site]


def meanings(sort: str, texts: list[str]) -> list:
    """A range, or a date that lacks its day or year, has none."""
    if sort == "prices":
        single = (text for text in texts if len(re.findall(r"\d[\d.,]*", text)) == 1)
        return [Price.fromstring(text).amount_float for text in single]
    days = (dateparser.parse(text, settings={"STRICT_PARSING": True}) for text in texts)
    return [str(day.date()) for day in days if day]


def score(name: str, site: Site, field: str, sort: str) -> Counter[str]:
    truths = [(page, meanings(sort, fields.get(field, []))) for page, fields in site]
    example, values = next(((page, values) for page, values in truths if values), (None, []))
    counts: Counter[str] = Counter()
    if example:
        learned = learn([(example, {field: values[0]})], [page for page, _ in site], strict=False)
        for number, (page, accepted) in enumerate(truths, 1):
            found = learned.extract(page)[field]
            if page is not example and (accepted or found is not None):
                result = "blank" if found is None else "right" if found in accepted else "wrong"
                counts[result] += 1
                if result != "right" and "-v" in sys.argv:
                    print("   ", name, number, field, repr(found), site[number - 1][1].get(field))
    return counts


def main() -> None:
    warnings.simplefilter("ignore")
    totals = {sort: Counter[str]() for sort in SORTS}
    for name, site in sites():
        for field in site[0][1] if name not in sys.argv else ():
            for sort in (sort for sort, names in SORTS.items() if names.search(field)):
                totals[sort] += score(name, site, field, sort) + Counter(fields=1)
    print("| | Fields | Right | Wrong | Blank |\n|---|---|---|---|---|")
    for sort, n in totals.items():
        print(f"| {sort} | {n['fields']} | {n['right']} | {n['wrong']} | {n['blank']} |")


if __name__ == "__main__":
    main()
