"""docs/recipes.md, in its order. Each answer is set against the crawl's own records."""

import re
import shlex
from collections import Counter
from datetime import date
from statistics import median

import openpyxl
import pytest
from scrapy.cmdline import execute

from tests.cli import ROOT, read_csv, read_jsonl

RECIPES = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")


def test_the_recipes(cli, capsys, monkeypatch):
    monkeypatch.chdir(cli.folder)
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "usptotempl.settings")
    monkeypatch.setattr("usptotempl.base_commands.command.configure_logging", lambda _: None)
    tables = []
    for command in map(shlex.split, re.findall(r'(?m)^scrapy (?:crawl .*|query [^"]*"[^"]*")', RECIPES)):
        if command[1] == "crawl":
            assert cli(*command[1:]).status == 0
            continue
        with pytest.raises(SystemExit, match=r"^0$"):  # in this process, which is quicker
            execute(command)
        tables.append([re.split(r"  +", line) for line in capsys.readouterr().out.splitlines()[2:]])
    _, assignees, trend, citations, claims, families, pendency, granted, _ = tables
    week, quarter = sorted(map(read_jsonl, cli.output.glob("demo/*/patents.jsonl")), key=len)

    sheet = openpyxl.load_workbook("quarter.xlsx").active
    assert {row[0]: row[2] for row in list(sheet.values)[1:]} == {r["number"]: r["title"] for r in quarter}
    firms = Counter(party["name"] for record in quarter for party in record["assignees"])
    assert [(name, int(n)) for name, n in assignees] == sorted(firms.items(), key=lambda x: (-x[1], x[0]))[
        :10
    ]
    assert {month: int(n) for month, n in trend} == Counter(record["issue_date"][:7] for record in quarter)
    pairs = Counter(
        (party["name"], cited["name"])
        for record in quarter
        for party in record["assignees"]
        for cited in record["us_citations"]
    )
    assert pairs[tuple(citations[0][:2])] == int(citations[0][2]) == max(pairs.values())
    phrased = [r["number"] for r in quarter for claim in r["claims"] if "in one piece" in claim["text"]]
    assert sorted(row[0] for row in claims) == sorted(phrased) != []
    steps = max(sum(bool(each["relation"]) for each in r["related_applications"]) for r in quarter)
    assert families[0][1:] == ["1", str(steps)]
    national = [r for r in quarter if not r["pct"]]  # the demo's pages give no date of the national stage
    days = [
        (date.fromisoformat(r["issue_date"]) - date.fromisoformat(r["filing_date"])).days for r in national
    ]
    assert (float(pendency[0][1]), granted[0][-2:]) == (median(days), ["0", "0"])
    added = sorted(record["number"] for record in week)
    assert [row["number"] for row in read_csv(cli.folder / "this-week.csv")] == added != []
