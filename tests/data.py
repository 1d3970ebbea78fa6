"""Real pages and recordings. They are kept beside the checkout, never in it."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("USPTO_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))

if os.environ.get("CI") and not DATA.is_dir():
    raise RuntimeError(f"CI needs the real pages in {DATA}")

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real pages are not beside this checkout")
