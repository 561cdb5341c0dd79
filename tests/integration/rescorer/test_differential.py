"""The engine and the proxy agree in everything but order and scores."""

import base64
import json
import math
import random
from urllib.parse import parse_qsl, urlencode

import pytest
from opensearchpy import OpenSearch
from shop import WINDOW, keys_of, outcome, send, words

import senserank

W = words()
MATCH = {"match": {"text": "water money"}}
SALE, CHEAP = {"term": {"tags": "sale"}}, {"range": {"price": {"lt": 60.5}}}
REVIEWS = {"path": "reviews", "query": {"match": {"reviews.body": "good water"}}}
OFFERS = {"type": "offer", "query": {"match_all": {}}}
BY_STOCK = {"field_value_factor": {"field": "stock", "modifier": "log2p", "missing": 1}}

QUERIES = {
    "match": MATCH,
    "match with options": {"match": {"text": {"query": "water money", "operator": "and"}}},
    "fuzzy match": {"match": {"text": {"query": "watter rivr", "fuzziness": "AUTO"}}},
    "subfield": {"match": {"text.english": "waters"}},
    "phrase": {"match_phrase": {"text": {"query": "water river", "slop": 9}}},
    "best fields": W,
    "most fields": words(type="most_fields"),
    "cross fields": words(type="cross_fields", minimum_should_match="50%"),
    "phrase type": words("water", type="phrase"),
    "field boosts": words(fields=["title^3", "text", "author^0.5"], tie_breaker=0.3),
    "field pattern": words(fields=["t*"]),
    "default fields": {"multi_match": {"query": "water river"}},
    "combined fields": {"combined_fields": {"query": "water river", "fields": ["text", "author"]}},
    "query string": {"query_string": {"query": 'title:(water OR bank)^2 "river" -bread tags:sale'}},
    "query string range": {"query_string": {"query": "water AND price:[10 TO 80] mon*"}},
    "simple string": {"simple_query_string": {"query": "water | money -bread", "fields": ["text"]}},
    "filters": {
        "bool": {"must": W, "filter": [SALE, CHEAP], "must_not": {"match": {"text": "loan"}}}
    },
    "should boost": {
        "bool": {"must": [W], "should": [{"term": {"tags": {"value": "eco", "boost": 4}}}]}
    },
    "only should": {"bool": {"should": [MATCH, SALE, {"match": {"author": "smith"}}]}},
    "optional words": {"bool": {"filter": SALE, "should": MATCH}},
    "two texts": {
        "bool": {"must": [{"match": {"text": "water"}}, {"match": {"title": "bank car"}}]}
    },
    "dis max": {"dis_max": {"queries": [MATCH, {"match": {"title": "water"}}], "tie_breaker": 0.2}},
    "function score": {"function_score": {"query": W, **BY_STOCK}},
    "summed function": {"function_score": {"query": W, **BY_STOCK, "boost_mode": "sum"}},
    "decay": {"function_score": {"query": W, "gauss": {"price": {"origin": 20, "scale": 10}}}},
    "zero weight": {"function_score": {"query": W, "functions": [{"filter": SALE, "weight": 0}]}},
    "script score": {"script_score": {"query": W, "script": {"source": "_score * 2 + 1"}}},
    "boosting": {"boosting": {"positive": W, "negative": SALE, "negative_boost": 0.2}},
    "named": {
        "bool": {"should": [words(_name="all"), {"term": {"tags": {"value": "eco", "_name": "e"}}}]}
    },
    "nested": {"nested": REVIEWS | {"inner_hits": {"size": 1}}},
    "children": {"bool": {"must": W, "should": {"has_child": OFFERS | {"inner_hits": {}}}}},
    "prefix": words("water riv", type="bool_prefix"),
    "starred": {"query_string": {"query": "*water river*", "fields": ["title", "text"]}},
    "wrapper": {"wrapper": {"query": base64.b64encode(json.dumps(W).encode()).decode()}},
    "twins": {"match": {"text": "twin"}},
    "no hits": words("xyzzyplugh"),
}
EXTRAS = {
    "exact total": {"track_total_hits": True},
    "no total": {"track_total_hits": False},
    "bounded total": {"track_total_hits": 20},
    "terms": {
        "aggs": {
            "brands": {"terms": {"field": "brand"}, "aggs": {"p": {"max": {"field": "price"}}}}
        }
    },
    "top hits": {"aggregations": {"best": {"top_hits": {"size": 2, "sort": "sku"}}}},
    "post filter": {"post_filter": SALE, "aggs": {"tags": {"terms": {"field": "tags"}}}},
    "named post filter": {"post_filter": {"term": {"tags": {"value": "sale", "_name": "s"}}}},
    "highlight": {"highlight": {"fields": {"text": {}, "title": {"number_of_fragments": 0}}}},
    "highlight all": {"highlight": {"fields": {"*": {}}, "require_field_match": False}},
    "no source": {"_source": False},
    "source list": {"_source": ["title", "price"]},
    "source patterns": {"_source": {"includes": ["*"], "excludes": ["reviews.*"]}},
    "fields": {"fields": ["price", {"field": "added", "format": "yyyy"}], "_source": False},
    "field patterns": {"fields": ["t*"]},
    "doc values": {"docvalue_fields": ["stock", "tags"]},
    "stored fields": {"stored_fields": ["title"]},
    "script fields": {"script_fields": {"n": {"script": "doc['tags'].size()"}}},
    "versions": {"version": True, "seq_no_primary_term": True},
    "collapse": {"collapse": {"field": "brand"}},
    "collapse inner": {
        "collapse": {"field": "stock", "inner_hits": {"name": "g", "sort": ["sku"]}}
    },
    "min score": {"min_score": 1.25},
    "suggest": {"suggest": {"s": {"prefix": "wa", "completion": {"field": "suggest"}}}},
    "index boost": {"indices_boost": [{"shop-b": 3.5}]},
    "odds": {"timeout": "30s", "track_scores": True, "stats": ["app"], "sort": []},
    "by score": {"sort": [{"_score": {"order": "desc"}}]},
    "tie-breakers": {"sort": ["_score", {"price": "desc"}, "sku"]},
    "second page": {"from": 10, "size": 10},
    "across the edge": {"from": WINDOW - 3, "size": 9},
    "beyond the edge": {"from": WINDOW + 5},
    "one large page": {"size": 500},
    "past the end": {"from": 900},
}
PATHS = [
    "/shop-a/_search",
    "/shop-a,shop-b/_search",
    "/shop-a,shop-plain/_search",
    "/shop-%2A/_search/?expand_wildcards=open",
    "/shop,absent/_search?ignore_unavailable=true",
    "/shop/_search?q=water+river&df=text&default_operator=AND",
    "/shop/_search?q=title%3Awater&from=2&size=3",
    "/shop/_search?_source_includes=title,price&version=true",
    "/shop/_search?_source=false&seq_no_primary_term=true&docvalue_fields=stock",
    "/shop/_search?rest_total_hits_as_int=true&typed_keys=true",
    "/shop/_search?search_type=dfs_query_then_fetch&preference=me&request_cache=false",
    "/shop-a/_search?routing=river",
    "/shop/_search?pretty",
]
KEPT = {
    "sort": {"query": W, "sort": [{"price": "desc"}, "_score"]},
    "rescore": {"query": W, "rescore": {"query": {"rescore_query": SALE}}},
    "terminate-after": {"query": W, "terminate_after": 3},
    "no-hits-asked": {"query": W, "size": 0, "aggs": {"n": {"terms": {"field": "tags"}}}},
    "no-words": {"query": {"bool": {"filter": W, "must_not": MATCH, "should": SALE}}},
    "other-fields": {"query": {"match": {"author": "water"}}},
}
WORDLESS = [
    {},
    {"query": SALE},
    {"query": {"constant_score": {"filter": W}}},
    {"query": {"function_score": {"query": W, **BY_STOCK, "boost_mode": "replace"}}},
    {"query": {"match_phrase_prefix": {"text": "wat"}}},
    {"query": {"wildcard": {"text": "w*ter"}}},
    {"query": {"match": {"text": "the of"}}},
    {"query": {"query_string": {"query": "-water *"}}},
]
BAD = [
    '{"query": {"match": ',
    '{"query": {"match": {"text": {"query": "water", "nonsense": 1}}}}',
    '{"query": {"match": {"text": "water"}}, "size": -1}',
    '{"query": {"match": {"text": "water"}}, "from": 9995}',
    '{"query": {"match": {"text": "water"}}, "unknown": 1}',
    '{"query": {"match": {"text": "water"}}, "collapse": {"field": "text"}}',
    '{"query": {"knn": {"v": {"vector": [1], "k": 1}}}}',
    '{"query": {"match": {"text": "water"}}, "search_after": [1]}',
    '{"query": {"match": {"text": "water"}}, "sort": ["_score", "sku"], "search_after": [1]}',
    '{"query": {"match": {"text": "water"}}, "sort": ["_score", "sku"], "search_after": ["a", 1]}',
    '{"query": {"wrapper": {"query": "?"}}}',
    "[]",
]


