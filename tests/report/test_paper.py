"""The paper's tables, against scikit-learn, SciPy and the paper's own Table 1."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import linregress
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import manhattan_distances

from tests.data import DATA, needs_data
from tests.report.samples import features, patent, report_of, rows, shop, write, write_site
from usptotempl.patents.report import Report
from usptotempl.report.charts import Axis
from usptotempl.report.paper_results import FEATURES, silhouette
from usptotempl.templates import Match

PATENTS = [patent(n) for n in range(300)]
MATRIX = pd.DataFrame([each.features for each in PATENTS], index=[each.number for each in PATENTS])


def tables_of(report, folder):
    report.write_tables(folder)
    return {path.stem: pd.read_csv(path, dtype={"page": str}) for path in folder.iterdir()}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return tables_of(report_of(PATENTS), tmp_path_factory.mktemp("tables"))


def test_feature_matrix(tables):
    assert tables["table1-features"].set_index("page").to_dict("index") == MATRIX.to_dict("index")


def test_regression(tables):
    assert len(tables["regression"]) == 20
    for row in tables["regression"].itertuples():
        line = linregress(MATRIX[row.independent], MATRIX[row.dependent])
        expected = (line.rvalue**2, line.slope, line.intercept)
        assert (row.r_squared, row.slope, row.intercept) == pytest.approx(expected, abs=1e-6)


def test_a_feature_that_never_varies_has_no_regression(tmp_path):
    page = write(tmp_path, [patent(n, features=features(200 + n, 100 + n)) for n in range(2)])
    assert rows(page.get_element_by_id("regression"))[1] == ["Nodes", "", "1.000", "1.000", "–", "1.000"]


def test_centroids_cost_and_silhouette(tables):
    centroids = tables["table2-centroids"]
    distances = manhattan_distances(MATRIX, centroids[list(FEATURES)])
    labels = distances.argmin(axis=1)
    assert list(centroids["pages"]) == list(np.bincount(labels))
    assert np.array_equal(centroids[list(FEATURES)], MATRIX.groupby(labels).median())
    counts = tables["cluster-counts"].set_index("k")
    assert list(counts.index) == [1, 2, 3, 4, 5, 6, 7, 8]
    assert counts["total_distance"][5] == distances.min(axis=1).sum()
    assert counts["silhouette"][5] == pytest.approx(
        silhouette_score(MATRIX, labels, metric="cityblock"), abs=1e-6
    )


def test_distances_of_seven_pages(tables, tmp_path):
    found = tables["table3-distances"]
    expected = manhattan_distances(MATRIX.loc[found["page"]], tables["table2-centroids"][list(FEATURES)])
    assert expected.shape == (7, 5)
    assert np.array_equal(found.filter(like="cluster_"), expected)
    assert list(found["nearest"]) == list(expected.argmin(axis=1) + 1)
    marked = write(tmp_path, PATENTS).xpath("//*[@id='table3']//mark/text()")
    assert [float(distance) for distance in marked] == list(expected.min(axis=1))


@needs_data
def test_the_papers_own_pages(tmp_path):
    report = Report()
    for index, row in enumerate(
        pd.read_csv(DATA / "paper" / "table1.csv")[list(FEATURES)].to_dict("records")
    ):
        report.add_page(str(index), Match(None, 0), row)
    costs = tables_of(report, tmp_path)["cluster-counts"].set_index("k")["total_distance"]
    assert list(costs[[3, 4, 5, 6]]) == [1567, 1104, 812, 548]


def test_figure_3_as_a_table(tables):
    figure, centroids = tables["figure3-clusters"], tables["table2-centroids"]
    assert list(figure["nodes"]) == list(MATRIX["nodes"])
    assert [figure[f"cluster_for_k{k}"].nunique() for k in (3, 4, 5, 6)] == [3, 4, 5, 6]
    assert list(figure["cluster_for_k5"] - 1) == list(
        manhattan_distances(MATRIX, centroids[list(FEATURES)]).argmin(axis=1)
    )


def test_table_2_goes_by_the_models_ids(tmp_path):
    page = write_site(tmp_path / "report.html", shop(), "paper")
    sizes = [["t1", "9"], ["t2", "5"], ["t3", "3"]]  # by size, whereas fresh clusters go by their nodes
    assert [row[:2] for row in rows(page.get_element_by_id("table2"))[1:]] == sizes
    assert rows(page.get_element_by_id("table3"))[1][-3:] == ["t1", "t2", "t3"]
    page = write_site(tmp_path / "report.html", shop())
    assert sorted([row[-1], row[1]] for row in rows(page.get_element_by_id("table2"))[1:]) == sizes


def test_no_pages_give_tables_with_headers(tmp_path):
    assert list(tables_of(Report(), tmp_path)["table2-centroids"]) == ["cluster", "pages", *FEATURES]


@given(st.dictionaries(st.integers(0, 99), st.integers(0, 3), min_size=5, max_size=20))
def test_silhouette_equals_scikit_learns(label_of_point):
    distances = manhattan_distances([[point] for point in label_of_point])
    labels = np.array(list(label_of_point.values()))
    if len(set(labels)) == 1:
        assert silhouette(distances, labels) is None
    else:
        assert silhouette(distances, labels) == pytest.approx(
            silhouette_score(distances, labels, metric="precomputed")
        )


@given(st.integers(0, 10**7), st.integers(0, 10**7))
def test_an_axis_spreads_its_values_and_has_room_for_its_labels(low, span):
    axis = Axis(low, low + span, 100, 400)
    places = axis.place(axis.ticks)
    assert 2 <= len(places) <= 9
    assert min(np.diff(places)) > 30
    assert span == 0 or np.ptp(axis.place([low, low + span])) >= 150
