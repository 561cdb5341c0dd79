"""`enrich` finds every change in an index, and reads nothing else."""

import json
import random

import pytest
from corpora import EVERYDAY, random_documents
from gateway import documents_read, is_ours
from helpers import wait_until

import senserank
from senserank.indexer import batch_size, change_tracking

SIZE = len(EVERYDAY)


def wait_for_passes(gateway, live, count=3):
    gateway.seen.clear()
    wait_until(lambda: len(gateway.to(f"/{live.name}?flat_settings")) > count)


def test_the_companion_follows_a_stream_of_random_writes(live, monkeypatch):
    monkeypatch.setattr(batch_size, "BATCH_DOCUMENTS", 20)
    documents = random_documents(5, 200)
    live.create(documents, settings={"number_of_shards": 2}).enrich()
    expected = {item["_id"]: {k: v for k, v in item.items() if k != "_id"} for item in documents}
    rng = random.Random(0)
    with live.watching() as job:
        for step in range(500):
            key, edit = rng.choice(documents[:40])["_id"], {"text": f"river step {step}"}
            if key in expected and step % 5 == 0:
                live.call("DELETE", f"_doc/{key}")
                del expected[key]
            elif key in expected and step % 2:
                live.call("POST", f"_update/{key}", {"doc": edit})
                expected[key] |= edit
            else:
                live.call("PUT", f"_doc/{key}", edit)
                expected[key] = edit
        wait_until(lambda: live.counts() == (len(expected), 0, 0))
        wait_until(lambda: live.companion.count() == len(expected))
    assert job.result().rejected == 0
    hits = live.call("GET", "_search?size=999")["hits"]["hits"]
    assert {hit["_id"]: hit["_source"] for hit in hits} == expected


@pytest.mark.parametrize("seed", range(3))
def test_a_comparison_finds_exactly_the_deleted_documents_and_lost_entries(
    live, gateway, monkeypatch, seed
):
    monkeypatch.setattr(change_tracking, "RANGE_WIDTH", 4)  # so that ranges are split many times
    monkeypatch.setattr(change_tracking, "PAGE", 4)
    rng, documents = random.Random(seed), random_documents(1, 300)
    live.create(documents, settings={"number_of_shards": seed + 1}).enrich()
    deleted = [item["_id"] for item in rng.sample(documents, 7)]
    live.call("POST", "_delete_by_query?refresh", {"query": {"ids": {"values": deleted}}})
    assert (live.enrich().deleted, live.companion.count()) == (7, 293)
    lost = {"query": {"terms": {"seq_no": rng.sample(range(90), 5)}}}
    missing = live.companion.call("POST", "_delete_by_query?refresh", lost)["deleted"]
    assert live.counts() == (293 - missing, 0, missing)
    assert live.enrich(url=gateway.url).written == len(documents_read(gateway)) == missing > 0


def test_a_deleted_companion_is_made_again(live):
    live.create(EVERYDAY).enrich()
    expected = live.ranked("water money")
    live.companion.call("DELETE", "")
    assert (live.counts(), live.ranked("water money")) == ((0, 0, SIZE), expected)
    assert (live.enrich().written, live.counts()) == (SIZE, (SIZE, 0, 0))


def test_a_replica_that_lags_makes_it_skip_nothing(live, gateway):
    live.create(EVERYDAY).enrich()
    live.add(random_documents(1, 30))

    def lag(request, forward):
        """The copy that lists documents lacks the last 20, which the other copy has reported."""
        if request.path.startswith(f"/{live.name}/_search") and b'"sort"' in request.body:
            body, older = json.loads(request.body), {"range": {"_seq_no": {"lt": SIZE + 10}}}
            body["query"] = {"bool": {"filter": [body["query"], older]}}
            return forward(request._replace(body=json.dumps(body).encode()))
        return None

    gateway.hook = lag
    assert (live.enrich(url=gateway.url).written, live.counts()) == (10, (SIZE + 10, 0, 20))
    assert (live.enrich().written, live.counts()) == (20, (SIZE + 30, 0, 0))


