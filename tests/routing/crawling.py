"""Teaching and crawling as `learn` and the add-on do, without Scrapy."""

from dataclasses import dataclass

from usptotempl.addon.row_sample import RowSample
from usptotempl.page import Page
from usptotempl.repair import Address, FirstMemory, Watch
from usptotempl.routing.model_file import ModelFile
from usptotempl.routing.router import Router
from usptotempl.rules import Rules, learn
from usptotempl.rules.layout import Layout


@dataclass
class Crawled:
    values: dict
    names: dict
    alarms: list
    held: int


def teach(model, examples, pages=(), name=None):
    router = Router(ModelFile(model))
    taught, pages = [Page.of(html) for html, _ in examples], list(map(Page.of, pages))
    rows = router.observe_all(taught, [])
    router.observe_all(pages, [])
    rules = learn(examples, pages) if examples[0][1] else Rules({}, Layout.of(taught + pages, ()))
    with router.editing():
        router.cluster()
        rules = router.file.teach(list(dict.fromkeys(router.model.labels_of(rows))), rules, name)
    memory = FirstMemory(router, rules)
    for number, page in enumerate(taught + pages):
        page.url = f"{number}.html"
        memory.note(page, router.read(page))
    memory.save()


def crawl(model, site, method=None, count=None, **options):
    """`site` has each URL's page."""
    router = Router(ModelFile(model, method, count))
    watch, rows, visits, held = Watch(router, **options), RowSample(router), {}, 0
    for url, html in site.items():
        page = Page.of(html)
        page.url = url
        visits[url] = watch.see(page, Address.of(url), router.classify(page))
        held += visits[url].is_held
        if watch.is_full:
            watch.settle()
    watch.settle()
    for visit in visits.values():
        rows.offer(visit)
    alarms = watch.alarms()
    router.update()
    watch.finish()
    values = {url: visit.values for url, visit in visits.items()}
    return Crawled(values, {url: visit.match.name for url, visit in visits.items()}, alarms, held)
