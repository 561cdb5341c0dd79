"""`enrich` on an index that its application goes on using."""

import json
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from corpora import EVERYDAY, random_documents
from gateway import refusal
from helpers import wait_until

import senserank
from senserank.indexer import assessing, batching, following

SIZE = len(EVERYDAY)


def before_first(gateway, part, action):
    """Runs `action` just before the engine gets the first such request."""
    pending = [action]

    def hook(request, _forward):
        if part in request.path and pending:
            pending.pop()()

    gateway.hook = hook


def test_the_users_fields_stay_to_the_digit(live):
    text = (
        '{"sku":1.10,"text":"An automobile \\u00e9 \\ud83d cut","e":1e3,'
        '"big":123456789012345678901,'
        '"deep":{"list":[-0.0, null,  0.12345678901234567890123]},"a.b":""}'
    )
    properties = {"sku": {"type": "keyword"}, "big": {"type": "keyword"}}
    live.create(EVERYDAY[1:], mappings={"properties": properties})
    live.call("PUT", "_doc/n", text)
    assert live.enrich().written == SIZE
    assert live.own_source("n") == text
    assert live.count({"term": {"sku": "1.10"}}) == 1
    (hit,) = senserank.search("car", live.name, url=live.url)
    assert hit.source["text"] == "An automobile é \ud83d cut"
    senserank.unenrich(live.name, url=live.url)
    assert live.raw("GET", "_source/n")[1] == text


def test_versions_routing_meta_and_pipelines_keep_working(live):
    counting = {"processors": [{"script": {"source": "ctx.runs = (ctx.runs ?: 0) + 1"}}]}
    live.call("PUT", f"/_ingest/pipeline/{live.name}", counting)
    properties = {"text": {"type": "text"}, "runs": {"type": "long"}}
    mappings = {"dynamic": "strict", "_meta": {"owner": "shop"}, "_routing": {"required": True}}
    mappings["properties"] = properties
    live.create(mappings=mappings, settings={"number_of_shards": 3, "default_pipeline": live.name})
    for routing, text in (("a", "automobile"), ("b", "physician")):  # one id on two shards
        live.call(
            "PUT", f"_doc/1?routing={routing}&version=5&version_type=external", {"text": text}
        )
    assert live.enrich().written == 2
    stored = live.call("GET", "_doc/1?routing=b")
    assert (stored["_version"], stored["_routing"], stored["_source"]["runs"]) == (5, "b", 1)
    for query, text in (("car", "automobile"), ("doctor", "physician")):
        assert [h.source["text"] for h in senserank.search(query, live.name, url=live.url)] == [
            text
        ]
    live.call("PUT", "_doc/1?routing=a&version=6&version_type=external", {"text": "next"})
    assert live.call("GET", "_source/1?routing=a") == {"text": "next", "runs": 1}
    after = live.call("GET", "_mapping")[live.name]["mappings"]
    del after["properties"]["_senserank"]
    assert after == mappings


@pytest.mark.parametrize("moment", ["_source=false", "_bulk?filter_path"], ids=["read", "write"])
def test_a_concurrent_write_wins_and_a_deletion_lasts(live, gateway, moment):
    live.create(EVERYDAY[3:]).enrich()
    live.add(EVERYDAY[:3])
    first, second, _ = (item["_id"] for item in EVERYDAY[:3])

    def application():
        live.call("PUT", f"_doc/{first}", {"text": "A ripe banana"})
        live.call("DELETE", f"_doc/{second}")

    before_first(gateway, moment, application)
    assert live.enrich(url=gateway.url).rejected == 0
    assert json.loads(live.own_source(first)) == {"text": "A ripe banana"}
    assert live.raw("GET", f"_doc/{second}")[0] == 404
    assert live.counts() == (SIZE - 1, 0, 0)


def test_a_write_that_reuses_the_version_wins_too(live, gateway):
    live.create(EVERYDAY).enrich()
    path = "_doc/x?version=7&version_type=external_gte"
    live.call("PUT", path, {"text": "old"})
    before_first(gateway, "_source=false", lambda: live.call("PUT", path, {"text": "new"}))
    live.enrich(url=gateway.url)
    assert live.own_source("x") == '{"text":"new"}'


