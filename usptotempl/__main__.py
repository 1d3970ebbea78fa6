"""The `usptotempl` script: Scrapy's command line, bound to this project's settings in any folder."""

from __future__ import annotations

import os
import sys
from importlib import import_module

COMMANDS = (
    "crawl",
    "export",
    "query",
    "enrich",
    "report",
    "discover",
    "learn",
    "check",
    "cluster",
    "schedule",
    "merge",
)


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "usptotempl.settings"
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(overview())
        return
    from scrapy.cmdline import execute

    execute()


def overview() -> str:
    commands = (
        f"  {name:10}{import_module(f'usptotempl.commands.{name}').Command().short_desc()}"
        for name in COMMANDS
    )
    return "\n".join(
        [
            "usptotempl: every US patent of a date, as clean JSON and CSV.\n",
            "Usage: usptotempl <command> [options]\n",
            *commands,
            "\nExample: usptotempl crawl uspto -a date=1979-07-03 -a source=demo",
            "`usptotempl <command> -h` gives a command's options, and `crawl -h` the spiders' arguments.",
            "Scrapy's own commands, such as settings and shell, work too.",
        ]
    )


if __name__ == "__main__":
    main()
