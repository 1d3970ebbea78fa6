"""Which node ran each date, and how that ended. Scrapyd itself keeps only the last few logs."""

from __future__ import annotations

from pathlib import Path

import msgspec

from usptotempl.common.errors import UnreadableFile
from usptotempl.common.files import replacing, writing_to

FORMAT_VERSION = 1


class Job(msgspec.Struct):
    node: str
    id: str
    requests_per_minute: float
    complete: bool = False
    outcome: str | None = None  # in words; None until the job is seen to end


class Journal:
    """The jobs of one selection, by date. The file holds other selections' too."""

    def __init__(self, path: Path, selection: str) -> None:
        self.path, self.selection = path, selection
        self.jobs = self._load().get(selection, {})

    def save(self) -> None:
        data = {"format": FORMAT_VERSION, "selections": self._load() | {self.selection: self.jobs}}
        with writing_to(self.path), replacing(self.path) as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(data), indent=1))

    def _load(self) -> dict[str, dict[str, Job]]:
        if not self.path.exists():
            return {}
        try:
            data = msgspec.json.decode(self.path.read_bytes(), type=dict)
            if data["format"] != FORMAT_VERSION:
                raise ValueError(f"it has format {data['format']}, from a newer release")
            return msgspec.convert(data["selections"], dict[str, dict[str, Job]])
        except (OSError, ValueError, KeyError) as error:
            raise UnreadableFile(f"{self.path} cannot be read ({error}). It was left untouched.") from None