@pytest.mark.parametrize("answer", [None, refusal(429)], ids=["delayed", "refused"])
def test_a_deletion_lasts_though_the_engine_has_forgotten_it(live, gateway, answer):
    live.create(EVERYDAY, settings={"gc_deletes": "1s"}).enrich()
    live.add([{"_id": "x", "text": "doomed"}])
    pending = [True]

    def hook(request, _forward):
        if "pipeline=_none" in request.path and pending and pending.pop():
            live.call("DELETE", "_doc/x")
            time.sleep(1.6)
            return answer
        return None

    gateway.hook = hook
    assert live.enrich(url=gateway.url).written == 0
    assert live.raw("GET", "_doc/x")[0] == 404


def test_nothing_is_lost_under_a_stream_of_random_writes(live, monkeypatch):
    monkeypatch.setattr(batching, "BATCH_DOCUMENTS", 20)
    documents = random_documents(5, 200)
    live.create(documents, settings={"number_of_shards": 2}).enrich()
    expected = {item["_id"]: {k: v for k, v in item.items() if k != "_id"} for item in documents}
    chance, stop = random.Random(0), threading.Event()
    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(live.enrich, watch=0.01, stop=stop)
        for step in range(500):
            key, edit = chance.choice(documents[:40])["_id"], {"text": f"river step {step}"}
            if key in expected and step % 5 == 0:
                live.call("DELETE", f"_doc/{key}")
                del expected[key]
            elif key in expected and step % 2:
                live.call("POST", f"_update/{key}?retry_on_conflict=9", {"doc": edit})
                expected[key] |= edit
            else:
                live.call("PUT", f"_doc/{key}", edit)
                expected[key] = edit
        wait_until(lambda: live.counts() == (len(expected), 0, 0))
        stop.set()
        assert watching.result().rejected == 0
    hits = live.call("GET", "_search?size=999&_source_excludes=_senserank")["hits"]["hits"]
    assert {hit["_id"]: hit["_source"] for hit in hits} == expected


@pytest.mark.parametrize(
    ("definition", "reason"),
    [
        ({"mappings": {"_source": {"excludes": ["tag"]}}}, "out of _source"),
        ({"mappings": {"_source": {"includes": ["text"]}}}, "out of _source"),
        ({"mappings": {"_source": {"enabled": False}}}, "no _source"),
        ({"settings": {"final_pipeline": "last"}}, "final pipeline 'last'"),
        ({"settings": {"gc_deletes": "0"}}, "gc_deletes"),
        ({"settings": {"blocks.write": True}}, "index.blocks.write"),
        ({"mappings": {"properties": {"_senserank.profile": {"type": "text"}}}}, "guessed mapping"),
    ],
)
def test_an_unsafe_index_is_refused_before_any_write(live, gateway, run, definition, reason):
    live.create(**definition)
    for more in ([], ["--dry-run"]):
        assert reason in run("enrich", "--index", live.name, "--url", gateway.url, *more).error
    assert {request.method for request in gateway.seen} == {"GET"}


def test_fields_may_be_dotted_nested_arrays_null_or_missing(live):
    documents = [
        {"_id": "deep", "Name": "Sofa", "about": {"notes": ["soft", None, "automobile seat"]}},
        {"_id": "flat", "about.notes": "A physician", "Name": None},
        {"_id": "nested", "parts": [{"body": "zorblat"}, {"body": None}]},
        {"_id": "bare"},
    ]
    live.create(documents, mappings={"properties": {"parts": {"type": "nested"}}})
    live.enrich(fields=["name", "about.notes", "parts.body"], pwf_fields=["name"])
    assert [*map(live.found, ["car", "doctor", "zorblat"])] == [["deep"], ["flat"], ["nested"]]
    assert (live.counts(), live.status().pwf_fields) == ((4, 0, 0), ("Name",))


