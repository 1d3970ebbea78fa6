import json

import pytest

from tests.data import DATA, needs_data
from tests.demo.client import connected
from usptotempl.common.errors import BadArgument
from usptotempl.demo import FolderCatalogue, SampleCatalogue, render_document, render_page


@needs_data
def test_every_real_page_is_listed_and_served_byte_for_byte():
    folder = DATA / "ppubs" / "html"
    with connected(FolderCatalogue(folder)) as client:
        rows = client.search("@PD>=19760101", ["USPAT", "US-PGPUB"]).json["patents"]
        assert sorted(row["guid"] for row in rows) == sorted(path.stem for path in folder.iterdir())
        for row in rows:
            assert row["type"] == ("US-PGPUB" if row["guid"].endswith("-A1") else "USPAT")
            assert row["inventionTitle"]
            assert client.page(row["guid"], row["type"]).body == (folder / f"{row['guid']}.html").read_bytes()
        query = '@PD=19810210 AND "Magicam".as. AND "Hilbert".in. AND composite.ti. AND @APD=19790326'
        assert client.guids(query) == ["US-4249805-A"]
        assert client.guids('"G02B9/34".cpc. AND @PD=20241231') == ["US-12181633-B2"]
        assert client.document("US-4249805-A").status == 404


@needs_data
def test_every_real_document_is_served_from_its_own_database():
    folder = DATA / "ppubs" / "bodies"
    with connected(FolderCatalogue(folder)) as client:
        rows = client.search("@PD>=19000101", ["USPAT", "US-PGPUB", "USOCR"]).json["patents"]
        served = {
            f"document-{r['type']}-{r['guid']}.json": client.document(r["guid"], r["type"]) for r in rows
        }
        assert {name: answer.body for name, answer in served.items()} == {
            path.name: path.read_bytes() for path in folder.iterdir()
        }
        assert client.page("6000000").status == 404


def test_a_page_and_its_document_are_one_patent_and_other_files_are_passed_over(tmp_path):
    patent = SampleCatalogue().get("PP4435")
    (tmp_path / "page.html").write_text(render_page(patent), "utf-8")
    (tmp_path / "document.json").write_text(json.dumps(render_document(patent)))
    for name, text in {"index.html": "<p>Hello", "list.json": "[]", "cut.json": '{"guid'}.items():
        (tmp_path / name).write_text(text)
    with connected(FolderCatalogue(tmp_path)) as client:
        assert client.guids() == ["US-PP04435-P"]
        assert client.page("PP4435").status == client.document("US-PP04435-P").status == 200


def test_a_folder_without_pages_is_refused_by_name(tmp_path):
    with pytest.raises(BadArgument, match="nowhere is not a folder with PPUBS pages"):
        FolderCatalogue(tmp_path / "nowhere")
