"""The proxy as a server: credentials, limits, failures, and what it adds to the engine's API."""

import gzip
import json
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest
from corpora import EVERYDAY, random_documents
from elasticsearch import Elasticsearch
from gateway import gateway_to, is_ours, refusal
from helpers import wait_until
from live import Live
from opensearchpy import OpenSearch
from shop import hits_of, keys_of, outcome, send, serving, words

import senserank

BODY = {"query": words()}
OURS, CALLER = "Basic cHJveHk6b3du", "Bearer caller"  # the first is proxy:own


@pytest.fixture(scope="module")
def guarded_server(shop):
    with gateway_to(shop.url) as gateway:
        url, options = (
            gateway.url.replace("//", "//proxy:own@"),
            ("--max-body", 0.1, "--timeout", 2),
        )
        with serving(url, *options) as (proxy_url, _):
            yield gateway, Live(proxy_url, "shop")


@pytest.fixture
def guarded(guarded_server):
    """A gateway that stands for a secured cluster, and a proxy in front of it."""
    gateway, _ = guarded_server
    gateway.seen.clear()
    gateway.hook = lambda request, forward: None
    return guarded_server


def metric(proxy, name):
    lines = send(proxy.url, "GET", "/_senserank/metrics").data.decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


def test_our_credential_only_reads_our_indexes_and_the_callers_does_all_else(guarded, live):
    gateway, proxy = guarded
    senserank.index(EVERYDAY[:4], live.name, url=live.url)
    requests = [
        ("POST", "/_search?explain=true&senserank_widen", BODY),
        ("PUT", "/_doc/new", {"text": "water"}),
        ("GET", "/_doc/new", None),
    ]
    for method, path, body in requests:
        assert (
            send(proxy.url, method, f"/{live.name}{path}", body, authorization=CALLER).status < 300
        )
    for path in ("/", "/indexes", f"/compare?index={live.name}&q=car"):
        assert send(proxy.url, "GET", f"/_senserank{path}", authorization=CALLER).status == 200
    send(proxy.url, "POST", "/v2/rerank", {"query": "a", "documents": []}, authorization=CALLER)
    used = {
        (seen.headers["authorization"], is_ours(seen) and re.split("[/?]", seen.path)[2])
        for seen in gateway.seen
    }
    assert used == {(OURS, "_source"), (OURS, "_mget"), (OURS, "_search"), (CALLER, False)}


def test_a_caller_whom_the_cluster_refuses_gets_nothing(guarded):
    gateway, proxy = guarded
    challenge = (401, {"www-authenticate": "Basic"}, b"Unauthorized")
    gateway.hook = lambda request, _: None if "authorization" in request.headers else challenge
    rerank = {"query": "car", "documents": ["automobile"], "model": "shop"}
    requests = [("POST", "/shop/_search", BODY), ("POST", "/v1/rerank", rerank)]
    for path in ("/", "/indexes", "/compare?index=shop&q=water"):
        requests.append(("GET", f"/_senserank{path}", None))
    for request in requests:
        assert send(proxy.url, *request, authorization=CALLER).status == 200
        refused = send(proxy.url, *request)
        assert (refused.status, refused.headers["www-authenticate"], refused.data) == (
            401,
            "Basic",
            b"Unauthorized",
        )


def test_one_callers_cookie_never_goes_with_anothers_request(guarded):
    gateway, proxy = guarded
    gateway.hook = lambda request, _: (200, {"set-cookie": "session=secret"}, b"{}")
    assert [send(proxy.url, "GET", "/").headers["set-cookie"] for _ in range(2)] == [
        "session=secret"
    ] * 2
    assert not any("cookie" in seen.headers for seen in gateway.seen)


