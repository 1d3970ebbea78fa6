import shutil
import subprocess
import sys
from pathlib import Path

import usptotempl

SCRIPT = """
import sys
from pathlib import Path
sys.path.insert(0, "egg.zip")
from usptotempl.patents import report, summary
assert "egg.zip" in report.__file__
assert not {"jinja2", "pyarrow", "scrapy", "xlsxwriter"} & set(sys.modules)
report.Report().write(Path("report.html"), summary.Summary(run="r", source="demo", selection="s"))
"""


def test_the_report_imports_lightly_and_is_written_from_a_zipped_package(tmp_path):
    shutil.make_archive(tmp_path / "egg", "zip", Path(usptotempl.__file__).parents[1], "usptotempl")
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)
    assert "font-variant-numeric" in (tmp_path / "report.html").read_text("utf-8")
