"""Telling a sign-in or firewall page from a patent or a passing error."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from parsel import Selector
from scrapy.http import Response

from usptotempl.page import Page, PageRefused
from usptotempl.page.text import pieces_of
from usptotempl.saved.streams import without_bom

SIGN_IN, FIREWALL = "a sign-in page", "a firewall page"
MOST_TEXT = 5000  # walls say little
# A patent may be about captchas or logging in.
PATENT_WORDS = re.compile(rb"(?i)\b(inventors?|claims?)\b|Database Search")
SIGN_IN_WORDS = re.compile(r"(?i)\b(sign|log)[ -]?(in|on)\b|authentication required")
FIREWALL_WORDS = re.compile(
    r"(?i)access denied|request (was |has been )?(blocked|rejected|could not be satisfied)"
    r"|(been|are) blocked|captcha|\b(are|re) (a )?human|not a robot|human verification|unusual traffic"
    r"|checking your browser|just a moment"
)
SIGN_IN_ADDRESS = re.compile(r"(?i)\b(log-?[io]n|sign-?[io]n|sso|saml|o?auth\d?|authorize|okta)\b")


def wall(response: Response) -> str | None:
    """What kind of wall the reply is, if it is one."""
    if b"x-amzn-waf-action" in response.headers:
        return FIREWALL
    if response.status == 404 or not without_bom(response.body).lstrip().startswith(b"<"):
        return None
    if response.status == 200 and PATENT_WORDS.search(response.body):
        return None
    try:
        root = Page(response.body).root
    except PageRefused:
        return None
    # A link to the sign-in page, which any page of a site may have, is no demand.
    text = " ".join(pieces_of(root, lambda element: element.tag in ("a", "button", "nav")))
    if len(text) > MOST_TEXT:
        return None
    if Selector(root=root, type="html").css("input[type=password]") or SIGN_IN_WORDS.search(text):
        return SIGN_IN
    return FIREWALL if FIREWALL_WORDS.search(text) or b"awswaf" in response.body.lower() else None


def is_sign_in_address(url: str) -> bool:
    parts = urlsplit(url)
    return bool(SIGN_IN_ADDRESS.search(parts.netloc + parts.path))
