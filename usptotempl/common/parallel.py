"""Work shared among processes, in flat memory."""

from __future__ import annotations

import atexit
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

from filelock import BaseFileLock, FileLock

from usptotempl.common.errors import UserError
from usptotempl.common.files import scratch_folder

T = TypeVar("T")
R = TypeVar("R")

BATCH_BYTES = 2 << 20
BATCHES_AHEAD = 3  # for each process
IDLE_SECONDS = 10  # then a process ends, until it is needed again
FEWEST_BATCHES = 5  # less is done before a process could start


def in_parallel(
    work: Callable[[T], R], items: Iterable[T], size_of: Callable[[T], int], processes: int | None = None
) -> Iterator[R]:
    """`work` of each item, in order, on all cores unless `processes` is given. Items are taken as needed."""
    import loky  # it stays off the start-up path

    processes = processes or loky.cpu_count()
    batches = in_batches(items, size_of)
    first = list(islice(batches, FEWEST_BATCHES))
    if processes == 1 or len(first) < FEWEST_BATCHES:
        yield from map(work, chain.from_iterable(chain(first, batches)))
        return
    pool = _pool(processes)
    pickled = pickle.dumps(work)
    waiting: deque[Future[list[R]]] = deque()
    try:
        for batch in chain(first, batches):
            waiting.append(pool.submit(_work_on, pickled, batch))
            if len(waiting) > BATCHES_AHEAD * processes:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    except BrokenExecutor:
        _pool.cache_clear()
        raise UserError(
            "A reading process was killed, perhaps for want of memory. Try -s USPTO_PROCESSES=1."
        ) from None


@lru_cache(1)
def _pool(processes: int) -> Executor:
    """One for all threads. Unlike Python's own, it does not run the user's script in each process."""
    import loky

    pool: Executor = loky.ProcessPoolExecutor(
        processes,
        timeout=IDLE_SECONDS,
        initializer=_serve,
        initargs=(_sign_of_life().lock_file,),
        env={"OMP_NUM_THREADS": "1"},
    )
    atexit.register(_pool.cache_clear)  # left to the interpreter's end, it would print a traceback
    return pool


@lru_cache(1)
def _sign_of_life() -> BaseFileLock:
    """A lock that the system frees when this process ends. On Windows a parent's id would not tell."""
    lock = FileLock(scratch_folder() / "running", thread_local=False)
    lock.acquire()
    return lock


def in_batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """The items in order, in lists of about BATCH_BYTES."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _work_on(pickled: bytes, batch: list[Any]) -> list[Any]:
    return list(map(_unpickled(pickled), batch))


_unpickled = lru_cache(1)(pickle.loads)  # once in each process, so that the work keeps what it caches


def _serve(sign_of_life: str) -> None:
    """Leave Ctrl-C to the parent, and end when it ends, even by a kill."""

    def watch() -> None:
        try:
            FileLock(sign_of_life).acquire(poll_interval=0.5)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
