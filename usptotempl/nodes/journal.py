"""Which node ran each date, and how that ended. Scrapyd itself keeps only the last few logs."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from usptotempl.errors import UnreadableFile
from usptotempl.files import replacing, writing_to

FORMAT_VERSION = 1


@dataclass
class Job:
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
        selections = self._load() | {self.selection: self.jobs}
        data = {name: {day: asdict(job) for day, job in jobs.items()} for name, jobs in selections.items()}
        with writing_to(self.path), replacing(self.path) as draft:
            draft.write_text(json.dumps({"format": FORMAT_VERSION, "selections": data}, indent=1))

    def _load(self) -> dict[str, dict[str, Job]]:
        if not self.path.exists():
            return {}
        try:
            data = json.loads(self.path.read_bytes())
            if data["format"] != FORMAT_VERSION:
                raise ValueError(f"it has format {data['format']}, from a newer release")
            return {
                name: {day: Job(**job) for day, job in jobs.items()}
                for name, jobs in data["selections"].items()
            }
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise UnreadableFile(f"{self.path} cannot be read ({error}). It was left untouched.") from None
