"""Patents from files on disk, with no crawl, store or network."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from pathlib import Path

from usptotempl.common.errors import UnreadableFile
from usptotempl.common.words import first_few
from usptotempl.patents.extractors import extract
from usptotempl.patents.file_names import is_stray, original_name, revision
from usptotempl.patents.record import NotAPatentPage, Patent, for_users
from usptotempl.patents.records.corrections import not_corrected
from usptotempl.patents.records.weeks import record_of
from usptotempl.patents.sources.bulk.container import Container, DamagedFile
from usptotempl.patents.sources.bulk.weekly_file import number_in
from usptotempl.patents.sources.saved_patents import has_patent_title, saved_files
from usptotempl.saved import SavedFile

SOURCE = "pages"  # as `crawl pages` names it


def read_patents(path: str | os.PathLike[str]) -> Iterator[Patent]:
    """Each patent in a file, a zip or a folder, of weekly bulk files or saved pages, as it is read.

    A document that gives no record is named in a UserWarning. A path that does not exist raises ValueError at
    once. So do damaged files, and a path with no patent at all, but only after all else has been given.
    """
    path = Path(path).expanduser()
    return _patents(saved_files(path), path)


def _patents(files: Iterator[SavedFile], path: Path) -> Iterator[Patent]:
    faults, found = [], set[str]()
    for file, correction in _corrections_first(files, path):
        try:
            for patent in _in_week(file.name, Container(file.dataset)) if file.dataset else _on_page(file):
                own = file.dataset.name if file.dataset else ""
                if patent.number in found and (correction or is_stray(own, patent.issue_date)):
                    continue
                if correction:
                    patent.warnings.append(str(not_corrected(own, correction)))
                found.add(patent.number)
                yield patent
        except DamagedFile as damage:
            faults.append((file.named_for, f"{file.name} ({damage})"))
    if losses := [fault for number, fault in faults if number not in found]:
        raise UnreadableFile(f"These could not be read whole: {first_few(losses)}.")
    if not found:
        raise UnreadableFile(f"{path} gave no patent.")


def _corrections_first(files: Iterator[SavedFile], path: Path) -> Iterator[tuple[SavedFile, str]]:
    """Each file, with the name of its correction. Those that have one come last."""
    names = sorted((each.name for each in path.rglob("*[_-][rR][0-9]*")), key=revision)
    latest, corrected = {original_name(name): name for name in names}, []
    for file in files:
        own = file.dataset.name if file.dataset else ""
        if revision(correction := latest.get(original_name(own), "")) > revision(own):
            corrected.append((revision(own), file, correction))
        else:
            yield file, ""
    yield from (each[1:] for each in sorted(corrected, key=lambda each: -each[0]))


def _in_week(name: str, container: Container) -> Iterator[Patent]:
    url = container.path.resolve().as_uri()
    for document in container.documents():
        try:
            yield for_users(record_of(document, SOURCE, url, None))
        except NotAPatentPage as refusal:
            number = number_in(document) or "no number"
            warnings.warn(f"{name}#{document.position} ({number}) gave no record: {refusal}", stacklevel=3)


def _on_page(file: SavedFile) -> Iterator[Patent]:
    if file.failed:
        raise DamagedFile(file.reason)
    if page := file.page:
        try:
            patent = extract(page)
        except NotAPatentPage as refusal:
            if has_patent_title(page):
                warnings.warn(f"{file.name} gave no record: {refusal}", stacklevel=3)
        else:
            patent.source, patent.url, patent.fetched_at = SOURCE, page.url, page.fetched_at
            yield patent
