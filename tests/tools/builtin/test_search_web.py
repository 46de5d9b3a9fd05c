import json
from types import SimpleNamespace
from typing import ClassVar

import pytest
from ddgs.base import BaseSearchEngine
from ddgs.engines import ENGINES

from memoranda.errors import ToolError
from memoranda.settings import load_settings
from memoranda.tools.builtin import search_web as module
from memoranda.tools.builtin.search_web import search_web
from memoranda.web import search as searching
from memoranda.web import search_engines
from support.proxy import Proxy
from support.site import Reply


def engine_at(url):
    """A ddgs engine that reads the loopback site's results. Those that ddgs ships come and go with its releases."""

    class Engine(BaseSearchEngine):
        category, search_url, search_method = "text", url, "GET"
        items_xpath = "//div[@class='result__body']"
        elements_xpath: ClassVar = {"title": "./h2//text()", "href": "./a/@href", "body": "./a//text()"}

        def build_payload(self, query, **_):
            return {"q": query}

    return Engine


@pytest.fixture(autouse=True)
def clock(site, monkeypatch):
    """ddgs has one engine, which asks the loopback site, and time passes only by sleeping."""
    monkeypatch.setitem(ENGINES, "text", {"duckduckgo": engine_at(f"{site.url}/html/")})
    sleeps = []
    fake = SimpleNamespace(sleep=sleeps.append, time=lambda: sum(sleeps), monotonic=lambda: sum(sleeps))
    monkeypatch.setattr(module, "time", fake)
    monkeypatch.setattr(searching, "time", fake)
    monkeypatch.setattr(searching, "_not_before", {})
    module._search.cache_clear()
    site.results = [(f"{site.url}/a", "Soil & water", "The probe sat at 45 cm."), (f"{site.url}/b", "土壤", "很深")]
    return fake


@pytest.fixture(params=["duckduckgo", "searxng"])
def search(request, site, sources):
    searcher = search_web(load_settings(searxng_url=site.url if request.param == "searxng" else None), sources)
    return lambda query: searcher.run({"query": query}).text


only_searxng = pytest.mark.parametrize("search", ["searxng"], indirect=True)


def test_results_are_numbered_and_can_be_cited(site, sources, search):
    sources.meet(f"{site.url}/b")
    assert search("what's C++ & 土?") == (
        f"[2] Soil & water\n{site.url}/a\nThe probe sat at 45 cm.\n\n[1] 土壤\n{site.url}/b\n很深"
    )
    assert site.queries == ["what's C++ & 土?"]
    assert sources.get(2).snippets == ["The probe sat at 45 cm."]
    assert (sources.searches_found, sources.searches) == (1, 1)


def test_a_repeat_comes_from_the_cache_for_a_while(site, search, clock):
    assert search("soil") == search(" soil ")
    assert len(site.queries) == 1
    clock.sleep(900)
    search("soil")
    assert len(site.queries) == 2


def test_a_passing_fault_is_retried_after_growing_pauses(site, search, clock):
    site.search_statuses = [429, 500]
    assert "45 cm" in search("soil")
    assert (len(site.queries), clock.time()) == (3, 1 + 2)


def test_a_failure_is_not_cached_and_is_never_told_as_absence(site, sources, search):
    site.search_statuses = [429] * 3
    with pytest.raises(ToolError, match=r"search failed.*doesn't show that nothing exists"):
        search("soil")
    assert (sources.searches_found, sources.searches) == (0, 1)
    assert "45 cm" in search("soil")


@pytest.mark.parametrize("search", ["duckduckgo"], indirect=True)
def test_requests_to_duckduckgo_are_spaced(search, clock):
    for query in "abc":
        search(query)
    assert clock.time() == 2


@only_searxng
def test_no_results_are_not_told_as_absence_either(site, sources, search):
    site.results = []
    assert "doesn't show that nothing exists" in search("soil")
    assert (sources.searches_found, sources.searches) == (0, 1)


@only_searxng
@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"status": 403}, "must list json"),
        ({"body": "<html>Sign in</html>"}, "not SearXNG's JSON"),
        ({"body": json.dumps({"results": [], "unresponsive_engines": [["bing", "timeout"]]})}, "didn't respond"),
    ],
)
def test_a_searxng_fault_is_named(site, search, reply, reason):
    site.serve("/search", **reply)
    with pytest.raises(ToolError, match=reason):
        search("soil")


