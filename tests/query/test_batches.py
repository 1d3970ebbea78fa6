"""Batches are a short cut to the store's own choice of each patent's best copy."""

import random
from contextlib import closing

from usptotempl.page import Page
from usptotempl.patents.query.batches import batches
from usptotempl.patents.store.copies import best_copies
from usptotempl.patents.store.store import Origin, Store
from usptotempl.patents.store.weekly_files import HeldDocument, WeeklyFile, keep_documents

DAYS = [None, "2024-01-09", "2024-01-16", "2024-01-23", "2024-01-30"]


def test_they_hold_what_the_store_holds(tmp_path):
    dice = random.Random(1)
    with closing(Store(tmp_path / "store.sqlite")) as store:
        for step in range(240):
            if step % 12 == 0:
                with store.transaction():
                    store.execute("DELETE FROM weekly_files", ())
                    store.execute("DELETE FROM pages", ())
            number, day, fullness = str(dice.randrange(20)), dice.choice(DAYS), dice.randrange(3)
            if dice.random() < 0.15:
                page, _ = store.put(Origin("pages"), "", Page(b"<p>%d" % step))
                store.accept(page, number, day, fullness)
            else:
                week = dice.randrange(3)
                file = WeeklyFile(f"{week}.zip", "bulk", "", week == 2, week, None, None)
                keep_documents(store, file, [HeldDocument(number, day, fullness, dice.random() < 0.8)])
            assert sorted(each for batch in batches(store) for each in batch.copies()) == list(
                best_copies(store)
            )
