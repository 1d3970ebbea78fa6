import pytest
from hypothesis import given
from hypothesis import strategies as st

from usptotempl.feeds.flat_cells import cells, csv_cells
from usptotempl.patents.tables import SHEET_STYLE

EXCEL_LIMIT = 32_767


def excel_length(text):
    return len(text.encode("utf-16-le")) // 2


@given(st.lists(st.text(" |\\a"), min_size=1))
def test_any_list_can_be_split_again_as_the_manual_says(items):
    [cell] = csv_cells({"x": items}, ["x"])
    assert [item.replace("\\|", "|") for item in cell.split(" | ")] == items


@pytest.mark.parametrize("text", ["=1+1", "+1", "-OH", "@SUM(A1)", "\tx", "\rx", " =1", "\n=1"])
def test_no_cell_starts_a_formula(text):
    assert csv_cells({"a": text, "b": [text, "x"]}, "ab") == [f"'{text}", f"'{text} | x"]


def test_a_cell_that_just_fits_is_left_whole():
    text = "=" * (EXCEL_LIMIT - 1)
    assert csv_cells({"a": text}, ["a", "warnings"]) == [f"'{text}", ""]


long_text = st.builds(
    lambda unit, times: unit * times, st.sampled_from(["=", "|", "𝛼", "ab "]), st.integers(0, 40_000)
)


@given(
    st.dictionaries(
        st.sampled_from(["a", "inventors", "warnings"]), long_text | st.lists(long_text, max_size=4)
    )
)
def test_no_cell_is_over_the_limit(row):
    assert all(excel_length(cell) <= EXCEL_LIMIT for cell in csv_cells(row, list(row), SHEET_STYLE))


def test_long_text_is_cut_and_named_in_the_warnings():
    text, warnings = cells({"abstract": "𝛼" * 20_000}, ["abstract", "warnings"])
    assert text.endswith("𝛼 [cut]")
    assert warnings == "abstract: cut to fit a spreadsheet cell"


def test_without_a_warnings_column_a_cut_list_says_so_itself():
    [cell] = cells({"a": ["x" * 20_000, "y" * 20_000]}, ["a"])
    assert cell.split(" | ") == ["x" * 20_000, "[cut]"]


def test_one_item_too_long_for_a_cell_keeps_its_beginning_and_its_alignment():
    row = {"inventors": ["x" * 40_000, "y"], "inventor_countries": ["US", "JP"]}
    names, countries = cells(row, list(row), SHEET_STYLE)
    assert (names[:3], names[-7:], countries) == ("xxx", "x [cut]", "US")
