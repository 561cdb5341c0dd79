"""Sorts, templates, wrappers and prefixes are rescored like the plain request they stand for."""

import base64
import json

import pytest
from gateway import refusal
from opensearchpy import OpenSearch
from shop import WINDOW, hits_of, keys_of, outcome, send, serving, words

import senserank

W = words()
TEMPLATE = {"source": {"query": words("{{q}}"), "size": "{{n}}"}}
PARAMS = {"params": {"q": W["multi_match"]["query"], "n": 20}}


def wrapped(query):
    return {"wrapper": {"query": base64.b64encode(json.dumps(query).encode()).decode()}}


@pytest.fixture(scope="module")
def stored(shop):
    shop.call("PUT", "/_scripts/shop-search", {"script": {"lang": "mustache", **TEMPLATE}})
    return {"id": "shop-search"} | PARAMS


def paged(server, body, size, path="/shop/_search"):
    hits = []
    while page := hits_of(server, body | {"size": size}, path):
        hits += page
        body = body | {"search_after": page[-1]["sort"]}
    return hits


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("_search", {"query": W, "sort": "_score"}),
        ("_search", {"query": W, "sort": [{"_score": "DESC"}, {"_doc": {}}]}),
        ("_search", {"query": W, "sort": {"_score": "desc", "_doc": "asc"}}),
        ("_search?sort=_score:desc", {"query": W}),
        ("_search", {"query": wrapped(W)}),
        ("_search", {"query": {"bool": {"must": [wrapped({"bool": {"should": wrapped(W)}})]}}}),
        ("_search/template?size=3", TEMPLATE | PARAMS),
    ],
)
def test_a_shape_gives_what_the_plain_request_gives(proxy, path, body):
    body = body if "source" in body else body | {"size": 20}
    response = send(proxy.url, "POST", f"/shop-b/{path}", body)
    plain = hits_of(proxy, {"query": W, "size": 20}, "/shop-b/_search")
    assert outcome(response) == "true"
    assert keys_of(response.json()["hits"]["hits"]) == keys_of(plain)


@pytest.mark.parametrize("size", [1, 7, WINDOW, WINDOW + 1])
@pytest.mark.parametrize("breakers", [["sku"], [{"stock": "desc"}, {"brand": "asc"}, "sku"]])
def test_search_after_neither_repeats_nor_skips(shop, proxy, size, breakers):
    body, path = {"query": words("water money"), "sort": ["_score", *breakers]}, "/shop-b/_search"
    whole = hits_of(proxy, body | {"size": 999}, path)
    assert paged(proxy, body, size, path) == whole
    theirs = hits_of(shop, body | {"size": 999}, path)
    assert len(whole) > WINDOW + 1
    assert keys_of(whole) != keys_of(theirs)
    assert sorted(keys_of(whole)) == sorted(keys_of(theirs))


@pytest.mark.parametrize("order", ["asc", "desc"])
def test_tie_breakers_order_equal_documents(proxy, live, order):
    texts = ["Fresh water from the river", "A water bottle", "Water"]
    documents = [{"_id": str(n), "text": texts[n % 3], "n": 2**62 + n * 7 % 50} for n in range(50)]
    live.create(documents).enrich(fields=["text"])
    body = {"query": words("fresh water"), "sort": ["_score", {"n": order}]}
    hits = paged(proxy, body, 4, f"/{live.name}/_search")
    assert len({hit["_id"] for hit in hits}) == len(hits) == 50
    for text in texts:
        numbers = [hit["sort"][1] for hit in hits if hit["_source"]["text"] == text]
        assert numbers == sorted(numbers, reverse=order == "desc")


@pytest.mark.parametrize("sort", [[{"_score": "asc"}], ["price", "_score"]])
def test_another_sort_is_paged_by_the_engine(shop, proxy, sort):
    body = {"query": W, "sort": [*sort, "sku"]}
    assert paged(proxy, body, 25, "/shop-b/_search") == paged(shop, body, 25, "/shop-b/_search")


def test_stored_templates_are_rescored_in_a_multi_search_too(proxy, stored):
    plain = hits_of(proxy, {"query": W, "size": 20})
    assert hits_of(proxy, stored, "/shop/_search/template") == plain
    searches = [stored, {"id": "absent"}]
    lines = "".join(f"{{}}\n{json.dumps(search)}\n" for search in searches)
    response = send(proxy.url, "POST", "/shop/_msearch/template", lines)
    assert outcome(response) == "rescored, engine-error"
    assert response.json()["responses"][0]["hits"]["hits"] == plain


def test_a_template_can_ask_for_explanations(proxy, stored):
    hits = hits_of(proxy, stored | {"explain": True}, "/shop/_search/template")
    assert hits[0]["_explanation"]["description"].startswith("senserank")


def test_a_caller_who_may_not_render_a_template_borrows_our_right(gateway, stored):
    forbidden = {"x-user"}
    gateway.hook = lambda seen, _: (
        refusal(403) if "_render" in seen.path and forbidden & seen.headers.keys() else None
    )
    with serving(gateway.url) as (url, _):
        assert outcome(send(url, "POST", "/shop/_search/template", stored, x_user="a")) == "true"
        forbidden.add("host")  # in every request
        response = send(url, "POST", "/shop/_search/template", stored, x_user="a")
        assert (response.status, outcome(response)) == (200, "template-forbidden")


@pytest.mark.parametrize(
    "query",
    [
        {"match_phrase_prefix": {"text": "water"}},
        {"match_bool_prefix": {"text": "water riv"}},
        {"prefix": {"text": {"value": "water"}}},
        {"wildcard": {"text": "*water*"}},
        {"simple_query_string": {"query": "water*", "fields": ["text"]}},
    ],
)
def test_a_prefix_is_rescored_by_its_whole_words(proxy, query):
    first = hits_of(proxy, {"query": query, "explain": True})[0]
    assert "water -> water" in json.dumps(first["_explanation"]).lower()


def test_other_search_endpoints_say_that_they_are_not_rescored(shop, proxy, client):
    request = {"id": "q", "request": {"query": W}, "ratings": []}
    bodies = {
        "_rank_eval": ({"requests": [request], "metric": {"dcg": {"k": 3}}}, "endpoint"),
        "_explain/river": ({"query": W}, "endpoint"),
        "_count": ({"query": W}, "no-hits-asked"),
    }
    for path, (body, reason) in bodies.items():
        ours, theirs = (send(s.url, "POST", f"/shop-a/{path}", body) for s in (proxy, shop))
        assert (outcome(ours), ours.status, ours.data) == (reason, theirs.status, theirs.data)
    senserank.wrap(client).rank_eval(index="shop-a", body=bodies["_rank_eval"][0])
    assert senserank.last_outcomes() == ["endpoint"]


def test_a_wrapped_client_rescores_templates(proxy, client, stored):
    ours, through = senserank.wrap(client, window=WINDOW), OpenSearch(proxy.url)
    answers = [one.search_template(index="shop", body=stored)["hits"] for one in (ours, through)]
    assert (answers[0], senserank.last_outcomes()) == (answers[1], ["rescored"])
