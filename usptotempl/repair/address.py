"""Where a page was found. A URL may hold a secret, so the memory keeps only digests of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from urllib.parse import urlsplit

MOST_PARAMETERS = 8


def digest(text: str) -> str:
    """Stands for a text that is compared but never shown. Nothing stands for an empty one."""
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest() if text else ""


@dataclass(frozen=True)
class Address:
    """The scheme, the port and a leading `www.` do not count."""

    site: str  # a host, or a folder of saved files
    path: str

    @classmethod
    def of(cls, url: str) -> Address:
        parts = urlsplit(url)
        query = f"?{parts.query}" if parts.query else ""
        return cls((parts.hostname or "").removeprefix("www."), parts.path + query)

    @cached_property
    def key(self) -> str:
        return digest(self.site + self.path)

    @property
    def aliases(self) -> list[str]:
        """Digests of what may stay when a token in the URL changes, or when the site moves."""
        path, _, query = self.path.partition("?")
        parameters = [f"{path}?{each}" for each in query.split("&")[:MOST_PARAMETERS] if each]
        return list(map(digest, [*parameters, path.partition(";")[0]]))

    @cached_property
    def pattern(self) -> str:
        return pattern_digest(self.site, self.shape)

    @cached_property
    def family(self) -> str:
        """A finer `shape`, or nothing if it has no word of its own, and so is as likely to be any page's.

        >>> [Address("a.example", path).family for path in ("/toys/7", "/toys/sale", "/toy-7.html", "/about")]
        ['a.example/toys/* 9', 'a.example/toys/* a', 'a.example/*.html toy-9', '']
        """
        shape, name = self.shape, self.path.partition("?")[0].strip("/").rpartition("/")[2]
        stem = name.rpartition(".")[0] or name
        if (shape == "/" or shape.startswith("/*")) and "?" not in shape:
            numbered = re.fullmatch(r"([^\W\d]+[-_]?)\d+", stem)
            return f"{self.site}{shape} {numbered[1]}9" if numbered else ""
        if shape.startswith("/*"):  # a script, whose name says what it shows
            return f"{self.site}{shape} {re.sub(r'[0-9]+', '9', stem)}"
        prefix = re.match(r"[^\W\d]+:", stem)  # a wiki's namespace
        return f"{self.site}{shape} {'9' if stem.isdecimal() else prefix[0] if prefix else 'a'}"

    @property
    def shape(self) -> str:
        """What the addresses of one kind of page tend to share.

        >>> Address("a.example", "/books/kite_7/index.html?lang=en").shape
        '/books/*/*.html?lang'
        """
        path, _, query = self.path.partition("?")
        first, *rest = path.strip("/").split("/")
        start = re.sub(r"\d+", "9", first) if rest else "*" * bool(first)
        keys = "&".join(sorted(set(re.findall(r"(?:^|&)([^&=]+)=[^&]", query))))
        suffix = found[0] if (found := re.search(r"(?<=[^/])\.[^\W\d_]+$", path)) else ""
        return f"/{start}{'/*' * len(rest)}{suffix}{'?' * bool(keys)}{keys}"


def pattern_digest(site: str, shape: str) -> str:
    return f"{digest(site)} {digest(shape)}"
