"""Which documents of a weekly file the store holds, for exports and queries."""

from __future__ import annotations

from collections.abc import Iterable

from usptotempl.patents.records.weeks import ReadDocument, Week
from usptotempl.patents.runs.history import asked_runs
from usptotempl.patents.store.store import Store
from usptotempl.patents.store.weekly_files import (
    HeldDocument,
    forget_documents,
    held_documents,
    keep_documents,
    weekly_files,
)

POOREST = -(1 << 62)  # below the fullness of any record


def hold(store: Store, week: Week, reads: Iterable[ReadDocument]) -> None:
    """Hold these documents. A corrected or reissued file also takes over those of the one before."""
    file, files = week.file, weekly_files(store)
    reissued = [
        key for key, other in files.items() if other.path == file.path and other.digest != file.digest
    ]
    corrected = [key for key, other in files.items() if file.corrects(other)]
    before = {key: held_documents(store, key) for key in (*reissued, *corrected)}
    numbers = {read.number for read in reads} | {held.number for each in before.values() for held in each}
    for run in (
        asked_runs(store) if before else ()
    ):  # its dates stay whole, whatever the new file adds to them
        if run.coverage.whole:
            numbers.update(read.number for read in week.documents if run.coverage.has(read.date))
    documents = [
        HeldDocument(number, read.date, read.fullness, read.is_whole)
        for number, read in week.best.items()
        if number in numbers
    ]
    # The old bytes of a reissued file are gone. What it has lost stays held, so that an export misses it.
    lost = (held for key in reissued for held in before[key] if held.number not in week.best)
    documents += [held._replace(fullness=POOREST, whole=False) for held in lost]
    with store.transaction():
        keep_documents(store, file, documents, reissued)
        for key in corrected:
            forget_documents(store, key, week.best)
