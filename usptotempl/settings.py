"""Scrapy settings. docs/settings.md explains those that a user may want to change."""

from usptotempl.common.guest import *  # noqa: F403
from usptotempl.page import MAX_PAGE_BYTES
from usptotempl.patents.sources.pacing import LIVE_REQUESTS_PER_MINUTE

BOT_NAME = "usptotempl"
SPIDER_MODULES = ["usptotempl.spiders"]
COMMANDS_MODULE = "usptotempl.commands"

USPTO_BASE_URL = None
USPTO_OUTPUT_DIR = "output"
USPTO_RUN_FEEDS = "jsonl,csv"
USPTO_REQUESTS_PER_MINUTE = LIVE_REQUESTS_PER_MINUTE
USPTO_DEMO_REDESIGN = None
USPTO_API_KEY = None  # the environment variable of this name
USPTO_PROCESSES = None  # one for each core
TEMPLATE_METHOD = None  # the saved model's own; structure for a new one
TEMPLATE_COUNT = None
TEMPLATE_MODEL = None  # model.json in the output folder

CONCURRENT_REQUESTS = 8  # default 16

DOWNLOAD_MAXSIZE = MAX_PAGE_BYTES  # default 1 GiB
DOWNLOAD_WARNSIZE = 0
URLLENGTH_LIMIT = 0  # a PatFT link repeats the query three times
RETRY_TIMES = 4  # default 2
RETRY_HTTP_CODES = [408, 500, 502, 503, 504, 522, 524]  # not 429, which ServiceMiddleware waits out
RETRY_PRIORITY_ADJUST = 1  # default -1; a retry goes first, so that an outage shows soon
RETRY_GIVE_UP_LOG_LEVEL = "INFO"  # the summary reports what is missing in the end
METAREFRESH_ENABLED = False  # the PatFT source follows its one refresh itself
SCHEDULER_MEMORY_QUEUE = "scrapy.squeues.FifoMemoryQueue"
CONCURRENT_ITEMS = 1  # default 100, which starts as many tasks for every response
WARN_ON_GENERATOR_RETURN_VALUE = False  # needs the source files, which an egg may lack

DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    # Before robots.txt (100), so that nothing at all is asked of another host.
    "usptotempl.middlewares.HostMiddleware": 50,
    # Sees a reply last, once retries and redirects are over.
    "usptotempl.middlewares.StoreMiddleware": 60,
    # Sees a reply after decompression (590) and before the retry middleware (550).
    "usptotempl.middlewares.ServiceMiddleware": 580,
}
SPIDER_MIDDLEWARES = {
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,  # the spider accounts for every status
    "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,  # takes a retry for a mistake
    "usptotempl.middlewares.ClassifierMiddleware": 950,
}
ITEM_PIPELINES = {
    "usptotempl.pipelines.FeaturePipeline": 100,
    "usptotempl.pipelines.ExtractionPipeline": 200,
}
EXTENSIONS = {
    "scrapy.extensions.feedexport.FeedExporter": None,
    "usptotempl.extensions.WatchedFeeds": 0,
    "usptotempl.extensions.LogFilter": 0,
    "usptotempl.extensions.ProgressBar": 10,  # closes before the hook prints
    "usptotempl.extensions.CloseHook": 20,
}

FEED_EXPORT_ENCODING = "utf-8"
FEED_DEFAULT_TABLE = "usptotempl.patents.tables.FLAT_TABLE"  # heads a CSV feed that gets no item
FEED_STORAGES = dict.fromkeys(["", "file"], "usptotempl.feeds.local_files.LocalFeedStorage")
FEED_EXPORTERS = {
    "csv": "usptotempl.feeds.exporters.CsvExporter",
    "xml": "usptotempl.feeds.exporters.XmlExporter",
}
LOG_LEVEL = "WARNING"
