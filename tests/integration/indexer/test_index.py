"""Indexing on a real engine: what is stored, and when a model is reused or fitted again."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from corpora import EVERYDAY, random_documents
from gateway import refusal
from helpers import ids_of, stored_ids, write_lines

import senserank
from senserank.indexer import batch_size, sampler
from senserank.indexer.jobs import runner
from senserank.indexer.jobs.index import IndexJob
from senserank.indexer.training import REFIT_GROWTH
from senserank.semantics.similarity import MEASURE_NAMES

THREE = EVERYDAY[:3]
OUTGROWN = random_documents(1, REFIT_GROWTH * len(THREE))


@pytest.fixture
def index(client, index_name):
    return lambda given, **options: senserank.index(given, index_name, client=client, **options)


@pytest.fixture
def found(client, index_name):
    return lambda query: ids_of(senserank.search(query, index_name, client=client))


@pytest.fixture
def status(client, index_name):
    return lambda: senserank.status(index_name, client=client).index


def test_a_document_is_stored_exactly_as_given(live, tmp_path):
    text = '{"sku":1.10,"_senserank":"mine","text":"An automobile \\u00e9","deep":{"a": [1e3 ]}}'
    path = write_lines(tmp_path / "a.jsonl", [text.replace("{", '{"_id":"1",', 1)])
    senserank.index(path, live.name, url=live.url)
    assert (live.source("1"), live.counts(), live.found("car")) == (text, (1, 0, 0), ["1"])


@pytest.mark.parametrize("is_new", [True, False])
def test_only_a_new_small_index_is_merged(live, gateway, is_new):
    if not is_new:
        live.create()
    documents = random_documents(1, 2 * batch_size.BATCH_DOCUMENTS)
    senserank.index(documents, live.name, url=gateway.url)
    assert [seen.path.split("/")[1] for seen in gateway.to("_forcemerge")] == [live.name] * is_new
    (copies,) = live.call("GET", "_segments")["indices"][live.name]["shards"].values()
    assert copies[0]["num_search_segments"] == 1 or not is_new


def test_a_new_index_that_may_not_be_merged_is_loaded_all_the_same(live, gateway):
    gateway.hook = lambda request, _: refusal(403) if "_forcemerge" in request.path else None
    documents = random_documents(1, 2 * batch_size.BATCH_DOCUMENTS)
    assert senserank.index(documents, live.name, url=gateway.url).written == len(documents)
    assert live.counts() == (len(documents), 0, 0)


def test_a_profile_is_of_the_text_that_a_pipeline_stored(live):
    replacing = {"processors": [{"set": {"field": "text", "value": "A physician"}}]}
    live.call("PUT", f"/_ingest/pipeline/{live.name}", replacing)
    live.create(settings={"default_pipeline": live.name})
    senserank.index(THREE[:1], live.name, url=live.url)
    stored = senserank.stored_senses("automobile", live.name, url=live.url)
    assert stored.is_current
    assert any("physician" in item.sense.synonyms for item in stored.senses)


def test_loading_new_prices_keeps_every_profile_current(live):
    senserank.index(THREE, live.name, url=live.url)
    report = senserank.index([item | {"price": 2} for item in THREE], live.name, url=live.url)
    assert (report.written, report.unchanged, live.counts()) == (3, 0, (3, 0, 0))
    assert live.enrich().written == 0


def test_the_next_run_profiles_documents_that_an_interrupted_one_only_stored(live):
    senserank.index(EVERYDAY[3:], live.name, url=live.url)
    live.add(THREE)
    assert senserank.index(THREE, live.name, url=live.url).unchanged == 3
    assert live.counts() == (len(EVERYDAY), 0, 0)


def test_a_later_run_reuses_the_model(index, found, status):
    first = index(EVERYDAY)
    second = index([{"_id": "new", "text": "The doctor came."}])
    assert (first.fitted, second.fitted, second.model) == (True, False, first.model)
    assert "new" in found("physician")
    assert status().current == len(EVERYDAY) + 1


def test_loading_the_same_documents_again_is_no_growth(index, status):
    reports = [index(THREE * REFIT_GROWTH) for _ in range(2)]
    assert [report.fitted for report in reports] == [True, False]
    assert (status().documents, status().sample_size) == (3, 3)


def test_a_word_that_the_model_never_saw_matches_and_scores(choice, client, index, index_name):
    index(EVERYDAY)
    assert not index([{"_id": "new", "text": "Frobnicators need oil."}]).fitted
    for measure in MEASURE_NAMES:
        hits = senserank.search("frobnicator", index_name, **choice(measure), client=client)
        assert ids_of(hits) == ["new"]
    hits = senserank.search("frobnicator", index_name, measure="query-side", client=client)
    assert hits[0].score > 0


def test_a_corpus_that_outgrows_its_sample_is_refitted(index, found, status):
    first, second = index(THREE), index(OUTGROWN)
    assert second.fitted
    assert second.model != first.model
    assert second.updated_to_model == 3
    after = status()
    assert (after.sample_size, after.current, after.stale) == (3 + len(OUTGROWN),) * 2 + (0,)
    assert "automobile" in found("red car in a dry garage")


def test_many_small_runs_refit_too(index):
    fitted = [index([document]).fitted for document in EVERYDAY[: REFIT_GROWTH + 1]]
    assert fitted == [True, *[False] * (REFIT_GROWTH - 2), True, False]


def test_a_model_of_a_full_sample_is_kept(index, monkeypatch):
    monkeypatch.setattr(sampler, "MAX_DOCUMENTS", 2)
    assert [index(given).fitted for given in (THREE, OUTGROWN)] == [True, False]


def test_a_refit_keeps_numbers_to_the_digit(client, index, index_name, tmp_path):
    numbers = '"price":1.10,"big":123456789012345678901234567890,"deep":{"list":[1e3,-0.0]}'
    numbers += ',"long":0.12345678901234567890123'
    index(write_lines(tmp_path / "a.jsonl", [f'{{"_id":"n","text":"sums",{numbers}}}']))
    assert index(OUTGROWN).updated_to_model == 1
    connection = client.transport.get_connection()  # the client itself would parse the numbers
    assert numbers in connection.perform_request("GET", f"/{index_name}/_source/n")[2]


def test_the_next_run_finishes_an_interrupted_refit(index, found, status, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    index(THREE)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(IndexJob, "_update_stale", interrupt)
        index(OUTGROWN)
    assert status().stale == 3
    assert "automobile" in found("red car in a dry garage")
    assert index(OUTGROWN[:1]).updated_to_model == 3
    assert status().stale == 0


def test_an_open_searcher_follows_a_refit(client, index, index_name):
    index(THREE)
    searcher = senserank.Searcher(index_name, client=client)
    index(OUTGROWN)
    fresh = senserank.Searcher(index_name, client=client)
    assert searcher.search("river water") == fresh.search("river water") != []


def test_an_index_that_keeps_the_text_out_of_source_is_loaded_with_a_warning(live, caplog):
    live.create(
        mappings={"_source": {"excludes": ["text"]}, "properties": {"text": {"type": "text"}}}
    )
    assert senserank.index(THREE, live.name, url=live.url).written == 3
    assert "will keep the engine's order: it keeps 'text' out of _source" in caplog.text
    assert not senserank.index(OUTGROWN, live.name, url=live.url).fitted
    assert "automobile" in live.found("red automobile")


def test_an_existing_index_keeps_its_mapping_and_its_documents_are_scored(
    client, index, index_name, found, status
):
    properties = {"title": {"type": "text"}, "text": {"type": "text", "analyzer": "english"}}
    mappings = {"dynamic": "strict", "_meta": {"owner": "shop"}, "properties": properties}
    client.indices.create(index=index_name, body={"mappings": mappings})
    client.index(index=index_name, id="theirs", body={"text": "A blue automobile."})
    index(THREE)
    after = client.indices.get_mapping(index=index_name)[index_name]["mappings"]
    assert after == mappings
    assert (status().current, status().not_enriched) == (3, 1)
    assert set(found("automobile")) == {"theirs", "automobile"}


def test_an_alias_shares_the_model_of_its_index(client, index, index_name):
    first = index(THREE)
    client.indices.put_alias(index=index_name, name=f"{index_name}-alias")
    second = senserank.index(EVERYDAY[3:4], f"{index_name}-alias", client=client)
    assert (second.model, second.written) == (first.model, 1)


def test_an_index_that_is_made_again_gets_a_new_model(client, index, index_name):
    index(EVERYDAY)
    client.indices.delete(index=index_name)
    assert index(THREE).fitted


def test_a_machine_with_an_empty_cache_needs_only_the_cluster(
    client, everyday_index, monkeypatch, tmp_path
):
    expected = senserank.search("car", everyday_index, client=client)
    monkeypatch.setenv("SENSERANK_CACHE", str(tmp_path))
    assert senserank.search("car", everyday_index, client=client) == expected
    assert [folder.name for folder in tmp_path.iterdir()] == ["arrays"]


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("measure", MEASURE_NAMES)
def test_a_tiny_corpus_works(choice, client, index, index_name, size, measure):
    assert index(EVERYDAY[:size]).written == size
    hits = senserank.search(
        "automobile", index_name, **choice(measure), explain=True, client=client
    )
    assert ids_of(hits) == ["automobile"]


@pytest.mark.parametrize(
    "document",
    [{}, {"text": ""}, {"title": None, "text": None}, {"text": " \n"}, {"text": "the, of."}],
    ids=str,
)
def test_a_corpus_with_no_words_is_stored_and_can_grow(
    choice, client, index, index_name, found, document
):
    report = index([{"_id": "empty", **document}])
    assert (report.written, report.rejected) == (1, 0)
    assert found("car") == []
    index(THREE[:1])
    for measure in MEASURE_NAMES:
        hits = senserank.search("car", index_name, **choice(measure), explain=True, client=client)
        assert ids_of(hits) == ["automobile"]


def test_of_two_documents_with_one_id_the_later_wins(client, index, index_name, monkeypatch):
    monkeypatch.setattr(batch_size, "BATCH_DOCUMENTS", 2)
    report = index({"_id": "same", "text": f"version {number}"} for number in range(7))
    assert report.repeated_ids == 6
    assert report.written == 1
    assert client.get(index=index_name, id="same")["_source"]["text"] == "version 6"


def test_documents_without_ids_are_all_kept_and_loading_again_adds_none(client, index, index_name):
    documents = [{"text": "twin"}, {"text": "twin"}, {"text": "other"}]
    assert [index(documents).without_id for _ in range(2)] == [3, 3]
    assert len(stored_ids(client, index_name)) == 3


def test_any_id_comes_back_as_it_was_given(index, found):
    ids = ["a b/c?d#e", "ü漢😀", "007", "-", "AAAA", "x" * 512, 0, Decimal("1.10")]
    index([{"_id": key, "text": "automobile"} for key in ids])
    assert sorted(found("car")) == sorted(map(str, ids))


def test_chosen_fields_may_be_nested_and_are_remembered(index, found):
    first = {"sku": 1, "name": "Sofa", "details": {"notes": ["soft", "automobile seat"]}}
    index([first], fields=["name", "details.notes"], pwf_fields=["name"], id_field="sku")
    index([{"sku": 2, "name": "Physician", "text": "motorcar"}], id_field="sku")
    assert (found("car"), found("doctor")) == (["1"], ["2"])
    with pytest.raises(senserank.InputError, match=r"uses the fields name, details\.notes"):
        index(THREE, fields=["text"])


def test_fields_match_in_any_letter_case(index, found):
    index([{"_ID": "1", "Title": "Zorblat", "TEXT": "An automobile."}])
    assert found("zorblat") == found("car") == ["1"]


def test_two_first_runs_at_once_lose_nothing(client, index, index_name, found):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(index, [EVERYDAY[:10], EVERYDAY[10:]]))
    assert stored_ids(client, index_name) == {item["_id"] for item in EVERYDAY}
    assert (found("car")[0], found("zorblat")[0]) == ("automobile", "cluster")


def test_progress_is_logged_where_there_is_no_terminal(index, monkeypatch, caplog):
    monkeypatch.setattr(runner, "LOG_SECONDS", 0)
    with caplog.at_level("INFO", "senserank"):
        index(THREE, progress=True)
    assert "indexing: 3 of 3 documents" in caplog.messages
