"""An output folder filled with invented weeks, without a crawl."""

import warnings
from contextlib import closing

from tests.bulk.invented import week, xml4_grant, zipped
from usptotempl import connect
from usptotempl.common.output import Output
from usptotempl.patents.gaps import Gap, GapKind
from usptotempl.patents.number_set import NumberSet
from usptotempl.patents.runs.history import Coverage, StoredRun, save_run
from usptotempl.patents.sources.bulk.container import Container
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import HeldDocument, WeeklyFile, keep_documents
from usptotempl.patents.summary import Summary

WEEK, NEXT_WEEK = "2024-01-09", "2024-01-16"


def citing(*numbers):
    cited = "".join(
        f"<us-citation><patcit><document-id><country>US</country><doc-number>{number}</doc-number>"
        "<date>20240100</date></document-id></patcit></us-citation>"
        for number in numbers
    )
    return f"<us-references-cited>{cited}</us-references-cited>"


class Shelf(Output):
    def add_week(self, day, patents, revision=0, whole=True, missing=(), front=False):
        """`patents` maps numbers to the values that `xml4_grant` takes."""
        path = self.weekly_files / f"ipg{day[2:].replace('-', '')}_r{revision}.zip"
        path.parent.mkdir(parents=True, exist_ok=True)
        documents = [xml4_grant(number, day, **values) for number, values in patents.items()]
        path.write_bytes(zipped({"week.xml": week(documents)}))
        file = WeeklyFile(path.name, "bulk", Container(path).digest, front, revision, None, None)
        taken = list(patents)[: None if whole else -1]
        summary = Summary(
            run=day,
            source="bulk",
            selection=day,
            parts="front" if front else "all",
            finished_at="2024-02-01T00:00:00Z",
            proven=True,
            complete=not missing,
            listed=len(patents) + len(missing),
            missing=[Gap(GapKind.CUT_OFF, "it was cut off", number) for number in missing],
        )
        with closing(Store(self.store)) as store:
            keep_documents(store, file, [HeldDocument(number, day, 1, True) for number in taken])
            save_run(store, StoredRun(summary, Coverage(day, day, whole)), NumberSet(patents))
        return path

    def ask(self, sql):
        """The rows, of a collection that must be whole."""
        with warnings.catch_warnings(action="error", category=UserWarning):
            return connect(self.folder).sql(sql).fetchall()

    def files(self):
        return {path: path.stat().st_mtime_ns for path in self.cache.glob("tables/*/2*.parquet")}
