"""The sample portal: a loopback server that speaks the PPUBS protocol, so that the real client can crawl it.

It imports no source and no extractor, so that it can catch their mistakes.
"""

from usptotempl.demo.documents import render_document
from usptotempl.demo.folder_catalogue import FolderCatalogue
from usptotempl.demo.layouts import MIXED, REDESIGNS, render_page
from usptotempl.demo.portal import Portal
from usptotempl.demo.sample_catalogue import SampleCatalogue
from usptotempl.demo.samples.patent import SamplePatent

__all__ = [
    "MIXED",
    "REDESIGNS",
    "FolderCatalogue",
    "Portal",
    "SampleCatalogue",
    "SamplePatent",
    "render_document",
    "render_page",
]
