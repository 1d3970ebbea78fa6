"""Requests and replies, apart from the sockets that carry them."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from http import HTTPStatus
from urllib.parse import parse_qsl, unquote

from usptotempl.demo.catalogue import plain_number

HTML, JSON, TEXT = "text/html;charset=UTF-8", "application/json", "text/plain;charset=UTF-8"
TOKEN_HEADER, REMAINING_HEADER = "x-access-token", "x-rate-limit-remaining"
CURSOR_SEARCH_PATH = "/api/searches/generic"

_ENDPOINTS = {
    "/api/users/me/session": "session",
    "/api/searches/counts": "counts",
    "/api/searches/searchWithBeFamily": "search",
    CURSOR_SEARCH_PATH: "search",
    "/robots.txt": "robots",
}
_PATENT_ENDPOINTS = {"/api/patents/html": "page", "/api/patents/highlight": "document"}


@dataclass
class Request:
    method: str
    target: str
    headers: dict[str, str]  # names in lower case
    body: bytes

    @cached_property
    def path(self) -> str:
        return self.target.partition("?")[0]

    @cached_property
    def parameters(self) -> dict[str, str]:
        return dict(parse_qsl(self.target.partition("?")[2]))

    @cached_property
    def endpoint(self) -> str:
        return _ENDPOINTS.get(self.path) or _PATENT_ENDPOINTS.get(self.path.rpartition("/")[0], "other")

    @cached_property
    def identifier(self) -> str:
        """The guid or bare number that a page or document request names."""
        return unquote(self.path.rpartition("/")[2])

    @cached_property
    def number(self) -> str:
        return plain_number(re.sub(r"^US-(\w+)-\w+$", r"\1", self.identifier))

    @property
    def tokens(self) -> list[str]:
        """Only a page request may carry its token in the query."""
        in_query = self.parameters.get("requestToken") if self.endpoint == "page" else None
        return [token for token in (self.headers.get(TOKEN_HEADER), in_query) if token]


@dataclass
class Reply:
    status: int
    body: bytes = b""
    content_type: str = JSON
    headers: dict[str, str] = field(default_factory=dict)
    served: str | None = None  # the number of the patent that the body holds whole


class ErrorReply(Exception):
    """Ends the handling of a request with an error reply."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def json_reply(value: object, status: int = 200) -> Reply:
    return Reply(status, json.dumps(value, separators=(",", ":")).encode())


def error_reply(status: int, request: Request, message: str = "") -> Reply:
    timestamp = datetime.now(UTC).isoformat(timespec="milliseconds")
    error = {"status": status, "error": HTTPStatus(status).phrase, "message": message, "path": request.path}
    return json_reply({"timestamp": timestamp, **error}, status)


def server_error(detail: str) -> Reply:
    message = "An unexpected error occurred."
    return json_reply(
        {"status": "INTERNAL_SERVER_ERROR", "message": message, "developerMessage": detail}, 500
    )


def unauthorized() -> Reply:
    return Reply(401, b"unauthorized", TEXT)
