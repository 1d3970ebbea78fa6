"""The project's commands, one file each. `crawl` takes the place of Scrapy's own."""