def test_the_wrong_fields_are_refused_with_the_right_ones_named(live):
    live.create([{"_id": "1", "body": "words"}])
    with pytest.raises(senserank.InputError, match=r"--fields \(found: body\)"):
        live.enrich()
    assert "_senserank" not in live.raw("GET", "_mapping")[1]


def test_a_document_that_cannot_be_rewritten_is_reported_and_kept(live, run_on_cluster, tmp_path):
    live.create(EVERYDAY, mappings={"dynamic": False, "properties": {"text": {"type": "text"}}})
    live.call("PUT", "_doc/comment", '{"text": "a" /* the engine allows this */}')
    live.call("PUT", "_doc/clash", {"text": "b", "year": "unknown"})
    live.call("PUT", "_mapping", {"properties": {"year": {"type": "long"}}})
    for _ in range(2):
        outcome = run_on_cluster("enrich", "--index", live.name, "--rejects", tmp_path / "bad")
        lines = map(json.loads, (tmp_path / "bad").read_text().splitlines())
        assert (outcome.status, {line["id"] for line in lines}) == (1, {"comment", "clash"})
    assert (live.count(), live.counts()) == (SIZE + 2, (SIZE, 0, 2))


def test_a_rerun_reads_and_writes_only_what_is_new_or_changed(live, gateway):
    live.create(EVERYDAY, settings={"number_of_shards": 2}).enrich()
    assert (live.enrich().written, live.writes()) == (0, 2 * SIZE)
    live.call("POST", "_update/automobile", {"doc": {"text": "A ripe banana"}})
    live.call("POST", "_update/river", {"doc": {"price": 3}})
    live.call("PUT", "_doc/new", {"text": "The doctor came."})
    assert live.counts() == (SIZE - 1, 1, 1)
    assert live.enrich(url=gateway.url).written == 2
    read = {doc["_id"] for seen in gateway.to("_mget") for doc in json.loads(seen.body)["docs"]}
    assert read == {"automobile", "river", "new"}
    assert (live.counts(), live.found("car")) == ((SIZE + 1, 0, 0), [])


def test_an_index_made_again_under_its_name_is_read_from_the_start(live):
    live.create(EVERYDAY).enrich()
    mappings = live.call("GET", "_mapping")[live.name]["mappings"]
    live.call("DELETE", "")
    assert live.create(EVERYDAY[:3], mappings=mappings).enrich().written == 3


def test_a_watch_searches_only_when_something_has_changed(live, gateway):
    live.create(EVERYDAY).enrich()
    stop = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(live.enrich, url=gateway.url, watch=0.05, stop=stop)
        wait_until(lambda: len(gateway.to("_stats")) > 4)
        gateway.seen.clear()
        wait_until(lambda: len(gateway.to("_stats")) > 4)
        assert not gateway.to("_search") + gateway.to("_refresh")
        live.call("PUT", "_doc/new", {"text": "A zorblat"})
        wait_until(lambda: live.counts() == (SIZE + 1, 0, 0))
        senserank.unenrich(live.name, url=live.url)
        with pytest.raises(senserank.InputError, match="unenriched"):
            watching.result(30)
        stop.set()


def test_a_walk_misses_nothing_across_pages_or_in_a_shrunk_index(live, monkeypatch):
    monkeypatch.setattr(following, "PAGE", 8)
    live.create(random_documents(2, 90), settings={"number_of_shards": 4, "number_of_replicas": 0})
    live.call("PUT", "_settings", {"index.blocks.write": True})
    small = live.named(f"{live.name}-small")
    settings = {"index.number_of_shards": 1, "index.blocks.write": None, "max_result_window": 8}
    live.call("POST", f"_shrink/{small.name}?wait_for_active_shards=1", {"settings": settings})
    assert (small.enrich().written, small.counts()) == (90, (90, 0, 0))


