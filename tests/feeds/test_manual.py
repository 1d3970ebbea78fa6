"""docs/tables.md says what the code does."""

import re
from pathlib import Path

from tests.feeds.test_tables import PATENTS
from usptotempl.patents.tables import FLAT_COLUMNS, open_tables

MANUAL = (Path(__file__).parents[2] / "docs" / "tables.md").read_text("utf-8")


def test_the_manual_lists_the_columns_in_order():
    section = MANUAL.split("## The CSV")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert re.findall(r"`(\w+)`", first_cells) == list(FLAT_COLUMNS)


def test_the_pandas_example(tmp_path, monkeypatch):
    with open_tables(tmp_path, "csv") as write:
        for patent in PATENTS:
            write(patent)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"import pandas.*?(?=```)", MANUAL, re.DOTALL)[0], names)
    assert list(names["titles_by_assignee"]["name"]).count("Sample Works") == 3
    assert names["most_cited"].to_dict() == {"0012345": 3, "3000000": 2}
