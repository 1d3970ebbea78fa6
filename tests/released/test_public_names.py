"""A program written against a released version must still import. Names are only ever added here."""

import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from tests.cli import ROOT

FUNCTIONS_AND_CLASSES = """
    KMedians NotAPatentPage Patent TemplateModel discover dom_features extract learn load_rules
"""
COMPONENTS = """
    addon.TemplateAddon addon.TemplateClassifierMiddleware addon.TemplateCloseHook
    extensions.CloseHook extensions.LogFilter extensions.ProgressBar
    feeds.exporters.CsvExporter feeds.exporters.XmlExporter
    handlers.SigningHandler
    middlewares.ClassifierMiddleware middlewares.HostMiddleware middlewares.ServiceMiddleware
    middlewares.StoreMiddleware
    pipelines.ExtractionPipeline pipelines.FeaturePipeline
    spiders.pages.PagesSpider spiders.uspto.UsptoSpider
    commands demo.__main__ settings spiders templates
"""


def paths_in(text):
    """Dotted paths, and the names of each `from usptotempl import ...`."""
    yield from re.findall(r"(?<![\w/])usptotempl(?:\.[A-Za-z_]\w*)+", text)
    for module, names in re.findall(r"from (usptotempl[\w.]*) import ([\w, ]+)", text):
        yield from (f"{module}.{name.strip()}" for name in names.split(","))


@pytest.mark.parametrize("name", (FUNCTIONS_AND_CLASSES + COMPONENTS).split())
def test_a_released_name_imports(name):
    assert resolve_name(f"usptotempl.{name}")


def test_every_path_in_the_settings_and_the_manual_imports():
    files = [ROOT / "usptotempl/settings.py", ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    paths = {path for file in files for path in paths_in(file.read_text(encoding="utf-8"))}
    assert {"usptotempl.pipelines.FeaturePipeline", "usptotempl.addon.TemplateAddon"} <= paths
    for path in paths:
        assert resolve_name(path) is not None


def test_the_entry_points_cost_another_project_no_import_until_they_are_used():
    code = (
        "import sys; from usptotempl.entry_points import Learn; command = Learn();"
        "assert 'lxml' not in sys.modules; command.exitcode = 3;"
        "assert (command.exitcode, 'Example: usptotempl learn' in command.long_desc()) == (3, True)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)
