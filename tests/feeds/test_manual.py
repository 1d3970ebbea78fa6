"""docs/tables.md says what the code does."""

import re
from pathlib import Path

from usptotempl.patents.tables import FLAT_COLUMNS

MANUAL = (Path(__file__).parents[2] / "docs" / "tables.md").read_text("utf-8")


def test_the_manual_lists_the_columns_in_order():
    section = MANUAL.split("## The CSV")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert re.findall(r"`(\w+)`", first_cells) == list(FLAT_COLUMNS)
