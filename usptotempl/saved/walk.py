"""Going through folders and archives, down to the files in them."""

from __future__ import annotations

import io
import os
import re
import shutil
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Self

from usptotempl.common.errors import BadArgument
from usptotempl.page import MAX_PAGE_BYTES, Page
from usptotempl.saved import warc
from usptotempl.saved.file import FileOrigin, Recogniser, SavedFile, printable
from usptotempl.saved.plain import read_plain
from usptotempl.saved.single_files import resources_in
from usptotempl.saved.streams import (
    ERRORS,
    START,
    TOO_LARGE,
    ZIP,
    Allowance,
    PastLimit,
    Stream,
    Unreadable,
    decoded,
    decompressed,
)

MAX_LAYERS = 8
# Browsers name the folder in their own language, beside the page that it belongs to.
RESOURCE_FOLDER = re.compile(r"(.+)[_-](files|Dateien|fichiers|archivos|bestanden|file|arquivos|pliki|filer)")
OFFICE_TEXTS = ("word/document.xml", "xl/workbook.xml", "ppt/presentation.xml", "content.xml")


def saved_files(
    path: Path, ignore: Path | None = None, recogniser: Recogniser | None = None
) -> Iterator[SavedFile]:
    """Every file under `path` but those in the folder `ignore`, in order of name."""
    if not path.exists():
        raise BadArgument(f"There is no file or folder {path}.")
    return _Walk(recogniser or Recogniser()).files(path, ignore)


def named_pages(path: Path, failures: list[str], ignore: Path | None = None) -> Iterator[Page]:
    """The pages, less their frames, with file names for URLs. What could not be read goes to `failures`."""
    for file in saved_files(path, ignore):
        if file.page and not file.is_resource:
            yield replace(file.page, url=file.name)
        elif file.failed:
            failures.append(f"{file.name}: {file.reason}")


