"""Serve the sample portal until interrupted, and print its URL first. Or save some of its pages."""

import argparse
import threading
from contextlib import suppress
from datetime import date
from pathlib import Path

from usptotempl.common.errors import BadArgument
from usptotempl.demo import MIXED, REDESIGNS, FolderCatalogue, Portal, SampleCatalogue, render_page

SAVED_PAGES = 100


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m usptotempl.demo", description=__doc__)
    pages = parser.add_mutually_exclusive_group()
    pages.add_argument("--folder", metavar="PATH", help="serve these saved PPUBS pages, not invented ones")
    pages.add_argument("--save", metavar="PATH", type=Path, help=f"write {SAVED_PAGES} invented pages here")
    parser.add_argument(
        "--redesign", choices=(*REDESIGNS, MIXED), help="serve the invented pages in another layout"
    )
    options = parser.parse_args()
    try:
        if options.save:
            _save(options.save, options.redesign)
            return
        catalogue = FolderCatalogue(options.folder) if options.folder else None
        portal = Portal(catalogue, redesign=options.redesign)
    except (BadArgument, OSError) as error:
        parser.error(str(error))
    with suppress(KeyboardInterrupt), portal:
        print(portal.url, flush=True)
        threading.Event().wait()


def _save(folder: Path, redesign: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for patent in SampleCatalogue().issued_on(date(1979, 7, 3))[:SAVED_PAGES]:
        (folder / f"{patent.number}.html").write_text(render_page(patent, redesign), encoding="utf-8")
    print(f"{SAVED_PAGES} pages of invented patents are in {folder}.")


if __name__ == "__main__":
    main()
