"""The real pages with their true templates, for the tests and the benchmarks alike."""

import csv
import re
from collections import defaultdict
from functools import cache

from sklearn.metrics import adjusted_rand_score

from tests.data import DATA
from usptotempl.page import Page
from usptotempl.templates import TemplateModel, row_of

# In these the truth is the type of page within one site. In "swde" it is the site.
SITES = (
    "doxygen_geos",
    "doxygen_xerces",
    "javadoc_jsoup",
    "javadoc_lang3",
    "rustdoc_std",
    "sphinx_scrapy",
    "stackoverflow",
)
WEB_SITES = ("awesomewm", "delvigor", "openehr", "reiskoch", "seantis", "sportsofboston")
WILD_SITES = ("beeware", "lektor", "pypy", "rustsec", "skinsecrets", "tatlib")
TWO_BLOCKS = ("Assignee:", "Foreign Application Priority Data")


def printed_blocks(html):
    """Which of the paper's two blocks a page has, read from its source."""
    return [label for label in TWO_BLOCKS if re.search(rf">\s*{label}\s*<".encode(), html)]


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@cache
def files(corpus):
    """(path, true label) for each page. The corpus "patents" is every PPUBS and PatFT page."""
    if corpus in WEB_SITES + WILD_SITES:
        folder = DATA / ("web" if corpus in WEB_SITES else "wild") / "templates" / corpus
        return [(path, path.parent.name) for path in sorted(folder.glob("*/*.html"))]
    if corpus != "patents":
        lines = table(DATA / "sites/labels.tsv")
        return [(DATA / "sites" / line["path"], line["label"]) for line in lines if line["corpus"] == corpus]
    kinds = {"grant": "patft", "application": "patft"}
    patft = [
        (DATA / "patft" / line["file"], kinds.get(line["page_type"], line["page_type"]))
        for line in table(DATA / "patft/index.tsv")
    ]
    return patft + [(path, "ppubs") for path in sorted((DATA / "ppubs/html").iterdir())]


@cache
def labelled(corpus, method="structure"):
    """(row, true label) for each page. The rows carry no name, since names give the label away."""
    return [(row_of(Page(path.read_bytes()), method), label) for path, label in files(corpus)]


def by_label(pairs):
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair[1]].append(pair)
    return groups


def fit(pairs, method="structure", k=None):
    return TemplateModel.fit_rows([row for row, _ in pairs], method, k)


def ari(pairs, method="structure", k=None):
    return adjusted_rand_score([label for _, label in pairs], fit(pairs, method, k).labels)


def unknown_share(model, pairs):
    return model.labels_of([row for row, _ in pairs]).count(None) / len(pairs)
