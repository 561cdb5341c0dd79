"""What rescoring a DSL query does to the order: evidence, rules and explanations."""

import asyncio
import json
import re

import pytest
from corpora import EVERYDAY
from opensearchpy import AsyncOpenSearch, NotFoundError, OpenSearch, RequestError, helpers
from shop import WINDOW, hits_of, keys_of, outcome, send, words

import senserank

W = words()


def test_rescoring_changes_the_order(shop, proxy):
    assert keys_of(hits_of(proxy, {"query": W})) != keys_of(hits_of(shop, {"query": W}))


@pytest.mark.parametrize("kind", ["function", "should", "script", "index"])
def test_whatever_is_boosted_tenfold_to_the_top_stays_there(shop, proxy, kind):
    checked = 0
    for hit in hits_of(proxy, {"query": W, "size": 2 * WINDOW})[WINDOW - 8 : WINDOW + 8]:
        this = [{"ids": {"values": [hit["_id"]]}}, {"term": {"_index": hit["_index"]}}]
        chosen = {"bool": {"filter": this}}
        tenfold = {"function_score": {"query": W, "functions": [{"filter": chosen, "weight": 10}]}}
        script = {"source": "_score * (doc['sku'].contains(params.s) ? 10 : 1)"}
        script["params"] = {"s": hit["_source"].get("sku", "")}
        body = {
            "function": {"query": tenfold},
            "should": {
                "query": {
                    "bool": {
                        "must": W,
                        "should": {"bool": {"must": W, "filter": chosen, "boost": 9}},
                    }
                }
            },
            "script": {"query": {"script_score": {"query": W, "script": script}}},
            "index": {"query": W, "indices_boost": [{"shop-b": 10}]},
        }[kind]
        (theirs,), (ours,) = (hits_of(server, body | {"size": 1}) for server in (shop, proxy))
        if kind == "index":
            checked += ours["_index"] == "shop-b"
        elif theirs["_id"] == hit["_id"]:
            assert ours["_id"] == hit["_id"]
            checked += 1
    assert checked > 10


def test_a_field_boost_keeps_its_effect(proxy, live):
    weak = {"_id": "title", "title": "Notes on water and other things", "text": "Bread."}
    live.create([*EVERYDAY, weak]).enrich()

    def first(fields):
        query = words("water valley", fields=fields)
        return hits_of(proxy, {"query": query}, f"/{live.name}/_search")[0]["_id"]

    assert first(["title", "text"]) != "title" == first(["title^10", "text"])


@pytest.mark.parametrize("size", [1, 7, WINDOW, WINDOW + 1])
def test_pages_neither_repeat_nor_skip(shop, proxy, size):
    paged = [
        hit
        for at in range(0, 64, size)
        for hit in hits_of(proxy, {"query": W, "from": at, "size": size})
    ]
    assert sorted(keys_of(paged), key=str) == sorted(
        keys_of(hits_of(shop, {"query": W, "size": len(paged)})), key=str
    )


@pytest.mark.parametrize(
    "query",
    [W, {"bool": {"must": words(fields=["title^5", "text"]), "should": {"term": {"tags": "eco"}}}}],
)
def test_an_explanation_adds_up_to_the_score(proxy, query):
    def check(node):
        if node["description"].endswith("sum of:"):
            assert sum(part["value"] for part in node["details"]) == pytest.approx(
                node["value"], 1e-4
            )
        for part in node["details"]:
            check(part)

    body = {"query": query, "size": WINDOW + 2}
    explained = hits_of(proxy, body | {"explain": True})
    assert [hit["_score"] for hit in explained] == [hit["_score"] for hit in hits_of(proxy, body)]
    for hit in explained:
        assert hit["_explanation"]["value"] == pytest.approx(hit["_score"], 1e-5)
        check(hit["_explanation"])
    assert "wf = " in explained[0]["_explanation"]["details"][0]["description"]


def test_rescoring_can_be_switched_off_for_a_request(shop, proxy):
    response = send(proxy.url, "POST", "/shop/_search?senserank_rescore=false", {"query": W})
    assert outcome(response) == "switched-off"
    assert keys_of(response.json()["hits"]["hits"]) == keys_of(hits_of(shop, {"query": W}))