def test_a_signed_request_goes_on_as_it_came(guarded):
    gateway, proxy = guarded
    signature, body = "AWS4-HMAC-SHA256 Credential=x", json.dumps(BODY, indent=1)
    headers = {"authorization": signature, "host": "signed.example", "accept_encoding": "gzip"}
    response = send(proxy.url, "POST", "/shop/_search?size=2&routing=a%2Cb", body, **headers)
    (seen,) = gateway.seen
    assert outcome(response) == "aws-signature"
    assert (seen.path, seen.body.decode()) == ("/shop/_search?size=2&routing=a%2Cb", body)
    assert (seen.headers["host"], seen.headers["accept-encoding"]) == ("signed.example", "gzip")


@pytest.mark.parametrize(
    "trouble", [refusal(500), (200, {}, b"nonsense")], ids=["error", "nonsense"]
)
def test_if_rescoring_fails_the_engines_answer_is_returned_and_counted(guarded, shop, trouble):
    gateway, proxy = guarded
    before = metric(proxy, "senserank_failures_total")
    gateway.hook = lambda request, _: trouble if b"seq_no_primary" in request.body else None
    response = send(proxy.url, "POST", "/shop/_search", BODY)
    assert outcome(response) == "failed"
    assert keys_of(response.json()["hits"]["hits"]) == keys_of(hits_of(shop, BODY))
    assert metric(proxy, "senserank_failures_total") == before + 1


def test_a_document_that_leaves_the_filter_between_the_phases_is_not_shown(guarded, live):
    gateway, proxy = guarded
    live.create({"_id": key, "text": "water", "open": True} for key in "abc").enrich()
    changes = [("POST", "_update/a?refresh", {"doc": {"open": False}})]

    def hook(request, _forward):
        if b'"ids"' in request.body and not is_ours(request) and changes:
            live.call(*changes.pop())

    gateway.hook = hook
    body = {"query": {"bool": {"must": words(), "filter": {"term": {"open": True}}}}, "size": 2}
    assert {hit["_id"] for hit in hits_of(proxy, body, f"/{live.name}/_search")} == {"b", "c"}


@pytest.mark.parametrize("text", ["water", "offer"], ids=["on every shard", "on some"])
def test_a_cluster_that_forbids_ids_in_doc_values_gives_the_same_hits(shop, client, text):
    def search():
        return senserank.wrap(client).search(index="shop", body={"query": words(text)})["hits"]

    expected, setting = search(), "indices.id_field_data.enabled"
    client.cluster.put_settings(body={"transient": {setting: False}})
    try:
        assert (search(), senserank.last_outcomes()) == (expected, ["rescored"])
    finally:
        client.cluster.put_settings(body={"transient": {setting: None}})


def test_limits_on_size_nesting_and_time(guarded):
    gateway, proxy = guarded
    large = json.dumps({"query": words("water " * 20_000)}).encode()
    assert send(proxy.url, "POST", "/shop/_search", large).status == 413
    assert (
        send(
            proxy.url, "POST", "/shop/_search", gzip.compress(large), content_encoding="gzip"
        ).status
        == 413
    )
    for depth in (201, 40_000):
        assert b"nested" in send(proxy.url, "POST", "/shop/_search", "[" * depth + "]" * depth).data
    assert not gateway.seen
    gateway.hook = lambda request, _: time.sleep(2.5)
    assert send(proxy.url, "POST", "/shop/_search", {}).status == 504


def test_it_talks_only_to_its_cluster(guarded, cluster_url):
    gateway, proxy = guarded
    with gateway_to(cluster_url) as other:
        place = urlsplit(other.url).netloc
        for target in (f"{other.url}/", f"//{place}/", f"@{place}/"):
            with socket.create_connection(("127.0.0.1", urlsplit(proxy.url).port)) as raw:
                raw.sendall(f"GET {target} HTTP/1.1\r\nHost: {place}\r\n\r\n".encode())
                assert raw.recv(99).startswith(b"HTTP/1.1")
        gateway.hook = lambda request, _: (307, {"location": other.url}, b"")
        assert send(proxy.url, "POST", "/shop/_search", BODY).status == 307
        assert not other.seen


