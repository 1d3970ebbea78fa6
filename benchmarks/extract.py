"""CPU time of `extract` on the real pages, as a multiple of a bare `lxml.etree.HTML` of the same bytes."""

from lxml import etree

from benchmarks.turns import least_seconds
from tests.data import DATA
from usptotempl.patents.extractors import extract

FOLDERS = ("patft/grants", "ppubs/html")


def pages_in(folder):
    return [path.read_bytes() for path in sorted((DATA / folder).iterdir())]


def main():
    times = {name: least_seconds({"bare": etree.HTML, "ours": extract}, pages_in(name)) for name in FOLDERS}
    print("| Pages | Count | `etree.HTML`, ms a page | `extract`, ms a page | Ratio |\n|---|---|---|---|---|")
    for title, folders in [*((f"`{name}`", [name]) for name in FOLDERS), ("Both", FOLDERS)]:
        bare, ours = ([each for name in folders for each in times[name][side]] for side in ("bare", "ours"))
        parse, whole = (1000 * sum(seconds) / len(seconds) for seconds in (bare, ours))
        print(f"| {title} | {len(bare)} | {parse:.2f} | {whole:.2f} | {whole / parse:.1f} |")


if __name__ == "__main__":
    main()
