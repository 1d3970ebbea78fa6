"""The alarm and self-repair on redesigned sites, beside Scrapling. Name sites to run only those.

One page is taught with `learn`, and a spider with the add-on crawls two thirds of the site. Then the site is
redesigned, every fourth page has a value changed, and it is crawled whole. With `--new-urls` only the last
third is, so no page comes back.
`--alone` leaves out Scrapling, and `-v` prints each miss and each alarm.
"""

from __future__ import annotations

import logging
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks import redesigns
from benchmarks.rules import plain
from benchmarks.web import Site, load, same
from tests.cli import ENVIRONMENT, Cli
from tests.data import DATA
from tests.forking import ForkServer
from tests.routing.user import crawl, teach
from usptotempl.repair.values import texts_of

PATH = "/items/{}".format
SITE = "https://site.example/"  # the name under which Scrapling saves elements


def redesigned(site: Site, redesign) -> Site:
    pages = []
    for number, (body, values) in enumerate(site):
        root = redesigns.tree(body)
        if number % 4 == 1:
            values = redesigns.with_a_value_changed(root, values, random.Random(number))
        redesign(root, set(texts_of(values)))
        pages.append((redesigns.written(root), values))
    return pages


class Scrapling:
    """Each field's element is saved from the first page, and found again by `adaptive=True`.

    It is given the best case: the exact element, and a value counts as right if that element still holds it.
    A field is taught if it is an element's whole text or a whole attribute. It has no lists.
    """

    def __init__(self, folder: Path, body: bytes, values: dict) -> None:
        import scrapling.parser  # noqa: F401  (it sets up its logger)

        logging.getLogger("scrapling").disabled = True
        self.storage = {"storage_file": str(folder / "scrapling.db"), "url": SITE}
        self.fields: dict[str, tuple[str, str | None]] = {}
        page = self.parsed(body)
        elements = [*reversed(page.css("h1")), *page.css("body *"), *page.css("head *")]
        for name, value in values.items():
            if isinstance(value, str):
                whole = (e for e in elements if same(self.read(e, None), value))
                inner = (
                    (e, None) for e in whole if not any(same(self.read(c, None), value) for c in e.children)
                )
                held = ((e, key) for e in elements for key, text in e.attrib.items() if text == value)
                if found := next(inner, None) or next(held, None):
                    self.fields[name] = self.selector(page, found[0]), found[1]
                    page.css(self.fields[name][0], identifier=name, auto_save=True)

    @staticmethod
    def selector(page, element) -> str:
        """What a person would write: by a tag and its class if that will do, and else the whole path."""
        classes = [name for name in element.attrib.get("class", "").split() if name.isidentifier()]
        for css in (element.tag, *(f"{element.tag}.{name}" for name in classes)):
            found = page.css(css)
            if found[0]._root is element._root and (css != element.tag or len(found) == 1):
                return css
        return element.generate_full_css_selector

    def parsed(self, body: bytes):
        from scrapling import Selector

        return Selector(body, url=SITE, adaptive=True, storage_args=self.storage)

    @staticmethod
    def read(element, attribute: str | None) -> str | None:
        return element.attrib.get(attribute) if attribute else str(element.get_all_text(separator=""))

    def extract(self, body: bytes) -> dict:
        page, values = self.parsed(body), {}
        for name, (css, attribute) in self.fields.items():
            found = page.css(css, identifier=name, adaptive=True)
            values[name] = self.read(found[0], attribute) if found else None
        return values


def outcome(found, true) -> str | None:
    """A value that is rightly absent is not counted."""
    if not (found or true):
        return None
    return "right" if same(found, true) else "wrong" if found else "blank"


def trial(site: Site, redesign, new_urls: bool, has_peer: bool) -> dict[str, Counter]:
    counts: dict[str, Counter] = defaultdict(Counter)
    known = 2 * len(site) // 3
    before = [(redesigns.written(redesigns.tree(body)), values) for body, values in site[:known]]
    after = list(enumerate(redesigned(site, redesign)))[known if new_urls else 0 :]
    random.Random(0).shuffle(after)
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.json"
        teach(model, before[:1], [body for body, _ in before], "item")
        first = crawl(model, {PATH(n): body for n, (body, _) in enumerate(before)})
        second = crawl(model, {PATH(n): body for n, (body, _) in after})
        counts["alarms"]["seconds"] = second.seconds
        peer = Scrapling(Path(folder), *before[0]) if has_peer else None
        named = {name for alarm in second.alarms for name in (*alarm.lost, *alarm.changed)}
        lost = set()
        for number, (body, truth) in after:
            found, theirs = second.values[PATH(number)] or {}, peer.extract(body) if peer else {}
            for name, true in truth.items():
                result = outcome(found.get(name), true)
                counts["ours"][result] += 1
                if result in ("wrong", "blank"):
                    lost.add(name)
                    if "-v" in sys.argv:
                        print("   ", number, name, result, repr(found.get(name))[:70], repr(true)[:70])
                if name in theirs:
                    holds = true and theirs[name] and plain(true) in plain(theirs[name])
                    is_near = holds and len(plain(theirs[name])) < len(plain(true)) + 30
                    counts["shared"][result] += 1
                    counts["peer"]["right" if is_near else outcome(theirs[name], true)] += 1
    counts["alarms"].update(lost=len(lost), named=len(lost & named), raised=len(first.alarms + second.alarms))
    if "-v" in sys.argv:
        print(redesign.__name__, *first.alarms, *second.alarms)
    return counts


def line(title: str, counts: dict[str, Counter]) -> str:
    cells = [title]
    for who in ("ours", "shared", "peer"):
        results = [counts[who][each] for each in ("right", "wrong", "blank")]
        cells += [f"{sum(results):,}"] if who != "peer" else []
        cells.append(" / ".join(f"{100 * each / max(sum(results), 1):.1f}" for each in results))
    alarms = counts["alarms"]
    cells += [str(alarms["raised"]), f"{alarms['named']} of {alarms['lost']}", f"{alarms['seconds']:.1f} s"]
    return f"| {' | '.join(cells)} |"


def main(arguments: list[str]) -> None:
    names = [each for each in arguments if not each.startswith("-")]
    folders = [each for each in sorted((DATA / "web/details").iterdir()) if not names or each.name in names]
    print("Shares are right / wrong / blank, in percent.\n")
    print("| | Values | Ours | Taught to both | Ours | Scrapling | Alarms | Lost fields named | CPU |")
    print("|---" * 9 + "|")
    totals: dict[str, dict[str, Counter]] = defaultdict(lambda: defaultdict(Counter))
    for redesign in redesigns.REDESIGNS:
        title = redesign.__name__.replace("_", " ")
        for folder in folders:
            counts = trial(load(folder), redesign, "--new-urls" in arguments, "--alone" not in arguments)
            for key in [title] if redesign is redesigns.unchanged else [title, folder.name, "all redesigns"]:
                for who, each in counts.items():
                    totals[key][who].update(each)
        print(line(title, totals[title]), flush=True)
    for key in [*(folder.name for folder in folders), "all redesigns"]:
        print(line(key, totals[key]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as compiled:
        Cli.fork_server = ForkServer(ENVIRONMENT, compiled)  # start-up is not timed
        main(sys.argv[1:])
