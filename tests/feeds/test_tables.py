import pandas as pd
import pytest

from tests.feeds.samples import cite, full_patent, party
from usptotempl.feeds import FORMATS
from usptotempl.patents.record import Patent
from usptotempl.patents.tables import open_tables

NAMES = ["patents", "inventors", "assignees", "classes", "citations", "claims"]
PATENTS = [
    full_patent(),
    Patent(
        number="4000002",
        assignees=[party("A | B Ltd."), party("Sample Works")],
        us_citations=[cite("0012345")],
    ),
    Patent(
        number="4000003", assignees=[party("Sample Works")], us_citations=[cite("3000000"), cite("0012345")]
    ),
    Patent(number="4000004"),
]


def load(folder, suffix, name):
    path = folder / f"{name}.{suffix}"
    return {
        "csv": lambda: pd.read_csv(path, dtype=str),
        "jsonl": lambda: pd.read_json(path, lines=True, dtype=False),
        "parquet": lambda: pd.read_parquet(path),
        "xlsx": lambda: pd.read_excel(folder / "tables.xlsx", name, dtype=object),
    }[suffix]()


@pytest.fixture(scope="module", params=FORMATS)
def tables(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tidy") / "tables"
    with open_tables(folder, request.param) as write:
        for patent in PATENTS:
            write(patent)
    expected = ["tables.xlsx"] if request.param == "xlsx" else [f"{name}.{request.param}" for name in NAMES]
    assert sorted(path.name for path in folder.iterdir()) == sorted(expected)
    return {name: load(folder, request.param, name) for name in NAMES}


def test_top_assignees(tables):
    owned = tables["patents"].merge(tables["assignees"], on="number")
    assert owned["name"].value_counts().to_dict() == {"Sample Works": 3, "A | B Ltd.": 1}


def test_most_cited_with_numbers_still_text(tables):
    cited = tables["citations"].query("scheme == 'us'")["cited_number"]
    assert cited.value_counts().to_dict() == {"0012345": 3, "3000000": 2}
    assert list(tables["patents"]["number"]) == ["4000001", "4000002", "4000003", "4000004"]


def test_each_item_is_a_row_under_its_own_patent(tables):
    def rows(name, *columns):
        return tables[name][list(columns)].astype(str).to_numpy().tolist()

    assert rows("inventors", "position", "name") == [["1", "Roe; Ann"], ["2", "Doe; Bo"], ["3", "Ito; Ken"]]
    assert rows("claims", "number", "claim_number") == [["4000001", "1"], ["4000001", "2"]]
    assert rows("classes", "scheme", "code")[1:] == [
        ["cpc", "A47J31/06"],
        ["ipc", "A47J27/21"],
        ["uspc", "99/279"],
    ]
    assert rows("citations", "number", "scheme", "cited_number", "country")[2] == [
        "4000001",
        "foreign",
        "000777",
        "DE",
    ]
