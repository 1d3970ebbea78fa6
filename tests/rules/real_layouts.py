"""The real patent pages with their values as printed, which the built-in extractors supply."""

import re
from calendar import month_name
from functools import cache

from tests.data import DATA
from usptotempl.page import Page
from usptotempl.patents.extractors import extract
from usptotempl.rules import learn

FOLDERS = {"PatFT": "patft/grants", "PPUBS": "ppubs/html"}


@cache
def records(layout, step=1):
    """Pages from before 1976 have no title or names, and are left out."""
    pages = [Page(path.read_bytes()) for path in sorted((DATA / FOLDERS[layout]).iterdir())[::step]]
    return [(page, patent) for page in pages if (patent := extract(page)).title]


def printed_values(layout, step=1):
    return [
        (
            page,
            {
                "title": patent.title,
                "date": printed_date(page, patent.issue_date or patent.publication_date),
                "filed": printed_date(page, patent.filing_date),
                "inventors": [party["name"] for party in patent.inventors],
                "assignees": [party["name"] for party in patent.assignees],
            },
        )
        for page, patent in records(layout, step)
    ]


def printed_date(page, iso):
    year, month, day = map(int, iso.split("-"))
    return re.search(rf"{month_name[month]}\s+0?{day},\s+{year}", page.text)[0]


def plain(value):
    return re.sub(r"\s+0?", "", "|".join(value) if isinstance(value, list) else value or "")


def accuracy(pages):
    """The share of the other pages on which each field is right, after learning from the first three."""
    rules = learn(pages[:3], [page for page, _ in pages[3:]])
    results = [(rules.extract(page), values) for page, values in pages[3:]]
    return {
        name: sum(plain(found[name]) == plain(values[name]) for found, values in results) / len(results)
        for name in pages[0][1]
    }
