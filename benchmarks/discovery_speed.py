"""CPU time of `usptotempl discover` on 200 and 2,000 real pages of one site, against parsing them."""

import resource
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from lxml import etree

from tests.cli import Cli
from tests.data import DATA

SITES = ("web/templates/openehr", "web/templates/delvigor")


def seconds_of_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(site: Path, count: int) -> tuple[float, float]:
    """The site's pages are repeated, each copy with a comment of its own."""
    bodies = islice(cycle(path.read_bytes() for path in sorted(site.rglob("*.html"))), count)
    with tempfile.TemporaryDirectory() as folder:
        (saved := Path(folder, "saved")).mkdir()
        parsing = 0.0
        for number, body in enumerate(bodies):
            (saved / f"{number}.html").write_bytes(body + b"<!-- %d -->" % number)
            began = time.process_time()
            etree.HTML(body)
            parsing += time.process_time() - began
        began = seconds_of_children()
        result = Cli(Path(folder))("discover", "saved")
        assert result.status == 0, result.text
        return seconds_of_children() - began, parsing


def main() -> None:
    print("| Site | 200 pages, s | Against parsing | 2,000 pages, s | Against parsing | 2,000 against 200 |")
    print("|---|---|---|---|---|---|")
    for site in SITES:
        few, many = (measure(DATA / site, count) for count in (200, 2000))
        cells = " | ".join(f"{ours:.1f} | {ours / parsing:.0f}x" for ours, parsing in (few, many))
        print(f"| {Path(site).name} | {cells} | {many[0] / few[0]:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
