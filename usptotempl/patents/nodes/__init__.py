"""Spreading a range of dates over Scrapyd nodes. Scrapyd runs the jobs; this only hands them out."""