@only_searxng
def test_results_are_few_short_and_on_the_web(site, search):
    site.results = [("javascript:go()", "Odd", None)] + [(f"{site.url}/{n}", "A\nB", "123456 " * 99) for n in range(30)]
    blocks = search("soil").split("\n\n")
    assert len(blocks) == module.RESULTS
    assert blocks[0] == f"[1] A B\n{site.url}/0\n{'123456 ' * 57}…"


@pytest.mark.parametrize("query", [" ", "soil " * 200])
def test_an_empty_or_huge_query_is_not_sent(site, search, query):
    with pytest.raises(ToolError, match="1 to 500 characters"):
        search(query)
    assert site.requests == []


@pytest.mark.parametrize("status", [202, 429, 500, 200])
@pytest.mark.parametrize("search", ["duckduckgo"], indirect=True)
def test_another_general_engine_stands_in_for_duckduckgo(site, search, status):
    page = '<div class="result__body"><h2>Soil</h2><a href="https://soil.example/a">At 45 cm.</a></div>'
    ENGINES["text"].update({name: engine_at(site.serve(f"/{name}", page)) for name in ("wikipedia", "brave")})
    site.search_statuses = [status]
    assert search("soil") == "[1] Soil\nhttps://soil.example/a\nAt 45 cm."
    assert [path.partition("?")[0] for path in site.requests] == ["/html/", "/brave"]


@pytest.mark.parametrize("search", ["duckduckgo"], indirect=True)
def test_a_release_of_ddgs_with_only_encyclopaedias_is_named_as_the_cause(site, search):
    ENGINES["text"] = {"wikipedia": engine_at(f"{site.url}/html/")}
    with pytest.raises(ToolError, match="ddgs has no general search engine"):
        search("soil")
    assert site.requests == []


def test_retry_after_is_waited_for(site, search, clock):
    site.search_statuses = [Reply(status=429, headers={"Retry-After": 12})]
    assert "45 cm" in search("soil")
    assert clock.time() == 12


def test_a_long_retry_after_holds_for_later_searches_too(site, search, clock):
    site.search_statuses = [Reply(status=429, headers={"Retry-After": 300})]
    for query in ("soil", "water"):
        with pytest.raises(ToolError, match="asks for no requests for 300 s"):
            search(query)
    clock.sleep(300)
    assert "45 cm" in search("water")
    assert site.queries == ["soil", "water"]


@pytest.mark.parametrize(
    ("start", "drop", "reason"),
    [
        (b"HTTP/1.0 200 OK\r\nX-Slow: ", b"a", "timed out"),
        (b"HTTP/1.0 200 OK\r\n\r\n", b" ", "timed out"),
        (b"HTTP/1.0 200 OK\r\n\r\n", b" " * 6_000_000, "too large"),
    ],
    ids=["headers", "body", "flood"],
)
def test_an_endless_reply_is_given_up(site, search, monkeypatch, start, drop, reason):
    def drip(handler):
        handler.wfile.write(start)
        while not site.closing.wait(0.02):
            handler.wfile.write(drop)

    monkeypatch.setattr(searching, "ATTEMPTS", 1)
    monkeypatch.setattr(search_engines, "REQUEST_SECONDS", 0.2 if reason == "timed out" else 60)
    site.replies["/search"] = site.replies["/html/"] = drip
    with pytest.raises(ToolError, match=reason):
        search("soil")


@pytest.mark.parametrize("variable", ["ALL_PROXY", "DDGS_PROXY"])
@pytest.mark.parametrize("search", ["duckduckgo"], indirect=True)
def test_a_search_goes_through_a_socks_proxy(site, search, monkeypatch, variable):
    monkeypatch.setattr(ENGINES["text"]["duckduckgo"], "search_url", "http://search.test/html/")
    with Proxy(site.port) as proxy:
        monkeypatch.setenv(variable, proxy.url("socks" if variable == "ALL_PROXY" else "socks5h"))
        assert "45 cm" in search("soil")
    assert proxy.targets == ["search.test:80"]
