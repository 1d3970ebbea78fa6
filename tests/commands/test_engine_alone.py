"""`learn`, `discover` and `cluster` in another project, where nothing of the patent application is loaded."""

import json
import subprocess
import sys

import pytest

from tests.cli import ENVIRONMENT
from tests.commands import shop
from tests.report.samples import read, text

SCRAPY = """
import atexit, sys
from scrapy.cmdline import execute
atexit.register(lambda: print("loaded:", sorted(m for m in sys.modules if m.startswith("usptotempl."))))
execute(["scrapy", *sys.argv[1:]])
"""
PROJECT = {
    "scrapy.cfg": "[settings]\ndefault = project\n",
    "project.py": 'SPIDER_MODULES = ["spider"]\nADDONS = {"usptotempl.addon.TemplateAddon": 0}\n',
    "spider.py": 'import scrapy\nclass Shop(scrapy.Spider):\n    name = "shop"\n',
    "examples.json": json.dumps([{"page": "saved/book1.html", **shop.book(1)[1]}]),
}


@pytest.fixture
def scrapy(tmp_path):
    shop.save(tmp_path / "saved")
    for name, content in PROJECT.items():
        (tmp_path / name).write_text(content, encoding="utf-8")

    def run(*arguments):
        command = [sys.executable, "-c", SCRAPY, *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
        printed, _, loaded = result.stdout.partition("loaded:")
        assert f"'usptotempl.commands.{arguments[0]}'" in loaded, result.stderr
        assert "usptotempl.patents" not in loaded
        return result.returncode, printed

    return run


def test_learn_loads_no_patent_code(scrapy):
    status, printed = scrapy("learn", "examples.json", "--pages", "saved")
    assert (status, "Now run: scrapy crawl shop" in printed) == (0, True)


def test_discover_loads_no_patent_code(scrapy):
    status, printed = scrapy("discover", "saved")
    assert (status, "t1: 12 pages" in printed) == (0, True)


def test_cluster_loads_no_patent_code_and_its_report_names_what_was_not_read(scrapy, tmp_path):
    (tmp_path / "saved" / "<b>.html").write_bytes(bytes(99))
    status, _ = scrapy("cluster", "saved", "--save", "-o", "labels.csv", "--report", "site.html")
    page = read(tmp_path / "site.html")
    assert (status, len(page.xpath("//article//iframe"))) == (3, 2)
    assert "<b>.html: it is filled with zeros" in text(page.get_element_by_id("missing"))
