"""The proxy bounds its work, and stops it for a caller who has gone."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from gateway import gateway_to
from helpers import wait_until
from shop import outcome, send, serving, words

from senserank.rescorer.proxy.capacity import MAX_RESCORED

BODY = {"query": words()}
PAIR = f"{{}}\n{json.dumps(BODY)}\n"


@pytest.fixture(scope="module")
def server(shop):
    with gateway_to(shop.url) as gateway, serving(gateway.url, "--max-body", 2) as (url, _):
        assert outcome(send(url, "POST", "/shop/_search", BODY)) == "true"
        yield gateway, url


@pytest.fixture
def watched(server):
    """The URL of a proxy, and the gateway between it and the cluster."""
    server[0].seen.clear()
    server[0].hook = lambda request, forward: None
    return server


def begun(url, path, body, length=None):
    """A connection on which a request has been sent, or the start of one."""
    connection = socket.create_connection((urlsplit(url).hostname, urlsplit(url).port))
    headers = f"content-type: application/json\r\ncontent-length: {length or len(body)}"
    connection.sendall(f"POST {path} HTTP/1.1\r\nhost: proxy\r\n{headers}\r\n\r\n{body}".encode())
    return connection


def filtered(*filters):
    return json.dumps({"query": {"bool": {"must": words(), "filter": filters}}})


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("_search", filtered(*[{"term": {"stock": n}} for n in range(3000)])),
        ("_search", filtered({"terms": {"sku": ["S1", "x" * 1_000_000]}})),
        ("_search", filtered(*[{"terms": {"stock": [1] * 60_000}}] * 2)),
        ("_search", filtered(*[{"wrapper": {"query": "eyJtYXRjaF9hbGwiOnt9fQ=="}}] * 21)),
        ("_msearch", '{}\n{"size":0}\n' * 500 + PAIR),
    ],
    ids=["clauses", "bytes", "values", "wrappers", "searches"],
)
def test_a_search_that_is_too_large_goes_to_the_engine_once_and_as_it_is(watched, path, body):
    gateway, url = watched
    assert outcome(send(url, "POST", f"/shop/{path}", body)) == "too-large"
    assert [request.body for request in gateway.seen] == [body.encode()]


def test_what_the_engine_allows_by_default_is_rescored(watched):
    most = filtered({"terms": {"stock": [*range(65_536)]}}, *[{"exists": {"field": "text"}}] * 900)
    assert outcome(send(watched[1], "POST", "/shop/_search", most)) == "true"


def test_a_multi_search_stops_when_its_caller_has_gone(watched):
    gateway, url = watched
    may_go_on = threading.Event()
    gateway.hook = lambda request, _: may_go_on.wait(60) and None

    def finished():
        metrics = send(url, "GET", "/_senserank/metrics").data.decode().splitlines()
        return [line for line in metrics if line.startswith("senserank_request_seconds_count")]

    before = [line for line in finished() if "msearch" in line]
    with begun(url, "/shop/_msearch", PAIR * 400):
        wait_until(lambda: gateway.seen)
    wait_until(lambda: [line for line in finished() if "msearch" in line] != before, seconds=20)
    may_go_on.set()
    assert outcome(send(url, "POST", "/shop/_search", BODY)) == "true"
    assert len(gateway.seen) < 50


def test_searches_beyond_the_limit_are_passed_through_until_there_is_room(watched):
    gateway, url = watched
    may_go_on, path = threading.Event(), "/shop/_search?stats=last"
    gateway.hook = lambda request, _: None if request.path == path else may_go_on.wait(60) and None
    with ExitStack() as stack:
        for _ in range(MAX_RESCORED):
            stack.enter_context(begun(url, "/shop/_search", json.dumps(BODY)))
        wait_until(lambda: outcome(send(url, "POST", path, {"size": 0})) == "busy", seconds=30)
    wait_until(lambda: outcome(send(url, "POST", path, {"size": 0})) != "busy", seconds=30)
    may_go_on.set()
    assert outcome(send(url, "POST", "/shop/_search", BODY)) == "true"


def test_large_bodies_share_a_bounded_memory_and_small_ones_always_pass(watched):
    url, large = watched[1], json.dumps(BODY) + " " * 950_000
    with ExitStack() as stack:
        for _ in range(8):  # they leave room for 800 KB
            stack.enter_context(begun(url, "/shop/_search", " " * 1_999_999, 2_000_000))
            assert outcome(send(url, "POST", "/shop/_search", BODY)) == "true"
        wait_until(lambda: send(url, "POST", "/shop/_search", large).status == 429, seconds=20)
    wait_until(lambda: send(url, "POST", "/shop/_search", large).status == 200, seconds=20)


def test_long_reranks_in_batches_give_each_text_the_score_that_it_has_alone(watched):
    def scores(documents):
        body = {"model": "shop", "query": "river water", "documents": documents}
        results = send(watched[1], "POST", "/v2/rerank", body).json()["results"]
        return [item["relevance_score"] for item in sorted(results, key=lambda item: item["index"])]

    texts = ["The river floods. " * 2000, "Fresh bread", "Cold water. " * 3000]
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(scores, [texts * 4] * 2)
    assert first == second == pytest.approx([scores([text])[0] for text in texts] * 4, abs=1e-6)
    assert send(watched[1], "POST", "/v2/rerank", "[" + "1," * 500_001).status == 413
