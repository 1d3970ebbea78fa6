"""Speed, memory and quality measurements. Run one as `python -m benchmarks.NAME`."""
