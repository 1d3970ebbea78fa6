"""The bookkeeping of one run: what became of each listed patent or file, and what the run leaves behind."""
