"""The searches of a multi-search go to the engine together, and answer as they do alone."""

import json

import pytest
from corpora import EVERYDAY
from gateway import before_first, is_ours, refusal
from opensearchpy import OpenSearch

import senserank
from senserank.rescorer.dsl.bundles import MAX_BUNDLED

WORDS = list(dict.fromkeys(word for item in EVERYDAY for word in item["text"].split()))
TEXTS = [" ".join(WORDS[at : at + 8]) for at in range(MAX_BUNDLED + 5)]


def body_for(text):
    return {"query": {"match": {"text": text}}, "size": 3}


def hits_of(client, index, texts):
    lines = [part for text in texts for part in ({}, body_for(text))]
    return [answer["hits"] for answer in client.msearch(index=index, body=lines)["responses"]]


def hits_alone(client, index, texts):
    return [client.search(index=index, body=body_for(text))["hits"] for text in texts]


@pytest.fixture
def wrapped(gateway):
    return senserank.wrap(OpenSearch(gateway.url))


def test_each_phase_of_many_searches_is_one_request(wrapped, gateway, everyday_index):
    expected = hits_alone(wrapped, everyday_index, TEXTS)
    gateway.seen.clear()
    assert hits_of(wrapped, everyday_index, TEXTS) == expected
    assert set(senserank.last_outcomes()) == {"rescored"}
    windows = [seen.body.count(b'"size":100') for seen in gateway.seen if not is_ours(seen)]
    assert [count for count in windows if count] == [MAX_BUNDLED, 5]
    pages = [seen for seen in gateway.seen if seen.body.count(b'"size":4') > 1]
    assert [seen.path for seen in pages] == [f"/{everyday_index}/_msearch"] * 2


def test_searches_go_one_by_one_if_the_engine_refuses_them_together(
    wrapped, gateway, everyday_index
):
    expected = hits_alone(wrapped, everyday_index, TEXTS[:3])
    gateway.hook = lambda request, _: refusal(413) if "_msearch" in request.path else None
    assert hits_of(wrapped, everyday_index, TEXTS[:3]) == expected


def test_a_search_whose_hit_is_deleted_between_the_phases_runs_again(wrapped, gateway, live):
    senserank.index(EVERYDAY, live.name, url=live.url)
    texts = TEXTS[0], TEXTS[-1]
    gone = hits_of(wrapped, live.name, texts)[0]["hits"][0]["_id"]

    def is_fetch_phase(request):
        return "_msearch" in request.path and json.dumps(gone).encode() in request.body

    before_first(gateway, is_fetch_phase, lambda: live.call("DELETE", f"_doc/{gone}?refresh"))
    first, _ = hits_of(wrapped, live.name, texts)
    assert senserank.last_outcomes() == ["rescored"] * 2
    assert first == hits_alone(wrapped, live.name, texts[:1])[0]
    assert gone not in [hit["_id"] for hit in first["hits"]]
