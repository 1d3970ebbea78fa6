"""`usptotempl discover` on a loopback site."""

import shutil
import signal
import threading
import time
from itertools import pairwise

import pytest

from tests.cli import read_jsonl, serving
from tests.discovery import shop
from usptotempl.discovery.site_crawl import changes_something

QUICK = ("-s", "AUTOTHROTTLE_START_DELAY=0")
HTML = {"Content-Type": "text/html"}


def site(**replies):
    """The shop, but for these paths."""
    return serving(lambda request: replies.get(request.path) or shop.answer(request))


def test_it_is_a_good_guest_and_a_second_run_asks_nothing(cli, tmp_path):
    agents = set()

    def answer(request):
        agents.add(request.headers["User-Agent"])
        is_robots = request.path == "/robots.txt"
        return (200, {}, b"User-agent: *\nDisallow: /tags/") if is_robots else shop.answer(request)

    with serving(answer) as server:
        result = cli("discover", f"{server.url}/", "--limit", 16, *QUICK)
        asked, first = list(server.asked), read_jsonl(tmp_path / "found/t1.jsonl")
        assert cli("discover", f"{server.url}/", "--limit", 16).status == result.status == 0, result.text
        assert cli("learn", "found/t1.examples.json", "--name", "first").status == 0
        assert server.asked == asked
    assert read_jsonl(tmp_path / "found/t1.jsonl") == first
    assert [agent.split("/")[0] for agent in agents] == ["usptotempl"]
    assert asked[:2] == ["/robots.txt", "/"]
    shapes = [path.split("/")[1] for path in asked[2:]]
    assert (len(shapes), set(shapes), shapes.count("shelf") > 5) == (15, {"shelf", "toys"}, True)
    toys = [row for n in "12" for row in read_jsonl(tmp_path / f"found/t{n}.jsonl") if "sku" in row]
    assert len(toys) == shapes.count("toys")
    assert all(row["sku"] == shop.toy(int(row["page"].rpartition("/")[2]))["sku"] for row in toys)


def test_no_link_or_redirect_leads_to_another_site_or_signs_out(cli):
    with serving(shop.answer) as other:
        links = (
            f'<a href="{other.url}/toys/1">a</a><a href="/away">b</a><a href="/bye">c</a><a href="/old">d</a>'
        )
        links += '<a href="/x9"><img src="/door.png"></a><a href="/x9">Sign out</a>'
        refresh = f'<meta http-equiv="refresh" content="0; url={other.url}/">'
        moved = {"/away": other.url, "/bye": "/logout", "/old": "/shelf/7"}
        replies = {path: (302, {"Location": to}, b"") for path, to in moved.items()}
        with site(**replies, **{"/": (200, HTML, (refresh + links).encode())}) as server:
            assert cli("discover", server.url + "/", "--limit", 8, *QUICK).status == 0
    assert (other.asked, {"/logout", "/x9", "/shelf/7"} & set(server.asked)) == ([], {"/shelf/7"})


def test_it_keeps_the_crawl_delay(cli):
    times = []

    def answer(request):
        if request.path == "/robots.txt":
            return 200, {}, b"User-agent: *\nCrawl-delay: 0.4"
        times.append(time.monotonic())
        return shop.answer(request)

    with serving(answer) as server:
        cli("discover", server.url, "--limit", 5, *QUICK)
    assert sum(later - earlier for earlier, later in pairwise(times)) > 4 * 0.35


def test_a_request_for_a_pause_stops_it_and_the_next_run_goes_on(cli):
    replies = {"/shelf/3": (429, {}, b"")}
    with serving(lambda request: replies.get(request.path) or shop.answer(request)) as server:
        result = cli("discover", server.url, "--limit", 14, *QUICK)
        assert (result.status, "asks for a pause" in result.text, server.asked[-1]) == (3, True, "/shelf/3")
        had = set(server.asked) - {"/robots.txt", "/shelf/3"}
        replies.clear()
        server.asked.clear()
        assert cli("discover", server.url, "--limit", 14, *QUICK).status == 0
    assert "/shelf/3" in server.asked
    assert had.isdisjoint(server.asked)


def test_ctrl_c_leaves_tables_that_are_called_incomplete(cli):
    is_under_way = threading.Event()

    def answer(request):
        if request.path == "/shelf/2":
            is_under_way.set()
        time.sleep(0.2 * is_under_way.is_set())
        return shop.answer(request)

    with serving(answer) as server:
        process = cli.start("discover", server.url, *QUICK)
        is_under_way.wait(60)
        process.send_signal(signal.SIGINT)
        result = cli.finish(process)
    assert (result.status, "the crawl was interrupted" in result.text) == (3, True), result.text


def test_it_goes_on_past_a_refresh_and_a_broken_redirect_and_names_a_refused_page(cli):
    replies = {
        "/": (200, HTML, b'<meta http-equiv="refresh" content="0; url=/shelf/0">'),
        "/toys/0": (302, {"Location": "http://[broken"}, b""),
        "/toys/1": (403, HTML, b""),
    }
    with site(**replies) as server:
        result = cli("discover", server.url, "--limit", 8, *QUICK)
    assert (result.status, "8 pages" in result.text, "/toys/1: status 403" in result.text) == (3, True, True)


def test_the_kept_pages_serve_any_url_of_their_site_until_they_are_deleted(cli, tmp_path):
    replies = {"/toys/0": (404, {}, b"")}
    with serving(lambda request: replies.get(request.path) or shop.answer(request)) as server:
        cli("discover", server.url, "--limit", 4, *QUICK)
        replies.clear()
        server.asked.clear()
        assert (cli("discover", f"{server.url}/", "--limit", 4).status, server.asked) == (0, [])
        shutil.rmtree(tmp_path / "found/pages")
        cli("discover", server.url, "--limit", 4, *QUICK)
    assert "/toys/0" in server.asked


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ({"/robots.txt": (200, {}, b"User-agent: *\nDisallow: /")}, "robots.txt forbids it"),
        ({"/robots.txt": (503, {}, b"")}, "its robots.txt gives status 503"),
        ({"/": (302, {"Location": "/"}, b"")}, "in a circle"),
        ({"/": (403, HTML, b"<p>Sign in")}, "status 403"),
    ],
)
def test_a_closed_site_is_named(cli, replies, cause):
    with site(**replies) as server:
        result = cli("discover", f"{server.url}/", *QUICK)
    assert (result.status, cause in result.text) == (1, True), result.text


@pytest.mark.parametrize(
    ("url", "text", "expected"),
    [
        ("/users/sign_out", "", True),
        ("/wp-login.php?action=logout", "", True),
        ("/x?7", "Log out", True),
        ("/basket/add?id=3", "", True),
        ("/addToCart/3", "", True),
        ("/index.php?route=checkout/cart&remove=3", "", True),
        ("/x?7", "Add to basket", True),
        ("/shopping-cart", "", True),
        ("/add-to-shopping-cart/3", "", True),
        ("/cart-delete/3", "", True),
        ("/doLogout.do", "", True),
        ("/x?7", "Add to my cart", True),
        ("/x?7", "Cart (2)", True),
        ("/shops?address=3", "", False),
        ("/toys/fruit-basket", "Fruit basket", False),
        ("/blog/cartography", "Design outlook", False),
    ],
)
def test_links_that_change_something(url, text, expected):
    assert changes_something(f"http://127.0.0.1{url}", text) is expected
