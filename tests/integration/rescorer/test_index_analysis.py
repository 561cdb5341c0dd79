"""What the index's own analyzers and mappings find, senserank finds and credits."""

import json
import random

import pytest
from corpora import EVERYDAY
from gateway import refusal
from live import Live
from shop import hits_of, outcome, send, serving, words

RULES = ["ac, air conditioner", "sofa, couch, settee", "k8s => kubernetes"]
PAIRS = [("ac", "air conditioner"), ("red sofa", "red couch"), ("🙂 settee cover", "🙂 sofa cover")]


def products():
    rng = random.Random(0)
    kinds = ["air conditioner", "sofa", "couch", "sofa cover", "couch cover", "air filter"]
    marks = ["red", "large", "portable", "quiet", "white", "modern", "compact", "window"]
    titles = [" ".join([*rng.sample(marks, 2), kind]) for kind in kinds for _ in range(12)]
    titles += ["AC adapter for a laptop computer", "AC adapter for a desk lamp", "Kubernetes guide"]
    return [{"_id": str(n), "title": title} for n, title in enumerate(titles)]


@pytest.fixture(scope="module", params=["synonym_graph", "synonym"])
def store(request, cluster_url):
    analysis = {
        "filter": {
            "own": {"type": request.param, "synonyms": RULES},
            "grams": {"type": "edge_ngram", "min_gram": 1, "max_gram": 9},
        },
        "analyzer": {
            "as_you_type": {"tokenizer": "standard", "filter": ["lowercase", "own", "grams"]},
            "stored": {"tokenizer": "standard", "filter": ["lowercase", "porter_stem"]},
            "asked": {"tokenizer": "standard", "filter": ["lowercase", "own", "porter_stem"]},
        },
    }
    title = {"type": "text", "analyzer": "stored", "search_analyzer": "asked"}
    title["fields"] = {
        "start": {"type": "text", "search_analyzer": "as_you_type", "analyzer": "stored"}
    }
    live = Live(cluster_url, f"with-{request.param}").create(
        products(), settings={"analysis": analysis}, mappings={"properties": {"title": title}}
    )
    live.enrich(fields=["title"], pwf_fields=["title"])
    return live


def titles(server, index, text, **more):
    body = {"query": {"match": {"title": text}}, **more}
    return [hit["_source"]["title"] for hit in hits_of(server, body, f"/{index.name}/_search")]


def test_an_abbreviation_finds_what_it_stands_for(proxy, store):
    for server in (store, proxy):
        assert all("air conditioner" in title for title in titles(server, store, "ac", size=5))
    assert store.found("k8s") == [str(len(products()) - 1)]


@pytest.mark.parametrize("pair", PAIRS)
def test_synonymous_queries_share_their_best_hits(proxy, store, pair):
    path = f"/{store.name}/_search"
    first, second = (
        {hit["_id"] for hit in hits_of(proxy, {"query": words(t)}, path)} for t in pair
    )
    assert len(first & second) >= 8
    assert len(set(store.found(pair[0])) & set(store.found(pair[1]))) >= 8


def test_a_synonym_counts_once_and_is_explained(proxy, store):
    body = {"query": words("settee cover"), "explain": True}
    hits = hits_of(proxy, body, f"/{store.name}/_search")
    by_word = [part["description"] for part in hits[0]["_explanation"]["details"][0]["details"]]
    assert all("cover" in hit["_source"]["title"] for hit in hits)
    assert sorted(text.split()[0] for text in by_word) == ["cover", "settee"]
    assert "a synonym in your index" in json.dumps(by_word)


def test_synonyms_are_read_with_our_right_or_else_said_to_be_skipped(gateway, store):
    forbidden = {"x-user"}
    gateway.hook = lambda seen, _: (
        refusal(403) if "_analyze" in seen.path and forbidden & seen.headers.keys() else None
    )
    with serving(gateway.url) as (url, _):
        for skipped in (None, "synonyms"):
            body = {"query": words("ac")}
            response = send(url, "POST", f"/{store.name}/_search", body, x_user="a")
            assert outcome(response) == "true"
            assert response.headers.get("x-senserank-skipped") == skipped
            forbidden.add("host")  # in every request


def test_an_index_without_synonyms_is_not_asked_for_them(gateway, everyday_index):
    assert Live(gateway.url, everyday_index).found("car")
    assert not gateway.to("_analyze")


def test_search_finds_what_subfields_and_copies_find(live):
    grams = {"type": "edge_ngram", "min_gram": 3, "max_gram": 9}
    analyzer = {"tokenizer": "standard", "filter": ["lowercase", "grams"]}
    subfield = {"type": "text", "analyzer": "grams", "search_analyzer": "standard"}
    properties = {
        "text": {"type": "text", "copy_to": "all", "fields": {"start": subfield}},
        "brand": {"type": "keyword", "copy_to": "all"},
        "all": {"type": "text"},
    }
    live.create(
        [*EVERYDAY, {"_id": "z", "text": "A Quillomatic printer", "brand": "Zorvex"}],
        settings={"analysis": {"filter": {"grams": grams}, "analyzer": {"grams": analyzer}}},
        mappings={"properties": properties},
    ).enrich(fields=["text"])
    assert live.found("zorvex") == live.found("quillo") == ["z"]
