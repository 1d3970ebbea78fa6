"""The folder that `discover` writes: its files, and what it remembers for a second run."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from usptotempl.common.errors import UnreadableFile
from usptotempl.common.files import replacing, writing_to
from usptotempl.page import Page

FORMAT = 1


class Notes(Struct):
    format: int = FORMAT
    site: str = ""  # the URL that the kept pages were crawled from
    pages: dict[str, str] = {}  # each one's file, by its URL
    passed: list[str] = []  # URLs that gave no page
    redirects: dict[str, str] = {}
    written: dict[str, str] = {}  # the digest of each file of results, by its name


class FoundFolder:
    """Raises UnreadableFile if its notes are damaged, or too new."""

    def __init__(self, path: Path) -> None:
        self.path, self.pages, self._notes_path = path, path / "pages", path / "discovery.json"
        try:
            self.notes = msgspec.json.decode(self._notes_path.read_bytes(), type=Notes)
        except (FileNotFoundError, NotADirectoryError):
            self.notes = Notes()
        except (OSError, ValueError) as error:
            raise UnreadableFile(
                f"{self._notes_path} cannot be read: {error}. Give -o another folder."
            ) from None
        if self.notes.format > FORMAT:
            raise UnreadableFile(f"{self._notes_path} is from a newer release. Give -o another folder.")

    def save_notes(self) -> None:
        self._write(self._notes_path, msgspec.json.format(msgspec.json.encode(self.notes)))

    def keep_page(self, page: Page, url: str) -> None:
        words = "-".join(
            re.findall(r"[a-z0-9]+", url.partition("//")[2].partition("/")[2].partition("?")[0].lower())
        )
        name = self.notes.pages.setdefault(
            url, f"{len(self.notes.pages) + 1:04}-{words[:60] or 'start'}.html"
        )
        self._write(self.pages / name, _as_a_file(page))

    def kept_page(self, url: str) -> Page | None:
        path = self.pages / Path(self.notes.pages.get(url, "")).name
        return Page(path.read_bytes(), url) if path.is_file() else None

    def clear_results(self, names: Sequence[str]) -> list[str]:
        """Make way for these files. One that the user has changed is renamed, and its new name is given."""
        kept = []
        with writing_to(self.path):
            for name in dict.fromkeys([*self.notes.written, *names]):
                if not (path := self.path / Path(name).name).is_file():
                    continue
                if _digest(path) == self.notes.written.get(name):
                    path.unlink()
                elif name in names:
                    free = (path.with_name(f"edited-{number}.{name}") for number in count(1))
                    kept.append(path.rename(next(each for each in free if not each.exists())).name)
        return kept

    def note_results(self, names: Sequence[str]) -> None:
        self.notes.written = {name: _digest(self.path / name) for name in names}
        self.save_notes()

    def write_examples(
        self, name: str, examples: Sequence[tuple[Page, dict[str, Any]]], others: Sequence[Page]
    ) -> None:
        """With copies of their pages, which may have come from an archive, and of the others for `learn`."""
        beside = (self.path / name).with_suffix(".pages")
        with writing_to(beside):
            for old in beside.glob("sample-*.html"):
                old.unlink()
        for number, page in enumerate(others, 1):
            self._write(beside / f"sample-{number:02}.html", _as_a_file(page))
        listed = []
        for page, values in examples:
            body = _as_a_file(page)
            self._write(self.path / (copy := f"examples/{sha256(body).hexdigest()[:12]}.html"), body)
            listed.append({"page": copy, **values})
        self._write(
            self.path / name, json.dumps(listed, indent=1, ensure_ascii=False).encode(errors="replace")
        )

    def _write(self, path: Path, data: bytes) -> None:
        with writing_to(path), replacing(path) as draft:
            draft.write_bytes(data)


def _as_a_file(page: Page) -> bytes:
    """As it came, unless only its HTTP header said how it is encoded."""
    return (
        page.body
        if Page(page.body).text == page.text
        else codecs.BOM_UTF8 + page.text.encode(errors="replace")
    )


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()[:16]
