"""How the portal can be told to misbehave. Every fault is off by default, and none is random."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

Endpoint = Literal["page", "document", "search", "counts", "session"]
Harm = Literal[
    "429",  # too many requests
    "500",  # with the recorded JSON body
    "503",  # with a gateway's HTML body
    "404",  # as if the patent did not exist
    "hang",  # no reply for `Faults.hang_seconds`, then the connection closes
    "drop",  # the connection closes at once
    "cut",  # the body stops short of its Content-Length
    "cut-quietly",  # the body stops short, and Content-Length agrees with it
    "error-in-200",  # status 200 with an error page, or with `error` set in the JSON
    "other-patent",  # the page or document of another patent
    "empty",  # status 200 with no body
    "redirect",  # 302 to `Faults.redirect_to`
    "echo-token",  # a good page, with the session's token in a link
]
Refusal = Literal["401", "403", "no-token"]
Wall = Literal["sign-in", "sign-in-redirect", "firewall"]


class Bucket(NamedTuple):
    """A rate limit. Recorded: Bucket(40, 40) for searches and Bucket(20, 20) for documents."""

    size: int
    per_minute: float


@dataclass(frozen=True)
class Failure:
    """One harm, done to some requests of one endpoint."""

    harm: Harm
    on: Endpoint = "page"
    numbers: Collection[str] = ()  # only these patents; none means any
    share: float = 1.0  # only this seeded share of the patents, or of the searches
    tries: int | None = None  # only the first so many tries of each; None means always

    def __post_init__(self) -> None:
        _check("harm", self.harm, Harm)
        _check("on", self.on, Endpoint)
        if isinstance(self.numbers, str):
            raise ValueError(f"numbers must be a collection, such as [{self.numbers!r}]")
        if (self.numbers or self.harm == "other-patent") and self.on not in ("page", "document"):
            raise ValueError(f"a {self.on} request names no patent")
        if self.harm == "echo-token" and self.on != "page":
            raise ValueError("only a page can echo the token")


@dataclass(kw_only=True)
class Faults:
    """Tries, buckets and `..._after` are counted from the moment that a portal is given these faults."""

    # Of those that apply to a request, the first is used.
    failures: Sequence[Failure] = ()
    # Decides what falls within a failure's `share`.
    seed: int = 0
    # How long a "hang" lasts, unless the portal stops first.
    hang_seconds: float = 60.0
    # Where a "redirect" points.
    redirect_to: str = "/moved"
    # Rate limits for "search" (which counts share), "page" and "document".
    buckets: Mapping[str, Bucket] = field(default_factory=dict)
    # The seconds that a 429 asks for.
    retry_after: int = 0
    # The header that carries them: the recorded one, or "Retry-After".
    retry_after_header: str = "x-rate-limit-retry-after-seconds"
    # A token is good for so many requests, and then gets 401.
    session_lifetime: int | None = None
    # How a fresh session is refused: by status, or by a 200 without a token.
    refuse_session: Refusal | None = None
    # So many sessions are granted before the refusals begin.
    refuse_session_after: int = 0
    # What answers every request: a sign-in page (200), a redirect to one, or a firewall page (403).
    wall: Wall | None = None
    # So many requests of any kind get through before the wall goes up.
    wall_after: int = 0
    # Listing by family loses every fifth family and repeats the one before; noFiltering stays right.
    unstable_families: bool = False
    # Numbers that are counted but never listed, in any mode.
    unlisted: Collection[str] = ()
    # No listing goes beyond so many families or documents; later pages are empty.
    paging_cap: int | None = None
    # The text of /robots.txt, which otherwise is 404.
    robots: str | None = None
    # Seconds before each reply.
    latency: float = 0.0

    def __post_init__(self) -> None:
        if self.refuse_session:
            _check("refuse_session", self.refuse_session, Refusal)
        if self.wall:
            _check("wall", self.wall, Wall)
        for name in self.buckets:
            _check("a bucket's name", name, Literal["search", "page", "document"])


def _check(name: str, value: str, literal: object) -> None:
    """A misspelt fault would do nothing, and the test that relies on it would pass."""
    if value not in get_args(literal):
        raise ValueError(f"{name} must be one of {get_args(literal)}, not {value!r}")
