"""Where things are in the output folder."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from usptotempl.common.errors import BadArgument

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

DEMO = "demo"
STORE_FILE, MODEL_FILE, SCHEDULE_FILE = "store.sqlite", "model.json", "schedule.json"
WEEKLY_FILES, PATENTSVIEW, CACHE = "weekly-files", "patentsview", "cache"


@dataclass(frozen=True)
class Output:
    """The paths under one output folder. It creates nothing."""

    folder: Path

    @property
    def demo(self) -> Output:
        """Samples have a store, a model and runs of their own, so they never mix with real data."""
        return Output(self.folder / DEMO)

    @property
    def store(self) -> Path:
        return self.folder / STORE_FILE

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def schedule(self) -> Path:
        return self.folder / SCHEDULE_FILE

    @property
    def weekly_files(self) -> Path:
        return self.folder / WEEKLY_FILES

    @property
    def patentsview(self) -> Path:
        return self.folder / PATENTSVIEW

    @property
    def cache(self) -> Path:
        """All that is in it can be made again from the store and the weekly files."""
        return self.folder / CACHE

    def run(self, name: str) -> Path:
        if not re.fullmatch(r"\w([\w .+-]{0,199}\w)?", name) or len(name.encode()) > 240:
            raise BadArgument(f"run: {name!r} cannot name a folder. Use letters, digits, '-', '_' and '.'.")
        taken = {"export", "report", DEMO, CACHE, WEEKLY_FILES, PATENTSVIEW} - {self.folder.name}
        if name.lower() in taken or name.lower().startswith((STORE_FILE, MODEL_FILE, SCHEDULE_FILE)):
            raise BadArgument(f"run: the name {name!r} is taken by the output folder's own files.")
        return self.folder / name


def output_of(settings: BaseSettings) -> Output:
    return Output(Path(settings["USPTO_OUTPUT_DIR"] or "output").expanduser())
