"""One request that a source's client awaits, outside the spider's callbacks."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from usptotempl.patents.runs.job import Job
from usptotempl.patents.sources.connection import gap_of_failure
from usptotempl.patents.sources.source import BadReply


async def download(crawler: Crawler, job: Job, request: Request) -> Response:
    """Raises BadReply, unless the job itself has stopped."""
    try:
        return await crawler.engine.download_async(request)
    except Exception as error:
        job.check_running()
        raise BadReply(gap_of_failure(error).words) from None