def parsed(response):
    return json.loads(response.data, parse_float=str) | {"took": 0}


def check_agreement(shop, proxy, body, path="/shop/_search"):
    ours, theirs = (send(server.url, "POST", path, body) for server in (proxy, shop))
    if b"unknown query [combined_fields]" in theirs.data:
        pytest.skip("OpenSearch 2 has no such query")
    assert (ours.status, theirs.status, outcome(ours)) == (200, 200, "true"), ours.data
    ours, theirs = parsed(ours), parsed(theirs)
    hits, their_hits = ours["hits"].pop("hits"), theirs["hits"].pop("hits")
    top, _ = ours["hits"].pop("max_score"), theirs["hits"].pop("max_score")
    assert (ours, len(hits)) == (theirs, len(their_hits))

    place, _, query = path.partition("?")
    parameters = dict(parse_qsl(query)) | {"from": 0, "size": 999}
    whole = f"{place}?{urlencode(parameters)}"
    our_list, their_list = (
        parsed(send(server.url, "POST", whole, body))["hits"]["hits"] for server in (proxy, shop)
    )
    start = int(dict(parse_qsl(query)).get("from", body.get("from", 0)))
    for ours, expected in zip(hits, our_list[start : start + len(hits)], strict=True):
        assert ours == expected
    assert all(
        hit["sort"].pop(0) == hit["_score"] for hit in our_list + their_list if "sort" in hit
    )
    scores = [float(hit.pop("_score")) for hit in our_list]
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score < math.inf for score in scores)
    assert (top and float(top)) == next(iter(scores), None)
    assert min(scores, default=math.inf) >= body.get("min_score", 0)
    for hit in their_list:
        del hit["_score"]
    assert our_list[WINDOW:] == their_list[WINDOW:]
    for ours, theirs in zip(sorted(our_list, key=str), sorted(their_list, key=str), strict=True):
        assert ours == theirs


