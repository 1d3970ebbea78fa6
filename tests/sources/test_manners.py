"""Pacing, walls and forecasts."""

import time
from email.utils import formatdate

import pytest
from scrapy.http import Request, Response
from scrapy.settings import Settings

from usptotempl.common.errors import UserError
from usptotempl.patents.runs.console import bulk_advice, forecast
from usptotempl.patents.setting_values import requests_per_minute
from usptotempl.patents.sources.connection import Connection
from usptotempl.patents.sources.pacing import Pace, asked_pause
from usptotempl.patents.sources.selection import Selection
from usptotempl.patents.sources.source import Service
from usptotempl.patents.sources.walls import FIREWALL, SIGN_IN, wall


def test_a_burst_of_429s_slows_the_pace_once_and_it_recovers():
    pace, sent_at = Pace(3), time.monotonic()
    for _ in range(8):
        pace.too_fast(0, sent_at)
    assert pace.interval == 3.75
    for _ in range(20):
        pace.served()
    assert pace.interval == 3


def test_endless_429s_or_a_very_long_pause_end_the_crawl():
    pace = Pace(3)
    for _ in range(25):
        pace.too_fast(0, time.monotonic() + 1)
    with pytest.raises(UserError, match="keeps answering 429"):
        pace.too_fast(0, time.monotonic() + 1)
    with pytest.raises(UserError, match="pause of 60 minutes"):
        Pace(3).too_fast(3600, 0)


@pytest.mark.parametrize(("value", "seconds"), [("7", 7), ("soon", 0), ("-1", 0), (None, 30)])
def test_retry_after(value, seconds):
    headers = {"Retry-After": value or formatdate(time.time() + 30, usegmt=True)}
    assert asked_pause(Response("http://127.0.0.1", headers=headers)) == pytest.approx(seconds, abs=2)


def test_retry_after_may_name_a_moment_in_epoch_seconds():
    headers = {"Retry-After": str(int(time.time()) + 30)}
    assert asked_pause(Response("http://127.0.0.1", headers=headers)) == pytest.approx(30, abs=2)


def test_the_short_timeout_ends_with_the_first_reply():
    connection = Connection(Service("http://127.0.0.1", None, None), 0, 0)
    request = Request("http://127.0.0.1/", meta={"download_timeout": 60})
    assert connection.timeout_of(request) == 8
    connection.must_repeat(request, Response(request.url))
    assert connection.timeout_of(request) == 60


def test_the_cap_holds_for_a_host_with_a_hyphen():
    settings = Settings({"USPTO_BASE_URL": "https://image-ppubs.uspto.gov", "USPTO_REQUESTS_PER_MINUTE": 99})
    assert requests_per_minute(settings, "ppubs") == 20


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("<title>USPTO</title><form><input type='password'></form>", SIGN_IN),
        ("<h1>Please log in to view US 4,159,541</h1>", SIGN_IN),
        ("<h1>Request blocked.</h1>", FIREWALL),
        ("<script src='https://x.awswaf.example/challenge.js'></script>", FIREWALL),
        ("<a href='/login'>Sign in</a><h1>Something went wrong</h1>", None),
        ("<h1>Captcha for a log in screen</h1><p>Inventors: A. Sample</p>", None),
        ('{"title": "Access denied"}', None),
    ],
)
def test_walls(body, kind):
    assert wall(Response("http://127.0.0.1", body=body.encode())) == kind


def test_the_live_service_is_never_asked_faster_than_its_limit():
    def rate(**values):
        return requests_per_minute(Settings({"USPTO_REQUESTS_PER_MINUTE": 0} | values), "ppubs")

    assert (rate(), rate(USPTO_REQUESTS_PER_MINUTE=5), rate(USPTO_BASE_URL="http://127.0.0.1:1")) == (
        20,
        5,
        0,
    )


def test_the_forecast_and_the_advice_for_a_large_selection():
    assert (
        forecast(819, 819, 3)
        == "Listed 819 patents, 819 to fetch. At 20 a minute that takes about 41 minutes."
    )
    arguments = {"date": "2024-01-09", "query": "peg.ti.", "source": "ppubs"}
    _, command, caveat = bulk_advice(Selection.parse(arguments), arguments)
    assert command.strip() == "scrapy crawl uspto -a date=2024-01-09 -a source=bulk"
    assert "no search" in caveat
