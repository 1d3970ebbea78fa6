import gzip
import os
from io import BytesIO
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.extensions.postprocessing import GzipPlugin, PostProcessingManager
from scrapy.utils.misc import build_from_crawler

from tests.feeds.samples import full_patent
from usptotempl import settings
from usptotempl.feeds.exporters import CsvExporter, XmlExporter
from usptotempl.patents.record import KEYS, Patent
from usptotempl.patents.tables import open_feed

BOM = b"\xef\xbb\xbf"


def export_to(file, exporter_class, items, **options):
    crawler = SimpleNamespace(settings=vars(settings))
    exporter = build_from_crawler(exporter_class, crawler, file, **options)
    exporter.start_exporting()
    for item in items:
        exporter.export_item(item)
    exporter.finish_exporting()


def export(exporter_class, items, **options):
    file = BytesIO()
    export_to(file, exporter_class, items, **options)
    return file.getvalue()


@pytest.mark.parametrize("patents", [[], [full_patent(title="=x"), Patent(number="D1")]])
@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig"])
def test_csv_is_the_same_as_the_runs_own(tmp_path, patents, encoding):
    with open_feed(tmp_path / "own.csv", "csv") as write:
        for patent in patents:
            write(patent)
    assert export(CsvExporter, patents, encoding=encoding) == (tmp_path / "own.csv").read_bytes()


def test_csv_honours_chosen_fields_and_their_headings():
    fields = {"number": "No.", "inventor_countries": "From", "claims": "Claims", "description": "Text"}
    assert export(CsvExporter, [full_patent()], fields_to_export=fields).decode("utf-8-sig").splitlines() == [
        "No.,From,Claims,Text",
        '4000001,US |  | JP,"A kettle. | The kettle of claim 1, with a lid.",It boils.',
    ]


def test_csv_honours_another_encoding_and_dialect():
    found = export(CsvExporter, [{"a": "é", "b": 1}], encoding="latin-1", delimiter=";")
    assert found == b"a;b\r\n\xe9;1\r\n"


def test_csv_of_plain_items_warns_once_of_a_field_without_a_column(caplog):
    items = [{"a": ["x", "y"], "b": None}, {"b": "-1", "late": 1}, {"late": 2}]
    assert export(CsvExporter, items) == BOM + b"a,b\r\nx | y,\r\n,'-1\r\n,\r\n"
    assert caplog.text.count("no column for late") == 1


@pytest.mark.parametrize("zipped", [False, True])
def test_appending_repeats_neither_bom_nor_header(tmp_path, zipped):
    path = tmp_path / "x.csv"
    for number in "12":
        with path.open("ab") as raw, PostProcessingManager([GzipPlugin], raw, {}) if zipped else raw as file:
            export_to(file, CsvExporter, [Patent(number=number)], fields_to_export=["number"])
    found = gzip.decompress(path.read_bytes()) if zipped else path.read_bytes()
    assert found == BOM + b"number\r\n1\r\n2\r\n"


def test_csv_down_a_pipe():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        export_to(pipe, CsvExporter, [{"a": 1}])
    with os.fdopen(reading, "rb") as pipe:
        assert pipe.read() == BOM + b"a\r\n1\r\n"


def test_xml_of_a_patent():
    document = export(XmlExporter, [full_patent(title="a\x0cb <c> &")])
    [item] = ElementTree.fromstring(document)
    assert tuple(field.tag for field in item) == KEYS
    assert item.findtext("title") == "a b <c> &"
    assert [country.text for country in item.iterfind("inventors/value/country")] == ["US", None, "JP"]
    assert b"None" not in document


def test_xml_honours_chosen_fields():
    [item] = ElementTree.fromstring(export(XmlExporter, [full_patent()], fields_to_export={"number": "2 go"}))
    assert [(field.tag, field.text) for field in item] == [("_2_go", "4000001")]


any_text = st.text(st.characters(exclude_categories=[]) | st.sampled_from("\x00\x1b\ufffe<&:1- "))


@given(st.dictionaries(any_text, st.none() | any_text | st.dictionaries(any_text, any_text), max_size=1))
def test_xml_is_well_formed_for_any_names_and_text(item):
    [element] = ElementTree.fromstring(export(XmlExporter, [item]))
    assert len(element) == len(item)
