"""An error that keeps another project's crawl from starting is a message, with no traceback."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scrapy.exceptions import UsageError
from twisted.logger import globalLogBeginner

from usptotempl.addon.inspection import is_shell
from usptotempl.common.errors import UserError

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

logger = logging.getLogger(__package__)


@contextmanager
def errors_as_messages(crawler: Crawler) -> Iterator[None]:
    """The error is still raised, since that is what gives the command its exit status."""
    try:
        yield
    except UserError as error:
        if is_shell(crawler):
            raise UsageError(str(error), print_help=False) from None
        logger.error("%s", error)
        for event_loop in ("asyncio", "twisted"):  # whichever runs the crawl logs what it raised
            logging.getLogger(event_loop).addFilter(_is_news)
        globalLogBeginner.beginLoggingTo([], redirectStandardIO=False)  # or Twisted prints past the filter
        raise


def _is_news(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], UserError))