def test_a_dry_run_writes_nothing_and_foresees_the_work_and_the_disk(live, gateway):
    live.create(EVERYDAY, settings={"number_of_replicas": 0})
    first = senserank.plan_enrich(live.name, url=gateway.url)
    assert (first.to_write, first.fits_model, live.writes()) == (SIZE, True, SIZE)
    assert first.added_bytes > assessing.MODEL_BYTES
    assert not [seen for seen in gateway.seen if seen.method in ("PUT", "DELETE")]
    assert not gateway.to("_bulk")
    live.enrich()
    documents = random_documents(3, 500)
    plan = senserank.plan_enrich(live.add(documents).name, url=live.url)
    assert (plan.to_write, plan.fits_model) == (500, False)
    plain, ours = (live.named(f"{live.name}-{kind}") for kind in ("plain", "ours"))
    plain.create(documents, mappings={"properties": {"text": {"type": "text"}}})
    senserank.index(documents, ours.name, url=live.url)
    assert 0.5 < plan.added_bytes / (ours.size() - plain.size()) < 3


def test_a_rate_limit_spaces_the_writes(live, gateway):
    live.create(EVERYDAY).enrich()
    live.add(random_documents(4, 30))
    moments = []
    gateway.hook = lambda request, _: moments.append((time.monotonic(), request))
    start = time.monotonic()
    assert live.enrich(url=gateway.url, rate=20).written == 30
    written = 0
    for moment, request in moments:
        written += request.body.count(b"\n") // 2 * ("pipeline=_none" in request.path)
        assert written <= 20 * (moment - start) + 5


def test_search_works_at_every_step_of_a_refit(live, gateway, monkeypatch):
    old = live.create(EVERYDAY).enrich().model
    live.add(random_documents(6, 20))
    searcher, firsts = senserank.Searcher(live.name, url=live.url), []
    monkeypatch.setattr(batching, "BATCH_DOCUMENTS", 10)

    def hook(request, _forward):
        if "pipeline=_none" in request.path:
            live.refresh()
            firsts.append(searcher.search("red car in a dry garage")[0].id)

    gateway.hook = hook
    report = live.enrich(url=gateway.url, refit=True)
    assert (report.fitted, report.written, set(firsts)) == (True, SIZE + 20, {"automobile"})
    assert old != report.model == live.status().model


def test_a_refit_may_change_the_fields(live):
    live.create([{"_id": "1", "text": "bread", "notes": "automobile"}]).enrich()
    with pytest.raises(senserank.InputError, match="--refit"):
        live.enrich(fields=["notes"])
    live.enrich(fields=["notes"], refit=True)
    assert live.found("car") == ["1"]


def test_an_edited_document_ranks_by_its_new_text_even_if_no_page_is_fetched(live):
    live.create(EVERYDAY).enrich()
    live.call("POST", "_update/automobile?refresh", {"doc": {"text": "river water valley"}})
    searcher = senserank.Searcher(live.name, url=live.url)
    ((_, hits),) = searcher.search_batch({"q": "river water valley"}, size=2, sources=False)
    assert "automobile" in [hit.id for hit in hits]


def test_status_counts_before_any_model_and_says_what_it_did_not_check(live, monkeypatch):
    assert (live.create(EVERYDAY).counts(), live.status().model) == ((0, 0, SIZE), None)
    loaded = live.named(f"{live.name}-loaded")
    senserank.index(EVERYDAY, loaded.name, url=live.url)
    monkeypatch.setattr(assessing, "MOST_CHECKED", 4)
    assert loaded.status().unchecked == SIZE - 5
    assert (loaded.enrich().written, loaded.status().unchecked) == (0, 0)


def test_status_advises_a_refit_for_new_words_or_growth_but_not_for_more_of_the_same(live):
    live.create(random_documents(1, 100)).enrich()
    assert live.add(random_documents(2, 100)).status().refit is None
    live.add({"_id": f"n{n}", "text": " ".join(f"w{n}x{k}" for k in range(30))} for n in range(99))
    assert live.status().refit == "the vocabulary has drifted"
    assert "only 100" in live.add(random_documents(3, 300)).status().refit
    live.enrich(refit=True)
    assert live.status().refit is None