@pytest.mark.parametrize("name", QUERIES)
def test_a_query(shop, proxy, name):
    check_agreement(shop, proxy, {"query": QUERIES[name]})


@pytest.mark.parametrize("name", EXTRAS)
def test_a_feature(shop, proxy, name):
    check_agreement(shop, proxy, {"query": W} | EXTRAS[name])


@pytest.mark.parametrize("path", PATHS)
def test_a_target_or_parameter(shop, proxy, path):
    check_agreement(shop, proxy, {"query": W} | EXTRAS["terms"], path)


@pytest.mark.parametrize("seed", range(60))
def test_a_generated_request(shop, proxy, seed):
    rng = random.Random(seed)

    def wrapped(query):
        other = rng.choice([SALE, CHEAP, MATCH])
        return rng.choice(
            [
                {"bool": {"must": query, rng.choice(["filter", "should", "must_not"]): other}},
                {"dis_max": {"queries": [query, other], "boost": 2}},
                {
                    "function_score": {
                        "query": query,
                        "functions": [{"filter": other, "weight": 10}],
                    }
                },
                query,
            ]
        )

    body = {"query": wrapped(wrapped(rng.choice([*QUERIES.values()])))}
    for extra in rng.sample([*EXTRAS.values()], 3):
        body |= extra
    body |= {"from": rng.randrange(2 * WINDOW), "size": rng.randint(1, WINDOW)}
    if "aggs" in body:
        body.pop("aggregations", None)
    if "stored_fields" in body:
        body.pop("fields", None)
    check_agreement(shop, proxy, body)


def test_all_fields(shop, proxy, everyday_index):
    """Not on the shop: the engine can't list the fields of an index with a join."""
    check_agreement(shop, proxy, {"query": W, "fields": ["*"]}, f"/{everyday_index}/_search")


def test_hits_with_no_stored_fields(shop, proxy):
    body = {"query": W, "stored_fields": "_none_", "docvalue_fields": ["sku"]}
    check_agreement(shop, proxy, body)


def test_a_point_in_time_shows_what_it_held(shop, proxy, live):
    live.create([{"_id": key, "text": f"water {key}"} for key in "abc"]).enrich()
    pit = send(proxy.url, "POST", f"/{live.name}/_search/point_in_time?keep_alive=1m").json()
    live.call("DELETE", "_doc/a?refresh")
    body = {"query": W, "pit": {"id": pit["pit_id"], "keep_alive": "1m"}}
    check_agreement(shop, proxy, body, "/_search")
    assert len(send(proxy.url, "POST", "/_search", body).json()["hits"]["hits"]) == 3


