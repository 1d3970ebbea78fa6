"""Timing functions of a page against each other, on a machine whose speed varies."""

import sys
import time

ROUNDS = 7
TURN = 10  # pages; short turns make a busy machine slow every contender alike


def least_seconds(contenders, pages):
    """The CPU time of each contender on each page, in its best round."""
    least = {name: [float("inf")] * len(pages) for name in contenders}
    for _ in range(ROUNDS):
        empty_caches()
        for first in range(0, len(pages), TURN):
            for name, work in contenders.items():
                for at, page in enumerate(pages[first : first + TURN], first):
                    began = time.thread_time()
                    work(page)
                    least[name][at] = min(least[name][at], time.thread_time() - began)
    return least


def empty_caches():
    """A crawl meets each page once, so a round must not gain from the last."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("usptotempl") else ():
            if hasattr(value, "cache_clear"):
                value.cache_clear()
