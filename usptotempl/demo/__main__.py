"""Serve the sample portal until interrupted. The first line printed is its URL."""

import argparse
import threading
from contextlib import suppress

from usptotempl.common.errors import BadArgument
from usptotempl.demo import MIXED, REDESIGNS, FolderCatalogue, Portal


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m usptotempl.demo", description=__doc__)
    parser.add_argument("--folder", metavar="PATH", help="serve these saved PPUBS pages, not invented ones")
    parser.add_argument(
        "--redesign", choices=(*REDESIGNS, MIXED), help="serve the invented pages in another layout"
    )
    options = parser.parse_args()
    try:
        catalogue = FolderCatalogue(options.folder) if options.folder else None
        portal = Portal(catalogue, redesign=options.redesign)
    except BadArgument as error:
        parser.error(str(error))
    with suppress(KeyboardInterrupt), portal:
        print(portal.url, flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
