"""What the report costs to write, and how soon a browser has it open. Needs Chromium on PATH."""

import os
import resource
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from usptotempl import dom_features, extract
from usptotempl.demo import SampleCatalogue, render_page
from usptotempl.patents.report import Report
from usptotempl.patents.summary import Summary

FLAGS = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]


def seconds_to_show(page: Path) -> float:
    """The least of three tries, from the browser's start until it has loaded and drawn the page."""
    command = [shutil.which("chromium") or "chromium-browser", *FLAGS, f"--screenshot={page}.png"]
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    tries = []
    for _ in range(3):
        began = time.perf_counter()
        subprocess.run([*command, page.as_uri()], capture_output=True, check=True)
        tries.append(time.perf_counter() - began)
    return min(tries)


def main() -> None:
    catalogue = SampleCatalogue()
    pages = (render_page(catalogue.get(str(number))) for number in range(4_159_541, 4_160_241))
    samples = [replace(extract(page), features=dom_features(page)._asdict(), template="t1") for page in pages]
    print("| Patents | CPU, ms a patent | Peak MB | File, MB | Seconds to open |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        page.write_text("")
        start_up = seconds_to_show(page)
        for count in (50_000, 200_000):
            began, report = time.process_time(), Report()
            for index in range(count):
                report.add(replace(samples[index % len(samples)], number=str(4_000_000 + index)))
            report.write(page, Summary(run="run", source="demo", selection="invented patents"))
            cpu, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            size, opening = page.stat().st_size / 1e6, seconds_to_show(page) - start_up
            print(f"| {count:,} | {1000 * cpu / count:.2f} | {peak:.0f} | {size:.0f} | {opening:.1f} |")


if __name__ == "__main__":
    main()
