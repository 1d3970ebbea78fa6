"""Which saved files are weekly files, and which seem to be patents, so that none is skipped in silence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from usptotempl import saved
from usptotempl.page import Page, PageRefused
from usptotempl.patents.extractors.values.numbers import patent_number
from usptotempl.patents.sources.bulk.container import (
    DamagedFile,
    is_list_or_report,
    is_named_as_data,
    starts_as_data,
    weekly_members,
)
from usptotempl.saved import FileOrigin, Recogniser, SavedFile

PATENT_TITLE = re.compile(
    r"United States Patent( Application)?: *\w*\d|\bUS[- ]?[A-Z]{0,2}\d{5,}[- ]?[A-Z]\d?\b"
)
# How a patent's page, its JSON document or a browser's log of requests begins, in whatever wrapping.
PATENT_TEXT = re.compile(
    r"United States Patent( Application| Publication)?[\s:|]*(\[\d\d\]\s*)?[A-Z]{0,2}\d[\d,]{4}"
    r'|US-\w+-[A-Z]\d? - Patent Public Search|"claimsHtml"\s*:\s*"|^\{\s*("guid"\s*:\s*"US-|"log"\s*:\s*\{)'
)


def saved_files(path: Path, ignore: Path | None = None) -> Iterator[SavedFile]:
    """Every file under `path` but those in the folder `ignore`. A `dataset` is a weekly file."""
    return saved.saved_files(path, ignore, PatentRecogniser())


def has_patent_title(page: Page) -> bool:
    """If so, failing to read it is no reason to skip it. A page past the limits may be anything."""
    try:
        return bool(PATENT_TITLE.search(page.root.findtext(".//title") or ""))
    except PageRefused:
        return True


class PatentRecogniser(Recogniser):
    def dataset(self, origin: FileOrigin, start: bytes, text: str) -> SavedFile | None:
        if starts_as_data(start):
            if origin.path:
                return SavedFile(origin.name, dataset=origin.path)
            return origin.failed("a weekly file inside another file: unpack it first")
        if b"\0" in start and starts_as_data(text.encode()):
            return origin.failed("a weekly file that was saved again as UTF-16: give the USPTO's own file")
        if not text and is_named_as_data(origin.name):
            return origin.failed("it is named as a weekly file, but is empty")
        return None

    def dataset_members(self, archive: ZipFile) -> set[str]:
        try:
            weekly = {member.filename for member in weekly_members(archive)}
        except DamagedFile:  # the walk names each member that cannot be unpacked
            return set()
        return weekly and weekly | set(filter(is_list_or_report, archive.namelist()))

    def document(self, origin: FileOrigin, text: str) -> SavedFile:
        """It fails only if its name or its text shows it to be a patent."""
        stem = re.split(r"[/#]", origin.name)[-1].partition(".")[0]
        stem = re.sub(r" ?\(\d+\)$", "", stem).replace("_", " ")
        number = patent_number(stem) if re.search(r"\d{5}", stem) else None
        if origin.is_resource or not (number or PATENT_TEXT.search(text)):
            return super().document(origin, text)
        fault = "in a form that is not read" if text else "but is empty"
        failure = origin.failed(f"it seems to be a patent, {fault}: save its page as HTML")
        return replace(failure, named_for=number)
