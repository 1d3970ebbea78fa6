"""`export`, `report` and `merge`, which need no network."""

from collections import Counter
from importlib import import_module

import pandas as pd
import pytest

from tests.cli import Cli, content, read_csv
from tests.demo.fault_injector import FaultyPortal
from tests.demo.faults import Failure, Faults
from usptotempl.__main__ import COMMANDS
from usptotempl.demo import SampleCatalogue

CATALOGUE = SampleCatalogue(per_week=30)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A store of two weeks. The portal is gone by the time that the tests run."""
    cli = Cli(tmp_path_factory.mktemp("crawled"))
    with FaultyPortal(CATALOGUE) as portal:
        cli.first = cli.crawl(portal.url, date="1979-07-03", run="first").records
        cli.second = cli.crawl(portal.url, date="1979-07-10", run="second").records
    return cli


def test_export_everything_one_run_or_a_range(crawled):
    everything = crawled("export", folder="export")
    assert (everything.status, content(everything.records)) == (0, content(crawled.first + crawled.second))
    assert content(crawled("export", "--run", "first", folder="export").records) == content(crawled.first)
    later = crawled("export", "--date", "1979-07-05..1979-07-17", folder="export")
    assert content(later.records) == content(crawled.second)
    assert (later.status, later.summary["limited"], "as limited" in later.text) == (3, False, False)
    assert "No crawl took every patent of 1 of these 2 issue dates" in later.text
    unknown = crawled("export", "--run", "third")
    assert (unknown.status, "first, second" in unknown.text) == (2, True)


@pytest.mark.parametrize(
    "command",
    ["export --run first --run second", "report --date 1979-07-03 --date=1979-07-10", "cluster -k 2 -k 3"],
)
def test_a_second_value_for_an_option_is_refused(crawled, command):
    result = crawled(*command.split())
    assert (result.status, "takes one value" in result.text) == (2, True), result.text


def test_tidy_tables_answer_top_assignees_and_most_cited(crawled):
    assert crawled("export", "--tables", "--format", "parquet", "--format", "xlsx", "-o", "tidy").status == 0
    patents = [CATALOGUE.get(record["number"]) for record in crawled.first + crawled.second]
    assignees = pd.read_parquet(crawled.folder / "tidy/tables/assignees.parquet")
    assert assignees["name"].value_counts().to_dict() == Counter(a.name for p in patents for a in p.assignees)
    citations = pd.read_parquet(crawled.folder / "tidy/tables/citations.parquet")
    cited = citations[citations["scheme"] == "us"]["cited_number"].value_counts().to_dict()
    assert cited == Counter(citation.number for patent in patents for citation in patent.us_citations)
    assert set(pd.read_excel(crawled.folder / "tidy/patents.xlsx", dtype=object)["number"]) == {
        p.number for p in patents
    }


def test_report_from_the_store(crawled):
    result = crawled("report", "--tables", folder="report")
    assert result.status == 0
    assert crawled.second[0]["number"] in (result.folder / "report.html").read_text()
    assert len(read_csv(result.folder / "tables/table1-features.csv")) == 60


def test_merge_can_run_twice_and_an_export_tells_what_is_still_missing(cli, crawled):
    lost = "4159543"
    with FaultyPortal(
        CATALOGUE, faults=Faults(failures=[Failure("404", on, [lost]) for on in ("page", "document")])
    ) as portal:
        cli.crawl(portal.url)
    gap = cli("export", folder="export")
    assert (gap.status, list(gap.missing)) == (3, [lost])
    assert "32 pages added" in cli("merge", crawled.output).text  # the lost one, a week, and its audit
    assert ": 0 pages added" in cli("merge", crawled.output / "store.sqlite").text
    whole = cli("export", folder="export")
    assert (whole.status, content(whole.records)) == (0, content(crawled.first + crawled.second))


def test_help_leads_with_our_commands_and_each_has_an_example(cli):
    assert [line.split()[0] for line in cli("-h").text.splitlines() if line.startswith("  ")] == list(
        COMMANDS
    )
    for name in COMMANDS:
        assert (
            f"Example: usptotempl {name}"
            in import_module(f"usptotempl.commands.{name}").Command().long_desc()
        )
    assert all(
        f"-a {name}=" in cli_help
        for cli_help in [cli("crawl", "-h").text]
        for name in ("date", "details", "path")
    )
