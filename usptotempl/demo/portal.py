"""The portal as its users see it: start it, point a crawl at its URL, and read what it was asked."""

from __future__ import annotations

import threading
from collections import Counter
from typing import Self

from usptotempl.demo.catalogue import Catalogue
from usptotempl.demo.layouts import check_redesign
from usptotempl.demo.messages import Reply, Request
from usptotempl.demo.sample_catalogue import SampleCatalogue
from usptotempl.demo.server import Server
from usptotempl.demo.service import DemoService


class Portal:
    """Serves a catalogue, by default the invented one, on a free loopback port.

    With `redesign`, the first `redesign_after` page requests get the PPUBS layout and the rest the new one.
    Both may be assigned between crawls; the count then starts anew.
    """

    def __init__(
        self,
        catalogue: Catalogue | None = None,
        *,
        redesign: str | None = None,
        redesign_after: int = 0,
    ) -> None:
        self.catalogue = catalogue or SampleCatalogue()
        # By endpoint: "session", "counts", "search", "page", "document", "robots" or "other".
        self.requests: Counter[str] = Counter()
        # By endpoint and number, the pages and documents that were answered whole.
        self.served: Counter[tuple[str, str]] = Counter()
        self._service = DemoService(self.catalogue)
        self._server: Server | None = None
        self._lock = threading.Lock()
        self.redesign = redesign
        self.redesign_after = redesign_after

    @property
    def redesign(self) -> str | None:
        return self._redesign

    @redesign.setter
    def redesign(self, name: str | None) -> None:
        check_redesign(name)
        self._redesign, self._pages_asked = name, 0

    @property
    def redesign_after(self) -> int:
        return self._redesign_after

    @redesign_after.setter
    def redesign_after(self, pages: int) -> None:
        self._redesign_after, self._pages_asked = pages, 0

    @property
    def url(self) -> str:
        if self._server is None:
            raise RuntimeError("the portal has no URL until it is started")
        return f"http://127.0.0.1:{self._server.server_address[1]}"

    @property
    def tokens(self) -> list[str]:
        """Every token issued, oldest first."""
        return list(self._service.sessions)

    def start(self) -> Self:
        if self._server is None or self._server.stopping.is_set():
            self._server = Server(self._answer)
        return self

    def stop(self) -> None:
        if self._server:
            self._server.stop()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _answer(self, request: Request) -> Reply:
        with self._lock:
            self.requests[request.endpoint] += 1
            self._pages_asked += request.endpoint == "page"
            redesign = self.redesign if self._pages_asked > self.redesign_after else None
        reply = self._serve(request, redesign)
        if reply.served:
            with self._lock:
                self.served[request.endpoint, reply.served] += 1
        return reply

    def _serve(self, request: Request, redesign: str | None) -> Reply:
        """The tests' portal spoils replies here."""
        return self._service.answer(request, redesign)
