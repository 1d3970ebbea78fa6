"""The report in a real browser, wide and narrow."""

import json
import os
import shutil
import subprocess

import pytest
from lxml import html

from tests.feeds.samples import party
from tests.report.samples import patent, write
from usptotempl.record import CONTENT_KEYS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--allow-file-access-from-files",  # so that the probe can look inside its frames
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
PROBE = """<!doctype html>
<iframe src="report.html" width="1280"></iframe><iframe src="report.html" width="360"></iframe><pre></pre>
<script>
onload = () => document.querySelector("pre").textContent = JSON.stringify(Array.from(frames, frame => {
  const page = frame.document, all = selector => [...page.querySelectorAll(selector)];
  return {
    verdict: page.querySelector("h2").innerText,
    title: page.querySelector("#patents tbody td").innerText,
    scripts: page.scripts.length,
    requests: frame.performance.getEntriesByType("resource").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    chartsAbreast: new Set(all("#figure3 svg").map(chart => chart.getBoundingClientRect().left)).size,
    clustersDrawn: all(".dots").filter(dots => dots.getBBox().width > 0).length,
  };
}));
</script>"""


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed")
def test_wide_and_narrow(tmp_path):
    assert CHROMIUM, "CI needs Chromium on PATH"
    title, unbroken = "<script>document.body.remove()</script>", "W" * 150
    write(
        tmp_path,
        [patent(0, title=title, assignees=[party(unbroken)]), *(patent(n) for n in range(1, 400))],
        run=unbroken,
        selection=unbroken,
        missing=[{"number": unbroken, "reason": unbroken}],
        fill_rates={"t1": dict.fromkeys(CONTENT_KEYS, 0.5)},
    )
    probe = tmp_path / "probe.html"
    probe.write_text(PROBE)
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom", probe.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    wide, narrow = json.loads(html.fromstring(dom).findtext(".//pre"))
    expected = {
        "verdict": "Incomplete",
        "title": title,
        "scripts": 0,
        "requests": 0,
        "overflow": 0,
        "clustersDrawn": 3 + 4 + 5 + 6,
    }
    assert wide == {**expected, "chartsAbreast": 2}
    assert narrow == {**expected, "chartsAbreast": 1}
