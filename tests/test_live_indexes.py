"""Copies, aliases, rollover, data streams, and taking our things away again."""

import pytest
from corpora import EVERYDAY, random_documents

import senserank
from senserank.engine.cluster import Cluster
from senserank.mappings import pruning
from senserank.mappings.store import Store

SIZE = len(EVERYDAY)


@pytest.fixture
def copy(live):
    return live.named(f"{live.name}-copy")


def test_a_copy_keeps_versions_routing_settings_and_runs_no_pipeline_twice(live, copy):
    counting = {"processors": [{"script": {"source": "ctx.runs = (ctx.runs ?: 0) + 1"}}]}
    live.call("PUT", f"/_ingest/pipeline/{live.name}", counting)
    settings = {"number_of_shards": 2, "final_pipeline": live.name}
    live.create(EVERYDAY, settings=settings, mappings={"_meta": {"owner": "shop"}})
    live.call("PUT", "_doc/x?routing=r&version=9&version_type=external", {"text": "physician"})
    before = live.writes(), live.raw("GET", "")
    assert live.enrich(into=copy.name).written == SIZE + 1
    assert (live.writes(), live.raw("GET", "")) == before
    stored = copy.call("GET", "_doc/x?routing=r")
    assert (stored["_version"], stored["_source"]["runs"]) == (9, 1)
    assert copy.found("car")[0] == "automobile"
    made = copy.call("GET", "")[copy.name]
    assert made["mappings"]["_meta"] == {"owner": "shop"}
    assert made["settings"]["index"]["number_of_shards"] == "2"
    live.add([{"_id": "y", "text": "later"}])
    assert live.enrich(into=copy.name).written == 1
    copy.call("PUT", "_doc/z", {"text": "by the application"})
    assert [copy.call("GET", f"_source/{key}")["runs"] for key in "yz"] == [1, 1]


def test_a_second_copying_follows_the_original_but_spares_what_others_wrote(live, copy):
    live.create(EVERYDAY).enrich(into=copy.name)
    copy.add(random_documents(1, 1)).enrich(refit=True)
    copy.call("DELETE", "_doc/1-0")
    gone, edited, theirs = (item["_id"] for item in EVERYDAY[:3])
    live.call("DELETE", f"_doc/{gone}")
    for key in (edited, theirs):
        live.call("PUT", f"_doc/{key}", {"text": "zorblat"})
    copy.call("POST", f"_update/{theirs}", {"doc": {"text": "kept"}})
    copy.call("PUT", "_doc/added", {"text": "kept"})
    report = live.enrich(into=copy.name)
    assert (report.written, report.deleted, copy.count()) == (1, 1, SIZE)
    texts = [copy.call("GET", f"_source/{key}")["text"] for key in (edited, theirs, "added")]
    assert texts == ["zorblat", "kept", "kept"]


def test_a_copy_of_an_index_with_excluded_fields_comes_with_a_warning(live, copy, run_on_cluster):
    live.create(EVERYDAY, mappings={"_source": {"includes": ["text"]}})
    outcome = run_on_cluster("enrich", "--index", live.name, "--into", copy.name)
    assert "only what is in _source" in outcome.err
    assert (outcome.status, copy.counts()) == (0, (SIZE, 0, 0))


def test_a_copy_never_goes_into_an_index_with_other_documents(live, copy):
    live.create(EVERYDAY)
    copy.create(EVERYDAY[:1])
    for name, reason in ((copy.name, "documents of its own"), (live.name, "another index")):
        with pytest.raises(senserank.InputError, match=reason):
            live.enrich(into=name)


def test_a_copy_mends_a_mapping_that_was_guessed(live, copy, everyday_index):
    live.create()
    moving = {"source": {"index": everyday_index}, "dest": {"index": live.name}}
    live.call("POST", "/_reindex?refresh", moving)
    live.enrich(into=copy.name)
    assert copy.found("car")[0] == "automobile"


def rolling(live, **more):
    template = {"index_patterns": [f"{live.name}-0*", f"{live.name}-stream"], "priority": 7, **more}
    live.call("PUT", f"/_index_template/{live.name}", {**template, "_meta": {"owner": "shop"}})
    senserank.template(live.name, url=live.url)


