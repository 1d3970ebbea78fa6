"""Our commands for any site, in other projects. Scrapy loads these for each of its own."""

from __future__ import annotations

from functools import cached_property
from importlib import import_module
from typing import Any


class _LoadedOnUse:
    """Stands for the command of its own name, so that an unrelated project pays for none of our imports."""

    @cached_property
    def _command(self) -> Any:
        return import_module(f"usptotempl.commands.{type(self).__name__.lower()}").Command()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._command, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._command, name, value)


class Learn(_LoadedOnUse):
    """`scrapy learn`."""


class Discover(_LoadedOnUse):
    """`scrapy discover`."""


class Cluster(_LoadedOnUse):
    """`scrapy cluster`."""
