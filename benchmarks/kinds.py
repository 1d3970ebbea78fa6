"""Pages of a kind that are taken after one example, on real sites. Name sites to run only those.

For each kind, one seeded page is taught by `learn --name`, and the site is read under shuffled names.
The example's fields are its heading and, unless `--headings` is given, two more texts that are its own.
With `--together` all kinds of a site are taught before the first crawl. `-v` prints each kind.
"""

from __future__ import annotations

import json
import random
import sys
import tempfile
from collections import Counter
from itertools import compress
from pathlib import Path

from tests.cli import ENVIRONMENT, Cli, read_jsonl
from tests.data import DATA
from tests.forking import ForkServer
from tests.routing.user import crawl
from usptotempl import learn
from usptotempl.page import Page
from usptotempl.page.sight import is_in_sight
from usptotempl.page.text import text_of
from usptotempl.rules.surroundings import is_in_frame

WAYS = ("First crawl", "Second crawl", "`crawl pages`", "`crawl pages`, after `--pages`")
Site = dict[str, tuple[bytes, str]]  # each page with its kind, by file name


def load(folder: Path) -> Site:
    paths = sorted(folder.glob("*/*.html"))
    random.Random(folder.name).shuffle(paths)
    return {f"{at:03}.html": (path.read_bytes(), path.parent.name) for at, path in enumerate(paths)}


def example_values(html: bytes, others: list[bytes], most: int) -> dict[str, str]:
    """What a user might pick: the heading, and the first short texts that have a class to themselves."""
    root, rest = Page(html).root, [text_of([Page(other).root]) for other in others[:6]]
    shown = [each for each in root.iterfind("body//*") if is_in_sight(each) and not is_in_frame(each)]
    headings = [each for tag in ("h1", "h2") for each in shown if each.tag == tag]
    uses = Counter((each.tag, each.get("class")) for each in shown)
    named = [each for each in shown if each.get("class") and uses[each.tag, each.get("class")] == 1]
    named = [each for each in named if not len(each) and each not in headings]
    values: dict[str, str] = {}
    for elements, wanted in ((headings, 1), (named, most)):
        for text in (text_of([each]) for each in elements):
            is_own = 2 * sum(text in other for other in rest) <= len(rest) and text not in values.values()
            if len(values) < wanted and 3 < len(text) < 120 and is_own and _can_be_learned(html, text):
                values[f"field{len(values) + 1}"] = text
    return values


def _can_be_learned(html: bytes, text: str) -> bool:
    return bool(learn([(html, {"field": text})], strict=False).extract(html)["field"])


def teach(cli: Cli, site: Site, kind: str, most: int, *options: str) -> bool:
    """Whether the kind has fields. One with nothing to pick is only named."""
    name, *others = (name for name, (_, own) in site.items() if own == kind)
    values = example_values(site[name][0], [site[other][0] for other in others], most)
    (cli.folder / "examples.json").write_text(json.dumps([{"page": f"saved/{name}", **values}]))
    result = cli("learn", "examples.json", "--name", kind, *options)
    assert result.status == 0, result.text
    return bool(values)


def trial(site: Site, kinds: list[str], most: int) -> dict[tuple[str, str], Counter[str]]:
    """By way and kind: its pages and the others, those of them that were taken, and the alarms."""
    counts = {}

    def count(way: str, names: dict[str, str | None], alarms: int, scored: list[str]) -> None:
        for kind in scored:
            found = counts[way, kind] = Counter(alarms=alarms if kind == scored[0] else 0)
            for name, (_, true) in site.items():
                side = "own" if true == kind else "other"
                found.update([side, *([f"{side} taken"] if names.get(name) == kind else [])])

    with tempfile.TemporaryDirectory() as folder:
        cli = Cli(Path(folder))
        (cli.folder / "saved").mkdir()
        for name, (html, _) in site.items():
            (cli.folder / "saved" / name).write_bytes(html)
        for kind in kinds:
            teach(cli, site, kind, most, "-s", "TEMPLATE_MODEL=spider.json")
        for way in WAYS[:2]:
            result = crawl(cli.folder / "spider.json", {f"/{name}": html for name, (html, _) in site.items()})
            count(way, {path[1:]: name for path, name in result.names.items()}, len(result.alarms), kinds)
        for way, more in zip(WAYS[2:], ([], ["--pages", "saved"]), strict=True) if len(kinds) == 1 else ():
            model = ["-s", f"TEMPLATE_MODEL={len(more)}.json"]
            scored = list(compress(kinds, [teach(cli, site, kinds[0], most, *model, *more)]))
            result = cli.pages("saved", *model)
            rows = read_jsonl(result.folder / "records.jsonl") if scored else []
            count(way, {row["page"]: kinds[0] for row in rows}, result.summary["alarms"], scored)
    return counts


def line(title: str, counts: list[dict[tuple[str, str], Counter[str]]]) -> str:
    cells = []
    for way in WAYS:
        n = sum((found for each in counts for key, found in each.items() if key[0] == way), Counter())
        if n["own"]:
            shares = f"{100 * n['own taken'] / n['own']:.1f} / {100 * n['other taken'] / n['other']:.1f}"
            cells.append(f"{shares} / {n['alarms']}")
    return f"| {title} | {' | '.join(cells)} |"


def main(arguments: list[str]) -> None:
    names, most = [each for each in arguments if each[0] != "-"], 1 if "--headings" in arguments else 3
    print("Each cell has the percentage of the kind's pages taken / that of other pages / the alarms.\n")
    print(f"| Site | {' | '.join(WAYS)} |\n" + "|---" * 5 + "|")
    total = []
    for folder in sorted(
        path for corpus in ("web", "wild") for path in (DATA / corpus / "templates").iterdir()
    ):
        if not names or folder.name in names:
            site = load(folder)
            kinds = sorted({kind for _, kind in site.values()})
            groups = [kinds] if "--together" in arguments else [[kind] for kind in kinds]
            counts = [trial(site, group, most) for group in groups]
            for kind in kinds if "-v" in arguments else ():
                print(line(f"  {kind}", [{k: n for k, n in each.items() if k[1] == kind} for each in counts]))
            print(line(folder.name, counts), flush=True)
            total += counts
    print(line("All", total))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as compiled:
        Cli.fork_server = ForkServer(ENVIRONMENT, compiled)
        main(sys.argv[1:])
