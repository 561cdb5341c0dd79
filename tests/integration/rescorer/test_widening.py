"""Widening by true synonyms, and the fallback for a search that finds less than a page."""

import pytest
from corpora import EVERYDAY
from live import Live
from shop import hits_of, outcome, send, serving, words

import senserank
from senserank.semantics.errors import InputError

TITLES = {
    "spigot": "Brass spigot",
    "faucet": "Brass faucet for the garden",
    "steel": "Steel faucet",
    "game": "Tap tap, the video game",
    "hose": "Brass hose coupling",
    **{f"lamp{n}": f"Copper desk lamp, size {n}" for n in range(3)},
    **{f"shade{n}": f"Copper lamp shade, size {n}" for n in range(14)},
    "chair": "Leather armchair",
}
LAMPS = words("copper desk lamp", operator="and")
ALWAYS, FALLBACK = "?senserank_widen=true", "?senserank_widen=fallback"


@pytest.fixture(scope="module")
def store(cluster_url, proxy):
    products = [
        {"_id": key, "title": title, "price": 99 - n, "kind": n % 2}
        for n, (key, title) in enumerate(TITLES.items())
    ]
    Live(cluster_url, "hardware").create([*EVERYDAY, *products]).enrich(fields=["title", "text"])
    return Live(proxy.url, "hardware")


def search(store, switch, body):
    return store.call("POST", f"_search{switch}", body)["hits"]


def ranked(hits):
    return [(hit["_id"], hit["_score"]) for hit in hits]


def found(store, switch, query, **more):
    return [hit["_id"] for hit in search(store, switch, {"query": query, **more})["hits"]]


@pytest.mark.parametrize(
    ("query", "gained"),
    [
        (words("spigot"), {"faucet", "steel"}),
        (words("spigot", fuzziness="AUTO"), {"faucet", "steel"}),
        ({"query_string": {"query": "spigot"}}, {"faucet", "steel"}),
        (words("brass spigot", operator="and"), {"faucet"}),
        ({"match": {"title": {"query": "brass spigot", "operator": "AND"}}}, {"faucet"}),
        (words("steel spigot garden", minimum_should_match=2), {"faucet", "steel"}),
        ({"simple_query_string": {"query": "steel spigot", "default_operator": "and"}}, {"steel"}),
        ({"bool": {"must": words("spigot"), "must_not": words("steel")}}, {"faucet"}),
        ({"bool": {"must": words("brass"), "filter": words("spigot")}}, set()),
        ({"match_phrase": {"title": "brass spigot"}}, set()),
        ({"query_string": {"query": "spigot AND brass"}}, set()),
    ],
)
def test_only_true_synonyms_change_what_matches(store, query, gained):
    plain, widened = (set(found(store, switch, query)) for switch in ("", ALWAYS))
    assert widened == plain | gained
    assert plain.isdisjoint(gained)


@pytest.mark.parametrize("options", [{}, {"operator": "and"}])
def test_a_synonym_is_highlighted(store, options):
    body = {"query": words("steel spigot", **options), "highlight": {"fields": {"title": {}}}}
    marked = {hit["_id"]: hit["highlight"]["title"] for hit in search(store, ALWAYS, body)["hits"]}
    assert marked["steel"] == ["<em>Steel</em> <em>faucet</em>"]


@pytest.mark.parametrize(
    ("switch", "query", "count"), [(ALWAYS, words("spigot"), 3), (FALLBACK, LAMPS, 17)]
)
def test_a_widened_search_counts_the_same_however_it_is_asked(store, switch, query, count):
    body = {"query": query, "aggs": {"all": {"filter": {"match_all": {}}}}}
    for extra, reason in (
        ({}, "true"),
        ({"size": 0}, "no-hits-asked"),
        ({"sort": "price"}, "sort"),
    ):
        response = send(store.url, "POST", f"/{store.name}/_search{switch}", body | extra)
        answer = response.json()
        counts = answer["hits"]["total"]["value"], answer["aggregations"]["all"]["doc_count"]
        assert (outcome(response), counts) == (reason, (count, count))
    as_number = f"{switch}&rest_total_hits_as_int=true"
    assert search(store, as_number, body)["total"] == count
    assert store.call("POST", f"_count{switch}", {"query": query})["count"] == count