def test_other_requests_stream_through_with_the_engines_status_and_headers(shop, proxy, live):
    documents = "".join(
        f'{{"index":{{}}}}\n{{"text":"{"word " * 200}"}}\n' for _ in range(3000)
    ).encode()
    parts = (documents[at : at + 99_999] for at in range(0, len(documents), 99_999))
    pool = Live(proxy.url, "")._pool
    written = pool.urlopen(
        "POST", f"/{live.name}/_bulk", parts, {"content-type": "application/x-ndjson"}, chunked=True
    )
    assert (len(written.json()["items"]), live.count()) == (3000, 3000)
    for request in [
        ("GET", "/"),
        ("HEAD", "/shop"),
        ("GET", "/_cat/aliases/shop?v"),
        ("DELETE", "/absent"),
        ("PUT", "/_search"),
        ("GET", "/shop-a/_doc/a%2Fb"),
    ]:
        ours, theirs = (send(server.url, *request, x_opaque_id="7") for server in (proxy, shop))
        assert (ours.status, ours.data) == (theirs.status, theirs.data)
        assert all(ours.headers[name] == value for name, value in theirs.headers.items())


def test_the_official_clients_work(guarded):
    gateway, proxy = guarded
    expected = hits_of(proxy, BODY)
    assert (
        OpenSearch(proxy.url, http_compress=True).search(index="shop", body=BODY)["hits"]["hits"]
        == expected
    )

    def as_elasticsearch(request, forward):
        kinds = [request.headers.get(name, "") for name in ("accept", "content-type")]
        if request.body and ("compatible-with" in kinds[0]) != ("compatible-with" in kinds[1]):
            return refusal(400, "a compatible version is required on both headers")
        plain = {"accept": "*/*", "content-type": "application/json"}
        status, headers, body = forward(request._replace(headers=request.headers | plain))
        return status, headers | {"X-Elastic-Product": "Elasticsearch"}, body

    gateway.hook = as_elasticsearch
    elastic = Elasticsearch(proxy.url)
    assert elastic.search(index="shop", **BODY)["hits"]["hits"] == expected
    several = elastic.msearch(index="shop", searches=[{}, BODY, {}, {"size": 0}])
    assert several["responses"][0]["hits"]["hits"] == expected
    assert elastic.get(index="shop-a", id="river")["_source"]["title"] == "A day out"


def test_with_enrich_writes_it_keeps_companions_current_and_changes_no_write(live, gateway):
    first = live.named(f"{live.name}-01")
    first.create(EVERYDAY, aliases={live.name: {"is_write_index": True}}).enrich()

    def only_this_index(request, _forward):
        is_other = not is_ours(request) and not request.path.startswith(f"/{live.name}")
        return refusal(403) if is_other else None

    gateway.hook = only_this_index
    with serving(gateway.url, "--enrich-writes") as (url, process):
        threading.Thread(target=process.stdout.read, daemon=True).start()
        through, text = Live(url, live.name), '{ "price": 1.10,\n"text": "An automobile"}'
        through.call("PUT", "_doc/a?version=4&version_type=external", text)
        through.call("POST", "_update/loan", {"doc": {"text": "A zorblat"}})
        live.call("DELETE", "_doc/river")
        wait_until(lambda: live.counts() == (len(EVERYDAY), 0, 0))
        wait_until(lambda: live.companion.count() == len(EVERYDAY))
        assert live.source("a") == text
        live.call("POST", "_rollover")
        through.add(EVERYDAY[:1])
        wait_until(lambda: live.counts() == (len(EVERYDAY) + 1, 0, 0))
        process.terminate()
        assert process.wait(30) == 0


def test_a_new_model_is_picked_up_without_a_restart(guarded, live):
    gateway, proxy = guarded
    live.create(EVERYDAY).enrich()
    search = (proxy.url, "POST", f"/{live.name}/_search", BODY)
    assert outcome(send(*search)) == "true"
    model = live.add(random_documents(21, 9)).enrich(refit=True).model
    wait_until(lambda: outcome(send(*search)) == "true" and gateway.to(model), 20)


