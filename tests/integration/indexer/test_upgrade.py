"""Indexes and models as releases 0.1 and 0.2 left them, and versions that later ones will raise."""

import json
import time
from hashlib import sha256

import pytest
from corpora import EVERYDAY, random_documents, texts_of
from gateway import before_first, refusal
from helpers import write_lines
from live import Live
from shop import outcome, send, words

import senserank
from senserank.engine.cluster import Cluster
from senserank.mappings import entries, model_store, profile_codec
from senserank.mappings.model_store import STORE_INDEX, Store
from senserank.semantics.analysis.languages import PLAIN_ENGLISH
from senserank.semantics.profiles import Sample
from senserank.semantics.training import fit

SIZE = len(EVERYDAY)
FEATURES = {"type": "rank_features"}
OLD_MAPPING = {
    "properties": dict.fromkeys(("senses", "title", "model"), FEATURES)
    | {"profile": {"type": "binary", "doc_values": True}}
}
OLD_VALUES = {"senses": {"02958343-n": 1}, "title": {"7": 1}, "model": {"ab": 1}, "profile": "AQID"}
EXACT = (
    '{"sku":1.10,"text":"water \\u00e9 \\ud83d","e":1e3,'
    '"deep":{"list":[-0.0, null,  0.123456789012345678901]}}'
)
WEIGHTS = {"textsim": 1.0}


def with_old_values(text):
    return f'{text[:-1]},"_senserank":{json.dumps(OLD_VALUES, separators=(",", ":"))}}}'


@pytest.fixture(scope="module")
def old_arrays(cluster_url, wordnet):
    """Those of a model of analysis 1, in the store."""
    model = fit(Sample(texts_of(EVERYDAY), language=PLAIN_ENGLISH), wordnet)
    stored = Store(Cluster.at(cluster_url), "").save_model(model)
    arrays = Live(cluster_url, STORE_INDEX).call("GET", f"_source/model:{stored.id}")["arrays"]
    later = "language_", "lookalikes.", "vocabulary.variants", "vocabulary.usual_lemmas"
    later += ("word_vectors.", "encoder.", "ordered_words")
    later += tuple(f"wordnet.{name}" for name in ("categories", "entry_", "consensus", "max_"))
    return {name: array for name, array in arrays.items() if not name.startswith(later)}


