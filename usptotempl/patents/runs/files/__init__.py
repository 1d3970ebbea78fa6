"""Runs over files: saved ones, and the weekly ones that a bulk crawl downloads."""
