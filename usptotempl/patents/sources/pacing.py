"""Keeping to a service's rate limit, for one kind of endpoint."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime

from scrapy.http import Response

from usptotempl.common.errors import UserError

LIVE_REQUESTS_PER_MINUTE = 20  # the smallest bucket recorded on PPUBS
LONGEST_PAUSE = 15 * 60
MOST_REFUSALS = 25  # pauses in a row with nothing served between them
LONGEST_DURATION = 365 * 86_400  # more seconds than these name a moment, counted from 1970
RETRY_AFTER_HEADERS = ("x-rate-limit-retry-after-seconds", "Retry-After")


class Pace:
    """Gives out turns `interval` seconds apart, and slows down after a 429."""

    def __init__(self, interval: float) -> None:
        self.usual_interval = self.interval = interval
        self._next_turn = 0.0
        self._paused_at = -math.inf
        self._refusals = 0
        self._queue = asyncio.Lock()

    async def turn(self, stopping: Callable[[], bool]) -> None:
        """Wait until one more request may go. A pause that begins meanwhile holds it too."""
        async with self._queue:
            while not stopping() and (wait := self._next_turn - time.monotonic()) > 0:
                await asyncio.sleep(min(wait, 0.2))
            self._next_turn = max(self._next_turn, time.monotonic() + self.interval)

    def pause(self, seconds: float) -> None:
        if seconds > LONGEST_PAUSE:
            raise UserError(
                f"The service asks for a pause of {seconds / 60:.0f} minutes. Run the same command then."
            )
        self._next_turn = max(self._next_turn, time.monotonic() + seconds)

    def served(self) -> None:
        self._refusals = 0
        self.interval = max(self.usual_interval, self.interval * 0.98)

    def too_fast(self, asked_pause: float, sent_at: float) -> None:
        """A 429. Those to requests that were already in flight count as one."""
        if sent_at > self._paused_at:
            self._paused_at = time.monotonic()
            self._refusals += 1
            self.interval = min(max(self.interval * 1.25, 0.02), max(4 * self.usual_interval, 0.25))
        if self._refusals > MOST_REFUSALS:
            raise UserError(
                "The service keeps answering 429 (too many requests). Run the same command later."
            )
        # PPUBS rounds the wait down, often to 0; one second more was always enough.
        self.pause(asked_pause + 1 + min(60, self.interval * max(0, self._refusals - 1)))


def asked_pause(response: Response) -> float:
    """The longest wait, in seconds, that the reply's headers ask for."""
    waits = [0.0]
    for header in RETRY_AFTER_HEADERS:
        value = (response.headers.get(header) or b"").decode("latin-1").strip()
        with suppress(ValueError):
            seconds = float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp()
            waits.append(seconds - time.time() if seconds > LONGEST_DURATION else seconds)
    return max(waits)
