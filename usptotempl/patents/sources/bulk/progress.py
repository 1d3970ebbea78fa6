"""The progress bar of a file that is fetched or read."""

from __future__ import annotations

from typing import NoReturn

from tqdm import tqdm


def byte_bar(label: str, total: int | None, done: int = 0) -> tqdm[NoReturn]:
    """Shown on a terminal only."""
    return tqdm(desc=label, total=total, initial=done, unit="B", unit_scale=True, leave=False, disable=None)
