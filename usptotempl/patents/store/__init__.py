"""Bytes in, bytes out: every document as it came, and where things are in the output folder."""
