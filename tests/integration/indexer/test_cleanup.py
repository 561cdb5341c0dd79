"""`unenrich` and `prune`."""

import pytest
from corpora import EVERYDAY, random_documents
from gateway import before_first, writes_entries

import senserank
from senserank.engine.cluster import Cluster
from senserank.mappings import store_cleanup
from senserank.mappings.model_store import STORE_INDEX, Store

SIZE = len(EVERYDAY)


def all_of_ours(live):
    """The names of our indexes, and the ids in the store."""
    store = live.named(STORE_INDEX)
    store.refresh()
    ids = {
        hit["_id"] for hit in store.call("GET", "_search?size=9999&_source=false")["hits"]["hits"]
    }
    return set(live.call("GET", "/senserank-*/_settings?expand_wildcards=all")), ids


def test_unenrich_removes_all_that_is_ours(live, everyday_index, run_on_cluster):
    senserank.prune(url=live.url)
    before = all_of_ours(live)
    live.create(random_documents(31, 9), aliases={f"{live.name}-alias": {}}).enrich()
    (report,) = run_on_cluster("unenrich", "--index", live.name, "--format", "json").json_lines
    assert (report["deleted"], report["written"], live.counts()) == (9, 0, (0, 0, 9))
    assert all_of_ours(live) == before
    assert live.named(everyday_index).found("car")[0] == "automobile"
    assert live.enrich().written == 9


def test_unenriching_one_index_of_an_alias_spares_the_others(live):
    first, second = (live.named(f"{live.name}-{number}") for number in (1, 2))
    for index, part in ((first, EVERYDAY[:5]), (second, EVERYDAY[5:])):
        index.create(part, aliases={live.name: {}})
    live.enrich()
    assert senserank.unenrich(second.name, url=live.url).deleted == SIZE - 5
    assert (second.counts()[0], first.counts(), first.companion.count()) == (0, (5, 0, 0), 5)
    first.call("DELETE", "")
    assert live.enrich().fitted is False  # the alias has kept its record


def test_unenriching_an_alias_takes_in_its_former_index_unless_another_alias_has_it(live):
    former, kept, present = (live.named(f"{live.name}-v{number}") for number in (1, 2, 3))
    for index in (former, kept, present):
        index.create(EVERYDAY, aliases={live.name: {}})
    live.enrich()
    for index in (former, kept):
        index.call("DELETE", f"_alias/{live.name}")
    kept.call("PUT", f"_alias/{live.name}-archive")
    assert senserank.unenrich(live.name, url=live.url).deleted == 2 * SIZE
    assert (former.status().model, kept.counts()) == (None, (SIZE, 0, 0))


def test_a_late_write_does_not_bring_a_companion_back(live, gateway):
    live.create(EVERYDAY).enrich()
    companion = live.add(random_documents(1, 3)).companion
    before_first(gateway, writes_entries, lambda: senserank.unenrich(live.name, url=live.url))
    with pytest.raises(senserank.EngineError, match="cannot write"):
        live.enrich(url=gateway.url)
    assert live.call("GET", f"/{companion.name}*?expand_wildcards=all") == {}


def test_pruning_removes_just_the_unused_models(
    live, everyday_index, run_on_cluster, monkeypatch, tmp_path
):
    old = live.create(random_documents(11, 9)).enrich().model
    new = live.add(EVERYDAY[:5]).enrich(refit=True).model
    assert old in run_on_cluster("prune", "--dry-run").out
    monkeypatch.setenv("SENSERANK_CACHE", str(tmp_path))  # so that the cluster must supply all
    removed = senserank.prune(url=live.url).models
    assert (old in removed, new in removed) == (True, False)
    assert senserank.prune(url=live.url).models == []
    assert all("automobile" in index.found("car") for index in (live, live.named(everyday_index)))
    companion = live.companion
    live.call("DELETE", "")
    last = senserank.prune(url=live.url)
    assert (last.models, last.records, last.profiles) == ([new], [live.name], 14)
    assert companion.raw("GET", "")[0] == 404


def test_pruning_removes_the_profiles_of_deleted_documents_and_indexes(live):
    first, second = (live.named(f"{live.name}-{number}") for number in (1, 2))
    for index, part in ((first, EVERYDAY[:5]), (second, EVERYDAY[5:])):
        index.create(part, aliases={live.name: {}})
    live.enrich()
    senserank.prune(url=live.url)
    first.call("DELETE", "")
    second.call("DELETE", "_doc/mice?refresh")
    for dry_run, left in ((True, SIZE), (False, SIZE - 6)):
        assert senserank.prune(url=live.url, dry_run=dry_run).profiles == 6
        assert live.companion.count() == left
    assert live.counts() == (SIZE - 6, 0, 0)


def test_pruning_yields_to_a_job_that_is_storing_a_model(cluster_url, everyday_index):
    saving = store_cleanup.saving(Store(Cluster.at(cluster_url), everyday_index))
    with saving, pytest.raises(senserank.InputError, match="just now"):
        senserank.prune(url=cluster_url)
