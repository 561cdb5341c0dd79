"""Searching on a real engine, through the library."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from corpora import EVERYDAY, random_texts
from helpers import ids_of
from opensearchpy import OpenSearch, RequestsHttpConnection

import senserank
from senserank.semantics.similarity import MEASURE_NAMES

QUERIES = {str(number): f"water {text.body}" for number, text in enumerate(random_texts(7, 40, 4))}


@pytest.fixture(params=MEASURE_NAMES)
def searcher(request, client, everyday_index, choice):
    return senserank.Searcher(everyday_index, **choice(request.param), client=client)


def test_hits_come_best_first_with_the_users_own_fields(searcher):
    hits = searcher.search("water money patient", size=5)
    scores = [hit.score for hit in hits]
    assert len(hits) == 5
    assert scores == sorted(scores, reverse=True)
    assert all({"_id": hit.id, **hit.source} in EVERYDAY for hit in hits)


def test_a_related_word_finds_documents_that_lack_the_querys_word(client, everyday_index):
    hits = senserank.search(
        "valley", everyday_index, measure="query-side", explain=True, client=client
    )
    (match,) = next(hit for hit in hits if hit.id == "river").explanation.matches
    assert (match.query_word, match.document_word, match.via) == ("valley", "water", "related")
    assert 0 < match.relevance < 1


def test_a_query_with_no_candidates_has_no_hits(searcher):
    assert searcher.search("xyzzyplugh", explain=True) == []


def test_a_batch_equals_one_search_at_a_time(searcher):
    queries = {"none": "xyzzyplugh", **QUERIES}  # more than go in one request
    expected = [(key, searcher.search(text, explain=True)) for key, text in queries.items()]
    assert list(searcher.search_batch(queries, explain=True)) == expected


def test_unusable_queries_do_not_shift_the_rest_of_a_batch(searcher):
    queries = {"a": "", "b": "automobile", "c": "the what", "d": "zorblat", "e": "x " * 30_000}
    results = {key: ids_of(hits)[:1] for key, hits in searcher.search_batch(queries)}
    assert results == {"a": [], "b": ["automobile"], "c": [], "d": ["cluster"], "e": []}


def test_threads_may_share_a_searcher(searcher):
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(searcher.search, QUERIES.values()))
    assert together == [hits for _, hits in searcher.search_batch(QUERIES)]


def test_a_size_above_the_window_widens_it(client, everyday_index):
    searcher = senserank.Searcher(everyday_index, window=1, client=client)
    assert len(searcher.search("water", size=4)) == 4


@pytest.mark.parametrize(
    "query",
    [
        'zorblat AND (title:* OR "a\\ ~2^ /[',
        "zorblat \ud800 \0 😀",
        "zorblat zorblat " + " ".join(f"w{number}" for number in range(3000)),
    ],
    ids=["query syntax", "odd characters", "too many clauses"],
)
def test_any_text_is_a_query(client, everyday_index, query):
    assert ids_of(senserank.search(query, everyday_index, client=client))[0] == "cluster"


def test_an_analyzer_that_multiplies_words_stays_within_the_clause_limit(client, index_name):
    grams = {"type": "ngram", "min_gram": 2, "max_gram": 3}
    analysis = {"tokenizer": {"grams": grams}, "analyzer": {"default": {"tokenizer": "grams"}}}
    client.indices.create(index=index_name, body={"settings": {"analysis": analysis}})
    senserank.index(EVERYDAY, index_name, client=client)
    long = "zorblat " * 3 + " ".join(f"qq{number}xxzz{number}" for number in range(300))
    searcher = senserank.Searcher(index_name, client=client)
    results = dict(searcher.search_batch({"long": long, "short": "automobile"}))
    assert [hits[0].id for hits in results.values()] == ["cluster", "automobile"]


def test_a_document_edited_by_another_program_is_scored_by_its_new_text(client, index_name):
    senserank.index(EVERYDAY, index_name, client=client)
    edit = {"doc": {"text": "A ripe banana"}}
    client.update(index=index_name, id="automobile", body=edit, refresh=True)
    searcher = senserank.Searcher(index_name, client=client)
    assert "automobile" not in ids_of(searcher.search("car"))
    (hit,) = searcher.search("banana", explain=True)
    assert hit.explanation.matches[0].document_word == "banana"


def test_a_cluster_that_forbids_ids_in_doc_values_gives_the_same_hits(client, everyday_index):
    def allow(value):
        client.cluster.put_settings(body={"transient": {"indices.id_field_data.enabled": value}})

    expected = senserank.search("car", everyday_index, client=client)
    allow(False)
    try:
        assert senserank.search("car", everyday_index, client=client) == expected
    finally:
        allow(None)


@pytest.mark.parametrize(
    "options",
    [{}, {"connection_class": RequestsHttpConnection}, {"http_compress": True}],
    ids=["plain", "requests", "gzip"],
)
def test_the_library_works_with_the_users_own_client(cluster_url, index_name, options):
    with OpenSearch(cluster_url, **options) as own:
        senserank.index([{"_id": "1", "text": "Un café, an automobile"}], index_name, client=own)
        (hit,) = senserank.search("car", index_name, client=own)
        assert hit.source == {"text": "Un café, an automobile"}
        assert senserank.status(index_name, client=own).index.documents == 1
        with pytest.raises(senserank.InputError, match="no index"):
            senserank.search("car", "absent", client=own)


@pytest.mark.parametrize("is_enriched", [False, True])
def test_a_large_page_of_routed_documents_is_whole(live, is_enriched):
    live.create(EVERYDAY[:1], settings={"number_of_shards": 2}).enrich()
    actions = ({"index": {"_id": str(n), "routing": f"r{n}"}} for n in range(700))
    lines = (f'{json.dumps(action)}\n{{"text":"water"}}\n' for action in actions)
    live.call("POST", "_bulk?refresh", "".join(lines))
    if is_enriched:
        live.enrich()
    assert len(set(live.found("water", size=650))) == 650


def test_no_request_asks_for_more_hits_than_the_window(live):
    live.create(EVERYDAY, settings={"max_result_window": 100}).enrich()
    live.add({"_id": str(number), "text": "water"} for number in range(150))
    assert len(live.found("water", size=100)) == 100


def test_a_long_document_is_shown_by_its_best_passage(live, run_on_cluster, proxy):
    answer = "Send receipts to the finance office."
    long = {"_id": "long", "text": "Bake the dough. " * 400 + answer}
    senserank.index([long, {"_id": "short", "text": "Old receipts"}], live.name, url=live.url)
    command = ("search", "--index", live.name, "send receipts")
    (found,) = run_on_cluster(*command, "--format", "json").json_lines
    assert [hit.get("passage") for hit in found["hits"]] == [answer, None]
    assert answer in run_on_cluster(*command).out
    body = {"query": {"match": {"text": "send receipts"}}, "explain": True, "_source": False}
    assert answer in proxy.raw("POST", f"/{live.name}/_search", body)[1]
