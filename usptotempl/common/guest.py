"""The Scrapy settings of a good guest, for every crawl that we make."""

# Scrapy's defaults ignore robots.txt, trust any certificate and open two local ports.
USER_AGENT = "usptotempl/0.1 (open-source patent crawler; Scrapy)"
ROBOTSTXT_OBEY = True
DOWNLOAD_VERIFY_CERTIFICATES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
COOKIES_ENABLED = False
REFERRER_POLICY = "no-referrer"
DOWNLOAD_TIMEOUT = 60  # default 180