def test_reranking_in_coheres_format(proxy, everyday_index):
    documents = ["Bread is baked.", {"text": "A red automobile"}, "", "The doctor came."]
    asking = {"query": "red car", "documents": documents, "model": everyday_index}
    results = proxy.call("POST", "/v2/rerank", asking)["results"]
    scores = [result["relevance_score"] for result in results]
    assert (results[0]["index"], sorted(result["index"] for result in results)) == (1, [0, 1, 2, 3])
    assert (scores, {*map(type, scores)}) == (sorted(scores, reverse=True), {float})
    assert 0 <= scores[-1] < scores[0] < 1
    asking |= {"model": "rerank-v3.5", "top_n": 1, "return_documents": True}
    (best,) = proxy.call("POST", "/v1/rerank", asking)["results"]
    assert best["document"] == documents[1]
    for bad in (
        {"query": "a"},
        asking | {"documents": [{"body": "a"}]},
        asking | {"documents": [""] * 1001},
    ):
        assert proxy.raw("POST", "/v1/rerank", bad)[0] == 400


def relevance_of(proxy, query, documents, **more):
    results = proxy.call("POST", "/v2/rerank", {"query": query, "documents": documents, **more})
    return {documents[item["index"]]: item["relevance_score"] for item in results["results"]}


@pytest.mark.parametrize("name", ["everyday", "rerank-v3.5"])
def test_a_rerank_score_depends_on_no_other_document(proxy, everyday_index, name):
    documents = ["A red automobile", *(item["text"] for item in random_documents(3, 100))]
    together = relevance_of(proxy, "red car", documents, model=name)
    assert relevance_of(proxy, "red car", documents[::-1], model=name) == together
    assert relevance_of(proxy, "red car", documents[:1], model=name).items() <= together.items()
    assert all(round(score, 8) == score for score in together.values())


def test_an_unknown_rerank_model_uses_no_index_but_the_proxys_own(proxy, live, everyday_index):
    documents = ["A red automobile", "Red wine"]
    before = relevance_of(proxy, "red car", documents, model="rerank-v3.5")
    Live(live.url, live.name).create([{"_id": "1", "text": "red red wine"}]).enrich()
    assert relevance_of(proxy, "red car", documents, model="rerank-v3.5") == before
    named = relevance_of(proxy, "red car", documents, model=everyday_index)
    with serving(live.url, "--index", everyday_index) as (url, _):
        assert relevance_of(Live(url, ""), "red car", documents, model="other") == named != before


def test_several_workers_count_together_listen_on_loopback_and_finish_their_requests(shop, gateway):
    with serving(gateway.url, "--workers", 2) as (url, process), ThreadPoolExecutor(8) as pool:
        sockets = psutil.Process(process.pid).net_connections()
        assert {item.laddr.ip for item in sockets if item.status == "LISTEN"} == {"127.0.0.1"}
        search = (url, "POST", "/shop/_search", BODY)
        assert set(pool.map(lambda _: outcome(send(*search)), range(40))) == {"true"}
        name = 'senserank_searches_total{index="shop",outcome="rescored"}'
        assert metric(Live(url, ""), name) == 40
        gateway.seen.clear()
        gateway.hook = lambda request, _: time.sleep(0.7)
        pending = pool.submit(send, *search)
        wait_until(lambda: gateway.seen)
        process.terminate()
        assert (outcome(pending.result()), process.wait(30)) == ("true", 0)


def test_the_health_check_and_requests_say_when_the_cluster_is_gone(cluster_url):
    with gateway_to(cluster_url) as gateway, serving(gateway.url) as (url, process):
        gateway.hook = lambda request, _: 1 / 0  # it drops the connection
        assert send(url, "GET", "/_senserank/health").status == 503
        assert send(url, "POST", "/shop/_search", BODY, authorization=CALLER).status == 502
        process.terminate()
        assert (process.wait(30), CALLER in process.stdout.read()) == (0, False)