def test_rollover_works_through_the_component_template(live):
    rolling(live)
    first = live.named(f"{live.name}-01").create(
        EVERYDAY, aliases={live.name: {"is_write_index": True}}
    )
    model = live.enrich().model
    newest = live.named(live.call("POST", "_rollover")["new_index"])
    first.call("PUT", "_settings", {"index.blocks.write": True})
    assert "rank_features" in newest.raw("GET", "_mapping")[1]
    live.add([{"_id": "automobile", "text": "A blue automobile"}])  # the old index has this id too
    hits = senserank.search("automobile", live.name, url=live.url)
    assert {(hit.index, "blue" in hit.source["text"]) for hit in hits} == {
        (first.name, False),
        (newest.name, True),
    }
    report = live.enrich()
    assert (report.written, report.model, live.counts()) == (1, model, (SIZE + 1, 0, 0))
    loaded = senserank.index([*EVERYDAY, {"_id": "n", "text": "new"}], live.name, url=live.url)
    assert (loaded.unchanged, newest.count()) == (SIZE - 1, 2)
    edited = senserank.index([EVERYDAY[1] | {"text": "edited"}], live.name, url=live.url)
    assert edited.in_older_index == 1
    (template,) = live.call("GET", f"/_index_template/{live.name}")["index_templates"]
    assert template["index_template"]["_meta"] == {"owner": "shop"}


def test_indexing_after_a_rollover_with_no_template_adds_the_mapping_first(live):
    live.named(f"{live.name}-01").create(aliases={live.name: {"is_write_index": True}})
    model = senserank.index(EVERYDAY[1:], live.name, url=live.url).model
    live.call("POST", "_rollover")
    assert senserank.index(EVERYDAY[:1], live.name, url=live.url).model == model
    assert live.found("car")[0] == "automobile"


def test_indexes_with_different_models_are_searched_by_one(live):
    for number, part in enumerate((EVERYDAY[:8], EVERYDAY[8:])):
        senserank.index(part, f"{live.name}-{number}", url=live.url)
        live.call("PUT", f"/{live.name}-{number}/_alias/{live.name}")
    assert (live.found("red automobile")[0], live.found("zorblat")[0]) == ("automobile", "cluster")
    live.enrich(refit=True)
    assert len({live.named(f"{live.name}-{number}").status().model for number in (0, 1)}) == 1


def test_a_filtered_alias_limits_the_work_and_hides_nothing_from_a_later_run(live):
    alias = live.named(f"{live.name}-some")
    live.create(EVERYDAY, aliases={alias.name: {"filter": {"ids": {"values": ["automobile"]}}}})
    assert (alias.enrich().written, live.counts()) == (1, (1, 0, SIZE - 1))
    assert live.enrich().written == SIZE - 1
    with pytest.raises(senserank.InputError, match="by that name"):
        alias.enrich(refit=True)


def test_a_data_stream_is_enriched_in_its_backing_indexes(live):
    rolling(live, data_stream={})
    stream = live.named(f"{live.name}-stream")
    for part in (EVERYDAY[:5], EVERYDAY[5:]):
        stream.add(({**item, "@timestamp": "2020-01-01"} for item in part), "create")
        stream.call("POST", "_rollover")
    assert (stream.enrich().written, stream.found("car")[0]) == (SIZE, "automobile")
    with pytest.raises(senserank.InputError, match="data stream"):
        senserank.index(EVERYDAY, stream.name, url=live.url)


def test_a_template_that_does_not_exist_is_refused(run_on_cluster):
    assert "no index template 'absent'" in run_on_cluster("template", "absent").error


def test_unenriching_leaves_the_documents_as_they_were(live, run_on_cluster):
    def hits():
        found = live.call("GET", "_search?size=99&version=true")["hits"]["hits"]
        return {hit["_id"]: (hit["_version"], hit["_source"]) for hit in found}

    before = live.create(EVERYDAY) and hits()
    live.enrich()
    (report,) = run_on_cluster("unenrich", "--index", live.name, "--format", "json").json_lines
    assert (report["written"], hits(), live.counts()) == (SIZE, before, (0, 0, SIZE))
    assert live.enrich().written == SIZE


def test_pruning_removes_just_the_unused_models(
    live, everyday_index, run_on_cluster, monkeypatch, tmp_path
):
    old = live.create(random_documents(11, 9)).enrich().model
    new = live.add(EVERYDAY[:5]).enrich(refit=True).model
    assert old in run_on_cluster("prune", "--dry-run").out
    monkeypatch.setenv("SENSERANK_CACHE", str(tmp_path))  # so that the cluster must supply all
    removed = senserank.prune(url=live.url).models
    assert (old in removed, new in removed, senserank.prune(url=live.url).models) == (
        True,
        False,
        [],
    )
    assert all("automobile" in index.found("car") for index in (live, live.named(everyday_index)))
    live.call("DELETE", "")
    last = senserank.prune(url=live.url)
    assert (last.models, last.records) == ([new], [live.name])


def test_pruning_yields_to_a_job_that_is_storing_a_model(cluster_url, everyday_index):
    saving = pruning.saving(Store(Cluster.at(cluster_url), everyday_index))
    with saving, pytest.raises(senserank.InputError, match="just now"):
        senserank.prune(url=cluster_url)
