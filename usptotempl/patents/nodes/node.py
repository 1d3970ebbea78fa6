"""One Scrapyd daemon."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import requests
from scrapyd_client import ScrapydClient
from scrapyd_client.exceptions import ErrorResponse, MalformedResponse

from usptotempl.common.errors import BadArgument

SPIDER = "uspto"
TIMEOUT = 10


class NodeDown(Exception):
    """The node does not answer, or cannot run the project."""


class Node:
    """One Scrapyd server, and the project deployed on it."""

    def __init__(self, url: str, project: str) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise BadArgument(f"--node: {url!r} is not a URL such as http://localhost:6800.")
        # A password in the URL is for the client alone, never for the screen or the journal.
        self.url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl().rstrip("/")
        self.project = project
        self._client = ScrapydClient(self.url, parts.username, parts.password)

    def busy_with(self) -> set[str]:
        """The ids of the project's pending and running jobs."""
        with self._answering():
            jobs = self._client.jobs(self.project)
        return {job["id"] for job in jobs["pending"] + jobs["running"]}

    def start(self, job: str, arguments: list[tuple[str, str]]) -> None:
        with self._answering():
            self._client.schedule(self.project, SPIDER, [*arguments, ("jobid", job)])

    def log(self, job: str) -> str | None:
        """None if the node has no log of the job."""
        with self._answering():
            log = requests.get(self.log_url(job), auth=self._client.auth, timeout=TIMEOUT)
            if log.status_code == 404:
                return None
            log.raise_for_status()
        return log.text

    def log_url(self, job: str) -> str:
        return f"{self.url}/logs/{self.project}/{SPIDER}/{job}.log"

    @contextmanager
    def _answering(self) -> Iterator[None]:
        try:
            # scrapyd-client sets no timeout, so first see that the node answers at all.
            requests.get(
                f"{self.url}/daemonstatus.json", auth=self._client.auth, timeout=TIMEOUT
            ).raise_for_status()
            yield
        except requests.HTTPError as error:
            raise NodeDown(f"{self.url} answers HTTP {error.response.status_code}") from None
        except (requests.RequestException, MalformedResponse):
            raise NodeDown(f"{self.url} does not answer as Scrapyd") from None
        except ErrorResponse as error:
            raise NodeDown(f"{self.url} says: {str(error).strip().splitlines()[-1]}") from None