def named(manifest):
    name = sha256(json.dumps(manifest, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    return name[:16], manifest


@pytest.fixture(scope="module")
def old_model(old_arrays):
    """Format 1 has a manifest with no versions."""
    return named({"arrays": old_arrays, "format": 1})


@pytest.fixture
def old(live, old_model):
    """Makes `live` an index of release 0.2, with the field `notes` and tuned weights."""

    def create(index=live, **definition):
        properties = {"_senserank": OLD_MAPPING, "sku": {"type": "keyword"}}
        definition["mappings"] = {"properties": properties, **definition.get("mappings", {})}
        documents = ({"notes": item["text"], "_id": item["_id"]} for item in EVERYDAY)
        index.create((item | {"_senserank": OLD_VALUES} for item in documents), **definition)
        path = "_doc/exact?routing=r&version=5&version_type=external&refresh"
        index.call("PUT", path, with_old_values(EXACT))
        kept, (model, manifest) = live.named(STORE_INDEX), old_model
        fields = {"names": ["notes"], "prominent": []}
        record = {"model": model, "fields": fields, "weights": WEIGHTS, "format": 1}
        kept.call("PUT", f"_doc/model:{model}", manifest)
        kept.call("PUT", f"_doc/index:{index.name}", record)
        kept.call("PUT", f"_doc/progress:{index.name}", {"checked": [99], "format": 1})
        return index

    return create


def test_it_is_searched_at_once_with_its_fields_and_weights_which_outlast_the_refit(
    old, old_model, proxy
):
    index = old()
    hits = senserank.search("car", index.name, url=index.url, explain=True)
    assert (hits[0].id, hits[0].source) == ("automobile", {"notes": EVERYDAY[0]["text"]})
    assert [s.name for s in hits[0].explanation.signals if s.score] == ["textsim"]
    body = {"query": words(fields=["notes"])}
    assert outcome(send(proxy.url, "POST", f"/{index.name}/_search", body)) == "true"
    before = index.everything(), index.found("car")[0]
    assert index.counts() == (0, 0, SIZE + 1)
    report = index.enrich()
    assert (report.written, report.fitted, report.model == old_model[0]) == (SIZE + 1, True, False)
    assert (index.everything(), index.found("car")[0]) == before
    assert (index.counts(), index.status().tuned_weights) == ((SIZE + 1, 0, 0), WEIGHTS)


def test_the_old_indexes_of_an_alias_get_one_companion(old, live):
    parts = [old(live.named(f"{live.name}-{n}"), aliases={live.name: {}}) for n in (1, 2)]
    live.enrich()
    assert (parts[0].companion.name, live.counts()) == (
        parts[1].companion.name,
        (2 * SIZE + 2, 0, 0),
    )


def test_old_values_stay_hidden_from_answers(old, proxy, client):
    def naively_hidden(value):
        if isinstance(value, dict):
            kept = {k: naively_hidden(v) for k, v in value.items() if not k.startswith("_senser")}
            return {k: v for k, v in kept.items() if (k, v) != ("fields", {}) and k != "took"}
        return [*map(naively_hidden, value)] if isinstance(value, list) else value

    index, match = old(), {"match": {"notes": "water"}}
    for path, body in [
        ("_doc/river", None),
        ("_doc/river?pretty", None),
        ("_source/river", None),
        ("_doc/river?_source_includes=_senserank.model,notes", None),
        ("_mget", {"ids": ["river", "absent"]}),
        ("_explain/river?_source=true", {"query": match}),
        ("_search/template", {"source": {"query": {"ids": {"values": ["river"]}}}}),
        ("_search", {"_source": False, "fields": ["_sens*"], "sort": "_doc", "size": 2}),
    ]:
        ours, theirs = (send(s.url, "GET", f"/{index.name}/{path}", body) for s in (proxy, index))
        assert (b"_senserank" in theirs.data, b"_senserank" in ours.data) == (True, False)
        assert naively_hidden(ours.json()) == naively_hidden(theirs.json())
    for path in ("_search", "_search?scroll=1m"):
        answer = send(proxy.url, "POST", f"/{index.name}/{path}", {"query": match}).data
        assert (b"muddy" in answer, b"_senserank" in answer) == (True, False)
    assert "_senserank" not in senserank.wrap(client).get(index=index.name, id="river")["_source"]


def test_the_migration_takes_out_only_the_old_values(old, live, run_on_cluster):
    counting = {"processors": [{"script": {"source": "ctx.runs = 1"}}]}
    live.call("PUT", f"/_ingest/pipeline/{live.name}", counting)
    index = old(settings={"number_of_shards": 2})
    index.call("PUT", "_settings", {"default_pipeline": live.name})
    index.enrich()
    before = index.ranked("car")
    done = run_on_cluster("unenrich", "--index", index.name, "--old-values")
    assert (done.status, f"old values out of {SIZE + 1} documents" in done.out) == (0, True)
    assert index.source("exact?routing=r") == EXACT
    assert '"_version":5,' in index.raw("GET", "_doc/exact?routing=r")[1]
    assert (index.count({"term": {"sku": "1.10"}}), "_senserank" in index.everything()[1]) == (
        1,
        False,
    )
    assert (index.ranked("car"), index.counts()) == (before, (SIZE + 1, 0, 0))
    assert index.enrich().written == 0


def test_unenrich_removes_the_old_values_and_the_record(old):
    index = old()
    assert senserank.unenrich(index.name, url=index.url).written == SIZE + 1
    assert ("_senserank" in index.everything()[1], index.status().model) == (False, None)


def test_the_migration_also_cleans_a_copy_that_does_not_map_the_old_values(live):
    live.create([{"_id": "1", "a": 1, "_senserank": OLD_VALUES}], mappings={"dynamic": False})
    live.add([{"_id": "2", "_senserank": "the user's own"}])
    assert senserank.unenrich(live.name, url=live.url, old_values=True).written == 1
    assert [live.source(key) for key in "12"] == ['{"a":1}', '{"_senserank": "the user\'s own"}']


def test_an_export_of_an_old_index_is_loaded_without_them(live, tmp_path):
    path = write_lines(tmp_path / "export.jsonl", [with_old_values('{"_id":"1","text":"car"}')])
    senserank.index(path, live.name, url=live.url)
    assert live.source("1") == '{"text":"car"}'


@pytest.mark.parametrize(
    "answer",
    [
        refusal(500, "Update is not supported when FLS or DLS or Fieldmasking is activated"),
        refusal(
            400, "Can't execute an update request if field or document level security is enabled"
        ),
    ],
    ids=["OpenSearch", "Elasticsearch"],
)
def test_the_migration_refuses_a_masked_or_filtered_credential(old, gateway, answer):
    index = old()
    before = index.everything()
    gateway.hook = lambda request, _: answer if "/_update/" in request.path else None
    with pytest.raises(senserank.InputError, match="masked or filtered"):
        senserank.unenrich(index.name, url=gateway.url, old_values=True)
    assert index.everything() == before


@pytest.mark.parametrize(
    ("mappings", "settings", "reason"),
    [
        ({"_source": {"excludes": ["tag"]}}, {}, "out of _source"),
        ({"_source": {"enabled": False}}, {}, "no _source"),
        ({}, {"final_pipeline": "last"}, "final pipeline 'last'"),
        ({}, {"gc_deletes": "0"}, "gc_deletes"),
        ({}, {"blocks.write": True}, "index.blocks.write"),
    ],
)
def test_the_migration_refuses_an_index_that_it_would_harm(
    old, gateway, mappings, settings, reason
):
    index = old(mappings=mappings)
    index.call("PUT", "_settings", settings or {"gc_deletes": "60s"})
    for only_old_values in (True, False):
        with pytest.raises(senserank.InputError, match=reason):
            senserank.unenrich(index.name, url=gateway.url, old_values=only_old_values)
    assert not gateway.to("_bulk")


@pytest.mark.parametrize("moment", ["_source=false", "pipeline=_none"], ids=["read", "write"])
def test_during_the_migration_a_concurrent_write_wins_and_a_deletion_lasts(old, gateway, moment):
    index = old()

    def application():
        index.call("POST", "_update/automobile", {"doc": {"notes": "A ripe banana"}})
        index.call("DELETE", "_doc/river")

    before_first(gateway, lambda request: moment in request.path, application)
    assert senserank.unenrich(index.name, url=gateway.url, old_values=True).rejected == 0
    assert index.source("automobile") == '{"notes":"A ripe banana"}'
    assert index.raw("GET", "_doc/river")[0] == 404


def test_during_the_migration_a_write_that_reuses_the_version_wins_too(old, gateway):
    index, path = old(), "_doc/exact?routing=r&version=5&version_type=external_gte"
    before_first(
        gateway,
        lambda request: "_source=false" in request.path,
        lambda: index.call("PUT", path, {"text": "new"}),
    )
    senserank.unenrich(index.name, url=gateway.url, old_values=True)
    assert index.source("exact?routing=r") == '{"text": "new"}'


@pytest.mark.parametrize("answer", [None, refusal(429)], ids=["delayed", "refused"])
def test_a_deletion_lasts_though_the_engine_has_forgotten_it(old, gateway, answer):
    index, pending = old(settings={"gc_deletes": "1s"}), [True]

    def hook(request, _forward):
        if "pipeline=_none" in request.path and pending and pending.pop():
            index.call("DELETE", "_doc/river")
            time.sleep(1.6)
            return answer
        return None

    gateway.hook = hook
    assert senserank.unenrich(index.name, url=gateway.url, old_values=True).written == SIZE
    assert index.raw("GET", "_doc/river")[0] == 404


def write_old_profiles(patch, number):
    """Have jobs write profiles of format 2 or 3, which begin with their vectors."""
    encode = profile_codec.encode
    patch.setattr(profile_codec, "PROFILE_FORMAT", number)
    patch.setattr(profile_codec, "_MIN_FEATURES_WITH_VECTOR", 0)
    patch.setattr(profile_codec, "encode", lambda profiles: [p[1:] for p in encode(profiles)])


def test_an_index_of_release_0_4_keeps_its_profiles_beside_new_ones(live, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_store, "PROFILE_FORMAT", 3)
        write_old_profiles(patch, 3)
        senserank.index(EVERYDAY, live.name, url=live.url)
    senserank.index([{"_id": "new", "text": "a car by the river"}], live.name, url=live.url)
    report, by_entries = live.enrich(), live.ranked("car river")
    assert (report.fitted, report.written, live.counts()) == (False, 0, (SIZE + 1, 0, 0))
    live.companion.call("POST", "_delete_by_query?refresh", {"query": {"match_all": {}}})
    assert live.ranked("car river") == by_entries


def test_an_index_of_release_0_3_keeps_its_profiles_until_enrich_refits(
    live, old_arrays, monkeypatch
):
    senserank.index(EVERYDAY[:1], live.name, url=live.url)
    model, manifest = named({"arrays": old_arrays, "format": 2, "analysis": 1, "profile_format": 2})
    kept = live.named(STORE_INDEX)
    kept.call("PUT", f"_doc/model:{model}", manifest)
    record = kept.call("GET", f"_source/index:{live.name}")
    kept.call("PUT", f"_doc/index:{live.name}", record | {"model": model})
    with monkeypatch.context() as patch:
        write_old_profiles(patch, 2)
        senserank.index(EVERYDAY, live.name, url=live.url)

    status, by_entries = live.status(), live.ranked("car")
    assert (status.model, status.current, status.language) == (model, SIZE, "english")
    assert "earlier release" in status.refit
    live.companion.call("POST", "_delete_by_query?refresh", {"query": {"match_all": {}}})
    assert (by_entries[0][0], live.ranked("car")) == ("automobile", by_entries)
    assert (live.enrich().fitted, live.status().refit, live.counts()) == (True, None, (SIZE, 0, 0))


def test_after_a_new_recipe_enrich_writes_every_entry_again(live, monkeypatch):
    model = live.create(EVERYDAY).enrich().model
    expected = live.ranked("water money")
    monkeypatch.setattr(entries, "RECIPE_VERSION", (9,))
    assert (live.counts()[0], live.ranked("water money")) == (0, expected)
    report = live.enrich()
    assert (report.written, report.model, live.counts()) == (SIZE, model, (SIZE, 0, 0))
    senserank.unenrich(live.name, url=live.url)


def test_after_a_new_analysis_enrich_refits_and_an_older_release_refuses_the_model(
    live, monkeypatch
):
    old_model = live.create(random_documents(41, 9)).enrich(fields=["text"]).model
    with monkeypatch.context() as patch:
        patch.setattr(model_store, "ANALYSIS_VERSION", model_store.ANALYSIS_VERSION + 1)
        assert (live.counts(), len(live.found("filler"))) == ((9, 0, 0), 9)
        report = live.enrich()
        assert (report.fitted, report.written, report.model == old_model) == (True, 9, False)
        assert (live.enrich().fitted, live.status().fields) == (False, ("text",))
    with pytest.raises(senserank.InputError, match="upgrade senserank"):
        live.found("filler")
    senserank.unenrich(live.name, url=live.url)