def test_widening_keeps_a_clauses_boost(proxy):
    plain, faint = (
        hits_of(proxy, {"query": words("motorcar", boost=boost)}, x_senserank_widen="true")[0]
        for boost in (1, 0.01)
    )
    assert faint["_score"] == pytest.approx(plain["_score"] / 100, 0.01)


def test_the_fallback_leaves_a_full_page_alone(store):
    for size, is_widened in ((3, False), (4, True)):
        body = {"query": LAMPS, "size": size}
        response = send(store.url, "POST", f"/{store.name}/_search{FALLBACK}", body)
        assert ("x-senserank-widened" in response.headers) == is_widened
        assert (response.json()["hits"] != search(store, "", body)) == is_widened


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("lether armchiar", "chair"),
        ("cheap leather armchair", "chair"),
        ("brass garden spigot", "faucet"),
    ],
)
def test_the_fallback_forgives_typos_missing_words_and_synonyms(store, text, first):
    query = words(text, operator="and")
    assert (found(store, "", query), found(store, FALLBACK, query)[:1]) == ([], [first])


def test_the_fallback_keeps_every_filter(store):
    filters = {"filter": {"term": {"kind": 1}}, "must_not": {"ids": {"values": ["shade1"]}}}
    query, cheap = {"bool": {"must": LAMPS, **filters}}, {"range": {"price": {"gte": 85}}}
    assert set(found(store, FALLBACK, query, post_filter=cheap)) == {
        *("lamp0", "lamp2", "shade3", "shade5")
    }


@pytest.mark.parametrize("sort", [[], ["_score", "price"], ["price"]])
def test_strict_matches_come_first_and_pages_neither_repeat_nor_skip(store, sort):
    body = {"query": LAMPS, "sort": sort, "size": 5, "explain": True}
    pages = [search(store, FALLBACK, body | {"from": start})["hits"] for start in range(0, 20, 5)]
    hits = [hit for page in pages for hit in page]
    assert [hit["_id"][:4] for hit in hits] == ["lamp"] * 3 + ["shad"] * 14
    assert len({hit["_id"] for hit in hits}) == 17
    assert ranked(search(store, FALLBACK, body | {"from": 2})["hits"]) == ranked(hits[2:7])
    for page, following in zip(pages, [*pages[1:], []], strict=True) if sort else ():
        after = {"search_after": page[-1]["sort"]}
        assert search(store, FALLBACK, body | after)["hits"] == following
    if sort != ["price"]:
        scores = [hit["_score"] for hit in hits]
        assert scores == sorted(scores, reverse=True)
        assert [hit["_explanation"]["value"] for hit in hits] == pytest.approx(scores, 1e-5)


@pytest.mark.parametrize(
    "facet",
    [
        {"match_phrase": {"title": "desk lamp"}},
        {"match": {"title": {"query": "desk lamp", "operator": "and"}}},
    ],
)
def test_the_fallback_keeps_a_facet_that_is_sent_as_words(store, facet):
    query = {"bool": {"must": [facet, words("cheap copper", operator="and")]}}
    assert set(found(store, FALLBACK, query)) == {"lamp0", "lamp1", "lamp2"}


def test_a_widened_hit_matches_its_clauses_name(store):
    hits = search(store, ALWAYS, {"query": words("spigot", _name="words")})["hits"]
    assert [hit["matched_queries"] for hit in hits] == [["words"]] * 3


def test_the_fallback_shows_no_collapsed_group_twice(store):
    hits = search(store, FALLBACK, {"query": LAMPS, "collapse": {"field": "kind"}})["hits"]
    assert [hit["_id"][:4] for hit in hits] == ["lamp", "lamp"]


def test_the_fallback_can_be_the_default_of_a_proxy_or_a_client(store, client, cluster_url):
    with serving(cluster_url, "--widen", "fallback") as (url, _):
        assert len(found(Live(url, store.name), "", LAMPS)) == 10
        assert len(found(Live(url, store.name), "?senserank_widen=false", LAMPS)) == 3
    wrapped = senserank.wrap(client, widen="fallback")
    assert wrapped.count(index=store.name, body={"query": LAMPS})["count"] == 17
    with pytest.raises(InputError, match="'sometimes'"):
        senserank.wrap(client, widen="sometimes")
