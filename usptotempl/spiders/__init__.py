"""`uspto` crawls a service; `pages` reads saved pages."""
