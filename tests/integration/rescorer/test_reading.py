"""What the engine adds to our reading of a query, and what it is asked for besides."""

import pytest
from opensearchpy import OpenSearch

import senserank

GERMAN = [
    {"_id": "coat", "text": "Wir verkaufen eine warme Winterjacke und das Auto"},
    {"_id": "hat", "text": "Die rote Mütze ist für den Winter und für die Berge"},
]


def part_names(hit):
    return [signal.name for signal in hit.explanation.signals]


def test_outside_english_search_finds_compounds_and_counts_the_engine_s_score(live):
    senserank.index(GERMAN, live.name, url=live.url)
    (hit,) = senserank.search("Jacke", live.name, url=live.url, explain=True)
    assert (hit.id, hit.explanation.matches[0].reason) == ("coat", "spelt much alike")
    assert "engine" in part_names(hit)


def test_search_does_without_the_engine_s_score_where_that_is_refused(live, gateway):
    def hook(request, _forward):
        if "include_named_queries_score" in request.path:
            reason = b"unrecognized parameter: [include_named_queries_score]"
            return (
                400,
                {},
                b'{"error": {"type": "illegal_argument_exception", "reason": "%s"}}' % reason,
            )
        return None

    senserank.index(GERMAN, live.name, url=live.url)
    gateway.hook = hook
    (hit,) = senserank.search("Mütze", live.name, url=gateway.url, explain=True)
    assert hit.id == "hat"
    assert "engine" not in part_names(hit)


def test_english_synonyms_do_not_widen_a_query_in_another_language(live):
    senserank.index(GERMAN, live.name, url=live.url)
    client = senserank.wrap(OpenSearch(live.url), widen=True)
    body = {"query": {"match": {"text": "automobile"}}}
    assert client.search(index=live.name, body=body)["hits"]["hits"] == []


@pytest.mark.parametrize("operator", ["or", "and"])
def test_a_widened_query_finds_another_spelling(live, operator):
    documents = [{"_id": "1", "text": "Wi-Fi router"}, {"_id": "2", "text": "wood glue"}]
    senserank.index(documents, live.name, url=live.url)
    client = senserank.wrap(OpenSearch(live.url), widen=True)
    body = {"query": {"match": {"text": {"query": "wifi", "operator": operator}}}}
    hits = client.search(index=live.name, body=body)["hits"]["hits"]
    assert [hit["_id"] for hit in hits] == ["1"]
