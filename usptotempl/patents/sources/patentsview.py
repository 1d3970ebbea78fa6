"""PatentsView's tables: zips of tab-separated text, whose columns are found by their headings."""

from __future__ import annotations

import csv
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from usptotempl.common.errors import UnreadableFile
from usptotempl.common.output import DEMO, Output
from usptotempl.saved.streams import ERRORS

if TYPE_CHECKING:
    from pyarrow import RecordBatch

PRODUCT = "PVGPATDIS"
LONGEST_HEADINGS = 1 << 16


class Table(NamedTuple):
    name: str
    columns: dict[str, str]  # our name for each heading that is needed

    @property
    def zip_name(self) -> str:
        return f"{self.name}.tsv.zip"

    def file_in(self, output: Output) -> Path | None:
        """The newest, however a browser has named or unpacked it. The demo shares the real ones."""
        folders = [
            output.patentsview,
            *[Output(output.folder.parent).patentsview] * (output.folder.name == DEMO),
        ]
        for folder in folders:
            found = [path for path in folder.glob(f"{self.name}*") if path.suffix.lower() in (".zip", ".tsv")]
            if found:
                return max(found, key=lambda path: path.stat().st_mtime)
        return None

    def batches(self, path: Path) -> Iterator[RecordBatch]:
        """Its rows, as text. Raises UnreadableFile."""
        import pyarrow as pa
        from pyarrow import csv as arrow_csv

        try:
            with ExitStack() as stack:
                stream = _opened(path, stack)
                names = self._names(stream.readline(LONGEST_HEADINGS), path)
                own = list(self.columns.values())
                yield from arrow_csv.open_csv(
                    stream,
                    arrow_csv.ReadOptions(column_names=names, use_threads=False),
                    arrow_csv.ParseOptions(delimiter="\t", newlines_in_values=True),
                    arrow_csv.ConvertOptions(
                        include_columns=own, column_types=dict.fromkeys(own, pa.string())
                    ),
                )
        except (*ERRORS, pa.ArrowException) as error:
            if isinstance(error, UnreadableFile):
                raise
            cause = str(error).splitlines()[0][:150]
            raise UnreadableFile(
                f"{path} cannot be read: {cause}. Fetch it again, or move it away."
            ) from None

    def _names(self, line: bytes, path: Path) -> list[str]:
        first = line.decode("utf-8-sig", "replace").splitlines()[:1]
        headings = [each.strip().lower() for each in next(csv.reader(first, delimiter="\t"), [])]
        if lacking := [each for each in self.columns if each not in headings]:
            raise UnreadableFile(
                f"{path} has no column {', '.join(lacking)}, which PatentsView's {self.name} should have. "
                "Replace it, or move it away."
            )
        return [self.columns.get(heading, f"column {at}") for at, heading in enumerate(headings)]


INVENTORS = Table(
    "g_inventor_disambiguated",
    {
        "patent_id": "number",
        "inventor_id": "id",
        "disambig_inventor_name_first": "first",
        "disambig_inventor_name_last": "last",
    },
)
ASSIGNEES = Table(
    "g_assignee_disambiguated",
    {
        "patent_id": "number",
        "assignee_id": "id",
        "disambig_assignee_organization": "firm",
        "disambig_assignee_individual_name_first": "first",
        "disambig_assignee_individual_name_last": "last",
    },
)
CLASSES = Table("g_cpc_current", {"patent_id": "number", "cpc_sequence": "sequence", "cpc_group": "code"})
TABLES = (INVENTORS, ASSIGNEES, CLASSES)


def _opened(path: Path, stack: ExitStack) -> IO[bytes]:
    if path.suffix.lower() != ".zip":
        return stack.enter_context(path.open("rb"))
    archive = stack.enter_context(zipfile.ZipFile(path))
    names = [name for name in archive.namelist() if name.lower().endswith(".tsv") and "__MACOSX" not in name]
    if len(names) != 1:
        raise UnreadableFile(f"{path} holds {len(names)} .tsv files, and should hold one. Fetch it again.")
    return stack.enter_context(archive.open(names[0]))