def test_with_segment_replication_it_lists_the_primarys_documents(live, gateway):
    live.create(EVERYDAY, settings={"replication.type": "SEGMENT"})
    assert live.enrich(url=gateway.url).written == SIZE
    listings = [seen for seen in gateway.to(f"/{live.name}/_search") if b'"sort"' in seen.body]
    assert {seen.path.rpartition("%7C")[2] for seen in listings} == {"_primary"}


def test_a_rejected_document_is_reported_and_holds_nothing_back(live, gateway, run, tmp_path):
    live.create().call("PUT", "_doc/comment", '{"text": "a" /* the engine allows this */}')
    live.add(EVERYDAY)
    for _ in range(2):
        gateway.seen.clear()
        outcome = run("enrich", "--index", live.name, "--url", gateway.url, "--rejects", "bad")
        lines = map(json.loads, (tmp_path / "bad").read_text().splitlines())
        assert (outcome.status, [line["id"] for line in lines]) == (1, ["comment"])
    assert (documents_read(gateway), live.counts()) == ({"comment"}, (SIZE, 0, 1))


def test_a_rerun_reads_only_what_changed_and_a_new_price_costs_no_profile(live, gateway):
    live.create(EVERYDAY, settings={"number_of_shards": 2}).enrich()
    assert (live.enrich(url=gateway.url).written, documents_read(gateway)) == (0, set())
    live.call("POST", "_update/automobile", {"doc": {"text": "A ripe banana"}})
    live.call("POST", "_update/river", {"doc": {"price": 3}})
    live.call("PUT", "_doc/new", {"text": "The doctor came."})
    assert live.counts() == (SIZE - 1, 1, 1)
    assert live.enrich(url=gateway.url).written == 2
    assert documents_read(gateway) == {"automobile", "river", "new"}
    assert (live.counts(), live.found("car")) == ((SIZE + 1, 0, 0), [])


def test_an_idle_watch_reads_no_documents_and_ends_when_the_index_is_unenriched(live, gateway):
    live.create(EVERYDAY).call("PUT", "_doc/comment", '{"text": "a" /* rejected */}')
    live.enrich()
    with (
        pytest.raises(senserank.InputError, match="unenriched"),
        live.watching(url=gateway.url) as job,
    ):
        live.call("PUT", "_doc/new", {"text": "A zorblat"})
        live.call("DELETE", "_doc/river")
        wait_until(lambda: live.counts() == (SIZE, 0, 1) and live.companion.count() == SIZE)
        wait_for_passes(gateway, live)
        wait_for_passes(gateway, live, 20)
        theirs = [seen for seen in gateway.seen if not is_ours(seen) and seen.body]
        assert {json.loads(seen.body).get("size") for seen in theirs} == {0}
        assert not gateway.to("_bulk") + gateway.to("_refresh")
        senserank.unenrich(live.name, url=live.url)
        job.result(30)


def test_a_watch_outlasts_a_drop_and_reload(live, gateway):
    live.create(EVERYDAY).enrich()
    with live.watching(url=gateway.url):
        wait_for_passes(gateway, live)
        live.call("DELETE", "")
        wait_for_passes(gateway, live)
        live.create(EVERYDAY[:3])
        wait_until(lambda: live.counts() == (3, 0, 0) and live.companion.count() == 3)


def test_a_scan_misses_nothing_across_pages_or_in_a_shrunk_index(live):
    live.create(random_documents(2, 90), settings={"number_of_shards": 4, "number_of_replicas": 0})
    live.call("PUT", "_settings", {"index.blocks.write": True})
    small = live.named(f"{live.name}-small")
    settings = {"index.number_of_shards": 1, "index.blocks.write": None, "max_result_window": 8}
    live.call("POST", f"_shrink/{small.name}?wait_for_active_shards=1", {"settings": settings})
    assert (small.enrich().written, small.counts()) == (90, (90, 0, 0))
