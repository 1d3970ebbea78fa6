"""Invented runs."""

import random

from lxml import html

from tests.feeds.samples import party
from usptotempl.page import Page
from usptotempl.patents.record import Patent
from usptotempl.patents.report import Report
from usptotempl.patents.summary import Summary, judge
from usptotempl.report import PageTally, write_report
from usptotempl.templates import TemplateModel, dom_features


def features(nodes, internal, depth=9):
    return {
        "nodes": nodes,
        "internal_nodes": internal,
        "edges": nodes - 1,
        "depth": depth,
        "branch_nodes": internal + 1,
    }


def patent(index, **changes):
    rng = random.Random(index)
    internal = 110 + int(rng.expovariate(1 / 35))
    blocks = [label for label in ("Assignee:", "Foreign Priority", "Other References") if rng.random() < 0.6]
    values = {
        "number": str(4_000_000 + index),
        "title": f"Sample kettle with {index} spouts",
        "issue_date": "1979-07-03",
        "inventors": [party("Roe; Ann"), party("Doe; Bo")],
        "assignees": [party(f"Sample Works {int(rng.expovariate(0.1))}")],
        "cpc": [f"A4{rng.randrange(8)}J27/21"],
        "template": "t1",
        "variant": " + ".join(blocks) or "plain",
        "extractor": "ppubs",
        "features": features(internal + 40 + int(rng.expovariate(1 / 40)), internal, rng.choice([9, 10, 11])),
    }
    return Patent(**{**values, **changes})


def summary(**changes):
    facts = {"run": "1979-07-03", "source": "ppubs", "selection": "patents of 3 July 1979", **changes}
    judge(made := Summary(**facts))
    return made


def report_of(patents, model=None):
    report = Report(model)
    for each in patents:
        report.add(each)
    return report


def write(folder, patents, model=None, **facts):
    """The report's page, parsed."""
    report_of(patents, model).write(folder / "report.html", summary(**facts))
    return read(folder / "report.html")


def read(path):
    return html.document_fromstring(path.read_text("utf-8"))


def write_site(path, pages, method="structure"):
    """The report on these pages, which are HTML by name, parsed."""
    pages = {name: Page(markup.encode(), name) for name, markup in pages.items()}
    model = TemplateModel.fit(pages.values(), method)
    tally = PageTally(model)
    for name, page in pages.items():
        tally.add_page(name, model.classify(page), dom_features(page)._asdict(), name)
    write_report(path, tally, "a shop", lambda names: ((name, pages[name]) for name in names))
    return read(path)


def shop(extra=""):
    """Product pages, lists and articles under one menu."""
    menu = "<ul class=menu>" + "".join(f"<li><a href=/{n}>Aisle {n}</a>" for n in range(30)) + "</ul>"
    facts = "<tr><th>Price:<td>{0}<tr><th>Stock:<td>some"
    bodies = {
        "item": f"<main class=item><h1>Pen {{0}}</h1><table class=facts>{facts}</table>{extra}</main>",
        "list": "<main class=list><h1>Aisle {0}</h1><ol class=hits>"
        + "<li><a>Nib</a><small>new</small>" * 40,
        "news": "<article><h1>News {0}</h1><p><span>Posted by:</span> Ann<blockquote><p><q>Ink!</q>",
    }
    counts = {"item": 9, "list": 5, "news": 3}
    return {
        f"{kind}/{n}": menu + bodies[kind].replace("{0}", str(n))
        for kind in bodies
        for n in range(counts[kind])
    }


def text(element):
    return " ".join(element.text_content().split())


def rows(element):
    return [[text(cell) for cell in row] for row in element.xpath(".//tr")]