@pytest.mark.parametrize(
    "paths",
    [
        "hits.hits._id",
        "hits.total,aggregations.*.buckets.key",
        "**._source.pri*",
        "hits.hits.**",
        "absent",
    ],
)
def test_filter_path(shop, proxy, paths):
    body = {"query": {"match": {"text": "twin offer"}}} | EXTRAS["terms"]
    ours, theirs = (
        send(s.url, "POST", f"/shop/_search?filter_path={paths}", body) for s in (proxy, shop)
    )
    assert outcome(ours) == "true"
    ours, theirs = ours.json(), theirs.json()
    for answer in (ours, theirs):
        hits = answer.get("hits", {}).get("hits", [])
        hits[:] = sorted((hit | {"_score": 0} for hit in hits), key=str)
    assert ours == theirs


@pytest.mark.parametrize(("reason", "body"), [*KEPT.items(), *(("no-words", b) for b in WORDLESS)])
def test_a_request_that_keeps_the_engines_order(shop, proxy, reason, body):
    ours, theirs = (send(server.url, "POST", "/shop/_search", body) for server in (proxy, shop))
    assert (outcome(ours), parsed(ours)) == (reason, parsed(theirs))


@pytest.mark.parametrize("body", BAD)
def test_a_bad_request_gets_the_engines_own_error(shop, proxy, body):
    ours, theirs = (send(server.url, "POST", "/shop-b/_search", body) for server in (proxy, shop))
    assert (ours.status, ours.data) == (theirs.status, theirs.data)
    assert (ours.status >= 400, outcome(ours) in ("true", "failed")) == (True, False)


def test_a_multi_search_answers_as_its_searches_do_alone(shop, proxy):
    searches = [
        ({}, {"query": W, "size": 3}),
        (
            {"index": ["shop-a", "shop-b"], "preference": "p"},
            {"query": MATCH} | EXTRAS["highlight"],
        ),
        ({"index": "shop-plain"}, {"query": W}),
        ({}, KEPT["sort"]),
        ({"index": "absent"}, {"query": W}),
        ({"routing": None}, {"query": W}),
    ]
    lines = "".join(f"{json.dumps(part)}\n" for search in searches for part in search)
    response = send(proxy.url, "POST", "/shop/_msearch", lines)
    assert (
        outcome(response) == "rescored, rescored, not-enriched, sort, engine-error, unknown-feature"
    )
    theirs = parsed(send(shop.url, "POST", "/shop/_msearch", lines))["responses"]
    for number, answer in enumerate(parsed(response)["responses"]):
        alone = parsed(send(proxy.url, "POST", "/shop/_search", searches[number][1]))
        expected = alone | {"status": 200} if number < 2 else theirs[number]
        assert answer | {"took": 0} == expected | {"took": 0}


def test_the_users_numbers_stay_as_written_in_both_directions(proxy, gateway):
    source = '{"sku":1.10,"price":1e1,"stock":12345678901234567,"text":"water zorblat \\u00e9"}'
    bounds = '{"gte":9.99999999999999999999990,"lt":1.10e1}'  # a float would change both
    body = (
        '{"query":{"bool":{"must":{"match":{"text":"zorblat"}},"filter":{"range":{"price":%s}}}}}'
    )
    assert source in send(proxy.url, "POST", "/shop/_search", body % bounds).data.decode()
    assert send(proxy.url, "GET", "/shop-a/_source/exact").data.decode() == source
    senserank.wrap(OpenSearch(gateway.url)).search(index="shop", body=body % bounds)
    sent = [seen.body.decode() for seen in gateway.seen if b'"range"' in seen.body]
    assert (senserank.last_outcomes(), [bounds in text for text in sent]) == (["rescored"], [True])


def test_a_scroll_keeps_the_engines_order(shop, proxy):
    def scrolled(server):
        response, keys = (
            send(server.url, "POST", "/shop/_search?scroll=1m", {"query": W, "size": 70}),
            [],
        )
        while hits := response.json()["hits"]["hits"]:
            assert server is shop or outcome(response) == "scroll"
            keys += keys_of(hits)
            following = {"scroll_id": response.json()["_scroll_id"], "scroll": "1m"}
            response = send(server.url, "POST", "/_search/scroll", following)
        return keys

    assert scrolled(proxy) == scrolled(shop) != []