class _Walk:
    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._warcs = warc.WarcReader(lambda body, origin: self._inside(io.BytesIO(body), origin))
        self._allowance = Allowance()

    def files(self, path: Path, ignore: Path | None) -> Iterator[SavedFile]:
        yield from self._in_folder(path, ignore) if path.is_dir() else self._on_disk(path, path.name)
        yield from self._warcs.revisits()

    def _in_folder(self, top: Path, ignore: Path | None) -> Iterator[SavedFile]:
        errors: list[OSError] = []
        paths, entered = [], {ignore.resolve()} - {top.resolve()} if ignore else set()
        for folder, subfolders, files in os.walk(top, onerror=errors.append, followlinks=True):
            if (real := Path(folder).resolve()) in entered:
                subfolders.clear()
                continue
            entered.add(real)
            paths += [Path(folder, file).relative_to(top).as_posix() for file in files]
        resources = _page_resources(paths)
        for path in sorted(paths):
            yield from self._on_disk(top / path, path, path in resources)
        for error in errors:
            yield SavedFile(
                printable(error.filename), reason=f"cannot be read: {error.strerror}", failed=True
            )

    def _on_disk(self, path: Path, name: str, is_resource: bool = False) -> Iterator[SavedFile]:
        origin = FileOrigin(
            printable(name), Path(os.path.realpath(path)).as_uri(), is_resource=is_resource, path=path
        )
        self._allowance = Allowance()
        try:
            if path.exists() and not path.is_file():
                yield origin.skipped("not a regular file")
                return
            with path.open("rb") as file:
                is_zip = file.peek().startswith(ZIP) or path.suffix.lower() == ".zip"
                yield from self._in_zip(file, origin) if is_zip else self._inside(file, origin)
        except OSError as error:
            yield origin.failed(f"cannot be read: {error.strerror}")

    def _inside(self, source: Any, origin: FileOrigin) -> Iterator[SavedFile]:
        """Whatever the bytes hold, by what they are and not by their name."""
        origin = replace(origin, depth=origin.depth + 1)
        try:
            if origin.depth > MAX_LAYERS:
                raise PastLimit(f"it is packed deeper than the limit of {MAX_LAYERS} layers")
            stream = Stream(source, self._allowance if origin.depth > 1 else None)
            if content := decompressed(stream):
                yield from self._inside(content, origin)
            elif origin.name.lower().endswith(".br"):
                yield from self._in_brotli(stream.whole(), origin)
            elif stream.start.startswith(ZIP):
                yield from self._in_streamed_zip(stream, origin)
            elif stream.start[257:262] == b"ustar":
                yield from self._in_tar(stream, origin)
            elif stream.start.startswith(warc.SIGNATURES):
                yield from self._warcs.files(stream, origin)
            elif resources := resources_in(stream, origin):
                found = (file for body, inner in resources for file in self._inside(io.BytesIO(body), inner))
                yield from (file for at, file in enumerate(found) if file.page or file.failed or not at)
            elif stream.fault:
                raise stream.fault
            else:
                yield read_plain(stream, origin, self._recogniser)
        except Unreadable as fault:
            yield origin.failed(str(fault), isinstance(fault, PastLimit))

    def _in_brotli(self, data: bytes, origin: FileOrigin) -> Iterator[SavedFile]:
        inner = replace(origin, name=origin.name[:-3], path=None)
        for file in self._inside(io.BytesIO(decoded(data, "br")), inner):
            yield replace(file, name=origin.name + file.name.removeprefix(inner.name))

    def _in_streamed_zip(self, stream: Stream, origin: FileOrigin) -> Iterator[SavedFile]:
        with TemporaryFile() as copy:  # a zip is read from its end
            shutil.copyfileobj(stream, copy)
            yield from self._in_zip(copy, replace(origin, path=None))

    def _in_zip(self, file: IO[bytes], origin: FileOrigin) -> Iterator[SavedFile]:
        try:
            archive = zipfile.ZipFile(file)
            if office := next((name for name in OFFICE_TEXTS if name in archive.namelist()), None):
                text = re.sub(r"<[^>]*>", " ", archive.open(office).read(START).decode(errors="replace"))
                yield self._recogniser.document(origin, text)
                return
        except (*ERRORS, ValueError) as error:
            yield origin.failed(f"a damaged zip: {error}")
            return
        members = sorted((m for m in archive.infolist() if not m.is_dir()), key=lambda m: m.filename)
        if sum(min(member.file_size, MAX_PAGE_BYTES) for member in members) > self._allowance.left:
            yield origin.failed(TOO_LARGE, is_past_limit=True)
            return
        if origin.path and (taken := self._recogniser.dataset_members(archive)):
            yield SavedFile(origin.name, dataset=origin.path)
            members = [member for member in members if member.filename not in taken]
        resources = _page_resources([member.filename for member in members])
        for member in members:
            inner = origin.member(member.filename, member.filename in resources)
            try:
                with archive.open(member) as content:
                    yield from self._inside(content, replace(inner, depth=max(inner.depth, 1)))
            except (*ERRORS, ValueError) as error:
                yield inner.failed(f"cannot be unpacked: {error}")

    def _in_tar(self, stream: Stream, origin: FileOrigin) -> Iterator[SavedFile]:
        try:
            with tarfile.open(
                fileobj=stream, mode="r|", tarinfo=_CheckedMember, ignore_zeros=True
            ) as archive:
                end = 0
                for member in archive:
                    end = archive.offset
                    if member.isfile():
                        yield from self._inside(archive.extractfile(member), origin.member(member.name))
                if archive.offset == end:  # a whole tar ends with empty blocks
                    raise tarfile.ReadError("unexpected end of data")
        except tarfile.TarError as error:
            raise Unreadable(f"the tar is damaged or cut off after the files listed ({error})") from None


class _CheckedMember(tarfile.TarInfo):
    """tarfile takes a damaged header for the archive's end."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.InvalidHeaderError as error:  # type: ignore[attr-defined]
            raise tarfile.ReadError(str(error)) from None


def _page_resources(paths: list[str]) -> set[str]:
    """The files in the folder that "Save page as" puts beside a page."""
    pages = {path.rpartition(".")[0] for path in paths}
    folders = ((path, RESOURCE_FOLDER.fullmatch(path.rpartition("/")[0])) for path in paths)
    return {path for path, folder in folders if folder and folder[1] in pages}
