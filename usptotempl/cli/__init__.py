"""What the commands are built on. Scrapy takes every command class in `commands/` for a command."""
