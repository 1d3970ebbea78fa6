"""The portal's client and `read_patents`, called directly."""

import asyncio
import gzip
import json
import operator
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from scrapy.http import Response

from tests.bulk.invented import aps_patent, st32_grant, week, xml4_grant, zipped
from tests.data import DATA, needs_data
from usptotempl import read_patents
from usptotempl.common.parallel import BATCH_BYTES, in_parallel
from usptotempl.patents.flaws import FRONT_PAGE
from usptotempl.patents.sources.bulk.data_portal import LIVE_URL, DataPortal, why_not_bulk
from usptotempl.patents.sources.selection import Selection

WEEK = "2024-01-09"


def replaying(name):
    async def download(request):
        return Response(request.url, body=(DATA / "bulk" / "odp" / name).read_bytes())

    return DataPortal(LIVE_URL, Selection.parse({"date": WEEK}), download, "key")


@needs_data
def test_every_recorded_week_gets_its_latest_file():
    name = "product-PTGRXML-all-rounded.json"
    [product] = json.loads((DATA / "bulk" / "odp" / name).read_bytes())["bulkDataProductBag"]
    names = [row["fileName"] for row in product["productFileBag"]["fileDataBag"]]
    days = [date(2002, 1, 1) + timedelta(weeks=step) for step in range(1275)]
    portal = replaying(name)

    async def chosen():
        return [(await portal.find(day, front=False)).name for day in days]

    stems = [f"pg{day:%y%m%d}" for day in days]
    latest = [max(name for name in names if stem in name) for stem in stems]
    assert asyncio.run(chosen()) == latest
    assert sum("_r" in name for name in latest) == 15


@needs_data
def test_a_dtd_in_the_listing_is_no_weeks_file():
    portal = replaying("product-PTGRXML-dated.json")
    file = asyncio.run(portal.find(date(2024, 1, 9), front=False))
    assert (file.size, file.url.rpartition("/files/")[2]) == (171326087, "PTGRXML/2024/ipg240109.zip")
    assert asyncio.run(portal.find(date(2022, 7, 6), front=False)) is None


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"date": WEEK, "query": "peg.ti."}, "no search"),
        ({"numbers": "4159541"}, "needs -a date"),
        ({"date": "1979-07-03", "cpc": "G02B"}, "no CPC classes before 2013"),
    ],
)
def test_what_weekly_files_cannot_answer_is_refused(arguments, reason):
    assert reason in why_not_bulk(Selection.parse(arguments))


def test_read_patents_goes_by_content_and_names_what_it_cannot_read(tmp_path):
    broken = xml4_grant("11865002", WEEK).replace(b"</claims>", b"<claims")
    (tmp_path / "a.xml").write_bytes(week([aps_patent("4159541", "1979-07-03")]))
    (tmp_path / "b.gz").write_bytes(gzip.compress(st32_grant("6502244", "2003-01-07")))
    (tmp_path / "c.zip").write_bytes(b"PK\x03\x04 cut off")
    (tmp_path / "d").write_bytes(zipped({"week": week([broken, xml4_grant("11865001", WEEK)])}))
    patents = read_patents(str(tmp_path))
    with pytest.warns(UserWarning, match="11865002"):
        assert [next(patents).number for _ in range(3)] == ["4159541", "6502244", "11865001"]
    with pytest.raises(ValueError, match=r"c\.zip"):
        next(patents)
    with pytest.raises(ValueError, match="no file or folder"):
        read_patents(tmp_path / "absent")


@pytest.mark.parametrize("layout", ["front, full", "full, front", "joined"])
def test_front_pages_and_full_text_can_share_a_file(tmp_path, layout):
    front = week([xml4_grant(str(11865100 + n), WEEK, front=True) for n in range(21)])
    full = week([xml4_grant("11865001", WEEK)])
    parts = {"front": front, "full": full, "joined": front + full}
    (tmp_path / "mine.zip").write_bytes(zipped({name: parts[name] for name in layout.split(", ")}))
    patents = {patent.number: patent for patent in read_patents(tmp_path / "mine.zip")}
    whole = patents.pop("11865001")
    assert (bool(whole.claims), bool(whole.description), whole.warnings) == (True, True, [])
    assert [patent.warnings for patent in patents.values()] == [[FRONT_PAGE]] * 21


def test_a_tar_of_weekly_files_is_not_taken_for_one(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.xml").write_bytes(xml4_grant("11865001", WEEK))
    (tmp_path / "in" / "b.zip").write_bytes(zipped({"b.xml": xml4_grant("11865002", WEEK)}))
    archive = shutil.make_archive(str(tmp_path / "weeks"), "gztar", tmp_path / "in")
    with pytest.raises(ValueError, match=r"a\.xml .*unpack it first.*b\.xml"):
        list(read_patents(archive))


def test_reading_files_does_not_load_scrapy():
    code = "import sys; from usptotempl import read_patents; sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_work_in_several_processes_comes_back_in_order():
    assert list(in_parallel(str, range(40), lambda _: BATCH_BYTES // 2, 2)) == list(map(str, range(40)))


def test_threads_share_one_pool_of_processes():
    def workers(_):
        return set(in_parallel(operator.call, [os.getpid] * 40, lambda _: BATCH_BYTES, 2))

    with ThreadPoolExecutor(3) as threads:
        assert len(workers(None).union(*threads.map(workers, range(3)))) <= 2