def test_a_wrapped_client_gives_what_the_proxy_gives(shop, proxy, client):
    wrapped, through = senserank.wrap(client, window=WINDOW), OpenSearch(proxy.url)
    body = {"query": W, "highlight": {"fields": {"text": {}}}}
    calls = [
        lambda c: c.search(index="shop", body=body, from_=WINDOW - 2, _source_includes=["title"]),
        lambda c: c.search(index="shop", q="motorcar", params={"senserank_widen": True}),
        lambda c: c.search(index="shop", body=body, sort="price"),
        lambda c: c.msearch(index="shop", body=[{}, body])["responses"][0],
        lambda c: c.http.get("/shop/_search?q=water&size=2"),
        lambda c: c.get(index="shop-a", id="river"),
        lambda c: c.mget(index="shop-a", body={"ids": ["river"]}),
        lambda c: {"all": sorted(map(str, helpers.scan(c, {"query": W}, index="shop-b")))},
    ]
    for call in calls:
        assert call(wrapped) | {"took": 0} == call(through) | {"took": 0}


def test_a_wrapped_client_says_what_it_did_and_raises_as_ever(shop, client):
    wrapped = senserank.wrap(client)
    wrapped.search(index="shop", body={"query": W})
    assert senserank.last_outcomes() == ["rescored"]
    with pytest.raises(NotFoundError):
        wrapped.search(index="absent", body={"query": W})
    assert senserank.last_outcomes() == ["engine-error"]
    with pytest.raises(RequestError, match="nested more than"):
        wrapped.search(index="shop", body='{"query":' * 300 + "1" + "}" * 300)
    assert wrapped.search(index="absent", ignore=404)["status"] == 404
    assert wrapped.indices.exists(index="shop")


def test_an_async_client_can_be_wrapped(shop, proxy):
    async def search():
        async with senserank.wrap(AsyncOpenSearch(shop.url), window=WINDOW) as wrapped:
            searches = (wrapped.search(index="shop", body={"query": W}) for _ in range(5))
            return await asyncio.gather(*searches), await wrapped.get(index="shop-a", id="river")

    answers, document = asyncio.run(search())
    assert [answer["hits"]["hits"] for answer in answers] == [hits_of(proxy, {"query": W})] * 5
    assert document == shop.call("GET", "/shop-a/_doc/river")


@pytest.mark.parametrize("kind", ["match", "match_phrase"])
def test_an_optional_clause_with_words_keeps_its_effect(shop, proxy, kind):
    query = {"bool": {"must": {"match": {"text": "filler"}}, "should": {kind: {"title": "water"}}}}
    theirs, ours = (
        [
            "water" in hit["_source"]["title"].lower()
            for hit in hits_of(server, {"query": query, "size": 20})
        ]
        for server in (shop, proxy)
    )
    assert ours == theirs != [False] * 20


def test_a_strong_field_boost_does_not_hide_a_documents_own(shop, proxy):
    strong, checked = words(fields=["title^10", "text"]), 0
    for hit in hits_of(shop, {"query": strong, "size": 150}, "/shop-a/_search")[:60]:
        tenfold = [{"filter": {"ids": {"values": [hit["_id"]]}}, "weight": 10}]
        body = {"query": {"function_score": {"query": strong, "functions": tenfold}}, "size": 1}
        theirs, ours = (
            hits_of(server, body, "/shop-a/_search")[0]["_id"] for server in (shop, proxy)
        )
        assert ours == theirs or theirs != hit["_id"]
        checked += theirs == hit["_id"]
    assert checked > 5


def test_the_mapping_says_which_fields_hold_enriched_text(proxy, live):
    subfields = {"fields": {"order": {"type": "keyword"}, "en": {"type": "text"}}}
    text = {"type": "text", "copy_to": "all", **subfields}
    properties = {"text": text, "all": {"type": "text"}, "body": {"type": "alias", "path": "text"}}
    live.create(
        EVERYDAY, mappings={"properties": properties}, settings={"query.default_field": "by"}
    )
    live.enrich(fields=["text"])
    expected = {"all": "true", "body": "true", "text.*": "true"}
    expected |= dict.fromkeys(("text.order", "Text", "text.absent"), "other-fields")
    path = f"/{live.name}/_search"
    for field, reason in expected.items():
        assert outcome(send(proxy.url, "POST", path, {"query": words(fields=[field])})) == reason
    assert outcome(send(proxy.url, "GET", f"{path}?q=water")) == "other-fields"


def test_an_index_with_a_search_pipeline_keeps_its_order(proxy, live):
    live.call(
        "PUT",
        f"/_search/pipeline/{live.name}",
        {"response_processors": [{"truncate_hits": {"target_size": 2}}]},
    )
    live.create(EVERYDAY).enrich()
    live.call("PUT", "_settings", {"index.search.default_pipeline": live.name})
    response = send(proxy.url, "POST", f"/{live.name}/_search", {"query": W, "from": 2})
    assert (outcome(response), len(response.json()["hits"]["hits"])) == ("search-pipeline", 2)


def test_a_random_order_is_left_alone(proxy):
    body = {"query": {"function_score": {"query": W, "random_score": {}}}}
    assert outcome(send(proxy.url, "POST", "/shop/_search", body)) == "random"


RULED = {"query": {"function_score": {"query": W, "field_value_factor": {"field": "price"}}}}


def test_named_queries_survive_document_level_security(client, gateway, shop):
    def drop_names_in_the_query(request, forward):
        if not request.path.startswith("/shop-b/_search"):
            return None
        body = json.loads(request.body)
        if "query" in body:
            body["query"] = json.loads(re.sub(r', "_name": "[^"]*"', "", json.dumps(body["query"])))
        return forward(request._replace(body=json.dumps(body).encode()))

    gateway.hook = drop_names_in_the_query
    expected = senserank.wrap(client).search(index="shop-b", body=RULED)["hits"]
    found = senserank.wrap(OpenSearch(gateway.url)).search(index="shop-b", body=RULED)["hits"]
    assert (found, senserank.last_outcomes()) == (expected, ["rescored"])


@pytest.mark.parametrize("lost", ["names", "scores"])
def test_without_the_evidences_scores_nothing_is_rescored(client, gateway, shop, lost):
    def lose(request, forward):
        if lost == "scores":
            return forward(request._replace(path=request.path.replace("score=true", "score=false")))
        status, headers, body = forward(request)
        return status, headers, re.sub(rb',"matched_queries":\{.*?\}', b"", body)

    gateway.hook = lose
    found = senserank.wrap(OpenSearch(gateway.url)).search(index="shop-b", body=RULED)["hits"]
    assert senserank.last_outcomes() == ["no-named-queries"]
    assert found == client.search(index="shop-b", body=RULED)["hits"]


def test_a_field_that_is_not_enriched_is_evidence(proxy, live):
    documents = [{"_id": key, "text": "A cordless drill.", "brand": key} for key in ("a", "zorvex")]
    live.create([*EVERYDAY, *documents]).enrich(fields=["text"])
    body = {"query": words("zorvex drill", fields=["text", "brand"], type="most_fields")}
    first, second = hits_of(proxy, body | {"explain": True}, f"/{live.name}/_search")
    parts = {part["description"].split()[0]: part for part in first["_explanation"]["details"]}
    assert (first["_id"], second["_id"]) == ("zorvex", "a")
    assert parts["engine"]["value"] > 0
    assert "brand:zorvex" in json.dumps(parts["engine"]["details"])


ADDED = {"bool": {"must": W, "should": {"range": {"stock": {"gte": 30, "boost": 3}}}}}


@pytest.mark.parametrize(
    "body",
    [
        {"query": {"function_score": {"query": ADDED, "weight": 2}}},
        {"query": ADDED, "indices_boost": [{"shop-b": 2}]},
    ],
)
def test_doubling_every_score_changes_no_order(proxy, shop, body):
    plain, doubled = (hits_of(proxy, b, "/shop-b/_search") for b in ({"query": ADDED}, body))
    assert keys_of(doubled) == keys_of(plain)


def test_a_boost_that_repeats_the_words_behind_a_filter_keeps_its_effect(shop, proxy):
    checked = 0
    for hit in hits_of(shop, {"query": W, "size": 20}, "/shop-b/_search"):
        chosen = {"ids": {"values": [hit["_id"]]}}
        sponsored = {"bool": {"must": W, "filter": chosen, "boost": 10}}
        branches = [{"bool": {"must": W, "must_not": chosen}}, sponsored]
        for query in ({"must": W, "should": sponsored}, {"should": branches}):
            body = {"query": {"bool": query}, "size": 1}
            theirs, ours = (hits_of(s, body, "/shop-b/_search")[0]["_id"] for s in (shop, proxy))
            assert ours == theirs or theirs != hit["_id"]
            checked += theirs == hit["_id"]
    assert checked > 20
